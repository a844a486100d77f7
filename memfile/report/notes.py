"""Run notes: shown, listed and closed."""

from typing import Any, NamedTuple

from memfile.display import mask, plural, shorten
from memfile.document import Document, Entry, Section
from memfile.document.fields import identify
from memfile.document.model import CLAIMS, DECISIONS, PLAN
from memfile.edit.gate import Answer
from memfile.edit.notes import is_done, notes_in
from memfile.project import Project, due_dates, open_notes
from memfile.report.answers import AnswerView
from memfile.report.terminal import say
from memfile.system.clock import today

_KINDS = {CLAIMS: "claim, needs a trusted source", DECISIONS: "decision"}


class NotesView(NamedTuple):
    project: Project
    document: Document

    def as_json(self) -> dict[str, Any]:
        notes = list(map(_note_json, self.document.entries_in(Section.NOTES)))
        return {**_summary(self.project, self.document), "notes": notes}

    def print_text(self) -> None:
        for line in mask(due_dates.notes_text(self.document)).splitlines():
            say((line, "bold" if line.startswith("#") else ""))


class TasksView(NamedTuple):
    project: Project
    documents: list[Document]

    def as_json(self) -> dict[str, Any]:
        return {"tasks": [_summary(self.project, document) for document in self.documents]}

    def print_text(self) -> None:
        for document in self.documents:
            task = _summary(self.project, document)
            about = f"  {task['done']} of {task['steps']} steps done, started {task['started']}"
            say((task["task"], "bold"), about, (f"  {task['path']}", "dim"))
        if not self.documents:
            say("No run notes are open.")


class ClosingView(NamedTuple):
    document: Document
    kept: list[Answer]
    offered: list[Entry]
    closed: bool
    dry_run: bool

    def as_json(self) -> dict[str, Any]:
        return {
            "closed": self.closed,
            "kept": [answer.as_json() for answer in self.kept],
            "offered": list(map(_note_json, self.offered)),
        }

    def print_text(self) -> None:
        for answer in self.kept:
            AnswerView(answer, self.dry_run).print_text()
        if not self.closed:
            say("The notes stay open.")
            return
        if self.offered:
            count = plural(len(self.offered), "note")
            say(f"Not kept: {count}. To keep one, `memfile add TEXT --source S`.")
        for note in self.offered:
            say(f"  {shorten(note.text, 200)}", (f"  ({_KINDS[note.part]})", "dim"))
        task = open_notes.task_of(self.document)
        verb = "Would close" if self.dry_run else "Closed"
        say(f'{verb} "{task}". ', (f"`memfile restore {identify(task)}` undoes that.", "dim"))


def show_offer(note: Entry) -> None:
    say(("Claim: " if note.part == CLAIMS else "Decision: ", "bold"), note.raw)


def _summary(project: Project, document: Document) -> dict[str, Any]:
    plan = notes_in(document, PLAN)
    header = document.notes_header
    return {
        "task": open_notes.task_of(document),
        "path": document.name,
        "started": header.values.get("started") if header else None,
        "idle_days": due_dates.notes_idle_days(project, document, today()),
        "steps": len(plan),
        "done": sum(map(is_done, plan)),
    }


def _note_json(note: Entry) -> dict[str, Any]:
    return {
        "id": note.id,
        "section": note.part,
        "text": note.text,
        "source": note.get("source") or None,
    }
