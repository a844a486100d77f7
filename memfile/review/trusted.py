"""What a review trusts: the base, merged entry by entry with every other reviewed line of history.

The newest mark alone would forget what a person decided on a line that was merged with it.
"""

from collections.abc import Callable, Iterator
from functools import cache

from memfile.document import Document, Entry, Section, parse
from memfile.document.alignment import Alignment, Step
from memfile.document.patch import patch
from memfile.errors import MemfileError
from memfile.git import log
from memfile.git.repo import Repo, ignoring_bad_content
from memfile.git.trees import EmptyTree, GitTree, Tree
from memfile.project import Project, agent_files, settings, settings_files
from memfile.review.approvals import Trust, reviewed_marks
from memfile.review.file_pairs import EditedTree, FilePair, pair_files
from memfile.review.model import Base


def trusted_tree(project: Project, repo: Repo, base: Base) -> Tree:
    if not base.commit:
        return EmptyTree()

    def as_committed(fork: str) -> Tree:
        return GitTree(repo, fork)

    def as_reviewed(fork: str) -> Tree:
        """An unreviewed edit before the fork must not hide which side decided on that entry.

        The forks of these earlier marks are taken as committed, or all history would be walked.
        """
        marks = reviewed_marks(project, repo, fork)
        return _merged_marks(project, repo, marks, as_committed) if marks else as_committed(fork)

    return _merged_marks(project, repo, base.commits, cache(as_reviewed))


def _merged_marks(
    project: Project, repo: Repo, marks: list[str], tree_at_fork: Callable[[str], Tree]
) -> Tree:
    ours = EditedTree(repo, marks[0], {})
    for count, mark in enumerate(marks[1:], start=1):
        fork = log.fork_point(repo, mark, marks[:count])
        common = tree_at_fork(fork) if fork else EmptyTree()
        ours = _merged(project, common, ours, GitTree(repo, mark))
    return ours


def _merged(project: Project, fork: Tree, ours: EditedTree, theirs: GitTree) -> EditedTree:
    repo, commit = ours.repo, ours.commit or ""
    own_view, their_view = project.at(ours), project.at(theirs)
    names = {*settings_files.names_in(own_view), *settings_files.names_in(their_view)}
    contents = dict(ours.contents)
    for name in names:
        old, mine, yours = (tree.read(name) for tree in (fork, ours, theirs))
        if yours not in (old, mine):
            contents[name] = _merged_settings(name, old, mine, yours)

    covers = own_view.settings.instructions or their_view.settings.instructions
    merged = Trust(repo, None, EditedTree(repo, commit, contents)).settings
    files = tuple(dict.fromkeys([*own_view.settings.files, *their_view.settings.files]))
    scope = merged._replace(files=files, instructions=covers)
    views = [project.at(tree, scope) for tree in (fork, ours, theirs)]
    return EditedTree(repo, commit, contents | dict(_merged_files(*views)))


def _merged_settings(
    name: str, old: bytes | None, ours: bytes | None, theirs: bytes | None
) -> bytes | None:
    """Key by key, or for a list of signers, line by line."""
    if ours == old:
        return theirs
    if name not in settings.FILES:
        before, mine, yours = ((data or b"").splitlines() for data in (old, ours, theirs))
        kept = [line for line in mine if line in yours or line not in before]
        added = [line for line in yours if line not in before and line not in mine]
        return b"\n".join([*kept, *added]) + b"\n"
    earlier = {}
    with ignoring_bad_content():  # nobody reviewed the fork
        earlier = settings.table_in(name, old) or {}
    own, other = (settings.table_in(name, data) or {} for data in (ours, theirs))
    changed = {
        key: other.get(key)
        for key in earlier | other
        if other.get(key) != earlier.get(key) and own.get(key) == earlier.get(key)
    }
    return settings_files.with_values(name, ours, changed) if changed else ours


def _merged_files(
    fork: Project, ours: Project, theirs: Project
) -> Iterator[tuple[str, bytes | None]]:
    own_pairs = pair_files(fork, ours, agent_files.reviewed(ours)).pairs
    heirs = {pair.old.name: pair.new for pair in own_pairs if pair.old}
    for pair in pair_files(fork, theirs, agent_files.reviewed(theirs)).pairs:
        old, yours = pair.old, pair.new
        if old is yours:
            continue
        name = pair.names[-1]
        mine = heirs[name] if name in heirs else ours.document(name)
        if not mine:  # a file that we deleted stays deleted
            if yours and not old:
                yield yours.name, yours.data
            continue
        if not yours:
            yield mine.name, None
            continue
        merged = _merged_entries(pair, mine)
        if mine.name == name and yours.name != name:
            yield from [(name, None), (yours.name, merged.data)]
        else:
            yield mine.name, merged.data


def _merged_entries(theirs: FilePair, mine: Document) -> Document:
    """Our version, with their changes. A removal on either side stands."""
    assert theirs.new
    if theirs.old and theirs.old.text == mine.text:
        return theirs.new
    ours = Alignment(theirs.old or parse(""), mine)
    between = Alignment(mine, theirs.new)
    drop, take = set(), set()
    for old, new, _ in theirs.alignment.changed():
        own = ours.forward.get(old) if old else None
        we_kept_it = bool(old and own and own.id == old.id)
        they_kept_it = bool(old and new and new.id == old.id)
        is_untouched = old is not None and not ours.step_from(old).is_changed
        gives_way = own and we_kept_it and (not they_kept_it or _is_fresher(new, own))
        if own and (is_untouched or gives_way):
            drop.add(own)
        elif they_kept_it:
            continue
        if not new:
            continue
        twin = between.backward.get(new)
        if not twin or twin in drop or not _is_twin(between.step_to(new)):
            take.add(new)
        elif _is_fresher(new, twin):
            drop.add(twin)
            take.add(new)
    try:
        return patch(between, drop, take)
    except MemfileError:  # with nothing trusted, a person is asked about all of it
        return parse("", mine.name)


def _is_twin(step: Step) -> bool:
    """Whether both sides brought the same claim."""
    old, new = step.old, step.new
    if old and new and new.section:
        return old.id == new.id
    return not step.is_changed


def _is_fresher(fact: Entry | None, other: Entry) -> bool:
    """Of two confirmations, the merge driver keeps the later too."""
    if not fact or fact.section is not Section.FACTS:
        return False
    own, others = ([e.values.get(n, "") for n in ("confirmed", "review by")] for e in (fact, other))
    return own > others
