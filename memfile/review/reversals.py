"""Approved changes that have been taken back, so that the base and the working tree agree again.

For rules and protected text, that is always a change. For other text it is one where a reviewed
mark would have shown it, had an amend or a rebase not made the mark void.
"""

from collections.abc import Iterator
from functools import cache

from memfile.document import Document, Entry, Section
from memfile.document.alignment import Step
from memfile.git.log import Commit
from memfile.lint.checked_file import LintRun
from memfile.project import protection
from memfile.review.approvals import APPROVED, REVIEWED, Trust
from memfile.review.authors import Names, Span
from memfile.review.changes import change_of, entry_changes, kind_in_section
from memfile.review.file_pairs import FilePair
from memfile.review.findings import mark_reserved
from memfile.review.model import Base, Change, digest
from memfile.review.outside_entries import part_changes
from memfile.review.versions import Key, key_of


class Reversals:
    def __init__(self, span: Span, base: Base, trust: Trust) -> None:
        self.span, self.trust = span, trust
        self.sections = (Section.RULES,) if base.commit else (Section.RULES, Section.FACTS)
        # A review that an agent has amended approves nothing, but is still a reason to ask.
        self.deciding = trust.signed(span.deciding)
        self.digests = {each for commit in self.deciding for each in commit.trailers(APPROVED)}
        self.under_void_marks: set[str] = set()
        if base.is_trunk:  # where a valid mark would be the base, and not in the span
            for mark in trust.signed([c for c in span.commits if c.trailers(REVIEWED)]):
                if mark.id not in self.under_void_marks:
                    self.under_void_marks |= span.lineage(mark.id)

    def was_approved(self, change: Change) -> bool:
        """Whether a commit approves the change, even if that no longer counts."""
        names = self.span.names_of(change) if self.digests else ()
        return any(change.digest_under(name) in self.digests for name in names)

    def deleted_files(self, pairs: list[FilePair]) -> Iterator[FilePair]:
        """The files that the base lacks, that a review under a void mark saw, and are gone."""
        if not self.under_void_marks:
            return
        renamed = {name for pair in pairs for name in self.span.names_in(pair)}
        for name in self.span.passing:
            is_gone = name not in renamed and self.span.view.read(name) is None
            if is_gone and (reviewed := self._last_reviewed(name)):
                yield FilePair(reviewed, None)

    def _last_reviewed(self, name: str) -> Document | None:
        for commit in self.deciding:
            then = self.span.version(commit.id, (name,))
            if then and commit.id in self.under_void_marks:
                return then.document
        return None

    def in_file(self, run: LintRun, pair: FilePair, shown: list[Change]) -> list[Change]:
        """The reversals in one file, but for the changes in `shown`."""
        if not (pair.new and self.deciding and self.span.is_touched(self.span.names_in(pair))):
            return []
        newest: dict[object, Change] = {}
        for change in (*self._of_rules_and_facts(run, pair), *self._of_other_text(run, pair)):
            change.path = pair.new.name
            subject = change.subject or key_of(change.steps[0].entry)
            newest.setdefault((subject, change.repeat), change)
        known = {change.digest for change in shown}
        return [change for change in newest.values() if change.digest not in known]

    def overwritten(self, run: LintRun, pair: FilePair) -> Iterator[Change]:
        """What agents did to the rules that people have committed since the base.

        With no base, to their facts too.
        """
        names = self.span.names_in(pair)
        if pair.is_ordinary or not pair.new:
            return
        pairs = cache(FilePair)
        for key, touches in self.span.touches(names, False).items():
            by_people = [t.commit for t in touches if not self.trust.agent_of(t.commit)]
            if key[0] not in self.sections or not by_people or by_people[-1] is touches[-1].commit:
                continue
            then = self.span.version(by_people[-1].id, names)
            if not then or by_people[-1].id not in self.span.lineage(touches[-1].commit.id):
                continue
            since = pairs(then.document, pair.new)
            for entry in then.document.statements:
                step = since.alignment.step_from(entry)
                if key_of(entry) == key and step.is_changed:
                    change = change_of(since, kind_in_section(run, since, step), step)
                    change.reserved_as = "a rule" if entry.section is Section.RULES else ""
                    if change.kind in ("deleted", "replaced", "moved"):
                        yield change

    def _since_decisions(self, pair: FilePair) -> Iterator[tuple[Commit, FilePair]]:
        """Each commit with approvals, newest first, and the file from then to now."""
        names = self.span.names_in(pair)
        for commit in self.deciding:
            # An amended commit keeps its approvals, and may have lost what they were for.
            versions = (self.span.version(at, names) for at in (commit.id, *commit.parents))
            for then in dict.fromkeys(filter(None, versions)):
                yield commit, FilePair(then.document, pair.new)

    def _of_rules_and_facts(self, run: LintRun, pair: FilePair) -> Iterator[Change]:
        if pair.is_ordinary:
            return
        names = self.span.names_in(pair)
        for commit, since in self._since_decisions(pair):
            for step in _steps_back(pair, since, Section.RULES, names, commit):
                change = change_of(since, kind_in_section(run, since, step), step)
                change.reserved_as = "a rule"
                yield change
            if commit.id in self.under_void_marks:
                for step in _steps_back(pair, since, Section.FACTS, names, commit):
                    yield change_of(since, kind_in_section(run, since, step), step)

    def _of_other_text(self, run: LintRun, pair: FilePair) -> Iterator[Change]:
        """An instruction file's entries, and a memory file's header and guidance."""
        assert pair.new
        is_protected = pair.is_ordinary and protection.protected_entries(run.project, pair.new)
        if not (self.under_void_marks or is_protected):
            return
        names = self.span.names_in(pair)
        for commit, since in self._since_decisions(pair):
            changes = entry_changes(run, since) if since.is_ordinary else list(part_changes(since))
            mark_reserved(run.project, since, changes)
            approved = set(commit.trailers(APPROVED))
            for change in changes:
                counts = change.is_binding or commit.id in self.under_void_marks
                if counts and any(change.opposite_under(name) in approved for name in names):
                    yield change


def _steps_back(
    pair: FilePair, since: FilePair, section: Section, names: Names, commit: Commit
) -> Iterator[Step]:
    """The steps of `since` that lead from what `commit` approved back to the base."""
    base, then, now = (_by_key(document, section) for document in (pair.old, since.old, pair.new))
    approved = set(commit.trailers(APPROVED))

    def is_approved(old: Entry | None, new: Entry | None) -> bool:
        return any(digest(name, section, old, new) in approved for name in names)

    came = [entry for key, entry in then.items() if not _is_same(entry, base.get(key))]
    for entry in came:
        key = key_of(entry)
        if key not in base and key not in now and is_approved(None, entry):
            yield Step(entry, None)
    for key, old in base.items():
        if not _is_same(old, now.get(key)) or _is_same(old, then.get(key)):
            continue
        successor = next((entry for entry in came if is_approved(old, entry)), None)
        if successor and (successor.id == old.id or key_of(successor) not in now):
            yield Step(successor, now[key], in_place=successor.place == now[key].place)
        elif successor or is_approved(old, None):
            yield Step(None, now[key])


def _by_key(document: Document | None, section: Section) -> dict[Key, Entry]:
    entries = document.entries_in(section) if document else []
    return {key_of(entry): entry for entry in entries}


def _is_same(entry: Entry, other: Entry | None) -> bool:
    return not Step(entry, other).is_changed
