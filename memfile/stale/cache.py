"""What one check of a file learned that spares the next one work. It can be deleted at any time.

It holds commit ids, digests and paths, and no text. Whether a claim holds today is never taken
from it: it only says what was untrue at a commit, and where to look first.
"""

import hashlib
import os
from pathlib import Path

from memfile.system import cache_file

_MOST_ENTRIES = 20_000


class Cache:
    """With no `git_dir`, nothing is read or kept."""

    def __init__(self, git_dir: Path | None, document: str) -> None:
        self._git_dir = git_dir
        self.is_kept = git_dir is not None
        self._name = f"stale-{hashlib.sha256(os.fsencode(document)).hexdigest()[:32]}"
        self.blamed_at = ""  # the commit at which `blame` was taken
        self.blamed_path = ""
        self.blame: dict[int, tuple[str, int]] = {}  # each line's commit and its time
        self.examples: set[str] = set()  # claims that were untrue when they were written
        self.witnesses: dict[str, str] = {}  # for a claim, the file that last bore it out
        self._saved = stored = cache_file.load(git_dir, self._name) if git_dir else None
        if stored and len(stored["examples"]) + len(stored["witnesses"]) <= _MOST_ENTRIES:
            self.blamed_at, self.blamed_path = stored["blamed_at"], stored["blamed_path"]
            self.blame = {line: (commit, time) for line, commit, time in stored["blame"]}
            self.examples = set(stored["examples"])
            self.witnesses = dict(stored["witnesses"])

    def save(self) -> None:
        stored = {
            "blamed_at": self.blamed_at,
            "blamed_path": self.blamed_path,
            "blame": [[line, *writing] for line, writing in self.blame.items()],
            "examples": sorted(self.examples),
            "witnesses": dict(self.witnesses),
        }
        if self._git_dir and (self.blame or self.witnesses) and stored != self._saved:
            cache_file.save(self._git_dir, self._name, stored)
            self._saved = stored
