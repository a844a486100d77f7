"""Reading and changing the files under a root. Every change is put to the edit guard."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from memfile.document import Document, Kind, parse_bytes
from memfile.errors import MemfileError, RefusedError
from memfile.integrations.memory_folder import paths, records
from memfile.integrations.memory_folder.text import Text
from memfile.lint import direct_edit
from memfile.project import LOCAL_FOLDER, Project
from memfile.project.settings import DEFAULT_FILES
from memfile.system import disk
from memfile.system.clock import today

_EXPIRED = f"{LOCAL_FOLDER}/expired"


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
        return paths.locate(self.project, given)

    def shown(self, path: Path) -> str:
        return paths.shown(self.project, path)

    def contents(self, folder: Path) -> list[Path]:
        """The files and folders in `folder` that are open to the model."""
        return [p for p in paths.below(self.project, folder) if paths.is_open(self.project, p)]

    def read(self, path: Path) -> Text:
        return Text(self.project, self.document(path))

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
        uses, root = records.Uses(self.project), self.project.root
        idle = [p for p in self.contents(root) if p.is_file() and uses.idle_days(p) >= days]
        due = {self.project.name_of(path): path for path in idle if self._may_expire(path)}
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
                records.log(
                    self.project, "expire", path=self.shown(path), outcome="done", copy=copy
                )
        uses.save()
        return list(due)

    def note_use(self, used: Iterable[Path] = (), gone: Iterable[Path] = ()) -> None:
        uses = records.Uses(self.project)
        for path in gone:
            uses.drop(path)
        for path in used:
            uses.note(path)
        uses.save()

    def _may_expire(self, path: Path) -> bool:
        try:
            self._removable(path)
        except MemfileError:
            return False
        return self.document(path).kind is not Kind.MEMORY  # even if settings relax the guard

    def _removable(self, path: Path) -> list[Path]:
        """The files at or below `path`, provided that every one of them may go."""
        if path == self.project.root:
            raise RefusedError(f"{paths.PREFIX} itself cannot be deleted or renamed.")
        inside = paths.below(self.project, path) if path.is_dir() else [path]
        if not all(paths.is_open(self.project, one) for one in inside):
            raise RefusedError(f"{self.shown(path)} holds links or hidden files; ask the user.")
        found = [one for one in inside if one.is_file()]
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
