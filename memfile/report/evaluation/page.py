"""Text laid out for the terminal's width and character set."""

import locale
import shutil
import sys
import textwrap
from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.table import Table

from memfile.display import safe
from memfile.report.terminal import say, styled

Cell = tuple[str, str]  # text and style

_ASCII = {"±": "+/-", "−": "-", "–": "-", "…": "~", "─": "-", "━": "=", "●": "O", "│": "|"}
_ASCII |= {"┴": "+", "┣": "[", "┫": "]", "◀": "<", "▶": ">"}
_GAP = 2


class Page:
    def __init__(self) -> None:
        self.width = max(24, min(shutil.get_terminal_size().columns, 100))
        self._console = Console(width=self.width)
        self._unbounded = self._console.options.update_width(10_000)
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
        """Names, then figures. On a narrow page, each row becomes a list of its figures."""
        wide = self._grid([[(title, "dim") for title in titles], *rows])
        if self._console.measure(wide, options=self._unbounded).maximum <= self.width:
            self._print(wide)
            return
        for name, *figures in rows:
            self.paragraph(*name)
            labels = [(f"  {title}", "dim") for title in titles[1:]]
            self._print(self._grid(list(zip(labels, figures, strict=True))))

    def _grid(self, rows: Sequence[Sequence[Cell]]) -> Table:
        table = Table.grid(padding=(0, _GAP))
        table.add_column(no_wrap=True, overflow="crop")
        for _ in rows[0][1:]:
            table.add_column(justify="right", no_wrap=True)
        for (name, style), *figures in rows:
            name = self.fit(name, min(self.measure(name), self.width // 2))
            cells = [(self._spell(text), colour) for text, colour in figures]
            table.add_row(*map(styled, [(name, style), *cells]))
        return table

    def _print(self, table: Table) -> None:
        for line in self._console.render_lines(table, pad=False):
            say(*((segment.text, str(segment.style or "")) for segment in line))

    def _spell(self, text: str) -> str:
        if self._is_unicode:
            return safe(text)
        plain = safe(text).translate(str.maketrans(_ASCII))
        return plain.encode("ascii", "backslashreplace").decode()
