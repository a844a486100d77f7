"""Instruction files that make a host load the memory file as it is, with nothing withheld."""

from memfile.chain.build import chain_for
from memfile.hosts.table import HOSTS
from memfile.install.plan import Plan
from memfile.project import Project, imports


def raw_importers(project: Project, host: str, name: str, folder: str = ".") -> list[str]:
    """The files that import `name`, or are links to it, when `host` starts in `folder`."""
    chain = chain_for(project, HOSTS[host], "" if project.is_outside(folder) else folder)
    # Only what is surely an import: an agent that is thought to have the file is not given it.
    return list(dict.fromkeys(chain.loaders_of(name, only_sure=True)))


def take_out(plan: Plan, file: str, name: str) -> None:
    """Plan to remove the imports of `name` from `file`."""

    def without_imports(text: str) -> str:
        for found in reversed(imports.find(plan.project.tree, file, text)):
            if found.name != name or not found.is_sure:
                continue
            start = text.rfind("\n", 0, found.start) + 1
            end = text.index("\n", found.end) + 1
            if found.is_alone:
                text = text[:start] + text[end:]
            else:  # in a sentence
                text = f"{text[: found.start]}`memfile context`{text[found.end :]}"
        return text

    plan.edit(file, without_imports)
