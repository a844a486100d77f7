"""Noticing a compaction in the transcript, for a host that has no event for it."""

# pathlib alone takes as long to import as the rest of the quick path.
# ruff: noqa: PTH113, PTH123

import os

from memfile.integrations.hooks import flags
from memfile.integrations.hooks.payload import Request

OFFSET = "offset"  # the file that says how far the transcript has been searched


def search(root: str, request: Request) -> tuple[bool, int]:
    """Whether the part not yet searched shows a compaction, and where the transcript ends."""
    mark = request.hooks.compaction_mark
    if not (mark and os.path.isfile(request.transcript)):
        return False, 0
    with open(request.transcript, "rb") as file:
        file.seek(_offset(root, request))
        return mark.encode() in file.read(), file.tell()


def _offset(root: str, request: Request) -> int:
    try:
        with open(flags.path(root, request, OFFSET), "rb") as file:
            return int(file.read())
    except (OSError, ValueError):
        return 0
