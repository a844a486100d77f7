"""How the files of each of several commits differ from those of the one before it in a list."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from memfile.git.repo import Repo, names

_OPTIONS = ("-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none")


class Change(NamedTuple):
    path: str
    mode: str  # after the change, as is the blob
    blob: str


def changes_between(repo: Repo, commits: Sequence[str], statuses: str) -> dict[str, list[Change]]:
    """The changes of these statuses, for each commit but the first.

    The commits need not be one another's parents.
    """
    pairs = "".join(f"{after} {before}\n" for before, after in pairwise(commits))
    command = ("diff-tree", "--stdin", f"--diff-filter={statuses}", *_OPTIONS)
    items = iter(names(repo.run(*command, stdin=pairs.encode())))
    found: dict[str, list[Change]] = {commit: [] for commit in commits[1:]}
    for item in items:
        if not item.startswith(":"):  # the id of a commit that has such changes
            changes = found[item]
            continue
        _, mode, _, blob, _ = item.split()
        changes.append(Change(next(items), mode, blob))
    return found
