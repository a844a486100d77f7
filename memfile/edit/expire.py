"""What is overdue or soon will be, and removing, renewing or confirming it. RULES never expire."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple

from memfile import tokens
from memfile.display import plural
from memfile.document import Document, Entry, Kind, Revision, Section
from memfile.edit import locked_write
from memfile.edit.add import Request, add_fact, confirm_fact
from memfile.edit.gate import Answer, Session
from memfile.edit.suspect_lines import SuspectLine, suspect_lines
from memfile.edit.targets import Located, Scope
from memfile.edit.transaction import (
    StagedFile,
    commit_message,
    head_tree,
    patched_files,
    transaction,
)
from memfile.errors import MemfileError
from memfile.git import commits
from memfile.git.trees import GitTree
from memfile.lint import unread
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.project import Project, due_dates
from memfile.project.generated import generator_of
from memfile.sources import State
from memfile.system.clock import today

Action = Literal["removed", "renewed", "confirmed", "replaced", "kept"]
EDITS: tuple[Action, ...] = ("removed", "renewed", "confirmed", "replaced")

_KINDS = {Section.FACTS: "fact", Section.PROPOSED: "proposal"}
_YEAR = 365
_IS_A_LEAD = "The lines under it depend on it; confirm it, or remove those first."
# Why only a person can say whether a fact holds, the most pressing first.
_NEEDS = {
    State.CHANGED: "source changed",
    State.MISSING: "source missing",
    State.TOUCHED: "source touched",
    State.UNKNOWN: "source could not be compared",
    State.UNCHECKED: "sourced to a person or a command",
}


class Due(NamedTuple):
    """A fact, a proposal, run notes or a line of instructions, with the days that it has left."""

    document: Document
    entry: Entry  # for run notes, their header
    days_left: int
    is_overdue: bool
    action: Action = "kept"
    evidence: State | None = None  # for a fact
    need: str = ""  # why a fact needs a person; empty if its evidence is enough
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

    def refused(self, why: str) -> "Due":
        return self._replace(action="kept", need=self.need or "left as it is", refusal=why)

    def urgency(self) -> tuple[bool, int, int]:
        """A sort key, the most doubtful first."""
        return not self.need, [*_NEEDS, State.UNCHANGED, None].index(self.evidence), self.days_left


class Expiry(NamedTuple):
    due: list[Due]  # what is overdue, and what is acted on early
    soon: list[Due]
    soon_days: int
    suspects: Sequence[SuspectLine]
    unread: Sequence[unread.Unread]
    unchecked: Sequence[str]
    commit: str | None = None

    def having(self, *actions: Action) -> list[Due]:
        return [item for item in self.due if item.action in actions]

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
        acted = {item.entry: item for item in items if item.is_overdue or item.action != "kept"}
        due = {item.entry: item for item in self.due} | acted
        return self._replace(
            due=list(due.values()),
            soon=[item for item in self.soon if item.entry not in acted],
            suspects=[line for line in self.suspects if line.entry not in acted],
        )


def find_due(project: Project, names: Sequence[str], within: int | None = None) -> Expiry:
    """What is overdue, and what falls due within two weeks or `within` days."""
    run = LintRun(project)
    soon_days = max(due_dates.SOON_DAYS, within or 0)
    memory_files = set(project.memory_files())
    due, soon, ordinary, faults = [], [], [], []
    for name in names:
        try:
            document = locked_write.unconflicted(project.load(name))
        except MemfileError as error:
            # Memory that cannot be read stops the command. An instruction file is only named.
            if name in memory_files or len(names) == 1:
                raise
            faults.append(unread.whole_file(name, error))
            continue
        faults += unread.unread_parts(CheckedFile(run, document))
        if document.kind is Kind.FREE_FORM:
            ordinary.append(document)
        for item in _dated(project, document):
            if item.is_overdue:
                due.append(_judged(run, item))
            elif item.days_left <= soon_days:
                soon.append(_judged(run, item))

    soon.sort(key=lambda item: item.days_left)
    suspects = suspect_lines(run, ordinary)
    unchecked = list(dict.fromkeys(skipped.reason for skipped in run.skipped))
    return Expiry(due, soon, soon_days, suspects, faults, unchecked)


def _dated(project: Project, document: Document) -> Iterator[Due]:
    day = today()
    for entry in document.entries_in(Section.FACTS, Section.PROPOSED):
        if (left := due_dates.days_left(entry, day)) is not None:
            yield Due(document, entry, left, due_dates.is_overdue(entry, project.settings, day))
    idle = due_dates.notes_idle_days(project, document, day)
    if document.notes_header and idle is not None:
        left = due_dates.NOTES_DAYS - 1 - idle
        yield Due(document, document.notes_header, left, left < 0)


def _judged(run: LintRun, item: Due) -> Due:
    """With its evidence, and with what becomes of it unless somebody decides otherwise."""
    why_kept = due_dates.why_kept(item.entry)
    if item.is_overdue and not why_kept and due_dates.was_moved(run.project, item.entry):
        why_kept = "moved here from an instruction file"
    if item.is_overdue and not why_kept:
        item = item._replace(action="removed")
    if item.kind != "fact":
        return item
    state = run.drift.check(item.document, item.entry).state
    need = _NEEDS.get(state, "")
    confirmed = item.entry.day("confirmed")
    if state is State.UNCHECKED and why_kept:
        need = why_kept
    elif not need and confirmed and (run.today - confirmed).days >= _YEAR:
        need = "unconfirmed for a year"
    return item._replace(evidence=state, need=need)


def unchanged(run: LintRun, items: Sequence[Due]) -> list[Due]:
    """The facts whose source is as it was, and does not speak against them."""
    found = []
    for item in items:
        if item.evidence is State.UNCHANGED and not run.drift.doubt(item.document, item.entry):
            found.append(item)
    return found


def renewing_unchanged(project: Project, expiry: Expiry, within: int | None) -> Expiry:
    """`expiry`, with a later review date for each fact whose evidence is unchanged."""
    renewed = []
    for item in (*expiry.due, *expiry.facts_within(within)):
        if item.evidence is State.UNCHANGED and item.days_left < project.settings.review_days:
            renewed.append(item._replace(action="renewed"))
    return expiry.acting_on(renewed)


def confirm_or_replace(session: Session, item: Due) -> Answer:
    """Replace a fact if `item` has a replacement, and otherwise confirm it on a person's word."""
    name = item.document.name
    try:
        if item.replacement:
            return add_fact(session, Scope(session.project, name), item.replacement)
        return confirm_fact(session, Located(name, item.entry), force=True)
    except MemfileError as error:
        return Answer("refused", None, None, str(error))


