"""Rule folders that are links, as when `.claude/rules` and `.cursor/rules` share one folder."""

from memfile.git import trees
from memfile.git.trees import Tree
from memfile.hosts import table


def files_behind(tree: Tree, link: str, folder: str | None) -> list[str]:
    """The files that a host finds through a link to `folder`, by their own names."""
    if folder is None:
        return []
    inside = tree.paths_with(trees.under(folder))
    return [name for name in inside if table.is_instruction_name(link + name.removeprefix(folder))]
