"""HEAD is what a push publishes, so what only the working tree takes back is reviewed too."""

import hashlib
from collections.abc import Iterator, Sequence

from memfile.document import parse
from memfile.document.patch import patch
from memfile.edit import partial_commit
from memfile.edit.partial_commit import Carry
from memfile.errors import ContentError
from memfile.git import log
from memfile.git.trees import GitTree, Tree
from memfile.project import Project, agent_files, settings_files, unchecked
from memfile.review.approvals import Trust
from memfile.review.compare import review
from memfile.review.decisions import Decision
from memfile.review.file_pairs import NO_FILE, Contents, EditedTree, FilePair
from memfile.review.model import Base, Change, Review
from memfile.review.outside_entries import IGNORED, links_in
from memfile.review.versions import keys_of


def review_with_head(project: Project, base: Base) -> Review:
    """All that a person has to decide: in the working tree, and in HEAD."""
    working = review(project, base)
    working.unreadable.update({why: why for why in unchecked.unreadable(working.view)})
    working.changes.extend(_ignored_files(working.view, base))
    repo = project.require_repo("`review`")
    if not repo.head or base.commits == [repo.head]:
        return working
    tree = GitTree(repo, repo.head)
    if _has_the_same_files(working.view, project.at(tree, working.view.settings)):
        return working
    try:
        committed = review(project.at(tree), base)
    except ContentError as error:
        committed = working._replace(changes=[], unreadable={"HEAD": str(error)})
    for name, why in committed.unreadable.items():
        working.unreadable.setdefault(name, f"In the last commit: {why}")
    by_digest = {change.digest: change for change in working.changes}
    asked = {key: c.status for c in reversed(working.outstanding) for key in _keys(c)}
    for change in committed.outstanding:
        statuses = {asked.get(key) for key in _keys(change)}
        if twin := by_digest.get(change.digest):
            if (change.status, twin.status) == ("violation", "pending"):
                twin.status, twin.reason = change.status, change.reason
                twin.findings = change.findings
        elif statuses.isdisjoint(("violation", change.status)):  # else deciding that comes first
            change.is_only_in_head = True
            working.changes.append(change)
    working.changes.sort(key=Change.risk)
    return working


def _keys(change: Change) -> set[object]:
    return {(change.path, change.extent, key) for key in keys_of(change)}


def _has_the_same_files(working: Project, head: Project) -> bool:
    names: set[str] = set()
    for view in (working, head):
        names.update(agent_files.reviewed(view), settings_files.names_in(view))
    if links_in(working) != links_in(head):
        return False
    return all(working.read(name) == head.read(name) for name in names)


def _ignored_files(project: Project, base: Base) -> Iterator[Change]:
    """A memory file that git ignores has no history, so a person approves each state of it."""
    repo = project.require_repo("`review`")
    for name, file in agent_files.find(project).items():
        if not (file.is_ignored and file.role == "memory" and project.is_memory(name)):
            continue
        state = f"{name}, SHA-256 {hashlib.sha256(project.load(name).data).hexdigest()}"
        change = Change(name, 1, None, "policy", None, state, NO_FILE, "history", subject=IGNORED)
        change.cannot_reject = "git has no earlier version of it"
        naming = log.commits(repo, f"--grep={change.digest}", "HEAD") if repo.head else []
        if change.digest in Trust(repo, base.commit or repo.head).approvals(naming):
            change.status = "approved"
        yield change


def carried(tree: Tree, carries: Sequence[Carry], decisions: Sequence[Decision]) -> Contents:
    """The files of HEAD or the index that change: by `carries`, and by what only HEAD has."""
    rejected: dict[str, list[Change]] = {}
    for decision in decisions:
        change = decision.change
        if change.is_only_in_head and decision.verdict == "reject" and change.pair.names:
            rejected.setdefault(change.path, []).append(change)
    undone = partial_commit.carried(tree, map(_undoing, rejected.values()))
    if isinstance(tree, GitTree):
        tree = EditedTree(tree.repo, tree.commit, undone)
    return undone | partial_commit.carried(tree, carries)


def _undoing(changes: list[Change]) -> Carry:
    extents = {change.extent for change in changes}
    widest = min(changes, key=lambda change: change.extent not in ("file", "name")).pair
    document = widest.new
    if "file" in extents:
        return Carry(widest.names, document, widest.old, whole=extents)
    for pair in dict.fromkeys(change.pair for change in changes):
        steps = [step for change in changes if change.pair is pair for step in change.steps]
        counterpart = FilePair(pair.new, document).alignment.forward
        drop = [counterpart[step.new] for step in steps if step.new in counterpart]
        take = [step.old for step in steps if step.old]
        back = FilePair(pair.old, document).alignment.reversed()
        document = patch(back, drop, take, renumber=True)
    if document and "name" in extents:
        document = parse(document.text, widest.names[-1], document.encoding)
    return Carry(widest.names, widest.new, document, whole=extents - {"entry"})
