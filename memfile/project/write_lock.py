"""The lock that writers hold, and the recovery of a transaction whose holder was killed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from memfile.display import notify
from memfile.errors import MemfileError
from memfile.git.repo import Repo

_SECONDS = 120


@contextmanager
def holding(repo: Repo | None, folder: Path) -> Iterator[None]:
    """Keep other memfile writers out. The lock can be nested, and dies with its process."""
    lock = _lock_in(folder)
    try:
        with lock:
            _recover(repo, lock)
            yield
    except Timeout:
        raise MemfileError(
            f"Another memfile process has held {lock.lock_file} for two minutes."
        ) from None


def recover(repo: Repo, folder: Path) -> None:
    """Settle an interrupted transaction. One whose process still holds the lock is running."""
    lock = _lock_in(folder)
    with suppress(Timeout), lock.acquire(blocking=False):
        _recover(repo, lock)


def _lock_in(folder: Path) -> BaseFileLock:
    return FileLock(folder / "lock", timeout=_SECONDS, is_singleton=True)


def _recover(repo: Repo | None, lock: BaseFileLock) -> None:
    is_nested = lock.lock_counter > 1  # then a journal is this thread's own
    if is_nested or not repo or not repo.journal_path.exists():
        return
    from memfile.git.journal import Journal

    # In a git hook, the index in use may be a temporary one.
    journal = Journal.load(repo.reopened(GIT_INDEX_FILE=str(repo.git_dir / "index")))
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
    notify(notice)
