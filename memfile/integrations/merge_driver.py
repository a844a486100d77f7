"""A three-way merge of memory files, entry by entry.

Each version is taken apart into its entries and its frame, which is every other line. git merges
the frames, each entry's fate is settled on its own, and the survivors go back into the frame.
"""

import io
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from difflib import SequenceMatcher
from itertools import combinations
from typing import NamedTuple, TypeVar

from memfile.detect.overlap.similarity import terms
from memfile.document import Document, Entry, Kind, Section, parse, parse_bytes
from memfile.document.pairing import pair_up
from memfile.errors import MemfileError
from memfile.git.text import merge_lines

T = TypeVar("T")

_SECTIONS = (Section.RULES, Section.FACTS, Section.PROPOSED)


class Merged(NamedTuple):
    data: bytes
    clean: bool


@dataclass(eq=False)
class _Thread:
    """One entry through the three versions, and what becomes of it."""

    base: Entry | None
    ours: Entry | None
    theirs: Entry | None
    kept: Entry | None = None
    clashes: bool = False


def merge(base: bytes, ours: bytes, theirs: bytes, marker_size: int = 7, name: str = "") -> Merged:
    if base in (ours, theirs) or ours == theirs:
        return Merged(_changed(base, ours, theirs), True)
    try:
        documents = [parse_bytes(data, name) for data in (base, ours, theirs)]
    except MemfileError:
        return Merged(*merge_lines(base, ours, theirs, marker_size))
    by_entry = all(d.kind is Kind.MEMORY and not d.conflict_markers for d in documents[1:])
    newline = _changed(*(document.newline for document in documents))
    versions = [_Version(document, newline, by_entry) for document in documents]
    threads = [t for section in _SECTIONS for t in _threads(versions, section)]

    frame, clean = _merge_text([version.frame for version in versions], marker_size)
    lines = _assemble(frame, versions, threads, marker_size, newline)
    clean = clean and not any(thread.clashes for thread in threads)
    if clean and by_entry and not _holds("".join(lines), threads):
        # The frames do not fit the entries, as when one side dropped a section that the other
        # added to. With no base, git leaves every difference to a person.
        whole = [_Version(document, newline, False).frame for document in documents[1:]]
        lines, clean = _merge_text([[], *whole], marker_size)

    text = "".join(lines)
    if clean and not _changed(*(d.text[-1:] in ("", "\n", "\r") for d in documents)):
        text = text.removesuffix(newline)
    return Merged(_changed(*(document.encoding for document in documents)).encode(text), clean)


def _changed(base: T, ours: T, theirs: T) -> T:
    """The side that differs from the base; ours, if both do."""
    return theirs if ours == base else ours


class _Version:
    """A document taken apart."""

    def __init__(self, document: Document, newline: str, by_entry: bool) -> None:
        lines = [
            line.rstrip("\r\n") + newline
            if document.newline != newline or line[-1] not in "\r\n"
            else line
            for line in document.lines
        ]
        self.entries = document.entries_in(*_SECTIONS) if by_entry else []
        self.frame: list[str] = []
        self.lines: dict[Entry, list[str]] = {}
        self.gaps: dict[Entry, list[str]] = {}  # the blank lines that part it from the one before
        self.places: dict[Entry, int] = {}  # how many lines of the frame come before it
        done = 0
        for entry in self.entries:
            between = lines[done : entry.line - 1]
            is_gap = done and not "".join(between).strip()
            self.frame += [] if is_gap else between
            self.gaps[entry] = between if is_gap else []
            self.lines[entry] = lines[entry.line - 1 : entry.end]
            self.places[entry] = len(self.frame)
            done = entry.end
        self.frame += lines[done:]


def _merge_text(versions: Sequence[list[str]], marker_size: int) -> tuple[list[str], bool]:
    base, ours, theirs = ("".join(lines).encode() for lines in versions)
    data, clean = merge_lines(base, ours, theirs, marker_size)
    return io.StringIO(data.decode(), newline="").readlines(), clean