def carry_out(session: Session, expiry: Expiry, commit: bool = False) -> Expiry:
    """Do what each item says. One that has changed since it was found is left alone."""
    project = session.project
    has_work = bool(expiry.having(*EDITS)) and not session.dry_run
    if not (commit and has_work):
        with locked_write.locked(project, dry_run=not has_work):
            return _edit_files(session, expiry)[0]

    with transaction(project, "`expire --commit`") as edits:
        expiry, files = _edit_files(session, expiry)
        repo = project.require_repo("`expire --commit`")
        head = head_tree(repo)
        tracked = [file for file in files if head.read(file.names[0]) is not None]
        contents = patched_files(head, tracked)
        if not contents:
            return expiry
        message = _message(project.at(head), expiry.having(*EDITS))
        staged = patched_files(GitTree(repo), tracked)
        tree = commits.write_tree(repo, contents)
        return expiry._replace(commit=edits.commit(tree, message, staged))


def _message(committed: Project, acted: list[Due]) -> str:
    """It names only the entries that the commit before it had."""
    had: set[tuple[str, str]] = set()
    for name in {item.document.name for item in acted}:
        if document := committed.document(name):
            had.update((name, entry.id) for entry in document.entries)
    items = [
        item for item in acted if (item.document.name, item.entry.id) in had or item.kind == "notes"
    ]
    verb = "Renew" if all(item.action in ("renewed", "confirmed") for item in items) else "Expire"
    subject = f"{verb} {plural(len(items), 'memory entry', 'memory entries')}"
    return commit_message(subject, [(item.action, item.entry) for item in items])


def _edit_files(session: Session, expiry: Expiry) -> tuple[Expiry, list[StagedFile]]:
    project = session.project
    by_file = defaultdict(list)
    for item in expiry.having(*EDITS):
        by_file[item.document.name].append(item)

    done: list[Due] = []
    files = []
    for name, items in by_file.items():
        # Removals come first, since they make room for a longer replacement.
        edit = partial(_remove_and_renew, project, items)
        before, acted = locked_write.rewrite(project, name, edit, dry_run=session.dry_run)
        done += acted
        for item in items:
            if item.action in ("confirmed", "replaced"):
                answer = confirm_or_replace(session, item)
                done.append(item if answer.ok else item.refused(answer.message))
        if not project.is_outside(name):
            files.append(StagedFile((name,), before, project.document(name), is_exact=True))
    return expiry._replace(due=done + expiry.having("kept")), files


def _remove_and_renew(
    project: Project, items: list[Due], revision: Revision
) -> tuple[Document, list[Due]]:
    """Returns the file as it was, and what became of the items that it still had."""
    document = revision.document
    present = _still_present(project, document, items)
    leaving = {entry for entry, item in present.items() if item.action == "removed"}
    needed = set()
    for entry in document.entries:
        if entry not in leaving:
            needed.update(entry.leads)

    later = due_dates.fresh_dates(project.settings, today())["review by"]
    for entry, item in present.items():
        if generator := generator_of(project.tree, document, entry.line):
            present[entry] = item.refused(f"It is generated; change it in {generator}.")
        elif item.action == "renewed":
            revision.update(entry, {"review by": later})
        elif entry in needed:
            present[entry] = item.refused(_IS_A_LEAD)
        elif item.kind == "notes":
            revision.remove_notes("expired")
        else:
            revision.remove(entry, "expired")
    return document, list(present.values())


def _still_present(project: Project, document: Document, items: list[Due]) -> dict[Entry, Due]:
    """The items to remove or renew, by their entries in the file as it is now."""
    same = defaultdict(list)
    for item in _dated(project, document):
        same[item.written, item.entry.heading].append(item.entry)
    present = {}
    for item in items:
        copies = same[item.written, item.entry.heading]
        if item.kind == "line":
            # An ordinary file may repeat a line, and only the one that was asked about goes.
            entry = document.entry_at(item.entry.line)
            if entry and entry.raw == item.entry.raw:
                present[entry] = item
        elif item.action in ("removed", "renewed") and copies:
            present[copies.pop(0)] = item
    return present
