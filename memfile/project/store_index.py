"""A full-text index of one owner's facts: a cache that follows the files and can be deleted.

Each owner has a database to itself, so no other owner's words can change a score.
"""

import os
import re
import sqlite3
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from itertools import islice
from typing import NamedTuple, TypeVar

from memfile.detect.overlap.keys import key_of
from memfile.display import mask
from memfile.document.fields import identify, normalise
from memfile.errors import MemfileError
from memfile.project import Project, store_paths

T = TypeVar("T")

_VERSION = 2  # raise it when the schema, the terms or the keys change
_SCHEMA = f"""
    DROP TABLE IF EXISTS files; DROP TABLE IF EXISTS facts; DROP TABLE IF EXISTS words;
    CREATE TABLE files (file TEXT PRIMARY KEY, stamp TEXT);
    CREATE TABLE facts (file TEXT, id TEXT, key TEXT, plain TEXT);
    CREATE INDEX by_file ON facts (file);
    CREATE INDEX by_id ON facts (id);
    CREATE INDEX by_key ON facts (key) WHERE key IS NOT NULL;
    CREATE VIRTUAL TABLE words USING fts5(
        text, about, tokenize = "porter unicode61 remove_diacritics 2"
    );
    PRAGMA user_version = {_VERSION};
"""
_MOST_TERMS = 64
_RARE = 500  # a term in more facts than this does not single out a fact's neighbours
_NEIGHBOURS = 12


class Hit(NamedTuple):
    path: str
    id: str
    score: float = 0.0


class Index:
    def __init__(self, database: sqlite3.Connection, folder: str) -> None:
        self._database = database
        self._folder = folder

    def ranked(self, query: str) -> Iterator[Hit]:
        """The facts that hold any of the query's words, best first."""
        return self._ranked(_any_of(_query_terms(query)[:_MOST_TERMS]))

    def near(self, text: str) -> list[Hit]:
        """The few facts that `text` might repeat, replace or contradict."""
        same = "SELECT file, id FROM facts WHERE id = ? OR key = ?"
        found = self._hits(same, identify(text), key_of(text))
        count = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
        rare, common = [], []
        for term in _query_terms(text)[:_MOST_TERMS]:
            (facts,) = self._database.execute(count, (f'text: "{term}"', _RARE)).fetchone()
            if facts >= _RARE:
                common.append(f'"{term}"')
            elif facts:
                rare.append(term)
        if rare:
            found += islice(self._ranked(_any_of(rare)), _NEIGHBOURS)
        elif common:
            rows = "SELECT rowid FROM words WHERE words MATCH ? LIMIT ?"
            found += self._hits(
                f"SELECT file, id FROM facts WHERE rowid IN ({rows})",
                " AND ".join(common),
                _NEIGHBOURS,
            )
        return found

    def size(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM facts").fetchone()[0])

    def named(self, query: str) -> list[Hit]:
        """The facts whose id or text holds `query`."""
        holding = "SELECT file, id FROM facts WHERE instr(id, ?) = 1 OR instr(plain, ?) LIMIT 50"
        exact = self._hits("SELECT file, id FROM facts WHERE id IN (?, ?)", query, identify(query))
        return exact or self._hits(holding, normalise(query), normalise(query))

    def _hits(self, sql: str, *values: object) -> list[Hit]:
        rows = self._database.execute(sql, values)
        return [Hit(f"{self._folder}/{file}", id_) for file, id_ in rows]

    def _ranked(self, match: str) -> Iterator[Hit]:
        best = "SELECT rowid, bm25(words, 1, 0.3) AS s FROM words WHERE words MATCH ? ORDER BY s"
        offset = 0
        page = 64
        while match:
            query = self._database.execute(f"{best} LIMIT ? OFFSET ?", (match, page, offset))
            rows = query.fetchall()
            for rowid, score in rows:
                hit = self._hits("SELECT file, id FROM facts WHERE rowid = ?", rowid)[0]
                yield hit._replace(score=-score)
            if len(rows) < page:
                return
            offset += page
            page *= 8


def _any_of(words: list[str]) -> str:
    # Terms are letters and digits only, and quoted: nothing a user types is query syntax.
    return " OR ".join(f'"{word}"' for word in words)


def consult(project: Project, folder: str, ask: Callable[[Index], T]) -> T:
    """Bring an owner's index up to date and ask it. One that is corrupt is built again."""

    def attempt(location: str) -> T:
        with closing(sqlite3.connect(location, timeout=60, isolation_level=None)) as database:
            _refresh(database, project, folder)
            return ask(Index(database, folder))

    path = store_paths.index_of(project, folder)
    if (project.root / folder).is_dir():
        for _ in range(2):
            try:
                project.private_folder(store_paths.local_folder(project))
                path.parent.mkdir(exist_ok=True)
                return attempt(str(path))
            except (sqlite3.Error, OSError):
                discard(project, folder)
    try:
        return attempt(":memory:")
    except sqlite3.OperationalError as error:
        raise MemfileError(f"The store needs SQLite with FTS5: {error}.") from None


def discard(project: Project, folder: str) -> None:
    path = store_paths.index_of(project, folder)
    for suffix in ("", "-journal"):
        with suppress(OSError):
            path.with_name(path.name + suffix).unlink()


def _refresh(database: sqlite3.Connection, project: Project, folder: str) -> None:
    database.execute("PRAGMA secure_delete = ON")
    if database.execute("PRAGMA user_version").fetchone()[0] != _VERSION:
        database.executescript(f"BEGIN IMMEDIATE; {_SCHEMA} COMMIT;")
    stamps = {file.name: _stamp(file.stat()) for file in store_paths.listing(project, folder)}
    known = dict(database.execute("SELECT file, stamp FROM files"))
    if known == stamps:
        return
    stale = sorted(name for name in {*known, *stamps} if known.get(name) != stamps.get(name))
    database.execute("BEGIN IMMEDIATE")
    for name in project.track(stale, "Indexing the store"):
        rows = "SELECT rowid FROM facts WHERE file = ?"
        database.execute(f"DELETE FROM words WHERE rowid IN ({rows})", (name,))
        database.execute("DELETE FROM facts WHERE file = ?", (name,))
        database.execute("DELETE FROM files WHERE file = ?", (name,))
        if name in stamps:
            database.execute("INSERT INTO files VALUES (?, ?)", (name, stamps[name]))
            _add_file(database, project, folder, name)
    database.execute("COMMIT")


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size} {status.st_ino}"


