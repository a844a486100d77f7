"""Bringing back a removed line, from the local copies or from git history."""

from collections.abc import Iterator
from contextlib import suppress

from memfile.display import shorten
from memfile.document import (
    Document,
    Entry,
    Kind,
    Revision,
    Section,
    lookup,
    parse,
    parts,
    placement,
)
from memfile.document.alignment import Alignment
from memfile.document.fields import identify
from memfile.document.parser import parse_past
from memfile.document.patch import patch
from memfile.edit import gate, locked_write, notes
from memfile.edit.gate import Answer, Session
from memfile.edit.targets import LASTING, Scope
from memfile.errors import MemfileError
from memfile.hosts import identity
from memfile.lint import change_policy
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.project import due_dates, protection, removed, store_paths
from memfile.project.generated import POINTER
from memfile.project.removed import Removed
from memfile.system.clock import today


def restorable(scope: Scope) -> list[Removed]:
    """The latest version of everything that was removed and is still gone, newest first."""
    if not all(copy.is_screened for copy in removed.copies(scope.project)):
        with suppress(OSError), locked_write.locked(scope.project):  # it may be read-only
            removed.drop_old_secrets(scope.project)
    return _still_gone(scope, with_history=True)


def _still_gone(scope: Scope, with_history: bool) -> list[Removed]:
    project = scope.project
    copies = [copy for copy in reversed(removed.copies(project)) if scope.owns(copy.path)]
    if with_history:
        copies += [*_from_git(scope), *_instructions_from_git(scope)]
        for name in scope.others():
            copies += [copy for copy in _from_git(scope.around(name)) if copy.path == name]
    paths = {copy.path for copy in copies}
    present = {path: _present(project.document(path)) for path in {*paths, *scope.files()}}
    # A fact that was archived is not gone.
    in_scope = set[str]().union(*(ids for path, ids in present.items() if scope.covers(path)))
    latest: dict[tuple[str, str], Removed] = {}
    for copy in copies:
        is_gone = copy.id not in (in_scope if scope.covers(copy.path) else present[copy.path])
        if is_gone or _was_moved_out_of(copy, present[copy.path]):
            latest.setdefault(("" if scope.covers(copy.path) else copy.path, copy.id), copy)
    return list(latest.values())


def _was_moved_out_of(copy: Removed, present: set[str]) -> bool:
    """Whether this is a file as it was before `import --move`, and lines of it are missing."""
    if copy.reason != "moved" or not copy.is_whole:
        return False
    return any(entry.id not in present for entry in _as_document(copy).entries)


def _as_document(copy: Removed) -> Document:
    return parse("\n".join(copy.lines) + "\n", copy.path)


def _present(document: Document | None) -> set[str]:
    if not document:
        return set()
    # Release 0.1.0 kept text outside entries line by line.
    lines = (line for text in parts.texts(document).values() for line in text.split("\n"))
    entries = filter(None, (*document.entries, document.notes_header))
    return {*(entry.id for entry in entries), *map(identify, (document.name, *lines))}


def _from_git(scope: Scope) -> Iterator[Removed]:
    left_on: dict[str, str] = {}
    for version, old in scope.committed():
        day = left_on.get(old.name) or str(today())
        for entry in old.entries_in(*LASTING):
            lines = old.lines_of(entry)
            yield Removed(old.name, day, entry.section or "", entry.text, lines, "in git")
        left_on[old.name] = str(version.day)


def _instructions_from_git(scope: Scope) -> Iterator[Removed]:
    project, repo = scope.project, scope.project.repo
    if not repo or scope.owner is not None:
        return
    for name in project.covered_instructions():
        day, seen = str(today()), _present(project.document(name))
        for version in repo.versions(name):
            old = parse_past(repo.content(version), name)
            for entry in old.entries:
                if entry.id not in seen and not entry.section:
                    seen.add(entry.id)
                    yield removed.copy_of(name, removed.removal_of(old, entry, "in git"), day)
            day = str(version.day)


