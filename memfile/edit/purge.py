"""Clearing what memfile keeps of forgotten entries, and finding what git keeps."""

from collections.abc import Callable

from memfile.document import Entry
from memfile.edit import trash
from memfile.edit.gate import Session
from memfile.edit.targets import Scope
from memfile.edit.trash import Removed
from memfile.project import SESSIONS_FOLDER, store_paths

Test = Callable[[Entry], bool]


def clear_copies(session: Session, scope: Scope, unwanted: Test) -> int:
    """Drop the unwanted entries from the local copies, and count them. Caches go whole."""
    count = 0

    def cleaned(copy: Removed) -> Removed | None:
        nonlocal count
        found = list(filter(unwanted, copy.entries())) if scope.reaches(copy.path) else []
        count += len(found)
        return copy.without(found)

    kept = list(filter(None, map(cleaned, trash.copies(session.project))))
    if not session.dry_run:
        trash.replace_all(session.project, kept)
        index = store_paths.index_of(session.project, scope.folder)
        snapshots = (session.project.root / SESSIONS_FOLDER).glob("*.json")
        for cache in (index, index.with_name(f"{index.name}-journal"), *snapshots):
            if cache.exists():
                cache.unlink()
    return count


def commits_holding(scope: Scope, unwanted: Test) -> list[str]:
    """The commits, on any branch, that wrote a version of a file with such an entry."""
    versions = scope.committed("--all")
    return [version.commit for version, old in versions if any(map(unwanted, old.statements))]
