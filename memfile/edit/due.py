"""What has had its time, or soon will, and what `expire` would do about it."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from memfile import tokens
from memfile.document import Document, Entry, Kind, Section
from memfile.edit import locked_write
from memfile.edit.add import Request
from memfile.edit.suspect_lines import SuspectLine, suspect_lines
from memfile.errors import MemfileError
from memfile.lint import unread
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.lint.unread import Unread
from memfile.project import Project, due_dates
from memfile.sources import State
from memfile.system.clock import today

Action = Literal["removed", "renewed", "confirmed", "replaced", "kept"]
EDITS: tuple[Action, ...] = ("removed", "renewed", "confirmed", "replaced")

_KINDS = {Section.FACTS: "fact", Section.PROPOSED: "proposal"}
_YEAR = 365
# Why only a person can say whether a fact holds, the most pressing first.
_NEEDS = {
    State.CHANGED: "source changed",
    State.MISSING: "source missing",
    State.TOUCHED: "source touched",
    State.UNKNOWN: "source could not be compared",
    State.UNCHECKED: "sourced to a person or a command",
}
_LONG_UNCONFIRMED = "unconfirmed for a year"


class Due(NamedTuple):
    """A fact, a proposal, run notes or a line of instructions, with the days that it has left."""

    document: Document
    entry: Entry  # for run notes, their header
    days_left: int
    is_expired: bool
    action: Action = "kept"
    evidence: State | None = None  # for a fact
    replacement: Request | None = None
    refusal: str = ""  # why the action was not taken after all

    @property
    def kind(self) -> str:
        if self.entry.section:
            return _KINDS[self.entry.section]
        return "notes" if self.entry is self.document.notes_header else "line"

    @property
    def written(self) -> str:
        if self.kind == "notes":
            return due_dates.notes_text(self.document)
        return "\n".join(self.document.lines_of(self.entry))

    @property
    def cost(self) -> tokens.Count:
        return tokens.count(self.written + "\n")

    @property
    def need(self) -> str:
        """Why a fact needs a person; empty if its evidence is enough."""
        if not self.evidence:
            return ""
        confirmed = self.entry.day("confirmed")
        is_old = confirmed is not None and (today() - confirmed).days >= _YEAR
        return _NEEDS.get(self.evidence, _LONG_UNCONFIRMED if is_old else "")

    def urgency(self) -> tuple[int, int]:
        """A sort key, the most doubtful first."""
        return [*_NEEDS.values(), _LONG_UNCONFIRMED, ""].index(self.need), self.days_left


class Expiry(NamedTuple):
    due: list[Due]  # what is overdue, and what is acted on early
    soon: list[Due]
    soon_days: int = due_dates.SOON_DAYS
    suspects: Sequence[SuspectLine] = ()
    unread: Sequence[Unread] = ()
    unchecked: Sequence[str] = ()
    commit: str | None = None

    def having(self, *actions: Action) -> list[Due]:
        return [item for item in self.due if item.action in actions]

    @property
    def has_overdue(self) -> bool:
        return any(item.is_expired for item in self.due)

    @property
    def freed(self) -> tokens.Count:
        return tokens.count("".join(item.written + "\n" for item in self.having("removed")))

    def facts_within(self, days: int | None) -> list[Due]:
        """The facts that are not overdue yet, and that fall due within `days`."""
        if days is None:
            return []
        return [item for item in self.soon if item.kind == "fact" and item.days_left <= days]

    def acting_on(self, items: Sequence[Due]) -> "Expiry":
        """With the actions of `items`. Something that is kept and is not overdue stays `soon`."""
        acted = {item.entry: item for item in items if item.is_expired or item.action != "kept"}
        due = {item.entry: item for item in self.due} | acted
        return self._replace(
            due=list(due.values()),
            soon=[item for item in self.soon if item.entry not in acted],
            suspects=[line for line in self.suspects if line.entry not in acted],
        )


def find_due(project: Project, names: Sequence[str], within: int | None = None) -> Expiry:
    """What is overdue, to be removed, and what falls due within two weeks or `within` days."""
    run = LintRun(project)
    soon_days = max(due_dates.SOON_DAYS, within or 0)
    found: list[Due] = []
    faults: list[Unread] = []
    ordinary = []
    for document in _documents(project, names, faults):
        faults += unread.unread_parts(CheckedFile(run, document))
        if document.kind is Kind.FREE_FORM:
            ordinary.append(document)
        for item in dated(project, document):
            if item.days_left > soon_days:
                continue
            state = run.drift.check(document, item.entry).state if item.kind == "fact" else None
            found.append(item._replace(evidence=state))

    due = [item._replace(action="removed") for item in found if item.is_expired]
    soon = sorted((item for item in found if not item.is_expired), key=lambda item: item.days_left)
    suspects = suspect_lines(run, ordinary)
    unchecked = list(dict.fromkeys(skipped.reason for skipped in run.skipped))
    return Expiry(due, soon, soon_days, suspects, faults, unchecked)


def renewing_unchanged(project: Project, expiry: Expiry, within: int | None) -> Expiry:
    """`expiry`, with a later review date for each fact whose evidence is unchanged."""
    renewed = [
        item._replace(action="renewed")
        for item in (*expiry.due, *expiry.facts_within(within))
        if item.evidence is State.UNCHANGED and item.days_left < project.settings.review_days
    ]
    return expiry.acting_on(renewed)


def unchanged(run: LintRun, items: Sequence[Due]) -> list[Due]:
    """The facts that a person may confirm all at once: nothing in the code speaks against them."""
    standing = (item for item in items if item.evidence is State.UNCHANGED)
    return [item for item in standing if not run.drift.doubt(item.document, item.entry)]


def dated(project: Project, document: Document) -> Iterator[Due]:
    day = today()
    for entry in document.entries_in(Section.FACTS, Section.PROPOSED):
        if (left := due_dates.days_left(entry, day)) is not None:
            yield Due(document, entry, left, due_dates.is_expired(entry, project.settings, day))
    idle = due_dates.notes_idle_days(project, document, day)
    if document.notes_header and idle is not None:
        left = due_dates.NOTES_DAYS - 1 - idle
        yield Due(document, document.notes_header, left, left < 0)


def _documents(project: Project, names: Sequence[str], faults: list[Unread]) -> Iterator[Document]:
    """Memory that cannot be read stops the command. An instruction file is only named."""
    strict = set(names) if len(names) == 1 else set(project.memory_files())
    for name in names:
        try:
            yield locked_write.unconflicted(project.load(name))
        except MemfileError as error:
            if name in strict:
                raise
            faults.append(unread.whole_file(name, error))
