"""Runs the commands of one run, and leaves none of their processes behind."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from threading import Event

_CMD_BUILTINS = "call cd chdir copy del dir echo exit for if md mkdir move pushd rd ren set type"
_GRACE_SECONDS = 2
_POLL_SECONDS = 0.02


class StoppedError(Exception):
    """The evaluation is ending, so this run does not count."""


class Shell:
    """What a command leaves running, such as a server, lives until `close`."""

    def __init__(self, folder: Path, env: dict[str, str], timeout: float, stop: Event) -> None:
        self._folder = folder
        self._env = env
        self._timeout = timeout
        self._stop = stop
        self._groups: list[subprocess.Popen[bytes]] = []

    def close(self) -> None:
        for leader in self._groups:
            _end_group(leader)

    def run(self, script: str, output: Path, stdin: Path = Path(os.devnull)) -> int | None:
        """The exit code, or None on a timeout. The script stops at its first failing line."""
        with stdin.open("rb") as source, output.open("ab") as sink:
            process = subprocess.Popen(
                _command(script),
                shell=sys.platform == "win32",
                cwd=self._folder,
                env=self._env,
                stdin=source,
                stdout=sink,
                stderr=sink,
                start_new_session=True,
            )
        self._groups.append(process)
        deadline = time.monotonic() + self._timeout
        while process.poll() is None and time.monotonic() < deadline:
            if self._stop.wait(_POLL_SECONDS):
                raise StoppedError
        code = process.returncode
        if code is None:
            _end_group(process)
        if not _is_running(process):  # the system may give its id to another
            self._groups.pop()
        return code

    def could_not_start(self, script: str, code: int | None) -> bool:
        """Whether the exit code means that the shell could not find or run the command."""
        if sys.platform == "win32":
            return is_missing_in_cmd(script, code, self._folder, self._env.get("PATH", ""))
        return code in (126, 127)


def is_missing_in_cmd(script: str, code: int | None, folder: Path, search_path: str) -> bool:
    """`cmd /c` exits with 1 for a missing program, and says so in the system's language."""
    if code == 9009:  # from inside a batch file
        return True
    first_word = re.match(r'\s*(?:"([^"%]+)"|([^\s"%&|<>()@]+)(?!\S))', script)
    if code != 1 or not first_word:
        return False
    program = first_word[1] or first_word[2]
    if program.lower() in _CMD_BUILTINS.split():
        return False
    places = [folder, *(folder / place for place in search_path.split(os.pathsep))]
    endings = ["", *os.environ.get("PATHEXT", ".exe;.cmd;.bat").split(";")]
    return not any((place / f"{program}{end}").is_file() for place in places for end in endings)


if sys.platform == "win32":

    def _command(script: str) -> str | list[str]:
        return " && ".join(line for line in script.splitlines() if line.strip())

    def _is_running(leader: subprocess.Popen[bytes]) -> bool:
        return leader.poll() is None  # Windows finds a process tree only through its living root

    def _end_group(leader: subprocess.Popen[bytes]) -> None:
        command = ["taskkill", "/T", "/F", "/PID", str(leader.pid)]
        subprocess.run(command, capture_output=True, check=False)
        leader.wait()

else:

    def _command(script: str) -> str | list[str]:
        return ["sh", "-e", "-c", script]

    def _is_running(leader: subprocess.Popen[bytes]) -> bool:
        leader.poll()
        return _signal(leader, 0)

    def _end_group(leader: subprocess.Popen[bytes]) -> None:
        # Asked first, an agent can end the tools that it started in groups of their own.
        _signal(leader, signal.SIGTERM)
        deadline = time.monotonic() + _GRACE_SECONDS
        while _is_running(leader) and time.monotonic() < deadline:
            time.sleep(0.01)
        _signal(leader, signal.SIGKILL)
        leader.wait()

    def _signal(leader: subprocess.Popen[bytes], number: int) -> bool:
        try:
            os.killpg(leader.pid, number)
        except (ProcessLookupError, PermissionError):
            return False
        return True
