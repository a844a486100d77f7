"""The lock that writers hold, and the recovery of a transaction whose holder was killed."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import BaseFileLock, FileLock, Timeout

from memfile.display import safe
from memfile.errors import MemfileError
from memfile.git.repo import Repo
from memfile.project.project import LOCAL_FOLDER, Project

_SECONDS = 120


@contextmanager
def hold(project: Project) -> Iterator[None]:
    """Keep other memfile writers out. The lock can be nested, and dies with its process."""
    lock = _lock_of(project)
    try:
        with lock:
            _recover(project.repo, lock)
            yield
    except Timeout:
        raise MemfileError(
            f"Another memfile process has held {lock.lock_file} for two minutes."
        ) from None


def recover(project: Project) -> None:
    """Settle an interrupted transaction. One whose process still holds the lock is running."""
    lock = _lock_of(project)
    with suppress(Timeout), lock.acquire(blocking=False):
        _recover(project.repo, lock)


def _lock_of(project: Project) -> BaseFileLock:
    return FileLock(
        project.private_folder(LOCAL_FOLDER) / "lock", timeout=_SECONDS, is_singleton=True
    )


def _recover(repo: Repo | None, lock: BaseFileLock) -> None:
    is_nested = lock.lock_counter > 1  # then a journal is this thread's own
    if is_nested or not repo or not repo.journal_path.exists():
        return
    from memfile.git.journal import Journal

    # In a git hook, the index in use may be a temporary one.
    journal = Journal.load(repo.with_index(repo.git_dir / "index"))
    interrupted = f"An earlier {journal.command} was interrupted"
    try:
        commit, left_alone = journal.settle()
    except MemfileError as error:
        raise MemfileError(
            f"{interrupted}, and cannot be undone yet. {error} "
            "`memfile status` tries again, as any command does."
        ) from None
    if commit:
        notice = f"{interrupted} after it had finished: it is recorded in commit {commit[:7]}."
    elif left_alone:
        notice = (
            f"{interrupted}, and has been undone except in {', '.join(left_alone)}, which has "
            "changed since. `memfile restore` lists any lines that it removed."
        )
    else:
        notice = f"{interrupted}, and has been undone; run it again."
    logging.getLogger("memfile").warning("memfile: %s", safe(notice))
