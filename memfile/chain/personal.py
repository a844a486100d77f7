"""What a host keeps about this project for one user, outside the repository."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from memfile.document import Document, Kind
from memfile.hosts import own_memory
from memfile.hosts.record import Host, OwnMemory
from memfile.hosts.table import CLAUDE, HOSTS
from memfile.project import Project
from memfile.project.host_settings import values_in
from memfile.project.imports import text_of
from memfile.system.disk import read_bytes

NONE_FOUND = "no host keeps a memory of this project for you"


def host_memory(project: Project) -> list[str]:
    """Every host's memory of this project, indexes and topics, by absolute name."""
    folders = filter(None, (memory_folder(project, host) for host in HOSTS.values()))
    paths = (path for folder in folders for path in sorted(folder.rglob("*.md")))
    return [project.name_of(path) for path in paths if path.is_file()]


def memory_folder(project: Project, host: Host) -> Path | None:
    memory = host.own_memory
    if not memory:
        return None
    if memory.folder_setting:
        settings = _read(host.user_path(memory.folder_setting.file))
        if chosen := values_in(settings, memory.folder_setting.key):
            return Path(os.path.expanduser(chosen[0]))  # noqa: PTH111
    key = _project_key(project, host, memory)
    return Path(host.user_path(memory.folder.replace("*", key))) if key else None


def is_in_host_folder(project: Project, name: str) -> bool:
    path = (project.root / name).as_posix()
    return _looks_like_a_hosts(path) or own_memory.host_of(path) is not None


def _looks_like_a_hosts(path: str) -> bool:
    is_a_subagents = "/.claude/agent-memory" in path
    return is_a_subagents or own_memory.is_spelled_like(path)


def memory_indexed_by(project: Project, document: Document) -> OwnMemory | None:
    """The host's memory that `document` is the index of, if it is one."""
    name = document.name
    if name.rpartition("/")[2] != OwnMemory.index:
        return None
    path = (project.root / name).as_posix()
    if host := own_memory.host_of(path):
        return host.own_memory
    # Claude Code's folder can be moved or copied, so outside git it may be anywhere.
    is_outside_git = project.is_outside(name) or not project.repo
    if _looks_like_a_hosts(path) or (is_outside_git and document.kind is Kind.FREE_FORM):
        return CLAUDE.own_memory
    return None


def _project_key(project: Project, host: Host, memory: OwnMemory) -> str | None:
    """The name that the host gives this project's folder."""
    if memory.registry:
        with suppress(ValueError, LookupError, TypeError):
            return str(
                json.loads(_read(host.user_path(memory.registry)))["projects"][str(project.root)]
            )
        return None
    root = project.root
    if project.repo and project.repo.common_dir.name == ".git":  # worktrees share one memory
        root = project.repo.common_dir.parent
    return re.sub(r"[^A-Za-z0-9]", "-", str(root))


def _read(path: str) -> str:
    return text_of(read_bytes(Path(path)) or b"")
