"""Markdown in which stored text is inert, cut to the size that its destination takes."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from memfile.display import safe

T = TypeVar("T")

_CODE_SPAN = r"(?<![`\\])(`+)(?!`)(.+?)(?<!`)\1(?!`)"
_REFERENCE = r"(?i)(@|#(?=\d)|\bGH-(?=\d)|:(?=//)|\bwww)"
_ENTITIES = {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;"}
_LAST_WORDS = 200  # bytes kept for the line that says what was left out


def text(stored: str) -> str:
    """Inline text with its code spans as code, and no other markup, link or mention."""
    shown = safe(stored).strip()
    pieces, done = [], 0
    for span in re.finditer(_CODE_SPAN, shown):
        pieces += [_literal(shown[done : span.start()]), code(span[2])]
        done = span.end()
    inline = "".join(pieces) + _literal(shown[done:])
    # At the start of a line, these would open a list or a rule.
    return re.sub(r"^(\d+(?=[.)](?: |$))|(?=[-+](?:[- ]|$)))", r"\1\\", inline)


def code(stored: str) -> str:
    """An inline code span, which is safe in a table's cell and in a link's label too."""
    shown = safe(stored).strip()
    # A code span is no protection once a squash merge has made a commit message of the text.
    if re.fullmatch(r"[^`|<>\[\]\\]+", shown) and not re.search(_REFERENCE, shown):
        return f"`{shown}`"
    return f"<code>{_literal(shown)}</code>"


def code_block(lines: Iterable[str], language: str = "") -> list[str]:
    shown = [safe(line) for line in lines]
    longest_run = max(map(len, re.findall(r"`+", "\n".join(shown))), default=0)
    fence = "`" * max(longest_run + 1, 3)
    return [fence + language, *shown, fence]


def table_head(*titles: str) -> list[str]:
    return [table_row(*titles), "| --- " * len(titles) + "|"]


def table_row(*cells: str) -> str:
    """A row of cells that are already escaped."""
    return f"| {' | '.join(cells)} |"


class Writer:
    """A document of at most `limit` bytes. Earlier lists get the room first."""

    def __init__(self, limit: int) -> None:
        self._lines: list[str] = []
        self._room = limit

    def add(self, *lines: str) -> None:
        """Add lines that must be there. They are few, and the limit leaves room for them."""
        self._lines += lines
        self._room -= _size(lines)

    def add_each(self, items: Sequence[T], render: Callable[[T], list[str]], rest: str) -> None:
        """Add the items that fit. `rest` says where the others can be seen."""
        for done, item in enumerate(items):
            lines = render(item)
            if _size(lines) > self._room - _LAST_WORDS:
                self.add("", f"{len(items) - done:,} more did not fit; {rest}.")
                return
            self.add(*lines)

    def __str__(self) -> str:
        return "\n".join(self._lines)


def _size(lines: Sequence[str]) -> int:
    return sum(len(line.encode()) + 1 for line in lines)


def _literal(shown: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]|~#$!]", r"\\\g<0>", shown).translate(_ENTITIES)
    # GitHub links addresses, mentions and issue numbers after parsing; an empty comment
    # splits them unseen.
    return re.sub(_REFERENCE, r"\1<!-- -->", escaped)
