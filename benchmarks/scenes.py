"""Seeded repositories for the speed benchmark."""

import random
import subprocess
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

DATES = "confirmed: 2026-11-01 · review by: 2027-01-30"
OVERDUE = "confirmed: 2026-08-01 · review by: 2026-10-30"
SHAPES = (
    "The {name} worker retries a failed {thing} {number} times before it pages",
    "Each {thing} in the {name} queue is kept for {number} days",
    "The {name} importer rejects a {thing} with more than {number} rows",
    "Timeouts in the {name} client come from the proxy, which cuts a {thing} at {number} seconds",
    "`{name}_limit` caps every {thing} at {number} per tenant",
)
THINGS = "batch invoice upload webhook export report payout refund snapshot request".split()
SYLLABLES = "ba ke mi no ru sa te vo zi lu da fe go hi".split()
NAMED_FILE = "packages/p0/src/unit0.py"  # the monorepo's first AGENTS.md names it

Files = dict[str, str | None]  # None deletes one


def claims(seed: int) -> Iterator[tuple[str, str, int]]:
    """Endless different facts, each with the name and the number that it is about."""
    rng, used = random.Random(seed), set()
    while True:
        name, number = "".join(rng.choices(SYLLABLES, k=5)), rng.randrange(2, 900)
        if name not in used:
            used.add(name)
            text = rng.choice(SHAPES).format(name=name, thing=rng.choice(THINGS), number=number)
            yield text, name, number


def memory(lines: Iterable[str]) -> str:
    header = "# MEMORY: shop · budget: 9000000 tokens · owner: dev@example.com"
    rule = "- Ask before running a migration · why: data was dropped once · added: 2026-09-01"
    return "\n".join([header, "", "## RULES", rule, "", "## FACTS", *lines, "", "## PROPOSED", ""])


def git(folder: Path, *args: str, stdin: bytes = b"") -> str:
    done = subprocess.run(["git", *args], cwd=folder, input=stdin, capture_output=True, check=True)
    return done.stdout.decode().strip()


def build(folder: Path, commits: Iterable[Files]) -> Path:
    """A repository with these commits on `main`, an hour apart."""
    stream = []
    for hour, files in enumerate(commits):
        stream.append("commit refs/heads/main")
        stream.append(f"committer Dev <dev@example.com> {1_750_000_000 + 3600 * hour} +0000")
        stream.append("data 6\nChange")
        for name, text in files.items():
            if text is None:
                stream.append(f"D {name}")
            else:
                stream.append(f"M 644 inline {name}\ndata {len(text.encode())}\n{text}")
    folder.mkdir(parents=True)
    git(folder, "init", "-q", "-b", "main")
    git(folder, "fast-import", "--quiet", stdin="\n".join([*stream, ""]).encode())
    git(folder, "reset", "-q", "--hard")
    return folder


def one_file(folder: Path, count: int) -> list[tuple[str, str]]:
    """Facts that cite pinned lines, five to a source file. Returns each text and its file."""
    code: dict[str, str] = {}
    cited = []
    for at, (text, name, number) in enumerate(islice(claims(1), count)):
        path = f"src/module{at // 5}.py"
        code[path] = code.get(path, "") + f"{name.upper()} = {number}\n"
        cited.append((text, path))
    build(folder, [{**code, "README.md": "# Shop\n\n" + "It sells things to people.\n" * 100}])
    pins = {path: git(folder, "rev-parse", f"HEAD:{path}")[:10] for path in code}
    lines = []
    for at, (text, path) in enumerate(cited):
        lines.append(f"- {text} · source: {path}:{at % 5 + 1} · {DATES} · pin: {pins[path]}")
    (folder / "MEMORY.md").write_text(memory(lines[:-1]), encoding="utf-8")
    git(folder, "add", "MEMORY.md")
    git(folder, "commit", "-qm", "Remember")
    (folder / "MEMORY.md").write_text(memory(lines), encoding="utf-8")  # just edited
    return cited


def overdue_facts(folder: Path, count: int) -> Path:
    facts = islice(claims(2), count)
    lines = [f"- {text} · source: the platform team · {OVERDUE}" for text, _, _ in facts]
    return build(folder, [{"MEMORY.md": memory(lines)}])


def monorepo(scale: int) -> Iterator[Files]:
    """For each unit of `scale`: 1,000 commits, 2,000 files, 15 AGENTS.md, 50 dead paths."""
    rng, packages = random.Random(1), 15 * scale

    def path(unit: int) -> str:
        return f"packages/p{unit % packages}/src/unit{unit}.py"

    def code(unit: int, value: int) -> str:
        return f"SIZE_{unit} = {value}\n\n\ndef read_{unit}(rows):\n    return rows[:{value}]\n"

    files: Files = {path(unit): code(unit, 1) for unit in range(2000 * scale)}
    guides = {}
    for package in range(packages):
        guides[package] = f"# Package {package}\n\n- Start with `{path(package)}`\n"
        files[f"packages/p{package}/AGENTS.md"] = guides[package]
    files["Makefile"] = "".join(f"check-p{package}:\n\ttrue\n" for package in guides)
    cited = range(packages, packages + 10 * scale)
    files["MEMORY.md"] = memory(f"- `SIZE_{n}` is 1 · source: {path(n)}:1 · {DATES}" for n in cited)
    yield files

    unnamed, named = list(range(cited.stop, 2000 * scale)), []
    rng.shuffle(unnamed)
    for step in range(1, 1000 * scale):
        if step % 20 in (3, 9, 15):
            unit = unnamed.pop()
            named.append(unit)
            package = unit % packages
            guides[package] += f"- `read_{unit}()` is in `{path(unit)}`: `make check-p{package}`\n"
            yield {f"packages/p{package}/AGENTS.md": guides[package]}
        elif step % 20 == 19:
            yield {path(named.pop(rng.randrange(len(named)))): None}
        else:
            yield {path(unit): code(unit, step) for unit in rng.sample(unnamed, 2)}
