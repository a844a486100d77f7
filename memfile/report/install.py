"""What `install` and `tokenizer` set up."""

import difflib
from itertools import starmap
from typing import Any, NamedTuple

from memfile.errors import MemfileError
from memfile.install.plan import Change, Plan
from memfile.report.terminal import print_diff, say, tell
from memfile.system import disk

_DONE = {
    "create": "Created",
    "update": "Updated",
    "delete": "Deleted",
    "move": "Moved",
    "set": "Set",
    "unset": "Unset",
}


class InstallView(NamedTuple):
    plan: Plan
    target: str
    remove: bool = False
    dry_run: bool = False

    def as_json(self) -> dict[str, Any]:
        return {
            "target": self.target,
            "remove": self.remove,
            "dry_run": self.dry_run,
            "changes": list(starmap(_change_json, self.plan.changes.items())),
            "notes": self.plan.notes,
        }

    def print_text(self) -> None:
        for subject, change in self.plan.changes.items():
            if self.dry_run:
                say((f"Would {change.action} {subject}", "bold"))
                print_diff(subject, _text(change.old), _text(change.new))
            else:
                say(f"{_DONE[change.action]} {subject}")
        if not self.plan.changes and self.remove:
            say(f"Nothing to remove for {self.target}.")
        elif not self.plan.changes:
            say(f"{self.target} is already installed.")
        for note in self.plan.notes:
            tell(note)


def _change_json(subject: str, change: Change) -> dict[str, Any]:
    # Only the lines that differ: the rest of a settings file may hold credentials.
    old, new = _text(change.old).splitlines(), _text(change.new).splitlines()
    lines = list(difflib.unified_diff(old, new, n=0))[2:]
    return {
        "action": change.action,
        "subject": subject,
        "added": [line[1:] for line in lines if line.startswith("+")],
        "removed": [line[1:] for line in lines if line.startswith("-")],
    }


def _text(data: bytes | None) -> str:
    try:
        return disk.decode(data or b"", "")[0]
    except MemfileError:  # a hook may be in any encoding
        return (data or b"").decode(errors="replace")


class VocabularyView(NamedTuple):
    name: str
    changed: bool

    def as_json(self) -> dict[str, Any]:
        return {"name": self.name, "exact": True, "changed": self.changed}

    def print_text(self) -> None:
        state = "is installed" if self.changed else "is already installed"
        say(f"The {self.name} vocabulary {state}: ", ("token counts are exact.", "green"))
