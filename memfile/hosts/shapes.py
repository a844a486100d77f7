"""The forms in which hosts want their settings and a hook's replies."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_TIMEOUT_SECONDS = 30

GEMINI_POLICY = """[[rule]]
toolName = "run_shell_command"
commandPrefix = {}
decision = "allow"
priority = 100
"""


def grouped_entry(command: str) -> dict[str, object]:
    return {"hooks": [{"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS}]}


def grouped_entry_in_milliseconds(command: str) -> dict[str, object]:
    return {"hooks": [{"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS * 1000}]}


def plain_entry(command: str) -> dict[str, object]:
    return {"command": command, "timeout": _TIMEOUT_SECONDS}


def entry_for_each_shell(command: str) -> dict[str, object]:
    return {
        "type": "command",
        "bash": command,
        "powershell": command,
        "timeoutSec": _TIMEOUT_SECONDS,
    }


def reply(*text_keys: str, **fixed: str) -> Callable[[str], dict[str, object]]:
    """A reply with the `fixed` fields, and the text under each of `text_keys`."""
    return lambda text: {**fixed, **dict.fromkeys(text_keys, text)}


def nested_reply(event: str, text_key: str, **fixed: str) -> Callable[[str], dict[str, object]]:
    return lambda text: {"hookSpecificOutput": {"hookEventName": event, **fixed, text_key: text}}


def with_prompt(arguments: dict[str, object], prompt: str) -> dict[str, object]:
    """A reply that gives a tool call another prompt. The host wants all of its arguments back."""
    changed = {**arguments, "prompt": prompt}
    return {"hookSpecificOutput": {"hookEventName": "BeforeTool", "tool_input": changed}}
