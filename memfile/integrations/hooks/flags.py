"""The small files from which the quick path learns that there is work for the slow one.

A flag is an empty file. Deleting one succeeds for one process alone, so hooks that run side by
side say a thing once.
"""

# pathlib alone takes as long to import as the rest of the quick path.
# ruff: noqa: PTH108, PTH110, PTH113, PTH118, PTH123

import json
import os

from memfile.integrations.hooks.payload import Request
from memfile.system import cited_files

SESSIONS_FOLDER = ".memfile/local/sessions"
WATCHED = f"{SESSIONS_FOLDER}/watched"  # the stamps of the memory files and the settings

REMINDER = "reminder"  # to store what it learned, after its first edit
MEMORY = "memory"  # all of it, as soon as the host can pass it on
UPDATE = "update"  # what has changed since it was last told

SEEN = "seen"  # the stamps that cited files had when the agent last got their facts
OFFSET = "offset"  # how far the transcript has been searched


def path(root: str, request: Request, ending: str) -> str:
    """A file about the agent that sent `request`, which may be a subagent."""
    agent = (request.subagent or request.session).encode(errors="replace").hex()
    return os.path.join(root, SESSIONS_FOLDER, f"{request.host}-{agent[-160:]}.{ending}")


def is_set(root: str, request: Request, flag: str) -> bool:
    return os.path.exists(path(root, request, flag))


def take(root: str, request: Request, flag: str) -> bool:
    """Clear the flag. True if it was set."""
    try:
        os.unlink(path(root, request, flag))
    except OSError:
        return False
    return True


def numbers_in(file: str) -> dict[str, int]:
    try:
        with open(file, "rb") as opened:
            return dict(json.load(opened))
    except (OSError, ValueError, TypeError):
        return {}


def is_memory_changed(root: str) -> bool:
    stamps = numbers_in(os.path.join(root, WATCHED))
    return any(cited_files.stamp_of(root, name) != stamp for name, stamp in stamps.items())


def unseen_files(root: str, request: Request) -> list[str]:
    """The files of this tool call that a fact may cite, but for those that are as last seen."""
    inside = os.path.join(os.path.realpath(root), "")
    seen = numbers_in(path(root, request, SEEN))
    names = []
    for given in request.paths():
        folder, base = os.path.split(given)
        # A fact may cite a link, or the file that it leads to.
        for real in {os.path.join(os.path.realpath(folder), base), os.path.realpath(given)}:
            name = real.removeprefix(inside).replace(os.sep, "/")
            is_file = real.startswith(inside) and not os.path.isdir(real)  # noqa: PTH112
            if is_file and cited_files.stamp_of(root, name) != seen.get(name, 0):
                names.append(name)
    return names and cited_files.may_be_cited(root, names)


def search_transcript(root: str, request: Request) -> tuple[bool, int]:
    """For a host with no event for a compaction: whether there is a new one, and the end."""
    mark = request.hooks.compaction_mark
    if not (mark and os.path.isfile(request.transcript)):
        return False, 0
    with open(request.transcript, "rb") as file:
        file.seek(numbers_in(path(root, request, OFFSET)).get(OFFSET, 0))
        return mark.encode() in file.read(), file.tell()
