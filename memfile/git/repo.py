"""A repository: finding it, its state, and its files at any commit."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from memfile.errors import MemfileError
from memfile.git import log
from memfile.git.objects import Filters, GitObject, Objects
from memfile.git.process import Git, Pipe, UnreadableError
from memfile.git.process import GitError as GitError
from memfile.git.process import names as names

LINK = "120000"
SUBMODULE = "160000"
# Git sets these for a hook. They describe the hook's repository, and no other.
LOCATION_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
)

_SAME_FOR_EVERY_USER = {
    "LC_ALL": "C",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "0",
    "GIT_GLOB_PATHSPECS": "0",
    "GIT_NOGLOB_PATHSPECS": "0",
    "GIT_ICASE_PATHSPECS": "0",
}
_PLACES = ("--show-toplevel", "--git-dir", "--git-common-dir")
_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_RENAMES_ONLY = ("--raw", "-r", "-z", "-M", "--diff-filter=R")
_END = "\x01no such commit\n"  # diff-tree echoes a line that names none


@contextmanager
def ignoring_bad_content() -> Iterator[None]:
    """Like `suppress(MemfileError)`, but git's failure to give the content is still raised."""
    try:
        yield
    except GitError:
        raise
    except MemfileError:
        pass


def without_location(env: dict[str, str]) -> dict[str, str]:
    """The environment for running git in another repository."""
    return {name: value for name, value in env.items() if name not in LOCATION_VARIABLES}


def folders_above(path: str) -> Iterator[str]:
    """`a/b`, then `a`, for `a/b/c`."""
    while path := path.rpartition("/")[0]:
        yield path


class CommittedFile(NamedTuple):
    """A file as one commit left it. `blob` is None where the commit deleted it."""

    commit: str
    day: date
    path: str
    blob: str | None


