"""Whether any fact may cite a file, answered from a cache and with next to no imports.

The hook asks this after every tool call. `context.lookup` writes the cache, which has:
- `stamps`, of the files that the answer depends on;
- `keys`: for each file of facts, the `key_of` each path that it may cite, joined by spaces;
- `memory_names`: what a memory file can be called.
"""

# pathlib alone takes as long to import as the rest of the hook's quick path.
# ruff: noqa: PTH116, PTH123

from __future__ import annotations

import json
import os
import zlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

CACHE = ".memfile/local/index/cited-files.json"
VERSION = 2  # raise it when the layout changes, or the way in which sources are read


def read_json(path: str) -> Any:
    """None for a file that is missing or damaged."""
    try:
        with open(path, "rb") as file:
            return json.load(file)
    except (OSError, ValueError):
        return None


def load(root: str) -> dict[str, Any]:
    cache = read_json(f"{root}/{CACHE}")
    return cache if isinstance(cache, dict) and cache.get("version") == VERSION else {}


def is_current(cache: dict[str, Any], root: str, names: Iterable[str]) -> bool:
    """Whether no file has changed, and no memory file has appeared above one of `names`."""
    if not cache:
        return False
    nearby = files_above(root, names, cache["memory_names"])
    return bool(stamps_of(root, [*cache["stamps"], *nearby]) == cache["stamps"])


def may_be_cited(root: str, names: list[str]) -> list[str]:
    """Those of `names`, paths from the root, that a fact may cite. In doubt, all of them."""
    cache = load(root)
    if not is_current(cache, root, names):
        return names
    keys = " ".join(cache["keys"].values())
    return [name for name in names if key_of(name) in keys]


def key_of(name: str) -> str:
    """Letter case is left out, since some disks ignore it."""
    return f"{zlib.crc32(name.casefold().encode(errors='replace')):08x}"


def stamps_of(root: str, names: Iterable[str]) -> dict[str, int]:
    """Numbers that change with a file, or with the list of files in a folder; 0 if it is absent."""
    stamps = {}
    for name in names:
        try:
            status = os.stat(os.path.join(root, name))  # noqa: PTH118
            stamps[name] = hash(
                (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)
            )
        except OSError:
            stamps[name] = 0
    return stamps


def files_above(root: str, names: Iterable[str], file_names: list[str]) -> list[str]:
    """The files called one of `file_names` in the folders that hold any of `names`."""
    folders = {""}
    for name in names:
        while name := name.rpartition("/")[0]:
            folders.add(f"{name}/")
    found = []
    for folder in folders:
        for file_name in file_names:
            if os.access(f"{root}/{folder}{file_name}", os.F_OK):
                found.append(folder + file_name)
    return found
