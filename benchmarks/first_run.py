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

from accuracy import memfile, print_table, ratio

from memfile.lint import engine
from memfile.project import Project

WORDING = {"amended", *(rule.name for rule in engine.in_group("Content", "Safety"))}
COLUMNS = ("repo", "path", "line", "rule", "message", "excerpt")


def reports(clones: Path) -> Iterator[tuple[str, Any]]:
    for clone in sorted(path for path in clones.iterdir() if (path / ".git").exists()):
        if names := Project.find(clone).instructions.shared:
            yield clone.name, memfile(clone, "lint", *names)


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
    findings, files, minor = [], 0, 0
    for repo, report in reports(args.clones):
        files += len(report["files"])
        minor += sum(report.get("minor", {}).values())
        for finding in report["findings"]:
            if args.every_rule or finding["rule"] in WORDING:
                text = (args.clones / repo / finding["path"]).read_text("utf-8", "replace")
                excerpt = text.split("\n")[finding["line"] - 1]
                findings.append({"repo": repo, "excerpt": excerpt, **finding})
    if args.labels:
        totals = {"files": str(files), "minor findings, only counted": str(minor)}
        print_table(totals | score(findings, args.labels))
        return
    print("label", *COLUMNS, sep="\t")
    for finding in findings:
        print("", *(" ".join(str(finding[column]).split()) for column in COLUMNS), sep="\t")


if __name__ == "__main__":
    main()
