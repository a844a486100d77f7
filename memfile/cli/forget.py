"""`memfile forget` and `memfile archive`"""

from typing import Annotated

from typer import Argument, Option

from memfile.cli import options
from memfile.cli.common import conclude_each, open_scope, open_session
from memfile.document import Section
from memfile.edit.archive import archive_fact
from memfile.edit.forget import forget_entries, forget_owner
from memfile.errors import MemfileError
from memfile.report.answers import ForgottenView
from memfile.report.output import emit


def forget(
    entry: Annotated[
        str | None,
        Argument(metavar="[ID]", help="An id, or a piece of the text.", show_default=False),
    ] = None,
    source: Annotated[
        str | None, Option(help="Forget everything that came from this source.", show_default=False)
    ] = None,
    owner: Annotated[
        str | None, Option(help="In this owner's store; alone, all of it.", show_default=False)
    ] = None,
    purge: Annotated[
        bool, Option("--purge", help="Clear the local copies too, and say what git still holds.")
    ] = False,
    file: options.File = None,
    dry_run: options.DryRun = False,
    output: options.Format = "text",
) -> None:
    """Remove an entry, everything from one source, or everything of one owner.

    Example: memfile forget --source docs/old-runbook.md
    """
    if (entry is not None and source is not None) or (entry, source, owner) == (None, None, None):
        raise MemfileError("Say what to forget: an ID, or --source, or --owner.")
    session = open_session(file, dry_run)
    scope = open_scope(session, file, owner)
    if entry is None and source is None:
        result = forget_owner(session, scope, purge)
    else:
        result = forget_entries(session, scope, entry, source, purge)
    emit(ForgottenView(result, purge, dry_run), output)


def archive(
    entries: options.EntryIds,
    topic: Annotated[str, Option(help="The topic to file it under.")],
    owner: options.Owner = None,
    file: options.File = None,
    dry_run: options.DryRun = False,
    output: options.Format = "text",
) -> None:
    """Move facts out of the always-loaded file, into the store.

    Example: memfile archive "refund window" --topic billing
    """
    session = open_session(file, dry_run)
    found = open_scope(session, file).find_each(entries, Section.FACTS)
    conclude_each(session, (archive_fact(session, one, topic, owner) for one in found), output)
