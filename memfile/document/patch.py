"""Applying some of the differences between two versions of a file, and no others."""

import re
from collections.abc import Container, Iterable, Iterator
from itertools import pairwise

from memfile.document import parts
from memfile.document.alignment import Alignment, Step
from memfile.document.model import Document, Entry
from memfile.document.parser import parse
from memfile.errors import MemfileError

_DEEPEST = 7  # below any heading's level


def patch(
    alignment: Alignment, drop: Iterable[Entry], take: Iterable[Entry], renumber: bool = False
) -> Document:
    """The old version without its entries in `drop`, and with the new version's in `take`.

    An entry that is taken goes where the new version has it, and brings its headings and its
    lead along if the old version lacks them. It replaces its counterpart only if that one is
    dropped. With `renumber`, a numbered list that gains or loses an item goes on counting.
    """
    dropped = _with_both_tags(alignment.old, set(drop), alignment.forward)
    taken = _with_what_is_above(alignment, set(take), dropped)
    taken = _with_both_tags(alignment.new, taken, alignment.backward)
    if not dropped and not taken:
        return alignment.old
    chosen = list(_chosen(alignment, dropped, taken))
    numbers = _new_numbers(chosen, alignment) if renumber else {}
    if numbers:
        result = _written(alignment, chosen, numbers)
        # Under a wider number, what was nested may no longer be.
        if result and _depths(result.entries) == _depths(chosen):
            return result
    if result := _written(alignment, chosen, {}):
        return result
    raise MemfileError(
        f"This would change how other lines of {alignment.old.name} read, so nothing was written; "
        "decide the changes next to it at the same time, or edit the file by hand."
    )


def _written(
    alignment: Alignment, chosen: list[Entry], numbers: dict[Entry, int]
) -> Document | None:
    """A file of the chosen entries; None if they would read otherwise in it."""
    for is_cautious in (False, True):
        text = _Writer(alignment, is_cautious, numbers).text(chosen)
        result = parse(text, alignment.old.name, alignment.old.encoding)
        if list(_as_read(result.entries)) == list(_as_read(chosen)):
            return result
    return None


def _depths(entries: list[Entry]) -> list[int]:
    return [entry.depth for entry in entries if entry.depth]


def skeleton(document: Document) -> Document:
    """A memory file without its rules, facts, proposals and run notes."""
    filled = [e for e in document.entries if parts.part_of(document, e) in (None, "notes")]
    return patch(Alignment(document, parse("")), filled, [])


def reverted(since: Alignment, base: Document, steps: list[Step]) -> Document:
    """The new version of `since`, without the `steps` that led from `base` to its old one."""
    drop = [since.forward[step.new] for step in steps if step.new in since.forward]
    take = filter(None, (step.old for step in steps))
    return patch(Alignment(base, since.new).reversed(), drop, take, renumber=True)


def _with_what_is_above(alignment: Alignment, taken: set[Entry], dropped: set[Entry]) -> set[Entry]:
    waiting = list(taken)
    while waiting:
        entry = waiting.pop()
        is_there = entry in alignment.in_place  # and stays under whatever lead it has now
        lead = None if is_there else entry.lead
        for above in filter(None, [entry.parent, lead]):
            counterpart = alignment.backward.get(above)
            if above not in taken and (not counterpart or counterpart in dropped):
                taken.add(above)
                waiting.append(above)
    return taken


def _with_both_tags(
    document: Document, entries: set[Entry], paired: Container[Entry]
) -> set[Entry]:
    """A block that only one version has comes or goes with both of its ends."""
    for closing in document.entries:
        opening = closing.parent
        is_closing = closing.kind == "tag" and not closing.title
        if is_closing and opening and entries & {opening, closing}:
            entries |= {tag for tag in (opening, closing) if tag not in paired}
    return entries


