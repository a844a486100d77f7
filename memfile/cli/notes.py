"""`memfile notes`"""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Exit, Option

from memfile.cli import options
from memfile.cli.common import conclude, open_session
from memfile.display import mask, plural, shorten
from memfile.document import Document, Entry, Section, lookup, sources
from memfile.document.fields import identify
from memfile.document.model import CLAIMS, DECISIONS, PLAN
from memfile.edit import notes
from memfile.edit.add import Request, add_fact
from memfile.edit.gate import Answer, Session
from memfile.edit.targets import Scope
from memfile.project import Project, due_dates, open_notes
from memfile.report.answers import AnswerView
from memfile.report.terminal import QUIT, ask, choose, is_interactive, say, say_result
from memfile.system.clock import today

app = typer.Typer(
    no_args_is_help=True,
    help="Keep throwaway notes for one task, outside git.\n\n"
    'Example: memfile notes start "fix checkout"',
)
TaskName = Annotated[str | None, Argument(metavar="[TASK]", help="Which, if several are open.")]


@app.command()
def start(
    task: Annotated[str, Argument(help="A short name for the task.")],
    goal: Annotated[str | None, Option(help="What done looks like.")] = None,
    dry_run: options.DryRun = False,
    output: options.Format = "text",
) -> None:
    """Open run notes for a task.

    Example: memfile notes start "fix checkout" --goal "Large orders go through"
    """
    session = open_session(None, dry_run)
    conclude(session, notes.start(session, task, goal), output)


@app.command()
def add(
    text: Annotated[str, Argument(help="The note.")],
    section: Annotated[
        Literal["goal", "plan", "decision", "problem", "artifact", "claim", "next"] | None,
        Option(
            "--section",
            "-s",
            metavar="NAME",
            help="goal, plan, decision, problem, artifact, claim or next. "
            "Default: decision, or claim with --source.",
        ),
    ] = None,
    source: Annotated[str | None, Option(help="Where a claim is from.")] = None,
    task: options.Task = None,
    file: options.File = None,
    dry_run: options.DryRun = False,
    output: options.Format = "text",
) -> None:
    """Add a note. A new next step replaces the old one.

    Example: memfile notes add "Reproduce with a large cart" --section plan
    """
    session = open_session(file, dry_run)
    memory = _memory_file(session, file)
    part = notes.PARTS[section or ("claim" if source else "decision")]
    conclude(session, notes.add(session, memory, part, text, source, task), output)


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
    memory = _memory_file(session, file)
    conclude(session, notes.done(session, memory, step, evidence, task), output)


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
    document = open_notes.pick(notes.opened(session, _memory_file(session, file)), name or task)
    if output == "json":
        found = list(map(_note_json, document.entries_in(Section.NOTES)))
        say_result(**_summary(session.project, document), notes=found)
    else:
        for line in mask(due_dates.notes_text(document)).splitlines():
            say((line, "bold" if line.startswith("#") else ""))


@app.command("list")
def list_notes(file: options.File = None, output: options.Format = "text") -> None:
    """List the open tasks.

    Example: memfile notes list
    """
    session = open_session(file)
    opened = notes.opened(session, _memory_file(session, file))
    tasks = [_summary(session.project, document) for document in opened]
    if output == "json":
        say_result(tasks=tasks)
    elif not tasks:
        say("No run notes are open.")
    else:
        for task in tasks:
            say("{task}  {done} of {steps} steps done, started {started}  {path}".format(**task))


@app.command()
def close(
    name: TaskName = None,
    keep: Annotated[
        list[str] | None, Option(metavar="ID", help="Make a fact of this decision or claim.")
    ] = None,
    source: Annotated[str | None, Option(help="The trusted source for what is kept.")] = None,
    task: options.Task = None,
    file: options.File = None,
    dry_run: options.DryRun = False,
    output: options.Format = "text",
) -> None:
    """Offer the decisions and claims as facts, then delete the notes.

    If something given with --keep is refused, the notes stay.

    Example: memfile notes close --keep "rate limit" --source src/limits.py:8
    """
    session = open_session(file, dry_run)
    scope = Scope.nearest(session.project, file, optional=True)
    document = open_notes.pick(notes.opened(session, scope.memory), name or task)
    offers = notes.notes_in(document, DECISIONS, CLAIMS)
    answers, has_quit = [], False
    if not keep and output == "text" and is_interactive() and not session.agent:
        has_quit = not _ask(session, scope, document, offers)
        offers = []
    else:
        chosen = [lookup.only(offers, query, "decision or claim") for query in keep or ()]
        answers = [_keep(session, scope, document, note, source) for note in chosen]
        offers = [note for note in offers if note not in chosen]
    closed = not has_quit and all(answer.ok for answer in answers)
    if closed:
        notes.close(session, document)
    if output == "json":
        kept = [answer.as_json() for answer in answers]
        say_result(closed=closed, kept=kept, offered=list(map(_note_json, offers)))
    else:
        for answer in answers:
            AnswerView(answer, dry_run).print_text()
        if closed:
            _print_closed(open_notes.task_of(document), offers, dry_run)
        else:
            say("The notes stay open.")
    raise Exit(int(not closed))


def _memory_file(session: Session, file: Path | None) -> str | None:
    """Run notes need none, but may stand at the end of one."""
    return Scope.nearest(session.project, file, optional=True).memory


def _keep(
    session: Session, scope: Scope, document: Document, note: Entry, source: str | None
) -> Answer:
    """Make a fact of a decision, or of a claim that a trusted `source` confirms."""
    if note.part == DECISIONS:
        source = source or f"decided in task {open_notes.task_of(document)}"
    if not source or sources.is_outside(source, session.project.settings.trusted_sources):
        message = "A claim becomes a fact only with a trusted source: a file or a person."
        return Answer("refused", note.id, "untrusted-source", message)
    return add_fact(session, scope, Request(note.text, source))


def _ask(session: Session, scope: Scope, document: Document, offers: list[Entry]) -> bool:
    """Offer each note as a fact. False if the person quit."""
    for note in offers:
        say(("Claim: " if note.part == CLAIMS else "Decision: ", "bold"), note.raw)
        choice = choose("Keep it as a fact?", "yes", "no")
        if choice == QUIT:
            return False
        if choice == "yes":
            needed = "a file or a person that confirms it" if note.part == CLAIMS else "this task"
            source = ask(f"Source [{needed}]:") or None
            answer = _keep(session, scope, document, note, source)
            AnswerView(answer, session.dry_run).print_text()
    return True


def _print_closed(task: str, left: list[Entry], dry_run: bool) -> None:
    if left:
        say(f"Not kept: {plural(len(left), 'note')}. To keep one, `memfile add TEXT --source S`.")
    for note in left:
        kind = "claim, needs a trusted source" if note.part == CLAIMS else "decision"
        say(f"  {shorten(note.text, 200)}", (f"  ({kind})", "dim"))
    verb = "Would close" if dry_run else "Closed"
    say(f'{verb} "{task}". ', (f"`memfile restore {identify(task)}` undoes that.", "dim"))


def _summary(project: Project, document: Document) -> dict[str, Any]:
    plan = notes.notes_in(document, PLAN)
    header = document.notes_header
    return {
        "task": open_notes.task_of(document),
        "path": document.name,
        "started": header.values.get("started") if header else None,
        "idle_days": due_dates.notes_idle_days(project, document, today()),
        "steps": len(plan),
        "done": sum(map(notes.is_done, plan)),
    }


def _note_json(note: Entry) -> dict[str, Any]:
    return {
        "id": note.id,
        "section": note.part,
        "text": note.text,
        "source": note.get("source") or None,
    }
