"""When a line was last written, and which commit made it false."""

import os
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from memfile.document import Document
from memfile.drift.stale.cache import Cache
from memfile.drift.stale.snapshots import Commit, Snapshot
from memfile.git.paths import Paths
from memfile.git.repo import NO_FETCH, PLAIN_LOG, GitError, Repo, names
from memfile.git.trees import GitTree, Tree
from memfile.system import inputs
from memfile.system.disk import encoding_of

_NEARLY_ALL = 0.75
_BLAME = ("--incremental", "-w", "--no-textconv", "--no-ignore-revs-file")


class Writing(NamedTuple):
    """The commit that last wrote a line. Unless `is_exact`, the clone cannot see further back."""

    commit: str
    time: int
    is_exact: bool

    @property
    def day(self) -> date:
        return datetime.fromtimestamp(self.time, UTC).date()


class LoggedCommit(NamedTuple):
    id: str
    parents: list[str]
    day: str
    subject: str
    changes: dict[str, str]  # each path's status against the first parent: A, M, D or T

    def touches(self, path: str) -> bool:
        return path in self.changes or any(name.startswith(f"{path}/") for name in self.changes)


class History:
    """The commits that lead to a tree. A partial clone's missing objects are never fetched."""

    def __init__(self, repo: Repo, tree: Tree) -> None:
        self.is_partial = any(repo.common_dir.glob("objects/pack/*.promisor"))
        self._git_dir = repo.git_dir if repo.uses_cache else None
        if self.is_partial:
            repo = Repo(repo.root, repo.git_dir, repo.common_dir, repo.env | NO_FETCH)
        self.repo = repo
        self.paths = Paths(repo)
        self._tree = tree
        self._commits: dict[str, Commit] = {}
        self._first_commits: dict[str, Writing | None] = {}
        self._caches: dict[str, Cache] = {}
        self._branches: dict[str, list[LoggedCommit]] = {}

    @cached_property
    def tips(self) -> list[str]:
        """The commit that the tree is; else those that it is to follow, of which HEAD is first."""
        name = self._tree.commit if isinstance(self._tree, GitTree) else None
        commit = self.repo.commit_id(name) if name else None  # a bare tree has no history
        return [commit] if commit else self.repo.parents

    def at(self, commit: str) -> Commit:
        if commit not in self._commits:
            self._commits[commit] = Commit(self.repo, commit)
        return self._commits[commit]

    def search(self, writings: Iterable[Writing], words: Sequence[str]) -> None:
        """Have `lines_with` ready at each commit, reading a file again only where it differs."""
        previous: Commit | None = None
        for writing in sorted(set(writings), key=attrgetter("time", "commit")):
            snapshot = self.at(writing.commit)
            with suppress(GitError):  # the claims that need this commit will be named as unchecked
                if previous:
                    snapshot.search_after(previous, words)
                else:
                    snapshot.search(words)
                previous = snapshot

    def cache(self, document: Document) -> Cache:
        if document.name not in self._caches:
            self._caches[document.name] = Cache(self._git_dir, document.name)
        return self._caches[document.name]

    def written(self, document: Document) -> dict[int, Writing]:
        """When each line was last written. Those that no commit has are left out."""
        found: dict[int, Writing] = {}
        for tip in reversed(self.tips):
            path, committed = self._committed(document, tip)
            places = _same_lines(document, committed)
            if places and (first := self._as_first_commit(tip)):
                found |= dict.fromkeys(places, first)
            elif places:
                blamed = self._cached_blame(tip, path, self.cache(document))
                fallback = None if blamed else self._last_change(tip, path)
                for number, old in places.items():
                    if writing := blamed.get(old, fallback):
                        found[number] = writing
        return found

    def _as_first_commit(self, tip: str) -> Writing | None:
        """A commit that nothing comes before, as in CI's usual clone, wrote every line in it."""
        if tip not in self._first_commits:
            row = self.repo.run("rev-list", "-1", "--timestamp", "--parents", tip)
            time, _, *parents = row.split()
            writing = Writing(tip, int(time), is_exact=tip not in self.repo.shallow)
            self._first_commits[tip] = None if parents else writing
        return self._first_commits[tip]

    def _committed(self, document: Document, tip: str) -> tuple[str, list[str]]:
        """A document's path and lines in a commit."""
        path = self._tree.follow(document.name)
        if not path:
            return "", []
        if not self.at(tip).exists(path):
            path = self.repo.staged_renames.get(path, path)
        data = self.repo.blob(f"{tip}:{path}")
        if not data:
            return "", []
        return path, data.decode(encoding_of(data).codec, "replace").lstrip("\ufeff").split("\n")

    def _cached_blame(self, tip: str, path: str, cache: Cache) -> dict[int, Writing]:
        if cache.blamed_path != path or not self._is_untouched(path, cache.blamed_at, tip):
            blamed = self._blame(tip, path)
            if not (blamed and all(writing.is_exact for writing in blamed.values())):
                return blamed  # the clone may be deepened
            cache.blame = {line: (commit, time) for line, (commit, time, _) in blamed.items()}
        cache.blamed_at, cache.blamed_path = tip, path
        return {line: Writing(*writing, is_exact=True) for line, writing in cache.blame.items()}

    def _is_untouched(self, path: str, one: str, other: str) -> bool:
        """Whether a file has the same history in two commits."""
        if one == other:
            return True
        request = ("rev-list", "-1", "--full-history", f"{one}...{other}")
        with suppress(GitError):
            return not self.repo.run(*request, "--", f":(literal){path}")
        return False

    def _blame(self, tip: str, path: str) -> dict[int, Writing]:
        """Empty if the clone lacks the file's old versions."""
        # `-C` follows lines from CLAUDE.md to AGENTS.md, but needs the other files' blobs too.
        for moves in ("-C", "-M"):
            with suppress(GitError):
                return self._read_blame(self.repo.run("blame", *_BLAME, moves, tip, "--", path))
        return {}

    def _read_blame(self, output: bytes) -> dict[int, Writing]:
        spans, times = [], {}
        commit = ""
        for row in os.fsdecode(output).split("\n"):
            key, _, value = row.partition(" ")
            if len(key) >= 40:
                commit = key
                _, first, count = map(int, value.split())
                spans.append((commit, range(first, first + count)))
            elif key == "committer-time":
                times[commit] = int(value)
        return {
            line: Writing(commit, times[commit], commit not in self.repo.shallow)
            for commit, numbers in spans
            for line in numbers
        }

    def _last_change(self, tip: str, path: str) -> Writing:
        """The latest that a file's lines can have been written, found without its old versions."""
        request = ("rev-list", "-1", "--timestamp", tip)
        output = self.repo.run(*request)
        with suppress(GitError):  # a clone may lack old trees too
            output = self.repo.run(*request, "--", f":(literal){path}")
        time, commit = output.decode().split()
        return Writing(commit, int(time), is_exact=False)

    def log(
        self, start: str | None, end: str, paths: Iterable[str] = (), *, branches: bool = False
    ) -> list[LoggedCommit]:
        """The commits from `start` to `end` that touch the paths, oldest first.

        They are those of the main line, or with `branches` all but the merges.
        """
        paths = list(paths)
        inputs.note_contents(*map(inputs.exactly, paths), *map(inputs.under, paths))
        request = [end, f"^{start}"] if start else [end]
        request += ["--", *(f":(literal){path}" for path in paths)]
        layout = ("--format=%x01%H %P%x00%cs%x00%s", "--name-status", "-z", *PLAIN_LOG)
        walk = ["--reverse", "--no-renames", "--no-follow"]
        if branches:
            walk += ["--full-history", "--no-merges"]
        else:
            walk += ["--first-parent", "--diff-merges=first-parent"]
        stdin = os.fsencode("\n".join(request) + "\n")
        output = self.repo.run("log", "--stdin", *walk, *layout, stdin=stdin)
        found = []
        for record in output.split(b"\x01")[1:]:
            ids, day, subject, *changes = names(record)
            commit, *parents = ids.split()
            statuses = dict(zip(changes[1::2], map(str.strip, changes[::2]), strict=False))
            found.append(LoggedCommit(commit, parents, day, subject, statuses))
        return found

    def ending(
        self, commits: Sequence[LoggedCommit], path: str, held: Callable[[Snapshot], bool]
    ) -> LoggedCommit | None:
        """The commit that ended what `held` tests in `path`; inside a merged branch, if it can."""
        touching = [commit for commit in commits if commit.parents and commit.touches(path)]

        def is_over(commit: LoggedCommit) -> bool:
            return not held(self.at(commit.id))

        def ended_it(commit: LoggedCommit) -> bool:
            return held(self.at(commit.parents[0])) and is_over(commit)

        # Bisection is misled where a branch brought the evidence, so its answer is checked.
        guess = bisect_left(touching, True, key=is_over)
        found = next(filter(ended_it, [*touching[guess : guess + 1], *reversed(touching)]), None)
        if found and len(found.parents) == 2:
            if found.id not in self._branches:
                self._branches[found.id] = self.log(*found.parents)
            return self.ending(self._branches[found.id], path, held) or found
        return found

    def renamed(self, commit: LoggedCommit, path: str) -> str | None:
        """The name that a commit gave to a file, or to a folder."""
        if self.is_partial or len(commit.parents) > 1:
            return None
        renames = self.paths.renames(commit.id)
        if path in renames:
            return renames[path]
        return renamed_folder(path, self.at(commit.parents[0]), renames)

    def comes_and_goes(self, folder: str) -> bool:
        """Whether a folder has been emptied and filled again before."""
        files: set[str] = set()
        times_filled = 0
        for commit in self.log(None, self.tips[0], [folder]):
            was_empty = not files
            files |= commit.changes.keys()
            files -= {path for path, status in commit.changes.items() if status == "D"}
            if was_empty and files:
                times_filled += 1
        return times_filled > 1


def renamed_folder(folder: str, before: Snapshot, renames: dict[str, str]) -> str | None:
    """The new folder that nearly all of a folder's files went to, each under its old name."""
    files = before.files_in(folder)
    homes = Counter[str]()
    for path in files:
        inside = path[len(folder) :]
        if renames.get(path, "").endswith(inside):
            homes[renames[path].removesuffix(inside)] += 1
    for home, count in homes.most_common(1):
        if count >= _NEARLY_ALL * len(files) and not before.exists(home):
            return home
    return None


def _same_lines(document: Document, committed: list[str]) -> dict[int, int]:
    """For each line of the document that a version has too, its number there."""
    places: dict[str, list[int]] = {}
    for number, line in reversed(list(enumerate(committed, start=1))):
        places.setdefault(line.strip(), []).append(number)
    found = {}
    for number, line in enumerate(document.lines, start=1):
        if unused := places.get(line.strip()):
            found[number] = unused.pop()
    return found