def _chosen(alignment: Alignment, dropped: set[Entry], taken: set[Entry]) -> Iterator[Entry]:
    """The result's entries, each from one of the versions."""
    own = set(alignment.old.entries) - dropped

    def run(old: Entry | None, new: Entry | None, is_top: bool = False) -> Iterator[Entry]:
        olds = alignment.old_runs[old] if old or is_top else []
        news = alignment.new_runs[new] if new or is_top else []
        return (e for e in _interleaved(alignment, olds, news) if e in own or e in taken)

    yield from run(None, None, is_top=True)
    headings = list(filter(None, alignment.old_runs)), list(filter(None, alignment.new_runs))
    for heading in _interleaved(alignment, *headings):
        if heading in own or heading in taken:
            yield heading
        # The entries under a pair of headings follow whichever of the two is kept.
        if heading in alignment.old_runs:
            counterpart = alignment.forward.get(heading)
            if counterpart not in taken:
                yield from run(heading, counterpart)
        elif heading in taken or heading not in alignment.backward:
            yield from run(alignment.backward.get(heading), heading)


def _interleaved(alignment: Alignment, olds: list[Entry], news: list[Entry]) -> Iterator[Entry]:
    """Both lists as one, in which an entry that is in its place is followed by its counterpart."""
    old_entries, new_entries = iter(olds), iter(news)
    old, new = next(old_entries, None), next(new_entries, None)
    while old or new:
        is_pair = old in alignment.in_place and new in alignment.in_place
        goes_first = old and _goes_first(alignment, old, new)
        if old and goes_first:
            yield old
            old = next(old_entries, None)
        if new and (is_pair or not goes_first):
            yield new
            new = next(new_entries, None)


def _goes_first(alignment: Alignment, old: Entry, new: Entry | None) -> bool:
    if not new or new in alignment.in_place:
        return True
    # Of two that only one version has here, the deeper one still belongs to what is above.
    return old not in alignment.in_place and _nesting(old) >= _nesting(new)


def _nesting(entry: Entry) -> int:
    if entry.kind == "heading":
        return entry.level
    return _DEEPEST + entry.depth


def _as_read(entries: list[Entry]) -> Iterator[object]:
    for entry in entries:
        if entry.kind in ("quote", "markup"):  # two become one when what parted them leaves
            yield from filter(None, entry.raw.split("\n"))
        else:
            yield entry.section, entry.raw


Neighbours = tuple[Entry | None, Entry | None]  # None stands for an end of the file
_NO_LINE_END = "\0"  # the gap after a last line that has no line ending


def differences(alignment: Alignment) -> list[Step]:
    """Every step that shows in the text, if only in its layout or in the blank lines above it."""
    old_gaps, respaced = _gaps(alignment.old), set()
    for neighbours, gap in _gaps(alignment.new).items():
        earlier = old_gaps.get(_counterparts(neighbours, alignment.backward), gap)
        if _plain(earlier) != _plain(gap):
            respaced.add(neighbours[1] or neighbours[0])
    found = []
    for step in alignment.steps():
        old, new, _ = step
        is_relaid = old and new and alignment.old.lines_of(old) != alignment.new.lines_of(new)
        if is_relaid or new in respaced or step.is_changed:
            found.append(step)
    return found


def _gaps(document: Document) -> dict[Neighbours, str]:
    """The blank lines between each entry and the next."""
    gaps = {}
    for above, below in pairwise([None, *document.entries, None]):
        lines = document.lines[above.end if above else 0 : below.line - 1 if below else None]
        gaps[above, below] = "".join(lines)
        if above and not below and not lines and not document.text.endswith(("\r", "\n")):
            gaps[above, below] = _NO_LINE_END
    return gaps


def _counterparts(neighbours: Neighbours, counterpart: dict[Entry, Entry]) -> Neighbours:
    above, below = neighbours
    return above and counterpart.get(above, above), below and counterpart.get(below, below)


