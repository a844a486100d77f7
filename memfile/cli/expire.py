"""`memfile expire` and `memfile restore`"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Exit, Option

from memfile.cli import options, prompt
from memfile.cli.common import conclude, open_scope, open_session
from memfile.edit.due import find_due, renewing_unchanged
from memfile.edit.expire import carry_out
from memfile.edit.restore import restorable, restore_entry
from memfile.errors import MemfileError
from memfile.project import Project
from memfile.project.file_names import is_within
from memfile.report.answers import RestorableView
from memfile.report.expiry import ExpiryView, tell_not_committed
from memfile.report.output import emit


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
    within: Annotated[
        int | None,
        Option(
            min=0, metavar="DAYS", help="Also renew or ask about facts that fall due this soon."
        ),
    ] = None,
    commit: Annotated[bool, Option("--commit", help="Commit these edits, and no others.")] = False,
    output: Annotated[
        Literal["text", "json", "markdown"], Option("--format", help="How to print the result.")
    ] = "text",
    file: options.OnlyFile = None,
    dry_run: options.DryRun = False,
) -> None:
    """Remove overdue facts, old proposals and idle run notes; list stale instructions.

    Example: memfile expire --dry-run
    """
    session = open_session(file, dry_run or check)
    project = session.project
    if interactive:
        prompt.require_terminal("`expire --interactive`")
    if commit and not session.dry_run:
        from memfile.git.commits import check_ready

        check_ready(project.require_repo("`expire --commit`"))
    names = _files(project, file)
    found = find_due(project, names, within)
    if not file:
        found = found._replace(unchecked=[*found.unchecked, *project.out_of_reach()])
    if renew_unchanged:
        found = renewing_unchanged(project, found, within)
    if interactive:
        from memfile.cli.expire_session import ask_about

        found = ask_about(session, found, within)
    result = carry_out(session, found, commit)
    emit(ExpiryView(result, session.dry_run), output)
    if commit and result.due and not (result.commit or session.dry_run):
        tell_not_committed()
    raise Exit(int(check and result.has_overdue))


def _files(project: Project, path: Path | None) -> list[str]:
    if not path:
        return project.require_files()
    name = project.name_of(path)
    if not path.is_dir():
        return [name]
    if found := [file for file in project.require_files() if is_within(file, name)]:
        return found
    raise MemfileError(f"There is no memory or instruction file in {path}.")


def restore(
    entry: options.OptionalEntryId = None,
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
