"""`memfile context`, `search` and `status`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from memfile.cli import options, project_for
from memfile.errors import MemfileError, require_all_read
from memfile.project import agent_files
from memfile.report.recall import ContextView, SearchView
from memfile.report.terminal import emit


def context(
    cited: Annotated[
        list[Path] | None, Option("--for", help="Only the facts that cite this file.")
    ] = None,
    max_chars: Annotated[
        int | None, Option(min=1, metavar="N", help="Drop whole entries to fit.")
    ] = None,
    max_tokens: Annotated[
        int | None, Option(min=1, metavar="N", help="The same, in tokens.")
    ] = None,
    owner: Annotated[str | None, Option(help="With --for: this owner's store.")] = None,
    file: options.File = None,
    output: options.Format = "text",
) -> None:
    """Print what an agent should load: rules, live facts and open run notes.

    Example: memfile context --max-tokens 1000
    """
    from memfile.context import lookup
    from memfile.context.selection import select_memory

    if owner is not None and not cited:
        raise MemfileError("--owner goes with --for; `memfile search` also reads an owner's store.")
    project = project_for([file] if file else cited or [])
    if cited:
        selection = lookup.facts_for_paths(project, cited, owner, file)
    else:
        selection = select_memory(project, file)
    emit(ContextView(selection.fit(max_chars, max_tokens)[0], selection), output)


def search(
    query: Annotated[list[str], Argument(help="Words to look for.")],
    owner: options.Owner = None,
    limit: Annotated[int, Option(min=1, metavar="N", help="The most results to show.")] = 10,
    file: options.File = None,
    output: options.Format = "text",
) -> None:
    """Find facts in the store, best first.

    Example: memfile search refund window
    """
    from memfile.context.lookup import search

    project = project_for([file] if file else [])
    if not (project.root / project.store_folder).is_dir():
        agent_files.require_any(project)
    found = search(project, " ".join(query), owner, limit)
    emit(SearchView(found), output)


def status(
    calls: Annotated[int, Option(min=1, metavar="N", help="Model calls in a typical run.")] = 50,
    personal: options.Personal = False,
    file: options.File = None,
    output: options.Format = "text",
) -> None:
    """Show what each agent loads and its cost, each entry's state, and what awaits review.

    Example: memfile status --calls 80
    """
    from memfile.report.status import StatusView

    project = project_for([file] if file else [])
    found = StatusView(project, file, calls, personal)
    emit(found, output)
    require_all_read(found.unreadable)
