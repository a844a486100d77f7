"""The answer after a tool call. It stays on the quick path unless the agent is owed memory."""

import os

from memfile.integrations.hooks import flags, prefilter
from memfile.integrations.hooks.payload import Fields, Request

_REMINDER = (
    "Before you finish: if run notes are open, bring them up to date (`memfile notes --help`). "
    "If you learned something that will still be true next month and that the code does not "
    "already say, store at most three such facts with `memfile add TEXT --source SOURCE`. "
    "Most tasks need none."
)


def respond(request: Request) -> Fields | None:
    root = prefilter.session_root(request)
    texts = []
    if root and flags.is_set(root, request, flags.MEMORY):
        from memfile.integrations.hooks.respond import owed_memory

        return owed_memory(request)  # it fills a reply, so the rest waits for the next call
    if root and _edits_inside(root, request) and flags.take(root, request, flags.REMINDER):
        texts.append(_REMINDER)
    return request.reply("\n\n".join(filter(None, texts)))


def _edits_inside(root: str, request: Request) -> bool:
    inside = os.path.realpath(root) + os.sep
    return any(os.path.realpath(edit.path).startswith(inside) for edit in request.edits)
