"""Forwarding to `Repo`, until its callers have moved."""  # MOVED

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from memfile.git.repo import Repo
from memfile.git.trees import GitTree


class Paths:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self.is_ignored, self.renames = repo.is_ignored, repo.renames

    @cached_property
    def committed(self) -> frozenset[str]:
        return frozenset(GitTree(self._repo, self._repo.head).paths if self._repo.head else ())

    @property
    def deleted(self) -> dict[str, str]:
        return self._repo.deleted

    def history(self, paths: Iterable[str]) -> list[Any]:
        found = self._repo.history(paths, "--diff-merges=first-parent", *self._repo.parents)
        return [version for version in reversed(found) if version.blob]
