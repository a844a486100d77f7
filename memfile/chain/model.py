"""A host's chain, and the files in it."""

from typing import NamedTuple

from memfile.chain.limits import Cut
from memfile.hosts.record import Host


class LoadedFile(NamedTuple):
    name: str  # as the host opens it, from the root; absolute for the user's own files
    path: str  # the file that this leads to, through links
    text: str  # what the model gets of it
    importer: str | None = None  # the `path` of the file that imports it
    depth: int = 0  # how many imports lead to it
    is_sure: bool = True  # whether each of those is one that any version of the host follows
    cut: Cut | None = None
    repeats: str | None = None  # the `name` of an earlier file with the same text


class LeftOut(NamedTuple):
    """Something that is there and is not counted, with the reason."""

    name: str
    reason: str


class Chain(NamedTuple):
    host: Host
    folder: str  # where the host starts; empty for the root
    files: list[LoadedFile]  # those loaded at the start, each followed by its imports
    on_demand: list[str]  # rule files that load only for some paths or tasks
    left_out: list[LeftOut]
    has_hook: bool  # whether memfile's hook gives it the memory

    def loaders_of(self, path: str, only_sure: bool = False) -> list[str]:
        """The files that bring in `path` as it is: by importing it, or by being it or a link."""
        copies = [file for file in self.files if file.path == path]
        return [file.importer or file.name for file in copies if file.is_sure or not only_sure]
