"""Which entries must not reach an agent. Everything that serves one asks here."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from memfile.context.approved import Approved
from memfile.context.versions import ON_DISK, Statement, Version, Versions, in_conflict, key_of
from memfile.detect.safety import injection
from memfile.document import Document, Entry, Section
from memfile.document.model import CLAIMS
from memfile.lint import engine
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.lint.rules.safety import UNSAFE
from memfile.lint.unread import Unread, summaries, unread_parts
from memfile.project import Project, due_dates, store_paths
from memfile.project.project import per_project

_approved_in = per_project(Approved)


class Withheld(NamedTuple):
    file: str
    entry: Entry
    reason: str


class ServingFilter:
    """Lets entries through to an agent, and lists what it held back or could not read.

    `project` has the settings that a person left, which may not be those on disk.
    """

    def __init__(self, project: Project) -> None:
        self._approved = _approved_in(project)
        self.project = self._approved.project
        self.run = LintRun(self.project)
        self.withheld: list[Withheld] = []
        self.unread: list[Unread] = []
        self._statements: dict[str, Version] = {}

    def open(self, document: Document, focus: Sequence[Entry] | None = None) -> "ServedFile":
        file = ServedFile(self, document, focus)
        self.unread += unread_parts(file.checked)
        return file

    def removed_from(self, names: list[str]) -> list[Statement]:
        """The rules and facts that still count, although these files no longer have them."""
        statements = self._approved.statements(names)
        self._statements |= dict.fromkeys(names, statements)
        on_disk = Versions(self.project, names, self._approved.sections).at(ON_DISK)
        removed = []
        for key, statement in statements.items():
            if key not in on_disk and statement.section is not Section.NOTES:
                removed.append(statement)
        return removed

    def is_approved(self, name: str, entry: Entry) -> bool:
        """Whether a person wrote or approved the entry, where that is needed."""
        if entry.section not in self._approved.sections or self.project.is_notes(name):
            return True
        if name not in self._statements:
            self._statements[name] = self._approved.statements([name])
        return key_of(name, entry) in self._statements[name]

    def warnings(self) -> list[str]:
        """A line for whatever could not be read or checked."""
        return [*summaries(self.unread), *self._approved.warnings]


class ServedFile:
    def __init__(
        self, serving: ServingFilter, document: Document, focus: Sequence[Entry] | None = None
    ) -> None:
        self.serving = serving
        self.document = document
        self.checked = CheckedFile(serving.run, document, focus=focus)

    @cached_property
    def unsafe(self) -> set[int]:
        name = self.document.name
        if self.checked.is_store and store_paths.is_unsafe(store_paths.topic_of(name)):
            return set(range(len(self.document.lines) + 1))
        return unsafe_lines(self.checked)

    def served(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """Those of `entries` that an agent may have. The others are counted as withheld."""
        for entry in entries:
            if reason := self.reason_to_withhold(entry):
                self.serving.withheld.append(Withheld(self.document.name, entry, reason))
            elif entry.text:
                yield entry

    def reason_to_withhold(self, entry: Entry) -> str | None:
        reason = reason_to_withhold(self.checked, entry, self.unsafe)
        for shown in (entry, *entry.leads):
            if not reason and not self.serving.is_approved(self.document.name, shown):
                reason = "unreviewed"
        return reason


def unsafe_lines(file: CheckedFile) -> set[int]:
    """The lines that fail a safety rule, or that lie inside a merge conflict."""
    lines = {finding.line for finding in engine.check(file, UNSAFE)}
    for note in file.entries_in(Section.NOTES):
        # Lint lets a claim quote an injection, for a person to read.
        if note.part == CLAIMS and any(injection.find(note.raw)):
            lines.add(note.line)
    return lines | in_conflict(file.document)


def reason_to_withhold(file: CheckedFile, entry: Entry, unsafe: set[int]) -> str | None:
    """An entry is withheld with any line that it stands under."""
    for shown in (entry, *entry.leads, *_group_headings(entry)):
        if not unsafe.isdisjoint(range(shown.line, shown.end + 1)):
            return "unsafe"
    if entry.section is Section.PROPOSED:
        return "proposed"
    if due_dates.why_kept(entry):  # the calendar does not end it, so its leads come with it
        return None
    for shown in (entry, *entry.leads):
        if due_dates.has_expired(file.project, shown, file.today):
            return "overdue"
    return None


def _group_headings(entry: Entry) -> Iterator[Entry]:
    """The headings that are printed with a rule or a fact."""
    if entry.section is Section.NOTES:
        return
    heading = entry.parent
    for _ in entry.group:
        if heading:
            yield heading
            heading = heading.parent
