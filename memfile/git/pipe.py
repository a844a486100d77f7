"""A git command that stays running, so that many questions cost one process."""

import os
import subprocess
import weakref
from contextlib import suppress
from io import BufferedReader
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from memfile.git.repo import Repo


class Pipe:
    """It starts with the first question, and again after one that made git give up."""

    def __init__(self, repo: "Repo", *args: str) -> None:
        self._command = ["git", *args]
        self._folder = repo.root
        self._env = repo.env | {"GIT_FLUSH": "1"}
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, question: str, end: bytes = b"\n", times: int = 1) -> bytes | None:
        """The answer, which is complete once it holds `end` so many times; None if git gave up."""
        self._send(question)
        answer = b""
        while answer.count(end) < times:
            more = self._answers.read1(2**20)
            if not more:
                self._process = None
                return None
            answer += more
        return answer

    def ask_line(self, question: str) -> bytes | None:
        """The answer's first line; None if git gave up. `read` gives the rest."""
        self._send(question)
        line = self._answers.readline()
        if not line:
            self._process = None
        return line or None

    def read(self, size: int, keep: int) -> bytes | None:
        """The first `keep` of the next `size` bytes; None if git gave up before their end."""
        data = self._answers.read(min(size, keep))
        left = size - len(data)
        while left:
            skipped = self._answers.read(min(left, 2**20))
            if not skipped:
                self._process = None
                return None
            left -= len(skipped)
        return data

    @property
    def _answers(self) -> BufferedReader:
        assert self._process
        return cast(BufferedReader, self._process.stdout)

    def _send(self, question: str) -> None:
        if not self._process:
            self._process = self._start()
        assert self._process.stdin
        with suppress(OSError):  # it has ended already, which the read will show
            self._process.stdin.write(os.fsencode(question))
            self._process.stdin.flush()

    def _start(self) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            self._command,
            cwd=self._folder,
            env=self._env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        weakref.finalize(self, _stop, process)
        return process


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.communicate()
