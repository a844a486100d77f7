"""tiktoken's count, without tiktoken's start-up time.

A tokenizer splits text into pieces (roughly words), then merges each piece's bytes into tokens.
Set up in full, tiktoken loads 200,000 tokens and compiles a pattern for all of Unicode. Here the
pattern lists only the characters at hand, and tiktoken gets only the tokens found in the pieces.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from operator import mul

from tiktoken import Encoding

from memfile.tokens.index import Index, Ranks

_BYTES = {bytes([byte]): byte for byte in range(256)}
_ASCII = frozenset(map(chr, range(128)))
_SURROGATE = re.compile("[\ud800-\udfff]")

# The character classes of o200k_base's pattern: their Unicode definition, and their ASCII members.
_CLASSES = {
    "upper": (r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", "A-Z"),
    "lower": (r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]", "a-z"),
    "letter": (r"\p{L}", "A-Za-z"),
    "number": (r"\p{N}", "0-9"),
    "space": (r"\s", r"\t-\r "),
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

_LOOK_UP_AT_MOST = 60_000  # bytes of new pieces; past this, loading every token is faster
_REMEMBER_AT_MOST = 100_000  # pieces; a server counts for days
_known: dict[str, int] = {}


def count_each(texts: Sequence[str], index: Index) -> list[int]:
    texts = [_well_formed(text) for text in texts]
    splitter = _splitter(frozenset().union(*(t for t in texts if not t.isascii())) - _ASCII)
    tallies = [Counter(splitter.findall(text)) for text in texts]
    costs = _costs(set().union(*tallies), index)
    return [sum(map(mul, map(costs.__getitem__, tally), tally.values())) for tally in tallies]


def _well_formed(text: str) -> str:
    """`text` as tiktoken reads it: lone surrogates become U+FFFD."""
    if text.isascii() or not _SURROGATE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@lru_cache(maxsize=32)
def _splitter(alphabet: frozenset[str]) -> re.Pattern[str]:
    """The pattern for text that is made of ASCII and `alphabet`."""
    characters = "".join(sorted(alphabet))
    classes = {
        name: in_ascii + _members(definition, characters)
        for name, (definition, in_ascii) in _CLASSES.items()
    }
    return re.compile(_PIECE % classes)


def _members(definition: str, characters: str) -> str:
    """Those `characters` that match. tiktoken is asked, as its Unicode is newer than Python's."""
    return bytes(_sieve(definition).encode_ordinary(characters)).decode() if characters else ""


@cache
def _sieve(pattern: str) -> Encoding:
    return _encoding(pattern, _BYTES)


def _costs(pieces: set[str], index: Index) -> dict[str, int]:
    """How many tokens each piece takes."""
    costs = {piece: cost for piece in pieces if (cost := _known.get(piece))}
    new = {piece: piece.encode() for piece in pieces - costs.keys()}
    if sum(map(len, new.values())) > _LOOK_UP_AT_MOST:
        ranks = index.everything()
    else:
        # tiktoken takes a piece that is a token as it stands, so its parts are not needed.
        costs |= {piece: 1 for piece, raw in new.items() if index.is_token(raw)}
        new = {piece: raw for piece, raw in new.items() if piece not in costs}
        ranks = index.within(new.values())
    if new:
        merge = _encoding("(?s).+", ranks).encode_ordinary
        costs |= {piece: len(merge(piece)) for piece in new}
    if len(_known) > _REMEMBER_AT_MOST:
        _known.clear()
    _known.update(costs)
    return costs


def _encoding(pattern: str, ranks: Ranks) -> Encoding:
    return Encoding("memfile", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
