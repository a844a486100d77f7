"""The record of a transaction under way, from which it can be undone.

Each step is recorded before it is taken: the files on disk, then the index, then HEAD. Moving
HEAD is the commit point, and no step follows it. So a transaction that stopped, by an error or
by a kill, is either complete or can be undone.

The journal lies in git's own folder, which no commit can write to: one that came with a clone
would be an order to overwrite files.
"""

import json
import stat
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from memfile.errors import MemfileError
from memfile.git import index
from memfile.git.blobs import merge_lines
from memfile.git.index import IndexEntry
from memfile.git.repo import GitError, Repo
from memfile.system import disk

_VERSION = 1
_BYTES_AS_TEXT = "latin-1"


class FileWrite(NamedTuple):
    """None stands for no file."""

    name: str
    old: bytes | None
    new: bytes | None
    mode: int | None


class FileAppend(NamedTuple):
    name: str
    offset: int
    data: bytes


class IndexWrite(NamedTuple):
    name: str
    old: IndexEntry | None
    new: IndexEntry | None


class Settlement(NamedTuple):
    """`commit` if the transaction was complete. Otherwise it was undone, but for `left_alone`."""

    commit: str | None
    left_alone: list[str]


class Journal:
    def __init__(self, repo: Repo, command: str, parent: str | None) -> None:
        self.command = command
        self._repo = repo
        self._parent = parent
        self._commit: str | None = None
        self._writes: list[FileWrite] = []
        self._appends: list[FileAppend] = []
        self._staged: list[IndexWrite] = []

    @classmethod
    def load(cls, repo: Repo) -> "Journal":
        try:
            record = json.loads(repo.journal_path.read_bytes())
            if record["version"] != _VERSION:
                raise ValueError(record["version"])
            journal = cls(repo, record["command"], record["parent"])
            journal._commit = record["commit"]
            for name, old, new, mode in record["writes"]:
                journal._writes.append(FileWrite(name, _bytes(old), _bytes(new), mode))
            for name, offset, data in record["appends"]:
                journal._appends.append(FileAppend(name, offset, data.encode(_BYTES_AS_TEXT)))
            for name, old, new in record["staged"]:
                journal._staged.append(IndexWrite(name, _entry(old), _entry(new)))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise MemfileError(
                f"{repo.journal_path} records an interrupted command, and cannot be read. "
                "Check the memory files with `git status`, then delete it."
            ) from None
        return journal

    def before_write(self, path: Path, old: bytes | None, new: bytes | None) -> None:
        mode = None if old is None else stat.S_IMODE(path.stat().st_mode)
        self._writes.append(FileWrite(self._name_of(path), old, new, mode))
        self._save()

    def before_append(self, path: Path, offset: int, data: bytes) -> None:
        self._appends.append(FileAppend(self._name_of(path), offset, data))
        self._save()

    def before_commit(self, commit: str, old: index.Entries, new: index.Entries) -> None:
        self._commit = commit
        self._staged = [IndexWrite(name, old[name], new[name]) for name in new]
        self._save()

    def discard(self) -> None:
        self._repo.journal_path.unlink(missing_ok=True)
        disk.discard_draft(self._repo.journal_path)

    def settle(self) -> Settlement:
        """Undo the transaction unless it was complete. If this stops too, it can run again."""
        repo = self._repo.reopened()
        has_moved = repo.head != self._parent
        if has_moved and self._commit and self._was_committed(repo):
            self.discard()
            return Settlement(self._commit, [])
        committed = self._committed_since(repo) if has_moved else set()
        left_alone = set(committed)
        for write in reversed(self._writes):
            if write.name not in left_alone and not self._undo_write(write):
                left_alone.add(write.name)
        if not left_alone:  # otherwise the copies of removed lines may be the only ones
            for append in reversed(self._appends):
                self._undo_append(append)
        self._undo_staging(repo, committed)
        self.discard()
        return Settlement(None, sorted(left_alone))

    def _was_committed(self, repo: Repo) -> bool:
        earlier = [f"^{self._parent}"] if self._parent else []
        return self._commit in repo.run("rev-list", "--all", "--reflog", *earlier).decode().split()

    def _committed_since(self, repo: Repo) -> set[str]:
        """The files that HEAD now has in another version than when the transaction began."""

        def blob_in(commit: str | None, name: str) -> str | None:
            return repo.file_id(commit, name) if commit else None

        names = {step.name for step in self._writes} | {step.name for step in self._staged}
        return {name for name in names if blob_in(self._parent, name) != blob_in(repo.head, name)}

    def _undo_write(self, write: FileWrite) -> bool:
        """Take one write back, keeping any edit made since. False if the two cannot be parted."""
        path = self._repo.root / write.name
        disk.discard_draft(path)
        now = disk.read_bytes(path)
        if now == write.old:
            return True
        if now == write.new:
            return disk.swap(path, now, write.old, write.mode)
        if now is None or write.old is None or write.new is None:
            return False
        with suppress(GitError):  # git takes UTF-16 for binary
            merged, is_clean = merge_lines(write.new, now, write.old)
            return is_clean and disk.swap(path, now, merged)
        return False

    def _undo_append(self, append: FileAppend) -> None:
        path = self._repo.root / append.name
        content = path.read_bytes() if path.exists() else b""
        end = append.offset + len(append.data)
        if not append.data.startswith(content[append.offset : end]):
            return
        rest = content[: append.offset] + content[end:]
        if rest:
            disk.write(path, rest)
        else:
            path.unlink(missing_ok=True)

    def _undo_staging(self, repo: Repo, committed: set[str]) -> None:
        """Put back the index entries that are still the transaction's, and not committed since."""
        now = index.read(repo, (write.name for write in self._staged))
        restored = {
            write.name: write.old
            for write in self._staged
            if _blob(now[write.name]) == _blob(write.new) and write.name not in committed
        }
        index.write(repo, restored)

    def _name_of(self, path: Path) -> str:
        """From the root where possible, so that a moved or copied repository mends itself."""
        root = self._repo.root
        return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()

    def _save(self) -> None:
        record = {
            "version": _VERSION,
            "command": self.command,
            "parent": self._parent,
            "commit": self._commit,
            "writes": self._writes,
            "appends": self._appends,
            "staged": self._staged,
        }
        text = json.dumps(record, default=lambda data: data.decode(_BYTES_AS_TEXT))
        disk.write(self._repo.journal_path, text.encode(), disk.PRIVATE)


def _bytes(text: str | None) -> bytes | None:
    return None if text is None else text.encode(_BYTES_AS_TEXT)


def _entry(fields: list[Any] | None) -> IndexEntry | None:
    return IndexEntry(*fields) if fields else None


def _blob(entry: IndexEntry | None) -> str | None:
    return entry.blob if entry else None
