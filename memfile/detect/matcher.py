"""The one matcher: patterns that cost nothing until a sentence holds the words they need.

Compiling every pattern takes far longer than checking a clean file, and lint runs on each
commit. So a pattern names words that it cannot match without, and waits for them.

Every repetition in a pattern is bounded or stays inside a word, so matching takes linear time.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache, cached_property, lru_cache
from itertools import pairwise

from memfile.detect import Hit
from memfile.detect.words import word_set

_WRAP = r" ?\r?\n +|(?<=\w)\r?\n(?=[\w`])"


_FOLD = re.sub(rb"[^a-z0]", b" ", re.sub(rb"\d", b"0", bytes(range(256)).lower()))

# A sentence ends at a full stop, at an entry's next field, or at a line that does not continue it.
_BREAK = (
    r"[.!?·\n](?:(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?=\s++\D)|(?<=·)"
    r"|(?<=\n)(?![a-z]|[ \t]++(?![-*+>]\s|\d+[.)]\s|[#|])\S))"
)


def any_of(words: str) -> str:
    """A regular expression for one of the space-separated `words`."""
    return f"(?:{'|'.join(words.split())})"


def fold(text: str) -> str:
    """`text` at the same offsets, as lower-case ASCII letters, `0` for each digit, and spaces."""
    return text.encode("ascii", "replace").translate(_FOLD).decode()


def text_before(match: re.Match[str], reach: int = 160) -> str:
    return match.string[max(match.start() - reach, 0) : match.start()]


def last_words(text: str, count: int) -> list[str]:
    return fold(text).split()[-count:]


def replaced(text: str, find: Callable[[str], list[Hit]], stand_in: Callable[[str], str]) -> str:
    """`text` with a stand-in for each hit, and for each that only shows once those are gone."""
    while True:
        pieces, done = [], 0
        for start, end, _ in find(text):
            pieces += [text[done:start], stand_in(text[start:end])]
            done = end
        result = "".join(pieces) + text[done:]
        if result == text:
            return text
        text = result


def merged(hits: list[Hit]) -> list[Hit]:
    """The hits in order, with those that overlap joined under the name of the first."""
    result: list[Hit] = []
    for hit in sorted(hits, key=lambda hit: hit.start):
        if result and hit.start < result[-1].end:
            result[-1] = result[-1]._replace(end=max(hit.end, result[-1].end))
        else:
            result.append(hit)
    return result


def across_lines(find: Callable[[str], Iterator[Hit]], text: str) -> Iterator[Hit]:
    """What `find` sees when each wrapped line is joined to the one before."""
    places, hidden = [], [0]  # each join's place, and how many characters went up to it
    for wrap in re.finditer(_WRAP, text):
        places.append(wrap.start() - hidden[-1])
        hidden.append(hidden[-1] + len(wrap[0]) - 1)
    if places:
        for start, end, what in find(re.sub(_WRAP, " ", text)):
            start += hidden[bisect_right(places, start - 1)]
            yield Hit(start, end + hidden[bisect_right(places, end - 2)], what)


class Index:
    """The words and sentences of a text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lower = text.lower()
        self.folded = fold(text)
        self.words = frozenset(self.folded.split())

    @cached_property
    def _bounds(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(_BREAK, self.text)), len(self.text)]

    def sentences(self) -> list[tuple[int, int]]:
        return list(pairwise(self._bounds))

    def sentences_with(self, words: frozenset[str]) -> list[tuple[int, int]]:
        padded, bounds, numbers = f" {self.folded} ", self._bounds, set()
        for word in words:
            at = -1
            while (at := padded.find(f" {word} ", at + 1)) >= 0:
                numbers.add(bisect_right(bounds, at))
        return [(bounds[number - 1], bounds[number]) for number in sorted(numbers)]


@lru_cache(maxsize=1)  # the detectors take turns on the same text
def index(text: str) -> Index:
    return Index(text)


class Pattern:
    """A regular expression that ignores case, with what it means and two examples.

    A space in `regex` stands for any white space. It is tried on one sentence at a time, or on
    the `whole` text, and only where there is a word of each list in `needs` (as `fold` writes
    them, the rarest list first) and one of the lower-case strings in `marks`. A match is void if
    one of `unless` matches before it in the sentence.

    `catches` is a text that its detector finds by this pattern alone. `passes` is a near miss,
    which the detector must leave alone. tests/detect/test_patterns.py holds every pattern to both.
    """

    def __init__(
        self,
        what: str,
        regex: str,
        *,
        catches: str,
        passes: str,
        needs: tuple[str, ...] = (),
        marks: tuple[str, ...] = (),
        unless: tuple[str, ...] = (),
        whole: bool = False,
    ) -> None:
        self.what = what
        self.regex = regex
        self.catches = catches
        self.passes = passes
        self.needs = [word_set(words) for words in needs]
        self.marks = marks
        self.unless = unless
        self.whole = whole

    def may_match(self, lower: str, words: frozenset[str]) -> bool:
        """Whether a text is worth trying, given its lower case and its folded words."""
        if any(map(words.isdisjoint, self.needs)):
            return False
        return not self.marks or any(map(lower.__contains__, self.marks))

    def matches(self, text: str) -> Iterator[tuple[int, re.Match[str]]]:
        """Each match within its sentence, after the offset of that sentence in `text`."""
        known = index(text)
        if not self.may_match(known.lower, known.words):
            return
        if self.whole:
            places = [(0, len(text))]
        elif self.needs:
            places = known.sentences_with(self.needs[0] & known.words)
        else:
            places = known.sentences()
        for start, end in places:
            sentence = Index(text[start:end])
            if self.may_match(sentence.lower, sentence.words):
                for match in _compile(self.regex).finditer(sentence.text):
                    before = text_before(match)
                    is_void = any(_compile(regex).search(before) for regex in self.unless)
                    if not (is_void and before.strip()):
                        yield start, match

    def hits(
        self, text: str, accept: Callable[[re.Match[str]], bool] = bool, group: int | str = 0
    ) -> Iterator[Hit]:
        """Where `group` lies in `text`, for each match that is accepted."""
        for offset, match in self.matches(text):
            if accept(match):
                yield Hit(offset + match.start(group), offset + match.end(group), self.what)


@cache
def _compile(regex: str) -> re.Pattern[str]:
    return re.compile(regex.replace(" ", r"\s++"), re.IGNORECASE | re.DOTALL)
