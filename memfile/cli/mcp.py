"""`memfile mcp`"""

import os

from memfile.cli import options
from memfile.project.file_names import owner_folder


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
