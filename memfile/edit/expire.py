"""Removing, renewing and confirming what is due. RULES are never touched."""

from typing import TYPE_CHECKING

from memfile.display import plural
from memfile.document import Document, Entry, Revision
from memfile.edit import locked_write, partial_commit
from memfile.edit.add import add_fact
from memfile.edit.confirm import confirm_fact
from memfile.edit.due import EDITS, Due, Expiry, dated
from memfile.edit.gate import Answer, Session
from memfile.edit.partial_commit import Carry
from memfile.edit.targets import Located, Scope
from memfile.errors import MemfileError
from memfile.git.trees import GitTree
from memfile.project import Project, due_dates
from memfile.system.clock import today

if TYPE_CHECKING:
    from memfile.edit.transaction import Transaction


def carry_out(session: Session, expiry: Expiry, commit: bool = False) -> Expiry:
    """Do what each item says. One that has changed since it was found is left alone."""
    project = session.project
    has_work = bool(expiry.having(*EDITS)) and not session.dry_run
    if not (commit and has_work):
        with locked_write.locked(project, dry_run=not has_work):
            return _edit_files(session, expiry)[0]
    from memfile.edit.transaction import transaction

    with transaction(project, "`expire --commit`") as edits:
        return _commit(project, edits, *_edit_files(session, expiry))


def put_to_gate(session: Session, item: Due) -> Answer:
    """Replace a fact if `item` has a replacement, and otherwise confirm it on a person's word."""
    name = item.document.name
    try:
        if item.replacement:
            return add_fact(session, Scope(session.project, name), item.replacement)
        return confirm_fact(session, Located(name, item.entry), force=True)
    except MemfileError as error:
        return Answer("refused", None, None, str(error))


def _edit_files(session: Session, expiry: Expiry) -> tuple[Expiry, list[Carry]]:
    project = session.project
    by_file: dict[str, list[Due]] = {}
    for item in expiry.having(*EDITS):
        by_file.setdefault(item.document.name, []).append(item)

    done: list[Due] = []
    carries = []
    for name, items in by_file.items():
        # Removals come first, since they make room for what the gate has to pass.
        direct = [item for item in items if item.action in ("removed", "renewed")]
        before, acted = _rewrite(session, name, direct)
        done += acted
        for item in items:
            if item.action in ("confirmed", "replaced"):
                answer = put_to_gate(session, item)
                refused = item._replace(action="kept", refusal=answer.message)
                done.append(item if answer.ok else refused)
        if not project.is_outside(name):
            carries.append(Carry((name,), before, project.document(name), is_exact=True))
    return expiry._replace(due=done + expiry.having("kept")), carries


def _rewrite(session: Session, name: str, items: list[Due]) -> tuple[Document, list[Due]]:
    """Returns the file as it was, and the items that it still had."""

    def edit(revision: Revision) -> tuple[Document, list[Due]]:
        present: dict[tuple[str, str], list[Entry]] = {}
        for item in dated(session.project, revision.document):
            present.setdefault((item.kind, item.written), []).append(item.entry)
        acted = []
        for item in items:
            if item.kind == "line":
                entries = _same_line(revision.document, item)
            else:
                entries = present.get((item.kind, item.written), [])
            for entry in entries:
                _act(session.project, revision, entry, item)
            if entries:
                acted.append(item)
        return revision.document, acted

    return locked_write.rewrite(session.project, name, edit, dry_run=session.dry_run)


def _same_line(document: Document, item: Due) -> list[Entry]:
    """An ordinary file may repeat a line, and only the one that was asked about goes."""
    entry = document.entry_at(item.entry.line)
    return [entry] if entry and "\n".join(document.lines_of(entry)) == item.written else []


def _act(project: Project, revision: Revision, entry: Entry, item: Due) -> None:
    if item.action == "renewed":
        later = due_dates.fresh_dates(project.settings, today())["review by"]
        revision.update(entry, {"review by": later})
    elif item.kind == "notes":
        revision.remove_notes("expired")
    else:
        revision.remove(entry, "expired")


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
    acted = expiry.having(*EDITS)
    message = _message([item for item in acted if _is_in(committed.get(item.document.name), item)])
    staged = partial_commit.carried(GitTree(repo), tracked)
    tree = commits.write_tree(repo, contents)
    return expiry._replace(commit=edits.commit(tree, message, staged))


def _is_in(document: Document | None, item: Due) -> bool:
    if not document:
        return False
    if item.kind == "notes":
        return due_dates.notes_text(document) == item.written
    return any(entry.standard() == item.entry.standard() for entry in document.entries)


def _message(items: list[Due]) -> str:
    verb = "Renew" if all(item.action in ("renewed", "confirmed") for item in items) else "Expire"
    paragraphs = [f"{verb} {plural(len(items), 'memory entry', 'memory entries')}"]
    for action in EDITS:
        if lines := [item.written for item in items if item.action == action]:
            paragraphs.append(f"{action.title()}.\n" + partial_commit.quoted("\n".join(lines)))
    return "\n\n".join(paragraphs) + "\n"
