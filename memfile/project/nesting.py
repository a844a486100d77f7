"""Memory files in folders above and below one another, as in a monorepo."""

import posixpath

from memfile.errors import MemfileError
from memfile.project import Project


def loaded_files(project: Project) -> list[str]:
    """The files that `files` covers: no store file, and no run notes."""
    listed = project.listed_files()
    return [name for name in listed if not (project.is_store(name) or project.is_notes(name))]


def memory_files(project: Project) -> list[str]:
    """Those in the memory format. One that cannot be read is left for `lint` to report."""
    return [name for name in loaded_files(project) if _is_memory(project, name)]


def above(project: Project, name: str) -> list[str]:
    """The files that the memory file `name` inherits from, from the root down."""
    if not project.is_loaded(name) or project.is_outside(name):
        return []
    found = _in_folders_of(project, posixpath.dirname(name)) if "/" in name else []
    return [other for other in found if other != name]


def below(project: Project, name: str) -> list[str]:
    """The memory files in the folders under that of `name`."""
    inside = (other for other in loaded_files(project) if is_below(other, name))
    return [other for other in inside if _is_memory(project, other)]


def is_below(name: str, other: str) -> bool:
    return name.startswith(folder_of(other)) and folder_of(name) != folder_of(other)


def nearest(project: Project, path: str) -> str | None:
    """The memory file that an agent working beside the file `path` would write to."""
    candidates = reversed(_in_folders_of(project, path))
    return next((name for name in candidates if _is_memory(project, name)), None)


def folder_of(name: str) -> str:
    """With its slash; empty for the root."""
    return name.removesuffix(posixpath.basename(name))


def _in_folders_of(project: Project, path: str) -> list[str]:
    """The files that `files` covers in each folder that holds `path`, from the root down."""
    file_names = dict.fromkeys(map(posixpath.basename, project.settings.files))
    parts = path.split("/")
    found = []
    for depth in range(len(parts)):
        for file_name in file_names:
            name = posixpath.join(*parts[:depth], file_name)
            if project.is_loaded(name) and (project.root / name).is_file():
                found.append(project.tree.follow(name) or name)
    return list(dict.fromkeys(found))


def _is_memory(project: Project, name: str) -> bool:
    try:
        return project.is_memory(name)
    except (MemfileError, OSError):
        return False
