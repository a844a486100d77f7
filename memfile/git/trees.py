"""A project's files at one moment: on disk, in the index, or in a commit.

Names are relative to the root, with forward slashes.
"""

import os
import posixpath
from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path

from memfile.git.repo import Repo, names
from memfile.system.disk import read_bytes

LINK = "120000"
_SKIPPED_FOLDERS = {"node_modules", "__pycache__", "site-packages", "venv"}


def stays_inside(name: str) -> bool:
    """Whether `name`, read as text, is a path below the root and outside `.git`."""
    parts = posixpath.normpath(name).split("/")
    is_absolute = name.startswith("/") or name[1:2] == ":"
    return not is_absolute and "\0" not in name and parts[0] != ".." and ".git" not in parts


class Tree(ABC):
    @property
    @abstractmethod
    def paths(self) -> list[str]:
        """Every file, but for those that git ignores."""

    @abstractmethod
    def follow(self, name: str) -> str | None:
        """Where `name` leads through links; None if that is outside the root."""

    @abstractmethod
    def read(self, name: str) -> bytes | None:
        """A file's content; None where there is none. Nothing outside the root is read."""


class WorkingTree(Tree):
    def __init__(self, root: Path, repo: Repo | None) -> None:
        self.root = root
        self.repo = repo
        self._prefix = os.path.join(root, "")  # noqa: PTH118

    @cached_property
    def paths(self) -> list[str]:
        if not self.repo:
            return self._walk()
        listed = self.repo.run("ls-files", "-z", "-t", "-c", "-d", "-o", "--exclude-standard")
        deleted = {item[2:] for item in names(listed) if item[0] == "R"}
        return sorted({item[2:] for item in names(listed)} - deleted)

    @cached_property
    def _left_out(self) -> set[str]:
        """The files that a sparse checkout keeps off the disk."""
        if not (self.repo and (self.repo.git_dir / "info/sparse-checkout").exists()):
            return set()
        return {item[2:] for item in names(self.repo.run("ls-files", "-z", "-t")) if item[0] == "S"}

    def _walk(self) -> list[str]:
        found = []
        for folder, folders, files in os.walk(self.root):
            folders[:] = [f for f in folders if f not in _SKIPPED_FOLDERS and f[0] != "."]
            prefix = Path(folder).relative_to(self.root).as_posix()
            found += [file if prefix == "." else f"{prefix}/{file}" for file in files]
        return sorted(found)

    def follow(self, name: str) -> str | None:
        if not stays_inside(name):
            return None
        real = os.path.realpath(self._prefix + name)
        inside = real.removeprefix(self._prefix).replace(os.sep, "/")
        return inside if real.startswith(self._prefix) and stays_inside(inside) else None

    def read(self, name: str) -> bytes | None:
        target = self.follow(name)
        too_long = len(os.fsencode(name)) > 255 and not os.path.exists(self._prefix + name)  # noqa: PTH110
        data = None if target is None or too_long else read_bytes(self.root / target)
        if data is None and self.repo and target in self._left_out:
            return self.repo.blob(f":0:{target}")
        return data


class GitTree(Tree):
    """The files of a commit or a tree object; with no `commit`, those of the index."""

    def __init__(self, repo: Repo, commit: str | None = None) -> None:
        self.repo = repo
        self.commit = commit

    @cached_property
    def files(self) -> dict[str, tuple[str, str]]:
        """Each file's mode and object id."""
        if self.commit:
            rows = names(self.repo.run("ls-tree", "-r", "-z", "--full-tree", self.commit))
        else:
            rows = names(self.repo.run("ls-files", "--stage", "-z"))
        columns = ((name, info.split()) for info, _, name in (r.partition("\t") for r in rows))
        return {name: (info[0], info[2 if self.commit else 1]) for name, info in columns}

    @cached_property
    def paths(self) -> list[str]:
        return list(self.files)

    def follow(self, name: str) -> str | None:
        for _ in range(8):
            if not stays_inside(name):
                return None
            name = posixpath.normpath(name)
            mode, blob = self.files.get(name, ("", ""))
            if mode != LINK:
                return name
            name = posixpath.join(posixpath.dirname(name), os.fsdecode(self.repo.blob(blob) or b""))
        return None

    def read(self, name: str) -> bytes | None:
        found = self.files.get(self.follow(name) or "")
        return self.repo.blob(found[1]) if found else None


class EmptyTree(Tree):
    """What there is before the first commit."""

    @property
    def paths(self) -> list[str]:
        return []

    def follow(self, name: str) -> str | None:
        return name

    def read(self, name: str) -> bytes | None:
        return None
