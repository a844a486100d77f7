"""From claims that have lapsed to what made them false: a commit, and perhaps a rename."""

import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from memfile.git.repo import GitError
from memfile.stale.claim import Claim, Lapse
from memfile.stale.code_search import is_searched
from memfile.stale.dating import Writing
from memfile.stale.history import History, LoggedCommit, renamed_folder
from memfile.stale.paths import PathClaim
from memfile.stale.snapshots import Commit, Present

_MOVES = 10  # how often the evidence is followed to another file
_MOST_FILES = 1000  # to name in one search
_SCRATCH = (
    r"(?i)(?:^|/)[._]?(?:te?mp|scratch|drafts?|plans?|wip|inbox|todo|pending|active|in.progress"
    r"|logs?|out|output|cache|changesets?|unreleased|newsfragments|[\w-]+\.d)$"
)


class Cause(NamedTuple):
    """With no `commit`, either it is not committed yet or the clone cannot tell."""

    lapse: Lapse
    commit: LoggedCommit | None = None
    is_uncommitted: bool = False
    successor: str | None = None  # a path's present name


class Causes:
    """Traces the lapses of one file, with one walk through history for all of them."""

    def __init__(
        self,
        history: History,
        now: Present,
        lapses: Sequence[Lapse],
        writings: Sequence[Writing | None],
    ) -> None:
        self._history = history
        self._now = now
        self._tip = history.tips[0]
        self._start = None  # an undated line may be as old as the repository
        if all(writings):
            self._start = min(filter(None, writings), key=lambda writing: writing.time).commit
        self._commits: list[LoggedCommit] = []
        self._known: dict[tuple[str, str], Cause] = {}
        tip = history.at(self._tip)
        with suppress(GitError):
            if evidence := {lapse.evidence for lapse in lapses if not lapse.held(tip)}:
                self._commits = history.log(self._start, self._tip, evidence)

    def of(self, claim: Claim, lapse: Lapse) -> Cause:
        key = lapse.subject, lapse.message
        if key not in self._known:
            try:
                self._known[key] = self._trace(claim, lapse)
            except GitError:  # that it lapsed is known; only the commit is not
                self._known[key] = Cause(lapse)
        return self._known[key]

    def _trace(self, claim: Claim, lapse: Lapse) -> Cause:
        history, commits = self._history, self._commits
        for _ in range(_MOVES):
            if lapse.held(history.at(self._tip)):
                commit = None
                break
            commit = history.ending(commits, lapse.evidence, lapse.held)
            if not commit:  # the evidence came and went without reaching the main line
                commits = history.log(self._start, self._tip, [lapse.evidence], branches=True)
                commit = history.ending(commits, lapse.evidence, lapse.held)
            if not commit:
                return Cause(lapse)
            moved = self._moved(claim, lapse, commit)
            if not moved:
                break
            lapse = moved
            commits = history.log(commit.id, self._tip, [lapse.evidence])
        successor = None
        if isinstance(claim, PathClaim):
            successor = self._successor(lapse.evidence, commit)
        return Cause(lapse, commit, commit is None, successor)

    def _moved(self, claim: Claim, lapse: Lapse, commit: LoggedCommit) -> Lapse | None:
        """The claim's next evidence, if this commit only moved it to another file."""
        after = self._history.at(commit.id)
        if claim.search_words:
            changed = self._history.log(commit.parents[0], commit.id)[-1].changes
            code = list(filter(is_searched, changed))
            if len(code) < _MOST_FILES:
                after = Commit(self._history.repo, commit.id, code)
        moved = claim.lapse(after, self._now)
        return moved if moved and moved.evidence != lapse.evidence else None

    def _successor(self, path: str, commit: LoggedCommit | None) -> str | None:
        history = self._history
        for _ in range(_MOVES):
            name = self._renamed(commit, path) if commit else self._uncommitted_name(path)
            if not name or self._now.exists(name):
                return name
            if not commit:
                return None
            path = name
            if history.at(self._tip).exists(path):
                commit = None
                continue
            later = history.log(commit.id, self._tip, [path])
            commit = history.ending(later, path, PathClaim.gone(path).held)
            if not commit:
                return None
        return None

    def _renamed(self, commit: LoggedCommit, path: str) -> str | None:
        """Git sees no rename if the content changed too much, but a new spelling shows one."""
        history = self._history
        if name := history.renamed(commit, path):
            return name
        before, after = history.at(commit.parents[0]), history.at(commit.id)
        for other in after.files_at(posixpath.dirname(path)):
            if _letters(other) == _letters(path) and not before.exists(other):
                return other
        return None

    def _uncommitted_name(self, path: str) -> str | None:
        tip = self._history.at(self._tip)
        if not tip.is_folder(path):
            return self._now.files.successor(path)
        renames = {old: new for new, old in self._history.repo.staged_renames.items()}
        return renamed_folder(path, tip, renames)

    def is_transient(self, cause: Cause) -> bool:
        """Git has no empty folders, so one for passing files is gone whenever it has none."""
        path = cause.lapse.evidence
        if cause.successor or not (cause.commit or cause.is_uncommitted):
            return False
        before = cause.commit.parents[0] if cause.commit else self._tip
        with suppress(GitError):
            if self._history.at(before).is_folder(path):
                return bool(re.search(_SCRATCH, path)) or self._history.comes_and_goes(path)
        return False


def _letters(path: str) -> str:
    """The same for `decisionLog.md` and `decision-log.md`."""
    return path.lower().replace("-", "").replace("_", "")
