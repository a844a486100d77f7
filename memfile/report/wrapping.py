"""Breaking a line for a terminal: between words, and outside `commands` wherever they fit."""

import re
from collections.abc import Iterator

from rich.cells import cell_len
from rich.text import Text

_WORD = re.compile(r"\S+")
_WORD_OR_COMMAND = re.compile(r"(?:`[^`]+`|\S)+")
_MARGIN = re.compile(r" *(?:\d* ?\| |[=+~-] )?")  # an indent, with a gutter or a diff's sign


def wrap(text: Text, width: int, indent: int | None = None) -> list[Text]:
    """`text` in lines of `width` columns. Later lines hang by `indent`, or else by the margin.

    A word that is wider than the screen gets a line to itself, and stays whole.
    """
    plain = text.plain
    if cell_len(plain) <= width:
        return [text]
    if indent is None:
        margin = _MARGIN.match(plain)
        indent = margin.end() if margin else 0
    if indent > width // 2:
        indent = 2
    lines = []
    line_start, line_end, padding = 0, 0, 0
    for start, end in _unbreakable(plain, width):
        if line_end and padding + cell_len(plain[line_start:end]) > width:
            lines.append(Text(" " * padding) + text[line_start:line_end])
            line_start = start
            padding = max(min(indent, width - cell_len(plain[start:end])), 0)
        line_end = end
    return [*lines, Text(" " * padding) + text[line_start : line_end + 1]]


def fill(pieces: list[Text], width: int) -> list[Text]:
    """`pieces` in lines of `width` columns, each kept whole if it fits on a line."""
    lines = [Text()]
    for piece in pieces:
        if lines[-1] and lines[-1].cell_len + piece.cell_len > width:
            lines.append(Text())
        lines[-1] += piece
    return [part for line in lines for part in wrap(line, width)]


def _unbreakable(plain: str, width: int) -> Iterator[tuple[int, int]]:
    for piece in _WORD_OR_COMMAND.finditer(plain):
        if cell_len(piece[0]) <= width:
            yield piece.span()
        else:
            yield from (word.span() for word in _WORD.finditer(plain, *piece.span()))
