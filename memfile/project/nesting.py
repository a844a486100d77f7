"""Which memory file is meant, and those in the folders above and below it, as in a monorepo."""

import posixpath
from itertools import product
from pathlib import Path

from memfile.errors import MemfileError
from memfile.project import Project, agent_files, folders

_MOST_NAMED = 20


def choose(project: Project, file: Path | None = None, start: Path | None = None) -> str:
    """The name of `file`, or else of the nearest memory file from `start` upward.

    An ordinary file that `files` lists is chosen only where there is no memory file.
    """
    if file:
        return project.name_of(file)
    nearby = _upward(project, start or Path.cwd())
    if nearest := next(filter(project.is_memory, nearby), None):
        return nearest
    loaded = project.loaded_files()
    candidates = list(filter(project.is_memory, loaded)) or nearby[:1] or loaded
    if not candidates:  # a CLAUDE.md may be in the memory format
        candidates = list(filter(project.is_memory, agent_files.instructions(project)))
    if len(candidates) > 1:
        several = ", ".join(candidates[:_MOST_NAMED])
        raise MemfileError(f"There are several memory files ({several}); pick one with --file.")
    if not candidates:
        raise project.no_memory()
    return candidates[0]


def _upward(project: Project, start: Path) -> list[str]:
    folder = project.name_of(start)
    if project.is_outside(folder):
        return []
    found = _in_folders_of(project, f"{folder}/".removeprefix("./"))
    found.sort(key=lambda name: -name.count("/"))
    if found and project.repo and project.tree.follow(found[0]) is None:
        raise MemfileError(f"{found[0]} is a link that leaves the repository; --file follows it.")
    return [project.name_of(project.root / name) for name in found]


def memory_files(project: Project) -> list[str]:
    """The loaded files in the memory format. `lint` reports one that cannot be read."""
    return [name for name in project.loaded_files() if _is_memory(project, name)]


def above(project: Project, name: str) -> list[str]:
    """The files that the memory file `name` inherits from, from the root down."""
    if not project.is_loaded(name) or project.is_outside(name):
        return []
    found = _in_folders_of(project, posixpath.dirname(name)) if "/" in name else []
    return [other for other in _followed(project, found) if other != name]


def below(project: Project, name: str) -> list[str]:
    """The memory files in the folders under that of `name`."""
    return [other for other in memory_files(project) if is_below(other, name)]


def is_below(name: str, other: str) -> bool:
    return name.startswith(folder_of(other)) and folder_of(name) != folder_of(other)


def nearest(project: Project, path: str) -> str | None:
    """The memory file that an agent working beside the file `path` would write to."""
    candidates = reversed(_followed(project, _in_folders_of(project, path)))
    return next((name for name in candidates if _is_memory(project, name)), None)


def folder_of(name: str) -> str:
    """With its slash; empty for the root."""
    return name.removesuffix(posixpath.basename(name))


def _in_folders_of(project: Project, path: str) -> list[str]:
    """The files that `files` covers in each folder that holds `path`, from the root down."""
    file_names = dict.fromkeys(map(posixpath.basename, project.settings.files))
    found = []
    for name in map("".join, product(folders.from_root(path), file_names)):
        if project.is_loaded(name) and _is_there(project, name):
            found.append(name)
    return found


def _followed(project: Project, names: list[str]) -> list[str]:
    return list(dict.fromkeys(project.tree.follow(name) or name for name in names))


def _is_memory(project: Project, name: str) -> bool:
    try:
        return project.is_memory(name)
    except (MemfileError, OSError):
        return False


def _is_there(project: Project, name: str) -> bool:
    """Also where git keeps the file off the disk, so that no other is written in its place."""
    return (project.root / name).is_file() or project.tree.read(name) is not None
