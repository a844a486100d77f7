"""The vocabulary as an SQLite table, so that a count reads only the tokens that it needs."""

import sqlite3
import zlib
from collections.abc import Iterable
from contextlib import closing
from functools import cache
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
            content = path.read_bytes()
            if int.from_bytes(content[_USER_VERSION]) != _checksum(content):
                return None
            address = f"{path.absolute().as_uri()}?immutable=1"
            database = sqlite3.connect(address, uri=True, check_same_thread=False)
            database.execute("SELECT rank FROM ranks LIMIT 1").fetchall()
        except (OSError, sqlite3.Error):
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

    def among(self, pieces: Iterable[bytes]) -> Ranks:
        """Those `pieces` that are tokens."""
        found = ((piece, *self._first_from(piece)) for piece in pieces)
        return {token: rank for piece, token, rank in found if token == piece}

    def within(self, pieces: Iterable[bytes]) -> Ranks:
        """Every token that occurs somewhere in one of `pieces`."""
        ranks = {}
        first_from = cache(self._first_from)
        for piece in pieces:
            for start in range(len(piece)):
                for end in range(start + 1, len(piece) + 1):
                    token, rank = first_from(prefix := piece[start:end])
                    if not token.startswith(prefix):
                        break
                    if token == prefix:
                        ranks[token] = rank
        return ranks

    def _first_from(self, prefix: bytes) -> tuple[bytes, int]:
        query = "SELECT token, rank FROM ranks WHERE token >= ? ORDER BY token LIMIT 1"
        return self._database.execute(query, (prefix,)).fetchone() or (b"", 0)

    def __del__(self) -> None:
        self._database.close()


def _checksum(content: bytes) -> int:
    return zlib.crc32(memoryview(content)[_HEADER_SIZE:]) >> 1  # the field is signed
