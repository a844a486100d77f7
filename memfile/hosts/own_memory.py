"""Recognising the files that a host keeps for the user, and loads into later sessions."""

# The edit hook calls this on every edit, and pathlib takes as long to import as the rest of it.

import os
from functools import cache

from memfile.hosts.record import Host
from memfile.hosts.table import HOSTS
from memfile.system.real_paths import real_path


def host_of(path: str) -> Host | None:
    """The host whose own memory, or whose instructions for every project, `path` is part of."""
    real = real_path(path)
    for host in HOSTS.values():
        if not host.user_folder:
            continue
        folder = _real_folder(host.user_path())
        if not real.startswith(folder):
            continue
        name = real.removeprefix(folder).replace(os.sep, "/")
        if name in host.user_files:
            return host
        if host.own_memory and _is_inside(name, host.own_memory.folder):
            return host
    return None


@cache
def _real_folder(path: str) -> str:
    return real_path(path) + os.sep


def is_spelled_like(name: str) -> bool:
    """Whether `name` leads through a host's own memory folder, or through a copy of one."""
    for host in HOSTS.values():
        if host.own_memory:
            projects = host.own_memory.folder.partition("*")[0]
            if f"{host.user_folder}/{projects}" in name:
                return True
    return False


def _is_inside(name: str, folder: str) -> bool:
    before, _, after = folder.partition("*")
    below_project = name.removeprefix(before).partition("/")[2]
    return name.startswith(before) and f"/{below_project}".startswith(f"{after}/")
