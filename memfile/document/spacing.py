"""The blank lines between entries: where they differ, and which to write between two."""

from itertools import pairwise

from memfile.document.alignment import Alignment, Step
from memfile.document.model import Document, Entry
from memfile.document.numbering import with_number

Neighbours = tuple[Entry | None, Entry | None]  # None stands for an end of the file
_NO_LINE_END = "\0"  # the gap after a last line that has no line ending


def differences(alignment: Alignment) -> list[Step]:
    """Every step that shows in the text, if only in its layout or in the blank lines above it."""
    old, new, respaced = alignment.old, alignment.new, _respaced(alignment)
    return [
        step
        for step in alignment.steps()
        if step.is_changed
        or step.new in respaced
        or (step.old and step.new and old.lines_of(step.old) != new.lines_of(step.new))
    ]


def _respaced(alignment: Alignment) -> set[Entry]:
    """The new version's entries that have the same neighbour, but other blank lines between."""
    old_gaps, new_gaps = _gaps(alignment.old), _gaps(alignment.new)
    found = set()
    for neighbours, gap in new_gaps.items():
        earlier = old_gaps.get(_counterparts(neighbours, alignment.backward), gap)
        if _plain(earlier) != _plain(gap):
            found.add(neighbours[1] or neighbours[0])
    return {entry for entry in found if entry}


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
    above, below = (entry and counterpart.get(entry, entry) for entry in neighbours)
    return above, below


def _plain(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


class Writer:
    """Joins entries of both versions, with the blank lines that one of them has there."""

    def __init__(self, alignment: Alignment, is_cautious: bool, numbers: dict[Entry, int]) -> None:
        self._numbers = numbers  # of the list items that get another
        self._alignment = alignment
        self._is_cautious = is_cautious  # whether new neighbours always get a blank line
        self._newline = (alignment.old if alignment.old.lines else alignment.new).newline
        self._is_new = set(alignment.new.entries)
        self._old_gaps = _gaps(alignment.old)
        self._new_gaps = {key: self._converted(gap) for key, gap in _gaps(alignment.new).items()}
        gaps = self._old_gaps | self._new_gaps
        self._gap_after = {above: gap for (above, _), gap in gaps.items()}
        self._gap_before = {below: gap for (_, below), gap in gaps.items()}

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
            text = with_number(text, self._numbers[entry])
        return text if text.endswith(("\r", "\n")) else text + self._newline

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
        return min(nearby, key=len) if is_list else max(nearby, key=len)
