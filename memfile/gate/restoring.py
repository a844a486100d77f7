"""Bringing back a removed line, from the local copies or from git history."""

from collections.abc import Iterator
from contextlib import suppress

from memfile import agents, aging, lookup, removed
from memfile.clock import today
from memfile.document import Document, Revision, Section, parse_bytes
from memfile.errors import MemfileError
from memfile.gate import notes, vet
from memfile.gate.scope import LASTING, Scope
from memfile.gate.vet import Answer, Session
from memfile.project import Project
from memfile.removed import Removed
from memfile.rules import Page, Survey
from memfile.store import layout
from memfile.terminal import shorten


def restorable(scope: Scope, with_history: bool = True) -> list[Removed]:
    """The latest version of everything that was removed and is still gone, newest first."""
    project = scope.project
    copies = [c for c in reversed(removed.copies(project)) if c.section and _is_ours(scope, c.path)]
    if with_history:
        copies += [copy for name in scope.files() for copy in _from_git(project, name)]
    present = {path: _present(project.document(path)) for path in {c.path for c in copies}}
    latest: dict[tuple[str, str], Removed] = {}
    for copy in copies:
        if copy.id not in present[copy.path]:
            latest.setdefault((copy.path, copy.id), copy)
    return list(latest.values())


def _is_ours(scope: Scope, path: str) -> bool:
    """An owner's lines come back only for that owner; all others are the project's."""
    is_projects = scope.owner is None and not scope.project.is_store(path)
    return scope.covers(path) or (is_projects and not scope.project.is_outside(path))


def _present(document: Document | None) -> set[str]:
    header = [document.notes_header] if document and document.notes_header else []
    return {entry.id for entry in (*document.entries, *header)} if document else set()


def _from_git(project: Project, name: str) -> Iterator[Removed]:
    repo, left_on = project.repo, str(today())
    if not repo or project.is_outside(name):
        return
    for version in repo.versions(name):
        with suppress(MemfileError):
            old = parse_bytes(repo.content(version), name)
            for entry in old.entries_in(*LASTING):
                yield Removed(
                    name, entry.section or "", entry.text, old.lines_of(entry), "in git", left_on
                )
        left_on = str(version.day)


def restore(session: Session, scope: Scope, query: str) -> Answer:
    nearby = restorable(scope, with_history=False)
    is_certain = any(copy.id == query for copy in nearby)
    copy = lookup.only(nearby if is_certain else restorable(scope), query, "removed entry")
    section = Section(copy.section)
    if section is Section.RULES:
        agents.require_person("restore a rule", session.agent)

    def edit(revision: Revision) -> Answer:
        is_whole_notes = section is Section.NOTES and len(copy.lines) > 1
        if is_whole_notes and revision.document.notes_header:
            raise MemfileError(f"{copy.path} has other run notes now; close those first.")
        if is_whole_notes:
            revision.add_notes(copy.lines)
        else:
            revision.add(section, copy.lines, copy.entries()[0].part)
        draft = revision.result()
        back = [entry for entry in draft.entries if entry.id == copy.id]
        if session.agent:  # a person gets the line back whatever lint thinks of it
            page = Page(Survey(session.project), draft, focus=back)
            vet.vet(revision, page, waived=vet.any_warning)
        message = f'Restored "{shorten(copy.text)}" to {copy.path}.'
        if back and aging.is_expired(back[0], session.project.settings, today()):
            renewal = (
                f"`memfile confirm {copy.id}`" if section is Section.FACTS else "`memfile promote`"
            )
            message += f" It is overdue: the next expire removes it, unless {renewal} comes first."
        return Answer("restored", copy.id, None, message)

    project = session.project
    blank = layout.blank(copy.path, scope.owner) if project.is_store(copy.path) else None
    return notes.write(session, copy.path, edit, "" if project.is_notes(copy.path) else blank)
