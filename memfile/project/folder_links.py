"""Rule folders that are links, as when `.claude/rules` and `.cursor/rules` share one folder."""

import posixpath
import re

from memfile.git.trees import Tree
from memfile.hosts import table

_FOLDERS = [folder.path for folder in table.INSTRUCTION_FOLDERS]
_OWN_FOLDERS = sorted({*_FOLDERS, *filter(None, map(posixpath.dirname, _FOLDERS))})
# A rule folder, the host's folder that holds it, or anything inside a rule folder.
_CANDIDATE = (
    rf"(?:^|/)(?:(?:{'|'.join(map(re.escape, _OWN_FOLDERS))})$"
    rf"|(?:{'|'.join(map(re.escape, _FOLDERS))})/)"
)


def find(tree: Tree) -> dict[str, str | None]:
    """Each such link, and where it leads; None if that is outside the project."""
    candidates = filter(re.compile(_CANDIDATE).search, tree.paths)
    targets = {name: tree.follow(name) for name in candidates}
    return {
        name: target
        for name, target in targets.items()
        if target is None or (target != name and _is_folder(tree, target))
    }


def _is_folder(tree: Tree, name: str) -> bool:
    return any(path.startswith(f"{name}/") for path in tree.paths)


def files_behind(tree: Tree, link: str, folder: str | None) -> list[str]:
    """The files that a host finds through a link to `folder`, by their own names."""
    if folder is None:
        return []
    inside = (name for name in tree.paths if name.startswith(f"{folder}/"))
    return [name for name in inside if table.is_instruction_name(link + name.removeprefix(folder))]
