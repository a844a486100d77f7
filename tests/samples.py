"""Generated instruction files, with tables, fences, nested lists and repeated lines."""

_WORDS = "build test lint ship cache queue table never always run use keep check the before".split()


def _sentence(chance):
    return " ".join(chance.choices(_WORDS, k=chance.randint(2, 7))).capitalize()


def _items(chance):
    lines, depth = [], 0
    for _ in range(chance.randint(1, 5)):
        text = chance.choice([_sentence(chance), _sentence(chance), "Run the tests"])
        lines.append(f"{'  ' * depth}- {text}")
        if chance.random() < 0.15:
            lines.append(f"{'  ' * depth}  {_sentence(chance).lower()}")
        depth = chance.randint(0, depth + 1)
    return lines


def _block(chance):
    rows = [
        f"| {_sentence(chance)} | {chance.randint(1, 3)} |" for _ in range(chance.randint(1, 3))
    ]
    tag = chance.choice(["rules", "hints"])
    return chance.choice(
        [
            _items(chance),
            _items(chance),
            [f"{number}. {_sentence(chance)}" for number in (1, 2, 3)],
            [f"{_sentence(chance)}.", f"{_sentence(chance)}:"][: chance.randint(1, 2)],
            [f"{'#' * chance.randint(1, 3)} {chance.choice(['Example', _sentence(chance)])}"],
            [f"## {_sentence(chance)}", *_items(chance)],
            ["| Task | Runs |", "|---|---|", *rows],
            ["```sh", "make test", "", f"  # {_sentence(chance)}", "```"],
            ["```sh", "make test", "```"],
            [f"> {_sentence(chance)}"],
            [f"<{tag}>", *_items(chance), f"</{tag}>"],
            ["---"],
        ]
    )


def instruction_file(chance):
    blocks = [["# Guide"], *(_block(chance) for _ in range(chance.randint(1, 10)))]
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def edited(text, chance):
    """`text` after a few edits of lines, which pay no heed to its structure."""
    lines = text.split("\n")
    for _ in range(chance.randint(1, 5)):
        at, other = chance.randrange(len(lines)), chance.randrange(len(lines))
        stretch = slice(at, at + chance.choice([1, 1, 2, 5]))
        match chance.choice(["add", "add", "delete", "move", "copy", "reword", "space", "bullet"]):
            case "add":
                lines[at:at] = chance.choice([_block(chance), ["", *_block(chance), ""]])
            case "delete":
                del lines[stretch]
            case "move":
                moved = lines[stretch]
                del lines[stretch]
                lines[other:other] = moved
            case "copy":
                lines[other:other] = lines[stretch]
            case "reword":
                lines[at] = lines[at].replace(" ", f" {chance.choice(_WORDS)} ", 1)
            case "space":
                lines[at] += chance.choice(["\n", " ", "\n\n"])
            case "bullet":
                lines[at] = lines[at].replace("- ", "* ", 1)
        lines = lines or [""]
    return "\n".join(lines)
