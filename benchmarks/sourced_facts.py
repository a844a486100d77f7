"""Measure how well lint tells the sourced facts that became false from those that still hold.

    python benchmarks/sourced_facts.py CLONES [--set N] [--memfile COMMAND] [--list]

CLONES holds a full clone of each repository in sourced_facts.tsv, as OWNER+NAME. Each fact there
was true at one commit, and is labelled true or false at a later one.
"""

import argparse
import csv
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

FACTS = Path(__file__).with_suffix(".tsv")
MEMORY = "BENCHMARK.md"
HEADER = "# MEMORY: benchmark · budget: 9000 tokens · owner: nobody\n\n## RULES\n\n## FACTS\n"
DATES = "confirmed: 2026-01-01 · review by: 2026-04-01"
FLAGS = ("source-changed", "source-missing")


class Fact(NamedTuple):
    set: str
    repo: str
    written_at: str
    labelled_at: str
    label: str
    source: str
    fact: str


class Outcome(NamedTuple):
    fact: Fact
    rule: str | None
    message: str


def git(folder: Path, *args: str) -> str:
    identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")
    command = ["git", *identity, "-c", "commit.gpgsign=false", *args]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def line_for(folder: Path, fact: Fact) -> str:
    path = re.split("[:#]", fact.source)[0]
    pin = git(folder, "rev-parse", f"{fact.written_at}:{path}")[:10]
    return f"- {fact.fact} · source: {fact.source} · {DATES} · pin: {pin}\n"


def lint(clones: Path, facts: list[Fact], memfile: str) -> list[Outcome]:
    """Commit one repository's facts where they were written, merge what came later, and lint."""
    first = facts[0]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        clone = clones.resolve() / first.repo.replace("/", "+")
        git(folder, "clone", "--shared", "--no-checkout", str(clone), ".")
        git(folder, "checkout", "--detach", first.written_at)
        lines = [line_for(folder, fact) for fact in facts]
        (folder / MEMORY).write_text(HEADER + "".join(lines), encoding="utf-8")
        git(folder, "add", "--force", MEMORY)
        git(folder, "commit", "-m", "Write the facts")
        git(folder, "merge", "--no-edit", first.labelled_at)
        settings = '[severity]\nsource-touched = "warning"\n'
        if "source-touched" in run(folder, memfile, "rules"):
            (folder / ".memfile.toml").write_text(settings)
        report = json.loads(run(folder, memfile, "lint", MEMORY, "--format", "json"))
    found = {f["line"]: f for f in report["findings"] if f["rule"].startswith("source-")}
    outcomes = []
    for number, fact in enumerate(facts, start=HEADER.count("\n") + 1):
        finding = found.get(number, {})
        outcomes.append(Outcome(fact, finding.get("rule"), finding.get("message", "")))
    return outcomes


def run(folder: Path, *command: str) -> str:
    return subprocess.run(command, cwd=folder, check=False, capture_output=True, text=True).stdout


def print_figures(name: str, outcomes: list[Outcome]) -> None:
    labels = Counter(one.fact.label for one in outcomes)
    flagged = Counter(one.fact.label for one in outcomes if one.rule in FLAGS)
    touched = Counter(one.fact.label for one in outcomes if one.rule == "source-touched")
    print(
        f"{name}: {len(outcomes)} facts. "
        f"Flagged {flagged['false']} of the {labels['false']} that became false; "
        f"{flagged['false']} of {flagged.total()} flags are right. "
        f"Touched: {touched['true']} true, {touched['false']} false."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--set", help="only this set of facts")
    parser.add_argument("--memfile", default=str(Path(sys.executable).with_name("memfile")))
    parser.add_argument("--list", action="store_true", help="show each fact that is false or found")
    options = parser.parse_args()
    with FACTS.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        facts = [Fact(**row) for row in rows if options.set in (None, row["set"])]
    for number, in_set in groupby(facts, key=lambda fact: fact.set):
        outcomes = []
        for repo, in_repo in groupby(in_set, key=lambda fact: fact.repo):
            of_repo = lint(options.clones, list(in_repo), options.memfile)
            print_figures(f"  {repo}", of_repo)
            outcomes += of_repo
        print_figures(f"Set {number}", outcomes)
        for fact, rule, message in outcomes:
            if options.list and (rule or fact.label == "false"):
                print(f"{fact.label:<6}{rule or 'nothing':<15}{fact.fact}\n{'':<21}{message}")


if __name__ == "__main__":
    main()
