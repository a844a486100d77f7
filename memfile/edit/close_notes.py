"""Closing a task: keep what its notes taught, through the gate, then delete them."""

from memfile.document import Document, Entry, Section, sources
from memfile.document.model import CLAIMS, DECISIONS
from memfile.edit import locked_write
from memfile.edit.add import Request, add_fact
from memfile.edit.gate import Answer, Session
from memfile.edit.targets import Scope
from memfile.project import open_notes


def offers(document: Document) -> list[Entry]:
    """The notes that might outlive their task."""
    return [e for e in document.entries_in(Section.NOTES) if e.part in (DECISIONS, CLAIMS)]


def keep(
    session: Session, scope: Scope, document: Document, note: Entry, source: str | None
) -> Answer:
    """Make a fact of a decision, or of a claim that a trusted `source` confirms."""
    if note.part == DECISIONS:
        source = source or f"decided in task {open_notes.task_of(document)}"
    if not source or sources.is_outside(source, session.project.settings.trusted_sources):
        message = "A claim becomes a fact only with a trusted source: a file or a person."
        return Answer("refused", note.id, "untrusted-source", message)
    return add_fact(session, scope, Request(note.text, source))


def close(session: Session, document: Document) -> None:
    locked_write.rewrite(
        session.project, document.name, lambda r: r.remove_notes("closed"), dry_run=session.dry_run
    )
