"""Measure how many true facts `add` would refuse for their citation, and how many false ones.

    python benchmarks/citations.py CLONES [--facts FILE] [--list]

CLONES holds a clone of each repository, as OWNER+NAME. Each fact in citations.tsv is true at its
commit, and has a false twin with one other value. Those of sourced_facts.tsv are all true. Each is
checked against the place that it cites, against seven lines around that, and against the file.
"""

import argparse
import csv
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from memfile.document.sources import Place, place_of
from memfile.sources.compare import Version

HERE = Path(__file__).parent


def read(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def places(source: str) -> Iterator[tuple[str, Place]]:
    place = place_of(source)
    yield "as cited", place
    if place.lines:
        yield "wider", place._replace(lines=(max(place.lines[0] - 3, 1), place.lines[1] + 3))
    yield "whole file", Place(place.path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--facts", type=Path, help="other facts, in the form of citations.tsv")
    parser.add_argument("--list", action="store_true", help="show each wrong answer")
    options = parser.parse_args()
    rows = read(options.facts or HERE / "citations.tsv")
    if not options.facts:
        known = {row["fact"] for row in rows}
        for row in read(HERE / "sourced_facts.tsv"):
            if row["fact"] not in known:
                rows.append(row | {"set": "fitted", "commit": row["written_at"], "value": ""})

    tried, refused = Counter(), Counter()
    for row in rows:
        clone = options.clones / row["repo"].replace("/", "+")
        path = place_of(row["source"]).path
        data = subprocess.check_output(["git", "-C", clone, "show", f"{row['commit']}:{path}"])
        texts = {"true": row["fact"]}
        if row["value"]:
            texts["false"] = row["wrong_value"].join(row["fact"].rsplit(row["value"], 1))
        for label, text in texts.items():
            for extent, place in places(row["source"]):
                verdict = Version(text, place, path, data).mismatch()
                tried[row["set"], extent, label] += 1
                refused[row["set"], extent, label] += bool(verdict)
                if options.list and bool(verdict) == (label == "true"):
                    print(label, extent, text, verdict.diff if verdict else row["source"], sep="\t")
    for key in sorted(tried):
        print(f"{', '.join(key)}: {refused[key]} of {tried[key]} refused")


if __name__ == "__main__":
    main()
