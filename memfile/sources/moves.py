"""Finding a definition that has left its file for another."""

import posixpath
from collections import Counter
from collections.abc import Iterator

from memfile.git.repo import GitError
from memfile.sources.cited_file import Excerpt
from memfile.sources.compare import Comparer
from memfile.sources.files import Files

_ALIKE = 0.5  # the share of their tokens that two versions of one definition have in common
# Many manifests have the same keys, so a key that turns up in another one has not moved there.
_DATA = (".cfg", ".ini", ".json", ".jsonc", ".lock", ".mod", ".toml", ".txt", ".yaml", ".yml", "")
_MOST_FILES = 100  # that mention its name


class Finder:
    """`commit` brought the fact; it is None for a fact that is not committed."""

    def __init__(self, files: Files, comparer: Comparer, commit: str | None) -> None:
        self._files = files
        self._comparer = comparer
        self._commit = commit or "HEAD"

    def destinations(self, evidence: Excerpt, path: str, path_now: str) -> Iterator[str]:
        """The files that have gained a definition around `evidence`, likeliest first."""
        if posixpath.splitext(path)[1] in _DATA:
            return
        for definition in reversed(evidence.file.definitions_around(evidence.rows[0])):
            if self._find(definition.name, path_now, self._files.read(path_now)):
                continue
            if definition.name.count(".") > 1:  # a local name, which says little
                continue
            name = definition.name.rpartition(".")[2]
            before = Counter(evidence.file.excerpt([definition.span]).tokens)
            likeness = {
                other: _likeness(before, self._find(name, other, self._files.read(other)))
                for other in self._files_that_mention(name, like=path_now)
            }
            for other in sorted(likeness, key=likeness.__getitem__, reverse=True):
                if likeness[other] >= _ALIKE and not self._was_a_namesake(name, path, other):
                    yield other

    def _find(self, name: str, path: str, data: bytes | None) -> Counter[str]:
        """The tokens of a definition in one version of a file."""
        file = self._comparer.read(path, data) if data else None
        return Counter(file.find(name).tokens if file else ())

    def _files_that_mention(self, name: str, like: str) -> list[str]:
        extension = posixpath.splitext(like)[1]
        files, found = self._files, []
        for path in sorted(files.listed - {like}):
            if posixpath.splitext(path)[1] != extension or files.project.is_store(path):
                continue
            if name.encode() in (files.read(path) or b""):
                found.append(path)
        return found[:_MOST_FILES]

    def _was_a_namesake(self, name: str, *paths: str) -> bool:
        """Whether both files defined `name` when the fact was written."""
        repo = self._files.repo
        if not repo:
            return False
        try:
            return all(self._find(name, path, repo.file(self._commit, path)) for path in paths)
        except GitError:
            return True


def _likeness(before: Counter[str], after: Counter[str]) -> float:
    return 2 * (before & after).total() / (before.total() + after.total())
