"""Which entries must not reach an agent. Everything that serves one asks here."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from memfile.document import Document, Entry, Section
from memfile.lint import engine
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.lint.unread import Unread, summaries, unread_parts
from memfile.project import due_dates, nesting, review_condition, store_paths

if TYPE_CHECKING:
    from memfile.context.unreviewed import Reviewed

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

    @cached_property
    def reviewed(self) -> "Reviewed | None":
        """What has passed review, where `load_unreviewed = false` makes that the condition."""
        project = self.run.project
        is_set = not project.settings.load_unreviewed
        was_set: bool | None = is_set
        if project.repo and not is_set:
            was_set = review_condition.was_ever_set(project.repo)
        if was_set is False:
            return None
        from memfile.context.unreviewed import Reviewed

        reviewed = Reviewed(self.run)
        return reviewed if is_set or reviewed.is_required(was_set) else None

    def warnings(self) -> list[str]:
        """A line for whatever could not be read or checked."""
        lines = summaries(self.unread)
        if self.reviewed and self.reviewed.failure:
            lead = "Review cannot run, so only what is known to be reviewed is given"
            lines.append(f"{lead}: {self.reviewed.failure}")
        return lines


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
            if reason := self._reason_to_withhold(entry):
                self._screen.withheld.append(Withheld(self.document.name, entry, reason))
            elif entry.text:
                yield entry

    def _reason_to_withhold(self, entry: Entry) -> str | None:
        reason = reason_to_withhold(self.checked, entry, self.unsafe)
        if reason or entry.section is Section.NOTES:
            return reason
        reviewed = self._screen.reviewed
        if reviewed and not reviewed.has(self.document, entry, _group_headings(entry)):
            return "unreviewed"
        return None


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
