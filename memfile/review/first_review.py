"""Instruction files that no review has covered.

Such a file is approved whole once, and entry by entry after that. If people wrote it before
memfile looked at it, it is approved as they left it, and no rejection deletes that text.
"""

from datetime import date, timedelta

from memfile.document import Document, parse
from memfile.git.log import Commit
from memfile.project import Project
from memfile.review.approvals import Approvals, Trust, files_covered_by
from memfile.review.authors import Names, Span
from memfile.review.file_pairs import NO_FILE, FilePair
from memfile.review.model import Base, Change
from memfile.review.outside_entries import NEW_FILE, as_a_whole
from memfile.system.clock import today

PREDATES_REVIEW = "it was there before memfile reviewed this file; edit the file by hand"

_RECENT = timedelta(days=30)


class FirstReview:
    def __init__(
        self, project: Project, span: Span, base: Base, trust: Trust, approvals: Approvals
    ) -> None:
        self._span, self._base, self._trust, self._approvals = span, base, trust, approvals
        self._covered: dict[str, set[str]] = {}  # by each reviewed mark
        for mark in base.commits if base.is_trunk else ():
            self._covered[mark] = files_covered_by(project, span.repo, mark) or set()

    def split(self, pair: FilePair) -> tuple[Change | None, FilePair]:
        """The file as one change, if it is to be approved whole; and what is left to compare."""
        now = pair.new
        if not now or (pair.old and self._was_covered(pair.old.name)):
            return None, pair
        if not (pair.old or pair.is_ordinary):  # a new memory file is approved entry by entry
            return None, pair
        names = self._span.names_in(pair)
        commits = self._up_to_approval(names) or self._inherited(pair, names)
        version = self._span.version(commits[-1].id, names) if commits else None
        then = version.document if version else pair.old
        if not then:
            return None, pair
        whole = _creation(then, now.name)
        if any(whole.digest_under(name) in self._approvals for name in names):
            whole.status = "approved"
        for commit in self._span.history(names):
            if not whole.commit or self._trust.agent_of(commit):
                whole.commit, whole.author = commit.id, str(commit.author)
                whole.agent = self._trust.agent_of(commit)
            if commit in commits[-1:]:
                break
        if not commits:
            whole.commit, whole.author, whole.agent = self._base.commit, None, None
        if (then.name, then.text) == (now.name, now.text):
            return whole, FilePair(now, now)
        return whole, FilePair(then if pair.old else parse(then.text, now.name), now)

    def is_inherited(self, change: Change, day: date | None, whole: Change | None) -> bool:
        """Whether rejecting this would delete what people committed before any review."""
        if change.agent or not (day and change.after):
            return False
        if whole:
            return whole.status != "approved" and not self._base.commit
        return not self._base.commit and _is_old(day)

    def _was_covered(self, name: str) -> bool:
        lacking = (mark for mark, names in self._covered.items() if name not in names)
        return not any(self._span.version(mark, (name,)) for mark in lacking)

    def _up_to_approval(self, names: Names) -> list[Commit]:
        """The last commit that approved the whole file, unless that was deleted since."""
        if not self._approvals:
            return []
        for commit in self._span.deciding:
            then = self._span.version(commit.id, names)
            if not then:
                continue
            whole = _creation(then.document, then.name)
            if any(commit in self._approvals.get(whole.digest_under(n), ()) for n in names):
                earlier = self._span.lineage(commit.id)
                later = [c for c in self._span.history(names) if c.id not in earlier]
                is_kept = all(self._span.version(each.id, names) for each in later)
                return [commit] if is_kept else []
        return []

    def _inherited(self, pair: FilePair, names: Names) -> list[Commit]:
        """The first unbroken run of the file's commits that stay, whatever is rejected."""
        if not self._base.is_trunk:
            return []
        is_first = bool(pair.old) or not self._base.commit
        found = []
        for commit in self._span.history(names):
            signs = _is_old(commit.day), not self._trust.agent_of(commit)
            stays = any(signs) if is_first else all(signs)
            if stays and self._span.version(commit.id, names):
                found.append(commit)
            elif found or pair.old:
                break
        return found


def _creation(document: Document, name: str) -> Change:
    text = as_a_whole(NO_FILE, document)
    created = Change(name, 1, None, "policy", None, text, NO_FILE, "history", subject=NEW_FILE)
    created.cannot_reject = PREDATES_REVIEW
    return created


def _is_old(day: date) -> bool:
    return day < today() - _RECENT
