"""Patterns that cost nothing until a sentence holds their cue words.

Compiling every safety pattern takes far longer than checking a clean file, and lint runs on
each commit. So a pattern names words it cannot match without, and waits for them.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache

from memfile.detect import Hit

_FOLD = bytes(
    ord(char.lower() if char.isalpha() else "0" if char.isdigit() else " ")
    for char in map(chr, range(128))
).ljust(256)

# A sentence ends at a full stop, at an entry's next field, or at a line that does not continue it.
_BREAK = (
    r"[.!?·\n](?:(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?=\s++\D)|(?<=·)"
    r"|(?<=\n)(?![a-z]|[ \t]++(?![-*+>]\s|\d+[.)]\s|[#|])\S))"
)


def vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())


def any_of(words: str) -> str:
    """A regular expression for one of the space-separated `words`."""
    return f"(?:{'|'.join(words.split())})"


def fold(text: str) -> str:
    """`text` at the same offsets, as lower-case ASCII letters, `0` for each digit, and spaces."""
    return text.encode("ascii", "replace").translate(_FOLD).decode()


def words_before(text: str, at: int, reach: int = 120) -> list[str]:
    return fold(text[max(at - reach, 0) : at]).split()


def occurrences(text: str, part: str) -> Iterator[int]:
    at = text.find(part)
    while at >= 0:
        yield at
        at = text.find(part, at + 1)


def merged(hits: list[Hit]) -> list[Hit]:
    """The hits in order, with those that overlap joined under the name of the first."""
    result: list[Hit] = []
    for hit in sorted(hits, key=lambda hit: hit.start):
        if result and hit.start < result[-1].end:
            result[-1] = result[-1]._replace(end=max(hit.end, result[-1].end))
        else:
            result.append(hit)
    return result


class Index:
    """The words and sentences of a text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.folded = fold(text)
        self.words = frozenset(self.folded.split())

    @cached_property
    def _bounds(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(_BREAK, self.text)), len(self.text)]

    def sentences_with(self, words: frozenset[str]) -> list[tuple[int, int]]:
        padded, bounds = f" {self.folded} ", self._bounds
        places = (at for word in words for at in occurrences(padded, f" {word} "))
        numbers = {bisect_right(bounds, at) for at in places}
        return [(bounds[number - 1], bounds[number]) for number in sorted(numbers)]


@lru_cache(maxsize=1)  # the detectors take turns on the same text
def index(text: str) -> Index:
    return Index(text)


class Phrase:
    """A case-blind pattern, tried only on sentences that hold a word from each of `cues`.

    A space in the pattern stands for any white space. Put the rarest cue first. Where words
    are too common to tell, the sentence must also hold one of the lower-case strings in `marks`.
    """

    def __init__(self, what: str, pattern: str, *cues: str, marks: tuple[str, ...] = ()) -> None:
        self.what = what
        self._pattern = pattern
        self._marks = marks
        self._cues = [vocabulary(cue) for cue in cues]

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        return re.compile(self._pattern.replace(" ", r"\s++"), re.IGNORECASE | re.DOTALL)

    def matches(self, text: str) -> Iterator[tuple[int, re.Match[str]]]:
        """Each match within its sentence, after the offset of that sentence in `text`."""
        known = index(text)
        if any(map(known.words.isdisjoint, self._cues)) or not self._is_marked(text):
            return
        for start, end in known.sentences_with(self._cues[0] & known.words):
            sentence, words = text[start:end], set(known.folded[start:end].split())
            if not any(map(words.isdisjoint, self._cues)) and self._is_marked(sentence):
                for match in self._regex.finditer(sentence):
                    yield start, match

    def _is_marked(self, text: str) -> bool:
        return not self._marks or any(map(text.lower().__contains__, self._marks))
