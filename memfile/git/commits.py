"""Making a commit of chosen file contents, without hooks and beside the user's staged work."""

import os
import time
from collections.abc import Mapping
from pathlib import Path

from memfile.errors import MemfileError
from memfile.git import index
from memfile.git.index import Entries, IndexEntry
from memfile.git.process import LOCK_SECONDS, NO_HOOKS, GitError
from memfile.git.repo import Repo
from memfile.git.trees import GitTree

Contents = Mapping[str, bytes | None]  # None deletes the file


def check_ready(repo: Repo) -> None:
    """Raise now if a commit could not be made, before anyone is asked anything."""
    if repo.operation:
        raise MemfileError(f"A {repo.operation} is in progress; finish or abort it first.")
    for folder in (repo.git_dir, repo.common_dir / "objects"):
        if not os.access(folder, os.W_OK):
            raise MemfileError(f"{folder} is read-only, so no commit can be made.")
    _wait_for(repo.git_dir / "index.lock")
    try:
        repo.run("var", "GIT_AUTHOR_IDENT")
        repo.run("var", "GIT_COMMITTER_IDENT")
    except GitError:
        raise MemfileError("Git does not know who you are; set user.name and user.email.") from None


def _wait_for(lock: Path) -> None:
    deadline = time.monotonic() + LOCK_SECONDS
    while lock.exists():
        if time.monotonic() > deadline:
            raise MemfileError(f"{lock} exists: another git process is at work.")
        time.sleep(0.05)


def write_tree(repo: Repo, contents: Contents) -> str:
    """The id of a tree that is HEAD's with `contents` in it, built in a temporary index."""
    with repo.temporary_index(repo.head) as scratch:
        index.write(scratch, store(repo, contents, index.read(scratch, contents)))
        tree = scratch.write_index("write-tree")
    for name, data in contents.items():
        if data is not None and repo.filters.apply_to(name):
            _check_filtered(GitTree(repo, tree), name, data)
    return tree


def _check_filtered(tree: GitTree, name: str, data: bytes) -> None:
    checked_out = tree.read(name) or b""
    if checked_out.splitlines() != data.splitlines():
        raise MemfileError(
            f"{name} has a git filter, and a checkout would not give back what was committed. "
            "Commit its .gitattributes, or take the filter off this file."
        )


def store(repo: Repo, contents: Contents, replaced: Entries) -> dict[str, IndexEntry | None]:
    """Store the contents as blobs, and return the index entries that stand for them."""
    entries: dict[str, IndexEntry | None] = {}
    for name, data in contents.items():
        if data is None:
            entries[name] = None
            continue
        old = replaced[name]
        # What was read from git unconverted goes back as it is, line ends included.
        is_unconverted = old and not repo.filters.apply_to(name)
        conversion = "--no-filters" if is_unconverted else f"--path={name}"
        blob = repo.text("hash-object", "-w", "--stdin", conversion, stdin=data)
        entries[name] = old._replace(blob=blob) if old else IndexEntry("100644", blob)
    return entries


def create(repo: Repo, tree: str, message: str) -> str:
    """A commit of `tree` on top of HEAD, signed if the user signs. HEAD does not move."""
    options = ["-p", repo.head] if repo.head else []
    if repo.config("commit.gpgSign", "--type=bool") == "true":
        options.append("-S")
    command = ("-c", "i18n.commitEncoding=UTF-8", "commit-tree", *options, tree)
    return repo.text(*command, stdin=message.encode(errors="replace"))


def advance_head(repo: Repo, commit: str, subject: str) -> None:
    """Move HEAD to `commit`, unless someone else has moved it since it was read."""
    milliseconds = LOCK_SECONDS * 1000
    patience = (
        *("-c", f"core.filesRefLockTimeout={milliseconds}"),
        *("-c", f"reftable.lockTimeout={milliseconds}"),
    )
    update = ("update-ref", "-m", f"memfile: {subject}", "HEAD", commit, repo.head or "")
    repo.run(*NO_HOOKS, *patience, *update)
