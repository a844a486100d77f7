"""A project's files at one moment: on disk, in the index, or in a commit.

Names are relative to the root, with forward slashes.
"""

import os
import posixpath
import re
from abc import ABC, abstractmethod
from bisect import bisect_left
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memfile.git.process import GitError, UnreadableError, names
from memfile.git.repo import LINK as LINK
from memfile.git.repo import SUBMODULE, Repo, by_name, folders_above
from memfile.system.disk import read_bytes
from memfile.system.programs import as_text
from memfile.system.real_paths import real_path

_UNREADABLE_FOLDER = r"(?s)could not open directory '(.*?)/?': "
_SKIPPED_FOLDERS = {"node_modules", "__pycache__", "site-packages", "venv"}
_MOST_LINKS = 8


def stays_inside(name: str) -> bool:
    """Whether `name`, read as text, is a path below the root and outside `.git`."""
    parts = posixpath.normpath(name.replace(os.sep, "/")).lower().split("/")
    is_absolute = not parts[0] or name[1:2] == ":"
    return not is_absolute and "\0" not in name and parts[0] != ".." and ".git" not in parts


def under(folder: str) -> str:
    """The fragment, for `Tree.paths_with`, that every file in the folder has."""
    return posixpath.join("\0/", folder, "")


class Tree(ABC):
    @property
    @abstractmethod
    def paths(self) -> list[str]:
        """Every file that git does not ignore, sorted. A submodule is listed as one file."""

    @abstractmethod
    def follow(self, name: str) -> str | None:
        """Where `name` leads through links; None if that is outside the root."""

    @abstractmethod
    def read(self, name: str) -> bytes | None:
        """A file's content; None where there is none, but see `missing_submodule`.

        Nothing outside the root is read.
        """

    def submodule_of(self, name: str) -> str | None:
        """The submodule that `name` lies in, whether or not it has such a file."""
        return None

    def missing_submodule(self, name: str) -> str | None:
        """A sentence, if `name` lies in a submodule whose files cannot be read here."""
        folder = self.submodule_of(name)
        if not folder or self.has(name):
            return None
        inner = self._open_submodule(folder)
        if inner and not inner.missing_submodule(name.removeprefix(f"{folder}/")):
            return None
        return (
            f"{name} is in the submodule {folder}, which is not checked out or lacks a commit. Run "
            "`git submodule update --init --recursive && git submodule foreach git fetch`."
        )

    def _open_submodule(self, folder: str) -> "Tree | None":
        """None if it is not here."""
        return None

    def has(self, name: str) -> bool:
        """Whether `paths` has this one, or a submodule does."""
        at = bisect_left(self.paths, name)
        if name in self.paths[at : at + 1]:
            return True
        return bool(self.submodule_of(name)) and self.read(name) is not None

    def is_miscased(self, name: str) -> bool:
        """Whether it is here only in another letter case, which Windows and macOS would open."""
        return not self.has(name) and name.lower() in map(str.lower, self.paths)

    def paths_with(self, *fragments: str) -> list[str]:
        """Those that hold one of these. NUL and a slash stand before each path, and NUL after."""
        found: set[str] = set()
        for fragment in fragments:
            if fragment.startswith("\0/") and not fragment.endswith("\0"):
                first = bisect_left(self.paths, fragment[2:])
                last = bisect_left(self.paths, fragment[2:] + "\U0010ffff")
                found.update(self.paths[first:last])
                continue
            text, end = self._listing, 0
            while 0 <= (at := text.find(fragment, end)) < len(text) - 1:
                start = text.rfind("\0", 0, at + 1)
                end = text.find("\0", start + 1)
                found.add(text[start + 2 : end])
        return sorted(found)

    @cached_property
    def _listing(self) -> str:
        return "\0/".join(["", *self.paths]) + "\0"


class EmptyTree(Tree):
    """What there is before the first commit."""

    @property
    def paths(self) -> list[str]:
        return []

    def follow(self, name: str) -> str | None:
        return name

    def read(self, name: str) -> bytes | None:
        return None


