"""`memfile hook HOST`: what an agent's host runs at the start, around tool calls and at the end.

It runs for nearly every tool call, and nearly all of those concern other files. So the quick path
(this module, `payload`, `prefilter` and `flags`) decides that with what `json` and `os` load
anyway, and imports `respond` only then.
"""

import json
import os
import sys

from memfile.hosts import table
from memfile.hosts.record import AFTER_TOOL, BEFORE_TOOL
from memfile.integrations.hooks import flags, prefilter
from memfile.integrations.hooks.payload import Fields, Request

HOSTS = tuple(table.HOOKS)

_REMINDER = (
    "Before you finish: if run notes are open, bring them up to date (`memfile notes --help`). "
    "If you learned something that will still be true next month and that the code does not "
    "already say, store at most three such facts with `memfile add TEXT --source SOURCE`. "
    "Most tasks need none."
)


def run_quickly(args: list[str]) -> bool:
    """Run a well-formed `HOST [EVENT] [--user]`. False leaves the rest to the usual parser."""
    words = " ".join(args).partition(";")[0].split()  # cmd.exe passes `; exit 0` on as arguments
    is_users = words[-1:] == ["--user"]
    if is_users:
        words.pop()
    if len(words) not in (1, 2) or words[0] not in HOSTS or words[-1].startswith("-"):
        return False
    run(words[0], "".join(words[1:]), is_users)
    return True


def run(host: str, event: str = "", is_users: bool = False) -> None:
    """Answer the request on stdin. Nothing that goes wrong here may block the agent's work."""
    try:
        fields = json.loads(sys.stdin.buffer.read())
        if not isinstance(fields, dict):
            raise ValueError("the input is not a JSON object")
        if reply := _reply_to(Request(fields, host, event, is_users)):
            sys.stdout.write(f"{json.dumps(reply)}\n")
    except Exception as error:
        from memfile.report.terminal import tell

        tell(f"memfile hook: not checked: {str(error) or type(error).__name__}")


def _reply_to(request: Request) -> Fields | None:
    if not request.moment or prefilter.has_own_hook(request):
        return None
    root = prefilter.memory_root(request)
    reply = None
    if _needs_the_project(request, root):
        from memfile.integrations.hooks.respond import respond

        return respond(request, lambda: _reminder(request, root))
    if request.moment == AFTER_TOOL:
        reply = request.reply(_reminder(request, root))
    return reply


def _needs_the_project(request: Request, root: str | None) -> bool:
    if request.moment == BEFORE_TOOL:
        if prefilter.matters_before_tool(request):
            return True
        return bool(root and request.edits and flags.unseen_files(root, request))
    if request.moment != AFTER_TOOL or request.edits_of_long_files():
        return True
    if not root:
        return False
    return bool(
        flags.is_set(root, request, flags.MEMORY)
        or flags.search_transcript(root, request)[0]
        or flags.is_memory_changed(root)
        or flags.unseen_files(root, request)
    )


def _reminder(request: Request, root: str | None) -> str:
    """What is said once, after the first edit inside the project."""
    for edit in request.edits:
        is_inside = root and os.path.realpath(edit.path).startswith(os.path.realpath(root) + os.sep)
        if root and is_inside and flags.take(root, request, flags.REMINDER):
            return _REMINDER
    return ""
