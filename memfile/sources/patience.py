"""A patience diff. Difflib alone is quadratic on a long file with many edits."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from itertools import pairwise


def matches(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The positions of the items that both have, in order."""
    anchors = _anchors(old, new)
    found = list(anchors)
    for (i, j), (next_i, next_j) in pairwise([(-1, -1), *anchors, (len(old), len(new))]):
        if next_i > i + 1 and next_j > j + 1:
            between = SequenceMatcher(None, old[i + 1 : next_i], new[j + 1 : next_j])
            for a, b, size in between.get_matching_blocks():
                found += [(i + 1 + a + step, j + 1 + b + step) for step in range(size)]
    return sorted(found)


def _anchors(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The longest series of items that each side has once, in the same order."""
    in_old, in_new = Counter(old), Counter(new)
    where = {item: j for j, item in enumerate(new) if in_new[item] == 1 and in_old[item] == 1}
    pairs = [(i, where[item]) for i, item in enumerate(old) if item in where]
    ends: list[tuple[int, int]] = []  # for each length, the pair that ends such a series earliest
    previous = {}
    for pair in pairs:
        length = bisect_left(ends, pair[1], key=lambda end: end[1])
        previous[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    series = []
    last = ends[-1] if ends else None
    while last:
        series.append(last)
        last = previous[last]
    return series[::-1]
