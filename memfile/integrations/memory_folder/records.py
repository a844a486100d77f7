"""What is kept about the folder, out of the model's reach: a log, and when files were used."""

import json
from datetime import UTC, date, datetime
from pathlib import Path

from memfile.display import masked
from memfile.project import Project
from memfile.system import disk
from memfile.system.clock import today

_LOG = "writes.jsonl"
_USES = "uses.json"


def log(project: Project, command: str, **details: object) -> None:
    """Append a line to the log. A file's content never goes there."""
    time = datetime.now(UTC).isoformat(timespec="seconds")
    record = masked({"version": 1, "time": time, "command": command, **details})
    with (project.private_folder() / _LOG).open("a", encoding="ascii") as file:
        file.write(json.dumps(record) + "\n")


class Uses:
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
