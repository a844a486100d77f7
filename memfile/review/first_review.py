"""Instruction files that no review has covered.

Such a file is approved whole once, and entry by entry after that. If people wrote it before
memfile looked at it, it is approved as they left it, and no rejection deletes that text.
"""

from datetime import date, timedelta

from memfile.document import Document, parse
from memfile.git.log import Commit
from memfile.project import Project, agent_files
from memfile.review.approvals import APPROVED, files_covered_by, with_trailer
from memfile.review.authors import CommitRange, Names
from memfile.review.changes import whole_text
from memfile.review.file_pairs import FilePair
from memfile.review.model import NEW_FILE, Base, Change
from memfile.system.clock import today

PREDATES_REVIEW = "it was there before memfile reviewed this file; edit the file by hand"

_RECENT = timedelta(days=30)


def not_covered(
    project: Project, trusted: Project, base: Base, pairs: list[FilePair]
) -> list[FilePair]:
    """The files that a checkpoint has, and does not vouch for."""
    repo, found = project.require_repo("`review`"), []
    for checkpoint in base.commits if base.is_trunk else ():
        lacking = set(agent_files.reviewed(trusted))
        lacking -= files_covered_by(project, repo, checkpoint) or set()
        for pair in pairs:
            if pair.old and pair.old.name in lacking and repo.file(checkpoint, pair.old.name):
                found.append(pair)
    return found


def split(commit_range: CommitRange, pair: FilePair) -> tuple[Change | None, FilePair]:
    """The file as one change, if it is to be approved whole; and what is left to compare."""
    now = pair.new
    if not now or (pair.old and commit_range.base.commit):
        return None, pair
    if not (pair.old or pair.is_ordinary):  # a new memory file is approved entry by entry
        return None, pair
    names = commit_range.names_in(pair)
    commit = _approving_the_whole(commit_range, names) or _last_inherited(commit_range, pair, names)
    then = commit_range.document(commit.id, names) if commit else pair.old
    if not then:
        return None, pair
    whole = _creation(then, now.name)
    if not commit_range.approvals.keys().isdisjoint(map(whole.digest_under, names)):
        whole.status = "approved"
    if commits := commit_range.history(names, up_to=commit):
        commit_range.credit(whole, commits)
    if (then.name, then.text) == (now.name, now.text):
        then = now
    elif not pair.old:
        then = parse(then.text, now.name)
    return whole, FilePair(then, now)


def is_inherited(commit_range: CommitRange, change: Change, whole: Change | None) -> bool:
    """Whether rejecting this would delete what people committed before any review."""
    if commit_range.base.commit or change.agent or not (change.day and change.after):
        return False
    if whole:
        return whole.status != "approved"
    reviews = {commit.id for commit in with_trailer(commit_range.commits, APPROVED)}
    return _is_old(change.day) and reviews.isdisjoint(commit_range.lineage(change.commit or ""))


def _approving_the_whole(commit_range: CommitRange, names: Names) -> Commit | None:
    """The last commit that approved the whole file, unless that was deleted since."""
    for commit in commit_range.deciding:
        then = commit_range.document(commit.id, names)
        if then and commit_range.approves(commit, _creation(then, then.name), names):
            for later in commit_range.history(names):
                if later.id not in commit_range.lineage(commit.id) and not commit_range.version(
                    later.id, names
                ):
                    return None
            return commit
    return None


def _last_inherited(commit_range: CommitRange, pair: FilePair, names: Names) -> Commit | None:
    """The end of the first unbroken run of the file's commits that no rejection undoes."""
    if not commit_range.base.is_trunk:
        return None
    found = None
    for commit in commit_range.history(names):
        signs = _is_old(commit.day), not commit_range.trust.agent_of(commit)
        stays = all(signs) if commit_range.base.commit else any(signs)
        if stays and commit_range.version(commit.id, names):
            found = commit
        elif found or pair.old:
            break
    return found


def _creation(document: Document, name: str) -> Change:
    return Change(name, None, whole_text(document), subject=NEW_FILE, cannot_reject=PREDATES_REVIEW)


def _is_old(day: date) -> bool:
    return day < today() - _RECENT
