"""What became of the rows of one version in the next: kept, moved, replaced or deleted."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache, cached_property
from itertools import chain, islice, pairwise
from operator import attrgetter, itemgetter
from os.path import commonprefix

from memfile.sources.cited_file import Excerpt, Nesting, TokenRow

_OPERATORS = frozenset(". + - * / // | & ? ?? % && || and or".split())
_ALIKE = 1.0  # the least likeness of a row and its replacement
_SEARCH = 2_000_000  # tokens compared in looking for a moved stretch
_MOST_CANDIDATES = 60  # for the replacement of one row
_SERIES = 3  # rows that begin alike
_MOST_ROWS = 30  # shown for a rewritten stretch


class _Unmatched:
    """The rows that only one version has, in order."""

    def __init__(self, rows: list[TokenRow]) -> None:
        self.rows = rows

    def within(self, lines: range) -> list[TokenRow]:
        first = bisect_left(self.rows, lines.start, key=attrgetter("number"))
        stop = bisect_left(self.rows, lines.stop, key=attrgetter("number"))
        return self.rows[first:stop]

    def like(self, row: TokenRow) -> list[TokenRow]:
        """Some rows that share a word with `row`, its rarest words first."""
        lists = sorted(map(self._by_word.__getitem__, sorted(row.words)), key=len)
        return list(dict.fromkeys(islice(chain.from_iterable(lists), _MOST_CANDIDATES)))

    @cached_property
    def _by_word(self) -> dict[str, list[TokenRow]]:
        found = defaultdict(list)
        for row in self.rows:
            for word in row.words:
                found[word].append(row)
        return found


class Diff:
    """Two excerpts. A row is kept if it has the same tokens in the same scope."""

    def __init__(self, old: Excerpt, new: Excerpt) -> None:
        self.old = old
        self.new = new
        key = attrgetter("scope", "tokens")
        pairs = _matches(list(map(key, old.rows)), list(map(key, new.rows)))
        self._kept = {old.rows[i].number: new.rows[j] for i, j in pairs}
        self._kept_numbers = list(self._kept)
        arrived = set(self._kept.values())
        self.removed = [row for row in old.rows if row.number not in self._kept]
        self.added = [row for row in new.rows if row not in arrived]
        self._removed, self._added = _Unmatched(self.removed), _Unmatched(self.added)
        self.replacement = cache(self._replacement)

    def follow(self, rows: list[TokenRow]) -> Excerpt | None:
        """Where consecutive rows are now, moved or wrapped anew, if they say the same."""
        before = Excerpt(self.old.file, rows)
        span = range(rows[0].span.start, rows[-1].span.stop)
        for start in self._possible_starts(rows[0], len(span)):
            now = range(start, min(start + len(span), len(self.new.file.tokens)))
            if self.new.file.tokens[now.start : now.stop] != before.tokens:
                continue
            after = self.new.file.excerpt([now])
            if before.says_the_same(after) and not self._is_extended(span, now):
                return after
        return None

    def successor(self, rows: list[TokenRow]) -> Excerpt:
        """What stands for rows that were edited; nothing if they were deleted."""
        found: set[TokenRow] = set()
        for old in rows:
            new = self._kept.get(old.number) or self.replacement(old)
            if new is None:
                found.update(self._newcomers(old))
            elif _depth(old) <= 0:
                found.update(self._with_continuation(new))
            else:
                found.add(new)
        numbers = [row.number for row in found]
        if numbers and max(numbers) - min(numbers) <= len(rows) + _MOST_ROWS:
            found.update(self._added.within(range(min(numbers), max(numbers))))
        return Excerpt(self.new.file, sorted(found, key=lambda row: row.number))

    def _replacement(self, row: TokenRow) -> TokenRow | None:
        """The added row that is most like a removed one, unless it is more like another."""
        in_place = self._added.within(self._gap(row.number))[:_MOST_CANDIDATES]
        candidates = [*in_place, *self._added.like(row)]
        best = max(candidates, key=lambda new: self._likeness(row, new), default=None)
        if best is None or row.number in self._kept or self._likeness(row, best) < _ALIKE:
            return None
        rival = max(self._likeness(old, best) for old in (row, *self._removed.like(best)))
        return best if rival <= self._likeness(row, best) else None

    def _likeness(self, old: TokenRow, new: TokenRow) -> float:
        """Shared words or a shared start count most, then the same name, scope and place."""
        before, after = old.words, new.words
        if before.isdisjoint(after):
            return 0
        shared = 2 * _size(before & after) / (_size(before) + _size(after))
        shared = max(shared, shared_start(old.code, new.code) / len(old.code))
        same_head = old.head == new.head
        if self._is_one_of_a_series(old) and _first_string(old) not in (None, *new.tokens):
            return 0  # as in a list of `add_flag("name", ...)`, the string is the name
        same_scope = old.scope == new.scope
        in_place = new.number in self._gap(old.number)
        return 0.8 * shared + 0.3 * same_head + 0.45 * same_scope + 0.2 * in_place

    def _is_one_of_a_series(self, row: TokenRow) -> bool:
        return self._heads[row.scope, row.head] >= _SERIES

    @cached_property
    def _heads(self) -> Counter[tuple[Nesting, str]]:
        return Counter((row.scope, row.head) for row in self.old.file.whole.rows)

    def _gap(self, number: int) -> range:
        """The new lines between the kept rows that are around an old line."""
        kept = self._kept_numbers
        at = bisect_left(kept, number)
        start = self._kept[kept[at - 1]].number + 1 if at else 1
        stop = self._kept[kept[at]].number if at < len(kept) else len(self.new.file.lines) + 1
        return range(start, stop)

    def _newcomers(self, old: TokenRow) -> list[TokenRow]:
        """The rows that were added where `old` stood, and that replace no other row."""
        rows = self._added.within(self._gap(old.number))[:_MOST_ROWS]
        return [new for new in rows if new not in map(self.replacement, self._removed.like(new))]

    def _with_continuation(self, row: TokenRow) -> list[TokenRow]:
        """`row`, and the added rows that carry on the expression which it begins."""
        rows, depth = [row], _depth(row)
        for following in self._added.within(range(row.number + 1, row.number + _MOST_ROWS)):
            is_next = following.span.start == rows[-1].span.stop
            if not is_next or (depth <= 0 and following.tokens[0] not in _OPERATORS):
                break
            rows.append(following)
            depth += _depth(following)
        return rows

    def _possible_starts(self, row: TokenRow, length: int) -> Iterator[int]:
        """Where its first token may be: on its kept row, or else on an added one, nearest first."""
        if row.number in self._kept:
            yield self._kept[row.number].span.start
        near = self._gap(row.number).start
        starts = self._added_tokens.get(row.tokens[0], [])
        if len(starts) * length <= _SEARCH:
            yield from sorted(starts, key=lambda at: abs(self.new.file.numbers[at] - near))

    @cached_property
    def _added_tokens(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for row in self.added:
            for at, token in zip(row.span, row.tokens, strict=True):
                found.setdefault(token, []).append(at)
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


def shared_start(old: str, new: str) -> int:
    """How many characters two texts start with alike."""
    return len(commonprefix([old, new]))  # noqa: RUF071


def _first_string(row: TokenRow) -> str | None:
    """The string that is the first argument of a call, if the row has such a call."""
    for before, token in pairwise(row.tokens):
        if before == "(" and token.endswith('"'):
            return token
    return None


def _size(words: frozenset[str]) -> int:
    """Long words tell more than short ones."""
    return sum(map(len, words))


def _depth(row: TokenRow) -> int:
    """How many more brackets it opens than it closes."""
    return sum(map(row.tokens.count, "([{")) - sum(map(row.tokens.count, ")]}"))


def _matches(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The positions of the items that both have, by a patience diff: difflib alone is quadratic."""
    anchors = _anchors(old, new)
    found = list(anchors)
    for (i, j), (next_i, next_j) in pairwise([(-1, -1), *anchors, (len(old), len(new))]):
        if next_i > i + 1 and next_j > j + 1:
            between = SequenceMatcher(None, old[i + 1 : next_i], new[j + 1 : next_j])
            for a, b, size in between.get_matching_blocks():
                for step in range(1, size + 1):
                    found.append((i + a + step, j + b + step))
    return sorted(found)


def _anchors(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The longest series of items that each side has once, in the same order."""
    in_old, in_new = Counter(old), Counter(new)
    where = dict(zip(new, range(len(new)), strict=True))
    pairs = [(i, where[item]) for i, item in enumerate(old) if in_old[item] == in_new[item] == 1]
    ends: list[tuple[int, int]] = []  # for each length, the pair that ends such a series earliest
    previous: dict[tuple[int, int], list[tuple[int, int]]] = {}
    for pair in pairs:
        length = bisect_left(ends, pair[1], key=itemgetter(1))
        previous[pair] = ends[max(length - 1, 0) : length]
        ends[length : length + 1] = [pair]
    series = ends[-1:]
    while series and previous[series[-1]]:
        series += previous[series[-1]]
    return series[::-1]
