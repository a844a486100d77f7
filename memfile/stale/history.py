"""Which commit last wrote a line, and which commits changed a path."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from functools import cached_property
from itertools import chain, pairwise
from operator import attrgetter
from typing import NamedTuple

from memfile.git import log
from memfile.git.process import GitError
from memfile.git.repo import Repo
from memfile.git.trees import GitTree
from memfile.sources.files import Files, with_folders
from memfile.stale.change import Change, changes_between, line_key, lines_in, removed_lines
from memfile.stale.snapshots import FileIndex, Past

_MOST_PATHS = 30  # git compares each path that it is given with each name in each commit


class Line(NamedTuple):
    """A committed line: the path of its file there, and its `line_key`."""

    path: str
    key: str


class LastEdit(NamedTuple):
    """The commit that last wrote a line. Unless `is_exact`, the clone cannot see further back."""

    commit: str
    day: date
    time: float
    is_exact: bool


# By commit, each line that it moved, with the line that it was before.
_Moves = dict[str, list[tuple[Line, Line]]]
_NOW = ""  # stands for a commit, for the lines that have not been followed yet


class History:
    """The commits that lead to a tree. A partial clone's missing objects are never fetched."""

    def __init__(self, repo: Repo, files: Files) -> None:
        self.repo = repo.offline() if repo.is_partial else repo
        self._files = files
        self._logged: list[log.Commit] = []
        self._logged_paths: set[str] = set()
        self._committed: dict[str, tuple[str, set[str]]] = {}

    @cached_property
    def tips(self) -> list[str]:
        """The commit that the tree is; else those that it is to follow, of which HEAD is first."""
        tree = self._files.tree
        if isinstance(tree, GitTree) and tree.commit:
            commit = self.repo.commit_id(tree.commit)  # a bare tree has no history
            if commit:
                return [commit]
        return self.repo.parents

    @cached_property
    def uncommitted(self) -> list[log.Change]:
        return Change(self.repo, self.tips[0], self._files.tree).files

    def snapshots(self, edits: Iterable[LastEdit]) -> dict[str, Past]:
        """By commit. Each is known by how it differs from the next, so no version is read twice."""
        newest_first = sorted(set(edits), key=attrgetter("time"), reverse=True)
        commits = [self.tips[0], *(edit.commit for edit in newest_first)]
        changes = self.uncommitted + changes_between(self.repo, pairwise(commits))
        index = FileIndex.of_old_versions(self.repo, changes, self._files)
        return {commit: Past(self.repo, commit, index) for commit in commits}

    def commits_by_path(self, paths: Collection[str]) -> dict[str, list[log.Commit]]:
        """The commits of any merged branch that changed each file or folder, newest first."""
        found: dict[str, list[log.Commit]] = {path: [] for path in paths}
        for commit in self._log(paths):
            for path in with_folders(change.path for change in commit.changes) & found.keys():
                found[path].append(commit)
        return found

    def _log(self, paths: Collection[str]) -> list[log.Commit]:
        """At least those that changed these paths, each with all its files.

        A merge lists only those that differ from all its parents'.
        """
        if len(paths) > _MOST_PATHS:
            paths = {path.partition("/")[0] for path in paths}
        if not self._logged_paths.issuperset(paths):
            selection = (*log.RAW, "-c", "--full-diff", "--full-history", *self.tips)
            self._logged = log.commits(self.repo, *selection, paths=paths)
            self._logged_paths = set(paths)
        return self._logged

    def find(self, name: str, text: str) -> Line | None:
        """A line of the file `name`, unless no commit has it."""
        if name not in self._committed:
            self._committed[name] = self._read_committed(name)
        path, keys = self._committed[name]
        key = line_key(text)
        return Line(path, key) if key in keys else None

    def _read_committed(self, name: str) -> tuple[str, set[str]]:
        path = self._files.tree.follow(name)
        if not path:
            return "", set()
        if not self.repo.file_id(self.tips[0], path):
            path = self.repo.staged_renames.get(path, path)
        return path, self._lines_at(self.tips, path)

    def _lines_at(self, commits: Iterable[str], path: str) -> set[str]:
        keys: set[str] = set()
        for commit in commits:
            keys |= lines_in(self.repo, f"{commit}:{path}")
        return keys

    def last_edits(self, lines: Collection[Line]) -> dict[Line, LastEdit]:
        """One walk dates the lines of all files. Another follows those that came from others."""
        found: dict[Line, LastEdit] = {}
        moves: _Moves = {_NOW: [(line, line) for line in lines]}
        with suppress(GitError):  # a clone may lack old trees
            while any(moves.values()):
                moves = self._walk(moves, found)
        if not found.keys() >= set(lines):
            [tip] = log.commits(self.repo, "-1", self.tips[0])
            return dict.fromkeys(lines, _edit(tip, is_exact=False)) | found
        return found

    def _walk(self, moves: _Moves, found: dict[Line, LastEdit]) -> _Moves:
        """Date each line from its move backward. Returns those that were moved there too."""
        paths = {source.path for _, source in chain.from_iterable(moves.values())}
        waiting: dict[str, dict[str, list[Line]]] = defaultdict(dict)  # by path and key
        earlier: _Moves = defaultdict(list)
        previous = _NOW
        for commit in self._log(paths):
            for line, source in moves.get(previous, ()):
                waiting[source.path].setdefault(source.key, []).append(line)
            previous = commit.id
            added = list(self._added_by(commit, waiting))
            sources = removed_lines(self.repo, commit.changes) if added else {}
            for path, key, is_exact in added:
                for line in waiting[path].pop(key):
                    if key in sources:
                        earlier[commit.id].append((line, Line(sources[key], key)))
                    else:
                        found[line] = _edit(commit, is_exact)
        return earlier

    def _added_by(
        self, commit: log.Commit, waiting: Mapping[str, Collection[str]]
    ) -> Iterator[tuple[str, str, bool]]:
        """The path and key of each waiting line that the commit added, and if that is certain."""
        for change in commit.changes:
            keys = set(waiting.get(change.path, ()))
            if not keys:
                continue
            is_exact = commit.id not in self.repo.shallow
            try:
                keys -= self._lines_at(commit.parents, change.path)
            except GitError:  # a clone may lack old versions
                is_exact = False
            if keys:
                for key in keys & lines_in(self.repo, change.blob):
                    yield change.path, key, is_exact


def _edit(commit: log.Commit, is_exact: bool) -> LastEdit:
    return LastEdit(commit.id, date.fromisoformat(commit.commit_day), commit.time, is_exact)
