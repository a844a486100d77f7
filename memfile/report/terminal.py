"""Printing, so that stored text stays text and secrets stay masked; and asking a person.

A line is a sequence of parts: plain strings, or `(text, style)` pairs with a rich style.
rich is loaded only for a terminal; pipes get the same text without it.
"""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import repeat
from typing import TYPE_CHECKING, Any, Literal, Protocol, TextIO

from memfile.display import mask, masked, safe, versioned
from memfile.errors import MemfileError

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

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


def say_result(**fields: Any) -> None:
    """Print a command's result as JSON."""
    say_json(versioned(fields))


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


def _safe_pairs(line: Iterable[Part]) -> Iterator[tuple[str, str]]:
    for part in line:
        text, style = (part, "") if isinstance(part, str) else part
        yield safe(text), style


def plain(line: Iterable[Part]) -> str:
    return "".join(text for text, _ in _safe_pairs(line))


def styled(*parts: Part) -> "Text":
    """The parts as rich text, never read as markup."""
    from rich.text import Text

    return Text.assemble(*_safe_pairs(parts))


@cache
def console(stream: TextIO) -> "Console":
    from rich.console import Console

    colours: Literal["auto"] | None = None if os.environ.get("NO_COLOR") else "auto"
    return Console(file=stream, color_system=colours, markup=False, emoji=False, highlight=False)


def _print(stream: TextIO, parts: Line, indent: int | None = None, end: str = "\n") -> None:
    if stream.isatty():
        screen = console(stream)
        screen.print(wrap(styled(*parts), screen.width, indent), end=end, soft_wrap=True)
    else:  # a line that starts with `::` is a workflow command in GitHub Actions
        print(re.sub(r"^(\s*):(?=:)", r"\1: ", plain(parts)), file=stream)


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


_WORD_OR_COMMAND = re.compile(r"(?:`[^`]+`|\S)+")
_MARGIN = re.compile(r" *(?:\d* ?\| |[=+~-] )?")  # an indent, with a gutter or a diff's sign


def wrap(text: "Text", width: int, indent: int | None = None) -> "Text":
    """`text` in lines of `width` columns. Later lines hang by `indent`, or else by the margin.

    A word stays whole, and so does a `command` or a key with its choice, if it fits on a line.
    """
    from rich.cells import cell_len

    if indent is None:
        indent = len(_MARGIN.findall(text.plain)[0])
    wrapped, start, end, padding = text.blank_copy(), 0, 0, 0
    for word in re.finditer(rf"\[\w\] \w+|(?:`[^`]{{0,{max(width - 2, 0)}}}`|\S)+", text.plain):
        if end and padding + cell_len(text.plain[start : word.end()]) > width:
            padding = max(min(indent, width // 2, width - cell_len(word[0])), 0)
            wrapped += text[start:end] + "\n" + " " * padding
            start = word.start()
        end = word.end()
    return wrapped + text[start:]


DIFF_COLOURS = {"-": "red", "+": "green", "@": "cyan"}


def print_diff(name: str, old: str, new: str) -> None:
    import difflib

    before, after = mask(old).splitlines(), mask(new).splitlines()
    for line in difflib.unified_diff(before, after, name, name, n=1, lineterm=""):
        colour = DIFF_COLOURS.get(line[:1], "")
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


QUIT = "quit"


def require_terminal(what: str) -> None:
    if not is_interactive():
        raise MemfileError(f"{what} asks questions, so it needs a terminal.")


def choose(question: str, *choices: str) -> str:
    """One of `choices`, picked by its first letter; `quit` at the end of input."""
    by_key = {choice[0]: choice for choice in (*choices, QUIT)}
    line: list[Part] = [(f"{question} ".lstrip(), "bold")]
    for key, choice in by_key.items():
        line += [(f"[{key}]", "bold cyan"), f" {choice}  "]
    with _single_keys():
        _print(sys.stdout, line, end="")
        answer = by_key.get(_read_key("".join(by_key)), QUIT)
    say((answer, "bold"))
    say()
    return answer


def ask(question: str) -> str:
    _print(sys.stdout, [(question, "bold")], end=" ")
    answer = sys.stdin.readline().strip()
    say()
    return answer


if sys.platform == "win32":
    import msvcrt

    @contextmanager
    def _single_keys() -> Iterator[None]:
        yield

    def _read_key(keys: str) -> str:
        while (key := msvcrt.getwch()) not in keys + "\x1a":
            if key == "\x03":
                raise KeyboardInterrupt
            if key in "\x00\xe0":  # an arrow or a function key, whose second half is a letter
                msvcrt.getwch()
        return key

else:
    import termios
    import tty

    @contextmanager
    def _single_keys() -> Iterator[None]:
        # Not click.getchar: it drops a key that is pressed just as the prompt appears.
        terminal = sys.stdin.fileno()
        saved = termios.tcgetattr(terminal)
        try:
            tty.setcbreak(terminal, termios.TCSANOW)
            yield
        finally:
            termios.tcsetattr(terminal, termios.TCSANOW, saved)

    def _read_key(keys: str) -> str:
        terminal = sys.stdin.fileno()
        while (key := os.read(terminal, 1).decode("latin-1")) not in keys + "\x04":
            if key == "\x1b":  # the rest of an arrow key's sequence is no answer
                termios.tcflush(terminal, termios.TCIFLUSH)
        return key
