"""A host's own memory folder, for a project that has nothing else."""

import json
import re
from pathlib import Path

from support import Folder

INDEX = "- [Invoices](invoices.md) — when they go out\n- [Warehouse](warehouse.md) — its hours\n"
INVOICES = "---\nname: invoices\ntype: project\n---\n\nInvoices go out on Mondays.\n"
WAREHOUSE = "# Warehouse\n\n- It closes at six.\n- Vans load at dock four.\n"
FILES = {"MEMORY.md": INDEX, "invoices.md": INVOICES, "warehouse.md": WAREHOUSE}


class OwnMemory(Folder):
    def __init__(self, project, path=None):
        key = re.sub(r"[^A-Za-z0-9]", "-", str(project.path))
        super().__init__(path or Path.home() / ".claude/projects" / key / "memory")
        self.project = project
        for name, text in FILES.items():
            self.write(name, text)

    def files(self):
        return {path.name: self.read(path.name) for path in self.path.iterdir()}

    def edit(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new))

    def lose_invoices(self):
        (self.path / "invoices.md").unlink()
        self.edit("MEMORY.md", INDEX.splitlines(keepends=True)[0], "")

    def review(self, *options, **env):
        return self.project.run("review", "--personal", *options, **env)

    def restore(self, *options, **env):
        return self.project.run("restore", "--personal", *options, **env)

    def changes(self):
        return self.review("--format", "json").json["changes"]

    def pending(self):
        """Each change as `file: old -> new`."""
        return sorted(f"{Path(c['path']).name}: {c['old']} -> {c['new']}" for c in self.changes())

    def approve(self):
        assert self.review(*(f"--approve={change['id']}" for change in self.changes())).code == 0
        return self

    def hook(self, event, host="claude"):
        payload = {"session_id": "s", "cwd": str(self.project.path), "hook_event_name": event}
        return self.project.run("hook", host, stdin=json.dumps(payload))


def history_files():
    """The scratch home has them wherever the platform keeps a user's data."""
    return list(Path.home().rglob("memfile/personal/*/*"))


def history_text():
    assert history_files()
    return "".join(path.read_text("utf-8") for path in history_files())
