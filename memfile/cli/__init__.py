"""The commands. Importing this does not load typer, so that `fast_path` can do without it."""

from collections.abc import Sequence
from pathlib import Path

from memfile.project import Project


def project_for(paths: Sequence[Path]) -> Project:
    """The project of the working directory, unless the first path lies in another."""
    project = Project.find()
    if paths:
        name = Path(project.name_of(paths[0]))
        folders = [project.root / part for part in (name, *name.parents) if part.name]
        if name.is_absolute() or any((folder / ".git").exists() for folder in folders):
            project = Project.find(paths[0])
    return project
