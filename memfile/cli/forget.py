"""`memfile forget` and `memfile archive`"""

from typing import Annotated

from typer import Option

from memfile.cli import options
from memfile.cli.common import conclude_each, open_scope, open_session
from memfile.document import Section
from memfile.edit.archive import archive_fact, cited_facts
from memfile.edit.forget import forget_entries, forget_owner, require_memory
from memfile.edit.targets import Scope
from memfile.errors import MemfileError
from memfile.report.history import ForgottenView
from memfile.report.output import emit
from memfile.report.recall import tell_cited


def forget(
    entry: options.OptionalEntryId = None,
    source: Annotated[
        str | None, Option(help="Forget everything that came from this source.")
    ] = None,
    owner: Annotated[str | None, Option(help="In this owner's store; alone, all of it.")] = None,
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
    if owner is None and not (file or purge):
        require_memory(session.project)
    if entry is None or (purge and not file):  # a rejected instruction can be purged too
        scope = open_scope(session, file, owner, optional=purge and entry is not None)
    else:
        scope = Scope.for_lookup(session.project, file, owner)
    if entry is None and source is None:
        result = forget_owner(session, scope, purge)
    else:
        result = forget_entries(session, scope, entry, source, purge)
    emit(ForgottenView(result, purge, dry_run), output)


def archive(
    entries: options.EntryIds = None,
    topic: Annotated[
        str | None, Option(help="Where to file them (with --cited: by folder).")
    ] = None,
    cited: Annotated[
        bool, Option("--cited", help="Every fact that cites a file; it comes back with that file.")
    ] = False,
    owner: options.Owner = None,
    file: options.File = None,
    dry_run: options.DryRun = False,
    output: options.Format = "text",
) -> None:
    """Move facts out of the always-loaded file, into the store.

    Example: memfile archive "refund window" --topic billing
    """
    if cited == bool(entries):
        raise MemfileError("Say what to archive: either IDs, or --cited.")
    session = open_session(file, dry_run)
    project = session.project
    if cited:
        name = project.choose(file)
        moves = [(one, topic or usual) for one, usual in cited_facts(project, name)]
        tell_cited(name, len(moves))
    elif topic is None:
        raise MemfileError("Say where the facts go, with --topic.")
    else:
        found = Scope.for_lookup(project, file).find_each(entries or [], Section.FACTS)
        moves = [(one, topic) for one in found]
    conclude_each(session, (archive_fact(session, *move, owner) for move in moves), output)
