"""The changes that an install makes, as data."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memfile.errors import MemfileError
from memfile.project import Project
from memfile.system import disk


class Write(NamedTuple):
    """A file's content before and after; None is no file."""

    path: Path
    old: bytes | None
    new: bytes | None
    executable: bool = False


class Rename(NamedTuple):
    path: Path
    to: Path


class Config(NamedTuple):
    """A value in this clone's git config, before and after; empty is not set."""

    key: str
    old: str
    new: str


Change = Write | Rename | Config

_DONE = {
    "create": "Created",
    "update": "Updated",
    "delete": "Deleted",
    "move": "Moved",
    "set": "Set",
    "unset": "Unset",
}


class Plan:
    def __init__(
        self, project: Project, target: str, source: str | None = None, for_user: bool = False
    ) -> None:
        self.project = project
        self.target = target
        self.source = source
        self.for_user = for_user  # whether it goes into the user's settings, not the project's
        self.changes: list[Change] = []
        self.notes: list[str] = []  # what is left for a person to do or to know

    def path(self, file: str | Path) -> Path:
        """Where a file is. One that is given by its name must lie inside the project."""
        if isinstance(file, str) and self.project.tree.follow(file) is None:
            raise MemfileError(f"{file} is reached through a link that leaves the project.")
        path = self.project.root / file
        if path.exists() and not path.is_file():
            raise MemfileError(f"{self.name(path)} is not a file.")
        if blocked := next((parent for parent in path.parents if parent.is_file()), None):
            raise MemfileError(f"{self.name(blocked)} is a file, where a folder is needed.")
        return path

    def name(self, path: Path) -> str:
        root = self.project.root
        return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()

    def read(self, file: str | Path) -> str:
        """A file's text with LF line ends; empty if there is no file."""
        path = self.path(file)
        return disk.decode(disk.read_bytes(path) or b"", self.name(path))[0].replace("\r\n", "\n")

    def _write_to(self, path: Path) -> Write | None:
        writes = (change for change in self.changes if isinstance(change, Write))
        return next((write for write in writes if write.path == path), None)

    def edit(
        self, file: str | Path, change: Callable[[str], str], executable: bool = False
    ) -> None:
        """Plan to pass a file's text through `change`, where empty text stands for no file.

        `change` sees whole lines that end in LF. The file keeps its encoding, its line ends and
        its lack of a last one.
        """
        path = self.path(file)
        earlier = self._write_to(path)
        old = earlier.new if earlier else disk.read_bytes(path)
        text, encoding = disk.decode(old or b"", self.name(path))
        is_crlf = "\r\n" in text and text.count("\r\n") == text.count("\n")
        newline = "\r\n" if is_crlf else "\n"
        padding = "\n" if text and not text.endswith("\n") else ""
        before = text.replace(newline, "\n") + padding
        after = change(before)
        if after != before:
            disk.refuse_link_stub(path, old)
            new = encoding.encode(after.removesuffix(padding).replace("\n", newline))
            keeps_file = after or path.is_symlink()
            if earlier:  # the two make one change
                self.changes.remove(earlier)
                old = earlier.old
            self.changes.append(Write(path, old, new if keeps_file else None, executable))

    def configure(self, key: str, value: str) -> None:
        old = self.project.require_repo(f"`install {self.target}`").config(key, "--local")
        if old != value:
            self.changes.append(Config(key, old, value))

    def describe(self, change: Change) -> tuple[str, str]:
        """A change as a verb and its object."""
        match change:
            case Config(key, _, new):
                return "set" if new else "unset", f"git config {key}"
            case Rename(path, to):
                return "move", f"{self.name(path)} to {self.name(to)}"
            case Write(path, old, new):
                if old is None:
                    return "create", self.name(path)
                return "delete" if new is None else "update", self.name(path)

    def summary(self, dry_run: bool = False) -> list[str]:
        """One line for each change."""
        return [
            f"Would {verb} {subject}" if dry_run else f"{_DONE[verb]} {subject}"
            for verb, subject in map(self.describe, self.changes)
        ]

    def apply(self) -> None:
        for change in self.changes:
            match change:
                case Config(key, _, new):
                    setting = (key, new) if new else ("--unset-all", key)
                    self.project.require_repo("`install`").run("config", "--local", *setting)
                case Rename(path, to):
                    _move(path, to)
                    self._prune(path.parent)
                case Write():
                    self._write(change)

    def _write(self, change: Write) -> None:
        if not disk.swap(change.path, change.old, change.new):
            raise MemfileError(f"{self.name(change.path)} changed meanwhile; try again.")
        if change.new is None:
            self._prune(change.path.parent)
        elif change.executable and change.old is None:
            mode = change.path.stat().st_mode
            change.path.chmod(mode | (mode & 0o444) >> 2)

    def _prune(self, folder: Path) -> None:
        """Remove the folders that were left empty."""
        with suppress(OSError):
            while self.project.root in folder.parents and folder.parent.name != ".git":
                folder.rmdir()
                folder = folder.parent


def _move(path: Path, to: Path) -> None:
    to.parent.mkdir(exist_ok=True)
    if path.is_symlink() and not path.readlink().is_absolute() and path.parent != to.parent:
        to.symlink_to(os.path.relpath(path.parent / path.readlink(), to.parent))
        path.unlink()
    else:
        path.rename(to)
