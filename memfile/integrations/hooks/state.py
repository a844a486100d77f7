"""What the hooks keep between calls, in files that git ignores."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from memfile.document import Kind
from memfile.errors import MemfileError
from memfile.integrations.hooks import copies, flags, transcript
from memfile.integrations.hooks.payload import Request
from memfile.project import SESSIONS_FOLDER, Project
from memfile.project.settings import Settings
from memfile.report.terminal import tell
from memfile.system import disk

T = TypeVar("T")

_LOCK_SECONDS = 20
_DAY = 24 * 3600
# Copies of files are large and serve one turn. What an agent was told serves a later resume.
_KEEP_SECONDS = {".briefing": 30 * _DAY, ".offset": 30 * _DAY}


class AgentState:
    """The files about one agent. Where they cannot be written, the hooks go on without them."""

    def __init__(self, project: Project, request: Request) -> None:
        self.project = project
        self.request = request
        self._is_writable = False

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hosts run hooks side by side: the user's and the project's, or those of two tools."""
        from filelock import FileLock

        with ExitStack() as stack:
            try:
                self.project.private_folder()
                # The copies must not be easier to read than the files.
                self.project.private_folder(SESSIONS_FOLDER).chmod(0o700)
                stack.enter_context(FileLock(self._path("lock"), timeout=_LOCK_SECONDS))
                self._is_writable = True
            except (MemfileError, OSError) as error:
                tell(f"memfile hook: shell writes will not be checked: {error}")
            yield

    def load(self, kind: type[T], ending: str) -> T | None:
        try:
            return kind(**json.loads(self._path(ending).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def save(self, record: Any, ending: str) -> bool:
        return self.write(self._path(ending), json.dumps(asdict(record)))

    def write(self, path: Path, text: str) -> bool:
        if self._is_writable:
            disk.write(path, os.fsencode(text), locked=False)
        return self._is_writable

    def put(self, flag: str) -> bool:
        if self._is_writable:
            flags.put(str(self.project.root), self.request, flag)
        return self._is_writable

    def take(self, flag: str) -> bool:
        return flags.take(str(self.project.root), self.request, flag)

    def was_compacted(self) -> bool:
        """Whether the transcript shows a compaction since this was last asked."""
        is_found, end = transcript.search(str(self.project.root), self.request)
        return bool(end) and self.write(self._path(transcript.OFFSET), str(end)) and is_found

    def delete_copies(self) -> None:
        """Forget how the agent last saw the cited files."""
        if not self._is_writable:
            return
        for kind in (copies.BEFORE, copies.SEEN):
            pattern = self._path(f"*.{kind}")
            for path in pattern.parent.glob(pattern.name):
                path.unlink(missing_ok=True)

    def delete_idle(self) -> None:
        """Delete the files of sessions that are over."""
        if not self._is_writable:
            return
        for path in (self.project.root / SESSIONS_FOLDER).glob("[!.]*.*"):
            with suppress(OSError):  # another session's hook was quicker
                if time.time() - path.stat().st_mtime > _KEEP_SECONDS.get(path.suffix, 2 * _DAY):
                    path.unlink()

    def _path(self, ending: str) -> Path:
        return Path(flags.path(str(self.project.root), self.request, ending))


def has_memory(project: Project) -> bool:
    """Whether there is a memory file to load, and not only ordinary instruction files."""
    for name in filter(project.is_loaded, project.memory_files()):
        try:
            if project.load(name).kind is not Kind.FREE_FORM:
                return True
        except MemfileError:  # which the agent is to hear of
            return True
    return False


def session_project(request: Request) -> Project:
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
