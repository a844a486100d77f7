"""What became of the rows of one version in the next: kept, moved, replaced or deleted."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from itertools import takewhile
from operator import attrgetter

from memfile.sources.cited_file import Excerpt, TokenRow

_OPERATORS = frozenset(". + - * / // | & ? ?? % && || and or".split())
_SEARCH = 2_000_000  # tokens compared in looking for a moved stretch
_MOST_ROWS = 30  # that take the place of one

_SAME = attrgetter("scope", "tokens")
# What a row may have in common with the one that replaced it, the surest sign first.
_SIGNS = (
    attrgetter("tokens"),
    attrgetter("scope", "head", "first_string"),
    attrgetter("scope", "head"),
    attrgetter("head"),
)


class Diff:
    """Two excerpts. A row is kept if it has the same tokens in the same scope.

    This is Heckel's diff, which unlike difflib's takes linear time: rows that each side has once
    are paired, and then their equal neighbours.
    """

    def __init__(self, old: Excerpt, new: Excerpt) -> None:
        self.old = old
        self.new = new
        self._position = {row: at for at, row in enumerate(new.rows)}
        self._ours, self._theirs = _grouped(old.rows, _SAME), _grouped(new.rows, _SAME)
        self._kept = {}
        for key, rows in self._ours.items():
            if len(rows) == len(self._theirs[key]) == 1:
                self._kept[rows[0]] = self._theirs[key][0]
        self._taken = set(self._kept.values())
        self._gap: dict[TokenRow, int] = {}  # where a row would stand among the new ones
        self._keep_neighbours(reversed(old.rows), len(new.rows) - 1, -1)
        self._keep_neighbours(old.rows, 0, 1)
        self.removed = [row for row in old.rows if row not in self._kept]
        self.added = [row for row in new.rows if row not in self._taken]
        self._added = set(self.added)
        self._replaced: dict[TokenRow, TokenRow] = {}
        for sign in _SIGNS:
            free = _grouped(filter(self._is_free, self.added), sign)
            for row in self.removed:
                if len(free[sign(row)]) == 1:
                    self._replaced.setdefault(row, *free[sign(row)])
            self._taken.update(self._replaced.values())

    def _keep_neighbours(self, rows: Iterable[TokenRow], at: int, step: int) -> None:
        is_next = True
        for row in rows:
            for new in filter(self._is_free, self.new.rows[at : at + 1]):
                if is_next and row not in self._kept and _SAME(new) == _SAME(row):
                    self._kept[row] = new
                    self._taken.add(new)
            self._gap[row], is_next = at, row in self._kept
            if is_next:
                at = self._position[self._kept[row]] + step

    def _is_free(self, row: TokenRow) -> bool:
        return row not in self._taken

    def follow(self, rows: list[TokenRow]) -> Excerpt | None:
        """Where consecutive rows are now, moved or wrapped anew, if they say the same."""
        before, file = Excerpt(self.old.file, rows), self.new.file
        first, span = rows[0], range(rows[0].span.start, rows[-1].span.stop)
        starts = self._added_tokens[first.tokens[0]]
        if len(starts) * len(span) > _SEARCH or all(map(self._has_lost_a_twin, rows)):
            starts = []
        starts = sorted(starts, key=lambda start: abs(start - span.start))
        if first in self._kept:
            starts.insert(0, self._kept[first].span.start)
        for start in starts:
            now = range(start, start + len(span))
            if file.tokens[start : now.stop] == before.tokens:
                after = file.excerpt([now])
                if before.says_the_same(after) and not self._is_extended(span, now):
                    return after
        return None

    def _has_lost_a_twin(self, row: TokenRow) -> bool:
        """If so, an equal row elsewhere is no sign that this one has moved."""
        return len(self._ours[_SAME(row)]) > max(len(self._theirs[_SAME(row)]), 1)

    def replacement(self, old: TokenRow) -> TokenRow | None:
        """The row that an edit made of `old`: one with its name, or the most alike in its place."""
        if old in self._kept or old in self._replaced:
            return self._replaced.get(old)
        alike = [new for new in self._newcomers(old) if new.words & old.words]
        return max(alike, key=lambda new: len(new.words & old.words), default=None)

    def successor(self, rows: list[TokenRow]) -> Excerpt:
        """What stands for rows that were edited; nothing if they were deleted."""
        found: list[TokenRow] = []
        for old in rows:
            new = self._kept.get(old) or self.replacement(old)
            if new is None:
                found += self._newcomers(old)
            else:
                found += self._with_continuation(old, new)
        positions = sorted(map(self._position.__getitem__, found))
        if found and positions[-1] - positions[0] <= len(rows) + _MOST_ROWS:
            found += self._added.intersection(self.new.rows[positions[0] : positions[-1]])
        return Excerpt(self.new.file, sorted(set(found), key=attrgetter("number")))

    def _added_from(self, at: int) -> Iterable[TokenRow]:
        return takewhile(self._added.__contains__, self.new.rows[at : at + _MOST_ROWS])

    def _newcomers(self, old: TokenRow) -> list[TokenRow]:
        """The rows that were added where `old` stood, and that replace no other row."""
        return list(filter(self._is_free, self._added_from(self._gap[old])))

    def _with_continuation(self, old: TokenRow, new: TokenRow) -> list[TokenRow]:
        """`new`, and the added rows after it over which `old` may have been wrapped."""
        rows = [new]
        for row in self._added_from(self._position[new] + 1):
            is_open = sum(map(_depth, rows)) > 0 or row.tokens[0] in _OPERATORS
            is_a_part = self._is_free(row) and row.tokens[0] in old.tokens[1:]
            if _depth(old) > 0 or not (is_open or is_a_part):
                break
            rows.append(row)
        return rows

    @cached_property
    def _added_tokens(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for row in self.added:
            for at, token in zip(row.span, row.tokens, strict=True):
                found[token].append(at)
        return found

    def _is_extended(self, was: range, now: range) -> bool:
        """Whether something new stands on the same lines, or carries the expression on."""
        old, new = self.old.file, self.new.file
        lines = new.span(new.numbers[now[0]], new.numbers[now[-1]])
        ahead, behind = now.start - lines.start, lines.stop - now.stop
        if new.is_parsed and _OPERATORS.intersection(new.tokens[now.stop : now.stop + 1]):
            behind = max(behind, 1)
        before = old.tokens[max(was.start - ahead, 0) : was.stop + behind]
        return before != new.tokens[lines.start : now.stop + behind]


def _grouped(
    rows: Iterable[TokenRow], key: Callable[[TokenRow], Hashable]
) -> dict[Hashable, list[TokenRow]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def _depth(row: TokenRow) -> int:
    """How many more brackets it opens than it closes."""
    return sum(map(row.tokens.count, "([{")) - sum(map(row.tokens.count, ")]}"))
