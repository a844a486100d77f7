"""What a result depends on, noted as it is read, so that a cache can tell when it still holds.

Files in git are noted as fragments of `listing`'s text: a whole path, a folder, or an ending.
Nothing is noted unless a `recording` is open.
"""

# This loads before the cache is consulted, where pathlib would take a tenth of the time.
# ruff: noqa: PTH116, PTH123, PTH208

import os
import stat
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

ANY_FILE = "\0"  # a fragment of every listing

_LARGEST_SUMMED = 2**20  # bytes; a larger file is known by its size and times


class Inputs:
    def __init__(self) -> None:
        self.contents: set[str] = set()  # fragments; any change to such a file matters
        self.names: set[str] = set()  # fragments; it matters if such a file comes or goes
        self.words: set[str] = set()  # it matters if any file gains one
        self.disk: dict[str, str] = {}  # the `signature` of each path that was looked at
        self.are_complete = True

    def update(self, other: "Inputs") -> None:
        self.contents |= other.contents
        self.names |= other.names
        self.words |= other.words
        self.disk = other.disk | self.disk
        self.are_complete &= other.are_complete


_open: list[Inputs] = []


@contextmanager
def recording() -> Iterator[Inputs]:
    _open.append(Inputs())
    try:
        yield _open[-1]
    finally:
        _open.pop()


def is_recording() -> bool:
    return bool(_open)


def listing(paths: Iterable[str]) -> str:
    """The paths as one text, in which NUL and a slash begin each, and NUL ends it."""
    return "\0/".join(["", *paths]) + "\0"


def exactly(path: str) -> str:
    return f"\0/{path}\0"


def under(folder: str) -> str:
    return f"\0/{folder}/" if folder else ANY_FILE


def directly_in(folder: str) -> str:
    """For `note_names`: the files of a folder, without those of its subfolders."""
    return exactly(f"{folder}/.")


def note_contents(*fragments: str) -> None:
    for inputs in _open:
        inputs.contents.update(fragments)


def note_names(*fragments: str) -> None:
    for inputs in _open:
        inputs.names.update(fragments)


def note_words(words: Iterable[str]) -> None:
    for inputs in _open:
        inputs.words.update(words)


def note_on_disk(path: str | os.PathLike[str]) -> None:
    """Call this before reading a file or listing a folder, whether or not it exists."""
    path = os.fspath(path)
    for inputs in _open:
        if path not in inputs.disk:
            inputs.disk[path] = signature(path)


def note_folders_on_disk(top: str | os.PathLike[str]) -> None:
    """The same, for a folder that is searched at any depth."""
    if _open:
        note_on_disk(top)
        for folder, _, _ in os.walk(top):
            note_on_disk(folder)


def note_all(found: Inputs) -> None:
    """Take in what another process has recorded."""
    for inputs in _open:
        inputs.update(found)


def note_unknown() -> None:
    """The result depends on something that cannot be noted."""
    for inputs in _open:
        inputs.are_complete = False


def signature(path: str) -> str:
    """A text that changes with whatever is at `path`, and with the links on the way there."""
    try:
        status = os.stat(path)
        data = b""
        if stat.S_ISDIR(status.st_mode):
            data = os.fsencode("\0".join(sorted(os.listdir(path))))
        elif stat.S_ISREG(status.st_mode) and status.st_size <= _LARGEST_SUMMED:
            with open(path, "rb") as file:
                data = file.read()
    except OSError as error:
        return f"{error.errno} {os.path.realpath(path) if os.path.lexists(path) else ''}"
    except ValueError:  # no path at all
        return ""
    return f"{_stamp(status)} {zlib.crc32(data)} {os.path.realpath(path)}"


def stamp(path: str) -> str:
    """A text that changes when a file is written, and that is had without reading it."""
    try:
        return _stamp(os.lstat(path))
    except OSError:
        return ""


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_mode} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
