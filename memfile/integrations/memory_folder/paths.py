"""From the model's `/memories/...` to a file under the root, and no further."""

import os
import unicodedata
from pathlib import Path
from urllib.parse import unquote

from memfile.errors import RefusedError
from memfile.project import Project, settings

PREFIX = "/memories"
_NOT_IN_NAMES = frozenset('/\\:*?"<>|')


def locate(project: Project, given: str) -> Path:
    """The place that `given` stands for, whether or not anything is there."""
    if given != PREFIX and not given.startswith(f"{PREFIX}/"):
        raise RefusedError(f"The path {given} is not inside {PREFIX}.")
    parts = [part for part in given.removeprefix(PREFIX).split("/") if part]
    if not all(map(_is_plain, parts)):
        raise RefusedError(
            f"The path {given} is not allowed: a name cannot start or end with a dot or a space, "
            'be percent-encoded, or hold any of \\ : * ? " < > |.'
        )
    path = project.root.joinpath(*parts)
    if _is_reserved(project, path):
        raise RefusedError(f"The path {given} is reserved for memfile's own use.")
    if _is_linked(path):
        raise RefusedError(f"The path {given} goes through a link, which is not followed.")
    return path


def shown(project: Project, path: Path) -> str:
    """A path as the model knows it."""
    return "/".join([PREFIX, *path.relative_to(project.root).parts])


def is_open(project: Project, path: Path) -> bool:
    """Whether this is a file or folder that the model could name."""
    try:
        return locate(project, shown(project, path)) == path and (path.is_file() or path.is_dir())
    except RefusedError:
        return False


def below(project: Project, folder: Path) -> list[Path]:
    """Everything in a folder. What is not open is named, but not entered."""
    found = []
    for path in sorted(folder.iterdir()):
        found.append(path)
        if is_open(project, path) and path.is_dir():
            found += below(project, path)
    return found


def _is_plain(part: str) -> bool:
    name = _folded(part)
    is_literal = name.isprintable() and unquote(name) == name and _NOT_IN_NAMES.isdisjoint(name)
    return is_literal and name.strip(". ") == name


def _is_reserved(project: Project, path: Path) -> bool:
    """memfile's other files start with a dot, which no plain name does."""
    name = _folded(path.relative_to(project.root).as_posix())
    configured = (
        project.store_folder,
        project.name_of(project.root / project.settings.allowed_signers),
    )
    return not set(name.split("/")).isdisjoint(settings.FILES) or any(
        f"{name}/".startswith(f"{_folded(place)}/") for place in configured if place != "."
    )


def _is_linked(path: Path) -> bool:
    return Path(os.path.realpath(path)) != path or (path.is_file() and path.stat().st_nlink > 1)


def _folded(name: str) -> str:
    """What a name may come to on a disk that ignores case and Unicode form."""
    return unicodedata.normalize("NFKC", name).casefold()
