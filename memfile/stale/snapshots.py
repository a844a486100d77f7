"""The repository at one moment, with the look-ups that claims need."""

import os
import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

from memfile.git import trees
from memfile.git.repo import GitError, Repo, names
from memfile.git.trees import GitTree, WorkingTree
from memfile.sources.files import Files, with_folders
from memfile.stale import code_search
from memfile.stale.code_search import CodeLine, Matches

_WORDS_AT_ONCE = 500
_MOST_NAMED = 1000 if os.name == "posix" else 100  # files on one command line
_SMALL_TREE = 1000  # files; up to here, a search is quick enough without a sample first
_SAMPLED = 25  # one file in so many

_Result = TypeVar("_Result")


class Snapshot:
    """Paths are relative to the root. A folder exists while it has a file.

    With `only`, searches are limited to those files.
    """

    def __init__(self, only: Sequence[str] = ()) -> None:
        self._only = only
        self._derived: dict[tuple[object, ...], Any] = {}
        self._matches: dict[str, Matches] = {}  # by word

    @cached_property
    def _listing(self) -> str:
        """The files as `trees.listing` joins them. Searching that is faster than indexing it."""
        raise NotImplementedError

    def _grep(self, words: Sequence[str]) -> Matches:
        raise NotImplementedError

    def text(self, path: str) -> str:
        """A file's content; empty if there is no such file."""
        raise NotImplementedError

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._listing.removesuffix("\0").split("\0/")[1:])

    def _first_from(self, path: str) -> str:
        at = bisect_left(self._sorted, path)
        return self._sorted[at] if at < len(self._sorted) else ""

    def is_file(self, path: str) -> bool:
        return bool(path) and self._first_from(path) == path

    def is_folder(self, path: str) -> bool:
        first = self._first_from(f"{path}/")
        if not first.startswith(f"{path}/"):
            return False
        return self.is_file(first)

    def exists(self, path: str) -> bool:
        return self.is_file(path) or self.is_folder(path)

    def files_in(self, folder: str) -> list[str]:
        """The files at any depth below a folder."""
        return self._below(folder)

    def files_at(self, folder: str) -> list[str]:
        """The files directly in a folder."""
        return self.derived(_by_folder).get(folder, [])

    def _below(self, folder: str) -> list[str]:
        prefix = f"{folder}/" if folder else ""
        return re.findall(f"\0/({re.escape(prefix)}[^\0]+)", self._listing)

    def ending_in(self, ending: str) -> Iterator[str]:
        """The files, then the folders, whose last parts are `ending`. Some come repeatedly."""
        for pattern in (f"/{ending}\0", f"/{ending}/"):
            yield from self._paths_up_to(pattern)

    def files_ending(self, suffix: str) -> list[str]:
        """The files whose path, with a slash before it, ends in `suffix`."""
        return list(self._paths_up_to(f"{suffix}\0"))

    def files_ending_any(self, *suffixes: str) -> list[str]:
        """`files_ending` for each suffix in turn, with one pass over the names."""
        found = [path for path in self._listing.split("\0") if path.endswith(suffixes)]
        return [path[1:] for suffix in suffixes for path in found if path.endswith(suffix)]

    def _paths_up_to(self, pattern: str) -> Iterator[str]:
        listing = self._listing
        found = listing.find(pattern)
        while found >= 0:
            end = found + len(pattern) - 1
            yield listing[listing.rfind("\0", 0, end) + 2 : end]
            found = listing.find(pattern, end)

    def derived(self, compute: Callable[..., _Result], *args: object) -> _Result:
        """`compute(self, *args)`, worked out once."""
        key = (compute, *args)
        if key not in self._derived:
            self._derived[key] = compute(self, *args)
        result: _Result = self._derived[key]
        return result

    def search(self, words: Iterable[str]) -> None:
        """Look for many words in one pass over the code, so that `lines_with` has them ready."""
        for some in word_batches(self.unsearched(words)):
            self._matches |= dict.fromkeys(some, self._grep(some))

    def unsearched(self, words: Iterable[str]) -> list[str]:
        return sorted({word for word in words if word not in self._matches})

    def lines_with(self, *words: str) -> Iterator[CodeLine]:
        """The lines of code and configuration that hold one of these whole words."""
        self.search(words)
        for word in words:
            yield from self._matches[word].lines_with(word)


