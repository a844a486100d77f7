"""Calling the hook as a host would."""

import json


def reply(repo, event, host="claude", **fields):
    """`host` may go on with the hook's options, as in "claude --user"."""
    request = {"hook_event_name": event, "session_id": "s", "cwd": str(repo.path), **fields}
    result = repo.run("hook", *host.split(), stdin=json.dumps(request))
    assert result.code == 0 and "not checked" not in result.err, result.err
    return json.loads(result.out or "{}")


def hook(repo, event, host="claude", **fields):
    """The text of the reply; empty if there is none."""
    answer = reply(repo, event, host, **fields)
    answer |= answer.get("hookSpecificOutput", {})
    keys = ("reason", "permissionDecisionReason", "additionalContext", "additional_context")
    return "".join(answer.get(key, "") for key in keys)


def write(repo, name, content, event="PreToolUse", **fields):
    arguments = {"file_path": str(repo.path / name), "content": content}
    return hook(repo, event, tool_name="Write", tool_input=arguments, **fields)


def is_guarded(repo, name, content):
    """Whether a write is denied, once the quick path has its list of guarded files."""
    assert not write(repo, "unrelated.c", "")
    assert (repo.path / ".memfile/local/sessions/guarded").exists()
    return bool(write(repo, name, content))


def edit(repo, old, new, name="MEMORY.md", event="PreToolUse"):
    arguments = {"file_path": name, "old_string": old, "new_string": new}
    return hook(repo, event, tool_name="Edit", tool_input=arguments)


def patch(repo, *lines):
    command = "\n".join(["*** Begin Patch", *lines, "*** End Patch\n"])
    return hook(repo, "PreToolUse", "codex", tool_input={"command": command})
