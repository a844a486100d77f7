"""Edits and the commit that records them, made wholly or not at all."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from memfile.display import holds_secret
from memfile.document import Entry
from memfile.edit import locked_write
from memfile.errors import MemfileError
from memfile.git import commits, index
from memfile.git.journal import Journal
from memfile.git.repo import Repo
from memfile.project import Project
from memfile.system import disk


class Transaction:
    def __init__(self, repo: Repo, journal: Journal) -> None:
        self._repo = repo
        self._journal = journal

    def commit(self, tree: str, message: str, staged: commits.Contents) -> str:
        """Commit `tree` on HEAD, and put `staged` in the index so that it does not undo it.

        This is the commit point, so it must be the transaction's last step.
        """
        repo = self._repo
        made = commits.create(repo, tree, message)
        old = index.read(repo, staged)
        new = commits.store(repo, staged, old)
        self._journal.before_commit(made, old, new)
        # The index goes first: were it left behind HEAD, the next commit would undo this one.
        index.write(repo, new)
        try:
            commits.advance_head(repo, made, subject=message.splitlines()[0])
        except MemfileError:
            if repo.reopened().head != made:  # git can fail after it has moved the ref
                raise
        return made


@contextmanager
def transaction(project: Project, command: str) -> Iterator[Transaction]:
    """Hold the write lock, and take back every write made through `disk` if the block fails.

    After a kill, the next command takes them back. `command` names this one in messages.
    """
    repo = project.require_repo(command)
    commits.check_ready(repo)
    with locked_write.locked(project), _journaled(repo, command) as journal:
        yield Transaction(repo, journal)


@contextmanager
def all_or_nothing(project: Project, command: str, dry_run: bool = False) -> Iterator[None]:
    """Like `transaction`, for edits that are not committed. Outside git a kill is not undone."""
    with locked_write.locked(project, dry_run):
        if dry_run:
            yield
        else:
            with _journaled(project.repo, command) if project.repo else _undone_on_failure():
                yield


@contextmanager
def _journaled(repo: Repo, command: str) -> Iterator[Journal]:
    journal = Journal(repo, command, repo.head)
    try:
        with disk.watched_by(journal):
            yield journal
    except BaseException as error:
        outcome = _undo(repo, journal)
        if isinstance(error, MemfileError):
            error.args = (f"{error} {outcome}",)
        raise
    journal.discard()


class _Swaps(ExitStack):
    """Puts back each file that was swapped, unless it has changed again."""

    def before_write(self, path: Path, old: bytes | None, new: bytes | None) -> None:
        self.callback(disk.swap, path, new, old)

    def before_append(self, path: Path, offset: int, data: bytes) -> None:
        """A copy of a line that was not removed after all does no harm."""


@contextmanager
def _undone_on_failure() -> Iterator[None]:
    with _Swaps() as swaps, disk.watched_by(swaps):
        yield
        swaps.pop_all()


def _undo(repo: Repo, journal: Journal) -> str:
    """Settle the journal, and say how things stand."""
    if not repo.journal_path.exists():
        return "Nothing was changed."
    try:
        commit, left_alone = journal.settle()
    except (MemfileError, OSError):
        return "The next memfile command will finish or undo what was begun."
    if commit:
        return f"Commit {commit[:7]} was made all the same."
    if left_alone:
        return f"It was undone except in {', '.join(left_alone)}, which changed meanwhile."
    return "Nothing was changed."


def commit_message(
    subject: str, actions: Iterable[tuple[str, object]], trailers: Sequence[str] = ()
) -> str:
    """A message with a line for each action: memfile's own words, and the id if it is on an entry.

    It holds no stored text and no path. Either may be private, or an order to a forge.
    """
    lines = []
    for action, target in actions:
        if isinstance(target, Entry) and not holds_secret(target.raw):
            lines.append(f"- {action} {target.id}")
        else:
            lines.append(f"- {action}")
    paragraphs = [subject, "\n".join(lines), "\n".join(trailers)]
    return "\n\n".join(filter(None, paragraphs)) + "\n"
