"""Each reviewed file with its counterpart at the base, under whatever name it had there."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from memfile.document import Document, Kind, parse
from memfile.document.alignment import Alignment
from memfile.document.parser import parse_past
from memfile.errors import ContentError
from memfile.git.repo import Repo
from memfile.git.trees import GitTree
from memfile.project import Project, agent_files

Contents = dict[str, bytes | None]


class EditedTree(GitTree):
    """The files of a commit or the index, with some replaced, added or (None) removed."""

    def __init__(self, repo: Repo, commit: str | None, contents: Contents) -> None:
        super().__init__(repo, commit)
        self.contents = contents

    @cached_property
    def paths(self) -> list[str]:
        gone = {name for name, data in self.contents.items() if data is None}
        return sorted({*super().paths, *self.contents} - gone)

    def read(self, name: str) -> bytes | None:
        target = self.follow(name)
        return self.contents[target] if target in self.contents else super().read(name)


@dataclass(frozen=True, eq=False)
class FilePair:
    """One file at the base and now; None where there is none. An unchanged one is one object."""

    old: Document | None
    new: Document | None

    @property
    def documents(self) -> list[Document]:
        return [document for document in (self.new, self.old) if document]

    @property
    def names(self) -> tuple[str, ...]:
        """The present name, then the old one if the file was renamed."""
        return tuple(dict.fromkeys(document.name for document in self.documents))

    @property
    def is_ordinary(self) -> bool:
        return all(document.kind is Kind.FREE_FORM for document in self.documents)

    @cached_property
    def alignment(self) -> Alignment:
        return Alignment(self.old or parse(""), self.new or parse(""))


NO_FILE = FilePair(None, None)


class PairedFiles(NamedTuple):
    pairs: list[FilePair]
    unreadable: dict[str, str]  # why, for each file that is in no pair as it cannot be read


def pair_files(base: Project, view: Project, names: list[str]) -> PairedFiles:
    unmatched = {name: base.read(name) for name in agent_files.reviewed(base)}
    pairs, created, unreadable = [], [], {}
    for name in names:
        try:
            document = view.document(name)
        except ContentError as error:
            unreadable[name] = str(error)
            unmatched.pop(name, None)
            continue
        if not document:
            continue
        data = unmatched.pop(name) if name in unmatched else base.read(name)
        if data is None:
            created.append(document)
        elif data == document.data:
            pairs.append(FilePair(document, document))
        else:
            pairs.append(FilePair(parse_past(data, name), document))

    deleted = []
    for name, data in unmatched.items():
        if data is None or view.tree.missing_submodule(name):
            continue
        if view.tree.follow(name) == name and _is_only_unloaded(view, name):
            continue
        deleted.append(parse_past(data, name))
    for document in created:
        origin = next((gone for gone in deleted if is_same_file(gone, document)), None)
        deleted = [gone for gone in deleted if gone is not origin]
        pairs.append(FilePair(origin, document))
    pairs += [FilePair(gone, None) for gone in deleted]
    return PairedFiles(pairs, unreadable)


def _is_only_unloaded(view: Project, name: str) -> bool:
    """A file that nothing imports any more is not deleted. The change is the import's."""
    return not agent_files.is_found_by_name(view, name) and view.read(name) is not None


def is_same_file(old: Document, new: Document) -> bool:
    """Whether one is likely the other under another name."""
    if old.text == new.text or (old.budget and old.standard_header == new.standard_header):
        return True
    before, after = ({entry.id for entry in document.statements} for document in (old, new))
    return 2 * len(before & after) >= max(len(before), len(after), 1)