def restore_entry(session: Session, scope: Scope, query: str) -> Answer:
    nearby = _still_gone(scope, with_history=False)
    is_certain = any(copy.id == query for copy in nearby)
    copy = _named(nearby if is_certain else _still_gone(scope, with_history=True), query)
    is_instruction = _is_instruction(session, copy)
    if copy.section in (Section.RULES, "") and not is_instruction:
        identity.require_person("restore a rule or policy", session.agent)
    is_file = copy.is_whole and protection.is_markdown(copy.path)
    if not (copy.section or is_file or is_instruction):
        message = f"This has no section to go back to; put it into {copy.path} by hand."
        return Answer("refused", copy.id, None, message, details=copy.lines)

    def edit(revision: Revision) -> Answer:
        _put_back(revision, copy)
        before = CheckedFile(LintRun(session.project), revision.document)
        file = CheckedFile(before.run, revision.result())
        if session.agent:  # a person gets the line back whatever lint thinks of it
            gate.check_draft(revision, file, waived=gate.any_warning)
        brought = change_policy.judge([before], file).brought
        remarks = [f"{finding.severity} {finding.rule}: {finding.message}" for finding in brought]
        if any(due_dates.is_expired(e, file.settings, file.today) for e in copy.entries()):
            renewal = f"confirm {copy.id}" if copy.section == Section.FACTS else "promote"
            remarks.append(f"It is overdue, and will expire again without `memfile {renewal}`.")
        message = f'Restored "{shorten(copy.text)}" to {copy.path}.'
        if _is_rejected_file(copy):
            message = f"Restored all of {copy.path}."
        elif copy.reason == "moved" and copy.is_whole:
            message = f"Restored the lines that were taken out of {copy.path}."
        return Answer("restored", copy.id, None, message, details=remarks)

    is_stored = session.project.is_store(copy.path) and not copy.is_whole
    blank = store_paths.blank(copy.path, scope.owner) if is_stored else None
    return notes.write(session, copy.path, edit, "" if copy.is_whole else blank)


def _named(copies: list[Removed], query: str) -> Removed:
    """The copy with this id or text, or else the rejected file that has such a line."""
    if not lookup.matches(copies, query):
        files = filter(_is_rejected_file, copies)
        holders = [copy for copy in files if lookup.matches(_as_document(copy).entries, query)]
        if len(holders) == 1:
            return holders[0]
        if holders:
            paths = ", ".join(copy.path for copy in holders)
            raise MemfileError(f'"{shorten(query)}" was in {paths}; restore one by its path.')
    return lookup.only(copies, query, "removed entry")


def _is_rejected_file(copy: Removed) -> bool:
    is_file = copy.text == copy.path and protection.is_markdown(copy.path)
    return is_file and copy.reason == "rejected"


def _is_instruction(session: Session, copy: Removed) -> bool:
    if copy.section or copy.is_whole or not protection.is_markdown(copy.path):
        return False
    document = session.project.document(copy.path)
    return document is not None and document.kind is Kind.FREE_FORM


def _put_back(revision: Revision, copy: Removed) -> None:
    has_notes = bool(revision.document.notes_header)
    if copy.section == Section.NOTES and has_notes == copy.is_whole:
        cause = "has other run notes; close them" if has_notes else "has no run notes; restore them"
        raise MemfileError(f"{copy.path} {cause} first.")
    if copy.is_whole and not copy.section and revision.document.lines:
        revision.become(_before_move(revision.document, copy), [])
    elif copy.is_whole:
        revision.add_notes(copy.lines)
    elif not copy.section:
        _put_back_instruction(revision, copy)
    else:
        part = next((entry.part for entry in copy.entries()), "")
        revision.add(Section(copy.section), copy.lines, part, copy.group)


def _before_move(document: Document, copy: Removed) -> Document:
    """The file with its moved lines back, and with whatever was written in it since."""
    if set(document.text.splitlines()) <= {"", POINTER, *copy.lines}:
        text = "".join(line + document.newline for line in copy.lines)
        return parse(text, document.name, document.encoding)
    alignment = Alignment(document, _as_document(copy))
    pointers = [entry for entry in document.entries if entry.text == POINTER]
    drop = [entry for entry in pointers if entry not in alignment.forward]
    return patch(alignment, drop, [step.entry for step in alignment.steps() if not step.old])


def _put_back_instruction(revision: Revision, copy: Removed) -> None:
    """After the entry that it followed, or else at the end of what its heading has."""
    document = revision.document
    under = [entry for entry in document.entries if placement.heading_below(entry) == copy.group]
    if copy.group and not under:
        heading = copy.group[-1]
        raise MemfileError(f'{copy.path} has lost the heading "{heading}"; restore that first.')
    above = next((entry for entry in under if entry.id == copy.above), None)
    if not above and copy.lead:
        above = next((entry for entry in under if entry.id == copy.lead), None)
        if not above:
            raise MemfileError(
                f"{copy.path} has lost the line that introduces this one; "
                f"run `memfile restore {copy.lead}` first."
            )
    if not above and under and (copy.above or copy.group):
        above = under[-1]
    after = above.end if above else 0
    below = next((entry for entry in document.entries if entry.line > after), None)
    kind = _as_document(copy).entries[0].kind

    def gap(neighbour: Entry | None) -> list[str]:
        is_one_list = neighbour and neighbour.kind == kind and kind in ("item", "row")
        return [""] if neighbour and not is_one_list else []

    if below and not gap(below) and gap(above):  # it heads the list below
        revision.insert(below.line - 1, copy.lines)
    elif below and below.line == after + 1:
        revision.insert(after, [*gap(above), *copy.lines, *gap(below)])
    else:
        revision.insert(after, [*gap(above), *copy.lines])