def _threads(versions: Sequence[_Version], section: Section) -> list[_Thread]:
    base, ours, theirs = ([e for e in v.entries if e.section is section] for v in versions)
    our_heirs, their_heirs = ({b: e for b, e in pair_up(base, s) if b} for s in (ours, theirs))
    our_spare = _stand_ins(base, ours, our_heirs, theirs)
    their_spare = _stand_ins(base, theirs, their_heirs, ours)
    threads = []
    for old in base:
        mine, yours = our_heirs[old], their_heirs[old]
        if all(heir is None or heir.id != old.id for heir in (mine, yours)):
            # A replacement need not resemble what it replaces, but it stands in its place.
            rivals = [mine] if mine else our_spare[old], [yours] if yours else their_spare[old]
            if all(rivals) and (old is not base[-1] or _share_a_term(old, *(r[0] for r in rivals))):
                mine, yours = rivals[0].pop(0), rivals[1].pop(0)
        threads.append(_Thread(old, mine, yours))

    taken = {entry for thread in threads for entry in (thread.ours, thread.theirs)}
    threads += [_Thread(None, entry, None) for entry in ours if entry not in taken]
    threads += [_Thread(None, None, entry) for entry in theirs if entry not in taken]
    for thread in threads:
        _settle(thread)
    _unite_twins(threads)
    return threads


def _share_a_term(*entries: Entry) -> bool:
    """After the last entry is also where a new one goes, so there the place proves nothing."""
    return any(set(terms(a.text)) & set(terms(b.text)) for a, b in combinations(entries, 2))


def _stand_ins(
    base: list[Entry], side: list[Entry], heirs: dict[Entry, Entry | None], other: list[Entry]
) -> dict[Entry, list[Entry]]:
    """For each entry that a side lost, the entries of its own that the side has in that place."""
    inherited, shared = set(heirs.values()), {entry.id for entry in other}
    following: dict[Entry | None, list[Entry]] = defaultdict(list)
    above: Entry | None = None
    for entry in side:
        if entry in inherited:
            above = entry
        elif entry.id not in shared:
            following[above].append(entry)
    found, above = {}, None
    for old in base:
        above = heirs[old] or above
        found[old] = following[above]
    return found


def _settle(thread: _Thread) -> None:
    base, ours, theirs = thread.base, thread.ours, thread.theirs
    for aspect in (lambda entry: entry.raw, Entry.standard):
        old, mine, yours = (entry and aspect(entry) for entry in (base, ours, theirs))
        if old in (mine, yours) or mine == yours:
            thread.kept = theirs if mine == old != yours else ours
            return
    entry = ours or theirs
    assert entry
    old, mine, yours = (entry and entry.id for entry in (base, ours, theirs))
    if entry.section is Section.RULES:  # only people write these, and every word counts
        thread.clashes = True
    elif ours and theirs and mine == yours:
        thread.kept = max(ours, theirs, key=_recency)
    elif old in (mine, yours):  # new dates do not save a claim that was deleted or replaced
        thread.kept = theirs if mine == old else ours
    else:
        thread.clashes = True


def _recency(entry: Entry) -> tuple[list[date], str]:
    days = [entry.day(name) or date.min for name in ("confirmed", "date", "review by")]
    return days, entry.standard()


def _unite_twins(threads: list[_Thread]) -> None:
    """Keep one of a claim that both sides brought in separately."""
    fresh = [t for t in threads if t.kept and (not t.base or t.base.id != t.kept.id)]
    from_us = {t.kept.id: t for t in fresh if t.kept and t.kept is t.ours}
    for thread in fresh:
        if thread.kept and thread.kept is thread.theirs and thread.kept.id in from_us:
            twin = from_us.pop(thread.kept.id)
            both = _Thread(None, twin.kept, thread.kept)
            _settle(both)
            twin.kept, twin.clashes, twin.theirs = both.kept, both.clashes, thread.kept
            thread.kept = thread.theirs = None


