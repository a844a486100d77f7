"""The answer after a tool call. It stays on the quick path unless there are facts to look up."""

import os

from memfile.hosts import table
from memfile.integrations.hooks import copies, flags, prefilter, transcript
from memfile.integrations.hooks.payload import Fields, Request

_REMINDER = (
    "Before you finish: if run notes are open, bring them up to date (`memfile notes --help`). "
    "If you learned something that will still be true next month and that the code does not "
    "already say, store at most three such facts with `memfile add TEXT --source SOURCE`. "
    "Most tasks need none."
)


def respond(request: Request) -> Fields | None:
    root = prefilter.memory_root(request)
    if not root:
        return request.reply(_limit_notice(request))
    if flags.is_set(root, request, flags.MEMORY) or transcript.search(root, request)[0]:
        from memfile.integrations.hooks.respond import owed_memory

        return owed_memory(request)  # it can fill a reply, so the rest waits for the next call

    texts = [_limit_notice(request)]
    if not all(file.is_as_seen() for file in copies.cited_in(root, request)):
        from memfile.integrations.hooks.touch import facts_on_touch

        texts.append(facts_on_touch(request))
    if _edits_inside(root, request) and flags.take(root, request, flags.REMINDER):
        texts.append(_REMINDER)
    return request.reply("\n\n".join(filter(None, texts)))


def _limit_notice(request: Request) -> str:
    paths = [
        edit.path for edit in request.edits if table.is_often_cut(edit.path.replace(os.sep, "/"))
    ]
    if not paths:
        return ""
    from memfile.integrations.hooks import limit_notice

    return limit_notice.for_edits(request, paths)


def _edits_inside(root: str, request: Request) -> bool:
    inside = os.path.realpath(root) + os.sep
    return any(os.path.realpath(edit.path).startswith(inside) for edit in request.edits)
