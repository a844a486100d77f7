"""Reading and setting single entries of git's index."""

import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from memfile.errors import MemfileError
from memfile.git.repo import Repo, names


class IndexEntry(NamedTuple):
    mode: str
    blob: str
    skip_worktree: bool = False
    assume_unchanged: bool = False


Entries = Mapping[str, IndexEntry | None]  # None where the index has no such file


def read(repo: Repo, paths: Iterable[str]) -> dict[str, IndexEntry | None]:
    entries: dict[str, IndexEntry | None] = dict.fromkeys(paths)
    if not entries:
        return entries
    specs = [f":(literal){path}" for path in entries]
    for row in names(repo.run("ls-files", "--stage", "-v", "-z", "--", *specs)):
        details, _, path = row.partition("\t")
        tag, mode, blob, stage = details.split()
        if stage != "0":
            raise MemfileError(f"{path} has an unresolved conflict; resolve it and `git add` it.")
        if path in entries:
            entries[path] = IndexEntry(mode, blob, tag in "Ss", tag.islower())
    return entries


def write(repo: Repo, entries: Entries) -> None:
    """Set all the entries in one step, then the flags that git clears in doing so."""
    if not entries:
        return
    present = {path: entry for path, entry in entries.items() if entry}
    rows = [f"{entry.mode} {entry.blob}\t{path}\0" for path, entry in present.items()]
    rows += [f"0 {repo.null_id}\t{path}\0" for path in entries if path not in present]
    repo.write_index("update-index", "-z", "--index-info", stdin=os.fsencode("".join(rows)))
    for path, entry in present.items():
        if entry.skip_worktree:
            repo.write_index("update-index", "--skip-worktree", "--", path)
        if entry.assume_unchanged:
            repo.write_index("update-index", "--assume-unchanged", "--", path)
