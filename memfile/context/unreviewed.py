"""`load_unreviewed = false`: which rules and facts have passed review.

What the trusted version of a file holds needs no review, so one runs only for the rest.
"""

from collections.abc import Iterable
from functools import cached_property

from memfile.document import Document, Entry
from memfile.errors import MemfileError
from memfile.lint.checked_file import LintRun
from memfile.project import Project, due_dates, review_condition
from memfile.review.base import find_base
from memfile.review.compare import review
from memfile.review.model import DATES_ONLY, Base, Change, Review
from memfile.review.trusted import trusted_tree
from memfile.sources import State

Key = tuple[object, ...]


class Reviewed:
    def __init__(self, run: LintRun) -> None:
        self._run = run
        self._project = run.project
        self._trusted_keys: dict[str, set[Key]] = {}
        self._base: Base | None = None
        self._trusted: Project | None = None
        self.failure = ""  # why review could not run
        try:
            repo = self._project.require_repo("`review`")
            self._base = find_base(self._project, repo)
            self._trusted = self._project.at(trusted_tree(self._project, repo, self._base))
        except MemfileError as error:
            self.failure = str(error)

    def is_required(self, was_ever_set: bool | None) -> bool:
        """Whether the setting holds although the working tree lacks it: until that is approved."""
        repo = self._project.repo
        if not (repo and self._base and self._trusted):
            return bool(was_ever_set)
        try:
            is_lifted = self._trusted.settings.load_unreviewed
        except MemfileError:
            return bool(was_ever_set)
        if is_lifted and not review_condition.was_set_since(repo, self._base.commit):
            return False
        changes = self._review.changes if self._review else []
        statuses = {change.status for change in changes if change.extent == "settings"}
        return statuses != {"approved"}

    def has(self, document: Document, entry: Entry, headings: Iterable[Entry]) -> bool:
        """Whether a person has passed `entry`, under these `headings`."""
        if _key(entry) in self._keys_in(document.name):
            return True
        outstanding = self._outstanding.get((document.name, document.text))
        if outstanding is None:  # review cannot run, or does not cover this file
            return False
        return all(shown.line not in outstanding for shown in (entry, *headings))

    def _keys_in(self, name: str) -> set[Key]:
        if name not in self._trusted_keys:
            self._trusted_keys[name] = set()
            try:
                document = self._trusted.document(name) if self._trusted else None
                self._trusted_keys[name].update(map(_key, document.statements if document else ()))
            except MemfileError as error:
                self.failure = str(error)
        return self._trusted_keys[name]

    @cached_property
    def _review(self) -> Review | None:
        try:
            return review(self._project, self._base) if self._base else None
        except MemfileError as error:
            self.failure = str(error)
            return None

    @cached_property
    def _outstanding(self) -> dict[tuple[str, str], set[int]]:
        """For each file as review read it, the lines at which its outstanding entries start."""
        if not self._review:
            return {}
        files = (pair.new for pair in self._review.pairs if pair.new)
        lines: dict[tuple[str, str], set[int]] = {(new.name, new.text): set() for new in files}
        for change in self._review.outstanding:
            new = change.pair.new
            if not new or change.extent == "file" or self._only_renews(self._review, change):
                continue
            entries = [change.after, *(step.new for step in change.steps)]
            lines[new.name, new.text].update(e.line for e in entries if isinstance(e, Entry))
        return lines

    def _only_renews(self, found: Review, change: Change) -> bool:
        """Whether a fact has new dates, and would be served just the same with its trusted ones."""
        old, document = change.before, change.pair.new
        if not (change.kind in DATES_ONLY and isinstance(old, Entry) and document):
            return False
        if due_dates.is_expired(old, found.view.settings, self._run.today):
            return False
        return self._run.drift.check(document, old).state not in (State.CHANGED, State.MISSING)


def _key(entry: Entry) -> Key:
    return entry.section, entry.group, entry.standard()
