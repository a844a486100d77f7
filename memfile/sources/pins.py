"""Pins: the short blob ids that name the cited files as they were at confirmation."""

import re

from memfile.git.blobs import Hasher, blob_id, likely_ids
from memfile.git.trees import GitTree
from memfile.sources.files import Files
from memfile.system.disk import MAX_BYTES

LENGTH = 10


def split(field: str) -> list[str]:
    """A fact has one pin for each file that it cites."""
    return re.findall(r"[^\s,`]+", field.lower())


def join(ids: list[str]) -> str:
    return " ".join(found[:LENGTH] for found in ids) if all(ids) else ""


def _is_id(pin: str) -> bool:
    return len(pin) >= 4 and not pin.strip("0123456789abcdef")


class Pins:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._hasher = Hasher(files.repo) if files.repo else None
        self._ids: dict[str, str] = {}
        self._matches: dict[tuple[str, str], bool] = {}
        self._blobs: dict[str, bytes | None] = {}

    def of(self, path: str) -> str:
        """The id of a present file; "" if there is no telling."""
        if path not in self._ids:
            tree, data = self._files.tree, self._files.read(path) or b""
            if isinstance(tree, GitTree):
                self._ids[path] = tree.entry(tree.follow(path) or path)[1]
            elif self._hasher:
                self._ids[path] = self._hasher.id(path, data)
            else:
                self._ids[path] = blob_id(data) if len(data) <= MAX_BYTES else ""
        return self._ids[path]

    def keep(self, path: str) -> None:
        """Have git store an edited file that it tracks, unless that might copy a secret."""
        if not self._hasher or not self._files.is_tracked(path):
            return
        from memfile.sources.cited_file import ParsedFile, decode

        content = decode(self._files.read(path) or b"")
        if content is None or self.blob(self.of(path), path) is not None:
            return
        file = ParsedFile(content)
        if file.masked_lines == file.lines:
            self._hasher.keep(path)
            self._blobs.clear()

    def matches(self, pin: str, path: str) -> bool:
        """Whether `pin` names the present file. Git is asked only if plain hashing says no."""
        if (pin, path) not in self._matches:
            ids = likely_ids(self._files.read(path) or b"")
            self._matches[pin, path] = _is_id(pin) and (
                any(found.startswith(pin) for found in ids) or self.of(path).startswith(pin)
            )
        return self._matches[pin, path]

    def blob(self, pin: str, path: str) -> bytes | None:
        """The version of `path` that `pin` names, if git has it or can fetch it."""
        repo = self._files.repo
        if not (repo and _is_id(pin)):
            return None
        if pin not in self._blobs:
            found = repo.object(pin) or repo.object(self._full_id(pin, path))
            is_blob = found and found.kind == "blob"
            self._blobs[pin] = (
                repo.filters.content(found, path, None) if found and is_blob else None
            )
        return self._blobs[pin]

    def _full_id(self, pin: str, path: str) -> str:
        """A partial clone fetches an object only by its full id, which its trees have."""
        repo, git = self._files.repo, self._files.git
        if repo and git and repo.is_partial:
            for version in git.history([path]):
                if version.blob.startswith(pin):
                    return version.blob
        return pin
