"""Comparing two versions of the memory files, entry by entry."""

from collections.abc import Iterator

from memfile.document import Document, Entry, Section, keyed_units, sources
from memfile.document.fields import wording
from memfile.document.pairing import Pair, pair_up
from memfile.document.parser import parse_past
from memfile.lint.checked_file import LintRun
from memfile.project import Project, due_dates
from memfile.review.model import Change, ChangeKind, FilePair


def pair_files(base: Project, view: Project, names: list[str]) -> list[FilePair]:
    """Each memory file with its counterpart at the base."""
    old = {name: data for name in base.shared_files() if (data := base.read(name)) is not None}
    pairs, created = [], []
    for document in filter(None, map(view.document, names)):
        data = old.pop(document.name, None)
        if data is None:
            data = base.read(document.name)
        if data is None:
            created.append(document)
        else:
            same = data == document.data
            pairs.append(FilePair(document if same else parse_past(data, document.name), document))
    deleted = [parse_past(data, name) for name, data in old.items()]
    for document in created:
        origin = next((gone for gone in deleted if _is_same_file(gone, document)), None)
        deleted = [gone for gone in deleted if gone is not origin]
        pairs.append(FilePair(origin, document))
    return pairs + [FilePair(gone, None) for gone in deleted]


def _is_same_file(old: Document, new: Document) -> bool:
    before, after = ({entry.id for entry in document.statements} for document in (old, new))
    return old.text == new.text or 2 * len(before & after) >= max(len(before), len(after), 1)


def entry_changes(run: LintRun, pair: FilePair) -> Iterator[Change]:
    def pairs(section: Section) -> list[Pair]:
        old, new = ([e for e in d.statements if e.section is section] if d else [] for d in pair)
        return [(a, b) for a, b in pair_up(old, new) if not (a and b and _is_untouched(pair, a, b))]

    proposals = pairs(Section.PROPOSED)
    withdrawn = {old.id: old for old, new in proposals if old and not new}
    for old, new in pairs(Section.RULES):
        if new and not old and (proposal := withdrawn.pop(new.id, None)):
            proposals.remove((proposal, None))
            yield change_of(pair, "promoted", proposal, new)
        else:
            yield change_of(pair, _kind(run, pair, old, new), old, new)
    for old, new in (*pairs(Section.FACTS), *proposals):
        yield change_of(pair, _kind(run, pair, old, new), old, new)


def _is_untouched(pair: FilePair, old: Entry, new: Entry) -> bool:
    return bool(pair.old and pair.new and pair.old.lines_of(old) == pair.new.lines_of(new))


def change_of(pair: FilePair, kind: ChangeKind, old: Entry | None, new: Entry | None) -> Change:
    entry = new or old
    assert entry and entry.section
    heading = pair.new.span(entry.section).start if pair.new else 0
    keys = frozenset(keyed_units.key_of(side) for side in (old, new) if side)
    line = new.line if new else heading or 1
    change = Change(pair.names[0], line, entry.section, kind, old, new, keys, pair)
    if kind in ("expired", "tidied") or entry.section is Section.PROPOSED:
        change.status = "ok"
    return change


def _kind(run: LintRun, pair: FilePair, old: Entry | None, new: Entry | None) -> ChangeKind:
    if not old:
        return "added"
    if not new:
        expired = due_dates.is_expired(old, run.project.settings, run.today)
        return "expired" if expired else "deleted"
    if old.standard() == new.standard():
        return "tidied"
    if not _same_words(old.text, new.text) or old.section is not Section.FACTS:
        return "replaced"
    differing = {
        name for name in {*old.values, *new.values} if old.values.get(name) != new.values.get(name)
    }
    evidence_stands = not differing & {"source", "pin"} or bool(
        pair.new and run.drift.same_evidence(pair.new, old, new)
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
