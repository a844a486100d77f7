"""What `install` and `tokenizer` set up."""

import difflib
from typing import Any, NamedTuple

from memfile.errors import MemfileError
from memfile.install.plan import Change, Config, Plan, Write
from memfile.report.diff import print_diff
from memfile.report.terminal import say, tell
from memfile.system import disk


class InstallView(NamedTuple):
    plan: Plan
    target: str
    remove: bool
    dry_run: bool

    def as_json(self) -> dict[str, Any]:
        return {
            "target": self.target,
            "remove": self.remove,
            "dry_run": self.dry_run,
            "changes": list(map(self._change_json, self.plan.changes)),
            "notes": self.plan.notes,
        }

    def print_text(self) -> None:
        plan = self.plan
        for change, line in zip(plan.changes, plan.summary(self.dry_run), strict=True):
            say((line, "bold" if self.dry_run else ""))
            if self.dry_run:
                print_diff(plan.describe(change)[1], *_texts(change))
        if not plan.changes and self.remove:
            say(f"Nothing to remove for {self.target}.")
        elif not plan.changes:
            say(f"{self.target} is already installed.")
        for note in plan.notes:
            tell(note)

    def _change_json(self, change: Change) -> dict[str, Any]:
        action, subject = self.plan.describe(change)
        # Only the lines that differ: the rest of a settings file may hold credentials.
        old, new = _texts(change)
        lines = list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=0))[2:]
        return {
            "action": action,
            "subject": subject,
            "added": [line[1:] for line in lines if line.startswith("+")],
            "removed": [line[1:] for line in lines if line.startswith("-")],
        }


def _texts(change: Change) -> tuple[str, str]:
    if isinstance(change, Write):
        return _text(change.old), _text(change.new)
    if isinstance(change, Config):
        return change.old, change.new
    return "", ""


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
