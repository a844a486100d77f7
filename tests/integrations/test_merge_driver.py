import random
import shutil
from pathlib import Path

import pytest

from memfile.document import Section, parse_bytes
from memfile.integrations.merge_driver import merge
from support import HEADER, RULE, fact, memory

REFUNDS = fact("The refund window is 90 days")
QUEUE = fact("Jobs run on the default queue", "Lee")
INVOICES = fact("Invoices are numbered per country", "Kim")
STAGING = fact("Staging resets every Sunday", "Ada")
BASE = memory(REFUNDS, QUEUE)


def merged(base, ours, theirs):
    """The clean result, or None for a conflict."""
    result = merge(base.encode(), ours.encode(), theirs.encode())
    assert result.clean == (b"<<<<<<<" not in result.data)
    return result.data.decode() if result.clean else None


def both_ways(base, one, other):
    assert merged(base, one, other) == merged(base, other, one)
    return merged(base, one, other)


def refunds(confirmed="2026-12-01", days=90):
    return fact(f"The refund window is {days} days", confirmed=confirmed)


def test_additions_from_both_sides_are_kept_in_order():
    ours, theirs = memory(REFUNDS, QUEUE, INVOICES), memory(REFUNDS, QUEUE, STAGING)
    assert merged(BASE, ours, theirs) == memory(REFUNDS, QUEUE, INVOICES, STAGING)
    assert merged(memory(), memory(INVOICES), memory(STAGING)) == memory(INVOICES, STAGING)
    assert merged("", memory(INVOICES), memory(STAGING)) == memory(INVOICES, STAGING)


@pytest.mark.parametrize(
    "other", [memory(refunds(), QUEUE), memory(QUEUE, REFUNDS), BASE.replace(" · s", " | s")]
)
def test_a_deletion_outlasts_a_confirmation_a_move_and_a_new_spelling(other):
    assert "refund" not in both_ways(BASE, memory(QUEUE), other)


def test_the_later_confirmation_stays():
    early, late = memory(refunds("2026-12-01"), QUEUE), memory(refunds("2026-12-09"), QUEUE)
    assert both_ways(BASE, early, late) == late
    assert both_ways(memory(QUEUE), early, late) == late


def test_a_replacement_outlasts_a_confirmation():
    replaced = memory(refunds(days=30), QUEUE)
    assert both_ways(BASE, replaced, memory(refunds("2026-12-09"), QUEUE)) == replaced


@pytest.mark.parametrize(
    ("mine", "yours"),
    [
        ([refunds(days=30)], [refunds(days=60)]),
        ([refunds(days=30)], []),
        ([refunds(days=30)], [fact("Customers get a fortnight to return goods", "Kim")]),
        ([fact("Sales are final", "Ada")], [fact("Customers get a fortnight", "Kim")]),
    ],
)
def test_rival_replacements_conflict_on_that_entry_alone(mine, yours):
    ours, theirs = memory(*mine, QUEUE), memory(*yours, QUEUE, STAGING)
    result = merge(BASE.encode(), ours.encode(), theirs.encode(), marker_size=9)
    markers = ("<<<<<<<<< ours", *mine, "=========", *yours, ">>>>>>>>> theirs")
    assert result == (memory(*markers, QUEUE, STAGING).encode(), False)


def test_two_edits_of_a_rule_conflict():
    one, other = (memory(rules=[RULE.replace("once", word)]) for word in ("twice", "in May"))
    assert both_ways(memory(), one, other) is None


def test_text_around_the_entries_merges_by_line():
    header = HEADER.replace("2000", "3000")
    ours = memory(REFUNDS, QUEUE, INVOICES, header=header)
    theirs = memory("> Keep it short.", "", REFUNDS, "", "### Jobs", QUEUE)
    expected = memory(
        "> Keep it short.", "", REFUNDS, INVOICES, "", "### Jobs", QUEUE, header=header
    )
    assert both_ways(BASE, ours, theirs) == expected


RESTART, DROP = (RULE.replace("Ask before running a migration", t) for t in ("Restart", "Drop it"))


def grouped(allowed, never, title="Allowed"):
    return memory(rules=[f"### {title}", *allowed, "", "### Never", *never])


