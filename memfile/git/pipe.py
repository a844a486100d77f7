"""A git command that stays running, so that many questions cost one process."""

import os
import subprocess
import weakref
from contextlib import suppress

from memfile.git.repo import Repo


class Pipe:
    """It starts with the first question, and again after one that made git give up."""

    def __init__(self, repo: Repo, *args: str) -> None:
        self._repo = repo
        self._args = args
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, question: str, end: bytes = b"\n", times: int = 1) -> bytes | None:
        """The answer, which is complete once it holds `end` so many times; None if git gave up."""
        process = self._process = self._process or self._start()
        assert process.stdin and process.stdout
        with suppress(OSError):  # it has ended already, which the read will show
            process.stdin.write(os.fsencode(question))
        answer = b""
        while answer.count(end) < times:
            if not (more := process.stdout.read(2**20)):
                self._process = None
                return None
            answer += more
        return answer

    def _start(self) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            ["git", *self._args],
            bufsize=0,
            cwd=self._repo.root,
            env=self._repo.env | {"GIT_FLUSH": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        weakref.finalize(self, process.communicate)
        return process
