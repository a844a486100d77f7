"""The folder behind Anthropic's memory tool. Every change is put to the change policy."""

import json
import os
import shutil
import tempfile
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime
from pathlib import Path
from urllib.parse import unquote

from memfile.display import masked
from memfile.document import Document, Kind, parse_bytes
from memfile.errors import MemfileError, RefusedError
from memfile.lint import direct_edit
from memfile.project import LOCAL_FOLDER, Project, settings
from memfile.project.settings import DEFAULT_FILES
from memfile.system import disk
from memfile.system.clock import today

PREFIX = "/memories"
_NOT_IN_NAMES = frozenset('/\\:*?"<>|')
_EXPIRED = f"{LOCAL_FOLDER}/expired"
_LOG = "writes.jsonl"
_USES = "uses.json"


class Folder:
    """A root, for the length of one command. The caller holds the write lock."""

    def __init__(self, root: Path, max_bytes: int) -> None:
        # The root is a project of its own, whatever encloses it. Its MEMORY.md is the model's to
        # write, and users' personal data is refused in any file.
        own = Project(root, None)
        files = tuple(pattern for pattern in own.settings.files if pattern not in DEFAULT_FILES)
        severity = {"personal-data": "error", **own.settings.severity}
        self.project = own.at(own.tree, own.settings._replace(files=files, severity=severity))
        self.max_bytes = max_bytes

    def locate(self, given: str) -> Path:
        """The place that the model's `given` path stands for, whether or not anything is there."""
        if given != PREFIX and not given.startswith(f"{PREFIX}/"):
            raise RefusedError(f"The path {given} is not inside {PREFIX}.")
        parts = list(filter(None, given.removeprefix(PREFIX).split("/")))
        if not all(map(_is_plain, parts)):
            raise RefusedError(
                f"The path {given} is not allowed: a name cannot start or end with a dot or a "
                'space, be percent-encoded, or hold any of \\ : * ? " < > |.'
            )
        path = self.project.root.joinpath(*parts)
        if _is_reserved(self.project, path):
            raise RefusedError(f"The path {given} is reserved for memfile's own use.")
        if _is_linked(path):
            raise RefusedError(f"The path {given} goes through a link, which is not followed.")
        return path

    def shown(self, path: Path) -> str:
        """A path as the model knows it."""
        return "/".join([PREFIX, *path.relative_to(self.project.root).parts])

    def contents(self, folder: Path) -> list[Path]:
        """The files and folders in `folder` that are open to the model."""
        return list(filter(self._is_open, self._below(folder)))

    def document(self, path: Path) -> Document:
        data = disk.read_bytes(path)
        if data is None:
            raise MemfileError(f"The path {self.shown(path)} is not a file.")
        return parse_bytes(data, self.project.name_of(path))

    def write(self, path: Path, old: bytes | None, new: bytes) -> None:
        if len(new) > max(self.max_bytes, len(old or b"")):
            raise RefusedError(
                f"{self.shown(path)} would have {len(new):,} bytes, over the limit of "
                f"{self.max_bytes:,}. Keep only what later tasks need."
            )
        if old is None:
            self._check_name(path)
        self._check(path, old, new, "Nothing was written.")
        if not disk.swap(path, old, new):
            raise MemfileError(f"{self.shown(path)} changed just now; view it and try again.")
        self.note_use(used=[path])

    def delete(self, path: Path) -> None:
        doomed = self._removable(path)
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
        self.note_use(gone=doomed)

    def rename(self, old: Path, new: Path) -> None:
        """The check is the same under every name, so what may leave one may take another."""
        moved = self._removable(old)
        if new.is_relative_to(old):
            raise MemfileError(f"{self.shown(old)} cannot be moved into itself.")
        self._check_name(new)
        arrived = [self.locate(self.shown(new / path.relative_to(old))) for path in moved]
        new.parent.mkdir(parents=True, exist_ok=True)
        old.rename(new)
        self.note_use(gone=moved, used=arrived)

    def expire(self, days: int, dry_run: bool) -> list[str]:
        """Move aside the files that were not used for `days`, and name them."""
        uses, root = _Uses(self.project), self.project.root
        due = {}
        for path in filter(Path.is_file, self.contents(root)):
            if uses.idle_days(path) >= days and self._may_expire(path):
                due[self.project.name_of(path)] = path
        if dry_run:
            return list(due)
        if due:
            shelf = self.project.private_folder(_EXPIRED)
            batch = Path(tempfile.mkdtemp(prefix=f"{today()}-", dir=shelf))
            for name, path in due.items():
                (batch / name).parent.mkdir(parents=True, exist_ok=True)
                path.rename(batch / name)
                uses.drop(path)
                copy = self.project.name_of(batch / name)
                self.log("expire", path=self.shown(path), outcome="done", copy=copy)
        uses.save()
        return list(due)

    def note_use(self, used: Iterable[Path] = (), gone: Iterable[Path] = ()) -> None:
        uses = _Uses(self.project)
        for path in gone:
            uses.drop(path)
        for path in used:
            uses.note(path)
        uses.save()

    def log(self, command: str, **details: object) -> None:
        """Append a line to the log. A file's content never goes there."""
        time = datetime.now(UTC).isoformat(timespec="seconds")
        record = masked({"version": 1, "time": time, "command": command, **details})
        with (self.project.private_folder() / _LOG).open("a", encoding="ascii") as file:
            file.write(json.dumps(record) + "\n")

    def _is_open(self, path: Path) -> bool:
        """Whether this is a file or folder that the model could name."""
        try:
            return self.locate(self.shown(path)) == path and (path.is_file() or path.is_dir())
        except RefusedError:
            return False

    def _below(self, folder: Path) -> Iterator[Path]:
        """Everything in a folder. What is not open is named, but not entered."""
        for path in sorted(folder.iterdir()):
            yield path
            if self._is_open(path) and path.is_dir():
                yield from self._below(path)

    def _may_expire(self, path: Path) -> bool:
        try:
            self._removable(path)
        except MemfileError:
            return False
        return self.document(path).kind is not Kind.MEMORY  # even if settings relax the guard

    def _removable(self, path: Path) -> list[Path]:
        """The files at or below `path`, provided that every one of them may go."""
        if path == self.project.root:
            raise RefusedError(f"{PREFIX} itself cannot be deleted or renamed.")
        inside = list(self._below(path)) if path.is_dir() else [path]
        if not all(map(self._is_open, inside)):
            raise RefusedError(f"{self.shown(path)} holds links or hidden files; ask the user.")
        found = list(filter(Path.is_file, inside))
        for file in found:
            if not os.access(file, os.W_OK):
                raise RefusedError(f"{self.shown(file)} is read-only.")
            lead = f"Only a person may delete or move {self.shown(file)}."
            self._check(file, self.document(file).data, None, lead)
        return found

    def _check_name(self, path: Path) -> None:
        """A name is stored text too, and every listing repeats it."""
        lead = "The name was checked as text, and refused."
        self._check(path, None, self.project.name_of(path).encode(), lead)

    def _check(self, path: Path, old: bytes | None, new: bytes | None, lead: str) -> None:
        if objections := direct_edit.objections(self.project, self.project.name_of(path), old, new):
            raise RefusedError("\n".join([lead, *objections]))