def _add_file(database: sqlite3.Connection, project: Project, folder: str, name: str) -> None:
    for fact in project.load(f"{folder}/{name}").facts:
        text = mask(fact.text)
        row = (name, fact.id, key_of(text), normalise(text))
        rowid = database.execute("INSERT INTO facts VALUES (?, ?, ?, ?)", row).lastrowid
        about = f"{store_paths.topic_of(name)} {mask(fact.get('source'))}"
        words = (
            rowid,
            " ".join(_index_terms(text)),
            " ".join(_index_terms(about)),
        )
        database.execute("INSERT INTO words (rowid, text, about) VALUES (?, ?, ?)", words)


# Thai, Lao, Japanese and Chinese are written without spaces; Korean glues endings to its words.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_WORD = re.compile(rf"([{_UNSPACED}]+)|((?:(?![{_UNSPACED}])[^\W_])+)")
_CAMEL = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_STROKED = str.maketrans("łøđı", "lodi")  # SQLite removes only accents that Unicode can detach
_FILLER = frozenset(
    "a an and are as at be by do does for from how i in is it of on or the to was we what when "
    "where which who why with".split()
)


def _index_terms(text: str) -> list[str]:
    """Words, the parts of identifiers, and single characters and pairs of unspaced scripts."""
    found: list[str] = []
    for unspaced, word in _WORD.findall(unicodedata.normalize("NFKC", text)):
        if unspaced:
            found += [*unspaced, *_pairs(unspaced)]
        else:
            found += _with_parts(word)
    return found


def _query_terms(text: str) -> list[str]:
    """The terms to look for. Filler words count only when there is nothing else."""
    found: list[str] = []
    for unspaced, word in _WORD.findall(unicodedata.normalize("NFKC", text)):
        if unspaced:
            found += _pairs(unspaced) or [unspaced]
        else:
            found += _with_parts(word)
    return list(dict.fromkeys([term for term in found if term not in _FILLER] or found))


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


def _with_parts(word: str) -> list[str]:
    is_camel = word.isascii() and not word[1:].islower() and not word.isupper()
    terms = [word]
    if is_camel and len(parts := _CAMEL.findall(word)) > 1:
        terms += parts
    return [term.casefold().translate(_STROKED) for term in terms]
