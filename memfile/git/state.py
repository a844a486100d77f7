"""A repository's state in brief, and what has changed since an earlier one.

Lint asks this before it loads anything else, so it does without `Repo`.
"""

import os
import subprocess
from collections.abc import Iterator, Sequence

from memfile.git.environment import STEADY
from memfile.system import inputs

_MOST_COMMITS = 50
_MOST_SEARCHED = 200  # files
_LOCATIONS = ("--show-toplevel", "--absolute-git-dir", "--git-common-dir")
_RAW = ("-r", "--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=none")
_ON_DISK = ("ls-files", "-z", "-t", "-m", "-d", "-o", "--exclude-standard", "--full-name", ":/")
_EDITED = "M"

# For each file that differs from HEAD: git's letter, then whatever tells its versions apart.
Changes = dict[str, list[str]]


class UnknownStateError(Exception):
    """There is no repository or no commit, or git has something to complain of."""


class State:
    """That of the repository around the working directory: its index, or also its files."""

    def __init__(self, staged: bool) -> None:
        self._staged = staged
        commands = [("rev-parse", *_LOCATIONS, "HEAD"), ("diff-index", "--cached", *_RAW, "HEAD")]
        locations, index, *on_disk = _run_together(commands if staged else [*commands, _ON_DISK])
        self.root, self.git_dir, common_dir, self.head = _four_lines(locations)
        self.common_dir = os.path.abspath(common_dir)  # noqa: PTH100
        self.changes: Changes = {}
        for path, letter, version in (*_raw_changes(index), *self._changes_on_disk(*on_disk)):
            self.changes.setdefault(path, []).append(f"{letter} {version}")

    def changed_since(self, head: str, changes: Changes) -> dict[str, bool]:
        """Each file that differs or was committed since, and whether it was only edited."""
        letters = [(path, letter) for path, letter, _ in self._committed_since(head)]
        for path in changes.keys() | self.changes.keys():
            before, after = changes.get(path, []), self.changes.get(path, [])
            if before != after:
                letters += [(path, change[0]) for change in (*before, *after)]
        came_or_went = {path for path, letter in letters if letter != _EDITED}
        return {path: path not in came_or_went for path, _ in letters}

    def has_word(self, paths: Sequence[str], words: Sequence[str]) -> bool:
        """Whether one of the files has one of the words, at HEAD or as it is now."""
        if len(paths) > _MOST_SEARCHED:
            return True
        search = ("grep", "-l", "-w", "-F", "--no-recurse-submodules", "-f", "-")
        pathspecs = [f":(top,literal){path}" for path in paths]
        places = ("HEAD", "--cached") if self._staged else ("HEAD", "--cached", "--untracked")
        commands = [(*search, place, "--", *pathspecs) for place in places]
        return any(_run_together(commands, "\n".join(words), ok=(0, 1)))

    def _changes_on_disk(self, listing: str = "") -> Iterator[tuple[str, str, str]]:
        for item in listing.split("\0")[:-1]:
            tag, path = item[0], item[2:]
            on_disk = f"{self.root}/{path}"
            is_edited = tag == "C" and not os.path.islink(on_disk)  # noqa: PTH114
            yield path, _EDITED if is_edited else tag, inputs.stamp(on_disk)

    def _committed_since(self, head: str) -> Iterator[tuple[str, str, str]]:
        if head == self.head:
            return
        walk = ("rev-list", "--parents", f"--max-count={_MOST_COMMITS}", self.head, f"^{head}")
        [commits] = _run_together([walk])
        rows = [row.split() for row in commits.splitlines()]
        if not rows or rows[-1][1:] != [head] or any(len(row) != 2 for row in rows):
            raise UnknownStateError  # HEAD did not get here in a straight line
        [raw] = _run_together([("diff-tree", "--stdin", "--no-commit-id", *_RAW)], commits)
        yield from _raw_changes(raw)


def _four_lines(output: str) -> list[str]:
    lines = output.split("\n")[:-1]
    if len(lines) != 4:  # a folder's name has a line break
        raise UnknownStateError
    return lines


def _raw_changes(output: str) -> Iterator[tuple[str, str, str]]:
    items = output.split("\0")[:-1]
    for details, path in zip(items[::2], items[1::2], strict=True):
        yield path, details[-1], details


def _run_together(
    commands: Sequence[Sequence[str]], stdin: str = "", ok: tuple[int, ...] = (0,)
) -> list[str]:
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    env = os.environ | STEADY
    try:
        started = [subprocess.Popen(["git", *args], env=env, **pipes) for args in commands]  # type: ignore[call-overload]
    except OSError as error:
        raise UnknownStateError from error
    answers = [process.communicate(os.fsencode(stdin)) for process in started]
    if any(process.returncode not in ok for process in started) or any(e for _, e in answers):
        raise UnknownStateError
    return [os.fsdecode(output) for output, _ in answers]
