"""`memfile hook HOST`: what an agent's host runs at the start, before an edit and at the end.

It runs before every edit, and nearly all of those concern other files. So this module, `payload`
and `prefilter` decide that with what `json` and `os` load anyway, and import the rest only then.
"""

import json
import sys

from memfile.hosts import table
from memfile.hosts.record import BEFORE_TOOL
from memfile.integrations.hooks import payload, prefilter

HOSTS = tuple(table.HOOKS)


def run_quickly(args: list[str]) -> bool:
    """Run a well-formed `HOST [EVENT]`. False leaves `--help` and mistakes to the usual parser."""
    words = " ".join(args).partition(";")[0].split()  # cmd.exe passes `; exit 0` on as arguments
    if not 0 < len(words) <= 2 or words[0] not in HOSTS or words[-1].startswith("-"):
        return False
    run(*words)
    return True


def run(host: str, event: str = "") -> None:
    """Answer the request on stdin. Nothing that goes wrong here may block the agent's work."""
    try:
        request = payload.read(sys.stdin.buffer.read(), event)
        if request.event == BEFORE_TOOL:
            request.edits = [e for e in request.edits if prefilter.may_matter(e.path, request.cwd)]
            if not request.edits:
                return
        if request.event:
            from memfile.integrations.hooks.respond import respond

            if reply := respond(host, request):
                print(json.dumps(reply))
    except Exception as error:
        from memfile.report.terminal import tell

        tell(f"memfile hook: not checked: {str(error) or type(error).__name__}")
