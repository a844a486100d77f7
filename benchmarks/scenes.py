"""Seeded repositories for the speed benchmark."""

import random
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

DATES = "confirmed: 2026-11-01 · review by: 2027-01-30"
SHAPES = (
    "The {name} worker retries a failed {thing} {number} times before it pages",
    "Each {thing} in the {name} queue is kept for {number} days",
    "The {name} importer rejects a {thing} with more than {number} rows",
    "Timeouts in the {name} client come from the proxy, which cuts a {thing} at {number} seconds",
    "`{name}_limit` caps every {thing} at {number} per tenant",
)
THINGS = "batch invoice upload webhook export report payout refund snapshot request".split()
SYLLABLES = "ba ke mi no ru sa te vo zi lu da fe go hi".split()


def claims(seed: int) -> Iterator[tuple[str, str, int]]:
    """Endless different facts, each with the name and the number that it is about."""
    rng, used = random.Random(seed), set()
    while True:
        name, number = "".join(rng.choices(SYLLABLES, k=5)), rng.randrange(2, 900)
        if name not in used:
            used.add(name)
            yield (
                rng.choice(SHAPES).format(name=name, thing=rng.choice(THINGS), number=number),
                name,
                number,
            )


def memory(lines: list[str]) -> str:
    header = "# MEMORY: shop · budget: 9000000 tokens · owner: dev@example.com"
    rule = "- Ask before running a migration · why: data was dropped once · added: 2026-09-01"
    return "\n".join([header, "", "## RULES", rule, "", "## FACTS", *lines, "", "## PROPOSED", ""])


def said_by_people(seed: int, count: int) -> list[str]:
    made = zip(claims(seed), range(count), strict=False)
    return [f"- {text} · source: the platform team · {DATES}" for (text, *_), _ in made]


def git(folder: Path, *args: str, stdin: bytes = b"") -> str:
    done = subprocess.run(["git", *args], cwd=folder, input=stdin, capture_output=True, check=True)
    return done.stdout.decode().strip()


def write(folder: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def commit(folder: Path, files: dict[str, str]) -> Path:
    git(write(folder, files), "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Start")
    return folder


def one_file(folder: Path, count: int) -> list[tuple[str, str]]:
    """Facts that cite pinned lines, five to a source file. Returns each text and its file."""
    facts = [claim for claim, _ in zip(claims(1), range(count), strict=False)]
    code: dict[str, str] = {}
    for at, (_, name, number) in enumerate(facts):
        path = f"src/module{at // 5}.py"
        code[path] = code.get(path, "") + f"{name.upper()} = {number}\n"
    commit(folder, {**code, "README.md": "# Shop\n\n" + "It sells things to people.\n" * 100})
    pins = {
        row.split()[3]: row.split()[2][:10]
        for row in git(folder, "ls-tree", "-r", "HEAD").splitlines()
    }
    cited = [(text, f"src/module{at // 5}.py") for at, (text, *_) in enumerate(facts)]
    lines = [
        f"- {text} · source: {path}:{at % 5 + 1} · {DATES} · pin: {pins[path]}"
        for at, (text, path) in enumerate(cited)
    ]
    commit(folder, {"MEMORY.md": memory(lines[:-1])})
    write(folder, {"MEMORY.md": memory(lines)})  # just edited
    return cited


def many_files(folder: Path, count: int, name: str) -> Path:
    files = {f"team{n}/{name}": memory(said_by_people(n, 40)) for n in range(count)}
    return commit(folder, files)


def long_history(folder: Path, trunk: int, branch: int) -> Path:
    """`trunk` commits, then a branch of `branch` more. Every fifth there adds or drops a fact."""
    git(write(folder, {"MEMORY.md": ""}), "init", "-q", "-b", "main")
    lines, spare, stream = said_by_people(1, 40), said_by_people(2, branch), []
    for number in range(trunk + branch):
        files = {f"src/m{number % 500}.py": f"VALUE = {number}\n"}
        if number >= trunk and number % 5 == 0:
            lines = [*lines[1:], spare.pop()]
        if number == 0 or (number >= trunk and number % 5 == 0):
            files["MEMORY.md"] = memory(lines)
        branch_name = "main" if number < trunk else "work"
        stream.append(imported(number, branch_name, files, forks=number == trunk))
    git(folder, "fast-import", "--quiet", stdin="".join(stream).encode())
    git(folder, "checkout", "-qf", "work")
    return folder


def void_marks(folder: Path, marks: int) -> Path:
    """Ten commits for each reviewed mark. Each mark replaces a fact, and names other memory."""
    git(write(folder, {"MEMORY.md": ""}), "init", "-q", "-b", "main")
    lines, spare, stream = said_by_people(1, 40), said_by_people(2, marks), []
    for number in range(10 * marks):
        files, message = {f"src/m{number % 100}.py": f"VALUE = {number}\n"}, "Change"
        if number % 10 == 0:
            lines = [*lines[1:], spare.pop()]
            files["MEMORY.md"] = memory(lines)
            message = f"Review\n\nMemfile-Approved: {number:064x}\nMemfile-Reviewed: {number:064x}"
        stream.append(imported(number, "main", files, message))
    git(folder, "fast-import", "--quiet", stdin="".join(stream).encode())
    git(folder, "checkout", "-qf", "main")
    return folder


def imported(
    number: int, branch: str, files: dict[str, str], message: str = "Change", forks: bool = False
) -> str:
    """A commit for `git fast-import`."""
    lines = [
        f"commit refs/heads/{branch}",
        f"committer Dev <dev@example.com> {1_790_000_000 + number} +0000",
        f"data {len(message)}\n{message}",
        *(["from refs/heads/main"] if forks else []),
        *(
            f"M 644 inline {name}\ndata {len(text.encode())}\n{text}"
            for name, text in files.items()
        ),
    ]
    return "\n".join([*lines, ""])


def store(folder: Path, topics: int) -> Path:
    """A store of `topics` files with 100 facts each."""
    facts = said_by_people(3, topics * 100)
    files = {
        f".memfile/store/_project/topic{n}.md": "\n".join(
            [f"# MEMORY: topic{n}", "## FACTS", *facts[n * 100 : n * 100 + 100], ""]
        )
        for n in range(topics)
    }
    return commit(folder, {**files, "MEMORY.md": memory([])})


def cited_store(folder: Path, topics: int) -> Path:
    """A store like `store`'s, in which each ten facts cite a file. No fact cites src/other.py."""
    facts = said_by_people(3, topics * 100)
    files = {"MEMORY.md": memory([]), "src/other.py": "pass\n"}
    for topic in range(topics):
        lines = [f"# MEMORY: topic{topic}", "## FACTS"]
        for number in range(topic * 100, topic * 100 + 100):
            cited = f"src/topic{topic}/module{number // 10}.py"
            files[cited] = "pass\n"
            lines.append(re.sub(r"source: [^·]*", f"source: {cited} ", facts[number]))
        files[f".memfile/store/_project/topic{topic}.md"] = "\n".join([*lines, ""])
    return commit(folder, files)
