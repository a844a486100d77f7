"""An evaluation's tables and plot, laid out for the terminal's width and character set."""

import locale
import sys
import textwrap
from bisect import bisect_left
from collections.abc import Sequence
from math import copysign

from rich.cells import cell_len, set_cell_size

from memfile.display import safe
from memfile.evaluation.analysis import TOLERANCE, Row
from memfile.report.terminal import columns, say

Cell = tuple[str, str]  # text and style

_ASCII = str.maketrans("−–…─━●│┴┣┫◀▶", "--~-=O|+[]<>")
_REACHES = (10, 20, 30, 40, 50, 60, 80, 100)


def colour(row: Row) -> str:
    if row.paired and row.paired.settled:
        return "green" if row.paired.difference > 0 else "red"
    return "yellow" if row.fall > TOLERANCE else ""


def line(*cells: Cell) -> None:
    say(*((_spelled(text), style) for text, style in cells))


def heading(text: str) -> None:
    say()
    paragraph(text, "bold")


def paragraph(text: str, style: str = "", indent: str = "") -> None:
    for piece in textwrap.wrap(
        _spelled(text),
        _width(),
        initial_indent=indent,
        subsequent_indent=" " * len(indent),
        break_long_words=False,
        break_on_hyphens=False,
    ):
        say((piece, style))


def table(titles: Sequence[str], rows: Sequence[Sequence[Cell]]) -> None:
    """Names, then figures. On a narrow page, each row becomes a list of its figures."""
    header = [(title, "dim") for title in titles]
    if not _print_grid([header, *rows], _width()):
        for name, *figures in rows:
            paragraph(*name)
            labels = [(f"  {title}", "dim") for title in titles[1:]]
            _print_grid(list(zip(labels, figures, strict=True)), sys.maxsize)


def _print_grid(rows: Sequence[Sequence[Cell]], room: int) -> bool:
    """False, having printed nothing, if the rows are wider than `room`."""
    widths = [_widest(column) + 2 for column in zip(*rows, strict=True)]
    first = min(widths.pop(0) - 2, _width() // 2)
    if first + sum(widths) > room:
        return False
    for (name, name_style), *figures in rows:
        cells = [(_fitted(name, first), name_style)]
        for (text, style), width in zip(figures, widths, strict=True):
            cells.append((_spelled(text).rjust(width), style))
        line(*cells)
    return True


def plot(rows: Sequence[Row]) -> None:
    """The paired intervals, on one axis. The last row is the total."""
    intervals = [(row, row.paired) for row in rows if row.paired]
    farthest = max(max(-interval.low, interval.high) for _, interval in intervals)
    reach = _REACHES[bisect_left(_REACHES, farthest)]
    names = min(_widest([(row.name, "") for row in rows]), _width() // 3)
    zero = min(_width() - names - 3, 60) // 4 * 2  # the column, even so that it can be halved

    def column(points: float) -> int:
        # Only zero itself lands on the zero line, so a bar clears it just when it is settled.
        steps = max(1, round(abs(points) / reach * zero))
        return zero + int(copysign(steps, points)) if points else zero

    for row, interval in intervals:
        low, high = column(interval.low), column(interval.high)
        bar = dict.fromkeys(range(low, high), "━") | {zero: "│", low: "┣", high: "┫"}
        bar[column(interval.difference)] = "●"
        cells = [(_fitted(row.name, names) + "  ", "bold" if row is rows[-1] else "")]
        for at in range(max(bar) + 1):
            cells.append((bar.get(at, " "), colour(row) if low <= at <= high else "dim"))
        line(*cells)
    for text in _axis(reach, zero):
        line((" " * (names + 2) + text, "dim"))


def _axis(reach: int, zero: int) -> list[str]:
    end = 2 * zero
    ticks = {0: f"−{reach}", zero: "0", end: f"+{reach}"}
    worse, better = "◀ hurts", "helps ▶"
    if zero >= 16:
        ticks |= {zero // 2: f"−{reach // 2}", zero + zero // 2: f"+{reach // 2}"}
        worse, better = "◀ memory hurts", "memory helps ▶"
    axis = labels = ""
    for at, label in sorted(ticks.items()):
        axis = axis.ljust(at, "─") + "┴"
        labels = labels.ljust(min(at - len(label) // 2, end + 1 - len(label))) + label
    return [axis, labels, worse + better.rjust(end + 1 - len(worse))]


def _width() -> int:
    return max(24, min(columns(), 100))


def _widest(cells: Sequence[Cell]) -> int:
    return max(cell_len(_spelled(text)) for text, _ in cells)


def _fitted(text: str, width: int) -> str:
    """`text` cut or padded to `width` columns."""
    text = _spelled(text)
    if cell_len(text) > width:
        return set_cell_size(text, width - 1) + "…"
    return set_cell_size(text, width)


def _spelled(text: str) -> str:
    # Python writes UTF-8 even in the C locale, where the terminal may not read it.
    if sys.platform == "win32" or locale.getencoding().lower().startswith("utf"):
        return safe(text)
    plain = safe(text).translate(_ASCII).replace("±", "+/-")
    return plain.encode("ascii", "backslashreplace").decode()
