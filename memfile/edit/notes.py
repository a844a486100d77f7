"""Writing run notes, and closing them."""

import os
import re
from collections.abc import Callable
from datetime import date, datetime, time

from memfile.document import Document, Entry, Revision, Section, fields, lookup, parse
from memfile.document.model import CLAIMS, NOTE_PARTS, PLAN
from memfile.edit import gate, locked_write
from memfile.edit.gate import Answer, Session
from memfile.errors import MemfileError
from memfile.lint.checked_file import CheckedFile
from memfile.project import open_notes
from memfile.system import template
from memfile.system.clock import today

_SHORT_NAMES = ("goal", "plan", "decision", "problem", "artifact", "claim", "next")
PARTS = dict(zip(_SHORT_NAMES, NOTE_PARTS, strict=True))
_LONGEST = 600
_MOST_LINES = 5


def opened(session: Session, memory: str | None) -> list[Document]:
    project = session.project
    return open_notes.open_notes(project, project.document(memory) if memory else None)


def notes_in(document: Document, *parts: str) -> list[Entry]:
    return [entry for entry in document.entries_in(Section.NOTES) if entry.part in parts]


def start(session: Session, task: str, goal: str | None = None) -> Answer:
    def edit(revision: Revision) -> Answer:
        if revision.document.lines:
            return Answer("noted", None, None, f"These run notes are open already, in {name}.")
        heading, text = f"## {PARTS['goal']}\n", _blank(task)
        if goal:
            text = text.replace(heading, f"{heading}- {_short(goal)}\n")
        revision.insert(0, text.splitlines())
        draft = CheckedFile.alone(session.project, revision.result())
        gate.check_draft(revision, draft, waived=gate.any_warning)
        return Answer("noted", None, None, f"Started run notes in {name}.")

    with locked_write.locked(session.project, session.dry_run):
        name = open_notes.file_for(session.project, task)
        return write(session, name, edit, blank="")


def _blank(task: str) -> str:
    title = gate.one_line(task, "task's name")
    text = template.render("notes.md", task=title, today=str(today()))
    header = parse(text).notes_header
    if not header or header.text != title or header.is_placeholder:
        raise gate.refuse("bad-structure", "Leave brackets and field names out of a task's name.")
    return text


def add(
    session: Session, memory: str | None, part: str, text: str, source: str | None, task: str | None
) -> Answer:
    """Add to one part of open notes. The next step replaces the one before."""
    if source and part != CLAIMS:
        raise MemfileError("Only a claim takes a source.")
    return _note(session, open_notes.pick(opened(session, memory), task).name, part, text, source)


def claim(session: Session, memory: str | None, text: str, source: str, task: str | None) -> Answer:
    """Record outside content, in notes that are started if none are open."""
    with locked_write.locked(session.project, session.dry_run):
        if found := open_notes.matching(opened(session, memory), task):
            return _note(session, open_notes.pick(found, task).name, CLAIMS, text, source)
        task = task or open_notes.STRAY_CLAIMS
        return _note(
            session, open_notes.file_for(session.project, task), CLAIMS, text, source, _blank(task)
        )


def _note(
    session: Session, name: str, part: str, text: str, source: str | None, blank: str | None = None
) -> Answer:
    def edit(revision: Revision) -> Answer:
        wording = _short(text).removeprefix("[ ] ")
        if part == PLAN:
            wording = f"[ ] {wording}"
        line = f"- {wording}"
        if part == CLAIMS:
            if not (source and source.strip()):
                raise gate.refuse("missing-field", "A claim needs a source; give --source.")
            line += f" · {_short(source)} · {fields.NOT_CONFIRMED}"
        for entry in notes_in(revision.document, part):
            if part == PARTS["next"] or revision.document.lines_of(entry) == [line]:
                revision.set_lines(entry.line, entry.end, ())
        revision.add(Section.NOTES, [line], part)
        entry = _vetted(session, revision, line, wording)
        if part != CLAIMS:
            return Answer("noted", entry.id, None, f'Noted under "{part}" in {name}.')
        message = f"Outside content is not a fact: kept as an unconfirmed claim in {name}."
        return Answer("claimed", entry.id, "untrusted-source", message)

    return write(session, name, edit, blank)


def done(
    session: Session, memory: str | None, step: str, evidence: str, task: str | None
) -> Answer:
    """Tick a plan item, named by its number, id or text."""

    def edit(revision: Revision) -> Answer:
        plan = notes_in(revision.document, PLAN)
        if step.isdecimal() and 0 < int(step) <= len(plan):
            item = plan[int(step) - 1]
        else:
            item = lookup.only(plan, step, "plan item")
        bare = re.sub(r"^\[[ xX]\] *| · evidence: .*", "", item.text)
        wording = f"[x] {bare} · evidence: {_short(evidence)}"
        revision.set_lines(item.line, item.end, [f"- {wording}"])
        entry = _vetted(session, revision, f"- {wording}", wording)
        left = sum(other is not item and not is_done(other) for other in plan)
        return Answer("noted", entry.id, None, f"Ticked; {left} of {len(plan)} left to do.")

    return write(session, open_notes.pick(opened(session, memory), task).name, edit)


def close(session: Session, document: Document) -> None:
    locked_write.rewrite(
        session.project, document.name, lambda r: r.remove_notes("closed"), dry_run=session.dry_run
    )


def is_done(item: Entry) -> bool:
    return item.text.lower().startswith("[x]")


def _short(text: str) -> str:
    if len(text) > _LONGEST or len(text.strip().splitlines()) > _MOST_LINES:
        raise gate.refuse(
            None, "This is a payload, not a note: save it to a file and note the path."
        )
    if not text.strip():
        raise gate.refuse("bad-structure", "The text is empty.")
    return gate.one_line(fields.squeeze(text))


def _vetted(session: Session, revision: Revision, line: str, text: str) -> Entry:
    file, entry = gate.read_back(session.project, revision, Section.NOTES, line, text)
    gate.check_draft(revision, file, waived=gate.any_warning)
    return entry


def write(
    session: Session, name: str, edit: Callable[[Revision], Answer], blank: str | None = None
) -> Answer:
    """Idle time is read from a notes file's date, so that is made to follow MEMFILE_TODAY."""
    answer = session.write(name, edit, blank)
    written = answer.ok and not session.dry_run and session.project.is_notes(name)
    if written and today() != date.today():
        noon = datetime.combine(today(), time(12)).timestamp()
        os.utime(session.project.root / name, (noon, noon))
    return answer
