"""Which entry of one version of a file is which entry of another, and whether it has moved.

Headings are aligned first, and then the entries under each pair of them. So a renamed or
relocated heading is one change, and an entry that passes a heading is the one that moved.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from copy import copy
from difflib import SequenceMatcher
from operator import attrgetter
from typing import NamedTuple

from memfile.document.model import SECTION_FIELDS, Document, Entry
from memfile.document.pairing import Key, Pairing, meaning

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


class Alignment(Pairing):
    def __init__(self, old: Document, new: Document) -> None:
        super().__init__()
        self.old, self.new = old, new
        self.old_runs, self.new_runs = runs_of(old), runs_of(new)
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
        counts = Counter(map(_title, olds)) | Counter(map(_title, news))

        def name(heading: Entry) -> Hashable:
            is_repeated = counts[_title(heading)] > 1
            return _title(heading), heading.heading[-1:] if is_repeated else ()

        self._anchor(olds, news, name)
        self.pair_equal(olds, news, name)
        self.pair_equal(olds, news, attrgetter("title"))
        self._pair_renamed(olds, news)
        self._anchor_where_possible(olds, news)

    def _pair_renamed(self, olds: list[Entry], news: list[Entry]) -> None:
        """A heading with another title is known by its entries, or else by its words."""
        olds = [heading for heading in self.unpaired(olds) if heading.level]
        news = [heading for heading in self.unpaired(news) if heading.level]
        holders = {}
        for heading in olds:
            for entry in self.old_runs[heading]:
                holders[entry.id] = heading
        for new in news:
            shared = Counter(holders[e.id] for e in self.new_runs[new] if e.id in holders)
            for old, count in shared.most_common(1):
                fewest = min(len(self.old_runs[old]), len(self.new_runs[new]))
                if old not in self.forward and 2 * count >= fewest:
                    self.pair(old, new)
        self.pair_alike(olds, news)

    def _align_entries(self) -> None:
        old_sections = _grouped(self.old.statements, attrgetter("section"))
        new_sections = _grouped(self.new.statements, attrgetter("section"))
        for section in SECTION_FIELDS:
            self.pair_alike(old_sections[section], new_sections[section])
        facing = [(self.old_runs[None], self.new_runs[None])]
        for heading, run in self.old_runs.items():
            if heading in self.forward:
                facing.append((run, self.new_runs[self.forward[heading]]))
        all_olds, all_news = self.old.entries, self.new.entries

        for olds, news in facing:
            self._anchor(olds, news, self._identity)
            self.pair_equal(self._loose(olds), self._loose(news), _text)
        self.pair_equal(self._loose(all_olds), self._loose(all_news), _text)
        for olds, news in facing:
            self._pair_edited(self._loose(olds), self._loose(news))
        self.pair_equal(self._loose(all_olds), self._loose(all_news), attrgetter("kind", "id"))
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
        new_families = _grouped(news, _family)
        for family, before in _grouped(olds, _family).items():
            after = new_families[family]
            self.pair_equal(before, after, meaning)
            self.pair_alike(before, after)
            is_one_of_its_kind = family == (None, "header")
            if is_one_of_its_kind:
                self.pair_equal(before, after, _family)

    def _pair_short(self, olds: list[Entry], news: list[Entry]) -> None:
        """An entry with too few words to be known by them is known by its place."""
        loose = {*self._loose(olds), *self._loose(news)}
        if not loose:
            return
        for before, after in zip(self._stretches(olds), self._stretches(news), strict=True):
            is_one_for_one = len(before) == len(after) and loose.issuperset([*before, *after])
            if is_one_for_one and all(map(_is_short_edit, before, after)):
                for old, new in zip(before, after, strict=True):
                    self._pair_in_place(old, new)

    def _pair_in_place(self, old: Entry, new: Entry) -> None:
        self.pair(old, new)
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

    def _anchor(self, olds: list[Entry], news: list[Entry], key: Key) -> None:
        """Pair the longest stretches that both lists have."""
        before, after = list(map(key, olds)), list(map(key, news))
        for old_at, new_at in _common(before, after):
            self._pair_in_place(olds[old_at], news[new_at])

    def _anchor_where_possible(self, olds: list[Entry], news: list[Entry]) -> None:
        """An edited entry is in its place if it passes none that is."""
        if self.in_place.issuperset(olds):
            return
        places = {new: at for at, new in enumerate(news)}
        anchors, others = [], []
        for at, old in enumerate(olds):
            new = self.forward.get(old)
            if new not in places:
                continue
            if old in self.in_place:
                anchors.append((at, places[new]))
            elif _block(old) == _block(new) and (not new.section or self.keeps_its_lead(new)):
                others.append((at, places[new]))
        for old_at, new_at in others:
            index = bisect_left(anchors, (old_at, new_at))
            is_after_previous = index == 0 or anchors[index - 1][1] < new_at
            is_before_next = index == len(anchors) or new_at < anchors[index][1]
            if is_after_previous and is_before_next:
                anchors.insert(index, (old_at, new_at))
                self.in_place |= {olds[old_at], news[new_at]}

    def _loose(self, entries: list[Entry]) -> list[Entry]:
        """The unpaired entries that are neither headings nor rules, facts or proposals."""
        unpaired = self.unpaired(entries)
        return [e for e in unpaired if e.kind != "heading" and e.section not in SECTION_FIELDS]


def _grouped(entries: list[Entry], key: Key) -> dict[Hashable, list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[key(entry)].append(entry)
    return groups


def _common(before: Sequence[Hashable], after: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    """The places of the items that both lists have in the same order."""
    start, old_end, new_end = 0, len(before), len(after)
    while start < min(old_end, new_end) and before[start] == after[start]:
        yield start, start
        start += 1
    while start < min(old_end, new_end) and before[old_end - 1] == after[new_end - 1]:
        old_end, new_end = old_end - 1, new_end - 1
        yield old_end, new_end
    matcher = SequenceMatcher(None, before[start:old_end], after[start:new_end])
    for old_at, new_at, size in matcher.get_matching_blocks():
        for at in range(start, start + size):
            yield old_at + at, new_at + at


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
    if entry.parent and entry.parent.kind == "tag":
        return entry.parent.title
    return ""
