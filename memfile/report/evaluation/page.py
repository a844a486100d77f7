"""Text laid out for the terminal's width and character set."""

import locale
import shutil
import sys
import textwrap
from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size

from memfile.display import safe
from memfile.report.terminal import say

Cell = tuple[str, str]  # text and style

_ASCII = {"±": "+/-", "−": "-", "–": "-", "…": "~", "─": "-", "━": "=", "●": "O", "│": "|"}
_ASCII |= {"┴": "+", "┣": "[", "┫": "]", "◀": "<", "▶": ">"}
_GAP = 2


class Page:
    def __init__(self) -> None:
        self.width = max(24, min(shutil.get_terminal_size().columns, 100))
        # Python writes UTF-8 even in the C locale, where the terminal may not read it.
        encodings = [sys.stdout.encoding or "utf-8"]
        encodings += [] if sys.platform == "win32" else [locale.getencoding()]
        self._is_unicode = all(name.lower().startswith("utf") for name in encodings)

    def fit(self, text: str, width: int) -> str:
        """`text` cut or padded to `width` columns."""
        text = self._spell(text)
        if cell_len(text) > width:
            return set_cell_size(text, width - 1) + self._spell("…")
        return set_cell_size(text, width)

    def measure(self, text: str) -> int:
        return cell_len(self._spell(text))

    def line(self, *cells: Cell) -> None:
        say(*((self._spell(text), style) for text, style in cells))

    def heading(self, text: str) -> None:
        say()
        self.paragraph(text, "bold")

    def paragraph(self, text: str, style: str = "", indent: str = "") -> None:
        hanging = " " * len(indent)
        for line in textwrap.wrap(
            self._spell(text),
            self.width,
            initial_indent=indent,
            subsequent_indent=hanging,
            break_long_words=False,
            break_on_hyphens=False,
        ):
            say((line, style))

    def table(self, titles: Sequence[str], rows: Sequence[Sequence[Cell]]) -> None:
        """Names, then figures. Columns that do not fit go to a further table below."""
        grid = [[(title, "dim") for title in titles], *rows]
        widths = [max(self.measure(row[at][0]) for row in grid) + _GAP for at in range(len(titles))]
        spare = self.width - sum(widths[1:])
        names = min(widths[0] - _GAP, max(spare, self.width * 2 // 5))
        parts: list[list[int]] = [[]]
        for column in range(1, len(titles)):
            if parts[-1] and names + sum(widths[at] for at in (*parts[-1], column)) > self.width:
                parts.append([])
            parts[-1].append(column)
        for part in parts:
            if part is not parts[0]:
                say()
            for row in grid:
                figures = (self._right(row[at], widths[at]) for at in part)
                self.line((self.fit(row[0][0], names), row[0][1]), *figures)

    def _right(self, cell: Cell, width: int) -> Cell:
        return " " * (width - self.measure(cell[0])) + cell[0], cell[1]

    def _spell(self, text: str) -> str:
        if self._is_unicode:
            return safe(text)
        plain = safe(text).translate(str.maketrans(_ASCII))
        return plain.encode("ascii", "backslashreplace").decode()
