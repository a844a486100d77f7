"""Which hosts a project's settings hook up to memfile."""

import re
from collections.abc import Callable

from memfile.hosts.table import HOOKS


def command_pattern(host: str) -> str:
    """Matches the hook's command, also where a team has wrapped it, as in `uv run`."""
    return rf"\bmemfile\S* hook {host}\b"


def hooked_hosts(read: Callable[[str], bytes | None]) -> list[str]:
    """The hosts whose settings, as `read` supplies them, run memfile's hook."""
    found = []
    for name, hooks in HOOKS.items():
        settings = b"".join(read(file) or b"" for file in (hooks.file, hooks.toml_file) if file)
        if settings and re.search(command_pattern(name).encode(), settings):
            found.append(name)
    return found
