"""What the commands that write to memory have in common."""

from collections.abc import Iterable
from pathlib import Path
from typing import NoReturn

from typer import Exit

from memfile.cli import project_for
from memfile.edit.gate import Answer, Session
from memfile.edit.targets import Scope
from memfile.hosts import identity
from memfile.report.answers import AnswerView
from memfile.report.terminal import emit


def open_session(file: Path | None, dry_run: bool = False) -> Session:
    return Session(project_for([file] if file else []), identity.caller(), dry_run)


def open_scope(
    session: Session, file: Path | None, owner: str | None = None, optional: bool = False
) -> Scope:
    return Scope.nearest(session.project, file, owner, optional)


def conclude(session: Session, answer: Answer, output: str) -> NoReturn:
    emit(AnswerView(answer, session.dry_run), output)
    raise Exit(int(not answer.ok))


def conclude_each(session: Session, answers: Iterable[Answer], output: str) -> NoReturn:
    """Print answers as they come; in JSON, one a line."""
    failed = False
    for answer in answers:
        failed |= not answer.ok
        emit(AnswerView(answer, session.dry_run), output, one_line=True)
    raise Exit(int(failed))
