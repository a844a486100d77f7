"""A full-text index of one owner's facts: a cache that follows the files and can be deleted.

Each owner has a database to itself, so no other owner's words can change a score.
"""

import re
import sqlite3
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from itertools import islice, pairwise, starmap
from typing import NamedTuple, TypeVar

from memfile.detect.claims import key_of
from memfile.display import mask
from memfile.document.fields import identify, normalise
from memfile.errors import MemfileError
from memfile.project import Project, store_paths
from memfile.system.cited_files import stamps_of

T = TypeVar("T")

_VERSION = 3  # raise it when the schema, the terms or the keys change
_SCHEMA = f"""
    DROP TABLE IF EXISTS files; DROP TABLE IF EXISTS facts; DROP TABLE IF EXISTS words;
    CREATE TABLE files (file TEXT PRIMARY KEY, stamp INTEGER);
    CREATE TABLE facts (file TEXT, id TEXT, key TEXT, plain TEXT);
    CREATE INDEX by_file ON facts (file);
    CREATE INDEX by_id ON facts (id);
    CREATE INDEX by_key ON facts (key) WHERE key IS NOT NULL;
    CREATE VIRTUAL TABLE words USING fts5(
        text, about, tokenize = "porter unicode61 remove_diacritics 2"
    );
    PRAGMA user_version = {_VERSION};
"""
_RANKED = """
    SELECT file, id, -bm25(words, 1, 0.3) AS score
    FROM words JOIN facts ON facts.rowid = words.rowid
    WHERE words MATCH ? ORDER BY score DESC, facts.rowid
"""
_MOST_TERMS = 64
_NEIGHBOURS = 12


class Hit(NamedTuple):
    path: str
    id: str
    score: float = 0.0


class Index:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def ranked(self, query: str) -> Iterator[Hit]:
        """The facts that hold any of the query's words, best first."""
        terms = _terms(query, is_query=True)
        terms = [term for term in terms if term not in _FILLER] or terms
        # Terms are letters and digits only, and quoted: nothing a user types is query syntax.
        match = '" OR "'.join(list(dict.fromkeys(terms))[:_MOST_TERMS])
        return self._hits(_RANKED, f'"{match}"')

    def near(self, text: str) -> list[Hit]:
        """The few facts that `text` might repeat, replace or contradict."""
        same = "SELECT file, id FROM facts WHERE id = ? OR key = ?"
        return [
            *self._hits(same, identify(text), key_of(text)),
            *islice(self.ranked(text), _NEIGHBOURS),
        ]

    def size(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM facts").fetchone()[0])

    def named(self, query: str) -> list[Hit]:
        """The facts whose id or text holds `query`."""
        holding = "SELECT file, id FROM facts WHERE instr(id, ?1) = 1 OR instr(plain, ?1) LIMIT 50"
        exact = self._hits("SELECT file, id FROM facts WHERE id IN (?, ?)", query, identify(query))
        return list(exact) or list(self._hits(holding, normalise(query)))

    def _hits(self, sql: str, *values: object) -> Iterator[Hit]:
        return starmap(Hit, self._database.execute(sql, values))


def consult(project: Project, folder: str, ask: Callable[[Index], T]) -> T:
    """Bring an owner's index up to date and ask it. One that is corrupt is built again."""

    def attempt(location: str) -> T:
        with closing(sqlite3.connect(location, timeout=60, isolation_level=None)) as database:
            _refresh(database, project, folder)
            return ask(Index(database))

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
    stamps = stamps_of(
        str(project.root),
        (f"{folder}/{file.name}" for file in store_paths.listing(project, folder)),
    )
    known = dict(database.execute("SELECT file, stamp FROM files"))
    if known == stamps:
        return
    stale = sorted(name for name in {*known, *stamps} if known.get(name) != stamps.get(name))
    database.execute("BEGIN IMMEDIATE")
    for name in stale:
        rows = "SELECT rowid FROM facts WHERE file = ?"
        database.execute(f"DELETE FROM words WHERE rowid IN ({rows})", (name,))
        database.execute("DELETE FROM facts WHERE file = ?", (name,))
        database.execute("DELETE FROM files WHERE file = ?", (name,))
        if name in stamps:
            database.execute("INSERT INTO files VALUES (?, ?)", (name, stamps[name]))
            _add_file(database, project, name)
    database.execute("COMMIT")


def _add_file(database: sqlite3.Connection, project: Project, name: str) -> None:
    for fact in project.load(name).facts:
        text = mask(fact.text)
        row = (name, fact.id, key_of(text), normalise(text))
        rowid = database.execute("INSERT INTO facts VALUES (?, ?, ?, ?)", row).lastrowid
        about = f"{store_paths.topic_of(name)} {mask(fact.get('source'))}"
        words = (rowid, " ".join(_terms(text)), " ".join(_terms(about)))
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


def _terms(text: str, is_query: bool = False) -> list[str]:
    """Words, the parts of identifiers, and pairs and single characters of unspaced scripts."""
    found: list[str] = []
    for unspaced, word in _WORD.findall(unicodedata.normalize("NFKC", text)):
        found += map("".join, pairwise(unspaced))
        if len(unspaced) == 1 or not is_query:
            found += unspaced
        if word:
            found.append(word)
        is_camel = word.isascii() and not word[1:].islower() and not word.isupper()
        if is_camel and len(parts := _CAMEL.findall(word)) > 1:
            found += parts
    return [term.casefold().translate(_STROKED) for term in found]
