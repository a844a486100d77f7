"""Following each rule, fact and proposal through three versions, to what becomes of it."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from datetime import date
from itertools import combinations
from typing import TypeVar

from memfile.detect.words import terms
from memfile.document import Document, Entry, Section
from memfile.document.pairing import meaning, pair_up, plain

SECTIONS = (Section.RULES, Section.FACTS, Section.PROPOSED)

T = TypeVar("T")
Successors = dict[Entry, Entry | None]


@dataclass(eq=False)
class MergedEntry:
    """One entry in each version that has it. With no conflict and nothing kept, it is deleted."""

    base: Entry | None
    ours: Entry | None
    theirs: Entry | None
    kept: Entry | None = None
    is_conflict: bool = False

    @property
    def stays(self) -> bool:
        return self.kept is not None or self.is_conflict

    @property
    def place(self) -> tuple[object, ...]:
        """The headings and the lines that it belongs under."""
        if self.base and self.ours and self.theirs:
            return changed(self.base.place, self.ours.place, self.theirs.place)
        return self.position().place

    def position(self, theirs_first: bool = False) -> Entry:
        """The side's entry whose place in its list this one takes."""
        sides = list(filter(None, [self.ours, self.theirs]))
        if theirs_first:
            sides.reverse()
        if self.base and len(sides) == 2:
            return max(sides, key=lambda entry: entry.place == self.place)
        return sides[0]

    def each(self, aspect: Callable[[Entry], Hashable]) -> list[Hashable]:
        """An aspect of it in the base, ours and theirs; None where it is absent."""
        return [aspect(entry) if entry else None for entry in (self.base, self.ours, self.theirs)]


def changed(base: T, ours: T, theirs: T) -> T:
    """The side that differs from the base; ours, if both do."""
    return theirs if ours == base else ours


def merge_entries(base: Document, ours: Document, theirs: Document) -> list[MergedEntry]:
    merged = []
    for section in SECTIONS:
        in_section = _follow(
            base.entries_in(section), ours.entries_in(section), theirs.entries_in(section)
        )
        for each in in_section:
            _settle(each, section)
        _unite_twins(in_section, section)
        merged += in_section
    return merged


def _follow(base: list[Entry], ours: list[Entry], theirs: list[Entry]) -> list[MergedEntry]:
    our_successors, their_successors = _successors(base, ours), _successors(base, theirs)
    our_replacements = _replacements(base, ours, our_successors, theirs)
    their_replacements = _replacements(base, theirs, their_successors, ours)
    entries = []
    followed: set[Entry | None] = set()
    for old in base:
        mine, yours = our_successors[old], their_successors[old]
        if not any(successor and successor.id == old.id for successor in (mine, yours)):
            # A replacement need not resemble what it replaces, but it stands in its place.
            my_rivals = [mine] if mine else our_replacements[old]
            your_rivals = [yours] if yours else their_replacements[old]
            if my_rivals and your_rivals:
                # After the last entry is also where a person adds one, so it proves nothing.
                is_last = old is base[-1]
                if not is_last or _share_a_term(old, my_rivals[0], your_rivals[0]):
                    mine, yours = my_rivals.pop(0), your_rivals.pop(0)
        entries.append(MergedEntry(old, mine, yours))
        followed |= {mine, yours}

    entries += [MergedEntry(None, entry, None) for entry in ours if entry not in followed]
    entries += [MergedEntry(None, None, entry) for entry in theirs if entry not in followed]
    return entries


def _successors(base: list[Entry], side: list[Entry]) -> Successors:
    return {old: new for old, new in pair_up(base, side) if old}


def _share_a_term(*entries: Entry) -> bool:
    return any(set(terms(a.text)) & set(terms(b.text)) for a, b in combinations(entries, 2))


def _replacements(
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
    replacements, above = {}, None
    for old in base:
        above = successors[old] or above
        replacements[old] = following[above, old.heading]
    return replacements


def _settle(merged: MergedEntry, section: Section) -> None:
    ours, theirs = merged.ours, merged.theirs
    for aspect in (_as_written, _as_meant):
        old, mine, yours = merged.each(aspect)
        if mine == yours or yours == old:
            merged.kept = ours
            return
        if mine == old:
            merged.kept = theirs
            return
    if section is Section.RULES:  # only people write these, and every word counts
        merged.is_conflict = True
        return

    # Both sides changed it. New dates do not save a claim that was deleted, replaced or moved.
    old, mine, yours = merged.each(_claim)
    if ours and theirs and _both_changed(merged):
        merged.is_conflict = True
    elif ours and theirs and mine == yours:
        merged.kept = max(ours, theirs, key=_recency)
    elif mine == old:
        merged.kept = theirs
    elif yours == old:
        merged.kept = ours
    else:
        merged.is_conflict = True


def _both_changed(merged: MergedEntry) -> bool:
    """Whether the sides differ from the base, and from each other, in claim or place."""
    return len(set(merged.each(lambda entry: (entry.place, _claim(entry))))) == 3


def _as_written(entry: Entry) -> Hashable:
    return entry.place, entry.raw


def _as_meant(entry: Entry) -> Hashable:
    return entry.place, meaning(entry)


def _claim(entry: Entry) -> str:
    return plain(entry.text)


def _recency(entry: Entry) -> tuple[list[date], str]:
    days = [entry.day(name) or date.min for name in ("confirmed", "date", "review by")]
    return days, entry.standard()


def _unite_twins(entries: list[MergedEntry], section: Section) -> None:
    """Keep one of a claim that both sides brought in separately, in the same place.

    Two that differ only in letter case or punctuation share an id, and so they conflict.
    """
    from_us, from_them = {}, []
    for merged in entries:
        kept = merged.kept
        if not kept:
            continue
        if merged.base and (merged.base.id, merged.base.place) == (kept.id, merged.place):
            continue
        if kept is merged.ours:
            from_us[kept.id, merged.place] = merged
        else:
            from_them.append(((kept.id, merged.place), merged))
    for key, merged in from_them:
        if twin := from_us.pop(key, None):
            both = MergedEntry(None, twin.kept, merged.kept)
            _settle(both, section)
            twin.theirs, twin.kept, twin.is_conflict = merged.kept, both.kept, both.is_conflict
            merged.kept = merged.theirs = None
