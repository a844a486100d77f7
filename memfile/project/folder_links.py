"""Rule folders that are links, as when `.claude/rules` and `.cursor/rules` share one folder."""

import posixpath

from memfile.git import trees
from memfile.git.trees import Tree
from memfile.hosts import table

_FOLDERS = [folder.path for folder in table.INSTRUCTION_FOLDERS]
_OWN_FOLDERS = sorted({*_FOLDERS, *filter(None, map(posixpath.dirname, _FOLDERS))})
# A rule folder, the host's folder that holds it, or anything inside a rule folder.
_CANDIDATES = (*(f"/{name}\0" for name in _OWN_FOLDERS), *(f"/{name}/" for name in _FOLDERS))


def find(tree: Tree) -> dict[str, str | None]:
    """Each such link, and where it leads; None if that is outside the project."""
    targets = {name: tree.follow(name) for name in tree.paths_with(*_CANDIDATES)}
    return {
        name: target
        for name, target in targets.items()
        if target is None or (target != name and tree.paths_with(trees.under(target)))
    }


def files_behind(tree: Tree, link: str, folder: str | None) -> list[str]:
    """The files that a host finds through a link to `folder`, by their own names."""
    if folder is None:
        return []
    inside = tree.paths_with(trees.under(folder))
    return [name for name in inside if table.is_instruction_name(link + name.removeprefix(folder))]
