"""What the hooks keep between calls, in files that git ignores."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from memfile.errors import MemfileError
from memfile.integrations.hooks import flags
from memfile.integrations.hooks.payload import Request
from memfile.project import SESSIONS_FOLDER, Project
from memfile.project.settings import Settings
from memfile.report.terminal import tell
from memfile.system import disk

_LOCK_SECONDS = 20
_DAY = 24 * 3600
# Snapshots serve one turn. What an agent was told serves a later resume.
_KEEP_SECONDS = {".briefing": 30 * _DAY, ".offset": 30 * _DAY}


class AgentState:
    """The files about one agent. Where they cannot be written, the hooks go on without them."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.project = _session_project(request)
        self.root = str(self.project.root)
        self.is_writable = False

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hosts run hooks side by side: the user's and the project's, or those of two tools."""
        from filelock import FileLock

        with ExitStack() as stack:
            try:
                self.project.private_folder()
                self.project.private_folder(SESSIONS_FOLDER).chmod(0o700)
                stack.enter_context(FileLock(self.path("lock"), timeout=_LOCK_SECONDS))
                self.is_writable = True
            except (MemfileError, OSError) as error:
                tell(f"memfile hook: shell writes will not be checked: {error}")
            yield

    def path(self, ending: str) -> Path:
        return Path(flags.path(self.root, self.request, ending))

    def load(self, ending: str) -> Any:
        """What was saved; None if nothing was."""
        try:
            return json.loads(self.path(ending).read_bytes())
        except (OSError, ValueError):
            return None

    def save(self, ending: str, value: object = None) -> bool:
        """With no `value`, this sets a flag."""
        return self.write(self.path(ending), json.dumps(value))

    def write(self, path: Path, text: str) -> bool:
        if self.is_writable:
            disk.write(path, os.fsencode(text), locked=False)
        return self.is_writable

    def take(self, ending: str) -> bool:
        """Delete what was saved. True if there was anything."""
        return flags.take(self.root, self.request, ending)

    def was_compacted(self) -> bool:
        """Whether the transcript shows a compaction since this was last asked."""
        is_found, end = flags.search_transcript(self.root, self.request)
        return bool(end) and self.save(flags.OFFSET, {flags.OFFSET: end}) and is_found

    def delete_idle(self) -> None:
        """Delete the files of sessions that are over."""
        if not self.is_writable:
            return
        for path in (self.project.root / SESSIONS_FOLDER).glob("[!.]*.*"):
            with suppress(OSError):  # another session's hook was quicker
                if time.time() - path.stat().st_mtime > _KEEP_SECONDS.get(path.suffix, 2 * _DAY):
                    path.unlink()


def _session_project(request: Request) -> Project:
    """The agent may have gone into another repository, inside or beside the one with memory."""
    here = project_at(Path(request.cwd))
    if here.memory_files():
        return here
    others = (project_at(Path(root)) for root in request.roots if Path(root) != here.root)
    return next((project for project in others if project.memory_files()), here)


def project_at(path: Path) -> Project:
    project = Project.find(path)
    try:
        return project.at(project.tree, project.settings)
    except MemfileError as error:  # broken settings must not switch the guard off
        tell(f"memfile hook: {error} The default settings apply.")
        return project.at(project.tree, Settings())
