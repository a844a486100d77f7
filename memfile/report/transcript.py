"""Keeping a copy of what a command prints, colours included, and printing it again."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout


class Transcript:
    """Stands in for standard output."""

    def __init__(self) -> None:
        self._stream = sys.stdout
        self._pieces: list[str] = []

    def __getattr__(self, name: str) -> object:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._pieces.append(text)
        return self._stream.write(text)

    def flush(self) -> None:
        self._stream.flush()

    @property
    def text(self) -> str:
        return "".join(self._pieces)


@contextmanager
def transcribed() -> Iterator[Transcript]:
    with redirect_stdout(Transcript()) as transcript:
        yield transcript


def repeat(text: str) -> None:
    sys.stdout.write(text)
