"""Whether any fact may cite a file, answered from a cache and with next to no imports.

The hook asks this after every tool call. `context.citation_index` writes the cache: for each file
that the answer depends on, its stamp and a checksum of each path that its facts may cite.
"""

# pathlib alone takes as long to import as the rest of the hook's quick path.
# ruff: noqa: PTH116, PTH118, PTH123

import json
import os
import zlib

CACHE = ".memfile/local/index/cited-files.json"
VERSION = 1  # raise it when the layout changes, or the way in which sources are read


class Cache:
    def __init__(
        self, stamps: dict[str, int], keys: dict[str, str], memory_names: list[str]
    ) -> None:
        self.stamps = stamps
        self.keys = keys  # by file of facts: the `key_of` each cited path, joined by spaces
        self.memory_names = memory_names  # what a memory file can be called

    @classmethod
    def load(cls, root: str) -> "Cache | None":
        try:
            with open(os.path.join(root, CACHE), "rb") as file:
                version, stamps, keys, memory_names = json.load(file)
            cache = cls(dict(stamps), dict(keys), list(memory_names))
        except (OSError, ValueError, TypeError):
            return None
        return cache if version == VERSION else None

    def dump(self) -> bytes:
        return json.dumps([VERSION, self.stamps, self.keys, self.memory_names]).encode()

    def is_current(self, root: str, names: list[str]) -> bool:
        """Whether no file has changed, and no memory file has appeared above one of `names`."""
        if any(stamp_of(root, name) != stamp for name, stamp in self.stamps.items()):
            return False
        return all(name in self.stamps for name in files_above(root, names, self.memory_names))


def may_be_cited(root: str, names: list[str]) -> list[str]:
    """Those of `names`, paths from the root, that a fact may cite. In doubt, all of them."""
    cache = Cache.load(root)
    if not cache or not cache.is_current(root, names):
        return names
    keys = " ".join(cache.keys.values())
    return [name for name in names if key_of(name) in keys]


def key_of(name: str) -> str:
    """Letter case is left out, since some disks ignore it."""
    return f"{zlib.crc32(name.casefold().encode(errors='replace')):08x}"


def stamp_of(root: str, name: str) -> int:
    """A number that changes with a file, or with the list of files in a folder; 0 if absent."""
    # A store has many files, and `os.path.join` would take as long as the `stat`.
    is_absolute = name[:1] == "/" or name[1:2] == ":"
    try:
        status = os.stat(name if is_absolute else f"{root}/{name}")
    except OSError:
        return 0
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))


def files_above(root: str, names: list[str], file_names: list[str]) -> list[str]:
    """The files called one of `file_names` in the folders that hold any of `names`."""
    folders = {""}
    for name in names:
        while name := name.rpartition("/")[0]:
            folders.add(f"{name}/")
    found = []
    for folder in sorted(folders):
        for file_name in file_names:
            if os.access(os.path.join(root, folder, file_name), os.F_OK):
                found.append(folder + file_name)
    return found
