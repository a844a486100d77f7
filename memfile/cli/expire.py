"""`memfile expire` and `memfile restore`"""

from collections.abc import Iterator
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from memfile.cli import options, prompt
from memfile.cli.common import conclude, open_scope, open_session
from memfile.document import Revision
from memfile.drift import Drift
from memfile.edit.confirm import renew
from memfile.edit.expire import Action, Due, carry_out, find_due
from memfile.edit.gate import Session, TurnedAway
from memfile.edit.restore import restorable, restore_entry
from memfile.report.answers import RestorableView
from memfile.report.expiry import ExpiryView, show_due, tell_not_committed
from memfile.report.output import emit

_ACTIONS: dict[str, Action] = {"confirm": "confirmed", "remove": "removed"}


def expire(
    check: Annotated[
        bool, Option("--check", help="Change nothing; exit 1 if anything is overdue.")
    ] = False,
    interactive: Annotated[
        bool, Option("--interactive", "-i", help="Ask of each: is it still true?")
    ] = False,
    renew_unchanged: Annotated[
        bool,
        Option(
            "--renew-unchanged", help="Move the review date of a fact whose source is unchanged."
        ),
    ] = False,
    commit: Annotated[bool, Option("--commit", help="Commit these edits, and no others.")] = False,
    output: Annotated[
        Literal["text", "json", "markdown"], Option("--format", help="How to print the result.")
    ] = "text",
    file: options.OnlyFile = None,
    dry_run: options.DryRun = False,
) -> None:
    """Remove overdue facts, old proposals and idle run notes.

    Example: memfile expire --dry-run
    """
    session = open_session(file, dry_run or check)
    project = session.project
    if interactive:
        prompt.require_terminal("`expire --interactive`")
    if commit and not session.dry_run:
        from memfile.git.commits import check_ready

        check_ready(project.require_repo("`expire --commit`"))
    names = [project.choose(file)] if file else project.require_files()
    found = find_due(project, names, renew_unchanged)
    if interactive:
        found = found._replace(due=list(_ask(session, found.due)))
    result = carry_out(session, found, commit)
    emit(ExpiryView(result, session.dry_run), output)
    if commit and result.due and not (result.commit or session.dry_run):
        tell_not_committed()
    raise Exit(int(check and bool(result.due)))


def _ask(session: Session, items: list[Due]) -> Iterator[Due]:
    drift = Drift(session.project)
    has_quit = False
    for at, item in enumerate(items, start=1):
        if item.action == "renewed":
            yield item
        elif has_quit:
            yield item._replace(action="kept")
        else:
            answer = _ask_about(session, item, f"{at}/{len(items)}", drift)
            has_quit = answer == prompt.QUIT
            yield item._replace(action=_ACTIONS.get(answer, "kept"))


def _ask_about(session: Session, item: Due, position: str, drift: Drift) -> str:
    if item.kind != "fact":
        show_due(item, position, drift)
        return prompt.choose("", "remove", "skip")
    objection = _objection(session, item)
    show_due(item, position, drift, objection)
    if objection:
        return prompt.choose("Still true?", "remove", "skip")
    return prompt.choose("Still true?", "confirm", "remove", "skip")


def _objection(session: Session, item: Due) -> str | None:
    """Why the gate would not confirm this fact."""
    try:
        renew(session._replace(dry_run=True), Revision(item.document), item.entry, force=True)
    except TurnedAway as refusal:
        return refusal.answer.message
    return None


def restore(
    entry: Annotated[
        str | None,
        Argument(metavar="[ID]", help="An id, or a piece of the text.", show_default=False),
    ] = None,
    owner: options.Owner = None,
    file: options.File = None,
    dry_run: options.DryRun = False,
    output: options.Format = "text",
) -> None:
    """Bring back a removed line or closed run notes. With no ID, list what can come back.

    Example: memfile restore "refund window"
    """
    session = open_session(file, dry_run)
    scope = open_scope(session, file, owner, optional=True)
    if entry is not None:
        conclude(session, restore_entry(session, scope, entry), output)
    copies = restorable(scope)
    if not (copies or scope.files() or session.project.covered_files()):
        raise session.project.no_memory()
    emit(RestorableView(copies), output)
