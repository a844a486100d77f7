"""Which entries must not reach an agent. Everything that serves one asks here."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from memfile.document import Document, Entry, Section
from memfile.lint import engine
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.lint.unread import Unread, unread_parts
from memfile.project import due_dates, nesting, store_paths

_UNSAFE = [*engine.in_group("Safety"), engine.RULES["untrusted-source"]]


class Withheld(NamedTuple):
    file: str
    entry: Entry
    reason: str


class Screen:
    """Lets entries through to an agent, and lists what it held back or could not read."""

    def __init__(self, run: LintRun) -> None:
        self.run = run
        self.withheld: list[Withheld] = []
        self.unread: list[Unread] = []

    def open(self, document: Document, focus: Sequence[Entry] | None = None) -> "ServedFile":
        file = CheckedFile(self.run, document, focus=focus)
        self.unread += unread_parts(file)
        return ServedFile(self, file)


class ServedFile:
    def __init__(self, screen: Screen, checked: CheckedFile) -> None:
        self._screen = screen
        self.checked = checked
        self.document = checked.document

    @property
    def folder(self) -> str:
        """The folder that the file's sources may be relative to; empty for the root."""
        return "" if self.checked.is_store else nesting.folder_of(self.document.name)

    @cached_property
    def unsafe(self) -> set[int]:
        name = self.document.name
        if self.checked.is_store and store_paths.is_unsafe(store_paths.topic_of(name)):
            return set(range(len(self.document.lines) + 1))
        return unsafe_lines(self.checked)

    def served(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """Those of `entries` that an agent may have."""
        for entry in entries:
            if reason := reason_to_withhold(self.checked, entry, self.unsafe):
                self._screen.withheld.append(Withheld(self.document.name, entry, reason))
            elif entry.text:
                yield entry


def unsafe_lines(file: CheckedFile) -> set[int]:
    """The lines that fail a safety rule, or that lie inside a merge conflict."""
    lines = {finding.line for finding in engine.check(file, _UNSAFE)}
    markers = file.document.conflict_markers
    starts = [number for number in markers if file.document.line(number).startswith("<")]
    ends = [number for number in markers if file.document.line(number).startswith(">")]
    for start, end in zip(starts, ends, strict=False):
        lines.update(range(start, end))
    return lines


def reason_to_withhold(file: CheckedFile, entry: Entry, unsafe: set[int]) -> str | None:
    for shown in (entry, *_group_headings(entry)):
        if not unsafe.isdisjoint(range(shown.line, shown.end + 1)):
            return "unsafe"
    if entry.section is Section.PROPOSED:
        return "proposed"
    return "overdue" if due_dates.is_expired(entry, file.settings, file.today) else None


def _group_headings(entry: Entry) -> Iterator[Entry]:
    """The headings that are printed with a rule or a fact."""
    if entry.section is Section.NOTES:
        return
    heading = entry.parent
    for _ in entry.group:
        if heading:
            yield heading
            heading = heading.parent
