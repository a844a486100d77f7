"""A project's files at one moment: on disk, in the index, or in a commit.

Names are relative to the root, with forward slashes.
"""

import os
import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memfile.git.repo import GitError, Repo, UnreadableError, names
from memfile.system.disk import read_bytes

LINK = "120000"
_SUBMODULE = "160000"
_UNREADABLE_FOLDER = r"could not open directory '(.*?)/?': "
_SKIPPED_FOLDERS = {"node_modules", "__pycache__", "site-packages", "venv"}


def stays_inside(name: str) -> bool:
    """Whether `name`, read as text, is a path below the root and outside `.git`."""
    parts = posixpath.normpath(name).split("/")
    is_absolute = name.startswith("/") or name[1:2] == ":"
    return not is_absolute and "\0" not in name and parts[0] != ".." and ".git" not in parts


def listing(paths: Iterable[str]) -> str:
    """The paths as one text, in which NUL and a slash begin each, and NUL ends it."""
    return "\0/".join(["", *paths]) + "\0"


def under(folder: str) -> str:
    """The fragment of a `listing` that every file in the folder has."""
    return f"\0/{folder}/" if folder else "\0"


class Tree(ABC):
    def paths_with(self, *fragments: str) -> list[str]:
        """Those that hold one of these fragments of `listing`."""
        present = [fragment for fragment in fragments if fragment in self.listing]
        if not present:
            return []
        is_wanted = re.compile("|".join(map(re.escape, present))).search
        return [path for path in self.paths if is_wanted(f"\0/{path}\0")]

    def has(self, path: str) -> bool:
        """Whether `paths` has this one."""
        return path in self._path_set

    @cached_property
    def listing(self) -> str:
        """`paths` as one text."""
        return listing(self.paths)

    @cached_property
    def _path_set(self) -> frozenset[str]:
        return frozenset(self.paths)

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


class _Listing(NamedTuple):
    paths: list[str]
    untracked: list[str]
    unreadable_folders: list[str]


class WorkingTree(Tree):
    def __init__(self, root: Path, repo: Repo | None) -> None:
        self.root = root
        self.repo = repo
        self._prefix = os.path.join(root, "")  # noqa: PTH118

    @property
    def paths(self) -> list[str]:
        return self._found.paths

    @property
    def unreadable_folders(self) -> list[str]:
        """The folders that could not be searched for files that git does not track."""
        return self._found.unreadable_folders

    @property
    def untracked(self) -> list[str]:
        return self._found.untracked

    @cached_property
    def _found(self) -> _Listing:
        if not self.repo:
            return self._walk()
        done = self.repo.attempt("ls-files", "-z", "-t", "-c", "-d", "-o", "--exclude-standard")
        if done.returncode:
            raise GitError("ls-files", done.stderr)
        tagged = [(item[0], item[2:]) for item in names(done.stdout)]
        # Git also calls a file removed when it may not look into the folder.
        removed = {name for tag, name in tagged if tag == "R" and self._is_gone(name)}
        files = {name for _, name in tagged} - removed
        untracked = [name for tag, name in tagged if tag == "?"]
        unreadable = re.findall(_UNREADABLE_FOLDER, os.fsdecode(done.stderr)) if done.stderr else []
        return _Listing(sorted(files), untracked, unreadable)

    def _is_gone(self, name: str) -> bool:
        try:
            os.lstat(self._prefix + name)
        except PermissionError:
            return False
        except OSError:
            pass
        return True

    @cached_property
    def _left_out(self) -> set[str]:
        """The files that a sparse checkout keeps off the disk."""
        if not (self.repo and (self.repo.git_dir / "info/sparse-checkout").exists()):
            return set()
        return {item[2:] for item in names(self.repo.run("ls-files", "-z", "-t")) if item[0] == "S"}

    def _walk(self) -> _Listing:
        found: list[str] = []
        errors: list[OSError] = []
        for folder, folders, files in os.walk(self.root, onerror=errors.append):
            folders[:] = [f for f in folders if f not in _SKIPPED_FOLDERS and f[0] != "."]
            prefix = Path(folder).relative_to(self.root).as_posix()
            found += [file if prefix == "." else f"{prefix}/{file}" for file in files]
        unreadable = [Path(error.filename).relative_to(self.root).as_posix() for error in errors]
        return _Listing(sorted(found), [], sorted(unreadable))

    def follow(self, name: str) -> str | None:
        if not stays_inside(name):
            return None
        if _is_plain(self._prefix, name):
            return name
        real = os.path.realpath(self._prefix + name)
        inside = real.removeprefix(self._prefix).replace(os.sep, "/")
        return inside if real.startswith(self._prefix) and stays_inside(inside) else None

    def read(self, name: str) -> bytes | None:
        target = self.follow(name)
        too_long = len(os.fsencode(name)) > 255 and not os.path.exists(self._prefix + name)  # noqa: PTH110
        data = None if target is None or too_long else read_bytes(self.root / target)
        if data is None and self.repo and target and target in self._left_out:
            return self.repo.listed_file(f":0:{target}", target)
        return data


def _is_plain(root: str, name: str) -> bool:
    """Whether `realpath` would leave `name` as it is, found without looking above the root."""
    if os.name != "posix" or name == "." or name != posixpath.normpath(name):
        return False
    while name and not os.path.islink(root + name):  # noqa: PTH114
        name = name.rpartition("/")[0]
    return not name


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
        id_column = 2 if self.commit else 1
        files = {}
        for row in rows:
            details, _, name = row.partition("\t")
            columns = details.split()
            files[name] = columns[0], columns[id_column]
        return files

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
            target = self.repo.blob(blob)
            if target is None:
                raise UnreadableError(name, self.commit)
            name = posixpath.join(posixpath.dirname(name), os.fsdecode(target))
        return None

    def read(self, name: str) -> bytes | None:
        target = self.follow(name)
        if target not in self.files:
            return None
        mode, blob = self.files[target]
        return None if mode == _SUBMODULE else self.repo.listed_file(blob, target, self.commit)


class EmptyTree(Tree):
    """What there is before the first commit."""

    @property
    def paths(self) -> list[str]:
        return []

    def follow(self, name: str) -> str | None:
        return name

    def read(self, name: str) -> bytes | None:
        return None
