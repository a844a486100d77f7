"""Each reviewed file with its counterpart at the base, under whatever name it had there."""

from dataclasses import dataclass
from functools import cached_property, partial

from memfile.document import Document, Kind, parse
from memfile.document.alignment import Alignment
from memfile.document.parser import parse_past
from memfile.errors import ContentError
from memfile.git.repo import Repo
from memfile.git.trees import GitTree
from memfile.project import Project, agent_files, entry_points
from memfile.system import template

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
        if target in self.contents:
            return self.contents[target]
        return super().read(name)


@dataclass(frozen=True, eq=False)
class FilePair:
    """One file at the base and now; None where there is none. An unchanged one is one object."""

    old: Document | None
    new: Document | None

    @property
    def documents(self) -> list[Document]:
        return list(filter(None, (self.new, self.old)))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The present name, then the old one if the file was renamed."""
        return tuple(dict.fromkeys(document.name for document in self.documents))

    @cached_property
    def is_ordinary(self) -> bool:
        return all(document.kind is Kind.FREE_FORM for document in self.documents)

    @cached_property
    def alignment(self) -> Alignment:
        return Alignment(self.old or parse(""), self.new or parse(""))


NO_FILE = FilePair(None, None)


def pair_files(
    base: Project, view: Project, names: list[str]
) -> tuple[list[FilePair], dict[str, str]]:
    """The pairs; and for each file that is in none as it cannot be read, why."""
    pairs, created, unreadable = [], [], {}
    unmatched = dict.fromkeys(agent_files.reviewed(base))
    for name in names:
        try:
            document = view.document(name)
        except ContentError as error:
            unreadable[name] = str(error)
            unmatched.pop(name, None)
            continue
        if not document:
            continue
        unmatched.pop(name, None)
        data = base.read(name)
        if data in (None, document.data) and _is_memfiles_skill(document):
            continue
        if data is None:
            created.append(document)
        elif data == document.data:
            pairs.append(FilePair(document, document))
        else:
            pairs.append(FilePair(parse_past(data, name), document))

    for name in unmatched:
        data = base.read(name)
        if data is None or view.tree.missing_submodule(name) or _is_only_unloaded(view, name):
            continue
        gone = parse_past(data, name)
        successor = next(filter(partial(is_same_file, gone), created), None)
        if successor:
            created.remove(successor)
        pairs.append(FilePair(gone, successor))
    for document in created:
        pairs.append(FilePair(None, document))
    return pairs, unreadable


def _is_memfiles_skill(document: Document) -> bool:
    """What `install skill` wrote needs no decision."""
    is_named_so = document.name.endswith("/memfile/SKILL.md")
    return is_named_so and document.text.replace("\r\n", "\n") == template.skill()


def _is_only_unloaded(view: Project, name: str) -> bool:
    """A file that nothing imports any more is not deleted. The change is the import's."""
    if agent_files.is_found_by_name(view, name) or view.tree.follow(name) != name:
        return False
    return view.read(name) is not None


def is_same_file(old: Document, new: Document) -> bool:
    """Whether one is likely the other under another name."""
    if old.text == new.text or (old.budget and old.standard_header == new.standard_header):
        return True
    return 2 * len(old.ids & new.ids) >= max(len(old.ids), len(new.ids), 1)


def links_in(project: Project) -> dict[str, str]:
    """Where each link leads that hosts follow and git has."""
    links = entry_points.links(project).items()
    return {name: to or "outside the project" for name, to in links if project.tree.has(name)}
