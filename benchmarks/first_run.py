"""Measure what share of the findings that a bare `memfile lint` lists a maintainer would act on.

    python benchmarks/first_run.py CLONES > findings.tsv
    python benchmarks/first_run.py CLONES --labels findings.tsv

CLONES is a folder of clones named OWNER+NAME. The first form lints each one with every rule and
points at the findings. Write `act` or `ignore` in the last column. The second form scores a new run
on the repositories of that file, which must be checked out at its commits. A row with no path keeps
a repository with no findings in the sample.
"""

import argparse
import csv
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from accuracy import print_table, ratio

from memfile.lint.run import lint_files, select_files
from memfile.project import Project


class Pointer(NamedTuple):
    repo: str
    commit: str
    path: str = ""
    line: str = ""
    rule: str = ""


def lint(clone: Path, totals: Counter[str]) -> list[Pointer]:
    """A pointer for each listed finding, or else one to the repository alone."""
    project = Project.find(clone)
    if not project.repo or not project.repo.head:
        raise SystemExit(f"{clone} is not a clone.")
    report = lint_files(project, select_files(project, []))
    totals["repositories"] += 1
    totals["repositories with no finding"] += not report.findings
    totals["files"] += len(report.files)
    totals["minor remarks, only counted"] += len(report.minor)
    whole = Pointer(clone.name.replace("+", "/"), project.repo.head)
    pointers = [
        whole._replace(path=finding.path, line=str(finding.line), rule=finding.rule)
        for finding in report.findings
    ]
    return pointers or [whole]


def read_labels(table: Path) -> dict[Pointer, str]:
    with table.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return {Pointer(*(row[name] for name in Pointer._fields)): row["label"] for row in rows}


def score(clones: Path, labels: dict[Pointer, str]) -> dict[str, str]:
    totals = Counter[str]()
    findings = []
    for repo, commit in sorted({pointer[:2] for pointer in labels}):
        pointers = lint(clones / repo.replace("/", "+"), totals)
        if pointers[0].commit != commit:
            raise SystemExit(f"The labels for {repo} are for the commit {commit}; check it out.")
        findings += [pointer for pointer in pointers if pointer.path]
    acted_on = [finding for finding in findings if labels.get(finding) == "act"]
    figures = {name: str(count) for name, count in totals.items()}
    figures["findings to act on"] = ratio(len(acted_on), len(findings))
    for column in ("rule", "repo"):
        right = Counter(getattr(finding, column) for finding in acted_on)
        listed = Counter(getattr(finding, column) for finding in findings)
        for name, total in listed.most_common():
            figures[f"of those, {name}"] = ratio(right[name], total)
    unlabelled = [finding for finding in findings if not labels.get(finding)]
    figures["not labelled, and counted against"] = str(len(unlabelled))
    wanted = {pointer for pointer, label in labels.items() if label == "act"}
    figures["labelled `act`, and no longer listed"] = str(len(wanted.difference(findings)))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--labels", type=Path)
    args = parser.parse_args()
    if args.labels:
        print_table(score(args.clones, read_labels(args.labels)))
        return
    print(*Pointer._fields, "label", sep="\t")
    for clone in sorted(path for path in args.clones.iterdir() if (path / ".git").exists()):
        for pointer in lint(clone, Counter()):
            print(*pointer, "", sep="\t")


if __name__ == "__main__":
    main()
