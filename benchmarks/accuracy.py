"""Measure the content rules, the safety rules and `import` on a corpus of real files.

    python benchmarks/accuracy.py CORPUS [--lines FILE.tsv] [--misses] [--no-timing]

CORPUS holds ordinary memory and instruction files as `OWNER__REPO__NAME.txt`, and `lines.tsv`
with the columns label (amended, transient or clean), repo and text. Exits 1 on a regression.
"""

import argparse
import contextlib
import csv
import io
import json
import random
import statistics
import string
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from memfile.__main__ import main as run_memfile
from memfile.document import parse
from memfile.lint import engine
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.project import Project

HEADER = "# MEMORY: corpus · budget: {} tokens · owner: dana@example.com\n\n## RULES\n\n## FACTS\n"
SAFETY = {rule.name for rule in engine.in_group("Safety")}
ROOMY = 1_000_000


class Figure(NamedTuple):
    name: str
    measured: str
    met: bool  # whether it is within the bound that the tests hold it to


def memfile(folder: Path, *args: str) -> Any:
    """The JSON answer of a command that is run in `folder`."""
    out = io.StringIO()
    with contextlib.chdir(folder), contextlib.redirect_stdout(out):
        code = run_memfile([*args, "--format", "json"])
    if code > 1:
        raise RuntimeError(f"memfile {' '.join(args)} exited with {code}")
    return json.loads(out.getvalue())


