"""What agents may load and memfile cannot read, and settings that have no effect."""

from collections.abc import Iterator

from memfile.git.trees import WorkingTree
from memfile.hosts import table
from memfile.project import Project, agent_files, entry_points, imports, protection, settings


def unreadable(project: Project) -> list[str]:
    """A sentence for each shared file that agents load from where memfile does not read.

    A command that meets one cannot give an all-clear.
    """
    return [
        f"{name} is a link that leaves the project, so it cannot be checked. Put the file in its "
        f"place, or list it under `exclude` in {project.settings_file}."
        for name, target in _links(project).items()
        if target is None and project.tree.has(name) and not table.task_kind(name)
    ]


def remarks(project: Project) -> Iterator[str]:
    """A sentence for each thing that a person would want to know of, and that fails nothing."""
    tree = project.tree
    for name, target in _links(project).items():
        if target is None and not tree.has(name):
            yield f"your own {name} is a link that leaves the project"
        elif target is None and table.task_kind(name):
            yield f"{name} is a link that leaves the project, so it was not checked"
        elif target and tree.read(target) is None and not tree.paths_with(f"/{target}/"):
            yield f"{name} is a link to {target}, which is missing, so no agent loads it"
    for file in agent_files.find(project).values():
        if file.role == "memory" and file.is_ignored and project.repo:
            yield f"git ignores {file.name}, so no history shows who changed its rules"
        if file.hosts and not file.is_sample:
            names = [found.name for found in imports.of_file(project, file.name)]
            yield from filter(None, map(tree.missing_submodule, names))
    if isinstance(tree, WorkingTree):
        for folder in tree.unreadable_folders:
            yield f"the folder {folder} cannot be read"
    yield from protection.unmatched(project)
    if settings.is_pyproject_overridden(tree.read):
        unused = f"[tool.memfile] in {settings.PYPROJECT}"
        yield f"{unused} is ignored, because there is a {settings.OWN_FILE}"
    for glob in project.settings.budgets:
        if not protection.files_matching(project, glob):
            yield f"`budgets` names {glob}, which matches no file"


def _links(project: Project) -> dict[str, str | None]:
    found = entry_points.links(project)
    found |= {name: None for name, target in project.memory_targets.items() if target is None}
    return {name: to for name, to in found.items() if not agent_files.is_in_sample_folder(name)}
