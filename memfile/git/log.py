"""History: commits, their trailers and signatures, and the branches around them."""

import os
import tempfile
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from memfile.git.repo import PLAIN_LOG, GitError, Repo

try:
    from git import Git, GitCommandError
except ImportError as error:  # GitPython runs git as it is imported
    raise GitError("version", str(error)) from None

_FORMAT = "%x00".join(
    ["%H", "%P", "%as", "%an", "%ae", "%cn", "%ce", "%(trailers:only,unfold)", "%B"]
)
_FIELDS = _FORMAT.count("%x00") + 1


class Identity(NamedTuple):
    name: str
    email: str

    def __str__(self) -> str:
        return f"{self.name} <{self.email}>"


class Commit(NamedTuple):
    id: str
    parents: list[str]
    day: date
    author: Identity
    committer: Identity
    trailer_block: str
    message: str

    def trailers(self, key: str) -> list[str]:
        """The values of a trailer, where git itself reads it as one."""
        pairs = (line.partition(":") for line in self.trailer_block.split("\n"))
        return [value.strip() for name, _, value in pairs if name.lower() == key.lower()]


def git(repo: Repo, *args: str, ok: tuple[int, ...] = (), **env: str) -> str:
    """Git's output, through GitPython. An exit code in `ok` gives an empty string."""
    # GitPython passes on this process's variables, and cannot unset one. So those that point at
    # another repository are pointed at this one.
    inherited = {name: path for name, path in repo.locations.items() if name in os.environ}
    try:
        return str(Git(repo.root).execute(["git", *args], env=repo.env | inherited | env))
    except GitCommandError as error:
        if error.status in ok:
            return ""
        command = next(arg for arg in args if arg.replace("-", "").isalpha() and arg[0] != "-")
        stderr = error.stderr.strip().removeprefix("stderr: '").rstrip("'")
        raise GitError(command, stderr) from None


def commits(repo: Repo, *selection: str) -> list[Commit]:
    """The commits that `git log` selects, children before their parents."""
    layout = ("-z", "--date-order", f"--format={_FORMAT}", *PLAIN_LOG)
    items = git(repo, "-c", "trailer.separators=:", "log", *layout, *selection).split("\0")
    starts = range(0, len(items) - _FIELDS + 1, _FIELDS)
    return [_commit_from(items[start : start + _FIELDS]) for start in starts]


def _commit_from(fields: list[str]) -> Commit:
    commit_id, parents, day, *people, trailers, message = fields
    author, committer = Identity(*people[:2]), Identity(*people[2:])
    return Commit(
        commit_id, parents.split(), date.fromisoformat(day), author, committer, trailers, message
    )


def touched(
    repo: Repo, span: Sequence[str], globs: Iterable[str], paths: Iterable[str]
) -> dict[str, set[str]]:
    """For each commit in `span`, which of these files differ from any of its parents'."""
    specs = [*(f":(glob){glob}" for glob in globs), *(f":(literal){path}" for path in paths)]
    options = ("--full-history", "--diff-merges=separate", "--no-renames", "--no-follow")
    layout = ("-z", "--name-only", "--format=%x01%H", *PLAIN_LOG)
    output = git(repo, "log", *layout, *options, *span, "--", *specs)
    found: dict[str, set[str]] = {}
    for record in output.split("\x01")[1:]:
        commit, _, listed = record.partition("\0")
        files = filter(None, listed.lstrip("\n").split("\0"))
        found.setdefault(commit.strip(), set()).update(files)
    return found


def merge_base(repo: Repo, *commit_ids: str) -> str | None:
    return git(repo, "merge-base", "--octopus", *commit_ids, ok=(1,)) or None


def fork_point(repo: Repo, commit: str, others: Sequence[str]) -> str | None:
    """The merge base of `commit` and a merge of all the `others`."""
    return git(repo, "merge-base", commit, *others, ok=(1,)) or None


def symbolic_ref(repo: Repo, name: str) -> str | None:
    """The full name of the ref that `name` points to; None for a detached HEAD."""
    return git(repo, "symbolic-ref", "--quiet", name, ok=(1,)) or None


def signed_by(repo: Repo, signers: bytes, commit_ids: Sequence[str]) -> set[str]:
    """The commits with a good SSH signature from a key in the allowed-signers file `signers`."""
    if not commit_ids:
        return set()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "allowed_signers")
        path.write_bytes(signers)
        options = ("--no-walk", "--format=%H %G?", *PLAIN_LOG)
        # An empty GnuPG home, so that no key from outside the list can vouch for a commit.
        signers_file = ("-c", f"gpg.ssh.allowedSignersFile={path}")
        output = git(repo, *signers_file, "log", *options, *commit_ids, GNUPGHOME=folder)
    return {line.split()[0] for line in output.splitlines() if line.endswith(" G")}
