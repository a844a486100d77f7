"""The files behind Anthropic's memory tool: what the model sees of them, and may do to them."""

import json
import os
import re
import tempfile
import unicodedata
from collections.abc import Iterator
from datetime import UTC, date, datetime
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from urllib.parse import unquote

from memfile.context.items import Selection
from memfile.context.selection import memory_items
from memfile.context.withheld import ServedFile, ServingFilter
from memfile.display import masked, starred
from memfile.document import Document, Kind, Section, parse, parse_bytes
from memfile.errors import MemfileError, RefusedError
from memfile.lint import direct_edit
from memfile.lint.checked_file import CheckedFile
from memfile.project import LOCAL_FOLDER, Project, settings
from memfile.project.settings import DEFAULT_FILES
from memfile.system import disk
from memfile.system.clock import today
from memfile.system.real_paths import real_path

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

    def existing(self, given: str) -> Path:
        path = self.locate(given)
        if not path.exists():
            raise MemfileError(f"The path {given} does not exist. Please provide a valid path.")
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

    def text(self, path: Path) -> "Text":
        return Text(self.project, self.document(path))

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
        self.note_use(path)

    def delete(self, path: Path) -> None:
        self._removable(path)
        disk.remove(path)

    def rename(self, old: Path, new: Path) -> None:
        """The check is the same under every name, so what may leave one may take another."""
        moved = self._removable(old)
        if new.is_relative_to(old):
            raise MemfileError(f"{self.shown(old)} cannot be moved into itself.")
        self._check_name(new)
        arrived = [self.locate(self.shown(new / path.relative_to(old))) for path in moved]
        new.parent.mkdir(parents=True, exist_ok=True)
        disk.patiently(old.rename, new)
        self.note_use(*arrived)

    def expire(self, days: int, dry_run: bool) -> list[str]:
        """Move aside the files that were not used for `days`, and name them."""
        known = self._uses()
        uses, due = {}, {}
        for path in filter(Path.is_file, self.contents(self.project.root)):
            key = self._use_key(path)
            # The count starts today for a file that is new here, or was changed from outside.
            day = known.get(key, today())
            if (today() - day).days >= days and self._may_expire(path):
                due[self.project.name_of(path)] = path
            else:
                uses[key] = day
        if dry_run:
            return list(due)
        if due:
            shelf = self.project.private_folder(_EXPIRED)
            batch = Path(tempfile.mkdtemp(prefix=f"{today()}-", dir=shelf))
            for name, path in due.items():
                (batch / name).parent.mkdir(parents=True, exist_ok=True)
                disk.patiently(path.rename, batch / name)
                copy = self.project.name_of(batch / name)
                self.log("expire", path=self.shown(path), outcome="done", copy=copy)
        self._save_uses(uses)
        return list(due)

    def note_use(self, *paths: Path) -> None:
        """Access times on disk will not do: backups set them, and many mounts do not."""
        self._save_uses(self._uses() | dict.fromkeys(map(self._use_key, paths), today()))

    def _use_key(self, path: Path) -> tuple[str, int]:
        return self.project.name_of(path).casefold(), path.stat().st_mtime_ns

    def _uses(self) -> dict[tuple[str, int], date]:
        """The day on which each version of a file was last used."""
        try:
            rows = json.loads((self.project.private_folder() / _USES).read_bytes())
            return {(name, stamp): date.fromisoformat(day) for name, stamp, day in rows}
        except (OSError, ValueError, TypeError):  # every file then counts as new, so none is lost
            return {}

    def _save_uses(self, uses: dict[tuple[str, int], date]) -> None:
        latest = {name: [name, stamp, str(day)] for (name, stamp), day in uses.items()}
        disk.write(self.project.private_folder() / _USES, json.dumps([*latest.values()]).encode())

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
    return Path(real_path(path)) != path or (path.is_file() and path.stat().st_nlink > 1)


def _folded(name: str) -> str:
    """What a name may come to on a disk that ignores case and Unicode form."""
    return unicodedata.normalize("NFKC", name).casefold()


_LINE_END = r"(?:\r\n|\r(?!\n)|(?<!\r)\n)"


class Text:
    """A file as the model sees it: secrets and withheld entries starred out, one for one.

    Edits are matched against that view, so that they can neither probe a secret nor uncover it.
    """

    def __init__(self, project: Project, document: Document) -> None:
        self.project = project
        self.document = document
        self._starts = [0, *accumulate(map(len, document.lines))]
        seen = list(starred(document.text))
        for start, end in self._hidden_spans():
            seen[start:end] = re.sub(r"[^\r\n]", "*", document.text[start:end])
        self.seen = "".join(seen)

    @property
    def lines(self) -> list[str]:
        return [self.seen[start:end].rstrip("\r\n") for start, end in pairwise(self._starts)]

    def line_at(self, offset: int) -> int:
        return self.document.spot(offset, offset).line

    def occurrences(self, piece: str) -> list[tuple[int, int]]:
        """Where `piece` is, overlaps included, whatever the file's line ends."""
        pattern = _LINE_END.join(map(re.escape, re.split(_LINE_END, piece)))
        return [match.span(1) for match in re.finditer(f"(?=({pattern}))", self.seen)]

    def inserted(self, after_line: int, lines: str) -> "Text":
        at = self._starts[after_line]
        opening = "\n" if at and self.seen[at - 1] not in "\r\n" else ""
        return self.replaced(at, at, opening + lines.removesuffix("\n").removesuffix("\r") + "\n")

    def replaced(self, start: int, end: int, piece: str) -> "Text":
        old, piece = self.document, re.sub(_LINE_END, self.document.newline, piece)
        written = old.text[:start] + piece + old.text[end:]
        new = Text(self.project, parse(written, old.name, old.encoding))
        known = self.seen[:start] + piece + self.seen[end:]
        for before, now in zip(known, new.seen, strict=True):
            if now not in (before, "*"):
                raise RefusedError(
                    "This edit would uncover a secret; remove all of its stars at once."
                )
        return new

    def removed_rules(self) -> str:
        """The rules that an agent took out of the file by other means, and that still hold."""
        if not self._served:
            return ""
        serving = self._served.serving
        items = memory_items(serving, [], serving.removed_from([self._served.document.name]))
        if not items:
            return ""
        lead = "These still hold, since no person has approved their removal:"
        return "\n" + Selection(items).after(lead).fit()[0].text

    @cached_property
    def _served(self) -> ServedFile | None:
        """The file as part of the repository that holds the folder, if one does."""
        around = Project.find(self.project.root)
        if not around.repo:
            if self.document.kind is Kind.FREE_FORM:
                return None
            around = self.project
        name = around.name_of(self.project.root / self.document.name)
        return ServedFile(ServingFilter(around), parse(self.document.text, name))

    def _hidden_spans(self) -> Iterator[tuple[int, int]]:
        """Secrets that show only once an entry's lines are joined, and withheld entries."""
        for line, column, end in CheckedFile.alone(self.project, self.document).secrets:
            before = self._starts[line - 1] - 1
            yield before + column, before + end
        if self.document.kind is Kind.FREE_FORM or not self._served:
            return
        file = self._served
        for entry in file.checked.entries:
            is_unsafe = entry.section is Section.NOTES and file.reason_to_withhold(entry)
            if is_unsafe or not file.serving.is_approved(file.document.name, entry):
                yield self._starts[entry.line - 1], self._starts[entry.end]