def _assemble(
    frame: list[str], versions: list[_Version], threads: list[_Thread], size: int, newline: str
) -> list[str]:
    texts = {entry: lines for version in versions for entry, lines in version.lines.items()}
    gaps = {entry: lines for version in versions for entry, lines in version.gaps.items()}

    def lines_of(entry: Entry | None) -> list[str]:
        return texts[entry] if entry else []

    def render(group: list[_Thread]) -> Iterator[str]:
        for count, thread in enumerate(t for t in group if t.kept or t.clashes):
            entry = thread.kept or thread.ours or thread.theirs
            yield from gaps[entry] if entry and count else ()
            if thread.clashes:
                yield from (f"{'<' * size} ours{newline}", *lines_of(thread.ours))
                yield from ("=" * size + newline, *lines_of(thread.theirs))
                yield f"{'>' * size} theirs{newline}"
            else:
                yield from lines_of(thread.kept)

    groups = _arrange(frame, versions, threads, size)
    return [
        line for at in range(len(frame) + 1) for line in (*render(groups[at]), *frame[at : at + 1])
    ]


def _arrange(
    frame: list[str], versions: list[_Version], threads: list[_Thread], size: int
) -> dict[int, list[_Thread]]:
    """The threads that go before each line of the merged frame, in order."""
    base, *sides = versions
    thread_of = {e: t for t in threads for e in (t.base, t.ours, t.theirs) if e}
    places = {e: at for version in versions for e, at in _places(version, frame, size).items()}
    ranks = {thread_of[entry]: rank for rank, entry in enumerate(base.entries)}
    orders = [[ranks[t] for e in side.entries if (t := thread_of[e]) in ranks] for side in sides]
    if orders[0] == sorted(orders[0]) and orders[1] != sorted(orders[1]):
        sides.reverse()  # follow the side that reordered

    groups: dict[int, list[_Thread]] = defaultdict(list)
    placed: dict[_Thread, int] = {}
    for side in sides:
        own = {thread_of[entry] for entry in side.entries}
        above: Entry | None = None
        for entry in side.entries:
            thread = thread_of[entry]
            neighbour = thread_of[above] if above and places[above] == places[entry] else None
            above = entry
            if thread in placed:
                continue
            if thread.base and thread.ours and thread.theirs:
                at = _changed(places[thread.base], places[thread.ours], places[thread.theirs])
            else:
                at = placed[neighbour] if neighbour else places[entry]
            group = groups[placed.setdefault(thread, at)]
            index = len(group)
            if side is sides[1]:  # after its neighbour, and after what the other side added there
                if not group or group[-1] is not neighbour:  # a run of additions needs no search
                    index = group.index(neighbour) + 1 if neighbour and neighbour in group else 0
                while index < len(group) and group[index] not in own:
                    index += 1
            group.insert(index, thread)
    return groups


def _places(version: _Version, frame: list[str], size: int) -> dict[Entry, int]:
    """Where in the merged frame each entry of a version belongs: never inside a conflict."""
    after = {0: 0}
    for tag, i, j, k, m in SequenceMatcher(None, version.frame, frame).get_opcodes():
        after |= {at + 1: k + at + 1 - i if tag == "equal" else m for at in range(i, j)}
    outside, opening = list(range(len(frame) + 1)), 0
    for at, line in enumerate(frame, start=1):
        if line.startswith("<" * size + " ours"):
            opening = at
        elif opening and line.startswith(">" * size + " theirs"):
            outside[opening:at] = [at] * (at - opening)
    return {entry: outside[after[at]] for entry, at in version.places.items()}


def _holds(text: str, threads: list[_Thread]) -> bool:
    """Whether `text` reads back as exactly the entries that were kept."""
    found = parse(text).entries_in(*_SECTIONS)
    kept = [thread.kept for thread in threads if thread.kept]
    return Counter((e.section, e.raw) for e in found) == Counter((e.section, e.raw) for e in kept)
