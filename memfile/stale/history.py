"""Which commits wrote a word into a file, and which commits changed a path."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from memfile.git import log
from memfile.git.process import GitError
from memfile.git.repo import Repo, folders_above
from memfile.git.trees import GitTree, stays_inside
from memfile.hosts.table import is_instruction_name, task_kind
from memfile.project.imports import text_of
from memfile.sources.files import Files, with_folders
from memfile.stale.change import Change, changes_between
from memfile.stale.code_search import longest_part, parts
from memfile.stale.snapshots import OldVersions, Past, TextsByPart

_MOST_PATHS = 30  # git compares each path that it is given with each name in each commit

_is_instruction_name = lru_cache(maxsize=2**14)(is_instruction_name)


class Said(NamedTuple):
    """A word, in lower case, that a file has."""

    path: str
    word: str


class Edit(NamedTuple):
    """A commit that wrote a word into a file. Unless `is_exact`, the clone cannot see before it."""

    commit: str
    time: float
    path: str
    is_exact: bool


class History:
    """The commits that lead to a tree. A partial clone's missing objects are never fetched."""

    def __init__(self, repo: Repo, files: Files) -> None:
        self.repo = repo.offline() if repo.is_partial else repo
        self._files = files
        self._commits: dict[str, list[log.Commit]] = {}  # by each path that a walk has covered
        self._walked: set[str] = set()
        self._changes: dict[tuple[str, str], log.Change] = {}  # by commit and path
        self._given: dict[str, TextsByPart] = {}  # by commit
        self._lines = lru_cache(maxsize=256)(self._read_lines)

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

    def snapshots(self, edits: Iterable[Edit]) -> dict[str, Past]:
        """By commit. Each is known by how it differs from the next, so no version is read twice."""
        newest_first = sorted(set(edits), key=attrgetter("time"), reverse=True)
        commits = list(dict.fromkeys([self.tips[0], *(edit.commit for edit in newest_first)]))
        changes = self.uncommitted + changes_between(self.repo, pairwise(commits))
        index = OldVersions(self.repo, changes, self._files)
        return {commit: Past(self.repo, commit, index) for commit in commits}

    def walk(self, paths: Iterable[str]) -> None:
        """Read the history of many paths in one pass, so that `commits_of` has it ready."""
        new = {path for path in paths if self._walked.isdisjoint([path, *folders_above(path)])}
        if not new:
            return
        new = _fewer(new)
        selection = (*log.RAW, "-c", "--full-diff", "--full-history", *self.tips)
        found = defaultdict(list)
        inside = tuple(new)
        for commit in log.commits(self.repo, *selection, paths=new):
            changes = [change for change in commit.changes if change.path.startswith(inside)]
            for change in changes:
                self._changes[commit.id, change.path] = change
            for path in with_folders(change.path for change in changes):
                found[path].append(commit)
        for path, commits in found.items():
            if not new.isdisjoint([path, *folders_above(path)]):
                self._commits[path] = commits
        self._walked |= new

    def commits_of(self, path: str) -> list[log.Commit]:
        """Those of any merged branch that changed a file or folder, newest first.

        Each has all its files; a merge has those that differ from all its parents'.
        """
        self.walk([path])
        return self._commits.get(path, [])

    def committed_path(self, name: str) -> str:
        """Where the last commit has the file `name`, which may be a link or newly renamed."""
        path = self._files.tree.follow(name) or name
        if self.repo.file_id(self.tips[0], path):
            return path
        return self.repo.staged_renames.get(path, path)

    def edits(self, sought: Collection[Said]) -> dict[Said, list[Edit]]:
        """The commits that added a line with each word: to its file, or to one that it came from.

        So a word keeps its dates when its line is reworded, rewrapped, moved or put back.
        """
        found: dict[Said, list[Edit]] = {said: [] for said in sought}
        waiting = {(said, said.path) for said in sought if stays_inside(said.path)}
        followed: set[tuple[Said, str]] = set()
        try:
            while waiting:
                followed |= waiting
                by_path = defaultdict(list)
                for said, path in waiting:
                    by_path[path].append(said)
                self.walk(by_path)
                waiting = set()
                for path, some in by_path.items():
                    waiting.update(self._look_in(path, some, found))
                waiting -= followed
        except GitError:  # a clone may lack old trees
            for said, edits in found.items():
                edits.append(Edit(self.tips[0], 0, said.path, is_exact=False))
        return found

    def _look_in(
        self, path: str, sought: list[Said], found: dict[Said, list[Edit]]
    ) -> Iterator[tuple[Said, str]]:
        """Look for words in the history of a file. Yields the files that they came from."""
        by_part = defaultdict(list)
        for said in sought:
            by_part[longest_part(said.word)].append(said)
        for commit in self.commits_of(path):
            change = self._changes.get((commit.id, path))
            if not change:  # the path was a folder then
                continue
            is_cut_off = self._lines(change.old_blob) is None or commit.id in self.repo.shallow
            edit = Edit(commit.id, commit.time, path, not is_cut_off)
            written = list(_among(by_part, self._only_in(change.blob, change.old_blob)))
            for said in written:
                found[said].append(edit)
            if written:
                yield from self._origins(commit, change, written)

    def _origins(
        self, commit: log.Commit, change: log.Change, written: list[Said]
    ) -> Iterator[tuple[Said, str]]:
        """The other instructions from which the commit took a word that is new to the file."""
        old = self._only_in(change.old_blob, None)
        for said in written:
            if said.word not in old:
                for path, removed in self._given_up(commit)[longest_part(said.word)]:
                    if path != change.path and said.word in removed:
                        yield said, path

    def _given_up(self, commit: log.Commit) -> TextsByPart:
        """The lines that a commit took from each instruction file."""
        if commit.id not in self._given:
            found = self._given[commit.id] = defaultdict(set)
            for giver in filter(_may_give_lines, commit.changes):
                removed = self._only_in(giver.old_blob, giver.blob)
                for part in {"", *parts(removed)}:
                    found[part].add((giver.path, removed))
        return self._given[commit.id]

    def _only_in(self, blob: str | None, other: str | None) -> str:
        """The lines of one version that the other lacks, in lower case."""
        lines = (self._lines(blob) or set()).difference(self._lines(other) or ())
        return "\n".join(lines).lower().replace("%20", " ")

    def _read_lines(self, blob: str | None) -> set[str] | None:
        """None for a version that the clone lacks."""
        data = self.repo.blob(blob) if blob else b""
        return None if data is None else set(text_of(data).split("\n"))


def _fewer(paths: set[str]) -> set[str]:
    """Give the top folders that hold most of the paths in their place, until few are left."""
    for top, _ in Counter(path.partition("/")[0] for path in paths).most_common():
        if len(paths) > _MOST_PATHS:
            paths = {top, *(path for path in paths if not path.startswith(f"{top}/"))}
    return paths


def _may_give_lines(change: log.Change) -> bool:
    """Skills and commands are many, and are seldom where a line came from unless they moved."""
    if not (change.old_blob and _is_instruction_name(change.path)):
        return False
    return change.status == "D" or not task_kind(change.path)


def _among(sought: dict[str, list[Said]], text: str) -> Iterator[Said]:
    """`sought` has each word under its longest part."""
    for part in sought.keys() & {"", *parts(text)}:
        for said in sought[part]:
            if said.word == part or said.word in text:
                yield said