def _plain(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


class _Writer:
    """Joins entries of both versions, with the blank lines that one of them has there."""

    def __init__(self, alignment: Alignment, is_cautious: bool, numbers: dict[Entry, int]) -> None:
        self._numbers = numbers  # of the list items that get another
        self._alignment = alignment
        self._is_cautious = is_cautious  # whether new neighbours always get a blank line
        self._newline = (alignment.old if alignment.old.lines else alignment.new).newline
        self._is_new = set(alignment.new.entries)
        self._old_gaps = _gaps(alignment.old)
        self._new_gaps = {key: self._converted(gap) for key, gap in _gaps(alignment.new).items()}
        self._gap_after, self._gap_before = {}, {}
        for (above, below), gap in (self._old_gaps | self._new_gaps).items():
            self._gap_after[above] = self._gap_before[below] = gap

    def text(self, entries: list[Entry]) -> str:
        pieces: list[str] = []
        for above, below in pairwise([None, *entries, None]):
            gap = self._gap(above, below)
            if gap == _NO_LINE_END:
                pieces[-1] = pieces[-1].rstrip("\r\n")
            else:
                pieces.append(gap)
            if below:
                pieces.append(self._lines(below))
        return "".join(pieces)

    def _lines(self, entry: Entry) -> str:
        if entry in self._is_new:
            text = self._converted("".join(self._alignment.new.lines[entry.line - 1 : entry.end]))
        else:
            text = "".join(self._alignment.old.lines[entry.line - 1 : entry.end])
        if entry in self._numbers:
            text = re.sub(_NUMBER, rf"\g<1>{self._numbers[entry]}", text)
        if text.endswith(("\r", "\n")):
            return text
        return text + self._newline

    def _converted(self, text: str) -> str:
        if self._alignment.new.newline == self._newline:
            return text
        return _plain(text).replace("\n", self._newline)

    def _gap(self, above: Entry | None, below: Entry | None) -> str:
        in_old = self._old_gaps.get(_counterparts((above, below), self._alignment.backward))
        in_new = self._new_gaps.get(_counterparts((above, below), self._alignment.forward))
        is_taken = (below or above) in self._is_new
        known = in_new if in_old is None or (is_taken and in_new is not None) else in_old
        if not (above and below):
            return known or ""
        is_untouched = in_old is not None and self._is_new.isdisjoint((above, below))
        if self._is_cautious and not is_untouched and not above.kind == below.kind == "row":
            return known or self._newline
        if known is not None:
            return known
        nearby = (self._gap_after[above].strip(_NO_LINE_END), self._gap_before[below])
        is_list = above.kind == below.kind and above.kind in ("item", "row")
        if is_list:
            return min(nearby, key=len)
        return max(nearby, key=len)


NumberedList = dict[Entry, int]  # its items in order, with their numbers

_NUMBER = r"^(\s*)(\d{1,9})(?=[.)]\s)"


def _new_numbers(chosen: list[Entry], alignment: Alignment) -> dict[Entry, int]:
    """The items that need another number, in a file made of these entries of both versions.

    A list is left as it is unless both versions count up from one number. Some lists are all `1.`.
    """
    written = {}
    for document in (alignment.old, alignment.new):
        for entry in document.entries:
            is_item = entry.kind == "item" and not entry.section
            if is_item and (match := re.match(_NUMBER, document.line(entry.line))):
                written[entry] = int(match[2])
    holder: dict[Entry | None, tuple[int, ...]] = {}
    for items in (*_lists(alignment.old.entries, written), *_lists(alignment.new.entries, written)):
        holder.update(dict.fromkeys(items, tuple(items.values())))
    counterpart = alignment.forward | alignment.backward
    numbers: dict[Entry, int] = {}
    for items in _lists(chosen, written):
        related = [*items, *map(counterpart.get, alignment.in_place.intersection(items))]
        versions = set(filter(None, map(holder.get, related)))
        start = min(map(min, versions))
        if all(version == tuple(range(start, start + len(version))) for version in versions):
            for number, item in enumerate(items, start):
                if number != written[item]:
                    numbers[item] = number
    return numbers


def _lists(entries: list[Entry], written: dict[Entry, int]) -> Iterator[NumberedList]:
    open_lists: dict[int, NumberedList] = {}  # by depth
    for entry in entries:
        is_bullet = entry.kind == "item" and entry not in written
        for depth in list(open_lists):
            if depth > entry.depth - is_bullet:
                yield open_lists.pop(depth)
        if entry in written:
            open_lists.setdefault(entry.depth, {})[entry] = written[entry]
    yield from open_lists.values()