class Repo(Git):
    """It remembers what it has read; `reopened` starts afresh."""

    def __init__(self, root: Path, git_dir: Path, common_dir: Path, env: dict[str, str]) -> None:
        super().__init__(root, env)
        self.git_dir = git_dir
        self.common_dir = common_dir
        # It exists while a transaction is under way, or after one was interrupted.
        self.journal_path = git_dir / "memfile-journal.json"
        self.filters = Filters(self)
        self._objects = Objects(self)
        self._ignore = Pipe(self, "check-ignore", "--stdin", "-z", "-v", "-n")
        self._diff = Pipe(self, "diff-tree", "--stdin", "--no-commit-id", *_RENAMES_ONLY)
        self._renames: dict[str, dict[str, str]] = {}
        self.files_in = lru_cache(maxsize=4)(partial(_files_in, self.with_env()))
        self._submodules: dict[str, Repo | None] = {}
        self._versions: dict[tuple[str, str], list[CommittedFile]] = {}

    @classmethod
    def discover(cls, start: Path) -> "Repo | None":
        """The repository whose work tree holds the folder `start`."""
        env = os.environ | _SAME_FOR_EVERY_USER
        if "GIT_DIR" in env or "GIT_INDEX_FILE" in env:
            here = _repo_around(Git(Path.cwd(), env))
            if here and start.is_relative_to(here.root):
                return here
            env = without_location(env)
        return _repo_around(Git(start, env))

    def reopened(self, **variables: str) -> "Repo":
        return Repo(self.root, self.git_dir, self.common_dir, self.env | variables)

    def offline(self) -> "Repo":
        """The same repository, in which git fetches nothing that a partial clone lacks."""
        return self.reopened(GIT_NO_LAZY_FETCH="1", GIT_ALLOW_PROTOCOL="")

    def submodule(self, path: str, commit: str) -> "Repo | None":
        """The repository of the submodule at `path`, if it is here and has this commit."""
        if path not in self._submodules:
            env, inner = without_location(self.env), None
            kept = self.common_dir / "modules" / path  # after its removal, or in another worktree
            if os.path.exists(self.root / path / ".git"):  # noqa: PTH110
                inner = _repo_around(Git(self.root / path, env))
            elif os.path.exists(kept / "HEAD"):  # noqa: PTH110
                inner = Repo(kept, kept, kept, env | {"GIT_DIR": ".", "GIT_WORK_TREE": "."})
            self._submodules[path] = inner
        inner = self._submodules[path]
        return inner if inner and inner.commit_id(commit) else None

    def commit_id(self, ref: str) -> str | None:
        found = self._objects.read(f"{ref}^{{commit}}")
        return found and found.id

    @cached_property
    def head(self) -> str | None:
        """None before the first commit."""
        return self.commit_id("HEAD")

    @property
    def parents(self) -> list[str]:
        """The parents that the next commit will have: several during a merge."""
        return list(filter(None, [self.head, *_ids_in(self.git_dir / "MERGE_HEAD")]))

    @property
    def operation(self) -> str | None:
        """The merge, rebase or the like that is under way."""
        for name, operation in _OPERATIONS.items():
            # With reftable, a ref is not a file.
            if (self.git_dir / name).exists() or (name.isupper() and self.commit_id(name)):
                return operation
        return None

    @cached_property
    def shallow(self) -> frozenset[str]:
        """The commits at which a shallow clone's history is cut off."""
        return frozenset(_ids_in(self.common_dir / "shallow"))

    @cached_property
    def is_partial(self) -> bool:
        return any(self.common_dir.glob("objects/pack/*.promisor"))

    def is_ignored(self, path: str) -> bool:
        answer = names(self._ignore.ask(f"./{path}\0", times=4))
        return bool(answer and answer[2] and not answer[2].startswith("!"))

    def object(self, spec: str) -> GitObject | None:
        """The object that `spec` names, such as `HEAD:MEMORY.md`, to one byte past the limit.

        A file that a commit has, and whose blob cannot be had, raises UnreadableError.
        """
        commit, _, path = spec.partition(":")
        found = self._objects.read(spec)
        if not found and commit and path and self.file_id(commit, path):
            raise UnreadableError(path, commit)
        return found

    def file_id(self, commit: str | None, path: str) -> str | None:
        """The id of a file or folder in a commit. Its blob is not read, and so not fetched."""
        if commit:
            mode, object_id = self._entry(commit, path)
            if mode not in ("", SUBMODULE):
                return object_id
        return None

    def _entry(self, commit: str, path: str) -> tuple[str, str]:
        folder, _, name = path.rpartition("/")
        tree = self.object(f"{commit}:{folder}")
        if tree:
            return tree.entry(name)
        if not folder and self.commit_id(commit):
            raise UnreadableError("The list of files", commit)
        return "", ""

    def blob(self, spec: str) -> bytes | None:
        """A blob as git stores it. `file` undoes LFS and other filters."""
        found = self.object(spec)
        return found.data if found and found.kind == "blob" else None

    def file(self, commit: str, path: str) -> bytes | None:
        """A file's content in a commit, or in a submodule as the commit has it; else None."""
        if found := self.object(f"{commit}:{path}"):
            return self.filters.content(found, path, commit) if found.kind == "blob" else None
        for folder in folders_above(path):
            mode, recorded = self._entry(commit, folder)
            if mode == SUBMODULE and (inner := self.submodule(folder, recorded)):
                return inner.file(recorded, path.removeprefix(f"{folder}/"))
        return None

    def listed_file(self, blob: str, path: str, commit: str | None = None) -> bytes:
        """The content of `blob`, which `commit` or else the index lists as `path`."""
        found = self.object(blob)
        if not found:
            raise UnreadableError(path, commit)
        return self.filters.content(found, path, commit)

    def content(self, version: CommittedFile) -> bytes:
        if not version.blob:
            return b""
        return self.listed_file(version.blob, version.path, version.commit)

    @cached_property
    def staged_renames(self) -> dict[str, str]:
        """New path to old, for what the index renames."""
        output = self.run("diff", "--cached", *_RENAMES_ONLY, *log.PLAIN_OUTPUT)
        return {change.path: change.old_path for change in log.parse_changes(output)}

    def renames(self, commit: str) -> dict[str, str]:
        """Old path to new, for what a commit renamed. It takes the commit's full id."""
        if commit not in self._renames:
            output = self._diff.ask(f"{commit}\n{_END}", _END.encode())
            self._renames[commit] = {c.old_path: c.path for c in log.parse_changes(output)}
        return self._renames[commit]

    @cached_property
    def deleted(self) -> dict[str, str]:
        """Every path that a commit deleted or renamed, with the latest such commit."""
        versions = self.history([], "--diff-filter=D", *self.parents)
        return {version.path: version.commit for version in reversed(versions)}

    def versions(self, path: str, until: str = "HEAD") -> list[CommittedFile]:
        """The `history` of one file on every branch that leads to `until`, without the merges."""
        if (path, until) not in self._versions:
            self._versions[path, until] = self.history([path], "--full-history", until)
        return self._versions[path, until]

    def history(self, paths: Iterable[str], *selection: str) -> list[CommittedFile]:
        """The committed versions of these files, under their earlier names too, newest first.

        A folder stands for the files in it. `selection` is revisions and options for `git log`.
        """
        if not self.head:
            return []
        present = set(paths)
        searched = present
        while True:
            commits = log.commits(self, *log.RAW, "--topo-order", *selection, paths=searched)
            versions = []
            followed = set(present)  # an old name joins at its rename, and counts from there back
            for commit in commits:
                for change in commit.changes:
                    if change.path in searched and change.path not in followed:
                        continue
                    versions.append(CommittedFile(commit.id, commit.day, change.path, change.blob))
                followed |= self._old_names(commit, followed)
            if followed <= searched:
                return versions
            searched = searched | followed

    def _old_names(self, commit: log.Commit, paths: set[str]) -> set[str]:
        added = {c.path for c in commit.changes if c.status == "A" and c.path in paths}
        if not (added and commit.parents):
            return set()
        return {old for old, new in self.renames(commit.id).items() if new in added}


def _files_in(git: Git, commit: str) -> dict[str, str]:
    """The `mode kind id` of each file in a commit, by name."""
    return by_name(git.text("ls-tree", "-r", "-z", "--full-tree", commit))


def by_name(listing: str) -> dict[str, str]:
    """Git's list of files as a mapping from each name to the details before it."""
    rows = {}
    for row in listing.split("\0")[:-1]:
        details, _, name = row.partition("\t")
        rows[name] = details
    return rows


def _ids_in(path: Path) -> list[str]:
    return path.read_text().split() if path.exists() else []


def _repo_around(git: Git) -> Repo | None:
    try:
        places = git.text("rev-parse", *_PLACES).split("\n")
    except FileNotFoundError:  # git is not installed
        return None
    except GitError as error:
        if "not a git repository" in error.cause or "in a work tree" in error.cause:
            return None
        raise
    if len(places) != len(_PLACES):  # a folder's name has a line break
        places = [git.text("rev-parse", option) for option in _PLACES]
    root, git_dir, common_dir = ((git.root / place).resolve() for place in places)
    # Commands will run at the root, where a relative path would lead elsewhere.
    absolute = {"GIT_WORK_TREE": root, "GIT_DIR": git_dir, "GIT_COMMON_DIR": common_dir}
    given = {name: str(path) for name, path in absolute.items() if name in git.env}
    return Repo(root, git_dir, common_dir, git.env | given)
