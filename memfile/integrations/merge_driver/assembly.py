"""Putting the entries back into the merged frame.

A slot is a place in the frame: the number of its lines that come before it.
"""

from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher

from memfile.document import Entry, parse
from memfile.document.placement import heading_below
from memfile.integrations.merge_driver.fates import Fate, changed
from memfile.integrations.merge_driver.split_version import SplitVersion

_PROOF_OF_KIND = "\n## FACTS\n"


def assemble(
    frame: list[str], versions: list[SplitVersion], fates: list[Fate], size: int, newline: str
) -> Iterator[str]:
    """The merged lines. An entry whose heading the frame has lost becomes a conflict."""
    texts = {entry: lines for version in versions for entry, lines in version.lines.items()}
    gaps = {entry: lines for version in versions for entry, lines in version.gaps.items()}
    arrangement = _Arrangement(frame, versions, fates, size)

    def lines_of(entry: Entry | None) -> list[str]:
        return texts[entry] if entry else []

    def side_of_conflict(marker: str, entry: Entry | None, slot: int) -> str:
        if entry and entry.heading != arrangement.headings[slot]:
            return f"{marker}, under {' > '.join(entry.heading)}{newline}"
        return marker + newline

    for slot in range(len(frame) + 1):
        present = [fate for fate in arrangement.groups[slot] if fate.kept or fate.is_conflict]
        for fate in present:
            entry = fate.kept or fate.ours or fate.theirs
            assert entry
            if fate is not present[0]:
                yield from gaps[entry]
            if not fate.is_conflict:
                yield from texts[entry]
                continue
            yield side_of_conflict(f"{'<' * size} ours", fate.ours, slot)
            yield from lines_of(fate.ours)
            yield "=" * size + newline
            yield from lines_of(fate.theirs)
            yield side_of_conflict(f"{'>' * size} theirs", fate.theirs, slot)
        yield from frame[slot : slot + 1]


class _Arrangement:
    """`groups` has the entries of each slot, in order."""

    def __init__(
        self, frame: list[str], versions: list[SplitVersion], fates: list[Fate], size: int
    ) -> None:
        self.groups: dict[int, list[Fate]] = defaultdict(list)
        self.headings = _headings_of_slots(frame)
        self._frame = frame
        self._outside_conflicts = _outside_conflicts(frame, size)
        self._fate_of = {entry: fate for fate in fates for entry in fate.entries}
        self._slots: dict[Entry, int] = {}
        for version in versions:
            self._slots |= self._slots_in_frame(version)
        self._placed: dict[Fate, int] = {}

        _, first, second = versions
        if self._is_reordered(second) and not self._is_reordered(first):
            first, second = second, first
        for fate, neighbour in self._unplaced(first):
            self._group_for(fate, neighbour).append(fate)
        own = {self._fate_of[entry] for entry in second.entries}
        for fate, neighbour in self._unplaced(second):
            group = self._group_for(fate, neighbour)
            group.insert(_index_after(neighbour, group, own), fate)

    def _slots_in_frame(self, version: SplitVersion) -> dict[Entry, int]:
        """Where each entry of a version is, among the lines of the merged frame."""
        merged = {0: 0}
        matcher = SequenceMatcher(None, version.frame, self._frame)
        for tag, start, end, merged_start, merged_end in matcher.get_opcodes():
            for slot in range(start + 1, end + 1):
                merged[slot] = merged_start + slot - start if tag == "equal" else merged_end
        return {e: self._outside_conflicts[merged[slot]] for e, slot in version.slots.items()}

    def _is_reordered(self, side: SplitVersion) -> bool:
        lines = [old.line for entry in side.entries if (old := self._fate_of[entry].base)]
        return lines != sorted(lines)

    def _unplaced(self, side: SplitVersion) -> Iterator[tuple[Fate, Fate | None]]:
        """Each entry that has no slot yet, and its neighbour above on this side.

        A neighbour that stays under the entry's heading is preferred to a nearer one.
        """
        last_in_slot: dict[int, Fate] = {}
        last_under_heading: dict[tuple[int, tuple[str, ...]], Fate] = {}
        for entry in side.entries:
            fate, slot = self._fate_of[entry], side.slots[entry]
            if fate not in self._placed:
                yield fate, last_under_heading.get((slot, fate.heading)) or last_in_slot.get(slot)
            last_in_slot[slot] = last_under_heading[slot, fate.heading] = fate

    def _group_for(self, fate: Fate, neighbour: Fate | None) -> list[Fate]:
        slots = [self._slots[entry] for entry in (fate.ours, fate.theirs) if entry]
        if fate.base and len(slots) == 2:
            slots.insert(0, changed(self._slots[fate.base], *slots))
        elif neighbour:
            slots.insert(0, self._placed[neighbour])
        slot = self._under(fate.heading, slots)
        if slot is None:
            slot = slots[0]
            if fate.kept:
                fate.kept, fate.is_conflict = None, True
        self._placed[fate] = slot
        return self.groups[slot]

    def _under(self, heading: tuple[str, ...], preferred: list[int]) -> int | None:
        """The first preferred slot under `heading`, or else the end of the list there."""
        for slot in preferred:
            if self.headings[slot] == heading:
                return slot
        in_use = [slot for slot in self._slots.values() if self.headings[slot] == heading]
        if in_use:
            return max(in_use)
        after_text = [
            self._outside_conflicts[slot]
            for slot, line in enumerate(self._frame, start=1)
            if self.headings[slot] == heading and line.strip()
        ]
        return max(after_text, default=None)


def _index_after(neighbour: Fate | None, group: list[Fate], own: set[Fate]) -> int:
    """After an entry's neighbour, and after what the other side added there."""
    if group and group[-1] is neighbour:  # a run of additions needs no search
        return len(group)
    index = group.index(neighbour) + 1 if neighbour and neighbour in group else 0
    while index < len(group) and group[index] not in own:
        index += 1
    return index


def _headings_of_slots(frame: list[str]) -> list[tuple[str, ...]]:
    """The heading path that an entry would have in each slot."""
    # Without entries, a frame may show no sign of being a memory file. This adds one at its end.
    document = parse("".join(frame) + _PROOF_OF_KIND)
    changes = {entry.end: heading_below(entry) for entry in document.entries if entry.is_boundary}
    headings: list[tuple[str, ...]] = [()]
    for slot in range(1, len(frame) + 1):
        headings.append(changes.get(slot, headings[-1]))
    return headings


def _outside_conflicts(frame: list[str], size: int) -> list[int]:
    """For each slot, itself; for one inside a conflict, the slot after that."""
    slots, opening = list(range(len(frame) + 1)), 0
    for number, line in enumerate(frame, start=1):
        if line.startswith("<" * size + " ours"):
            opening = number
        elif opening and line.startswith(">" * size + " theirs"):
            slots[opening:number] = [number] * (number - opening)
    return slots
