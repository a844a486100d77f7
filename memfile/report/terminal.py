"""All output leaves through here, so that stored text stays text and secrets stay masked.

A line is a sequence of parts: plain strings, or `(text, style)` pairs with a rich style.
rich is loaded only for a terminal; pipes get the same text without it.
"""

import json
import os
import sys
import time
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, TextIO, TypeVar

from memfile.display import masked, safe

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
    from memfile.report.wrapping import fill

    screen = console(sys.stdout)
    *lines, last = fill([styled(*piece) for piece in pieces], screen.width - 1)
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
        from memfile.report.wrapping import wrap

        screen = console(stream)
        for piece in wrap(styled(*parts), screen.width, indent):
            screen.print(piece, soft_wrap=True)
        return
    line = plain(parts)
    # A line that starts with `::` is a workflow command in GitHub Actions.
    print(line.replace("::", ": :", 1) if line.lstrip().startswith("::") else line, file=stream)