def word_batches(words: Sequence[str]) -> list[Sequence[str]]:
    """As many words as one search takes."""
    return [words[at : at + _WORDS_AT_ONCE] for at in range(0, len(words), _WORDS_AT_ONCE)]


def _by_folder(snapshot: Snapshot) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in snapshot._below(""):
        found.setdefault(path.rpartition("/")[0], []).append(path)
    return found


class Present(Snapshot):
    """The tree that is being checked: the working tree, the index or a commit."""

    def __init__(self, files: Files, only: Sequence[str] = ()) -> None:
        super().__init__(only)
        self.files = files

    @cached_property
    def _listing(self) -> str:
        return self.files.tree.listing

    def sample(self) -> "Present | None":
        """A few files from all over a large tree, which are enough to find a common word."""
        paths = self._sorted
        if len(paths) <= _SMALL_TREE:
            return None
        step = max(_SAMPLED, len(paths) // _MOST_NAMED)
        some = list(filter(code_search.is_searched, paths[::step]))
        return Present(self.files, some) if some else None

    def _grep(self, words: Sequence[str]) -> Matches:
        repo, tree, only = self.files.repo, self.files.tree, self._only
        if not repo:
            return Matches()
        if isinstance(tree, GitTree) and tree.commit:
            return code_search.grep(repo, words, commit=tree.commit, only=only)
        is_sparse = (repo.git_dir / "info/sparse-checkout").exists()
        if is_sparse or not isinstance(tree, WorkingTree):
            return code_search.grep(repo, words, option="--cached", only=only)
        tracked = code_search.grep(repo, words, option="--no-untracked", only=only)
        new = list(filter(code_search.is_searched, tree.untracked))
        if only or not new:
            return tracked
        # `--untracked` alone would leave out the tracked files that an ignore rule matches.
        named = new if len(new) <= _MOST_NAMED else []
        return tracked.updated(code_search.grep(repo, words, option="--untracked", only=named))

    def text(self, path: str) -> str:
        return (self.files.read(path) or b"").decode("utf-8-sig", "replace")

    def may_exist(self, path: str) -> bool:
        """Whether something that git does not list may be there: ignored, linked or vendored."""
        files = self.files
        if isinstance(files.tree, GitTree) and files.tree.commit and files.git:
            # What is on the disk says nothing about a commit.
            is_inside_file = any(map(self.is_file, with_folders([path])))
            return is_inside_file or any(map(files.git.is_ignored, (path, f"{path}/")))
        if files.read(path) is not None or files.is_folder(path):
            return True
        return files.out_of_reach(path) is not None


class Commit(Snapshot):
    """An earlier commit. What the clone lacks raises GitError, and is never taken for absent."""

    def __init__(self, repo: Repo, commit: str, only: Sequence[str] = ()) -> None:
        super().__init__(only)
        self._repo = repo
        self._commit = commit

    @cached_property
    def _listing(self) -> str:
        return trees.listing(names(self._repo.run("ls-tree", "-rz", "--name-only", self._commit)))

    def set_files(self, paths: Iterable[str]) -> None:
        """Take the names of its files from a caller that knows them."""
        self._listing = trees.listing(sorted(paths))

    def _grep(self, words: Sequence[str]) -> Matches:
        return code_search.grep(self._repo, words, commit=self._commit, only=self._only)

    def search_in(self, paths: Sequence[str], words: Sequence[str]) -> None:
        """`search`, for words that no other file has."""
        if not paths:
            self._matches |= dict.fromkeys(words, Matches())
            return
        narrowed = Commit(self._repo, self._commit, paths if len(paths) <= _MOST_NAMED else ())
        narrowed.search(words)
        self._matches |= narrowed._matches

    def exists(self, path: str) -> bool:
        """One read of the folder above answers this, without a listing of the whole tree."""
        if "_listing" in vars(self):
            return super().exists(path)
        folder, name = posixpath.split(path)
        tree = self._repo.object(f"{self._commit}:{folder}")
        return bool(tree and tree.entry(name))

    def text(self, path: str) -> str:
        found = self._repo.object(f"{self._commit}:{path}")
        if found is None and self.is_file(path):
            raise GitError("cat-file", f"this clone lacks an old version of {path}")
        if found is None or found.kind != "blob":
            return ""
        return found.data.decode("utf-8-sig", "replace")
