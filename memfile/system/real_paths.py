"""Paths in the one spelling by which they can be compared. The hook's quick path uses this."""

import os


def real_path(path: str | os.PathLike[str]) -> str:
    """Through any links. Windows gives the long form if another writer is making the folder."""
    return short_form(os.path.realpath(path))


def short_form(path: str) -> str:
    r"""C:\work for \\?\C:\work."""
    if os.name != "nt":
        return path
    return path.replace("\\\\?\\UNC", "\\").removeprefix("\\\\?\\")
