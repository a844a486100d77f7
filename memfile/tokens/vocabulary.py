"""Finds, checks and installs the `o200k_base` vocabulary."""

import os
import sqlite3
import sys
import zlib
from contextlib import closing, suppress
from functools import lru_cache
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Self

from memfile.errors import MemfileError
from memfile.system import disk

NAME = "o200k_base"
URL = f"https://openaipublic.blob.core.windows.net/encodings/{NAME}.tiktoken"
SHA256 = "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d"
SIZE = 3_613_922
TIKTOKEN_NAME = "fb374d419588a4632f3f557e76b4b70aebbca790"  # tiktoken caches under the URL's SHA-1
PATIENCE = 5.0
"""Seconds that a download may take, unless the caller allows more."""

Ranks = dict[bytes, int]
NO_TOKEN = 2**31  # the rank of bytes that are no token: after all others

_HEADER_SIZE = 100
_USER_VERSION = slice(60, 64)  # SQLite leaves this part of its header to us: it holds a checksum


class Index:
    """The vocabulary as an SQLite table, so that a count reads only the tokens that it needs."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    @classmethod
    def build(cls, ranks: Ranks) -> Self:
        """An index in memory."""
        database = sqlite3.connect(":memory:", check_same_thread=False)
        with database:
            database.execute("CREATE TABLE ranks (token BLOB PRIMARY KEY, rank INT) WITHOUT ROWID")
            database.executemany("INSERT INTO ranks VALUES (?, ?)", sorted(ranks.items()))
        return cls(database)

    @classmethod
    def open(cls, path: Path) -> Self | None:
        """The index saved at `path`, unless it is missing or damaged."""
        try:
            with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as content:
                if int.from_bytes(content[_USER_VERSION]) != _checksum(content):
                    return None
            address = f"{path.absolute().as_uri()}?immutable=1"
            database = sqlite3.connect(address, uri=True, check_same_thread=False)
            database.execute("SELECT rank FROM ranks LIMIT 1").fetchall()
        except (OSError, ValueError, sqlite3.Error):  # an empty file cannot be mapped
            return None
        return cls(database)

    def save(self, path: Path) -> None:
        """Write the index to `path` in one step, so that no reader sees half of it."""
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder, path.name)
            with closing(sqlite3.connect(scratch)) as copy:
                self._database.execute("VACUUM")
                self._database.backup(copy)
                copy.execute(f"PRAGMA user_version = {_checksum(scratch.read_bytes())}")
            disk.write(path, scratch.read_bytes(), locked=False)

    def everything(self) -> Ranks:
        return dict(self._database.execute("SELECT token, rank FROM ranks"))

    def rank(self, token: bytes) -> int:
        row = self._database.execute("SELECT rank FROM ranks WHERE token = ?", (token,)).fetchone()
        return row[0] if row else NO_TOKEN

    def __del__(self) -> None:
        self._database.close()


def _checksum(content: bytes | mmap) -> int:
    return zlib.crc32(memoryview(content)[_HEADER_SIZE:]) >> 1  # the field is signed


def location() -> Path:
    return cache_dir() / f"{NAME}.sqlite"


def is_ready() -> bool:
    """Whether counts are exact."""
    return load() is not None


def load() -> Index | None:
    """The vocabulary from memfile's cache, or else from `TIKTOKEN_CACHE_DIR`."""
    folder = os.environ.get("TIKTOKEN_CACHE_DIR")
    source = Path(folder, TIKTOKEN_NAME) if folder else location()
    return _load(location(), source, _stamp(location()), _stamp(source))


def fetch(seconds: float = PATIENCE) -> None:
    """Download and install the vocabulary, unless it is there already."""
    if is_ready():
        return
    if os.environ.get("MEMFILE_OFFLINE", "").strip().lower() not in ("", "0", "false", "no"):
        raise MemfileError("could not download the vocabulary: MEMFILE_OFFLINE is set.")

    from memfile.tokens.download import download

    content = download(os.environ.get("MEMFILE_VOCABULARY_URL") or URL, seconds, 2 * SIZE)
    _save(_parse(content, "the download"))


def install(path: Path) -> None:
    """Install the vocabulary from a copy of `o200k_base.tiktoken`."""
    index = _read(path)
    if not Index.open(location()):
        _save(index)


def _stamp(path: Path) -> object:
    """A value that changes when the file does, to key what a process remembers about it."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


@lru_cache(maxsize=1)
def _load(saved: Path, source: Path, *_stamps: object) -> Index | None:
    index = Index.open(saved)
    if not index and source != saved:
        with suppress(MemfileError):
            index = _read(source)
            _save(index)  # only to spare the next process the parsing
    return index


def _read(path: Path) -> Index:
    try:
        with path.open("rb") as file:
            return _parse(file.read(2 * SIZE), str(path))
    except OSError as error:
        raise MemfileError(f"could not read {path}: {error.strerror}.") from None


def _parse(content: bytes, origin: str) -> Index:
    from binascii import a2b_base64
    from hashlib import sha256

    content = content.replace(b"\r\n", b"\n")  # a copy that git checked out on Windows
    if sha256(content).hexdigest() != SHA256:
        raise MemfileError(f"{origin} is not the {NAME} vocabulary: its SHA-256 does not match.")
    rows = map(bytes.split, content.splitlines())
    return Index.build({a2b_base64(token): int(rank) for token, rank in rows})


def _save(index: Index) -> None:
    try:
        index.save(location())
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise MemfileError(
            f"could not save the vocabulary in {cache_dir()}: {cause}; "
            "set XDG_CACHE_HOME to a folder that you can write to."
        ) from None


def cache_dir() -> Path:
    """The user's cache folder for memfile. It may be missing, and may not be writable."""
    if base := os.environ.get("XDG_CACHE_HOME"):
        return Path(base, "memfile")
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 - Path.home() raises where there is none
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or home / "AppData/Local", "memfile")
    return home / ("Library/Caches" if sys.platform == "darwin" else ".cache") / "memfile"
