"""Whether the memory reached the agent. Without it, the two arms measure the same thing."""

import posixpath
import re
from pathlib import Path

from memfile import install
from memfile.hosts.table import HOOKS, HOSTS
from memfile.project import SESSIONS_FOLDER, Project

_MCP_SERVER = rb"""["']mcp["']|memfile mcp"""
_PROGRAM = rf"({'|'.join(HOOKS)})(?:-agent|-code|-cli)?(?:\.exe|\.cmd)?"


class Loading:
    """Judges only the hosts that memfile knows: any other program may read the files itself."""

    def __init__(self, project: Project, agent: str) -> None:
        self._agent = agent
        self._names = [name for name in project.memory_files() if project.is_loaded(name)]
        self._host = _host_in(agent)
        self._is_settled = not self._host or self._has_other_way(project)
        self._is_hooked = not self._is_settled and install.runs_hooks(project, self._host)

    def failure(self, prompt: str, copy: Path) -> str | None:
        """Why the run that just ended in `copy` had no memory; None if it may have had it."""
        if any((copy / SESSIONS_FOLDER).glob("*.briefing")):
            self._is_settled = True  # a later agent may clean this record away
        if self._is_settled or self._mentions_memory(f"{self._agent} {prompt}"):
            return None
        title = HOSTS[self._host].title
        if not self._is_hooked:
            return f"nothing makes {title} load it. Run `memfile install {self._host}`."
        advice = HOOKS[self._host].trust_advice
        return f"{title} did not run memfile's hook. {advice} Is `memfile` on its PATH?"

    def _has_other_way(self, project: Project) -> bool:
        """Whether an import, an instruction or the MCP server could bring the memory."""
        host = HOSTS[self._host]
        hooks = HOOKS[self._host]
        if any(install.instructed_loaders(project, name) for name in self._names):
            return True
        settings = filter(None, (*host.settings_files, hooks.file, hooks.toml_file))
        texts = [project.tree.read(file) or b"" for file in settings]
        return any(re.search(_MCP_SERVER, text) for text in texts)

    def _mentions_memory(self, text: str) -> bool:
        names = [re.escape(posixpath.basename(name)) for name in self._names]
        return bool(re.search("|".join([r"\bmemfile (context|search|mcp)", *names]), text))


def _host_in(command: str) -> str:
    """The first word of `command` that is a known host's program."""
    found = re.search(rf"""(?<![^\s/\\"']){_PROGRAM}(?![^\s"'@])""", command)
    return found[1] if found else ""
