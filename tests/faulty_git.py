"""A `git` on the PATH that runs the real one, and goes wrong at a chosen call."""

import os
import shutil
from pathlib import Path

from abilities import needs_sh, require

# Commands that stay running overlap with later ones, so a call's number is claimed with a file
# that only one of them can create.
_SCRIPT = """#!/bin/sh
set -C
n=1
while [ -e "{calls}/$n" ] || ! echo "$*" 2>/dev/null >"{calls}/$n"; do n=$((n + 1)); done
case "$n $*" in $FAULT_AT) ;; *) exec "{git}" "$@" ;; esac
case $FAULT in
    fail) echo "fatal: injected failure" >&2; exit 128 ;;
    fail-after) "{git}" "$@"; echo "fatal: injected failure" >&2; exit 128 ;;
    kill) kill -9 $PPID; exit 1 ;;
    kill-after) "{git}" "$@"; kill -9 $PPID; exit 1 ;;
    *) eval "$FAULT"; exec "{git}" "$@" ;;
esac
"""


class FaultyGit:
    def __init__(self, folder):
        require(needs_sh)
        self._folder = Path(folder)
        self._calls = self._folder / "calls"
        self._calls.mkdir(parents=True)
        script = self._folder / "git"
        script.write_text(_SCRIPT.format(calls=self._calls, git=shutil.which("git")))
        script.chmod(0o755)

    def env(self, fault="", at=0):
        """Variables for one run. `at` is a call's number from 1, or a word of its command.

        `fault` is fail, fail-after, kill, kill-after, or a shell command to run first.
        """
        for call in self._calls.iterdir():
            call.unlink()
        return {
            "PATH": f"{self._folder}{os.pathsep}{os.environ['PATH']}",
            "FAULT": fault,
            "FAULT_AT": f"{at} *" if isinstance(at, int) else f"* {at} *",
        }

    def calls(self):
        """The last run's commands, in order."""
        files = sorted(self._calls.iterdir(), key=lambda file: int(file.name))
        return [file.read_text("utf-8").strip() for file in files]
