"""`memfile expire` and `memfile restore`"""

from collections.abc import Iterator
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from memfile.cli import options, prompt
from memfile.cli.common import conclude, open_scope, open_session
from memfile.detect.safety.secrets import mask
from memfile.display import shorten
from memfile.document import Revision
from memfile.drift import Drift
from memfile.edit.confirm import renew
from memfile.edit.expire import Action, Due, carry_out, find_due
from memfile.edit.gate import Session, TurnedAway
from memfile.edit.restore import restorable, restore_entry
from memfile.report.expiry import print_expiry, when
from memfile.report.terminal import say, say_json, tell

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
    print_expiry(result, output, session.dry_run)
    if commit and result.due and not (result.commit or session.dry_run):
        tell("No commit was made: HEAD has none of these entries.")
    raise Exit(int(check and bool(result.due)))


def _ask(session: Session, items: list[Due]) -> Iterator[Due]:
    from memfile.report import cards

    drift, answer = Drift(session.project), ""
    for at, item in enumerate(items, start=1):
        if item.action == "renewed" or answer == prompt.QUIT:
            yield item if item.action == "renewed" else item._replace(action="kept")
            continue
        is_fact = item.kind == "fact"
        objection = _objection(session, item) if is_fact else None
        cards.show(
            [f"{at}/{len(items)} ", (f"{item.kind}, {when(item)}", "bold yellow")],
            [
                *([line] for line in mask(item.written).splitlines()),
                *([[(objection, "red")]] if objection else []),
            ],
            cards.evidence(drift, item.document, item.entry) if is_fact else [],
        )
        choices = ["confirm"] * (is_fact and not objection)
        answer = prompt.choose("Still true?" if is_fact else "", *choices, "remove", "skip")
        yield item._replace(action=_ACTIONS.get(answer, "kept"))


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
    if not copies and not scope.files():
        raise session.project.no_memory()
    if output == "json":
        names = ("id", "path", "section", "text", "reason", "day")
        say_json({"version": 1, "removed": [{n: getattr(c, n) for n in names} for c in copies]})
        return
    for copy in copies:
        about = f"  ({copy.reason}, {copy.day}, {copy.path})"
        say((copy.id, "cyan"), f"  {shorten(copy.text, 100)}", (about, "dim"))
    say("`memfile restore ID` brings one back." if copies else "Nothing has been removed.")