def test_a_new_rule_does_not_follow_its_neighbour_to_another_heading():
    base, moved = grouped([RULE], [RESTART]), grouped([RULE, RESTART], [])
    result = both_ways(base, moved, grouped([RULE], [RESTART, DROP]))
    assert result == grouped([RULE, RESTART], [DROP])


def test_a_rule_added_under_a_heading_that_was_renamed_conflicts():
    base, renamed = grouped([RULE], []), grouped([RULE], [], title="Forbidden")
    result = merge(base.encode(), renamed.encode(), grouped([RULE, DROP], []).encode())
    markers = ["<<<<<<< ours", "=======", DROP, ">>>>>>> theirs, under RULES > Allowed"]
    assert result == (grouped([RULE, *markers], [], title="Forbidden").encode(), False)


@pytest.mark.parametrize("other", [[], [RESTART.replace("Restart", "Restart it")]])
def test_a_moved_rule_conflicts_with_its_deletion_or_rewording(other):
    base, moved = grouped([RULE], [RESTART]), grouped([RULE, RESTART], [])
    assert both_ways(base, moved, grouped([RULE], other)) is None


def test_a_nested_rule_keeps_the_rule_that_it_stands_under():
    base, nested = memory(rules=[RULE, RESTART]), memory(rules=[RULE, RESTART, f"  {DROP}"])
    assert both_ways(base, nested, memory(rules=[RULE])) is None
    assert both_ways(base, nested, memory(QUEUE, rules=[RULE, RESTART])) == memory(
        QUEUE, rules=[RULE, RESTART, f"  {DROP}"]
    )
    indented = [RULE, f"  {RESTART}"]
    result = both_ways(base, memory(rules=indented), memory(QUEUE, rules=[RULE, RESTART]))
    assert result == memory(QUEUE, rules=indented)


def test_a_moved_fact_takes_its_confirmation_along():
    moved = memory(QUEUE, "### Money", REFUNDS)
    assert both_ways(BASE, moved, memory(refunds(), QUEUE)) == memory(QUEUE, "### Money", refunds())


def test_the_same_words_under_two_headings_are_two_entries():
    base = grouped([RULE], [])
    result = both_ways(base, grouped([RULE, DROP], []), grouped([RULE], [DROP]))
    assert result == grouped([RULE, DROP], [DROP])
    result = both_ways(result, grouped([RULE], [DROP]), grouped([RULE, DROP], []))
    assert result == base


@pytest.mark.parametrize("edit", ["Call save on orders", "Call SAVE! on orders"])
def test_case_and_punctuation_are_part_of_a_claim(edit):
    old, new = fact("Call save! on orders"), fact(edit)
    confirmed = fact("Call save! on orders", confirmed="2026-12-09")
    assert both_ways(memory(old), memory(new), memory(confirmed)) == memory(new)
    assert both_ways(memory(old), memory(new), memory()) is None
    assert both_ways(memory(), memory(new), memory(confirmed)) is None


def test_a_line_of_an_ordinary_file_keeps_its_heading():
    base = "# Shop\n\n## Allowed\n\n- a\n- b\n- c\n"
    assert both_ways(base, base.replace("Allowed", "Never"), base + "- d\n") is None
    retitled = base.replace("Shop", "Store")
    assert both_ways(base, retitled, base + "- d\n") == retitled + "- d\n"


@pytest.mark.parametrize("seed", range(5))
def test_fuzzed_moves_keep_each_fact_under_its_heading(seed):
    rng = random.Random(seed)
    titles = ["", "A", "B", "C"]

    def written(places):
        lines = []
        for title in titles:
            members = [fact(*key) for key, place in places.items() if place == title]
            lines += ["", f"### {title}", *members] if title else members
        return memory(*lines).encode()

    def edited(base):
        side = {key: rng.choice([place] * 4 + titles) for key, place in base.items()}
        return side | {random_fact(rng): rng.choice(titles) for _ in range(2)}

    for _ in range(30):
        base = {random_fact(rng): rng.choice(titles) for _ in range(5)}
        ours, theirs = edited(base), edited(base)
        result = merge(written(base), written(ours), written(theirs))
        assert result.clean == all(len({base[k], ours[k], theirs[k]}) < 3 for k in base)
        expected = ours | {key: place for key, place in theirs.items() if place != base.get(key)}
        facts = parse_bytes(result.data, "").facts
        found = {(entry.text, entry.get("source")): "".join(entry.group) for entry in facts}
        assert found == expected or not result.clean


