"""tiktoken's count, without tiktoken's start-up time.

A tokenizer splits text into pieces (roughly words), then merges each piece's bytes into tokens.
Set up in full, tiktoken loads 200,000 tokens and compiles a pattern for all of Unicode. For short
texts, the pattern lists only the characters at hand, and each merge is looked up in the index.
"""

import re
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from memfile.tokens.vocabulary import NO_TOKEN, Index, Ranks

if TYPE_CHECKING:
    from tiktoken import Encoding

_BYTES = {bytes([byte]): byte for byte in range(256)}
_PUNCTUATION = frozenset("·•–—‘’“”…→")  # in none of the classes below
_ASCII = frozenset(map(chr, range(128)))

# The character classes of o200k_base's pattern, and their ASCII members.
_CLASSES = {
    "upper": r"\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}",
    "lower": r"\p{Ll}\p{Lm}\p{Lo}\p{M}",
    "letter": r"\p{L}",
    "number": r"\p{N}",
    "space": r"\s",
}
_IN_ASCII = {
    "upper": "A-Z",
    "lower": "a-z",
    "letter": "A-Za-z",
    "number": "0-9",
    "space": r"\t-\r ",
}
_CONTRACTION = "(?:'(?:[sSſtTmMdD]|[rRvV][eE]|[lL][lL]))?"
_PIECE = "|".join(
    [
        r"[^\r\n%(letter)s%(number)s]?[%(upper)s]*[%(lower)s]+" + _CONTRACTION,
        r"[^\r\n%(letter)s%(number)s]?[%(upper)s]+[%(lower)s]*" + _CONTRACTION,
        r"[%(number)s]{1,3}",
        r" ?[^%(space)s%(letter)s%(number)s]+[\r\n/]*",
        r"[%(space)s]*[\r\n]+",
        r"[%(space)s]+(?![^%(space)s])",
        r"[%(space)s]+",
    ]
)

_LOOK_UP_AT_MOST = 100_000  # bytes of text; past this, loading every token is faster
_LONGEST_LOOKED_UP = 1000  # bytes of a piece, whose merging takes quadratic time
_REMEMBER_AT_MOST = 100_000  # pieces; a server counts for days


class Tokenizer:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._cost = lru_cache(_REMEMBER_AT_MOST)(self._merged)
        self._rank = lru_cache(_REMEMBER_AT_MOST)(index.rank)

    def count_each(self, texts: Sequence[str]) -> list[int]:
        texts = list(map(_well_formed, texts))
        joined = "".join(texts)
        if len(joined.encode()) > _LOOK_UP_AT_MOST:
            return list(map(self._count_in_full, texts))
        splitter = _splitter(frozenset(joined) - _ASCII - _PUNCTUATION)
        return [sum(map(self._cost, splitter.findall(text))) for text in texts]

    def _merged(self, piece: str) -> int:
        """Byte-pair encoding: join the neighbours that make the lowest rank, while any do."""
        data = piece.encode()
        if len(data) > _LONGEST_LOOKED_UP:
            return self._count_in_full(piece)
        if self._rank(data) != NO_TOKEN:
            return 1
        parts = [bytes([byte]) for byte in data]
        while True:
            ranks = [self._rank(first + second) for first, second in pairwise(parts)]
            if min(ranks) == NO_TOKEN:
                return len(parts)
            at = ranks.index(min(ranks))
            parts[at] += parts.pop(at + 1)

    def _count_in_full(self, text: str) -> int:
        try:
            return len(self._full.encode(text, disallowed_special=()))
        except ValueError:  # a million spaces in a row overflow tiktoken's pattern matcher
            half = len(text) // 2
            return self._count_in_full(text[:half]) + self._count_in_full(text[half:])

    @cached_property
    def _full(self) -> "Encoding":
        return _encoding(_PIECE % _CLASSES, self._index.everything())


tokenizer = lru_cache(maxsize=1)(Tokenizer)


def _well_formed(text: str) -> str:
    """`text` as tiktoken reads it: lone surrogates become U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@lru_cache(maxsize=32)
def _splitter(alphabet: frozenset[str]) -> re.Pattern[str]:
    """The pattern for text that is made of ASCII and `alphabet`."""
    classes = dict(_IN_ASCII)
    if characters := "".join(alphabet):
        for name, definition in _CLASSES.items():
            # tiktoken is asked which of them match, as its Unicode is newer than Python's.
            classes[name] += bytes(_sieve(definition).encode_ordinary(characters)).decode()
    return re.compile(_PIECE % classes)


@cache
def _sieve(definition: str) -> "Encoding":
    return _encoding(f"[{definition}]", _BYTES)


def _encoding(pattern: str, ranks: Ranks) -> "Encoding":
    from tiktoken import Encoding

    return Encoding("memfile", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
