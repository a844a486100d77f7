"""Removing what has had its time. RULES are never touched."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Literal, NamedTuple

from memfile import tokens
from memfile.display import plural
from memfile.document import Document, Entry, Revision, Section
from memfile.drift import Drift, State
from memfile.edit import locked_write, partial_commit
from memfile.edit.confirm import renew
from memfile.edit.gate import Session
from memfile.edit.partial_commit import Carry
from memfile.git.trees import GitTree
from memfile.project import Project, due_dates
from memfile.system.clock import today

if TYPE_CHECKING:
    from memfile.edit.transaction import Transaction

Action = Literal["removed", "renewed", "confirmed", "kept"]


class Due(NamedTuple):
    """A fact, a proposal or run notes, with the days that it has left."""

    document: Document
    entry: Entry  # for run notes, their header
    days_left: int
    action: Action = "removed"
    evidence: State | None = None  # for a fact

    @property
    def kind(self) -> str:
        kinds = {Section.FACTS: "fact", Section.PROPOSED: "proposal", None: "notes"}
        return kinds[self.entry.section]

    @property
    def written(self) -> str:
        if self.entry.section:
            return "\n".join(self.document.lines_of(self.entry))
        return due_dates.notes_text(self.document)

    @property
    def cost(self) -> tokens.Count:
        return tokens.count(self.written + "\n")


class Expiry(NamedTuple):
    due: list[Due]
    soon: list[Due]
    commit: str | None = None

    def having(self, *actions: Action) -> list[Due]:
        return [item for item in self.due if item.action in actions]

    @property
    def freed(self) -> tokens.Count:
        return tokens.count("".join(item.written + "\n" for item in self.having("removed")))


def find_due(project: Project, names: Sequence[str], renew_unchanged: bool = False) -> Expiry:
    """What is due, with what would be done about it, and what falls due within two weeks."""
    due, soon, drift = [], [], Drift(project)
    for name in names:
        for item, is_due in _dated(project, locked_write.unconflicted(project.load(name))):
            if not is_due and item.days_left > due_dates.SOON_DAYS:
                continue
            if item.kind == "fact":
                item = item._replace(evidence=drift.check(item.document, item.entry).state)
            if not is_due:
                soon.append(item)
            elif renew_unchanged and item.evidence is State.UNCHANGED:
                due.append(item._replace(action="renewed"))
            else:
                due.append(item)
    return Expiry(due, sorted(soon, key=lambda item: item.days_left))


def _dated(project: Project, document: Document) -> Iterator[tuple[Due, bool]]:
    day = today()
    for entry in document.entries_in(Section.FACTS, Section.PROPOSED):
        if (left := due_dates.days_left(entry, day)) is not None:
            yield Due(document, entry, left), due_dates.is_expired(entry, project.settings, day)
    idle = due_dates.notes_idle_days(project, document, day)
    if document.notes_header and idle is not None:
        left = due_dates.NOTES_DAYS - 1 - idle
        yield Due(document, document.notes_header, left), left < 0


def carry_out(session: Session, expiry: Expiry, commit: bool = False) -> Expiry:
    """Do what each item says. One that changed since it was surveyed is left alone."""
    project = session.project
    has_work = bool(expiry.having("removed", "renewed", "confirmed")) and not session.dry_run
    if not (commit and has_work):
        with locked_write.locked(project, dry_run=not has_work):
            return _edit_files(session, expiry)[0]
    from memfile.edit.transaction import transaction

    with transaction(project, "`expire --commit`") as edits:
        return _commit(project, edits, *_edit_files(session, expiry))


def _edit_files(session: Session, expiry: Expiry) -> tuple[Expiry, list[Carry]]:
    project, done, carries = session.project, list[Due](), []
    by_file: dict[str, list[Due]] = {}
    for item in expiry.having("removed", "renewed", "confirmed"):
        by_file.setdefault(item.document.name, []).append(item)
    for name, items in by_file.items():
        before, acted = _rewrite(session, name, items)
        done += acted
        if not project.is_outside(name):
            carries.append(Carry((name,), before, project.document(name), is_exact=True))
    return expiry._replace(due=done + expiry.having("kept")), carries


def _rewrite(session: Session, name: str, items: list[Due]) -> tuple[Document, list[Due]]:
    """Returns the file as it was, and the items that it still had."""

    def edit(revision: Revision) -> tuple[Document, list[Due]]:
        present: dict[tuple[str, str], list[Entry]] = {}
        for item, _ in _dated(session.project, revision.document):
            present.setdefault((item.kind, item.written), []).append(item.entry)
        acted = [item for item in items if present.get((item.kind, item.written))]
        for item in acted:
            for entry in present[item.kind, item.written]:
                _act(session, revision, entry, item.action)
        return revision.document, acted

    return locked_write.rewrite(session.project, name, edit, dry_run=session.dry_run)


def _act(session: Session, revision: Revision, entry: Entry, action: Action) -> None:
    if action == "confirmed":
        renew(session, revision, entry, force=True)
    elif action == "renewed":
        later = today() + timedelta(session.project.settings.review_days)
        revision.update(entry, {"review by": str(later)})
    elif entry.section:
        revision.remove(entry, "expired")
    else:
        revision.remove_notes("expired")


def _commit(project: Project, edits: "Transaction", expiry: Expiry, carries: list[Carry]) -> Expiry:
    from memfile.git import commits

    repo = project.require_repo("`expire --commit`")
    head = partial_commit.head_tree(repo)
    tracked = [carry for carry in carries if head.read(carry.names[0]) is not None]
    contents = partial_commit.carried(head, tracked)
    if not contents:
        return expiry
    # A line that was never committed stays out of the message too.
    committed = {name: project.at(head).load(name) for name in contents}
    acted = expiry.having("removed", "renewed", "confirmed")
    message = _message([item for item in acted if _is_in(committed.get(item.document.name), item)])
    staged = partial_commit.carried(GitTree(repo), tracked)
    tree = commits.write_tree(repo, contents)
    return expiry._replace(commit=edits.commit(tree, message, staged))


def _is_in(document: Document | None, item: Due) -> bool:
    if not document:
        return False
    if item.kind == "notes":
        return due_dates.notes_text(document) == item.written
    return any(entry.standard() == item.entry.standard() for entry in document.statements)


def _message(items: list[Due]) -> str:
    paragraphs = [f"Expire {plural(len(items), 'memory entry', 'memory entries')}"]
    for action in ("removed", "renewed", "confirmed"):
        if lines := [item.written for item in items if item.action == action]:
            paragraphs.append(f"{action.title()}.\n" + partial_commit.quoted("\n".join(lines)))
    return "\n\n".join(paragraphs) + "\n"
