"""What a host sends, in one shape. Hosts also run each other's hooks, so any dialect is read."""

# pathlib alone takes as long to import as the rest of the quick path.
# ruff: noqa: PTH100, PTH118

import json
import os
import re

from memfile.hosts import table
from memfile.hosts.record import BEFORE_TOOL

_EVENTS = {
    event.name.lower(): moment
    for hooks in table.HOOKS.values()
    for moment, event in hooks.events.items()
}
_PATCH_FILE = r"(?m)^[ \t]*\*\*\* (Add File|Update File|Delete File|End Patch):? *(.*?)\r?$"

Fields = dict[str, object]


class Edit:
    """One tool call's change to one file. With nothing but a path, it deletes the file."""

    def __init__(
        self,
        path: str,
        *,
        content: str | None = None,
        replacements: list[tuple[str, str]] | None = None,
        hunks: list[str] | None = None,
        moved_from: str | None = None,
    ) -> None:
        self.path = path
        self.content = content
        self.replacements = replacements
        self.hunks = hunks  # the lines of a patch
        self.moved_from = moved_from


class Request:
    def __init__(self, fields: Fields, event: str) -> None:
        roots = fields.get("workspace_roots")
        self.roots = [str(root) for root in roots] if isinstance(roots, list) else []
        self.roots += filter(None, [os.environ.get(table.CLAUDE.root_variable)])
        root = self.roots[0] if self.roots else ""
        self.event = _EVENTS.get((_text(fields, "hook_event_name") or event).lower(), "")
        self.session = _text(fields, "conversation_id", "session_id", "sessionId") or ""
        self.cwd = _absolute(_text(fields, "cwd") or root, "")
        self.is_from_cursor = "cursor_version" in fields
        self.after_compaction = fields.get("source") == "compact"
        self.was_sent_back = fields.get("stop_hook_active") is True
        self.was_cut_short = fields.get("status") in ("aborted", "error")
        self.edits = _edits(fields, self.cwd) if self.event == BEFORE_TOOL else []


def read(data: bytes, event: str = "") -> Request:
    fields = json.loads(data)
    if not isinstance(fields, dict):
        raise ValueError("the input is not a JSON object")
    return Request(fields, event)


def _text(fields: Fields, *names: str) -> str | None:
    return next((value for name in names if isinstance(value := fields.get(name), str)), None)


def _absolute(path: str, cwd: str) -> str:
    if os.name == "nt":  # Cursor spells a folder /C:/work
        path = re.sub(r"^/(?=[A-Za-z]:)", "", path)
    return os.path.abspath(os.path.join(cwd, path))


def _edits(fields: Fields, cwd: str) -> list[Edit]:
    args = fields.get("tool_input", fields.get("toolArgs"))
    if isinstance(args, str):
        args = json.loads(args) if args.lstrip().startswith("{") else {"input": args}
    if not isinstance(args, dict):
        return []
    patch = _text(args, "input", "patch", "command") or ""
    if "*** Begin Patch" in patch:
        return _patched(patch, cwd)
    if not (path := _text(args, "file_path", "path", "filePath")):
        return []
    path = _absolute(path, cwd)
    if (content := _text(args, "content", "contents", "file_text")) is not None:
        return [Edit(path, content=content)]
    steps = args["edits"] if isinstance(args.get("edits"), list) else [args]
    pairs = [
        (old, _text(step, "new_string", "new_str", "newString") or "")
        for step in steps
        if isinstance(step, dict)
        and (old := _text(step, "old_string", "old_str", "oldString")) is not None
    ]
    if pairs:
        return [Edit(path, replacements=pairs)]
    return [Edit(path)] if fields.get("tool_name") == "Delete" else []


def _patched(patch: str, cwd: str) -> list[Edit]:
    """The edits in an `apply_patch` envelope."""
    _, *pieces = re.split(_PATCH_FILE, patch)
    edits = []
    for action, name, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        path = _absolute(name.strip(), cwd)
        lines = body.replace("\r\n", "\n").removesuffix("\n").split("\n")[1:]
        if action == "Add File":
            edits.append(Edit(path, content="".join(f"{line[1:]}\n" for line in lines)))
        elif action == "Delete File":
            edits.append(Edit(path))
        elif action == "Update File" and lines and lines[0].startswith("*** Move to:"):
            target = _absolute(lines[0].partition(":")[2].strip(), cwd)
            edits += [Edit(target, hunks=lines[1:], moved_from=path), Edit(path)]
        elif action == "Update File":
            edits.append(Edit(path, hunks=lines))
    return edits
