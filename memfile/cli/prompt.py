"""Asking a person at a terminal."""

import os
import sys

from memfile.errors import MemfileError
from memfile.report.terminal import Part, console, is_interactive, say, styled

QUIT = "quit"


def require_terminal(what: str) -> None:
    if not is_interactive():
        raise MemfileError(f"{what} asks questions, so it needs a terminal.")


def choose(question: str, *choices: str) -> str:
    """One of `choices`, picked by its first letter; `quit` at the end of input."""
    by_key = {choice[0]: choice for choice in (*choices, QUIT)}
    parts: list[Part] = [(question + " " if question else "", "bold")]
    for key, choice in by_key.items():
        parts += [(f"[{key}]", "bold cyan"), f" {choice}  "]
    answer = by_key.get(_key(parts, "".join(by_key)), QUIT)
    if console(sys.stdout).width < len(styled(*parts)) + len(answer):
        say()
    say((answer, "bold"))
    say()
    return answer


def ask(question: str) -> str:
    console(sys.stdout).print(styled((f"{question} ", "bold")), end="")
    return sys.stdin.readline().strip()


if sys.platform == "win32":
    import msvcrt

    def _key(prompt: list[Part], keys: str) -> str:
        console(sys.stdout).print(styled(*prompt), end="")
        while (key := msvcrt.getwch()) not in keys + "\x1a":
            if key == "\x03":
                raise KeyboardInterrupt
            if key in "\x00\xe0":  # an arrow or a function key, whose second half is a letter
                msvcrt.getwch()
        return key

else:
    import termios
    import tty

    def _key(prompt: list[Part], keys: str) -> str:
        # Not click.getchar: it drops a key that is pressed just as the prompt appears.
        terminal = sys.stdin.fileno()
        saved = termios.tcgetattr(terminal)
        try:
            tty.setcbreak(terminal, termios.TCSANOW)
            console(sys.stdout).print(styled(*prompt), end="")
            while (key := os.read(terminal, 1).decode("latin-1")) not in keys + "\x04":
                if key == "\x1b":  # the rest of an arrow key's sequence is no answer
                    termios.tcflush(terminal, termios.TCIFLUSH)
            return key
        finally:
            termios.tcsetattr(terminal, termios.TCSANOW, saved)
