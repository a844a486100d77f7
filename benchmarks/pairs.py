"""Measure how often the gate notices that a new fact rewords or updates an old one.

    python benchmarks/pairs.py PAIRS.tsv [--misses]

The table has the columns label (same, update or both), origin, first and second. Each pair goes
through `memfile add` in an empty memory file: the first by force, then the second as it comes.
"""

import argparse
import csv
from collections import Counter
from pathlib import Path
from typing import Any

from accuracy import HEADER, ROOMY, folder_with, memfile, print_table, ratio

NOTICED = ("conflict", "replaced", "refreshed")


def answer_to(first: str, second: str) -> Any:
    """What the gate says of the second fact. None if it will not take the first."""
    with folder_with("MEMORY.md", HEADER.format(ROOMY)) as folder:
        if memfile(folder, "add", first, "--source", "Dana", "--force")["outcome"] != "added":
            return None
        return memfile(folder, "add", second, "--source", "Dana")


def measure(table: Path, show_misses: bool = False) -> dict[str, tuple[int, int]]:
    with table.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    hits, totals = Counter[str](), Counter[str]()

    def count(name: str, is_hit: bool) -> None:
        hits[name] += is_hit
        totals[name] += 1

    for row in rows:
        answer = answer_to(row["first"], row["second"])
        is_refused = answer is None or answer["outcome"] == "refused"
        count("refused for another reason", is_refused)
        if is_refused:
            continue
        is_noticed = answer["outcome"] in NOTICED
        if row["label"] == "both":
            count("false conflicts", is_noticed)
            count("true facts replaced", answer["outcome"] == "replaced")
        else:
            kind = "model-written" if "invented" in row["origin"] else "real edits"
            count("noticed", is_noticed)
            count(f"noticed, {kind}", is_noticed)
            count("noticed, or listed as near", is_noticed or bool(answer.get("nearest")))
        if show_misses and is_noticed == (row["label"] == "both"):
            print(f"{row['label']}, {answer['outcome']}: {row['first']} | {row['second']}")
    return {name: (hits[name], totals[name]) for name in sorted(totals)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--misses", action="store_true", help="print the misjudged pairs")
    args = parser.parse_args()
    figures = measure(args.pairs, args.misses)
    print_table({name: ratio(*figure) for name, figure in figures.items()})


if __name__ == "__main__":
    main()
