"""The intervals, drawn on one axis."""

from collections.abc import Sequence

from memfile.evaluation.analysis import TOLERANCE, Row
from memfile.report.evaluation.page import Page

_REACHES = (10, 20, 30, 40, 50, 60, 80, 100)


def colour(row: Row) -> str:
    if row.paired and row.paired.settled:
        return "green" if row.paired.difference > 0 else "red"
    return "yellow" if row.fall > TOLERANCE else ""


def draw(page: Page, rows: Sequence[Row]) -> None:
    intervals = [(row, row.paired) for row in rows if row.paired]
    farthest = max(max(-interval.low, interval.high) for _, interval in intervals)
    reach = next(reach for reach in _REACHES if reach >= farthest)
    names = min(max(page.measure(row.name) for row, _ in intervals), page.width // 3)
    zero = min(page.width - names - 3, 60) // 4 * 2  # the column, even so that it can be halved
    end = 2 * zero

    def column(points: float) -> int:
        # Only zero itself lands on the zero line, so a bar clears it just when it is settled.
        steps = max(1, round(abs(points) / reach * zero)) if points else 0
        return zero + (steps if points > 0 else -steps)

    for row, interval in intervals:
        low, high = column(interval.low), column(interval.high)
        bar = dict.fromkeys(range(low, high + 1), "━") | {low: "┣", high: "┫"}
        bar[column(interval.difference)] = "●"
        if not interval.settled and bar[zero] == "━":
            bar[zero] = "│"
        cells = [(" ", "")] * (max(high, zero) + 1)
        cells[zero] = ("│", "dim")
        for at, mark in bar.items():
            cells[at] = (mark, colour(row))
        page.line((page.fit(row.name, names) + "  ", "bold" if row is rows[-1] else ""), *cells)

    ticks = {0: f"−{reach}", zero: "0", end: f"+{reach}"}
    if zero >= 14:
        ticks |= {zero // 2: f"−{reach // 2}", zero + zero // 2: f"+{reach // 2}"}
    labels = ""
    for at, label in sorted(ticks.items()):
        start = min(max(at - len(label) // 2, 0), end + 1 - len(label))
        labels = labels.ljust(start) + label
    axis = "".join("┴" if at in ticks else "─" for at in range(end + 1))
    worse, better = ("◀ memory hurts", "memory helps ▶") if zero >= 16 else ("◀ hurts", "helps ▶")
    for line in axis, labels, worse + better.rjust(end + 1 - len(worse)):
        page.line((" " * (names + 2) + line, "dim"))
