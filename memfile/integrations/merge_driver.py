"""A three-way merge of memory files, entry by entry.

git merges the frames, which are the files without their rules, facts and proposals. Each entry
is merged on its own, and those that stay are patched into the frame.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from datetime import date
from itertools import combinations, pairwise
from typing import NamedTuple, TypeVar

from memfile.detect.words import terms
from memfile.document import Document, Entry, Kind, Section, parse, parse_bytes
from memfile.document.alignment import Alignment
from memfile.document.pairing import meaning, pair_up, plain
from memfile.document.patch import patch
from memfile.errors import MemfileError
from memfile.git.blobs import merge_lines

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


class Merged(NamedTuple):
    data: bytes
    clean: bool


def merge(base: bytes, ours: bytes, theirs: bytes, marker_size: int = 7, name: str = "") -> Merged:
    if base in (ours, theirs) or ours == theirs:
        return Merged(changed(base, ours, theirs), True)
    try:
        documents = [parse_bytes(data, name) for data in (base, ours, theirs)]
    except MemfileError:
        return Merged(*merge_lines(base, ours, theirs, marker_size))
    newline = changed(*(document.newline for document in documents))
    versions = [_ended_with(newline, document) for document in documents]
    texts = [version.text for version in versions]
    try:
        if all(side.kind is Kind.MEMORY and not side.conflict_markers for side in versions[1:]):
            text, is_clean = _merge_by_entry(versions, marker_size)
        else:
            text, is_clean = _merge_texts(texts, marker_size)
        if is_clean:
            _check_new_text(parse(text, name), *versions)
    except MemfileError:  # with no base, git leaves every difference to a person
        text, is_clean = _merge_texts(["", *texts[1:]], marker_size)

    if is_clean and not changed(*(each.text[-1:] in "\r\n" for each in documents)):
        text = text.removesuffix(newline)
    encoding = changed(*(document.encoding for document in documents))
    return Merged(encoding.encode(text), is_clean)


def _ended_with(newline: str, document: Document) -> Document:
    """Where the document mostly has this line ending, its odd lines keep theirs."""
    lines = []
    for line in document.lines:
        is_kept = document.newline == newline and line.endswith(("\r", "\n"))
        lines.append(line if is_kept else line.rstrip("\r\n") + newline)
    return parse("".join(lines), document.name)


def _merge_texts(texts: list[str], marker_size: int) -> tuple[str, bool]:
    base, ours, theirs = map(str.encode, texts)
    data, is_clean = merge_lines(base, ours, theirs, marker_size)
    return data.decode(), is_clean


def _merge_by_entry(versions: list[Document], marker_size: int) -> tuple[str, bool]:
    merged = _merge_entries(*versions)
    base, ours, theirs = versions
    frames = []
    for version in versions:
        frames.append(patch(Alignment(version, parse("")), version.entries_in(*SECTIONS), []).text)
    frame, is_clean = _merge_texts(frames, marker_size)
    writer = _Writer(ours, theirs, merged, marker_size)
    if not is_clean:  # with the same entries in all three, git leaves those out of the conflict
        filled = list(map(writer.fill, frames, (False, False, True)))
        return _merge_texts(filled, marker_size)[0], False

    text = writer.fill(frame, _is_rearranged(base, theirs) and not _is_rearranged(base, ours))
    if any(each.is_conflict for each in merged):
        return text, False
    found = Counter((entry.place, entry.raw) for entry in parse(text).entries_in(*SECTIONS))
    if found != Counter((each.place, each.kept.raw) for each in merged if each.kept):
        raise MemfileError("The result does not read back as the entries that were kept.")
    return text, True


def _is_rearranged(base: Document, side: Document) -> bool:
    """Whether a side put entries in another order, or other text among them."""
    for old, new, in_place in Alignment(base, side).steps():
        if new and not in_place and new.kind != "header" and (old or new.section is None):
            return True
    return False


class _Writer(NamedTuple):
    ours: Document
    theirs: Document
    merged: list[MergedEntry]
    marker_size: int

    def fill(self, frame: str, in_their_order: bool) -> str:
        """The frame with the entries. One that has lost its heading becomes a conflict."""
        result = parse(frame, self.ours.name)
        headings = {(*entry.heading, entry.title) for entry in result.entries}
        positions = {each.position(in_their_order): each for each in self.merged if each.stays}
        for side in (self.theirs, self.ours) if in_their_order else (self.ours, self.theirs):
            result = patch(Alignment(result, side), [], positions.keys() & side.entries)

        tight = set()  # the headings and guidance that have a list right below them
        for above, below in (*pairwise(self.ours.entries), *pairwise(self.theirs.entries)):
            if below.section and not above.section and below.line == above.end + 1:
                tight.add(above.raw)
        waiting = defaultdict(list)
        for position in positions:
            waiting[position.raw].append(position)
        lines = list(result.lines)
        for above, entry in reversed(list(pairwise(result.entries))):
            if entry.section not in SECTIONS or entry.is_placeholder:
                continue
            if not waiting[entry.raw]:
                raise MemfileError("An entry is nested under one that the other side removed.")
            position = max(waiting[entry.raw], key=lambda one: one.heading == entry.heading)
            waiting[entry.raw].remove(position)
            each = positions[position]
            each.is_conflict |= each.place[0] != entry.heading or entry.heading not in headings
            lines[entry.line - 1 : entry.end] = self._lines(each, entry.heading)
            if above.raw in tight:  # the frame's blank line belongs below the list
                del lines[above.end : entry.line - 1]
        return "".join(lines)

    def _lines(self, merged: MergedEntry, heading: tuple[str, ...]) -> list[str]:
        """The entry that is kept, or else both sides between conflict markers."""

        def written(entry: Entry | None) -> list[str]:
            side = self.ours if entry is merged.ours else self.theirs
            return side.lines[entry.line - 1 : entry.end] if entry else []

        def marker(sign: str, label: str = "", entry: Entry | None = None) -> str:
            if entry and entry.heading != heading:
                label += f", under {' > '.join(entry.heading)}"
            return sign * self.marker_size + label + self.ours.newline

        if not merged.is_conflict:
            return written(merged.kept)
        opening, closing = marker("<", " ours", merged.ours), marker(">", " theirs", merged.theirs)
        return [opening, *written(merged.ours), marker("="), *written(merged.theirs), closing]


def _check_new_text(result: Document, base: Document, ours: Document, theirs: Document) -> None:
    """Merging by line must not put something that a side wrote under another heading."""
    known, merged = _placed_text(base), _placed_text(result)
    written = (_placed_text(ours) | _placed_text(theirs)) - known
    strays = {text for _, text in merged - known - written}
    if any(text in strays for _, text in written - merged):
        raise MemfileError("A new line would be under another heading.")


def _placed_text(document: Document) -> set[tuple[tuple[str, ...], str]]:
    """Each entry that merges by line, with its headings. A document's title is not one of them."""
    titles = [entry for entry in document.entries if entry.level == 1]
    skip = int(document.kind is Kind.FREE_FORM and len(titles) == 1)
    found = set()
    for entry in document.entries:
        if entry.section not in (*SECTIONS, Section.NOTES) and not entry.is_boundary:
            found.add((entry.heading[skip:], entry.raw))
    return found


def _merge_entries(base: Document, ours: Document, theirs: Document) -> list[MergedEntry]:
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
    all_differ = len(set(merged.each(lambda entry: (entry.place, _claim(entry))))) == 3
    if ours and theirs and all_differ:
        merged.is_conflict = True
    elif ours and theirs and mine == yours:
        merged.kept = max(ours, theirs, key=_recency)
    elif mine == old:
        merged.kept = theirs
    elif yours == old:
        merged.kept = ours
    else:
        merged.is_conflict = True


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
