"""`memfile notes`"""

from typing import Annotated, Literal

import typer
from typer import Argument, Exit, Option

from memfile.cli import options, prompt
from memfile.cli.common import conclude, open_scope, open_session, print_answer
from memfile.detect.safety.secrets import mask
from memfile.display import plural, shorten
from memfile.document import Document, Entry, Section, lookup
from memfile.document.model import CLAIMS, PLAN
from memfile.edit import close_notes
from memfile.edit import notes as gate
from memfile.edit.gate import Answer, Session
from memfile.edit.targets import Scope
from memfile.project import due_dates, open_notes
from memfile.report.terminal import is_interactive, say, say_json
from memfile.system.clock import today

app = typer.Typer(
    no_args_is_help=True,
    help="Keep throwaway notes for one task, outside git.\n\n"
    'Example: memfile notes start "fix checkout"',
)
TaskName = Annotated[
    str | None, Argument(metavar="[TASK]", help="Which, if several are open.", show_default=False)
]


@app.command()
def start(
    task: Annotated[str, Argument(help="A short name for the task.")],
    goal: Annotated[str | None, Option(help="What done looks like.", show_default=False)] = None,
    dry_run: options.DryRun = False,
    output: options.Format = "text",
) -> None:
    """Open run notes for a task.

    Example: memfile notes start "fix checkout" --goal "Orders over 100 items go through"
    """
    session = open_session(None, dry_run)
    conclude(session, gate.start(session, task, goal), output)


@app.command()
def add(
    text: Annotated[str, Argument(help="The note.")],
    section: Annotated[
        Literal["goal", "plan", "decision", "problem", "artifact", "claim", "next"] | None,
        Option(
            "--section", "-s", help="Default: decision, or claim with --source.", show_default=False
        ),
    ] = None,
    source: Annotated[str | None, Option(help="Where a claim is from.", show_default=False)] = None,
    task: options.Task = None,
    file: options.File = None,
    dry_run: options.DryRun = False,
    output: options.Format = "text",
) -> None:
    """Add a note. A new next step replaces the old one.

    Example: memfile notes add "Reproduce with a large cart" --section plan
    """
    session = open_session(file, dry_run)
    memory = open_scope(session, file, optional=True).memory
    part = gate.PARTS[section or ("claim" if source else "decision")]
    conclude(session, gate.add(session, memory, part, text, source, task), output)


@app.command()
def done(
    step: Annotated[str, Argument(help="A plan item's number, or a piece of its text.")],
    evidence: Annotated[str, Option(metavar="TEXT", help="What shows that it is done.")],
    task: options.Task = None,
    file: options.File = None,
    dry_run: options.DryRun = False,
    output: options.Format = "text",
) -> None:
    """Tick a plan item.

    Example: memfile notes done 1 --evidence "test_large_cart fails"
    """
    session = open_session(file, dry_run)
    memory = open_scope(session, file, optional=True).memory
    conclude(session, gate.done(session, memory, step, evidence, task), output)


@app.command()
def show(
    name: TaskName = None,
    task: options.Task = None,
    file: options.File = None,
    output: options.Format = "text",
) -> None:
    """Print a task's notes.

    Example: memfile notes show
    """
    session = open_session(file)
    document = open_notes.pick(
        gate.opened(session, open_scope(session, file, optional=True).memory), name or task
    )
    if output == "json":
        entries = list(map(_note_json, document.entries_in(Section.NOTES)))
        say_json({"version": 1, **_summary(session, document), "notes": entries})
        return
    for line in mask(due_dates.notes_text(document)).splitlines():
        say((line, "bold" if line.startswith("#") else ""))


@app.command("list")
def list_notes(file: options.File = None, output: options.Format = "text") -> None:
    """List the open tasks.

    Example: memfile notes list
    """
    session = open_session(file)
    opened = gate.opened(session, open_scope(session, file, optional=True).memory)
    rows = [_summary(session, document) for document in opened]
    if output == "json":
        say_json({"version": 1, "tasks": rows})
        return
    for row in rows:
        about = f"  {row['done']} of {row['steps']} steps done, started {row['started']}"
        say((str(row["task"]), "bold"), about, (f"  {row['path']}", "dim"))
    if not rows:
        say("No run notes are open.")


