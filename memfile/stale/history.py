"""Which commit last wrote a line, and which commits changed a path."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import date
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from memfile.git import log
from memfile.git.process import GitError
from memfile.git.repo import Repo, folders_above
from memfile.git.trees import GitTree
from memfile.sources.files import Files
from memfile.stale.change import Change, changes_between, line_key, lines_in, removed_lines
from memfile.stale.snapshots import FileIndex, Past

_MOST_PATHS = 30  # git compares each path that it is given with each name in each commit


class Line(NamedTuple):
    """A committed line: the path of its file there, and its `line_key`."""

    path: str
    key: str


class LastEdit(NamedTuple):
    """The commit that last wrote a line. Unless `is_exact`, the clone cannot see further back."""

    day: date
    commit: str
    is_exact: bool


# By file and key, the lines that have been followed back to there and are not dated yet.
_Pending = dict[str, dict[str, list[Line]]]


class History:
    """The commits that lead to a tree. A partial clone's missing objects are never fetched."""

    def __init__(self, repo: Repo, files: Files) -> None:
        self.repo = repo.offline() if repo.is_partial else repo
        self._files = files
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

    def snapshots(self, edits: Iterable[LastEdit]) -> dict[str, Past]:
        """By commit. Each is known by how it differs from the next, so no version is read twice."""
        commits = [edit.commit for edit in sorted(set(edits), reverse=True)]
        changes = Change(self.repo, commits[0], self._files.tree).files
        changes += changes_between(self.repo, pairwise(commits))
        index = FileIndex.of_old_versions(self.repo, changes, self._files)
        return {commit: Past(self.repo, commit, index) for commit in commits}

    def commits_by_path(self, paths: Collection[str]) -> dict[str, list[log.Commit]]:
        """The commits of any merged branch that changed each file or folder, newest first."""
        found: dict[str, list[log.Commit]] = {path: [] for path in paths}
        for commit in self._log(paths, "--full-history"):
            changed: set[str] = set()
            for change in commit.changes:
                changed.update([change.path], folders_above(change.path))
            for path in changed.intersection(found):
                found[path].append(commit)
        return found

    def _log(self, paths: Collection[str], *options: str) -> list[log.Commit]:
        """Each commit lists all its files; a merge, those that differ from all its parents'."""
        if not paths:
            return []
        if len(paths) > _MOST_PATHS:
            paths = {path.partition("/")[0] for path in paths}
        selection = (*log.RAW, "-c", "--full-diff", *options, *self.tips)
        return log.commits(self.repo, *selection, paths=paths)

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
        """One walk dates the lines of all files. Another follows if some came from other files."""
        found: dict[Line, LastEdit] = {}
        paths: set[str] = set()
        pending = _pending(lines)
        with suppress(GitError):  # a clone may lack old trees
            while not paths.issuperset(pending):
                paths.update(pending)
                found, pending = {}, _pending(lines)
                for commit in self._log(paths):
                    self._date_at(commit, pending, found)
        if len(found) < len(set(lines)):
            [tip] = log.commits(self.repo, "-1", self.tips[0])
            return dict.fromkeys(lines, _edit(tip, is_exact=False)) | found
        return found

    def _date_at(self, commit: log.Commit, pending: _Pending, found: dict[Line, LastEdit]) -> None:
        """Date the lines that this commit wrote, and follow those that it only moved."""
        origins = None
        for change in commit.changes:
            waiting = pending.get(change.path)
            if not waiting:
                continue
            is_exact = commit.id not in self.repo.shallow
            try:
                added = waiting.keys() - self._lines_at(commit.parents, change.path)
                added &= lines_in(self.repo, change.blob)
            except GitError:  # a clone may lack old versions
                added, is_exact = set(waiting), False
            if added and origins is None:
                origins = removed_lines(self.repo, commit.changes)
            for key in added:
                lines = waiting.pop(key)
                if origins and key in origins:
                    pending[origins[key]].setdefault(key, []).extend(lines)
                else:
                    found.update(dict.fromkeys(lines, _edit(commit, is_exact)))


def _pending(lines: Iterable[Line]) -> _Pending:
    pending: _Pending = defaultdict(dict)
    for line in lines:
        pending[line.path][line.key] = [line]
    return pending


def _edit(commit: log.Commit, is_exact: bool) -> LastEdit:
    return LastEdit(date.fromisoformat(commit.commit_day), commit.id, is_exact)
