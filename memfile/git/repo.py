"""A repository, and the quick reads that lint needs from it."""

import os
import re
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memfile.errors import MemfileError
from memfile.git.environment import LOCATION_VARIABLES, PATH_VARIABLES, STEADY
from memfile.git.pipe import Pipe
from memfile.system.disk import MAX_BYTES

if TYPE_CHECKING:
    from memfile.git.filters import Filters

_NO_FETCH = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}  # in a partial clone
NO_HOOKS = ("-c", "core.hooksPath=/dev/null")
LOCK_SECONDS = 3  # an editor's `git status` holds the index for less
# Settings of the user's that would change what `git log` and `git diff` print.
PLAIN_OUTPUT = ("--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", "--no-abbrev")
PLAIN_LOG = (*PLAIN_OUTPUT, "--no-show-signature", "--no-notes", "--encoding=UTF-8", "--root")

_OPERATION_FILES = {"MERGE_HEAD": "merge", "rebase-merge": "rebase", "rebase-apply": "rebase"}
_OPERATION_REFS = {"CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}
_SUBMODULE = b"160000"
_MOST_KEPT = 200  # files
_LARGEST_KEPT = 2**16  # bytes


class GitError(MemfileError):
    """Git could not answer. That is never the same as an empty answer."""

    def __init__(self, command: str, stderr: str | bytes) -> None:
        lines = os.fsdecode(stderr).strip().splitlines() or ["it gave no reason"]
        failed_fetches = [line for line in lines if "from promisor remote" in line]
        errors = [line for line in lines if line.startswith(("fatal:", "error:"))]
        cause = (failed_fetches or errors or lines)[0]
        self.cause = cause.split(": ", 1)[-1].rstrip(".")
        super().__init__(f"git {command} failed: {self.cause}.")


class UnreadableError(GitError):
    """Git lists a file, and cannot give its content."""

    def __init__(self, path: str, commit: str | None, cause: str = "") -> None:
        self.cause = cause or "this clone lacks it, and git could not fetch it"
        version = f"{path} as of {commit[:10]}" if commit else f"Git's copy of {path}"
        MemfileError.__init__(self, f"{version} cannot be read: {self.cause}.")


@contextmanager
def ignoring_bad_content() -> Iterator[None]:
    """Like `suppress(MemfileError)`, but git's failure to give the content is still raised."""
    try:
        yield
    except GitError:
        raise
    except MemfileError:
        pass


class GitObject(NamedTuple):
    id: str
    kind: str
    data: bytes

    def entry(self, name: str) -> tuple[bytes, str] | None:
        """The mode and id of what a tree has under this name."""
        if self.kind != "tree" or os.fsencode(f" {name}\0") not in self.data:
            return None
        row = rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(self.id) // 2)
        for mode, listed, object_id in re.findall(row, self.data):
            if listed == os.fsencode(name):
                return mode, object_id.hex()
        return None


class CommittedFile(NamedTuple):
    """A file as one commit left it. `blob` is None where the commit deleted it."""

    commit: str
    day: date
    path: str
    blob: str | None


def names(output: bytes) -> list[str]:
    """The items of git's NUL-separated output."""
    return os.fsdecode(output).split("\0")[:-1]


class Repo:
    def __init__(self, root: Path, git_dir: Path, common_dir: Path, env: dict[str, str]) -> None:
        self.root = root
        self.git_dir = git_dir
        self.common_dir = common_dir
        self.env = env
        self.uses_cache = True
        self._versions: dict[tuple[str, str], list[CommittedFile]] = {}
        self._at_head: dict[str, GitObject] = {}  # lint reads each file there twice

    @classmethod
    def discover(cls, start: Path) -> "Repo | None":
        """The repository whose work tree holds the folder `start`."""
        env = os.environ | STEADY
        if "GIT_DIR" in env or "GIT_INDEX_FILE" in env:
            here = cls._ask(Path.cwd(), env)
            if here and start.is_relative_to(here.root):
                return here._anchored()
            env = {name: value for name, value in env.items() if name not in LOCATION_VARIABLES}
        return cls._ask(start, env)

    @classmethod
    def _ask(cls, folder: Path, env: dict[str, str]) -> "Repo | None":
        command = ["git", "rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir"]
        try:
            done = subprocess.run(command, cwd=folder, env=env, capture_output=True, check=False)
        except FileNotFoundError:  # git is not installed
            return None
        if done.returncode == 0:
            paths = [(folder / os.fsdecode(line)).resolve() for line in done.stdout.splitlines()]
            root, git_dir, common_dir = paths
            return cls(root, git_dir, common_dir, env)
        if b"not a git repository" in done.stderr or b"in a work tree" in done.stderr:
            return None
        raise GitError("rev-parse", done.stderr)

    def _anchored(self) -> "Repo":
        """The same with absolute paths in its environment, as its commands run at the root."""
        given = {name: path for name, path in self.locations.items() if name in self.env}
        return Repo(self.root, self.git_dir, self.common_dir, self.env | given)

    @property
    def locations(self) -> dict[str, str]:
        """The values that git's location variables have, or would have, for this repository."""
        index = self.root / self.env.get("GIT_INDEX_FILE", self.git_dir / "index")
        paths = (self.git_dir, self.root, index, self.common_dir)
        return dict(zip(PATH_VARIABLES, map(str, paths), strict=True))

    def reopened(self) -> "Repo":
        """The same repository, with nothing remembered about it."""
        return Repo(self.root, self.git_dir, self.common_dir, self.env)

    def offline(self) -> "Repo":
        """The same repository, in which git fetches nothing that a partial clone lacks."""
        return Repo(self.root, self.git_dir, self.common_dir, self.env | _NO_FETCH)

    def with_index(self, path: Path) -> "Repo":
        env = self.env | {"GIT_INDEX_FILE": str(path)}
        return Repo(self.root, self.git_dir, self.common_dir, env)

    @property
    def journal_path(self) -> Path:
        """The file that exists while a transaction is under way, or after it was interrupted."""
        return self.git_dir / "memfile-journal.json"

    def attempt(self, *args: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """Run git, for a caller that needs its exit code or its warnings."""
        return subprocess.run(
            ["git", *args],
            cwd=self.root,
            env=self.env,
            input=stdin,
            capture_output=True,
            check=False,
        )

    def run(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
        """Git's output. An exit code outside `ok` raises GitError."""
        done = self.attempt(*args, stdin=stdin)
        if done.returncode == -signal.SIGINT:  # only the main thread is told of Ctrl-C
            raise KeyboardInterrupt
        if done.returncode not in ok:
            raise GitError(args[0], done.stderr)
        return done.stdout

    def write_index(self, *args: str, stdin: bytes = b"") -> bytes:
        """Run a command that locks the index, without hooks. Waits briefly for another's lock."""
        deadline = time.monotonic() + LOCK_SECONDS
        while True:
            done = self.attempt(*NO_HOOKS, *args, stdin=stdin)
            if done.returncode == 0:
                return done.stdout
            if b".lock': File exists" not in done.stderr or time.monotonic() > deadline:
                raise GitError(args[0], done.stderr)
            time.sleep(0.1)

    def config(self, key: str, *options: str) -> str:
        return os.fsdecode(self.run("config", *options, "--get", key, ok=(0, 1))).strip()

    @cached_property
    def filters(self) -> "Filters":
        from memfile.git.filters import Filters

        return Filters(self)

    @cached_property
    def null_id(self) -> str:
        """The id that stands for no object; its length depends on the repository's hash."""
        return "0" * len(self.head or self.run("hash-object", "--stdin").strip())

    @cached_property
    def _objects(self) -> Pipe:
        return Pipe(self, "cat-file", "--batch")

    def object(self, spec: str) -> GitObject | None:
        """The object that `spec` names, such as `HEAD:MEMORY.md`, to one byte past the limit.

        A file that a commit has, and whose blob cannot be had, raises UnreadableError.
        """
        commit, _, path = spec.partition(":")
        found = self._at_head.get(spec) or self._read_object(spec)
        if not found and commit and path and self.file_id(commit, path):
            raise UnreadableError(path, commit)
        if found and path and commit == self.head and len(found.data) <= _LARGEST_KEPT:
            if len(self._at_head) >= _MOST_KEPT:
                self._at_head.clear()
            self._at_head[spec] = found
        return found

    def _read_object(self, spec: str) -> GitObject | None:
        if "\n" in spec or "\0" in spec:
            return None
        header = self._objects.ask_line(f"{spec}\n") or self._objects.ask_line(f"{spec}\n")
        if not header:
            # Git gives up on a blob that it cannot fetch, and on `@{upstream}` where there is
            # none. If it cannot answer an empty question either, the fault is not in the spec.
            if not self._objects.ask_line("\n"):
                raise GitError("cat-file", self.attempt("cat-file", "--batch").stderr)
            return None
        if not header.split()[-1].isdigit():
            return None
        object_id, kind, size = header.decode().split()
        data = self._objects.read(int(size) + 1, keep=min(int(size), MAX_BYTES + 1))
        if data is None:
            raise GitError("cat-file", f"it stopped in the middle of {spec}")
        return GitObject(object_id, kind, data)

    def file_id(self, commit: str, path: str) -> str | None:
        """The id of a file or folder in a commit. Its blob is not read, and so not fetched."""
        folder, _, name = path.rpartition("/")
        tree = self.object(f"{commit}:{folder}") if folder else self._root_tree(commit)
        entry = tree.entry(name) if tree else None
        return entry[1] if entry and entry[0] != _SUBMODULE else None

    def _root_tree(self, commit: str) -> GitObject | None:
        tree = self._read_object(f"{commit}^{{tree}}")
        if not tree and self.commit_id(commit):
            raise UnreadableError("The list of files", commit)
        return tree

    def blob(self, spec: str) -> bytes | None:
        """A blob as git stores it. `file` undoes LFS and other filters."""
        found = self.object(spec)
        return found.data if found and found.kind == "blob" else None

    def file(self, commit: str, path: str) -> bytes | None:
        """A file's content in a commit; None if the commit has no such file."""
        found = self.object(f"{commit}:{path}")
        if not found or found.kind != "blob":
            return None
        return self.filters.content(found, path, commit)

    def listed_file(self, blob: str, path: str, commit: str | None = None) -> bytes:
        """The content of `blob`, which `commit` or else the index lists as `path`."""
        found = self.object(blob)
        if not found:
            raise UnreadableError(path, commit)
        return self.filters.content(found, path, commit)

    def commit_id(self, ref: str) -> str | None:
        found = self.object(f"{ref}^{{commit}}")
        return found.id if found else None

    @cached_property
    def head(self) -> str | None:
        """None before the first commit."""
        return self.commit_id("HEAD")

    @property
    def parents(self) -> list[str]:
        """The parents that the next commit will have: several during a merge."""
        merging = self.git_dir / "MERGE_HEAD"
        others = merging.read_text().split() if merging.exists() else []
        return [self.head, *others] if self.head else []

    @property
    def operation(self) -> str | None:
        """The merge, rebase or the like that is under way."""
        for name, operation in (_OPERATION_FILES | _OPERATION_REFS).items():
            if (self.git_dir / name).exists():
                return operation
        if (self.common_dir / "reftable").is_dir():  # then refs are not files
            for name, operation in _OPERATION_REFS.items():
                if self.commit_id(name):
                    return operation
        return None

    @cached_property
    def shallow(self) -> frozenset[str]:
        """The commits at which a shallow clone's history is cut off."""
        boundary = self.common_dir / "shallow"
        return frozenset(boundary.read_text().split() if boundary.exists() else ())

    @cached_property
    def is_partial(self) -> bool:
        return any(self.common_dir.glob("objects/pack/*.promisor"))

    def versions(self, path: str, until: str = "HEAD") -> list[CommittedFile]:
        """The committed versions of a file, newest first, followed through renames."""
        if (path, until) not in self._versions:
            self._versions[path, until] = self._log(path, until, "--follow")
        return self._versions[path, until]

    def versions_in(self, folder: str, until: str = "HEAD") -> list[CommittedFile]:
        """The committed versions of all the files in a folder, newest first."""
        return self._log(folder, until, "--no-follow", "--no-renames")

    def content(self, version: CommittedFile) -> bytes:
        if not version.blob:
            return b""
        return self.listed_file(version.blob, version.path, version.commit)

    def _log(self, path: str, until: str, *options: str) -> list[CommittedFile]:
        layout = ("--raw", "-z", "--topo-order", "--format=%x01%H %as", *PLAIN_LOG)
        if not self.head:
            return []
        output = self.run("log", *options, *layout, until, "--", f":(literal){path}")
        records = os.fsdecode(output).split("\x01")[1:]
        return [version for record in records for version in _versions_in(record)]

    @cached_property
    def staged_renames(self) -> dict[str, str]:
        """New path to old, for what the index renames."""
        options = ("--cached", "-M", "--diff-filter=R", "--name-status", "-z", *PLAIN_OUTPUT)
        items = names(self.run("diff", *options))
        return dict(zip(items[2::3], items[1::3], strict=True))


def _versions_in(record: str) -> Iterator[CommittedFile]:
    """The files in one commit's part of `git log --raw -z`."""
    heading, *rest = record.rstrip("\0\n").split("\0")
    commit, day = heading.split()
    items = iter(rest)
    for change in items:
        *_, blob, status = change.split()
        path = next(items)
        if status[0] in "RC":  # that was the old name
            path = next(items)
        is_deleted = not blob.strip("0")
        yield CommittedFile(commit, date.fromisoformat(day), path, None if is_deleted else blob)
