"""The repository at one moment, with the look-ups that claims need."""

import math
import posixpath
import re
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from typing import Any, TypeVar

from memfile.git import log
from memfile.git.repo import Repo
from memfile.git.trees import GitTree
from memfile.project.imports import text_of
from memfile.sources.files import Endings, Files, with_folders
from memfile.stale import code_search
from memfile.stale.code_search import CodeLine, parts

_LONGEST_PATTERN = 16_000  # about; git's Perl patterns and Windows' command lines allow twice that

TextsByPart = defaultdict[str, set[tuple[str, str]]]  # each with its path
_Result = TypeVar("_Result")


class FileIndex:
    """Files to look up by name and to search. Snapshots of many commits share one."""

    def __init__(self, paths: Iterable[str], grep: Callable[[Sequence[str]], bytes]) -> None:
        self._paths = sorted(paths)
        self._grep = grep
        self.rows: dict[str, list[bytes]] = {}  # by word
        self.matching = cache(self._matching)
        self.by_version = cache(self._by_version)

    def old_texts(self, pattern: str) -> TextsByPart | None:
        """The old versions of the files that match, under each part of a line that they lost.

        None if they are not known.
        """
        return None

    @cached_property
    def known(self) -> set[str]:
        """The files and their folders."""
        return with_folders(self._paths)

    @cached_property
    def endings(self) -> Endings:
        return Endings(self.known)

    def below(self, folder: str) -> list[str]:
        first = bisect_left(self._paths, f"{folder}/")
        return self._paths[first : bisect_left(self._paths, f"{folder}0")]  # `0` follows `/`

    def _matching(self, pattern: str) -> list[str]:
        return list(filter(re.compile(pattern).search, self._paths))

    def search(self, words: Iterable[str]) -> None:
        """Look for many words in one pass over the code, so that `rows` has them ready."""
        new = sorted(set(words).difference(self.rows))
        passes = math.ceil(len("|".join(new)) / _LONGEST_PATTERN)
        for start in range(passes):
            some = new[start::passes]
            self.rows |= code_search.rows_by_word(some, self._grep(some))

    def _by_version(self, word: str) -> dict[tuple[str, str], list[CodeLine]]:
        """A word's lines in old versions. Each commit picks its own from them."""
        found = defaultdict(list)
        for line in code_search.lines_with(word, self.rows[word]):
            path, _, blob = line.path.rpartition("/")
            found[path, blob].append(CodeLine(path, line.text))
        return found


class OldVersions(FileIndex):
    """It has today's names too, but searches only what the changes replaced or deleted."""

    def __init__(self, repo: Repo, changes: list[log.Change], now: Files) -> None:
        self._repo = repo
        self._now = now
        self._versions = {(change.path, change.old_blob) for change in changes}
        self._old_texts = cache(self._read_old_texts)
        grep = partial(code_search.grep_versions, repo, self._versions)
        super().__init__(now.listed.union(dict(self._versions)), grep)

    def old_texts(self, pattern: str) -> TextsByPart | None:
        return None if self._repo.is_partial else self._old_texts(pattern)

    def _read_old_texts(self, pattern: str) -> TextsByPart:
        found: TextsByPart = defaultdict(set)
        paths, parts_of = set(self.matching(pattern)), cache(parts)
        for path, blob in self._versions:
            if blob and path in paths:
                old, new = text_of(self._repo.blob(blob) or b""), text_of(self._now.content(path))
                lost = set(old.split("\n")).difference(new.split("\n"))
                for part in set[str]().union(*map(parts_of, lost)):
                    found[part].add((path, old))
        return found


class Snapshot(ABC):
    """Paths are relative to the root. A folder exists while it has a file."""

    def __init__(self, index: FileIndex) -> None:
        self.index = index
        self._derived: dict[tuple[object, ...], Any] = {}

    @abstractmethod
    def exists(self, path: str) -> bool: ...

    @abstractmethod
    def text(self, path: str) -> str:
        """A file's content; empty if there is no such file."""

    def lines_with(self, *words: str) -> Iterator[CodeLine]:
        """The lines of code and configuration that hold one of these whole words."""
        self.index.search(words)
        for word in words:
            yield from code_search.lines_with(word, self.index.rows[word])

    def ending_in(self, ending: str) -> Iterator[str]:
        """The files and folders whose last parts are `ending`."""
        return filter(self.exists, self.index.endings[ending])

    def derived(self, compute: Callable[..., _Result], *args: object) -> _Result:
        """`compute(self, *args)`, worked out once."""
        key = (compute, *args)
        if key not in self._derived:
            self._derived[key] = compute(self, *args)
        result: _Result = self._derived[key]
        return result


class Present(Snapshot):
    """The tree that is being checked: the working tree, the index or a commit."""

    def __init__(self, files: Files) -> None:
        grep = partial(code_search.grep_tree, files.repo, files.tree)
        super().__init__(FileIndex(files.tree.paths, grep))
        self.files = files

    def exists(self, path: str) -> bool:
        return path in self.files.present

    def text(self, path: str) -> str:
        return text_of(self.files.content(path))

    def may_exist(self, path: str) -> bool:
        """Whether something that git does not list may be there: ignored, linked or vendored."""
        files = self.files
        if isinstance(files.tree, GitTree) and files.tree.commit:
            # What is on the disk says nothing about a commit.
            is_inside_file = not files.listed.isdisjoint(with_folders([posixpath.dirname(path)]))
            return is_inside_file or any(map(files.tree.repo.is_ignored, (path, f"{path}/")))
        if files.read(path) is not None or files.is_folder(path):
            return True
        return files.out_of_reach(path) is not None


class Past(Snapshot):
    """An earlier commit. What the clone lacks raises GitError, and is never taken for absent.

    A search finds only the lines of files that have changed since: no other can have been lost.
    """

    def __init__(self, repo: Repo, commit: str, index: FileIndex) -> None:
        super().__init__(index)
        self._repo = repo
        self._commit = commit
        self._id_of = cache(partial(repo.file_id, commit))

    def exists(self, path: str) -> bool:
        return bool(self._id_of(path))

    def text(self, path: str) -> str:
        return self.derived(Past._read, path)

    def _read(self, path: str) -> str:
        return text_of(self._repo.blob(f"{self._commit}:{path}") or b"")

    def lines_with(self, *words: str) -> Iterator[CodeLine]:
        self.index.search(words)
        for word in words:
            for (path, blob), lines in self.index.by_version(word).items():
                if self._id_of(path) == blob:
                    yield from lines
