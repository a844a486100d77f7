"""Local copies of the lines that memfile removed, for `restore` and `history`.

One JSON object a line, in `.memfile/local/removed.jsonl`.
"""

import json
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from memfile.clock import today
from memfile.document import Entry, Section, fields, parse
from memfile.document.model import CLAIMS
from memfile.document.revision import Removal
from memfile.project import LOCAL_FOLDER, Project

_FILE = "removed.jsonl"


class Removed(NamedTuple):
    path: str
    section: str
    text: str
    lines: list[str]
    reason: str
    day: str

    @property
    def id(self) -> str:
        return fields.identify(self.text)

    def entries(self) -> list[Entry]:
        """The lines, read again in their section. A run note removed by itself is a claim."""
        headings = [f"## {self.section}"]
        if self.section == Section.NOTES:
            headings = [] if len(self.lines) > 1 else ["# RUN NOTES", f"## {CLAIMS}"]
        return parse("\n".join(["# MEMORY: copy · budget: 1", *headings, *self.lines])).entries


def keep(project: Project, name: str, removals: Iterable[Removal]) -> None:
    day = str(today())
    copies = [Removed(name, r.section or "", r.text, r.lines, r.reason, day) for r in removals]
    if copies:
        # The first newline ends any record that a killed writer left unfinished.
        _write(project.private_folder() / _FILE, "a", "\n" + "".join(map(_record, copies)))


def copies(project: Project) -> list[Removed]:
    """Every copy, oldest first."""
    path = project.root / LOCAL_FOLDER / _FILE
    lines = path.read_bytes().splitlines() if path.exists() else []
    return list(filter(None, map(_read, lines)))


def purge(project: Project, unwanted: Callable[[Removed], bool]) -> int:
    """Delete copies for good, and count them. The caller holds the write lock."""
    before = copies(project)
    kept = [copy for copy in before if not unwanted(copy)]
    if len(kept) < len(before):
        draft = project.private_folder() / f"{_FILE}.tmp"
        _write(draft, "w", "".join(map(_record, kept)))
        draft.replace(draft.with_name(_FILE))
    return len(before) - len(kept)


def _record(copy: Removed) -> str:
    return json.dumps({"version": 1, **copy._asdict()}) + "\n"


def _read(line: bytes) -> Removed | None:
    try:
        record = json.loads(line)
        return Removed(*(record[name] for name in Removed._fields))
    except (ValueError, KeyError, TypeError):
        return None


def _write(path: Path, mode: str, text: str) -> None:
    def private(name: str, flags: int) -> int:
        return os.open(name, flags | getattr(os, "O_NOFOLLOW", 0), 0o600)

    with open(path, mode, encoding="ascii", newline="", opener=private) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
