"""Which entry of one version of a file is which entry of another, and whether it has moved.

Headings are aligned first, and then the entries under each pair of them. So a renamed or
relocated heading is one change, and an entry that passes a heading is the one that moved.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from copy import copy
from difflib import SequenceMatcher
from typing import NamedTuple

from memfile.document.meaning import meaning
from memfile.document.model import SECTION_FIELDS, Document, Entry
from memfile.document.pairing import pair_up

Runs = dict[Entry | None, list[Entry]]  # the entries from each heading to the next

_FEW_WORDS = 3


class Step(NamedTuple):
    """One entry in both versions; None in a version that lacks it."""

    old: Entry | None
    new: Entry | None
    in_place: bool = False  # under the same heading, and in the same order among its neighbours

    @property
    def entry(self) -> Entry:
        """The entry as it is, or else as it was."""
        entry = self.new or self.old
        assert entry
        return entry

    @property
    def is_reworded(self) -> bool:
        old, new = self.old, self.new
        if not (old and new):
            return False
        if old.section and old.raw == new.raw:
            return False
        is_identical = old.raw == new.raw and old.anchors[0].column == new.anchors[0].column
        return not (is_identical and old.line == old.end) and meaning(old) != meaning(new)

    @property
    def is_moved(self) -> bool:
        """Of a rule, fact or proposal, the nesting has meaning, and the order has none."""
        old, new = self.old, self.new
        if not (old and new):
            return False
        if new.section not in SECTION_FIELDS:
            return not self.in_place or old.depth != new.depth
        if len(old.leads) != len(new.leads) or old.detail_depths != new.detail_depths:
            return True
        return not self.in_place and old.place != new.place

    @property
    def is_changed(self) -> bool:
        """Whether more than the layout differs."""
        return not (self.old and self.new) or self.is_moved or self.is_reworded


def runs_of(document: Document) -> Runs:
    runs: Runs = {None: []}
    current = runs[None]
    for entry in document.entries:
        if entry.kind == "heading":
            current = runs[entry] = []
        else:
            current.append(entry)
    return runs


class Alignment:
    """`forward` maps an entry of `old` to its counterpart in `new`, and `backward` the reverse."""

    def __init__(self, old: Document, new: Document) -> None:
        self.old, self.new = old, new
        self.old_runs, self.new_runs = runs_of(old), runs_of(new)
        self.forward: dict[Entry, Entry] = {}
        self.backward: dict[Entry, Entry] = {}
        self.in_place: set[Entry] = set()  # of both versions
        self._align_headings()
        self._align_entries()

    def steps(self) -> Iterator[Step]:
        """Every entry of the new version in order, then those that it lost."""
        yield from map(self.step_to, self.new.entries)
        for old in self.old.entries:
            if old not in self.forward:
                yield Step(old, None)

    def changed(self) -> list[Step]:
        return [step for step in self.steps() if step.is_changed]

    def reversed(self) -> "Alignment":
        """The same pairs, from the new version to the old. Aligning afresh might find others."""
        other = copy(self)
        other.old, other.new = self.new, self.old
        other.old_runs, other.new_runs = self.new_runs, self.old_runs
        other.forward, other.backward = self.backward, self.forward
        return other

    def step_to(self, new: Entry) -> Step:
        return Step(self.backward.get(new), new, new in self.in_place)

    def step_from(self, old: Entry) -> Step:
        return Step(old, self.forward.get(old), old in self.in_place)

    def keeps_its_lead(self, new: Entry) -> bool:
        """Whether the entry that introduces `new` is the one that introduced its counterpart."""
        before, after = self.backward[new].lead, new.lead
        if before and after:
            return self.forward.get(before) is after
        return before is after

    def _align_headings(self) -> None:
        olds, news = list(filter(None, self.old_runs)), list(filter(None, self.new_runs))
        counts = Counter(_title(h) for h in olds) | Counter(_title(h) for h in news)

        def name(heading: Entry) -> Hashable:
            is_repeated = counts[_title(heading)] > 1
            return _title(heading), heading.heading[-1:] if is_repeated else ()

        self._anchor(olds, news, name)
        self._pair_equal(olds, news, name)
        self._pair_equal(olds, news, lambda heading: heading.title)
        self._pair_renamed(olds, news)
        self._anchor_where_possible(olds, news)

    def _pair_renamed(self, olds: list[Entry], news: list[Entry]) -> None:
        """A heading with another title is known by its entries, or else by its words."""
        olds, news = ([h for h in self._unpaired(side) if h.level] for side in (olds, news))
        holders = {entry.id: heading for heading in olds for entry in self.old_runs[heading]}
        for new in news:
            shared = Counter(holders[e.id] for e in self.new_runs[new] if e.id in holders)
            for old, count in shared.most_common(1):
                fewest = min(len(self.old_runs[old]), len(self.new_runs[new]))
                if old not in self.forward and 2 * count >= fewest:
                    self._pair(old, new)
        self._pair_alike(self._unpaired(olds), self._unpaired(news))

    def _align_entries(self) -> None:
        for section in SECTION_FIELDS:
            self._pair_alike(
                [entry for entry in self.old.statements if entry.section is section],
                [entry for entry in self.new.statements if entry.section is section],
            )
        facing = [(self.old_runs[None], self.new_runs[None])]
        for heading, run in self.old_runs.items():
            if heading in self.forward:
                facing.append((run, self.new_runs[self.forward[heading]]))
        all_olds, all_news = self.old.entries, self.new.entries

        for olds, news in facing:
            self._anchor(olds, news, self._identity)
            self._pair_equal(self._loose(olds), self._loose(news), _text)
        self._pair_equal(self._loose(all_olds), self._loose(all_news), _text)
        for olds, news in facing:
            self._pair_edited(self._loose(olds), self._loose(news))
        self._pair_equal(
            self._loose(all_olds), self._loose(all_news), lambda entry: (entry.kind, entry.id)
        )
        for olds, news in facing:
            self._anchor_where_possible(olds, news)
            self._pair_short(olds, news)

    def _identity(self, entry: Entry) -> Hashable:
        """Equal for two entries that can stand for each other in their place."""
        if entry.section in SECTION_FIELDS:
            return self.forward.get(entry, entry), _block(entry), entry.lead and entry.lead.id
        lead = entry.lead if entry.kind == "item" else None
        return _text(entry), entry.depth, _block(entry), lead and lead.id

    def _pair_edited(self, olds: list[Entry], news: list[Entry]) -> None:
        for family in {_family(entry) for entry in olds}:
            before, after = ([e for e in side if _family(e) == family] for side in (olds, news))
            self._pair_equal(before, after, meaning)
            self._pair_alike(self._unpaired(before), self._unpaired(after))
            is_one_of_its_kind = family == (None, "header")
            if is_one_of_its_kind:
                self._pair_equal(before, after, _family)

    def _pair_short(self, olds: list[Entry], news: list[Entry]) -> None:
        """An entry with too few words to be known by them is known by its place."""
        loose = {*self._loose(olds), *self._loose(news)}
        if not loose:
            return
        for before, after in zip(self._stretches(olds), self._stretches(news), strict=True):
            if len(before) != len(after):
                continue
            pairs = list(zip(before, after, strict=True))
            if loose.issuperset([*before, *after]) and all(_is_short_edit(*p) for p in pairs):
                for old, new in pairs:
                    self._pair(old, new)
                    self.in_place |= {old, new}

    def _stretches(self, entries: list[Entry]) -> list[list[Entry]]:
        """What comes before, between and after the entries that are in their place."""
        stretches: list[list[Entry]] = [[]]
        for entry in entries:
            if entry in self.in_place:
                stretches.append([])
            else:
                stretches[-1].append(entry)
        return stretches

    def _anchor(
        self, olds: list[Entry], news: list[Entry], key: Callable[[Entry], Hashable]
    ) -> None:
        """Pair the longest stretches that both lists have."""
        before, after = list(map(key, olds)), list(map(key, news))
        for old_at, new_at in _common(before, after):
            self._pair(olds[old_at], news[new_at])
            self.in_place |= {olds[old_at], news[new_at]}

    def _anchor_where_possible(self, olds: list[Entry], news: list[Entry]) -> None:
        """An edited entry is in its place if it passes none that is."""
        if self.in_place.issuperset(olds):
            return
        places = {new: at for at, new in enumerate(news)}
        pairs = [
            (at, places[self.forward[old]])
            for at, old in enumerate(olds)
            if self.forward.get(old) in places
        ]
        anchors = [pair for pair in pairs if olds[pair[0]] in self.in_place]
        for old_at, new_at in pairs:
            old, new = olds[old_at], news[new_at]
            if old in self.in_place or (new.section and not self.keeps_its_lead(new)):
                continue
            index = bisect_left(anchors, (old_at, new_at))
            is_after_previous = index == 0 or anchors[index - 1][1] < new_at
            is_before_next = index == len(anchors) or new_at < anchors[index][1]
            if is_after_previous and is_before_next and _block(old) == _block(new):
                anchors.insert(index, (old_at, new_at))
                self.in_place |= {old, new}

    def _pair_equal(
        self, olds: list[Entry], news: list[Entry], key: Callable[[Entry], Hashable]
    ) -> None:
        waiting = defaultdict(list)
        for old in reversed(self._unpaired(olds)):
            waiting[key(old)].append(old)
        for new in self._unpaired(news):
            if candidates := waiting.get(key(new)):
                self._pair(candidates.pop(), new)

    def _pair_alike(self, olds: list[Entry], news: list[Entry]) -> None:
        if olds and news:
            for old, new in pair_up(olds, news):
                if old and new:
                    self._pair(old, new)

    def _pair(self, old: Entry, new: Entry) -> None:
        self.forward[old], self.backward[new] = new, old

    def _unpaired(self, entries: list[Entry]) -> list[Entry]:
        return [e for e in entries if e not in self.forward and e not in self.backward]

    def _loose(self, entries: list[Entry]) -> list[Entry]:
        """The unpaired entries that are neither headings nor rules, facts or proposals."""
        unpaired = self._unpaired(entries)
        return [e for e in unpaired if e.kind != "heading" and e.section not in SECTION_FIELDS]


def _common(before: Sequence[Hashable], after: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    """The places of the items that both lists have in the same order."""
    shortest = min(len(before), len(after))
    start = next((at for at in range(shortest) if before[at] != after[at]), shortest)
    rest = shortest - start
    end = next((at for at in range(rest) if before[-1 - at] != after[-1 - at]), rest)
    yield from ((at, at) for at in range(start))
    if end < rest:
        middles = before[start : len(before) - end], after[start : len(after) - end]
        for old_at, new_at, size in SequenceMatcher(None, *middles).get_matching_blocks():
            yield from ((start + old_at + at, start + new_at + at) for at in range(size))
    yield from ((len(before) - at, len(after) - at) for at in range(end, 0, -1))


def _title(heading: Entry) -> Hashable:
    return heading.level, heading.title


def _text(entry: Entry) -> Hashable:
    return entry.section, entry.kind, entry.raw


def _family(entry: Entry) -> Hashable:
    """Only entries of one family can be edits of each other."""
    return entry.section, "paragraph" if entry.kind == "item" else entry.kind


def _is_short_edit(old: Entry, new: Entry) -> bool:
    if old.kind not in ("item", "paragraph", "row"):
        return False
    if (old.kind, old.depth, _block(old)) != (new.kind, new.depth, _block(new)):
        return False
    return all(len(entry.text.replace("|", " ").split()) <= _FEW_WORDS for entry in (old, new))


def _block(entry: Entry) -> str:
    """The XML-style block that an entry is directly in."""
    return entry.parent.title if entry.parent and entry.parent.kind == "tag" else ""
