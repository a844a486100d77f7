"""`memfile hook`, `mcp` and `merge-driver`: the commands that other programs run."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from memfile.cli import options
from memfile.errors import MemfileError
from memfile.git.blobs import merge_lines
from memfile.integrations import hooks
from memfile.integrations.merge_driver import merge
from memfile.project.file_names import owner_folder
from memfile.system import disk


def hook(
    host: Annotated[str, Argument(help=f"One of: {', '.join(hooks.HOSTS)}.")],
    event: Annotated[
        str,
        Argument(help="The event, for a host whose input does not name it."),
    ] = "",
    user: Annotated[
        bool, Option("--user", help="Stay silent outside a project with memory.")
    ] = False,
) -> None:
    """Answer an agent's hook, read as JSON from stdin.

    `memfile install HOST` sets this up.

    Example: memfile hook claude < payload.json
    """
    if host not in hooks.HOSTS:
        raise MemfileError(f"There is no host `{host}`; known: {', '.join(hooks.HOSTS)}.")
    hooks.run(host, event, user)


def mcp(file: options.File = None, owner: options.Owner = None) -> None:
    """Serve the memory to an agent, as an MCP server on stdio. Needs the `mcp` extra.

    The project is the one around CLAUDE_PROJECT_DIR, or else the working directory.

    Example: memfile mcp --file docs/MEMORY.md
    """
    if owner is not None:
        owner_folder(owner)  # a bad name stops the server, rather than each call
    os.chdir(os.environ.get("CLAUDE_PROJECT_DIR") or os.curdir)

    from memfile.integrations.mcp import Server

    Server(file, owner).run()


def merge_driver(
    base: Annotated[Path, Argument(help="The common ancestor (%O).")],
    ours: Annotated[Path, Argument(help="Our version, which receives the result (%A).")],
    theirs: Annotated[Path, Argument(help="Their version (%B).")],
    marker_size: Annotated[int, Argument(min=1, help="The length of conflict markers (%L).")] = 7,
    name: Annotated[str, Argument(help="The file's path in the repository (%P).")] = "MEMORY.md",
) -> None:
    """Merge a memory file entry by entry. git runs this after `memfile install git`.

    Example: memfile merge-driver base.md ours.md theirs.md
    """
    old, mine, yours = (path.read_bytes() for path in (base, ours, theirs))
    try:
        merged = merge(old, mine, yours, marker_size, name)
    except Exception:
        # git shows whatever is in our file as the conflict, so that has to hold both sides.
        disk.swap(ours, mine, merge_lines(old, mine, yours, marker_size)[0])
        raise
    if not disk.swap(ours, mine, merged.data):
        raise MemfileError(f"{name} is too large to merge, or changed meanwhile.")
    raise Exit(0 if merged.clean else 1)
