"""Clearing what memfile keeps of forgotten entries, and finding what git keeps."""

import shutil
from collections.abc import Callable
from contextlib import suppress

from memfile.document import Entry
from memfile.edit import trash
from memfile.edit.gate import Session
from memfile.edit.targets import Scope
from memfile.edit.trash import Removed
from memfile.project import SESSIONS_FOLDER, Project, store_paths
from memfile.system import cache_file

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
        _clear_caches(session.project, scope.folder)
    return count


def _clear_caches(project: Project, store_folder: str) -> None:
    index = store_paths.index_of(project, store_folder)
    # The hooks keep copies of files, and of what each agent was told. Their flags are empty.
    of_hooks = (project.root / SESSIONS_FOLDER).glob("[!.]*")
    for cache in (index, index.with_name(f"{index.name}-journal"), *of_hooks):
        with suppress(FileNotFoundError):
            if cache.stat().st_size:
                cache.unlink()
    if project.repo:  # lint's last output may quote the entry
        shutil.rmtree(project.repo.git_dir / cache_file.FOLDER, ignore_errors=True)


def commits_holding(scope: Scope, unwanted: Test) -> list[str]:
    """The commits, on any branch, that wrote a version of a file with such an entry."""
    versions = scope.committed("--all")
    return [version.commit for version, old in versions if any(map(unwanted, old.statements))]
