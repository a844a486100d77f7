"""Following each rule, fact and proposal through three versions, to what becomes of it."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from datetime import date
from itertools import combinations
from typing import TypeVar

from memfile.detect.words import terms
from memfile.document import Entry, Section
from memfile.document.meaning import meaning, plain
from memfile.document.pairing import pair_up
from memfile.integrations.merge_driver.split_version import SECTIONS

T = TypeVar("T")
Successors = dict[Entry, Entry | None]


@dataclass(eq=False)
class Fate:
    """One entry in each version that has it. With no conflict and nothing kept, it is deleted."""

    base: Entry | None
    ours: Entry | None
    theirs: Entry | None
    kept: Entry | None = None
    is_conflict: bool = False

    @property
    def entries(self) -> list[Entry]:
        return [entry for entry in (self.base, self.ours, self.theirs) if entry]

    @property
    def heading(self) -> tuple[str, ...]:
        """The heading path that it belongs under."""
        if self.base and self.ours and self.theirs:
            return changed(self.base.heading, self.ours.heading, self.theirs.heading)
        return (self.ours or self.entries[-1]).heading

    def each(self, aspect: Callable[[Entry], Hashable]) -> list[Hashable]:
        """An aspect of it in the base, ours and theirs; None where it is absent."""
        return [aspect(entry) if entry else None for entry in (self.base, self.ours, self.theirs)]


def changed(base: T, ours: T, theirs: T) -> T:
    """The side that differs from the base; ours, if both do."""
    return theirs if ours == base else ours


def settle_all(base: list[Entry], ours: list[Entry], theirs: list[Entry]) -> list[Fate]:
    fates = []
    for section in SECTIONS:
        versions = (
            [e for e in entries if e.section is section] for entries in (base, ours, theirs)
        )
        in_section = _follow(*versions)
        for fate in in_section:
            _settle(fate)
        _unite_twins(in_section)
        fates += in_section
    return fates


def _follow(base: list[Entry], ours: list[Entry], theirs: list[Entry]) -> list[Fate]:
    our_successors, their_successors = _successors(base, ours), _successors(base, theirs)
    our_stand_ins = _stand_ins(base, ours, our_successors, theirs)
    their_stand_ins = _stand_ins(base, theirs, their_successors, ours)
    fates = []
    for old in base:
        mine, yours = our_successors[old], their_successors[old]
        if not any(successor and successor.id == old.id for successor in (mine, yours)):
            # A replacement need not resemble what it replaces, but it stands in its place.
            my_rivals = [mine] if mine else our_stand_ins[old]
            your_rivals = [yours] if yours else their_stand_ins[old]
            if my_rivals and your_rivals:
                # After the last entry is also where a person adds one, so it proves nothing.
                is_last = old is base[-1]
                if not is_last or _share_a_term(old, my_rivals[0], your_rivals[0]):
                    mine, yours = my_rivals.pop(0), your_rivals.pop(0)
        fates.append(Fate(old, mine, yours))

    followed = {entry for fate in fates for entry in fate.entries}
    fates += [Fate(None, entry, None) for entry in ours if entry not in followed]
    fates += [Fate(None, None, entry) for entry in theirs if entry not in followed]
    return fates


def _successors(base: list[Entry], side: list[Entry]) -> Successors:
    return {old: new for old, new in pair_up(base, side) if old}


def _share_a_term(*entries: Entry) -> bool:
    return any(set(terms(a.text)) & set(terms(b.text)) for a, b in combinations(entries, 2))


def _stand_ins(
    base: list[Entry], side: list[Entry], successors: Successors, other_side: list[Entry]
) -> dict[Entry, list[Entry]]:
    """For each entry of the base, the new entries that only this side has in its place."""
    inherited = set(successors.values())
    on_both_sides = {entry.id for entry in other_side}
    following: dict[tuple[Entry | None, tuple[str, ...]], list[Entry]] = defaultdict(list)
    above: Entry | None = None
    for entry in side:
        if entry in inherited:
            above = entry
        elif entry.id not in on_both_sides:
            following[above, entry.heading].append(entry)
    stand_ins, above = {}, None
    for old in base:
        above = successors[old] or above
        stand_ins[old] = following[above, old.heading]
    return stand_ins


def _settle(fate: Fate) -> None:
    ours, theirs = fate.ours, fate.theirs
    for aspect in (_as_written, _as_meant):
        old, mine, yours = fate.each(aspect)
        if mine == yours or yours == old:
            fate.kept = ours
            return
        if mine == old:
            fate.kept = theirs
            return
    if fate.entries[0].section is Section.RULES:  # only people write these, and every word counts
        fate.is_conflict = True
        return

    # Both sides changed it. New dates do not save a claim that was deleted, replaced or moved.
    old, mine, yours = fate.each(_claim)
    if ours and theirs and _both_changed(fate):
        fate.is_conflict = True
    elif ours and theirs and mine == yours:
        fate.kept = max(ours, theirs, key=_recency)
    elif mine == old:
        fate.kept = theirs
    elif yours == old:
        fate.kept = ours
    else:
        fate.is_conflict = True


def _both_changed(fate: Fate) -> bool:
    """Whether the sides differ from the base, and from each other, in claim or heading."""
    return len(set(fate.each(lambda entry: (entry.heading, _claim(entry))))) == 3


def _as_written(entry: Entry) -> Hashable:
    return entry.heading, entry.raw


def _as_meant(entry: Entry) -> Hashable:
    return entry.heading, meaning(entry)


def _claim(entry: Entry) -> str:
    return plain(entry.text)


def _recency(entry: Entry) -> tuple[list[date], str]:
    days = [entry.day(name) or date.min for name in ("confirmed", "date", "review by")]
    return days, entry.standard()


def _unite_twins(fates: list[Fate]) -> None:
    """Keep one of a claim that both sides brought in separately, under the same heading.

    Two that differ only in letter case or punctuation share an id, and so they conflict.
    """
    from_us, from_them = {}, []
    for fate in fates:
        kept = fate.kept
        if not kept or (fate.base and (fate.base.id, fate.base.heading) == (kept.id, fate.heading)):
            continue
        if kept is fate.ours:
            from_us[kept.id, fate.heading] = fate
        else:
            from_them.append(((kept.id, fate.heading), fate))
    for key, fate in from_them:
        if twin := from_us.pop(key, None):
            both = Fate(None, twin.kept, fate.kept)
            _settle(both)
            twin.theirs, twin.kept, twin.is_conflict = fate.kept, both.kept, both.is_conflict
            fate.kept = fate.theirs = None
