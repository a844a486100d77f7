"""Comparing two versions of the memory files, entry by entry."""

from collections.abc import Iterator

from memfile import aging
from memfile.document import Document, Entry, Section, sources, units
from memfile.document.fields import wording
from memfile.document.pairing import Pair, pair_up
from memfile.document.parser import parse_past
from memfile.project import Project
from memfile.review.model import Change, ChangeKind, Slot
from memfile.rules import Survey


def find_slots(base: Project, view: Project, names: list[str]) -> list[Slot]:
    """Each memory file with its counterpart at the base."""
    old = {name: data for name in base.shared_files() if (data := base.read(name)) is not None}
    slots, created = [], []
    for document in filter(None, map(view.document, names)):
        data = old.pop(document.name, None)
        if data is None:
            data = base.read(document.name)
        if data is None:
            created.append(document)
        else:
            same = data == document.data
            slots.append(Slot(document if same else parse_past(data, document.name), document))
    deleted = [parse_past(data, name) for name, data in old.items()]
    for document in created:
        origin = next((gone for gone in deleted if _is_same_file(gone, document)), None)
        deleted = [gone for gone in deleted if gone is not origin]
        slots.append(Slot(origin, document))
    return slots + [Slot(gone, None) for gone in deleted]


def _is_same_file(old: Document, new: Document) -> bool:
    before, after = ({entry.id for entry in document.entries} for document in (old, new))
    return old.text == new.text or 2 * len(before & after) >= max(len(before), len(after), 1)


def entry_changes(survey: Survey, slot: Slot) -> Iterator[Change]:
    def pairs(section: Section) -> list[Pair]:
        old, new = ([e for e in d.entries if e.section is section] if d else [] for d in slot)
        return [(a, b) for a, b in pair_up(old, new) if not (a and b and _is_untouched(slot, a, b))]

    proposals = pairs(Section.PROPOSED)
    withdrawn = {old.id: old for old, new in proposals if old and not new}
    for old, new in pairs(Section.RULES):
        if new and not old and (proposal := withdrawn.pop(new.id, None)):
            proposals.remove((proposal, None))
            yield change_of(slot, "promoted", proposal, new)
        else:
            yield change_of(slot, _kind(survey, slot, old, new), old, new)
    for old, new in (*pairs(Section.FACTS), *proposals):
        yield change_of(slot, _kind(survey, slot, old, new), old, new)


def _is_untouched(slot: Slot, old: Entry, new: Entry) -> bool:
    return bool(slot.old and slot.new and slot.old.lines_of(old) == slot.new.lines_of(new))


def change_of(slot: Slot, kind: ChangeKind, old: Entry | None, new: Entry | None) -> Change:
    entry = new or old
    assert entry and entry.section
    heading = slot.new.span(entry.section).start if slot.new else 0
    keys = frozenset(units.key_of(side) for side in (old, new) if side)
    line = new.line if new else heading or 1
    change = Change(slot.names[0], line, entry.section, kind, old, new, keys, slot)
    if kind in ("expired", "tidied") or entry.section is Section.PROPOSED:
        change.status = "ok"
    return change


def _kind(survey: Survey, slot: Slot, old: Entry | None, new: Entry | None) -> ChangeKind:
    if not old:
        return "added"
    if not new:
        expired = aging.is_expired(old, survey.project.settings, survey.today)
        return "expired" if expired else "deleted"
    if old.standard() == new.standard():
        return "tidied"
    if not _same_words(old.text, new.text) or old.section is not Section.FACTS:
        return "replaced"
    differing = {
        name for name in {*old.values, *new.values} if old.values.get(name) != new.values.get(name)
    }
    evidence_stands = not differing & {"source", "pin"} or bool(
        slot.new and survey.drift.same_evidence(slot.new, old, new)
    )
    if "extra" in differing or (not evidence_stands and _cited(old) != _cited(new)):
        return "replaced"
    if "confirmed" in differing or not evidence_stands:  # a new pin vouches for new evidence
        return "reconfirmed"
    return "postponed" if "review by" in differing else "tidied"


def _same_words(old: str, new: str) -> bool:
    """An id ignores letter case, but in a name or a path that is a change."""
    before, after = (" ".join(wording(text)) for text in (old, new))
    return before[:1].lower() + before[1:] == after[:1].lower() + after[1:]


def _cited(fact: Entry) -> str:
    place = sources.place_of(fact.get("source"))
    return place.path if place and place.lines else fact.get("source")
