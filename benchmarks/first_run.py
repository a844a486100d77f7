"""Measure what share of a first run's findings a maintainer would act on.

    python benchmarks/first_run.py CLONES > findings.tsv
    python benchmarks/first_run.py CLONES --labels findings.tsv

CLONES is a folder of repositories. The first form lints each one's instruction files and lists the
findings, with an empty first column. Write `act` or `ignore` there, and the second form scores a
new run. Findings on drift and size are left out unless `--every-rule` is given.
"""

import argparse
import csv
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from accuracy import print_table, ratio

from memfile.lint import engine
from memfile.lint.checked_file import LintRun
from memfile.lint.run import checked_files
from memfile.project import Project

WORDING = [engine.RULES["amended"], *engine.in_group("Content", "Safety")]
COLUMNS = ("repo", "path", "line", "rule", "message", "excerpt")


def lint(clone: Path, every_rule: bool, totals: Counter[str]) -> Iterator[dict[str, Any]]:
    project = Project.find(clone)
    run = LintRun(project)
    for file in checked_files(run, project.instructions.shared):
        totals["files"] += 1
        for finding in engine.check(file, None if every_rule else WORDING):
            yield {"repo": clone.name, **finding._asdict()}
    totals["minor remarks, only counted"] += len(run.minor)


def place(finding: dict[str, Any]) -> tuple[str, ...]:
    return tuple(str(finding[column]) for column in COLUMNS[:4])


def score(findings: list[dict[str, Any]], table: Path) -> dict[str, str]:
    with table.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        labels = {place(row): row["label"] for row in rows}
    acted_on = [finding for finding in findings if labels.get(place(finding)) == "act"]
    figures = {"findings to act on": ratio(len(acted_on), len(findings))}
    for column in ("rule", "repo"):
        right = Counter(finding[column] for finding in acted_on)
        for name, total in Counter(finding[column] for finding in findings).most_common():
            figures[f"of those, {name}"] = ratio(right[name], total)
    unlabelled = sum(not labels.get(place(finding)) for finding in findings)
    return figures | {"not labelled, and counted against": str(unlabelled)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--labels", type=Path)
    parser.add_argument("--every-rule", action="store_true")
    args = parser.parse_args()
    findings, totals = [], Counter[str]()
    for clone in sorted(path for path in args.clones.iterdir() if (path / ".git").exists()):
        totals["repositories"] += 1
        findings += lint(clone, args.every_rule, totals)
    if args.labels:
        counts = {name: str(count) for name, count in totals.items()}
        print_table(counts | score(findings, args.labels))
        return
    print("label", *COLUMNS, sep="\t")
    for finding in findings:
        print("", *(" ".join(str(finding[column]).split()) for column in COLUMNS), sep="\t")


if __name__ == "__main__":
    main()
