"""Edits, and the commit that records them and nothing else, made wholly or not at all."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from memfile.display import holds_secret
from memfile.document import Document, Entry, Kind, parse, parse_bytes, parts
from memfile.document.alignment import Alignment, Step
from memfile.document.patch import differences, patch
from memfile.edit import locked_write
from memfile.edit.targets import LASTING
from memfile.errors import MemfileError
from memfile.git import commits
from memfile.git.journal import Journal
from memfile.git.repo import Repo
from memfile.git.trees import EmptyTree, GitTree, Tree
from memfile.project import Project
from memfile.system import disk, template


class Transaction(NamedTuple):
    repo: Repo
    journal: Journal

    def commit(self, tree: str, message: str, staged: commits.Contents) -> str:
        """Commit `tree` on HEAD, and put `staged` in the index so that it does not undo it.

        This is the commit point, so it must be the transaction's last step.
        """
        repo = self.repo
        made = commits.create(repo, tree, message)
        old = commits.read_index(repo, staged)
        new = commits.store(repo, staged, old)
        self.journal.before_commit(made, old, new)
        # The index goes first: were it left behind HEAD, the next commit would undo this one.
        commits.set_index(repo, new)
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
        if project.repo and not dry_run:
            with _journaled(project.repo, command):
                yield
        else:
            with _Swaps() as swaps, disk.watched_by(swaps):
                yield
                swaps.pop_all()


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


class StagedFile(NamedTuple):
    """What goes into the commit for one file, whose `names` are all that it has had.

    That is the edit of the working file from `before` to `after` (None for no file), and what
    was approved: the entries of `before` in `kept`, the absence of those in `gone`, and the
    `whole` of some parts. With "file" among those it comes or goes; with "name", it is renamed.
    """

    names: tuple[str, ...]
    before: Document | None
    after: Document | None
    kept: Sequence[Entry] = ()
    gone: Sequence[tuple[Document, Entry]] = ()
    whole: Collection[str] = ()
    is_exact: bool = False  # whether an edit leaves the same claim alone if its fields differ
    unapproved: Collection[str] = ()  # ids of entries that the edit wrote, and that stay out


def head_tree(repo: Repo) -> Tree:
    return GitTree(repo, repo.head) if repo.head else EmptyTree()


def patched_files(tree: Tree, files: Iterable[StagedFile]) -> dict[str, bytes | None]:
    """The files that change when `files` are applied to `tree`."""
    contents = {}
    for file in files:
        for name, data in _apply(tree, file):
            if data == tree.read(name):
                continue
            if tree.follow(name) != name:
                raise MemfileError(
                    f"{name} is a link in git; commit what has taken its place first."
                )
            contents[name] = data
    return contents


def _apply(tree: Tree, file: StagedFile) -> Iterator[tuple[str, bytes | None]]:
    name = next((name for name in file.names if tree.read(name) is not None), None)
    after = file.after
    moves = "file" in file.whole or "name" in file.whole
    if name and moves and (not after or after.name != name):
        yield name, None
    if moves and not after:
        return
    if name:
        target = parse_bytes(tree.read(name) or b"", name)
    elif after and moves and after.kind is Kind.FREE_FORM:
        target = after
    elif after and (file.kept or file.whole or not file.before):
        target = _outline(after)
    else:
        return
    result = _patched(target, file)
    if after and moves:
        yield after.name, result.data
    elif name or result.lines:
        yield target.name, result.data


def _outline(document: Document) -> Document:
    """A new file with none of a user's text: its header, its sections and the template's lines."""
    fixed = set((template.sample("MEMORY.md") + template.sample("topic.md")).splitlines())
    rest = []
    needed = {heading.line for heading in document.headings if heading.section in LASTING}
    for entry in document.entries:
        is_fixed = fixed.issuperset(document.lines_of(entry))
        if not (is_fixed or entry.line in needed or entry is document.header):
            rest.append(entry)
    return patch(Alignment(document, parse("")), rest, [])


def _patched(target: Document, file: StagedFile) -> Document:
    before, after = file.before or parse(""), file.after or parse("")
    takes_all = "file" in file.whole and after.kind is Kind.FREE_FORM
    if takes_all or (file.after and target.text == before.text):
        return _in_form_of(target, after)
    result, edit = Alignment(target, after), Alignment(before, after)
    drop, take = set[Entry](), set[Entry]()

    to_target = Alignment(target, before).reversed()
    for step in differences(edit):
        own = _same_claim(to_target, step.old, file.is_exact)
        if own:
            drop.add(own)
        # A line that the target never had stays out of it when it is only revised.
        is_revision = step.old and step.new and step.old.id == step.new.id
        if step.new and (own or not is_revision) and step.new.id not in file.unapproved:
            take.add(step.new)
    take.update(filter(None, map(edit.forward.get, file.kept)))
    from_base = cache(lambda base: Alignment(base, target))
    for base, entry in file.gone:
        if own := _same_claim(from_base(base), entry):
            drop.add(own)

    # Of several copies of a line, the ones that the working file keeps are not the ones meant.
    drop = {e for e in drop if result.step_from(e).is_changed or result.forward[e] in take}
    for entry in take:
        if (own := result.backward.get(entry)) and own.id == entry.id:
            drop.add(own)
    wanted = set(file.whole)
    if "file" in wanted:
        wanted |= {"header", "frame"}
    for step in parts.steps_in(result, differences(result), wanted):
        drop.update(filter(None, [step.old]))
        take.update(filter(None, [step.new]))
    return patch(result, drop, take, renumber=not file.is_exact)


def _same_claim(alignment: Alignment, entry: Entry | None, exactly: bool = False) -> Entry | None:
    """The counterpart of `entry`, unless that is only a similar line."""
    if not entry or entry not in alignment.forward:
        return None
    counterpart = alignment.forward[entry]
    if counterpart.id != entry.id or (exactly and Step(entry, counterpart).is_reworded):
        return None
    return counterpart


def _in_form_of(target: Document, source: Document) -> Document:
    """`source` with the line ends that git has for the file."""
    if not target.lines or target.newline == source.newline:
        return source
    text = source.text.replace(source.newline, target.newline)
    return parse(text, source.name, source.encoding)
