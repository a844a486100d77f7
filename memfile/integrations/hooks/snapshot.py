"""A file as it was at some moment, kept without a copy of it.

Each line is kept as a hash, and is found again in HEAD or in the file as it is later. Only a line
that is in neither is lost, unless the file is one whose uncommitted lines may be kept.
"""

import hashlib
from contextlib import suppress
from typing import NamedTuple

from memfile.display import holds_secret
from memfile.document import Section
from memfile.git.repo import GitError
from memfile.hosts.table import is_markdown
from memfile.project import Project

_HEADINGS = "\n".join(["", *(f"## {section}" for section in Section), ""]).encode()


class Snapshot(NamedTuple):
    name: str
    head: str | None
    hashes: list[str]
    uncommitted: str = ""  # as Latin-1

    @classmethod
    def take(cls, project: Project, name: str, keep_lines: bool = False) -> "Snapshot":
        """With `keep_lines`, uncommitted ones are kept if git would take them, and it is safe."""
        data = project.read(name) or b""
        lines = data.splitlines(keepends=True)
        head = project.repo.head if project.repo else None
        snapshot = cls(name, head, list(map(_hash, lines)))
        if not (keep_lines and project.tree.has(name)):
            return snapshot
        known = _by_hash(snapshot._committed(project))
        uncommitted = b"".join(line for line in lines if _hash(line) not in known)
        if uncommitted and holds_secret(data.replace(b"\0", b"").decode(errors="replace")):
            return snapshot
        return snapshot._replace(uncommitted=uncommitted.decode("latin-1"))

    def matches(self, data: bytes | None) -> bool:
        return self.hashes == list(map(_hash, (data or b"").splitlines(keepends=True)))

    def content(self, project: Project, later: bytes | None, exact: bool = False) -> bytes | None:
        """The file as it was. A line that is lost gets a stand-in; if `exact`, it gives None."""
        kept = self.uncommitted.encode("latin-1")
        known = _by_hash(_HEADINGS, self._committed(project), kept, later or b"")
        if exact and not known.keys() >= set(self.hashes):
            return None
        opening = b"-" if is_markdown(self.name) else b"#"
        lines = []
        for number, line in enumerate(self.hashes, start=1):
            lines.append(known.get(line, b"%s (what line %d said)\n" % (opening, number)))
        return b"".join(lines) or None

    def _committed(self, project: Project) -> bytes:
        target = project.tree.follow(self.name)
        if project.repo and self.head and target:
            with suppress(GitError):
                return project.repo.file(self.head, target) or b""
        return b""


def _by_hash(*contents: bytes) -> dict[str, bytes]:
    """Each line with any ending, which git or an editor may have changed."""
    known = {}
    for content in contents:
        for line in content.splitlines():
            for ending in (b"", b"\n", b"\r", b"\r\n"):
                known[_hash(line + ending)] = line + ending
    return known


def _hash(line: bytes) -> str:
    return hashlib.blake2b(line, digest_size=6).hexdigest()