class GitTree(Tree):
    """The files of a commit or a tree object; with no `commit`, those of the index."""

    def __init__(self, repo: Repo, commit: str | None = None) -> None:
        self.repo = repo
        self.commit = commit

    @cached_property
    def _index(self) -> str:
        return self.repo.text("ls-files", "--stage", "-v", "-z")

    @cached_property
    def _rows(self) -> dict[str, str]:
        """Each file's `mode kind id`, or in the index its `tag mode id stage`."""
        return self.repo.files_in(self.commit) if self.commit else by_name(self._index)

    @cached_property
    def paths(self) -> list[str]:
        return sorted(self._rows)

    def entry(self, name: str) -> tuple[str, str]:
        """A file's mode and object id, also inside a submodule; both empty where there is none."""
        tree, name = self._holder(name)
        if name not in tree._rows:
            return "", ""
        columns = tree._rows[name].split()
        return columns[0 if tree.commit else 1], columns[2]

    @cached_property
    def unwatched(self) -> frozenset[str]:
        """The files that the index marks skip-worktree or assume-unchanged."""
        return frozenset(re.findall(r"\0[Ssh] [^\t]*\t([^\0]*)", "\0" + self._index))

    def submodule_of(self, name: str) -> str | None:
        for folder in folders_above(name):
            if SUBMODULE in self._rows.get(folder, "").split():
                return folder
        return None

    def _open_submodule(self, folder: str) -> "GitTree | None":
        commit = self.entry(folder)[1]
        inner = self.repo.submodule(folder, commit)
        return GitTree(inner, commit) if inner else None

    def _holder(self, name: str) -> tuple["GitTree", str]:
        """The tree that lists the file, which may be a submodule's, and its name there."""
        folder = self.submodule_of(name)
        if folder and (inner := self._open_submodule(folder)):
            return inner._holder(name.removeprefix(f"{folder}/"))
        return self, name

    def follow(self, name: str) -> str | None:
        for _ in range(_MOST_LINKS):
            if not stays_inside(name):
                return None
            name = posixpath.normpath(name)
            link = next((n for n in (name, *folders_above(name)) if self.entry(n)[0] == LINK), None)
            if not link:
                return name
            target = as_text(self._content(link) or b"")
            name = posixpath.join(posixpath.dirname(link), target) + name.removeprefix(link)
        return None

    def read(self, name: str) -> bytes | None:
        target = self.follow(name)
        return self._content(target) if target else None

    def _content(self, name: str) -> bytes | None:
        tree, name = self._holder(name)
        mode, blob = tree.entry(name)
        if mode in ("", SUBMODULE):
            return None
        if mode != LINK:
            return tree.repo.listed_file(blob, name, tree.commit)
        target = tree.repo.blob(blob)  # no filter applies to a link
        if target is None:
            raise UnreadableError(name, tree.commit)
        return target


class _Listing(NamedTuple):
    paths: list[str]
    untracked: list[str]
    unreadable_folders: list[str]


class WorkingTree(Tree):
    """The files on disk. One that git was told to leave off the disk is read from the index."""

    def __init__(self, root: Path, repo: Repo | None) -> None:
        self.root = root
        self.repo = repo
        self.index = GitTree(repo) if repo else None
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
        if not self.index:
            return self._walk()
        done = self.index.repo.attempt("ls-files", "-z", "-t", "-d", "-o", "--exclude-standard")
        if done.returncode:
            raise GitError("ls-files", done.stderr)
        untracked, removed = [], set()
        for item in names(done.stdout):
            tag, name = item[0], item[2:]
            if tag == "?":
                untracked.append(name)
            elif self._is_gone(name) and name not in self.index.unwatched:
                removed.add(name)
        tracked = [name for name in self.index.paths if name not in removed]
        unreadable = re.findall(_UNREADABLE_FOLDER, as_text(done.stderr))
        return _Listing(sorted(tracked + untracked), untracked, unreadable)

    def _is_gone(self, name: str) -> bool:
        """Git also calls a file removed when it may not look into the folder."""
        try:
            os.lstat(self._prefix + name)
        except OSError as error:
            return not isinstance(error, PermissionError)
        return True

    def _walk(self) -> _Listing:
        found: list[str] = []
        errors: list[OSError] = []
        for folder, folders, files in os.walk(self.root, onerror=errors.append):
            folders[:] = [f for f in folders if f not in _SKIPPED_FOLDERS and f[0] != "."]
            found += [self._name_of(folder + os.sep + file) for file in files]
        unreadable = [self._name_of(error.filename) for error in errors]
        return _Listing(sorted(found), [], sorted(unreadable))

    def _name_of(self, path: str) -> str:
        return path.removeprefix(self._prefix).replace(os.sep, "/")

    def submodule_of(self, name: str) -> str | None:
        return self.index.submodule_of(name) if self.index else None

    def _open_submodule(self, folder: str) -> Tree | None:
        path = self.root / folder
        if not self.has(folder):  # it was deleted
            return EmptyTree()
        inner = Repo.discover(path) if path.is_dir() else None
        return WorkingTree(path, inner) if inner and inner.root == path else None

    def follow(self, name: str) -> str | None:
        if not stays_inside(name):
            return None
        if self._has_no_link(name):
            return name
        try:
            real = real_path(self._prefix + name)
        except OSError:  # a device on Windows, such as `con`; reading will tell
            return name
        inside = self._name_of(real)
        return inside if real.startswith(self._prefix) and stays_inside(inside) else None

    def _has_no_link(self, name: str) -> bool:
        """Whether `realpath` would leave `name` as it is, found without looking above the root."""
        if os.name != "posix" or name == "." or name != posixpath.normpath(name):
            return False
        return not any(os.path.islink(self._prefix + n) for n in (name, *folders_above(name)))  # noqa: PTH114

    def read(self, name: str) -> bytes | None:
        target = self.follow(name)
        if target is None:
            return None
        data = read_bytes(self.root / target)
        if data is None and self.index and target in self.index.unwatched:
            return self.index.read(target)
        return data