@app.command()
def close(
    name: TaskName = None,
    keep: Annotated[
        list[str] | None,
        Option(metavar="ID", help="Make a fact of this decision or claim.", show_default=False),
    ] = None,
    source: Annotated[
        str | None, Option(help="The trusted source for what is kept.", show_default=False)
    ] = None,
    task: options.Task = None,
    file: options.File = None,
    dry_run: options.DryRun = False,
    output: options.Format = "text",
) -> None:
    """Offer the decisions and claims as facts, then delete the notes.

    If the gate turns away something given with --keep, the notes stay.

    Example: memfile notes close --keep "rate limit" --source src/limits.py:8
    """
    session = open_session(file, dry_run)
    scope = open_scope(session, file, optional=True)
    document = open_notes.pick(gate.opened(session, scope.memory), name or task)
    offers = close_notes.offers(document)
    if not keep and output == "text" and is_interactive() and not session.agent:
        _ask(session, scope, document, offers)
        answers, offers = [], []
    else:
        chosen = [lookup.only(offers, query, "decision or claim") for query in keep or ()]
        answers = [close_notes.keep(session, scope, document, note, source) for note in chosen]
        offers = [note for note in offers if note not in chosen]
    closed = all(answer.ok for answer in answers)
    if closed:
        close_notes.close(session, document)
    if output == "json":
        kept, offered = [a.as_json() for a in answers], list(map(_note_json, offers))
        say_json({"version": 1, "closed": closed, "kept": kept, "offered": offered})
    else:
        _report_close(session, document, answers, offers, closed)
    raise Exit(int(not closed))


def _ask(session: Session, scope: Scope, document: Document, offers: list[Entry]) -> None:
    for note in offers:
        say((f"{'Claim' if note.part == CLAIMS else 'Decision'}: ", "bold"), note.raw)
        answer = prompt.choose("Keep it as a fact?", "yes", "no")
        if answer == prompt.QUIT:
            say("The notes stay open.")
            raise Exit(1)
        if answer == "yes":
            needed = "a file or a person that confirms it" if note.part == CLAIMS else "this task"
            source = prompt.ask(f"Source [{needed}]:") or None
            print_answer(session, close_notes.keep(session, scope, document, note, source))


def _report_close(
    session: Session, document: Document, answers: list[Answer], offers: list[Entry], closed: bool
) -> None:
    for answer in answers:
        print_answer(session, answer)
    if not closed:
        say("The notes stay open.")
        return
    if offers:
        say(f"Not kept: {plural(len(offers), 'note')}. To keep one, `memfile add TEXT --source S`.")
    for note in offers:
        kind = "claim, needs a trusted source" if note.part == CLAIMS else "decision"
        say(f"  {shorten(note.text, 200)}", (f"  ({kind})", "dim"))
    header = document.notes_header
    verb, undo = "Would close" if session.dry_run else "Closed", header.id if header else ""
    say(
        f'{verb} "{open_notes.task_of(document)}". ',
        (f"`memfile restore {undo}` undoes that.", "dim"),
    )


def _summary(session: Session, document: Document) -> dict[str, object]:
    plan = [entry for entry in document.entries_in(Section.NOTES) if entry.part == PLAN]
    header = document.notes_header
    return {
        "task": open_notes.task_of(document),
        "path": document.name,
        "started": header.values.get("started") if header else None,
        "idle_days": due_dates.notes_idle_days(session.project, document, today()),
        "steps": len(plan),
        "done": sum(map(gate.is_done, plan)),
    }


def _note_json(note: Entry) -> dict[str, object]:
    return {
        "id": note.id,
        "section": note.part,
        "text": note.text,
        "source": note.get("source") or None,
    }
