"""All output leaves through here, so that stored text stays text and secrets stay masked.

A line is a sequence of parts: plain strings, or `(text, style)` pairs with a rich style.
rich is loaded only for a terminal; pipes get the same text without it.
"""

import json
import os
import re
import sys
import time
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import repeat
from typing import TYPE_CHECKING, Any, Literal, Protocol, TextIO, TypeVar

from memfile.display import mask, masked, safe, versioned

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

T = TypeVar("T")
Part = str | tuple[str, str]
Line = Sequence[Part]


def say(*parts: Part, indent: int | None = None) -> None:
    """Print a line of results. If a terminal is too narrow, the rest hangs by `indent`."""
    _print(sys.stdout, parts, indent)


def tell(*parts: Part) -> None:
    """Print a line of messages."""
    _print(sys.stderr, parts)


def warn(message: str) -> None:
    tell((message, "yellow"))


def write(text: str) -> None:
    """Print text that is already fit for its reader: a file, Markdown or a workflow command."""
    sys.stdout.write(text)


def say_json(data: Any, one_line: bool = False) -> None:
    print(json.dumps(masked(data), indent=None if one_line else 2, default=str), flush=True)


def show_question(*pieces: Line) -> int:
    """Print the start of a line that a person's answer will finish; returns the columns left.

    The line breaks between the pieces, or between words in a piece that is too long.
    """
    screen = console(sys.stdout)
    *lines, last = _fill([styled(*piece) for piece in pieces], screen.width - 1)
    for line in lines:
        screen.print(line, soft_wrap=True)
    screen.print(last, end="", soft_wrap=True)
    return screen.width - last.cell_len


def show_answer(answer: str, room: int) -> None:
    """Finish the line with the choice that a key stood for."""
    if len(answer) > room:
        say()
    say((answer, "bold"))
    say()


def end_answer() -> None:
    """Leave a gap after an answer that the terminal has echoed."""
    say()


def tell_error(message: str) -> None:
    tell(("memfile: ", "bold red"), message)


def tell_traceback() -> None:
    import traceback

    for line in traceback.format_exc().splitlines():
        tell(line)


def columns() -> int:
    """The terminal's width, or a generous one for a pipe."""
    import shutil

    return shutil.get_terminal_size((160, 0)).columns


def is_interactive() -> bool:
    """Whether a person can be prompted."""
    return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())


def progress(items: Sequence[T], label: str) -> Iterator[T]:
    """`items`, with a progress bar on a terminal once the work has taken a second."""
    started = time.monotonic()
    for at, item in enumerate(items):
        if time.monotonic() - started > 1 and sys.stderr.isatty():
            from rich.progress import track

            yield from track(items[at:], label, console=console(sys.stderr), transient=True)
            return
        yield item


def plain(line: Line) -> str:
    return "".join(_safe_pair(part)[0] for part in line)


def styled(*parts: Part) -> "Text":
    """The parts as rich text, never read as markup."""
    from rich.text import Text

    return Text.assemble(*map(_safe_pair, parts))


@cache
def console(stream: TextIO) -> "Console":
    from rich.console import Console

    colours: Literal["auto"] | None = None if os.environ.get("NO_COLOR") else "auto"
    return Console(file=stream, color_system=colours, markup=False, emoji=False, highlight=False)


def _safe_pair(part: Part) -> tuple[str, str]:
    return (safe(part), "") if isinstance(part, str) else (safe(part[0]), part[1])


def _print(stream: TextIO, parts: Line, indent: int | None = None) -> None:
    if stream.isatty():
        screen = console(stream)
        for piece in wrap(styled(*parts), screen.width, indent):
            screen.print(piece, soft_wrap=True)
        return
    line = plain(parts)
    # A line that starts with `::` is a workflow command in GitHub Actions.
    print(re.sub(r"^(\s*):(?=:)", r"\1: ", line), file=stream)


class View(Protocol):
    """A result, with what it looks like in each format.

    A view offers a further format, such as `markdown`, by having a method `print_markdown`.
    """

    def as_json(self) -> dict[str, Any]: ...

    def print_text(self) -> None: ...


def emit(view: View, output: str, one_line: bool = False) -> None:
    """Print `view` in the format `output`. With `one_line`, JSON comes as JSON Lines."""
    if output == "json":
        say_json(versioned(view.as_json()), one_line)
    else:
        getattr(view, f"print_{output}")()


def fields_of(record: object, *names: str) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names}


_WORD = re.compile(r"\S+")
_WORD_OR_COMMAND = re.compile(r"(?:`[^`]+`|\S)+")
_MARGIN = re.compile(r" *(?:\d* ?\| |[=+~-] )?")  # an indent, with a gutter or a diff's sign


def wrap(text: "Text", width: int, indent: int | None = None) -> list["Text"]:
    """`text` in lines of `width` columns. Later lines hang by `indent`, or else by the margin.

    A word that is wider than the screen gets a line to itself, and stays whole.
    """
    from rich.cells import cell_len

    plain = text.plain
    if cell_len(plain) <= width:
        return [text]
    if indent is None:
        indent = len(_MARGIN.findall(plain)[0])
    if indent > width // 2:
        indent = 2
    lines = []
    line_start, line_end, padding = 0, 0, 0
    for start, end in _unbreakable(plain, width):
        if line_end and padding + cell_len(plain[line_start:end]) > width:
            lines.append(styled(" " * padding) + text[line_start:line_end])
            line_start = start
            padding = max(min(indent, width - cell_len(plain[start:end])), 0)
        line_end = end
    return [*lines, styled(" " * padding) + text[line_start : line_end + 1]]


def _fill(pieces: list["Text"], width: int) -> list["Text"]:
    """`pieces` in lines of `width` columns, each kept whole if it fits on a line."""
    lines, line = [], styled()
    for piece in pieces:
        if line and line.cell_len + piece.cell_len > width:
            lines += wrap(line, width)
            line = styled()
        line += piece
    return lines + wrap(line, width)


def _unbreakable(plain: str, width: int) -> Iterator[tuple[int, int]]:
    from rich.cells import cell_len

    for piece in _WORD_OR_COMMAND.finditer(plain):
        if cell_len(piece[0]) <= width:
            yield piece.span()
        else:
            yield from (word.span() for word in _WORD.finditer(plain, *piece.span()))


_COLOURS = {"-": "red", "+": "green", "@": "cyan"}


def print_diff(name: str, old: str, new: str) -> None:
    import difflib

    before, after = mask(old).splitlines(), mask(new).splitlines()
    for line in difflib.unified_diff(before, after, name, name, n=1, lineterm=""):
        colour = _COLOURS.get(line[:1], "")
        # The sign is a part of its own: `+` and a long number would be masked as a phone number.
        say((line[:1], colour), (line[1:], colour))


def changed_words(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Both texts, masked, as pairs of pieces that are equal or that replace each other."""
    import difflib

    before, after = (_WORD_OR_COMMAND.findall(safe(text)) for text in (old, new))
    opcodes = difflib.SequenceMatcher(None, before, after).get_opcodes()
    for _, old_start, old_end, new_start, new_end in opcodes:
        yield " ".join(before[old_start:old_end]), " ".join(after[new_start:new_end])


def word_diff(old: str, new: str) -> Iterator[Part]:
    """One line with [-removed-] and {+added+} words, which reads without colour too."""
    for at, (removed, added) in enumerate(changed_words(old, new)):
        if at:
            yield " "
        if removed == added:
            yield added
            continue
        if removed:
            yield from zip(("[-", removed, "-]"), repeat("red"))
        if added:
            yield from zip(("{+", added, "+}"), repeat("bold green"))