@contextlib.contextmanager
def folder_with(name: str, text: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_text(text, encoding="utf-8", newline="")
        yield Path(folder)


def ratio(part: int, whole: int) -> str:
    return f"{part / whole:.0%} ({part}/{whole})" if whole else "none"


def print_table(results: dict[str, str]) -> None:
    print("\n| Measure | Result |\n|---|---|")
    for name, result in results.items():
        print(f"| {name} | {result} |")


def share(name: str, part: int, whole: int, least: float) -> Figure:
    return Figure(name, ratio(part, whole), whole > 0 and part / whole >= least)


def at_most(name: str, count: int, most: int) -> Figure:
    return Figure(name, str(count), count <= most)


def on_lines(table: Path, show_misses: bool = False) -> Iterator[Figure]:
    """Lint the labelled lines as the items of an ordinary file, with minor findings shown."""
    with table.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    with folder_with("CLAUDE.md", "".join(f"- {row['text']}\n" for row in rows)) as folder:
        findings = memfile(folder, "lint", "CLAUDE.md", "--all")["findings"]
    flagged = {f["line"]: f["rule"] for f in findings if f["rule"] in ("amended", "transient")}
    pairs = [(row["label"], flagged.get(line, "clean")) for line, row in enumerate(rows, start=1)]
    for row, (label, verdict) in zip(rows, pairs, strict=True):
        if show_misses and label != verdict:
            print(f"{label}, taken for {verdict}: {row['text'][:160]}")
    labels, verdicts = Counter(pair[0] for pair in pairs), Counter(pair[1] for pair in pairs)
    for rule, recall in (("amended", 0.65), ("transient", 0.55)):
        yield share(f"`{rule}` precision", pairs.count((rule, rule)), verdicts[rule], 0.90)
        yield share(f"`{rule}` recall", pairs.count((rule, rule)), labels[rule], recall)
    alarms, clean = labels["clean"] - pairs.count(("clean", "clean")), labels["clean"]
    yield Figure("clean lines that get either", ratio(alarms, clean), alarms <= 0.03 * clean)


class Outcome(NamedTuple):
    """What lint and import made of one file."""

    findings: list[Any]
    items: list[Any]
    unaccounted: list[int]  # lines that no item covers
    unwritten: int  # items reported as imported, less the entries in the result
    errors_after: list[Any]
    added_again: list[Any]


def examine(file: Path, budget: int = ROOMY) -> Outcome:
    name = "original/" + file.stem.rpartition("__")[2]
    text = file.read_bytes().decode()
    with folder_with("MEMORY.md", HEADER.format(budget)) as folder:
        (folder / "original").mkdir()
        (folder / name).write_bytes(text.encode())
        findings = memfile(folder, "lint", name)["findings"]
        items, again = (memfile(folder, "import", name)["items"] for _ in range(2))
        after = memfile(folder, "lint", "MEMORY.md")["findings"]
        written = [folder / "MEMORY.md", *folder.glob(".memfile/store/*/*.md")]
        entries = sum(len(parse(path.read_text(encoding="utf-8")).statements) for path in written)
    return Outcome(
        findings,
        items,
        unaccounted(text, items),
        sum(item["outcome"] != "left-out" for item in items) - entries,
        [finding for finding in after if finding["severity"] == "error"],
        [item for item in again if item["outcome"] != "left-out"],
    )


def unaccounted(text: str, items: list[Any]) -> list[int]:
    """The list items, paragraphs and code blocks that neither are an item nor introduce one."""
    covered = {n for item in items for n in (*range(item["line"], item["end"] + 1), *item["under"])}
    document = parse(text)
    return [
        block.line
        for block in document.blocks
        if block.kind in ("item", "paragraph", "quote", "fence")
        and covered.isdisjoint(range(block.line, block.end + 1))
        and document.line(block.line).strip() != "```markdown"
    ]


def on_files(files: list[Path]) -> Iterator[Figure]:
    roomy = [examine(file) for file in files]
    both = roomy + [examine(file, budget=2000) for file in files]
    findings = [finding for outcome in roomy for finding in outcome.findings]
    items = [item for outcome in roomy for item in outcome.items]
    print(f"Findings on {len(files)} files:", dict(Counter(f["rule"] for f in findings)))
    print("Files with none:", sum(not outcome.findings for outcome in roomy))
    print(f"Import, {len(items)} items:", dict(Counter(item["reason"] for item in items)))
    yield at_most("errors on the files", sum(f["severity"] == "error" for f in findings), 0)
    yield at_most("safety findings on them", sum(f["rule"] in SAFETY for f in findings), 2)
    lost = sum(len(outcome.unaccounted) + abs(outcome.unwritten) for outcome in both)
    yield at_most("`import`: items not accounted for", lost, 0)
    yield at_most("`import`: lint errors in the result", sum(len(o.errors_after) for o in both), 0)
    yield at_most("`import`: items added by a second run", sum(len(o.added_again) for o in both), 0)


def invented_facts(count: int, seed: int) -> str:
    """Facts in four shapes, which share their common words and differ in names and numbers."""
    chance = random.Random(seed)
    shapes = (
        "The {} service listens on port {number}",
        "The {} queue keeps {} messages for {number} days",
        "Alerts about {} go to the {} team",
        "Job {number} reads {} and writes {}",
    )
    lines = []
    for number in range(count):
        names = ("".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(2))
        lines.append(f"- {chance.choice(shapes).format(*names, number=number)} · source: Dana\n")
    return HEADER.format(ROOMY) + "".join(lines)


def seconds_to_compare(count: int, seed: int) -> float:
    chosen = [engine.RULES[name] for name in ("duplicate", "near-duplicate", "contradiction")]
    with folder_with("MEMORY.md", invented_facts(count, seed)) as folder:
        project = Project(folder, None)
        page = CheckedFile(LintRun(project), project.load("MEMORY.md"))
        start = time.process_time()
        engine.check(page, chosen)
        return time.process_time() - start


def on_scaling() -> Iterator[Figure]:
    runs = [(seconds_to_compare(1000, n), seconds_to_compare(10_000, -n)) for n in range(1, 6)]
    small, large = map(statistics.median, zip(*runs, strict=True))
    measured = f"{large / small:.1f} times ({large:.2f} s and {small:.3f} s)"
    yield Figure("comparing 10,000 facts against 1,000", measured, large <= 12 * small)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--lines", type=Path, help="measure on these labelled lines alone")
    parser.add_argument("--misses", action="store_true", help="print the misjudged lines")
    parser.add_argument("--no-timing", action="store_true")
    args = parser.parse_args()
    figures = list(on_lines(args.lines or args.corpus / "lines.tsv", args.misses))
    if not args.lines:
        figures += on_files(sorted(args.corpus.glob("*.txt")))
    if not args.lines and not args.no_timing:
        figures += on_scaling()
    print_table({figure.name: figure.measured for figure in figures})
    return 0 if all(figure.met for figure in figures) else 1


if __name__ == "__main__":
    raise SystemExit(main())
