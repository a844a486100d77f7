"""Telling an agent from a person, by shell variables and by marks in commits.

Both are what agents declare about themselves: they stop mistakes, not a hostile agent.
"""

import os
import re
import sys
from collections.abc import Iterable

from memfile.errors import RefusedError

VARIABLES = (
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_SESSION_ID",
    "AI_AGENT",
    "COPILOT_CLI",
    "COPILOT_AGENT",
    "CODEX_THREAD_ID",
    "CODEX_SANDBOX",
    "CODEX_CI",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "OPENCODE",
    "CLINE_ACTIVE",
)
_DEVIN_FILE = "/opt/.devin"

_ADDRESSES = {
    "noreply@anthropic.com": "Claude Code",
    "noreply@openai.com": "Codex",
    "codex@openai.com": "Codex",
    "cursoragent@cursor.com": "Cursor",
    "aider@aider.chat": "Aider",
    "noreply@aider.dev": "Aider",
    "openhands@all-hands.dev": "OpenHands",
    "amp@ampcode.com": "Amp",
}
_GITHUB_LOGINS = {
    "claude[bot]": "Claude Code",
    "copilot": "Copilot",
    "copilot-swe-agent[bot]": "Copilot",
    "chatgpt-codex-connector[bot]": "Codex",
    "cursor[bot]": "Cursor",
    "devin-ai-integration[bot]": "Devin",
    "google-labs-jules[bot]": "Jules",
    "gemini-code-assist[bot]": "Gemini",
    "gemini-cli[bot]": "Gemini",
    "opencode-agent[bot]": "OpenCode",
    "cline[bot]": "Cline",
}
_TRAILERS = {"claude-session": "Claude Code", "agent-logs-url": "Copilot", "amp-thread-id": "Amp"}
_NAMING_TRAILERS = ("made-with", "assisted-by", "generated-by")


def caller() -> str | None:
    """The variable that shows this process to be an agent's, or None for a person."""
    for name in VARIABLES:
        if os.environ.get(name, "").lower() not in ("", "0", "false"):
            return name
    if os.environ.get("AGENT", "").lower() == "amp":
        return "AGENT"
    # Editor extensions set CLAUDECODE in people's terminals too.
    if os.environ.get("CLAUDECODE") and not _at_terminal():
        return "CLAUDECODE"
    return _DEVIN_FILE if os.path.exists(_DEVIN_FILE) else None  # noqa: PTH110


def require_person(action: str, agent: str | None) -> None:
    """Refuse `action` when `agent`, the result of `caller()`, is set."""
    if agent:
        raise RefusedError(f"Only a person may {action}, and {agent} marks this as an agent.")


def _at_terminal() -> bool:
    # Any stream will do: git gives a hook no stdin, but leaves it the terminal for output.
    return any(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))


def identify(name: str, email: str, extra: Iterable[str] = ()) -> str | None:
    """The agent behind a git identity. `extra` holds a team's own names and addresses."""
    folded_name, folded_email = name.strip().casefold(), email.strip().casefold()
    for identity in extra:
        if identity.casefold() in (folded_name, folded_email):
            return identity
    if folded_name.endswith("(aider)"):
        return "Aider"
    account, _, host = folded_email.partition("@")
    login = account.rpartition("+")[2] if host == "users.noreply.github.com" else ""
    return (
        _ADDRESSES.get(folded_email) or _GITHUB_LOGINS.get(login) or _GITHUB_LOGINS.get(folded_name)
    )


def marked_in(message: str, extra: Iterable[str] = ()) -> str | None:
    """The agent that a commit message credits, anywhere: a squash buries trailers in prose."""
    for key, value in re.findall(r"(?m)^[ \t*]{0,8}([A-Za-z-]+):[ \t]*(\S.*)$", message):
        key, value = key.lower(), value.strip()
        if key == "co-authored-by":
            name, _, email = value.partition("<")
            if agent := identify(name, email.partition(">")[0] or name, extra):
                return agent
        elif key in _TRAILERS:
            return _TRAILERS[key]
        elif key in _NAMING_TRAILERS:
            return str(value)
    return None
