"""A new memory file."""

import getpass
import posixpath
import re

from memfile.document import fields, parse
from memfile.errors import MemfileError, RefusedError
from memfile.project import Project
from memfile.system import disk, template

DEFAULT_BUDGET = 2000


def new_memory(
    project: Project, name: str, budget: int = DEFAULT_BUDGET, owner: str | None = None
) -> str:
    """The text of an empty memory file, with its project and owner taken from git."""
    title = fields.squeeze(re.sub(r"[·|;\[\]#]", " ", _title(project, name)))[:40] or "project"
    if owner is None:
        owner = _default_owner(project)
    owner = fields.squeeze(owner)
    text = template.render("MEMORY.md", project=title, budget=str(budget), owner=owner)
    header = parse(text).header
    if not owner or not header or header.get("owner") != owner or header.is_placeholder:
        raise MemfileError(f"`{owner}` cannot be the owner; give --owner a name or an email.")
    return text


def create_file(project: Project, name: str, text: str) -> None:
    """Write a file that must not exist yet."""
    path = project.root / name
    if path.exists() or not disk.swap(path, None, text.encode()):
        raise already_exists(name)


def already_exists(name: str) -> RefusedError:
    return RefusedError(
        f"{name} already exists; `memfile lint` checks it, and init never overwrites."
    )


def _title(project: Project, name: str) -> str:
    """The file's folder, or else the name of the remote repository, but never its credentials."""
    if folder := posixpath.dirname(name):
        return posixpath.basename(folder)
    if project.repo:
        remote = project.repo.config("remote.origin.url")
        if found := re.search(r"[/:\\]([\w.-]+?)(?:\.git)?/*$", remote):
            return found[1]
    return project.root.name


def _default_owner(project: Project) -> str:
    if project.repo and (
        who := project.repo.config("user.email") or project.repo.config("user.name")
    ):
        return who
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        raise MemfileError("Neither git nor the system says who you are; pass --owner.") from None
