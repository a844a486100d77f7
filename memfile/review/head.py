"""HEAD is what a push publishes, so what only the working tree takes back is reviewed too."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence

from memfile.document import parse
from memfile.document.alignment import Step
from memfile.document.patch import reverted
from memfile.edit.transaction import StagedFile, patched_files
from memfile.errors import ContentError
from memfile.git import log
from memfile.git.trees import GitTree, Tree
from memfile.project import Project, agent_files, settings_files, unchecked
from memfile.review.approvals import Trust
from memfile.review.authors import keys_of
from memfile.review.compare import review
from memfile.review.decisions import Decision
from memfile.review.file_pairs import Contents, EditedTree, FilePair, links_in
from memfile.review.model import IGNORED, Base, Change, Review


def review_with_head(project: Project, base: Base) -> Review:
    """All that a person has to decide: in the working tree, and in HEAD."""
    working = review(project, base)
    for why in unchecked.unreadable(working.view):
        working.unreadable[why] = why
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
    _add_those_of_head(working, committed)
    return working


def _add_those_of_head(working: Review, committed: Review) -> None:
    by_digest, asked = {}, {}
    for change in reversed(working.changes):  # so that the worst status is kept
        by_digest[change.digest] = change
        for key in keys_of(change):
            asked[change.path, change.extent, key] = change.status
    for change in committed.outstanding:
        statuses = {asked.get((change.path, change.extent, key)) for key in keys_of(change)}
        if twin := by_digest.get(change.digest):
            if (change.status, twin.status) == ("violation", "pending"):
                twin.status, twin.reason = change.status, change.reason
                twin.findings = change.findings
        elif statuses.isdisjoint(("violation", change.status)):  # else deciding that comes first
            change.is_only_in_head = True
            working.changes.append(change)
    working.changes.sort(key=Change.risk)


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
        change = Change(name, None, state, subject=IGNORED)
        change.cannot_reject = "git has no earlier version of it"
        naming = log.commits(repo, f"--grep={change.digest}", "HEAD") if repo.head else []
        if change.digest in Trust(repo, base.commit or repo.head).approvals(naming):
            change.status = "approved"
        yield change


def carried(tree: Tree, files: Sequence[StagedFile], decisions: Sequence[Decision]) -> Contents:
    """The files of HEAD or the index that change: by `files`, and by what only HEAD has."""
    rejected: dict[str, list[Change]] = {}
    for decision in decisions:
        change = decision.change
        if change.is_only_in_head and decision.verdict == "reject" and change.pair.names:
            rejected.setdefault(change.path, []).append(change)
    undone = patched_files(tree, map(_undoing, rejected.values()))
    if isinstance(tree, GitTree):
        tree = EditedTree(tree.repo, tree.commit, undone)
    return undone | patched_files(tree, files)


def _undoing(changes: list[Change]) -> StagedFile:
    """The edit of HEAD's version that takes one file's changes back."""
    by_extent: dict[str, FilePair] = {}
    by_pair: dict[FilePair, list[Step]] = defaultdict(list)
    for change in changes:
        by_extent[change.extent] = change.pair
        by_pair[change.pair] += change.steps
    first = by_extent.get("file") or by_extent.get("name") or changes[0].pair
    document = first.new
    if "file" in by_extent:
        return StagedFile(first.names, document, first.old, whole=by_extent)
    for pair, steps in by_pair.items():
        document = reverted(FilePair(pair.new, document).alignment, pair.alignment.old, steps)
    if document and "name" in by_extent:
        document = parse(document.text, first.names[-1], document.encoding)
    return StagedFile(first.names, first.new, document, whole=by_extent.keys() - {"entry"})
