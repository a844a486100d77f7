"""git's line-by-line merge, which needs no repository."""

import os
import subprocess
import tempfile
from pathlib import Path

from memfile.git.repo import GitError

_MOST_CONFLICTS = 127  # git's exit code counts them; a higher one is a failure


def merge_lines(
    base: bytes, ours: bytes, theirs: bytes, marker_size: int = 7
) -> tuple[bytes, bool]:
    """The merged content, and whether it is free of conflicts."""
    versions = {"ours": ours, "base": base, "theirs": theirs}
    labels = [word for label in versions for word in ("-L", label)]
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, label) for label in versions]
        for path in paths:
            path.write_bytes(versions[path.name])
        done = subprocess.run(
            ["git", "merge-file", "-p", f"--marker-size={marker_size}", *labels, *map(str, paths)],
            capture_output=True,
            check=False,
        )
    if not 0 <= done.returncode <= _MOST_CONFLICTS:
        raise GitError("merge-file", os.fsdecode(done.stderr).replace(folder + os.sep, ""))
    return done.stdout, done.returncode == 0
