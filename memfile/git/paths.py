"""What git knows about a path that is not there: deleted, renamed, ignored or left out."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from memfile.git.pipe import Pipe
from memfile.git.repo import PLAIN_LOG, Repo, names
from memfile.git.trees import GitTree

_END = "\x01end\n"  # diff-tree echoes a line that names no commit


class FileChange(NamedTuple):
    """A file as a commit left it. `status` is git's letter: A, M, D or T."""

    commit: str
    status: str
    path: str
    blob: str


class Paths:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._renames: dict[str, dict[str, str]] = {}
        self._ignore = Pipe(repo, "check-ignore", "--stdin", "-z", "-v", "-n")
        options = ("-r", "-M", "-z", "--diff-filter=R", "--name-status", "--no-commit-id")
        self._diff = Pipe(repo, "diff-tree", "--stdin", *options)

    @cached_property
    def committed(self) -> frozenset[str]:
        """The files at HEAD."""
        if not self._repo.head:
            return frozenset()
        return frozenset(GitTree(self._repo, self._repo.head).paths)

    @cached_property
    def deleted(self) -> dict[str, str]:
        """Every path that a commit deleted or renamed, with the latest such commit."""
        return {change.path: change.commit for change in self._log("--diff-filter=D")}

    def is_ignored(self, path: str) -> bool:
        answer = self._ignore.ask(f"./{path}\0", end=b"\0", times=4)
        pattern = names(answer)[2] if answer else ""
        return bool(pattern) and not pattern.startswith("!")

    def renames(self, commit: str) -> dict[str, str]:
        """Old path to new, for what a commit renamed."""
        if commit not in self._renames:
            items = names(self._diff.ask(f"{commit}\n{_END}", end=_END.encode()) or b"")
            self._renames[commit] = dict(zip(items[1::3], items[2::3], strict=True))
        return self._renames[commit]

    def history(self, paths: Iterable[str]) -> list[FileChange]:
        """Every version of these files, under their earlier names too, oldest first."""
        wanted = set(paths)
        while True:
            changes = list(self._log("--diff-merges=first-parent", paths=wanted))
            added = {change.commit for change in changes if change.status == "A"}
            earlier = set()
            for commit in added:
                earlier |= {old for old, new in self.renames(commit).items() if new in wanted}
            if earlier <= wanted:
                return [change for change in changes if change.status != "D"]
            wanted |= earlier

    def _log(self, option: str, paths: Iterable[str] = ()) -> Iterator[FileChange]:
        if not self._repo.parents:
            return
        specs = [f":(literal){path}" for path in paths if "\n" not in path]
        request = [*self._repo.parents, "--", *specs]
        order = ("--topo-order", "--reverse", "--no-renames", "--no-follow")
        output = self._repo.run(
            *("log", "--stdin", "--raw", "-z", "--format=%H", option, *order, *PLAIN_LOG),
            stdin=os.fsencode("\n".join(request) + "\n"),
        )
        commit, items = "", iter(names(output))
        for item in map(str.strip, items):
            if item.startswith(":"):
                *_, blob, status = item.split()
                yield FileChange(commit, status, next(items), blob)
            else:
                commit = item
