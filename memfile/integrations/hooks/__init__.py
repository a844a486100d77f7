"""`memfile hook HOST`: what an agent's host runs at the start, around tool calls and at the end.

It runs for nearly every tool call, and nearly all of those concern other files. So the quick path
(this module, `payload`, `prefilter`, `after_tool`, `flags` and `copies`) decides that with what
`json` and `os` load anyway, and imports the rest only then.
"""

import json
import sys

from memfile.hosts import table
from memfile.hosts.record import AFTER_TOOL, BEFORE_TOOL
from memfile.integrations.hooks import payload, prefilter

HOSTS = tuple(table.HOOKS)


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
        request = payload.read(sys.stdin.buffer.read(), host, event, is_users)
        if reply := _reply_to(request):
            sys.stdout.write(f"{json.dumps(reply)}\n")
    except Exception as error:
        from memfile.report.terminal import tell

        tell(f"memfile hook: not checked: {str(error) or type(error).__name__}")


def _reply_to(request: payload.Request) -> dict[str, object] | None:
    if not request.moment or prefilter.has_own_hook(request):
        return None
    if request.moment == AFTER_TOOL:
        from memfile.integrations.hooks import after_tool

        return after_tool.respond(request)
    reply = None
    if request.moment != BEFORE_TOOL or prefilter.matters_before_tool(request):
        from memfile.integrations.hooks.respond import respond

        reply = respond(request)
    if request.moment == BEFORE_TOOL and not reply:
        _keep_copies(request)
    return reply


def _keep_copies(request: payload.Request) -> None:
    root = prefilter.memory_root(request)
    if root and prefilter.has_sessions(root):
        from memfile.integrations.hooks import copies

        copies.keep_before_edit(root, request)
