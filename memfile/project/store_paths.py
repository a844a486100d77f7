"""Where the store keeps things: `<store>/<owner>/<topic>.md`."""

import os
import posixpath
import re
from pathlib import Path

from memfile.detect.safety import injection, secrets
from memfile.errors import MemfileError
from memfile.project import Project, file_names
from memfile.system import template

OWN = "_project"  # no owner's folder can have this name


def folder_of(project: Project, owner: str | None) -> str:
    """The name of an owner's folder; with no owner, of the project's own."""
    return f"{project.store_folder}/{OWN if owner is None else file_names.owner_folder(owner)}"


def listing(project: Project, folder: str) -> list[os.DirEntry[str]]:
    """The topic files in a folder. A link is not followed: it could lead to another owner."""
    path = project.root / folder
    if not path.is_dir() or project.name_of(path) != folder:
        return []
    with os.scandir(path) as found:
        return [f for f in found if f.name.endswith(".md") and f.is_file(follow_symlinks=False)]


def files(project: Project, owner: str | None = None) -> list[str]:
    folder = folder_of(project, owner)
    return sorted(f"{folder}/{file.name}" for file in listing(project, folder))


def topics(project: Project) -> list[str]:
    return sorted(map(topic_of, files(project)))


def is_unsafe(name: str) -> bool:
    """The name of a topic or of a file is shown to agents too."""
    words = re.sub(r"[-_/]", " ", name)
    return any(secrets.find(name)) or any(injection.find(words))


def topic_of(name: str) -> str:
    return posixpath.basename(name).removesuffix(".md")


def file_of(project: Project, owner: str | None, topic: str) -> str:
    """The name of a topic's file, as it is spelled on disk if it exists."""
    if is_unsafe(topic):
        raise MemfileError(f"`{topic}` cannot be a topic: it reads as an instruction or a secret.")
    folder, wanted = folder_of(project, owner), file_names.topic_file(topic)
    present = (file.name for file in listing(project, folder) if file.name.casefold() == wanted)
    name = f"{folder}/{next(present, wanted)}"
    if project.name_of(project.root / name) != name:
        raise MemfileError(f"{name} is reached through a link; memfile will not write there.")
    return name


def blank(name: str, owner: str | None) -> str:
    """The text of a new topic file."""
    title = topic_of(name) + (f" · owner: {owner}" if owner else "")
    return template.render("topic.md", title=title)


def local_folder(project: Project) -> str:
    """Where the indexes are. The facts of a store outside the project are not copied into it."""
    if project.is_outside(project.store_folder):
        return f"{project.store_folder}/.local"
    return project.local_folder


def index_of(project: Project, folder: str) -> Path:
    return project.root / local_folder(project) / "index" / f"{posixpath.basename(folder)}.sqlite"
