"""The commits that lead to a tree, and which of them made a line false."""

import os
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import NamedTuple

from memfile.git.differences import changes_between
from memfile.git.paths import Paths
from memfile.git.repo import PLAIN_LOG, GitError, Repo, names
from memfile.git.threads import in_background, parallel_map
from memfile.git.trees import GitTree, Tree
from memfile.stale.snapshots import Commit, Snapshot, word_batches

_NEARLY_ALL = 0.75


class LoggedCommit(NamedTuple):
    id: str
    parents: list[str]
    day: str
    subject: str
    changes: dict[str, str]  # each path's status against the first parent: A, M, D or T

    def touches(self, path: str) -> bool:
        return path in self.changes or any(name.startswith(f"{path}/") for name in self.changes)


class History:
    """A partial clone's missing objects are never fetched."""

    def __init__(self, repo: Repo, tree: Tree) -> None:
        self.is_partial = repo.is_partial
        self.repo = repo.offline() if repo.is_partial else repo
        self.paths = Paths(self.repo)
        self._tree = tree
        self._commits: dict[str, Commit] = {}
        self._branches: dict[str, list[LoggedCommit]] = {}

    @cached_property
    def tips(self) -> list[str]:
        """The commit that the tree is; else those that it is to follow, of which HEAD is first."""
        name = self._tree.commit if isinstance(self._tree, GitTree) else None
        commit = self.repo.commit_id(name) if name else None  # a bare tree has no history
        return [commit] if commit else self.repo.parents

    def at(self, commit: str) -> Commit:
        if commit not in self._commits:
            self._commits.setdefault(commit, Commit(self.repo, commit))  # another thread may have
        return self._commits[commit]

    def search(self, words_by_commit: Mapping[str, Iterable[str]]) -> None:
        """Have `lines_with` ready at each commit, oldest first, for the words that it needs."""
        unsearched = {one: self.at(one).unsearched(words) for one, words in words_by_commit.items()}
        wanted = {commit: words for commit, words in unsearched.items() if words}
        files = self._files_with(wanted) if len(wanted) > 1 else None

        def search_one(commit: str) -> None:
            snapshot, words = self.at(commit), wanted[commit]
            with suppress(GitError):  # the claims that need this commit will be named as unchecked
                if files is None:
                    snapshot.search(words)
                else:
                    paths = {path for word in words for path in files[word]}
                    snapshot.search_in(sorted(paths), words)

        parallel_map(search_one, list(wanted))

    def _files_with(self, wanted: dict[str, list[str]]) -> dict[str, set[str]] | None:
        """For each word, the only files worth searching. None if that is not known."""
        from memfile.stale import old_blobs

        found: dict[str, set[str]] = {}
        every_word = sorted({word for words in wanted.values() for word in words})
        try:
            for words in word_batches(every_word):
                found |= old_blobs.files_with(self.repo, list(wanted), words)
        except (GitError, OSError):
            return None
        return found

    @contextmanager
    def prefetch_listings(self, commits: Sequence[str]) -> Iterator[None]:
        """Meanwhile, a spare core reads the names of each commit's files."""
        if len(commits) < 2:
            yield
            return
        with in_background() as pool:
            pool.submit(self._list_files, commits)  # a failure comes again when a name is needed
            yield

    def _list_files(self, commits: Sequence[str]) -> None:
        """From each commit's difference to the one before, which is quicker than all its trees."""
        files = set(names(self.repo.run("ls-tree", "-rz", "--name-only", commits[0])))
        self.at(commits[0]).set_files(files)
        for commit, came_or_went in changes_between(self.repo, commits, "AD").items():
            files ^= {change.path for change in came_or_went}
            self.at(commit).set_files(files)

    def log(
        self, start: str | None, end: str, paths: Iterable[str] = (), *, branches: bool = False
    ) -> list[LoggedCommit]:
        """The commits from `start` to `end` that touch the paths, oldest first.

        They are those of the main line, or with `branches` all but the merges.
        """
        paths = list(paths)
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
