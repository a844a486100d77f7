"""Reading and setting single entries of git's index."""

import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from memfile.errors import MemfileError
from memfile.git.process import Git, literal, names


class IndexEntry(NamedTuple):
    mode: str
    blob: str
    skip_worktree: bool = False
    assume_unchanged: bool = False


Entries = Mapping[str, IndexEntry | None]  # None where the index has no such file


def read(git: Git, paths: Iterable[str]) -> dict[str, IndexEntry | None]:
    entries: dict[str, IndexEntry | None] = dict.fromkeys(paths)
    if not entries:
        return entries
    for row in names(git.run("ls-files", "--stage", "-v", "-z", "--", *map(literal, entries))):
        details, _, path = row.partition("\t")
        tag, mode, blob, stage = details.split()
        if stage != "0":
            raise MemfileError(f"{path} has an unresolved conflict; resolve it and `git add` it.")
        if path in entries:
            entries[path] = IndexEntry(mode, blob, tag in "Ss", tag.islower())
    return entries


def write(git: Git, entries: Entries) -> None:
    """Set all the entries in one step, then the flags that git clears in doing so."""
    if not entries:
        return
    null_id = "0" * len(git.text("hash-object", "--stdin"))  # as long as this repository's ids
    rows = []
    for path, entry in entries.items():
        mode, blob, *_ = entry or IndexEntry("0", null_id)
        rows.append(f"{mode} {blob}\t{path}\0")
    git.write_index("update-index", "-z", "--index-info", stdin=os.fsencode("".join(rows)))
    for path, entry in entries.items():
        if entry and entry.skip_worktree:
            git.write_index("update-index", "--skip-worktree", "--", path)
        if entry and entry.assume_unchanged:
            git.write_index("update-index", "--assume-unchanged", "--", path)
