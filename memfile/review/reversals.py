"""What was undone after the base, so that comparing with the base cannot show it.

A rule or protected text that was approved and then taken back is always a change. Other text is
one where a checkpoint would have shown it, had an amend or a rebase not made that invalid.
"""

from collections.abc import Iterator
from functools import cache

from memfile.document import Document, Entry, Section
from memfile.document.alignment import Step
from memfile.document.model import SECTION_FIELDS
from memfile.git.log import Commit
from memfile.lint.checked_file import LintRun
from memfile.project import protection
from memfile.review.approvals import APPROVED, REVIEWED, with_trailer
from memfile.review.authors import CommitRange, Names, key_of
from memfile.review.changes import change_in_section, changes_in
from memfile.review.file_pairs import FilePair
from memfile.review.model import Change, digest


class Reversals:
    def __init__(self, commit_range: CommitRange, run: LintRun) -> None:
        self._range, self._run = commit_range, run
        # A review that an agent has amended approves nothing, but is still a reason to ask.
        self._deciding = commit_range.trust.signed(with_trailer(commit_range.commits, APPROVED))
        self._digests: set[str] = set()
        for commit in self._deciding:
            self._digests.update(commit.trailers(APPROVED))
        self._up_to_checkpoint: set[str] = set()
        if commit_range.base.is_trunk:  # where a valid checkpoint would be the base
            for checkpoint in commit_range.trust.signed(
                with_trailer(commit_range.commits, REVIEWED)
            ):
                if checkpoint.id not in self._up_to_checkpoint:
                    self._up_to_checkpoint |= commit_range.lineage(checkpoint.id)

    def was_approved(self, change: Change) -> bool:
        """Whether a commit approves the change, even if that no longer counts."""
        return not self._digests.isdisjoint(map(change.digest_under, self._range.names_of(change)))

    def deleted_files(self, pairs: list[FilePair]) -> Iterator[FilePair]:
        """The files that the base lacks, that an invalid checkpoint had, and that are gone."""
        commit_range = self._range
        gone = set(commit_range.passing).difference(*map(commit_range.names_in, pairs))
        for name in sorted(gone):
            if commit_range.view.read(name) is not None:
                continue
            for commit in self._deciding:
                then = commit.id in self._up_to_checkpoint and commit_range.document(
                    commit.id, (name,)
                )
                if then:
                    yield FilePair(then, None)
                    break

    def of_approvals(self, pair: FilePair) -> list[Change]:
        """The approved changes to one file that have been taken back."""
        commit_range, names = self._range, self._range.names_in(pair)
        if not (pair.new and commit_range.history(names)):
            return []
        is_protected = pair.is_ordinary and protection.protected_entries(
            commit_range.view, pair.new
        )
        if pair.is_ordinary and not (is_protected or self._up_to_checkpoint):
            return []
        newest: dict[object, Change] = {}
        for commit in self._deciding:
            # An amended commit keeps its approvals, and may have lost what they were for.
            versions = [commit_range.document(at, names) for at in (commit.id, *commit.parents)]
            for then in dict.fromkeys(filter(None, versions)):
                for change in self._taken_back(commit, pair, FilePair(then, pair.new), names):
                    subject = change.subject or key_of(change.steps[0].entry)
                    newest.setdefault((subject, change.repeat), change)
        return list(newest.values())

    def _taken_back(
        self, commit: Commit, pair: FilePair, since: FilePair, names: Names
    ) -> Iterator[Change]:
        approved, is_checkpointed = (
            set(commit.trailers(APPROVED)),
            commit.id in self._up_to_checkpoint,
        )
        for section in (Section.RULES, Section.FACTS) if is_checkpointed else (Section.RULES,):
            for step in _steps_back(pair, since, section, names, approved):
                yield change_in_section(self._run, since, step)
        if not (is_checkpointed or pair.is_ordinary):
            return
        for change in changes_in(self._run, since):  # instructions, a header or guidance
            is_other_text = change.section not in SECTION_FIELDS and change.extent != "name"
            is_approved = not approved.isdisjoint(map(change.opposite_under, names))
            if is_other_text and is_approved and (is_checkpointed or change.is_binding):
                yield change

    def of_peoples_edits(self, pair: FilePair) -> Iterator[Change]:
        """What agents did to the rules that people have committed since the base.

        With no base, to their facts too.
        """
        commit_range, names = self._range, self._range.names_in(pair)
        if pair.is_ordinary or not pair.new:
            return
        sections = (Section.RULES,) if commit_range.base.commit else (Section.RULES, Section.FACTS)
        pair_of = cache(FilePair)
        for key, edits in commit_range.edits(names, False).items():
            last = edits[-1].commit
            if key[0] not in sections or not commit_range.trust.agent_of(last):
                continue
            by_people = [e.commit.id for e in edits if not commit_range.trust.agent_of(e.commit)]
            if not by_people or by_people[-1] not in commit_range.lineage(last.id):
                continue
            since = pair_of(commit_range.document(by_people[-1], names), pair.new)
            for entry in since.alignment.old.statements:
                if key_of(entry) == key:
                    change = change_in_section(self._run, since, since.alignment.step_from(entry))
                    if change.kind in ("deleted", "replaced", "moved"):
                        yield change


def _steps_back(
    pair: FilePair, since: FilePair, section: Section, names: Names, approved: set[str]
) -> Iterator[Step]:
    """The steps of `since` that lead from what was approved back to the base."""
    base, then, now = (
        _by_id(pair.old, section),
        _by_id(since.old, section),
        _by_id(pair.new, section),
    )

    def is_approved(old: Entry | None, new: Entry | None) -> bool:
        return any(digest(name, section, old, new) in approved for name in names)

    came = []
    for entry in then.values():
        if Step(entry, base.get(entry.id)).is_changed:
            came.append(entry)
        if entry.id not in base and entry.id not in now and is_approved(None, entry):
            yield Step(entry, None)
    for old in base.values():
        if Step(old, now.get(old.id)).is_changed or not Step(old, then.get(old.id)).is_changed:
            continue
        back = now[old.id]
        successor = next((entry for entry in came if is_approved(old, entry)), None)
        if successor and (successor.id == old.id or successor.id not in now):
            yield Step(successor, back, in_place=successor.place == back.place)
        elif successor or is_approved(old, None):
            yield Step(None, back)


def _by_id(document: Document | None, section: Section) -> dict[str, Entry]:
    if document:
        return {entry.id: entry for entry in document.entries_in(section)}
    return {}
