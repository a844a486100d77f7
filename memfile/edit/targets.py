"""The entries that an operation can see: a memory file's, and one owner's in the store."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from memfile.document import Document, Entry, Revision, Section, lookup
from memfile.document.parser import parse_past
from memfile.errors import MemfileError
from memfile.git.repo import Version
from memfile.project import Project, store_paths

if TYPE_CHECKING:
    from memfile.project.store_index import Hit, Index

LASTING = (Section.RULES, Section.FACTS, Section.PROPOSED)
_NOUNS = {None: "entry", Section.FACTS: "fact", Section.PROPOSED: "proposal"}


class Located(NamedTuple):
    path: str
    entry: Entry

    @property
    def id(self) -> str:
        return self.entry.id

    @property
    def text(self) -> str:
        return self.entry.text

    def again(self, revision: Revision) -> Entry:
        """The same entry, in the file as it has been read under the lock."""
        for entry in revision.document.statements:
            if (entry.section, entry.raw) == (self.entry.section, self.entry.raw):
                return entry
        raise MemfileError(f"The entry {self.id} changed just now; look at it and try again.")


class Scope(NamedTuple):
    """An owner sees only that owner's store. The project sees `memory` and its own store."""

    project: Project
    memory: str | None
    owner: str | None = None

    @property
    def folder(self) -> str:
        name = self.memory or ""
        in_store = self.owner is None and self.project.is_store(name)
        return (
            name.rpartition("/")[0] if in_store else store_paths.folder_of(self.project, self.owner)
        )

    def files(self) -> list[str]:
        stored = sorted(
            f"{self.folder}/{f.name}" for f in store_paths.listing(self.project, self.folder)
        )
        return list(dict.fromkeys([*self._own(), *stored]))

    def covers(self, path: str) -> bool:
        return path in self._own() or path.startswith(f"{self.folder}/")

    def reaches(self, path: str) -> bool:
        """Like `covers`, with the run notes, which are the project's."""
        return self.covers(path) or (self.owner is None and self.project.is_notes(path))

    def committed(self, until: str = "HEAD") -> Iterator[tuple[Version, Document]]:
        """Each version of the scope's files that git has, newest first."""
        repo, is_outside = self.project.repo, self.project.is_outside
        if not repo:
            return
        versions = [v for n in self._own() if not is_outside(n) for v in repo.versions(n, until)]
        versions += [] if is_outside(self.folder) else repo.versions_in(self.folder, until)
        for version in versions:
            name = version.path if self.covers(version.path) else self.memory or version.path
            yield version, parse_past(repo.content(version), name)

    def find(self, query: str, section: Section | None = None) -> Located:
        """The one entry that `query` stands for."""
        found = self.matching(query, section)
        is_one_in_several_files = (
            len({one.id for one in found}) == 1 < len({one.path for one in found})
        )
        return lookup.only(found[:1] if is_one_in_several_files else found, query, _NOUNS[section])

    def find_each(self, queries: list[str], section: Section | None = None) -> list[Located]:
        """Every query is settled before anything is done, so that a bad one changes nothing."""
        found = [self.find(query, section) for query in queries]
        return list({one.id: one for one in found}.values())

    def matching(self, query: str, section: Section | None = None) -> list[Located]:
        found = self._gather(lambda index: index.named(query.encode(errors="replace").decode()))
        return lookup.matches((e for e in found if section in (None, e.entry.section)), query)

    def near(self, text: str) -> list[Located]:
        """Every entry that `text` might repeat, replace or contradict, among others."""
        return self._gather(lambda index: index.near(text))

    def stored(self) -> int:
        """How many facts the scope's store holds."""
        from memfile.project.store_index import consult

        return consult(self.project, self.folder, lambda index: index.size())

    def _own(self) -> list[str]:
        return [self.memory] if self.memory and self.owner is None else []

    def _gather(self, ask: Callable[["Index"], Iterable["Hit"]]) -> list[Located]:
        found = [one for name in self._own() for one in entries_of(self.project.load(name))]
        if (self.project.root / self.folder).is_dir():
            from memfile.project.store_index import consult

            hits = {
                (h.path, h.id) for h in consult(self.project, self.folder, lambda i: list(ask(i)))
            }
            for path in sorted({path for path, _ in hits} - {*self._own()}):
                found += [e for e in entries_of(self.project.load(path)) if (path, e.id) in hits]
        return found


def entries_of(document: Document) -> list[Located]:
    return [Located(document.name, entry) for entry in document.entries_in(*LASTING)]
