"""TRANSITIONAL: deleted once nothing calls it."""

from collections.abc import Iterable

from memfile.project import Project, agent_files, imports


class Instructions:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.are_covered = project.settings.instructions

    @property
    def found(self) -> list[str]:
        return agent_files.instructions(self.project)

    @property
    def shared(self) -> list[str]:
        return [name for name in self.found if self.project.tree.has(name)]

    @property
    def entry_points(self) -> list[str]:
        return [entry.name for entry in agent_files.entry_points(self.project)]

    @property
    def folder_links(self) -> dict[str, str | None]:
        return agent_files.links(self.project)

    def is_entry_point(self, name: str) -> bool:
        return agent_files.is_found_by_name(self.project, name)

    def with_imports(self, names: Iterable[str]) -> list[str]:
        return list(imports.hops_from(self.project, names))

    def follow(self, name: str) -> str | None:
        return imports.follow(self.project, name)
