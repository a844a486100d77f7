"""The memory that a host writes for itself, outside the repository: an index, and topics."""

import json
import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from memfile.document import Document, Kind, Spot
from memfile.document.inline import blank_code
from memfile.hosts import own_memory
from memfile.hosts.record import Host, OwnMemory
from memfile.hosts.table import CLAUDE, HOSTS
from memfile.project import Project, folders, imports
from memfile.project.host_settings import values_in
from memfile.project.imports import text_of
from memfile.system.disk import read_bytes

NONE_FOUND = "no host keeps a memory of this project for you"
_LINK = r"\]\(<?([^()<>:#\n]+\.md)(?:#[^()\s]*)?>?\)"


def files(project: Project) -> list[str]:
    """Every host's memory of this project, indexes and topics, by absolute name."""
    found: list[Path] = []
    for host in HOSTS.values():
        if folder := memory_folder(project, host):
            found += filter(Path.is_file, sorted(folder.rglob("*.md")))
    return list(map(project.name_of, found))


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


def is_index(project: Project, document: Document) -> bool:
    """Whether the file is in a host's memory folder, or is a list of links like one that is."""
    folder, _, base = document.name.rpartition("/")
    if base != OwnMemory.index or document.kind is not Kind.FREE_FORM:
        return False
    path = (project.root / document.name).as_posix()
    if _looks_like_a_hosts(path) or own_memory.host_of(path):
        return True
    if project.repo and not folder:  # the markdown beside it is the repository's own
        return False
    links = re.findall(_LINK, blank_code(document.text))
    beside = [link for link in links if "/" not in link.removeprefix("./")]
    return 2 * len(beside) > len(document.statements)


def dead_links(project: Project, index: Document) -> Iterator[tuple[Spot, str]]:
    """The place and the path of each link to a topic that is not there."""
    folder = posixpath.dirname(index.name)
    for link in re.finditer(_LINK, blank_code(index.text)):
        path = posixpath.normpath(unquote(link[1]))
        is_a_topic = not path.startswith(("/", "~", ".."))
        if is_a_topic and project.read(posixpath.join(folder, path)) is None:
            yield index.spot(*link.span(1)), path


def unlisted_topics(project: Project, index: Document) -> list[str]:
    """The topics beside the index that neither it nor a topic that it leads to names."""
    folder = index.name.removesuffix(OwnMemory.index)
    names = folders.files_in(project, folder)
    unlisted = {name.removeprefix(folder) for name in names if name.endswith(".md")}
    unlisted -= {OwnMemory.index, "README.md"}
    texts = [index.text]
    while texts and unlisted:
        text = unquote(texts.pop())
        stems = re.findall(r"\[\[([^\[\]|#]+)", text) + re.findall(r"([^\s/(\[`<*\"']+)\.md", text)
        for topic in sorted(unlisted):
            if topic.removesuffix(".md") in stems or (" " in topic and topic in text):
                unlisted.remove(topic)
                texts.append(imports.read(project, folder + topic))
    return sorted(unlisted)