def test_entries_stay_outside_a_conflict_in_the_text_around_them():
    base, ours, theirs = (memory(f"> {word}", REFUNDS).encode() for word in ("a", "b", "c"))
    assert f"> c\n>>>>>>> theirs\n{REFUNDS}\n".encode() in merge(base, ours, theirs).data


def test_an_entry_never_lands_in_another_section():
    proposal = "- Pin the SDK · observed in: task 4 · 2026-12-18"
    ours = BASE.replace("## PROPOSED\n\n", "")
    assert both_ways(BASE, ours, memory(REFUNDS, QUEUE, proposed=[proposal])) is None


def test_no_blank_line_comes_between_guidance_and_its_list():
    base, ours = memory("# One line each", REFUNDS), memory("# One line each", REFUNDS, QUEUE)
    assert both_ways(base, ours, memory("# One line each")) == memory("# One line each", QUEUE)


def test_a_reordering_is_kept():
    result = both_ways(BASE, memory(QUEUE, REFUNDS), memory(refunds(), QUEUE))
    assert result == memory(QUEUE, refunds())


def test_wrapped_entries_and_loose_lists_keep_their_lines():
    wrapped = INVOICES.replace(" · source", "\n  · source")
    base = memory(REFUNDS, "", QUEUE)
    result = merged(base, memory(REFUNDS, "", QUEUE, "", wrapped), memory(QUEUE, "", STAGING))
    assert result == memory(QUEUE, "", wrapped, "", STAGING)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.rstrip().encode(),
    ],
)
def test_the_way_that_one_side_saved_the_file_is_kept(save):
    result = merge(BASE.encode(), memory(QUEUE).encode(), save(memory(REFUNDS, QUEUE, STAGING)))
    assert result == (save(memory(QUEUE, STAGING)), True)


def test_other_files_merge_as_text():
    assert merged("a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n") == "A\nb\nC\n"
    assert merge(b"\xe9\nb\nc\n", b"A\nb\nc\n", b"\xe9\nb\nC\n") == (b"A\nb\nC\n", True)


def random_fact(rng):
    words = ("".join(rng.choices("abcdefghijklmnop", k=6)) for _ in range(4))
    return " ".join(words), f"team {rng.getrandbits(32)}"


def branch(rng, base):
    """A side's facts as {(text, source): confirmed}, and what it did to each fact of the base."""
    side, fates = {}, {}
    for key, day in base.items():
        fates[key] = rng.choice(["keep", "keep", "confirm", "delete", "replace"])
        renewed = f"2026-12-{rng.randint(10, 19)}"
        if fates[key] == "replace":
            side[f"{key[0]} {rng.getrandbits(32)}", key[1]] = renewed
        elif fates[key] != "delete":
            side[key] = renewed if fates[key] == "confirm" else day
    items = [*side.items(), *((random_fact(rng), "2026-12-20") for _ in range(rng.randint(0, 2)))]
    if rng.random() < 0.2:
        rng.shuffle(items)
    return dict(items), fates


def as_file(facts):
    return memory(*(fact(*key, day) for key, day in facts.items())).encode()


@pytest.mark.parametrize("seed", range(5))
def test_fuzzed_branches_lose_nothing_and_revive_nothing(seed):
    rng = random.Random(seed)
    for _ in range(40):
        base = {random_fact(rng): "2026-11-01" for _ in range(rng.randint(0, 6))}
        (ours, our_fates), (theirs, their_fates) = branch(rng, base), branch(rng, base)
        gone = {key for key in base if key not in ours or key not in theirs}
        expected = {
            key: max(ours.get(key, ""), theirs.get(key, "")) for key in {*ours, *theirs} - gone
        }
        result = merge(as_file(base), as_file(ours), as_file(theirs))
        found = [
            ((entry.text, entry.get("source")), entry.get("confirmed"))
            for entry in parse_bytes(result.data, "").entries_in(Section.FACTS)
        ]
        assert sorted(found) == sorted(expected.items())

        lost_twice = [(our_fates[k], their_fates[k]) for k in gone - {*ours} - {*theirs}]
        if any("replace" in fates for fates in lost_twice):
            assert not result.clean
        elif not lost_twice:
            assert result.clean
        assert result.clean == merge(as_file(base), as_file(theirs), as_file(ours)).clean


