"""`memfile history`"""

from typing import Annotated

from typer import Argument

from memfile.cli import options
from memfile.cli.common import open_scope, open_session
from memfile.display import shorten
from memfile.document import lookup
from memfile.edit.targets import Scope
from memfile.errors import MemfileError
from memfile.project import removed
from memfile.report.history import HistoryView
from memfile.report.output import emit
from memfile.review import history as past


def history(
    entry: Annotated[
        str | None,
        Argument(metavar="[ID]", help="An id, or a piece of any version's text."),
    ] = None,
    owner: options.Owner = None,
    file: options.File = None,
    output: options.Format = "text",
) -> None:
    """Show each version of an entry: when, who, who approved it, and why it left.

    Example: memfile history "refund window"
    """
    session = open_session(file)
    session.project.require_repo("`history`")
    instructions = [] if file or owner is not None else session.project.covered_instructions()
    if entry is None or instructions:
        scope = open_scope(session, file, owner, optional=bool(instructions))
    else:
        scope = Scope.for_lookup(session.project, file, owner)
    names = _files(scope, entry)
    if entry is not None or not names:
        names = list(dict.fromkeys([*names, *instructions]))
    entries = past.history(session.project, names, entry)
    if entry is not None and not entries and (others := scope.others()):
        entries = past.history(session.project, others, entry)
    if entry is not None and not entries:
        raise MemfileError(f'No entry, now or earlier, matches "{shorten(entry)}".')
    emit(HistoryView(entries), output)


def _files(scope: Scope, query: str | None) -> list[str]:
    """The memory file, and the store files that have or had a match."""
    own = [scope.memory] if scope.memory and scope.owner is None else []
    if query is None:
        return own if scope.owner is None else scope.files()
    copies = [copy for copy in removed.copies(scope.project) if scope.covers(copy.path)]
    now = [found.path for found in scope.matching(query)]
    earlier = [copy.path for copy in lookup.matches(copies, query)]
    return list(dict.fromkeys([*own, *now, *earlier]))
