"""The rules, facts, run notes and settings that some files hold, in a commit or on disk."""

import hashlib
import posixpath
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cache, partial
from typing import Any, NamedTuple

from memfile.document import Document, Entry, Section
from memfile.document.parser import parse_past
from memfile.errors import MemfileError
from memfile.git.repo import GitError
from memfile.git.trees import stays_inside
from memfile.project import Project, settings

ON_DISK = "working tree"  # in place of a commit
BROKEN = "broken"  # in place of the settings of a file that cannot be read


class Statement(NamedTuple):
    """An entry with its document, or else a setting with its value."""

    name: str  # the entry's id, or the setting's name
    value: Any
    entry: Entry | None = None
    document: Document | None = None
    path: str = ""
    section: Section | None = None


Version = dict[str, Statement]  # by `key_of`


def key_of(path: str, entry: Entry) -> str:
    """A hash of what an entry says and of what it stands under. Layout and order are left out."""
    lines = [shown.standard() for shown in (*entry.leads, entry)]
    return _hash(path, entry.section, entry.part or entry.group, lines, entry.detail_depths)


def _hash(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def changes(old: Version, new: Version) -> set[str]:
    """`+key` for each statement that `new` adds, and `-key` for each that it removes."""
    added = {f"+{key}" for key in new.keys() - old.keys()}
    return added | {f"-{key}" for key in old.keys() - new.keys()}


def in_conflict(document: Document) -> set[int]:
    """The lines inside merge conflicts."""
    lines: set[int] = set()
    start = 0
    for number in document.conflict_markers:
        if document.line(number).startswith("<"):
            start = number
        elif start and document.line(number).startswith(">"):
            lines.update(range(start, number))
            start = 0
    return lines


def statements_in(document: Document, sections: Collection[Section]) -> Version:
    conflicted = in_conflict(document)
    found = {}
    for entry in document.entries_in(*sections):
        if entry.line not in conflicted:
            found[key_of(document.name, entry)] = Statement(
                entry.id, entry.standard(), entry, document, document.name, entry.section
            )
    return found


class Versions:
    """The `sections` of the files `names`. A settings file among them stands for the settings."""

    def __init__(
        self, project: Project, names: Iterable[str], sections: Collection[Section] = ()
    ) -> None:
        self.project = project
        self.names = list(dict.fromkeys(names))
        self.sections = sections
        self.at = cache(self._at)
        self._parse = cache(parse_past)
        self._statements = cache(partial(statements_in, sections=sections))

    def _at(self, commit: str | None) -> Version:
        found: Version = {}
        if not commit:
            return found
        if settings.OWN_FILE in self.names:
            found |= _settings(partial(self.read, commit))
        for name in self.names:
            found |= self._statements(self.document(commit, name))
        return found

    def document(self, commit: str, name: str) -> Document:
        """A memory file, or the one that it is a link to; empty if there is none."""
        data = None if name in settings.FILES else self.read(commit, name)
        if commit == ON_DISK:
            name = self.project.tree.follow(name) or name
        elif data and b"\n" not in data:  # git has a link as its target's path
            name = posixpath.normpath(posixpath.join(name, "..", data.decode(errors="replace")))
            data = self.read(commit, name)
        return self._parse(data or b"", name)

    def read(self, commit: str, name: str) -> bytes | None:
        project = self.project
        if commit == ON_DISK:
            with suppress(MemfileError, OSError):  # whoever serves the file reports that
                return project.read(name)
        elif project.repo and stays_inside(name):
            return project.repo.file(commit, name)
        return None


def _settings(read: Callable[[str], bytes | None]) -> Version:
    try:
        values = settings.load(read)._asdict()
    except GitError:
        raise
    except MemfileError:
        return {BROKEN: Statement(BROKEN, None)}
    found = {}
    for name, default in settings.Settings()._asdict().items():
        if values[name] != default:
            found[_hash(name, values[name])] = Statement(name, values[name])
    return found
