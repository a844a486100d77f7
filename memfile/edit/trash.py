"""Local copies of the lines that memfile removed, for `restore` and `history`.

One JSON object a line, in `.memfile/local/removed.jsonl`.
"""

import json
import posixpath
from collections.abc import Iterable
from typing import NamedTuple

from memfile.document import Entry, Section, fields
from memfile.document.model import CLAIMS, DECISIONS
from memfile.document.parser import parse_past
from memfile.document.revision import Removal
from memfile.project import Project
from memfile.system import disk
from memfile.system.clock import today

_FILE = "removed.jsonl"


class Removed(NamedTuple):
    path: str
    section: str
    text: str
    lines: list[str]
    reason: str
    day: str
    successor: str = ""
    group: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        return fields.identify(self.text)

    @property
    def is_whole(self) -> bool:
        """Whether this is a whole file or whole run notes, and not one entry or line."""
        is_notes = self.section == Section.NOTES and not self.lines[0].startswith("- ")
        return is_notes or self.text == self.path

    def entries(self) -> list[Entry]:
        """The lines, read again in their section."""
        text = "\n".join([*self._headings(), *self.lines])
        return parse_past(text.encode(errors="replace"), self.path).statements

    def without(self, entries: list[Entry]) -> "Removed | None":
        """This copy, less some of its `entries()`; None if they were all of it."""
        if entries and not self.is_whole:
            return None
        gone = {number for entry in entries for number in range(entry.line, entry.end + 1)}
        numbered = enumerate(self.lines, start=len(self._headings()) + 1)
        return self._replace(lines=[line for number, line in numbered if number not in gone])

    def _headings(self) -> list[str]:
        if self.is_whole:
            return []
        if self.section != Section.NOTES:
            return ["# MEMORY: copy · budget: 1", f"## {self.section}"]
        is_claim = self.lines[-1].endswith(fields.NOT_CONFIRMED)
        return ["# RUN NOTES", f"## {CLAIMS if is_claim else DECISIONS}"]


def keep(project: Project, name: str, removals: Iterable[Removal]) -> None:
    day = str(today())
    copies = [
        Removed(name, r.section or "", r.text, r.lines, r.reason, day, r.successor, r.group)
        for r in removals
    ]
    if copies:
        # The first newline ends any record that a killed writer left unfinished.
        disk.append(project.private_folder() / _FILE, b"\n" + _records(project, copies))


def copies(project: Project) -> list[Removed]:
    """Every copy, oldest first."""
    path = project.root / project.local_folder / _FILE
    lines = path.read_bytes().splitlines() if path.exists() else []
    found = filter(None, map(_read, lines))
    return [copy._replace(path=posixpath.join(project.home, copy.path)) for copy in found]


def replace_all(project: Project, kept: list[Removed]) -> None:
    """Delete every other copy for good. The caller holds the write lock."""
    disk.write(project.private_folder() / _FILE, _records(project, kept), disk.PRIVATE)


def _records(project: Project, copies: list[Removed]) -> bytes:
    local = (copy._replace(path=copy.path.removeprefix(project.home)) for copy in copies)
    return "".join(json.dumps({"version": 1, **copy._asdict()}) + "\n" for copy in local).encode()


def _read(line: bytes) -> Removed | None:
    try:
        record = json.loads(line)
        record["group"] = tuple(record.get("group", ()))  # release 0.1.0 did not record it
        copy = Removed(*(record[name] for name in Removed._fields))
        texts = [copy.path, copy.section, copy.text, copy.reason, copy.day, copy.successor]
        texts = texts + list(copy.group) + copy.lines
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    return copy if copy.lines and all(isinstance(text, str) for text in texts) else None
