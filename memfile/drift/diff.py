"""Where the tokens of one version of a file are in the next."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise

from memfile.drift.tokenized_file import Row, Text

_DEPTH = 8
_SMALL = 40_000  # pairs of items; difflib, which is quadratic, gets no more at once
_SEARCH = 2_000_000  # tokens compared in looking for a moved stretch
_OPERATORS = frozenset(".+*/|&?%")


def matches(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The positions of the items that both have, in order: a patience diff, in n log n time."""
    return list(_matches(old, new, range(len(old)), range(len(new)), _DEPTH))


def _matches(
    old: Sequence[Hashable], new: Sequence[Hashable], left: range, right: range, depth: int
) -> Iterator[tuple[int, int]]:
    size = min(len(left), len(right))
    head = next((n for n in range(size) if old[left[n]] != new[right[n]]), size)
    tail = next((n for n in range(size - head) if old[left[~n]] != new[right[~n]]), size - head)
    yield from zip(left[:head], right[:head], strict=True)
    left, right = left[head : len(left) - tail], right[head : len(right) - tail]
    a, b = old[left.start : left.stop], new[right.start : right.stop]
    if a and b and depth and (anchors := _anchors(a, b)):
        for (i, j), (next_i, next_j) in pairwise([(-1, -1), *anchors, (len(a), len(b))]):
            if next_i > i + 1 and next_j > j + 1:
                yield from _matches(
                    old, new, left[i + 1 : next_i], right[j + 1 : next_j], depth - 1
                )
            if next_i < len(a):
                yield left[next_i], right[next_j]
    elif 0 < len(a) * len(b) <= _SMALL:
        for i, j, length in SequenceMatcher(None, a, b, autojunk=False).get_matching_blocks():
            yield from zip(left[i : i + length], right[j : j + length], strict=True)
    yield from ((left.stop + n, right.stop + n) for n in range(tail))


def _anchors(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The longest series of items that each side has once, in the same order."""
    in_old, in_new = Counter(old), Counter(new)
    where = {item: j for j, item in enumerate(new) if in_new[item] == 1 == in_old[item]}
    ends: list[int] = []
    previous, origin = {}, {}
    for i, item in enumerate(old):
        if (j := where.get(item)) is not None:
            length = bisect_left(ends, j)
            previous[j], origin[j] = ends[length - 1] if length else -1, i
            ends[length : length + 1] = [j]
    series, last = [], ends[-1] if ends else -1
    while last >= 0:
        series.append((origin[last], last))
        last = previous[last]
    return series[::-1]


def row_keys(text: Text) -> list[Hashable]:
    return [(row.owner, *text[row.span]) for row in text.rows]


class Diff:
    """Lines are matched first, then the tokens between them, which undoes any re-wrapping."""

    def __init__(self, old: Text, new: Text) -> None:
        self.old = old
        self.new = new

    @cached_property
    def _forward(self) -> dict[int, int]:
        old, new, forward = self.old, self.new, dict[int, int]()
        rows = [
            (old.rows[i].span, new.rows[j].span) for i, j in matches(*map(row_keys, (old, new)))
        ]
        ends = range(len(old.tokens), 0), range(len(new.tokens), 0)
        for (a, b), (next_a, next_b) in pairwise([(range(0), range(0)), *rows, ends]):
            left, right = range(a.stop, next_a.start), range(b.stop, next_b.start)
            if left and right:
                forward.update(_matches(old.tokens, new.tokens, left, right, _DEPTH))
            forward.update(zip(next_a, next_b, strict=True))
        return forward

    @cached_property
    def _kept(self) -> set[int]:
        return set(self._forward.values())

    @cached_property
    def _matched(self) -> list[int]:
        return list(self._forward)

    def follow(self, span: range) -> range | None:
        """Where a stretch of the old version is now, if nothing touched it."""
        start = self._forward.get(span.start, -1)
        now = range(start, start + len(span))
        if start >= 0 and self.new[now] == self.old[span] and not self._is_extended(now):
            return now
        copies = [c for c in _copies(self.new, self.old, span) if c.start != start]
        if len(copies) < max(len(_copies(self.old, self.old, span)), 1):
            return None
        return min(
            copies, key=lambda copy: (copy.start in self._kept, abs(copy.start - span.start))
        )

    def _is_extended(self, span: range) -> bool:
        """Whether something new stands on the same lines, or carries the expression on."""
        new, lines = self.new, self.new.lines_of(span)
        for at in (span.start - 1, span.stop):
            if 0 <= at < len(new.tokens) and at not in self._kept:
                carries_on = at == span.stop and new.tokens[at] in _OPERATORS
                if new.numbers[at] in lines or (carries_on and new.syntax.kind == "code"):
                    return True
        return False

    def successor(self, span: range) -> range:
        """What stands in the place of a stretch that was touched; empty if it was deleted."""
        old, new, forward = self.old, self.new, self._forward
        size = len(old.lines_of(span))
        words = [forward[at] for at in span if at in forward and old.tokens[at][-1].isalnum()]
        first, last = (bisect_left(self._matched, at) for at in (span.start, span.stop))
        start = forward[self._matched[first - 1]] + 1 if first else 0
        stop = forward[self._matched[last]] if last < len(forward) else len(new.tokens)
        room = new.lines_of(range(start, stop))
        head = old.head(span)
        heirs = [row for row in _starting_like(new, old, span) if new.head(row.span) == head]
        heirs = [row for row in heirs if row.number in room] or heirs
        is_unique = sum(old.head(row.span) == head for row in _starting_like(old, old, span)) == 1
        if len(heirs) == 1 and (is_unique or heirs[0].number in room):
            top = heirs[0].number
        elif room:
            top = max(new.numbers[words[0]] - size + 1, room.start) if words else room.start
        else:
            return range(0)
        if top not in room:
            return new.span(top, top + size - 1)
        inside = [new.numbers[forward[at]] for at in span if at in forward]
        return new.span(top, min(max([top + size - 1, *inside]), room[-1]))


def _starting_like(text: Text, origin: Text, span: range) -> list[Row]:
    """The rows of `text` that start as `span` of `origin` does, under the same owner."""
    row = origin.rows[bisect_left(origin.rows, span.start, key=lambda row: row.span.start)]
    return text.rows_by_start.get((row.owner, origin.tokens[span.start]), [])


def _copies(text: Text, origin: Text, span: range) -> list[range]:
    """The whole lines of `text` that equal `span` of `origin`."""
    tokens, numbers = origin[span], text.numbers
    starts = [row.span.start for row in _starting_like(text, origin, span)]
    if len(starts) * len(span) > _SEARCH:
        return []
    return [
        range(start, stop)
        for start in starts
        if (stop := start + len(span)) <= len(numbers)
        and (stop == len(numbers) or numbers[stop] > numbers[stop - 1])
        and all(text.tokens[at] == token for at, token in enumerate(tokens, start))
    ]
