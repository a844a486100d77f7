"""`memfile merge-driver`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from memfile.errors import MemfileError
from memfile.git.blobs import merge_lines
from memfile.integrations.merge_driver import merge
from memfile.system import disk


def merge_driver(
    base: Annotated[Path, Argument(help="The common ancestor (%O).")],
    ours: Annotated[Path, Argument(help="Our version, which receives the result (%A).")],
    theirs: Annotated[Path, Argument(help="Their version (%B).")],
    marker_size: Annotated[int, Argument(min=1, help="The length of conflict markers (%L).")] = 7,
    name: Annotated[str, Argument(help="The file's path in the repository (%P).")] = "MEMORY.md",
) -> None:
    """Merge a memory file entry by entry. git runs this after `memfile install git`.

    Example: memfile merge-driver base.md ours.md theirs.md
    """
    old, mine, yours = (path.read_bytes() for path in (base, ours, theirs))
    try:
        merged = merge(old, mine, yours, marker_size, name)
    except Exception:
        # git shows whatever is in our file as the conflict, so that has to hold both sides.
        disk.swap(ours, mine, merge_lines(old, mine, yours, marker_size)[0])
        raise
    if not disk.swap(ours, mine, merged.data):
        raise MemfileError(f"{name} is too large to merge, or changed meanwhile.")
    raise Exit(0 if merged.clean else 1)
