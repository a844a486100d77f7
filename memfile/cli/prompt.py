"""Asking a person at a terminal."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from memfile.errors import MemfileError
from memfile.report.terminal import Line, end_answer, is_interactive, show_answer, show_question

QUIT = "quit"


def require_terminal(what: str) -> None:
    if not is_interactive():
        raise MemfileError(f"{what} asks questions, so it needs a terminal.")


def choose(question: str, *choices: str) -> str:
    """One of `choices`, picked by its first letter; `quit` at the end of input."""
    by_key = {choice[0]: choice for choice in (*choices, QUIT)}
    pieces: list[Line] = [[(f"{question} ", "bold")]] if question else []
    pieces += [[(f"[{key}]", "bold cyan"), f" {choice}  "] for key, choice in by_key.items()]
    with _single_keys():
        room = show_question(*pieces)
        answer = by_key.get(_read_key("".join(by_key)), QUIT)
    show_answer(answer, room)
    return answer


def ask(question: str) -> str:
    show_question([(f"{question} ", "bold")])
    answer = sys.stdin.readline().strip()
    end_answer()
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
