"""`memfile history`"""

from typing import Annotated

from typer import Argument

from memfile.cli import options
from memfile.cli.common import open_scope, open_session
from memfile.display import shorten
from memfile.document import lookup
from memfile.edit import trash
from memfile.edit.targets import Scope
from memfile.errors import MemfileError
from memfile.report.terminal import say, say_json
from memfile.review import history as past
from memfile.review.history import Version


def history(
    entry: Annotated[
        str | None,
        Argument(
            metavar="[ID]", help="An id, or a piece of any version's text.", show_default=False
        ),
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
    scope = open_scope(session, file, owner)
    lives = past.history(session.project, _files(scope, entry), entry)
    if entry is not None and not lives:
        raise MemfileError(f'No entry, now or earlier, matches "{shorten(entry)}".')
    if output == "json":
        say_json(
            {"version": 1, "entries": [{"versions": list(map(_json, life))} for life in lives]}
        )
        return
    for life in lives:
        for version in life:
            _print(version)
        say()


def _files(scope: Scope, query: str | None) -> list[str]:
    """The memory file, and the store files that have or had a match."""
    if query is None:
        return scope.files() if scope.owner is not None else list(filter(None, [scope.memory]))
    copies = [copy for copy in trash.copies(scope.project) if scope.covers(copy.path)]
    now = [found.path for found in scope.matching(query)]
    earlier = [copy.path for copy in lookup.matches(copies, query)]
    own = [scope.memory] if scope.memory and scope.owner is None else []
    return list(dict.fromkeys([*own, *now, *earlier]))


def _json(version: Version) -> dict[str, object]:
    names = (
        "id",
        "path",
        "text",
        "since",
        "commit",
        "author",
        "agent",
        "approved_by",
        "until",
        "left",
    )
    about = {"section": version.entry.section, "fields": version.entry.values}
    return {name: getattr(version, name) for name in names} | about


def _print(version: Version) -> None:
    style = "dim" if version.left else "bold"
    say(f"{version.since or '?':<12}", (version.id, "cyan"), (f"  {version.text}", style))
    who = f"{version.author} in {version.commit[:7]}" if version.commit else "not committed"
    facts = [
        str(version.entry.section),
        *(f"source {source}" for source in [version.entry.get("source")] if source),
        f"{version.agent} (agent), as {who}" if version.agent else who,
        *([f"approved by {version.approved_by}"] if version.approved_by else []),
    ]
    end = f"{version.left} {version.until or '(not committed)'}" if version.left else "current"
    say(" " * 22, (f"{'; '.join(facts)}; ", "dim"), (end, "yellow" if version.left else "green"))
