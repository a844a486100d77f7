"""The files that hosts open by name, and the links that they follow on the way."""

import posixpath
from collections.abc import Iterable
from typing import NamedTuple

from memfile.git import trees
from memfile.hosts import table
from memfile.hosts.record import RuleFolder
from memfile.project import Project, folders, host_settings, imports
from memfile.project.project import per_project


class EntryPoint(NamedTuple):
    hosts: frozenset[str]  # those that take it for instructions
    kind: str  # as `AgentFile.kind`


@per_project
def find(project: Project) -> dict[str, EntryPoint]:
    """The files that hosts open by name, which may be links."""
    found: dict[str, EntryPoint] = {}

    def add(name: str, hosts: Iterable[str], kind: str) -> None:
        known = found.get(name, EntryPoint(frozenset(), kind))
        if not project.is_excluded(name):
            found[name] = EntryPoint(known.hosts.union(hosts), kind and known.kind)

    if not project.settings.instructions:
        return found
    configured = configured_names(project)
    paths = [folder.path for folder in table.ALL_FOLDERS]
    endings = (*table.INSTRUCTION_FILES, *configured)
    named = [name for name in project.tree.paths if name.endswith(endings)]
    for name in (*sorted({*named, *folders.of_hosts(project)}), *project.ignored_files):
        if is_one(project, name):
            readers = (*table.readers_of(name), *configured.get(posixpath.basename(name), ()))
            add(name, readers, table.task_kind(name))
    for host in table.HOSTS.values():
        for name in host_settings.listed_files(project.tree, host):
            add(name, [host.name], "")
    for link, folder in _folder_links(project, *paths).items():
        if folder is None:
            continue
        for name in files_behind(project, link, folder):
            opened = link + name.removeprefix(folder)
            if not project.is_excluded(opened):
                add(name, table.readers_of(opened), table.task_kind(opened))
    return found


def is_one(project: Project, name: str) -> bool:
    if not project.settings.instructions or project.is_excluded(name):
        return False
    return table.is_instruction_name(name) or posixpath.basename(name) in configured_names(project)


def links(project: Project) -> dict[str, str | None]:
    """The links that hosts follow, and where each leads; None if that is outside the project."""
    return links_among(project, find(project), table.ALL_FOLDERS)


def links_among(
    project: Project, entries: Iterable[str], hosts_folders: Iterable[RuleFolder]
) -> dict[str, str | None]:
    """The same, for some of the files and folders that hosts open."""
    targets = {name: imports.follow(project, name) for name in entries}
    found = {name: target for name, target in targets.items() if target != name}
    return found | _folder_links(project, *(folder.path for folder in hosts_folders))


def files_behind(project: Project, link: str, folder: str) -> list[str]:
    """The files that a host finds through a link to `folder`, by their own names."""
    inside = project.tree.paths_with(trees.under(folder))
    return [name for name in inside if table.is_instruction_name(link + name.removeprefix(folder))]


@per_project
def configured_names(project: Project) -> dict[str, set[str]]:
    """The further names that hosts are set to look for in each folder, with those hosts."""
    found: dict[str, set[str]] = {}
    for host in table.HOSTS.values():
        for setting in (host.files_setting, host.fallback_setting):
            for name in host_settings.values_of(project.tree, setting):
                found.setdefault(name, set()).add(host.name)
    return found


@per_project
def _folder_links(project: Project, *paths: str) -> dict[str, str | None]:
    """Links to folders, as when `.claude/rules` and `.cursor/rules` share one."""
    if not project.settings.instructions:
        return {}
    tops = {path.partition("/")[0] for path in paths}
    found = {}
    for name in folders.of_hosts(project):
        is_inside = any(f"/{path}/" in f"/{name}/" for path in paths)
        if not is_inside and posixpath.basename(name) not in tops:
            continue
        target = project.tree.follow(name)
        if target == name or project.is_excluded(name):
            continue
        if target is None or project.tree.paths_with(trees.under(target)):
            found[name] = target
    return found
