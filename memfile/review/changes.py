"""What became of each rule, fact, proposal and instruction of a file."""

from collections import Counter
from collections.abc import Iterator

from memfile.document import Entry, Section, sources, spacing
from memfile.document.alignment import Step
from memfile.document.meaning import plain
from memfile.document.model import SECTION_FIELDS
from memfile.lint.checked_file import LintRun
from memfile.project import agent_files, due_dates
from memfile.review.file_pairs import FilePair
from memfile.review.model import Change, ChangeKind


def entry_changes(run: LintRun, pair: FilePair) -> list[Change]:
    if not pair.is_ordinary:
        return list(_in_sections(run, pair))
    if not (pair.old and pair.new) or agent_files.is_data(run.project, pair.new.name):
        return []  # the whole file is one change
    changes, seen = [], Counter[str]()
    for step in spacing.differences(pair.alignment):
        change = change_of(pair, _kind(step), step)
        twin = change.digest_under(change.path)
        change.repeat = seen[twin]
        seen[twin] += 1
        changes.append(change)
    return changes


def _in_sections(run: LintRun, pair: FilePair) -> Iterator[Change]:
    steps = [
        step
        for step in pair.alignment.steps()
        if step.entry.section in SECTION_FIELDS and not _is_untouched(pair, step)
    ]
    new_rules = {s.entry.id: s for s in steps if s.entry.section is Section.RULES and not s.old}
    promoted = set()
    for step in steps:
        is_withdrawn = step.entry.section is Section.PROPOSED and not step.new
        if is_withdrawn and (rule := new_rules.pop(step.entry.id, None)):
            promoted |= {step, rule}
            yield change_of(pair, "promoted", step, rule)
    for step in steps:
        if step in promoted:
            continue
        change = change_of(pair, kind_in_section(run, pair, step), step)
        if change.section is Section.PROPOSED and step.new and step.is_changed:
            file = agent_files.find(run.project).get(change.path)
            if file and file.hosts:  # a host loads the file as it is, proposals too
                change.status = "pending"
        yield change


def _is_untouched(pair: FilePair, step: Step) -> bool:
    if not (pair.old and pair.new and step.old and step.new) or step.is_moved:
        return False
    return pair.old.lines_of(step.old) == pair.new.lines_of(step.new)


def change_of(pair: FilePair, kind: ChangeKind, *steps: Step) -> Change:
    """The change from the first step's old entry to the last step's new one."""
    old, new, entry = steps[0].old, steps[-1].new, steps[-1].entry
    line = new.line if new else _line_left_by(pair, entry)
    change = Change(pair.names[0], line, entry.section, kind, old, new, pair, steps=steps)
    if kind in ("expired", "tidied") or entry.section is Section.PROPOSED:
        change.status = "ok"
    return change


def proposal_in(pair: FilePair, proposal: Entry) -> Change:
    """An open proposal, as a change to promote or to drop."""
    return change_of(pair, "added", Step(None, proposal))


def _line_left_by(pair: FilePair, gone: Entry) -> int:
    """The line of the nearest heading over a deleted entry that is still there."""
    parent = gone.parent
    while parent and parent not in pair.alignment.forward:
        parent = parent.parent
    return pair.alignment.forward[parent].line if parent else 1


def _kind(step: Step) -> ChangeKind:
    if not step.old:
        return "added"
    if not step.new:
        return "deleted"
    if step.is_reworded:
        return "replaced"
    return "moved" if step.is_moved else "tidied"


def kind_in_section(run: LintRun, pair: FilePair, step: Step) -> ChangeKind:
    old, new, kind = step.old, step.new, _kind(step)
    if old and not new and due_dates.is_expired(old, run.project.settings, run.today):
        return "expired"
    if not (old and new and kind == "replaced" and old.section is Section.FACTS):
        return kind
    if plain(old.text) != plain(new.text):
        return kind
    kind = _kind_of_new_fields(run, pair, old, new)
    return "moved" if step.is_moved and kind != "replaced" else kind


def _kind_of_new_fields(run: LintRun, pair: FilePair, old: Entry, new: Entry) -> ChangeKind:
    before, after = old.values, new.values
    differing = {n for n in before | after if plain(before.get(n, "")) != plain(after.get(n, ""))}
    evidence_stands = differing.isdisjoint({"source", "pin"})
    if not evidence_stands and pair.new:
        evidence_stands = run.drift.same_evidence(pair.new, old, new)
    if "extra" in differing or (not evidence_stands and _cited(old) != _cited(new)):
        return "replaced"
    if "confirmed" in differing or not evidence_stands:  # a new pin vouches for new evidence
        return "reconfirmed"
    return "postponed" if "review by" in differing else "tidied"


def _cited(fact: Entry) -> str:
    place = sources.place_of(fact.get("source"))
    return place.path if place and place.lines else fact.get("source")
