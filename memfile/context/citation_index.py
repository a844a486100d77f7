"""Which files of facts may cite a path: a cache that follows the files and can be deleted."""

import math
import os
import posixpath
import time
from collections.abc import Sequence
from contextlib import suppress

from memfile.errors import MemfileError
from memfile.project import Project, settings, store_paths
from memfile.sources.citations import possible_paths
from memfile.system import cited_files, disk
from memfile.system.cited_files import Cache, key_of

_UNREADABLE = "?"  # in place of a file's keys
_NOT_READ_YET = -1  # in place of its stamp; no hash has this value


def refresh(project: Project, names: Sequence[str] = (), seconds: float = math.inf) -> Cache:
    """The cache, brought up to date. A memory file above one of `names` counts, ignored or not.

    The files that are not read within `seconds` are left for the next call.
    """
    deadline = time.monotonic() + seconds
    root = str(project.root)
    old = Cache.load(root) or Cache({}, {}, [])
    if old.stamps and old.is_current(root, list(names)):
        return old

    # Each stamp is taken before its file is read, so that an edit in between is noticed later.
    stamps = {name: cited_files.stamp_of(root, name) for name in _listings(project)}
    memory_names = sorted({posixpath.basename(pattern) for pattern in project.settings.files})
    nearby = cited_files.files_above(root, list(names), memory_names)
    still_there = [name for name in old.stamps if cited_files.stamp_of(root, name)]
    sources = {*project.loaded_files(), *store_paths.files(project)}
    sources.update(filter(project.is_loaded, [*nearby, *still_there]))
    for name in (*sources, *nearby, *still_there):
        stamps.setdefault(name, cited_files.stamp_of(root, name))

    keys, stale = {}, []
    for name in sources:
        if name in old.keys:
            keys[name] = old.keys[name]
        if name not in keys or stamps[name] != old.stamps.get(name):
            stale.append(name)
    for name in project.track(stale, "Indexing the sources"):
        if time.monotonic() < deadline:
            keys[name] = _keys_in(project, name)
        else:
            stamps[name] = _NOT_READ_YET
    cache = Cache(stamps, keys, memory_names)
    _save(project, cache)
    return cache


def files_citing(project: Project, names: Sequence[str]) -> list[str]:
    """The memory files, and the project's own store files, that may cite one of `names`."""
    wanted = {_UNREADABLE, *map(key_of, names)}
    keys_by_file = refresh(project, names).keys
    return [name for name, keys in keys_by_file.items() if wanted.intersection(keys.split())]


def keys_of(project: Project, name: str, source: str) -> set[str]:
    """The key of each path that a source in the file `name` may cite, and of a link's target."""
    paths = possible_paths(source, name)
    for path in list(paths):
        if os.access(f"{project.root}/{path}", os.F_OK):
            paths.add(project.tree.follow(path) or path)
    return set(map(key_of, paths))


def _listings(project: Project) -> list[str]:
    """What changes when a file of facts comes or goes."""
    names = [*settings.FILES, store_paths.folder_of(project, None)]
    if project.repo:
        names.append(project.name_of(project.repo.git_dir / "index"))
    return names


def _keys_in(project: Project, name: str) -> str:
    try:
        document = project.document(name)
    except (MemfileError, OSError):
        return _UNREADABLE
    keys: set[str] = set()
    if document:
        for source in {fact.get("source") for fact in document.facts}:
            keys |= keys_of(project, name, source)
    return " ".join(sorted(keys))


def _save(project: Project, cache: Cache) -> None:
    """Where the cache cannot be written, the hook takes its slow path each time."""
    folder = posixpath.dirname(cited_files.CACHE)
    with suppress(MemfileError, OSError):
        project.private_folder()
        project.private_folder(folder)
        disk.write(project.root / cited_files.CACHE, cache.dump(), locked=False)
