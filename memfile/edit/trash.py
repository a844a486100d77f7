"""Local copies of the lines that memfile removed, for `restore` and `history`.

One JSON object a line, in `.memfile/local/removed.jsonl`.
"""

import json
import posixpath
from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from memfile.document import Document, Entry, Section, fields
from memfile.document.leads import leads_of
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
    above: str = ""
    lead: str = ""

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
        if self.is_whole or not self.section:
            return []
        if self.section != Section.NOTES:
            return ["# MEMORY: copy · budget: 1", f"## {self.section}"]
        is_claim = self.lines[-1].endswith(fields.NOT_CONFIRMED)
        return ["# RUN NOTES", f"## {CLAIMS if is_claim else DECISIONS}"]


def removal_of(document: Document, entry: Entry, reason: str) -> Removal:
    """What to keep of any entry, so that it can go back to its place."""
    lines = document.lines_of(entry)
    section = next((s for s in Section if entry.heading[:1] == (s,)), None)
    if section and document.headings:
        return Removal(section, entry.text, lines, reason, group=entry.group)
    index = bisect_left(document.entries, entry.line, key=lambda other: other.line)
    above = document.entries[index - 1].id if index else ""
    lead = _leads_in(document).get(entry)
    lead_id = lead.id if lead else ""
    return Removal(None, entry.text, lines, reason, group=entry.heading, above=above, lead=lead_id)


@lru_cache(maxsize=1)
def _leads_in(document: Document) -> dict[Entry, Entry]:
    return leads_of(document.entries)


def copy_of(name: str, removal: Removal, day: str) -> Removed:
    section, text, lines, reason, successor, group, above, lead = removal
    return Removed(name, section or "", text, lines, reason, day, successor, group, above, lead)


def keep(project: Project, name: str, removals: Iterable[Removal]) -> None:
    copies = [copy_of(name, removal, str(today())) for removal in removals]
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
        record.setdefault("above", "")
        record.setdefault("lead", "")
        copy = Removed(*(record[name] for name in Removed._fields))
        texts = [
            copy.path,
            copy.section,
            copy.text,
            copy.reason,
            copy.day,
            copy.successor,
            copy.above,
            copy.lead,
        ]
        texts = texts + list(copy.group) + copy.lines
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    return copy if copy.lines and all(isinstance(text, str) for text in texts) else None
