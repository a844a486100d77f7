"""Which packages need which others, as the lock files of Cargo, uv, Poetry and npm record it."""

import json
import posixpath
from collections.abc import Iterator

from memfile.stale.manifests import normal
from memfile.stale.snapshots import Snapshot

_LOCK_FILES = {
    "Cargo.toml": ("Cargo.lock",),
    "pyproject.toml": ("uv.lock", "poetry.lock"),
    "package.json": ("package-lock.json",),
}


def dependents(snapshot: Snapshot, manifest: str, name: str) -> set[str]:
    """The packages that need `name`, by the lock file beside a manifest or at the root."""
    folder, kind = posixpath.split(manifest)
    found = set()
    for lock_file in _LOCK_FILES.get(kind, ()):
        for path in {posixpath.join(folder, lock_file), lock_file}:
            found |= snapshot.derived(_dependents, path).get(name, set())
    return found


def _dependents(snapshot: Snapshot, path: str) -> dict[str, set[str]]:
    read = _npm_needs if path.endswith(".json") else _toml_needs
    found: dict[str, set[str]] = {}
    try:
        for package, needed in read(snapshot.text(path)):
            found.setdefault(normal(needed), set()).add(normal(package))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}  # missing, in the middle of a merge, or in a format that is not known
    return found


def _npm_needs(text: str) -> Iterator[tuple[str, str]]:
    for place, package in json.loads(text)["packages"].items():
        for needed in package.get("dependencies", ()):
            yield place.rpartition("node_modules/")[2], needed


def _toml_needs(text: str) -> Iterator[tuple[str, str]]:
    import tomllib

    for package in tomllib.loads(text)["package"]:
        for needed in package.get("dependencies", ()):
            if isinstance(needed, dict):  # uv
                yield package["name"], needed["name"]
            else:  # Cargo may add a version
                yield package["name"], needed.partition(" ")[0]