@pytest.mark.parametrize("seed", range(5))
def test_fuzzed_damage_never_crashes_or_drops_a_new_fact(seed):
    rng = random.Random(seed)
    junk = [
        "",
        "```",
        "<!--",
        "## FACTS",
        "---",
        "# RUN NOTES: x",
        "  - a",
        "<<<<<<< a",
        "\r",
        "- ",
    ]
    junk += [REFUNDS, QUEUE, RULE, refunds(), refunds(days=30), "text", "> quote", "======="]

    def damaged(text, *extra):
        lines = text.split("\n")
        for _ in range(rng.randint(0, 4)):
            at = rng.randrange(len(lines))
            lines[at : at + rng.randint(0, 1)] = rng.sample(junk, rng.randint(0, 2))
        lines.insert(rng.randint(0, len(lines)), "\n".join(extra))
        return "\n".join(lines)

    for _ in range(60):
        base = damaged(BASE)
        sides = damaged(base, INVOICES).encode(), damaged(base, STAGING).encode()
        text = merge(base.encode(), *sides).data.decode()
        assert INVOICES in text and STAGING in text


@pytest.fixture
def branches(repo):
    def make(ours, theirs, name="MEMORY.md"):
        repo.write(name, BASE)
        assert repo.run("install", "git").code == 0
        repo.commit()
        repo.git("switch", "-qc", "topic")
        repo.commit({name: theirs})
        repo.git("switch", "-q", "main")
        repo.commit({name: ours})
        return repo

    return make


@pytest.fixture
def path_without_memfile():
    return str(Path(shutil.which("git")).parent)


@pytest.mark.parametrize("name", ["MEMORY.md", "-odd name's/MEMORY.md"])
def test_git_merge_uses_the_driver_of_a_virtualenv_off_the_path(
    branches, name, path_without_memfile
):
    repo = branches(memory(QUEUE, INVOICES), memory(refunds(), QUEUE, STAGING), name)
    repo.git("merge", "--no-edit", "topic", PATH=path_without_memfile)
    assert repo.read(name) == memory(QUEUE, INVOICES, STAGING)


def test_git_rebase_uses_the_driver(branches):
    repo = branches(memory(REFUNDS, QUEUE, INVOICES), memory(QUEUE, STAGING))
    repo.git("rebase", "main", "topic")
    assert repo.read() == memory(QUEUE, INVOICES, STAGING)


def test_git_reports_a_conflict(branches):
    repo = branches(memory(refunds(days=30), QUEUE), memory(refunds(days=60), QUEUE))
    assert repo.process("git", "merge", "topic").code == 1
    assert repo.git("status", "--short") == "UU MEMORY.md"
    assert "30 days" in repo.read() and "60 days" in repo.read()


@pytest.mark.parametrize("operation", ["merge", "rebase"])
def test_without_memfile_git_merges_by_line(branches, operation, path_without_memfile):
    repo = branches(memory(REFUNDS, QUEUE, INVOICES), memory(REFUNDS, QUEUE, STAGING))
    repo.git("config", "memfile.executable", repo.path / "deleted" / "memfile")
    assert repo.process("git", operation, "topic", PATH=path_without_memfile).code == 1
    assert all(text in repo.read() for text in ("<<<<<<< ours", INVOICES, STAGING))


def test_the_driver_leaves_binary_files_alone(folder):
    for name in "abc":
        folder.write(name, f"\0{name}")
    result = folder.run("merge-driver", "a", "b", "c")
    assert (result.code, folder.read("b")) == (2, "\0b")
    assert "binary" in result.err


def test_both_sides_dropping_the_last_fact_and_adding_unrelated_ones_is_no_conflict():
    ours, theirs = memory(REFUNDS, INVOICES), memory(REFUNDS, STAGING)
    assert merged(BASE, ours, theirs) == memory(REFUNDS, INVOICES, STAGING)
