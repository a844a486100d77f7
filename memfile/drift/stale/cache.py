"""What one check of a file learned that spares the next one work. It can be deleted at any time.

It holds commit ids, digests and paths, and no text. Whether a claim holds today is never taken
from it: it only says what was untrue at a commit, and where to look first.
"""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from memfile.git.repo import Repo
from memfile.tokens.vocabulary import cache_dir

_MOST_ENTRIES = 20_000


class Cache:
    def __init__(self, repo: Repo, document: str) -> None:
        name = hashlib.sha256(os.fsencode(f"{repo.git_dir}\0{document}")).hexdigest()[:32]
        self._path = cache_dir() / "stale" / f"{name}.json"
        self._stamp = Path(__file__).stat().st_mtime_ns  # another release may judge otherwise
        self._saved = ""
        self.blamed_at = ""  # the commit at which `blame` was taken
        self.blamed_path = ""
        self.blame: dict[int, tuple[str, int]] = {}  # each line's commit and its time
        self.examples: set[str] = set()  # claims that were untrue when they were written
        self.witnesses: dict[str, str] = {}  # for a claim, the file that last bore it out
        with suppress(OSError, ValueError, TypeError, KeyError):
            self._load()

    def _load(self) -> None:
        self._saved = self._path.read_text(encoding="ascii")
        stored = json.loads(self._saved)
        size = len(stored["examples"]) + len(stored["witnesses"])
        if stored["stamp"] != self._stamp or size > _MOST_ENTRIES:
            return
        self.blame = {int(line): (str(commit), int(time)) for line, commit, time in stored["blame"]}
        self.blamed_at = bytes.fromhex(stored["blamed_at"]).hex()
        self.blamed_path = str(stored["blamed_path"])
        self.examples = set(stored["examples"])
        self.witnesses = dict(stored["witnesses"])

    def save(self) -> None:
        if not (self.blame or self.witnesses):
            return
        stored = {
            "stamp": self._stamp,
            "blamed_at": self.blamed_at,
            "blamed_path": self.blamed_path,
            "blame": [(line, *writing) for line, writing in self.blame.items()],
            "examples": sorted(self.examples),
            "witnesses": self.witnesses,
        }
        text = json.dumps(stored)
        if text != self._saved:
            with suppress(OSError):  # a torn or missing file only costs time
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._path.write_text(text, encoding="ascii")
            self._saved = text
