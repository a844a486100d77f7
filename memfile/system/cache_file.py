"""A cache file in a repository's git folder, where no commit can put one.

A file that is missing, damaged or from another installation of memfile is a miss.
"""

# ruff: noqa: PTH103, PTH116, PTH118, PTH120, PTH123

import json
import os
import zlib
from contextlib import suppress
from functools import cache

import memfile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FOLDER = "memfile-cache"


def load(git_dir: str | os.PathLike[str], name: str) -> "Any":
    """What `save` was given; None on a miss."""
    try:
        with open(os.path.join(git_dir, FOLDER, name), "rb") as file:
            heading, body = file.readline(), file.read()
    except OSError:
        return None
    return json.loads(body) if heading == _heading(body) else None


def save(git_dir: str | os.PathLike[str], name: str, content: object) -> None:
    body = json.dumps(content).encode()
    folder = os.path.join(git_dir, FOLDER)
    with suppress(OSError):
        os.makedirs(folder, 0o700, exist_ok=True)
        with open(os.path.join(folder, name), "wb") as file:
            file.write(_heading(body) + body)


def _heading(body: bytes) -> bytes:
    return f"{memfile.__version__} {_installed_at()} {zlib.crc32(body)}\n".encode()


@cache
def _installed_at() -> int:
    """When the source last changed. Two commits of memfile can have one version number."""
    if "site-packages" in memfile.__file__:  # installed, so its files change together
        return os.stat(memfile.__file__).st_mtime_ns
    return _last_change(os.path.dirname(memfile.__file__))


def _last_change(folder: str) -> int:
    with os.scandir(folder) as entries:
        times = [
            _last_change(entry.path) if entry.is_dir() else entry.stat().st_mtime_ns
            for entry in entries
            if entry.name != "__pycache__"
        ]
    return max(times, default=0)
