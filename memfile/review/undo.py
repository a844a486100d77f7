"""What decisions do to the working files."""

from collections.abc import Iterator

from memfile.document import Document, Entry, Revision, Section, parse
from memfile.document.alignment import Alignment, Step
from memfile.document.patch import patch, skeleton
from memfile.document.revision import Removal, entry_line
from memfile.edit import locked_write
from memfile.edit.partial_commit import Carry
from memfile.edit.propose import draft_promotion
from memfile.errors import MemfileError
from memfile.project import Project, removed, settings_files
from memfile.review.decisions import Decision
from memfile.review.file_pairs import FilePair
from memfile.review.model import Change, Review
from memfile.system import disk
from memfile.system.clock import today


def edit_file(project: Project, current: Review, decisions: list[Decision]) -> Carry:
    """Apply one file's decisions to the working tree. Returns what the commit takes from it."""
    name = decisions[0].change.path
    pair = next(pair for pair in current.pairs if pair.names[0] == name)
    decisions = _with_repeats(current, decisions)
    before = project.document(name) if pair.new else None
    on_entries = [d for d in decisions if d.change.extent not in ("file", "name")]
    rejects_file = any(d.verdict == "reject" and d not in on_entries for d in decisions)
    approved = [
        d.change for d in on_entries if d.verdict == "approve" and d.change.extent == "entry"
    ]

    edits = [decision for decision in on_entries if decision.verdict != "approve"]
    if rejects_file:
        name = _undo_file_change(project, pair, approved)
    if edits and (not rejects_file or (pair.old and pair.new)):
        _edit_entries(project, name, pair, edits)

    to_before = Alignment(pair.new, before).forward if pair.new and before else {}
    steps = [(change.pair.old, step) for change in approved for step in change.steps]
    demoted = [d.change.after for d in edits if d.verdict == "demote" and not d.change.commit]
    return Carry(
        pair.names,
        before,
        project.document(name) if pair.new or rejects_file or edits else None,
        kept=[to_before[step.new] for _, step in steps if step.new],
        gone=[(base, step.old) for base, step in steps if base and step.old],
        whole={decision.change.extent for decision in decisions} - {"entry"},
        unapproved=[entry.id for entry in demoted if isinstance(entry, Entry)],
    )


def _with_repeats(current: Review, decisions: list[Decision]) -> list[Decision]:
    """Two identical facts have one id, and so one decision."""
    by_digest = {decision.change.digest: decision for decision in decisions}
    decided = {decision.change for decision in decisions}
    repeats = (c for c in current.changes if c.digest in by_digest and c not in decided)
    further = [by_digest[change.digest]._replace(change=change) for change in repeats]
    return decisions + [d for d in further if d.verdict in ("approve", "reject", "demote")]


def _edit_entries(project: Project, name: str, pair: FilePair, decisions: list[Decision]) -> None:
    def edit(revision: Revision) -> None:
        document, removals = revision.document, []
        # A rule that was approved and has gone again comes back from the commit that had it.
        for source in dict.fromkeys(decision.change.pair.old for decision in decisions):
            group = [decision for decision in decisions if decision.change.pair.old is source]
            document, lost = _reverted(document, source or parse(""), pair.new, group)
            removals += lost
        proposals = Revision(document)
        for decision in decisions:
            _edit_proposals(proposals, decision)
        revision.become(proposals.result(), [*removals, *proposals.removals])

    blank = skeleton(pair.old).text if pair.old else None
    locked_write.rewrite(project, name, edit, blank=blank)


def _reverted(
    document: Document, base: Document, seen: Document | None, decisions: list[Decision]
) -> tuple[Document, list[Removal]]:
    """`document`, which the person saw as `seen`, with the rejected entries as `base` has them."""
    counterpart = Alignment(seen, document).forward if seen else {}
    drop, take, removals = list[Entry](), list[Entry](), []
    for decision in decisions:
        for step in _steps_undone(decision):
            take += filter(None, [step.old])
            if not step.new or step.new not in counterpart:
                continue
            drop.append(counterpart[step.new])
            if step.is_reworded or not step.old:
                reason = "demoted" if decision.verdict == "demote" else "rejected"
                removals.append(removed.removal_of(document, drop[-1], reason))
    return patch(Alignment(base, document).reversed(), drop, take, renumber=True), removals


def _steps_undone(decision: Decision) -> Iterator[Step]:
    for step in decision.change.steps:
        is_demoted = decision.verdict == "demote" and step.entry.section is Section.RULES
        if decision.verdict == "reject" or is_demoted:
            yield step


def _edit_proposals(revision: Revision, decision: Decision) -> None:
    entry = decision.change.after
    if not isinstance(entry, Entry):
        return
    proposals = [e for e in revision.document.entries_in(Section.PROPOSED) if e.id == entry.id]
    if decision.verdict == "demote" and not proposals:
        values = {"why": entry.get("why"), "observed in": "review", "date": str(today())}
        revision.add_new(Section.PROPOSED, entry_line(Section.PROPOSED, entry.text, values))
    for proposal in proposals:
        if decision.verdict == "drop":
            revision.remove(proposal, "dropped")
        elif decision.verdict == "promote":
            draft_promotion(revision, proposal, decision.why)


def _undo_file_change(project: Project, pair: FilePair, approved: list[Change]) -> str:
    """Delete a created file, restore a deleted one, or move a renamed one back."""
    now = project.document(pair.new.name) if pair.new else None
    if pair.old:
        deleted = [step.old for change in approved for step in change.steps if step.old]
        restored = now or patch(pair.alignment, deleted, [])
        path = project.root / pair.old.name
        if path.is_symlink() or not disk.swap(path, None, restored.data):
            raise MemfileError(f"{pair.old.name} is in the way; move it and try again.")
    elif now:
        lines = [line.rstrip("\r\n") for line in now.lines]
        removed.keep(project, now.name, [Removal(None, now.name, lines, "rejected")], now.text)
    if now:
        _replace(project, now.name, now.data, None)
    return pair.names[-1]


def restore_settings(project: Project, trusted: Project, name: str) -> None:
    now = project.read(name)
    lost = settings_files.text_of(name, now) or ""
    removed.keep(project, name, [Removal(None, name, lost.split("\n"), "rejected")], lost)
    _replace(project, name, now, settings_files.with_settings_of(name, now, trusted.read(name)))


def _replace(project: Project, name: str, old: bytes | None, new: bytes | None) -> None:
    if not disk.swap(project.root / name, old, new):
        raise MemfileError(f"{name} changed just now, or is not checked out here.")
