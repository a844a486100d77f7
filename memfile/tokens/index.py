"""The vocabulary as an SQLite table, so that a count reads only the tokens that it needs."""

import sqlite3
import zlib
from contextlib import closing
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Self

from memfile.system import disk

Ranks = dict[bytes, int]

_HEADER_SIZE = 100
_USER_VERSION = slice(60, 64)  # SQLite leaves this part of its header to us: it holds a checksum


class Index:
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

    def rank(self, token: bytes) -> int | None:
        """None if these bytes are no token."""
        row = self._database.execute("SELECT rank FROM ranks WHERE token = ?", (token,)).fetchone()
        return row[0] if row else None

    def __del__(self) -> None:
        self._database.close()


def _checksum(content: bytes | mmap) -> int:
    return zlib.crc32(memoryview(content)[_HEADER_SIZE:]) >> 1  # the field is signed
