"""A repository, and the quick reads that lint needs from it."""

import os
import subprocess
import weakref
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memfile.errors import MemfileError
from memfile.system.disk import MAX_BYTES

# Git sets these for a hook. They describe the hook's repository, and no other.
LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
STEADY = {"LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0"} | {
    f"GIT_{kind}_PATHSPECS": "0" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")
}
# Settings of the user's that would change what `git log` and `git diff` print.
PLAIN_OUTPUT = ("--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", "--no-abbrev")
PLAIN_LOG = (*PLAIN_OUTPUT, "--no-show-signature", "--no-notes", "--encoding=UTF-8", "--root")

_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class GitError(MemfileError):
    def __init__(self, command: str, stderr: str) -> None:
        lines = stderr.strip().splitlines() or ["it gave no reason"]
        cause = next((line for line in lines if line.startswith(("fatal:", "error:"))), lines[0])
        super().__init__(f"git {command} failed: {cause.split(': ', 1)[-1].rstrip('.')}.")


class GitObject(NamedTuple):
    id: str
    kind: str
    data: bytes


class Version(NamedTuple):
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
        self._versions: dict[tuple[str, str], list[Version]] = {}

    @classmethod
    def discover(cls, start: Path) -> "Repo | None":
        """The repository whose work tree holds the folder `start`."""
        env = os.environ | STEADY
        if "GIT_DIR" in env or "GIT_INDEX_FILE" in env:
            here = cls._ask(Path.cwd(), env)
            if here and start.is_relative_to(here.root):
                return here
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
            root, git_dir, common = (
                (folder / os.fsdecode(p)).resolve() for p in done.stdout.splitlines()
            )
            return cls(root, git_dir, common, env)
        if b"not a git repository" in done.stderr or b"in a work tree" in done.stderr:
            return None
        raise GitError("rev-parse", os.fsdecode(done.stderr))

    def run(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
        """Git's output. An exit code outside `ok` raises GitError."""
        done = subprocess.run(
            ["git", *args],
            cwd=self.root,
            env=self.env,
            input=stdin,
            capture_output=True,
            check=False,
        )
        if done.returncode not in ok:
            raise GitError(args[0], os.fsdecode(done.stderr))
        return done.stdout

    def config(self, key: str, *options: str) -> str:
        return os.fsdecode(self.run("config", *options, "--get", key, ok=(0, 1))).strip()

    @cached_property
    def _reader(self) -> subprocess.Popen[bytes]:
        """One process serves every read of an object, however many there are."""
        process = subprocess.Popen(
            ["git", "cat-file", "--batch"],
            cwd=self.root,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        weakref.finalize(self, _stop, process)
        return process

    def object(self, spec: str) -> GitObject | None:
        """The object that `spec` names, such as `HEAD:MEMORY.md`, to one byte past the limit."""
        if "\n" in spec or "\0" in spec:
            return None
        requests, answers = self._reader.stdin, self._reader.stdout
        assert requests and answers
        requests.write(os.fsencode(spec) + b"\n")
        requests.flush()
        header = answers.readline().split()
        if not header:  # git gives up on some specs, such as `@{upstream}` where there is none
            del self._reader
            return None
        if not header[-1].isdigit():
            return None
        size = int(header[2])
        data = answers.read(min(size, MAX_BYTES + 1))
        left = size - len(data) + 1
        while left and (skipped := answers.read(min(left, 2**20))):
            left -= len(skipped)
        return GitObject(header[0].decode(), header[1].decode(), data)

    def blob(self, spec: str) -> bytes | None:
        found = self.object(spec)
        return found.data if found and found.kind == "blob" else None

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
        return next(
            (op for file, op in _OPERATIONS.items() if (self.git_dir / file).exists()), None
        )

    @cached_property
    def shallow(self) -> frozenset[str]:
        """The commits at which a shallow clone's history is cut off."""
        boundary = self.common_dir / "shallow"
        return frozenset(boundary.read_text().split() if boundary.exists() else ())

    def versions(self, path: str, until: str = "HEAD") -> list[Version]:
        """The committed versions of a file, newest first, followed through renames."""
        if (path, until) not in self._versions:
            self._versions[path, until] = self._log(path, until, "--follow")
        return self._versions[path, until]

    def versions_in(self, folder: str, until: str = "HEAD") -> list[Version]:
        """The committed versions of all the files in a folder, newest first."""
        return self._log(folder, until, "--no-follow", "--no-renames")

    def content(self, version: Version) -> bytes:
        return (self.blob(version.blob) if version.blob else None) or b""

    def _log(self, path: str, until: str, *options: str) -> list[Version]:
        layout = ("--raw", "-z", "--topo-order", "--format=%x01%H %as", *PLAIN_LOG)
        output = self.head and self.run("log", *options, *layout, until, "--", f":(literal){path}")
        found = []
        for record in os.fsdecode(output or b"").split("\x01")[1:]:
            heading, *rest = record.rstrip("\0\n").split("\0")
            commit, day, items = (
                heading.split()[0],
                date.fromisoformat(heading.split()[1]),
                iter(rest),
            )
            for change in items:
                *_, blob, status = change.split()
                name = [next(items) for _ in range(2 if status[0] in "RC" else 1)][-1]
                found.append(Version(commit, day, name, blob if blob.strip("0") else None))
        return found

    @cached_property
    def staged_renames(self) -> dict[str, str]:
        """New path to old, for what the index renames."""
        options = ("--cached", "-M", "--diff-filter=R", "--name-status", "-z", *PLAIN_OUTPUT)
        items = names(self.run("diff", *options))
        return dict(zip(items[2::3], items[1::3], strict=True))


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.communicate()
