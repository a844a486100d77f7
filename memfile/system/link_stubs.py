"""Link stubs: where git may not make a symbolic link, it writes the link's target into a file."""

import re
from collections.abc import Callable

REMEDY = "Run `git config core.symlinks true`, and check the file out again."

_LONGEST = 1024  # bytes


def target_of(data: bytes, exists: Callable[[str], bool]) -> str | None:
    """The path that a file's content is, if that is all there is to it.

    `exists` says whether a path leads anywhere from the file's folder. Git ends a stub with no
    newline, and an editor would add one.
    """
    if len(data) > _LONGEST or not re.fullmatch(rb"[^\0\r\n]*\w/?", data):
        return None
    path = data.decode(errors="replace")
    is_markdown_path = re.fullmatch(r"[\w./-]+\.mdc?", path)
    return path if is_markdown_path or exists(path) else None
