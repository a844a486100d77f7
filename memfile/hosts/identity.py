"""Telling an agent from a person, by shell variables and by marks in commits.

Both are what agents declare about themselves: they stop mistakes, not a hostile agent.
"""

import os
import re
import sys
from collections.abc import Iterable

from memfile.errors import RefusedError
from memfile.hosts.table import HOSTS, of_all_hosts
from memfile.system import streams

# AI_AGENT is a convention that several agents follow.
VARIABLES = (*of_all_hosts(lambda host: host.variables), "AI_AGENT")

_NAMING_TRAILERS = ("made-with", "assisted-by", "generated-by")


def caller() -> str | None:
    """The variable that shows this process to be an agent's, or None for a person."""
    for name in VARIABLES:
        if os.environ.get(name, "").lower() not in ("", "0", "false"):
            return name
    agent = os.environ.get("AGENT", "").lower()
    for host in HOSTS.values():
        if agent and agent == host.agent_value:
            return "AGENT"
        for name in host.shared_variables:
            if os.environ.get(name) and not _at_terminal():
                return name
        if host.marker_file and os.path.exists(host.marker_file):  # noqa: PTH110
            return host.marker_file
    return None


def require_person(action: str, agent: str | None) -> None:
    """Refuse `action` when `agent`, the result of `caller()`, is set."""
    if agent:
        raise RefusedError(f"Only a person may {action}, and {agent} marks this as an agent.")


def _at_terminal() -> bool:
    # Any stream will do: git gives a hook no stdin, but leaves it the terminal for output.
    return any(map(streams.is_terminal, (sys.stdin, sys.stdout, sys.stderr)))


def identify(name: str, email: str, extra: Iterable[str] = ()) -> str | None:
    """The agent behind a git identity. `extra` holds a team's own names and addresses."""
    name = name.strip().casefold()
    email = email.strip().casefold()
    for identity in extra:
        if identity.casefold() in (name, email):
            return identity
    account, _, domain = email.partition("@")
    login = account.rpartition("+")[2] if domain == "users.noreply.github.com" else ""
    for host in HOSTS.values():
        marks = host.marks
        if email in marks.addresses or login in marks.github_logins or name in marks.github_logins:
            return host.title
        if marks.name_suffix and name.endswith(marks.name_suffix):
            return host.title
    return None


def behind(
    author: tuple[str, str], committer: tuple[str, str], message: str, extra: Iterable[str] = ()
) -> str | None:
    """The agent that wrote, made or is credited in a commit."""
    return identify(*author, extra) or marked_in(message, extra) or identify(*committer, extra)


def marked_in(message: str, extra: Iterable[str] = ()) -> str | None:
    """The agent that a commit message credits, anywhere: a squash buries trailers in prose."""
    for key, value in re.findall(r"(?m)^[ \t*]{0,8}([A-Za-z-]+):[ \t]*(\S.*)$", message):
        if agent := _named_by_trailer(key.lower(), value.strip(), extra):
            return agent
    return None


def _named_by_trailer(key: str, value: str, extra: Iterable[str]) -> str | None:
    if key == "co-authored-by":
        name, _, email = value.partition("<")
        return identify(name, email.partition(">")[0] or name, extra)
    if key in _NAMING_TRAILERS:
        return value
    return next((host.title for host in HOSTS.values() if key in host.marks.trailers), None)
