"""Lint's last output, which is given again while nothing that it depends on has changed.

It is consulted before the rules are loaded, since loading them takes longer than this does.
"""

import os
import sys
import time
import zlib
from contextlib import suppress

from memfile.git.state import State, UnknownStateError
from memfile.hosts import identity, table
from memfile.system import cache_file, inputs
from memfile.system.inputs import Inputs

_VARIABLES = (
    *("MEMFILE_", "GIT_", "PRE_COMMIT", "GITHUB_ACTIONS", "TIKTOKEN_", "XDG_C", "HOME", "TZ"),
    *("TERM", "TTY_", "COLORTERM", "NO_COLOR", "FORCE_COLOR", "COLUMNS"),
)
# These change from one commit or terminal to the next, and the result does not.
_PASSING = ("_DATE", "GIT_INDEX_FILE", "GIT_EDITOR", "GIT_REFLOG_ACTION", "_SESSION_ID")
_IN_GIT_DIR = ("MERGE_HEAD", "config.worktree", "info/sparse-checkout", "memfile-journal.json")
_IN_COMMON_DIR = ("config", "info/attributes", "info/exclude", "info/grafts", "shallow")
_IN_USERS_FOLDER = ("config", "attributes", "ignore")


class Cache:
    """Raises UnknownStateError where there can be none."""

    def __init__(self, args: list[str]) -> None:
        is_staged = "--staged" in args
        self._state = State(is_staged)
        self._name = "lint-staged" if is_staged else "lint"
        key = [args, *_circumstances(), *map(inputs.signature, self._gits_files())]
        self._key = zlib.crc32(ascii(key).encode())  # a variable may hold a token

    def result(self) -> tuple[str, int] | None:
        """The output and the exit code, if they still hold."""
        saved = cache_file.load(self._state.git_dir, self._name)
        if not saved or saved["key"] != self._key:
            return None
        if any(inputs.signature(path) != known for path, known in saved["disk"].items()):
            return None
        with suppress(UnknownStateError):
            changed = self._state.changed_since(saved["head"], saved["changes"])
            if not changed and saved["head"] == self._state.head:
                return saved["output"], saved["code"]
            if not self._matters(changed, saved["contents"], saved["names"], saved["words"]):
                return saved["output"], saved["code"]
        return None

    def save(self, output: str, code: int, read: Inputs) -> None:
        saved = {
            "key": self._key,
            "head": self._state.head,
            "changes": self._state.changes,
            "disk": read.disk,
            "contents": [*read.contents, "/.gitattributes\0", "/.gitignore\0"],
            "names": list(read.names),
            "words": list(read.words),
            "output": output,
            "code": code,
        }
        if read.are_complete:
            cache_file.save(self._state.git_dir, self._name, saved)

    def _matters(
        self, changed: dict[str, bool], contents: list[str], names: list[str], words: list[str]
    ) -> bool:
        every_path = inputs.listing(changed)
        if any(fragment in every_path for fragment in contents):
            return True
        came_or_went = [path for path, is_edited in changed.items() if not is_edited]
        places = inputs.listing(came_or_went)
        places += "".join({inputs.directly_in(path.rpartition("/")[0]) for path in came_or_went})
        if came_or_went and any(fragment in places for fragment in names):
            return True
        return bool(words and changed) and self._state.has_word(list(changed), words)

    def _gits_files(self) -> list[str]:
        home = os.path.expanduser("~")  # noqa: PTH111
        config = os.environ.get("XDG_CONFIG_HOME") or f"{home}/.config"
        return [
            *(f"{self._state.git_dir}/{name}" for name in _IN_GIT_DIR),
            *(f"{self._state.common_dir}/{name}" for name in _IN_COMMON_DIR),
            *(f"{config}/git/{name}" for name in _IN_USERS_FOLDER),
            os.environ.get("GIT_CONFIG_GLOBAL") or f"{home}/.gitconfig",
        ]


def _circumstances() -> list[object]:
    """Everything outside the files that bears on the findings, or on how they are printed."""
    names = [n for n in os.environ if n.startswith(_VARIABLES) and not n.endswith(_PASSING)]
    return [
        os.getcwd(),  # noqa: PTH109
        time.strftime("%Y-%m-%d"),
        {name: os.environ[name] for name in sorted(names)},
        identity.caller(),
        [host.user_path() for host in table.HOSTS.values()],
        sys.stdout.encoding,
        [os.get_terminal_size(number) if os.isatty(number) else None for number in range(3)],
    ]
