"""Empty files that tell the quick path that an agent is owed something.

Deleting a file succeeds for one process alone, so hooks that run side by side say it once.
"""

# pathlib alone takes as long to import as the rest of the quick path.
# ruff: noqa: PTH108, PTH110, PTH118, PTH123

import os

from memfile.integrations.hooks.payload import Request

SESSIONS_FOLDER = ".memfile/local/sessions"

REMINDER = "reminder"  # to store what it learned, after its first edit
MEMORY = "memory"  # all of it, as soon as the host can pass it on
UPDATE = "update"  # what has changed since it was last told


def path(root: str, request: Request, ending: str) -> str:
    """A file about the agent that sent `request`, which may be a subagent."""
    agent = (request.subagent or request.session).encode(errors="replace").hex()
    return os.path.join(root, SESSIONS_FOLDER, f"{request.host}-{agent[-160:]}.{ending}")


def put(root: str, request: Request, flag: str) -> None:
    with open(path(root, request, flag), "wb"):
        pass


def is_set(root: str, request: Request, flag: str) -> bool:
    return os.path.exists(path(root, request, flag))


def take(root: str, request: Request, flag: str) -> bool:
    """Clear the flag. True if it was set."""
    try:
        os.unlink(path(root, request, flag))
    except OSError:
        return False
    return True