class _Uses:
    """The day on which each file was last used. The caller holds the write lock.

    Access times on disk will not do: backups set them, and many mounts do not.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        self._path = project.private_folder() / _USES
        self._saved = disk.read_bytes(self._path)
        try:
            rows = json.loads(self._saved or b"[]")
            self._days = {(name, stamp): date.fromisoformat(day) for name, stamp, day in rows}
        except (ValueError, TypeError):  # every file then counts as new, so none is lost
            self._days = {}

    def idle_days(self, path: Path) -> int:
        """The count starts today for a file that is new here, or was changed from outside."""
        return (today() - self._days.setdefault(self._key(path), today())).days

    def note(self, path: Path) -> None:
        self.drop(path)
        self._days[self._key(path)] = today()

    def drop(self, path: Path) -> None:
        name = self._project.name_of(path).casefold()
        self._days = {key: day for key, day in self._days.items() if key[0] != name}

    def save(self) -> None:
        data = json.dumps(sorted([*key, str(day)] for key, day in self._days.items())).encode()
        if data != self._saved:
            disk.swap(self._path, self._saved, data)

    def _key(self, path: Path) -> tuple[str, int]:
        return self._project.name_of(path).casefold(), path.stat().st_mtime_ns


def _is_plain(part: str) -> bool:
    name = _folded(part)
    is_literal = name.isprintable() and unquote(name) == name and _NOT_IN_NAMES.isdisjoint(name)
    return is_literal and name.strip(". ") == name


def _is_reserved(project: Project, path: Path) -> bool:
    """memfile's other files start with a dot, which no plain name does."""
    name = _folded(path.relative_to(project.root).as_posix())
    configured = (
        project.store_folder,
        project.name_of(project.root / project.settings.allowed_signers),
    )
    for place in configured:
        if place != "." and f"{name}/".startswith(f"{_folded(place)}/"):
            return True
    return not set(name.split("/")).isdisjoint(settings.FILES)


def _is_linked(path: Path) -> bool:
    return Path(os.path.realpath(path)) != path or (path.is_file() and path.stat().st_nlink > 1)


def _folded(name: str) -> str:
    """What a name may come to on a disk that ignores case and Unicode form."""
    return unicodedata.normalize("NFKC", name).casefold()
