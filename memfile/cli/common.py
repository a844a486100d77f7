"""What the commands that go through the gate have in common."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NoReturn

from typer import Exit

from memfile.cli.fast_path import project_for
from memfile.display import masked, shorten
from memfile.edit.gate import Answer, Session
from memfile.edit.targets import Scope
from memfile.errors import MemfileError
from memfile.hosts import identity
from memfile.report.terminal import say, say_json

_COLOURS = {"conflict": "bold yellow", "claimed": "bold yellow", "refused": "bold red"}


def open_session(file: Path | None, dry_run: bool = False) -> Session:
    return Session(project_for([file] if file else []), identity.caller(), dry_run)


def open_scope(
    session: Session, file: Path | None, owner: str | None = None, optional: bool = False
) -> Scope:
    """The memory file and the store to work in. If `optional`, there need be no memory file."""
    try:
        return Scope(session.project, session.project.choose(file), owner)
    except MemfileError:
        if not (optional or owner is not None):
            raise
        return Scope(session.project, None, owner)


def print_answer(session: Session, answer: Answer) -> None:
    label = answer.outcome + (f" ({answer.rule})" if answer.rule and not answer.ok else "")
    note = ("  (dry run: nothing was written)" if session.dry_run and answer.ok else "", "dim")
    entry = (f" {answer.id}" if answer.id else "", "cyan")
    say((label, _COLOURS.get(answer.outcome, "bold green")), entry, f": {answer.message}", note)
    for detail in answer.details:
        say(f"  {detail}")
    for other in answer.candidates if answer.outcome == "conflict" else ():
        say(
            (f"  {other.id}", "cyan"),
            f"  {shorten(other.text, 100)}",
            (f"  {other.path}:{other.line}", "dim"),
        )


def conclude(session: Session, answer: Answer, output: str) -> NoReturn:
    if output == "json":
        say_json(answer.as_json())
    else:
        print_answer(session, answer)
    raise Exit(int(not answer.ok))


def conclude_each(session: Session, answers: Iterable[Answer], output: str) -> NoReturn:
    """Print answers as they come; in JSON, one a line."""
    failed = False
    for answer in answers:
        failed |= not answer.ok
        if output == "json":
            print(json.dumps(masked(answer.as_json())), flush=True)
        else:
            print_answer(session, answer)
    raise Exit(int(failed))
