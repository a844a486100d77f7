"""An estimate of the `o200k_base` count that needs no vocabulary.

Text is split into pieces much as the tokenizer splits it. A piece costs one token, plus a weight
for each trait: what leads it, how long it is, which script it is in.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

# Tokens for each trait of a piece. Written by benchmarks/fit_estimate.py.
WEIGHTS = {
    "accented": 0.0,
    "accented word letter": 0.18,
    "acronym in word": 0.481,
    "astral": 0.913,
    "bare letter past 4": 0.038,
    "box drawing": 0.48,
    "capital": 0.17,
    "consonant cluster": 0.144,
    "cyrillic": 0.145,
    "foreign spelling": 0.561,
    "further mark": 0.4,
    "han": 0.748,
    "hangul": 0.565,
    "joined word": 0.22,
    "kana": 0.617,
    "latin sign": 2.268,
    "letter past 10": 0.281,
    "marked word": 0.584,
    "mixed marks": 0.288,
    "other alphabet": 0.278,
    "rare cyrillic": 1.2,
    "rare script": 1.988,
    "repeated mark": 0.01,
    "south asian": 0.184,
    "symbol": 0.151,
    "traditional han": 1.428,
    "typography": 0.709,
    "vietnamese": 0.0,
    "wide punctuation": 0.375,
}

_PIECE = re.compile(
    r" ?[\u0900-\u0e7f]+"  # South Asian vowel signs are no letters to `\w`
    r"|(?:[^\r\n\w]|_)?(?:[A-Z]*[^\W\d_A-Z]+|[A-Z]+)(?:'(?:[stmd]|[rv]e|ll))?"
    r"|\d{1,3}| ?(?:[^\s\w]|_)+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
_CONSONANTS = re.compile("(?=[b-df-hj-np-tv-xz]{4})")
_FOREIGN = re.compile("[jkqxz]|aa|ii|uu|[aiou]$")  # spellings that are rare in English
_RUN = re.compile(r"([\t-~─-▟])\1{2,}")  # rules and indentation, which merge into long tokens

# Where each range of code points starts.
_SCRIPTS = {
    0x80: "latin sign",
    0xC0: "accented",
    0x370: "other alphabet",
    0x400: "cyrillic",
    0x450: "rare cyrillic",
    0x530: "other alphabet",
    0x900: "south asian",
    0xE80: "rare script",
    0x10A0: "other alphabet",
    0x1100: "rare script",
    0x1E00: "vietnamese",
    0x1F00: "rare script",
    0x2000: "typography",
    0x2030: "symbol",
    0x2500: "box drawing",
    0x25A0: "symbol",
    0x3000: "wide punctuation",
    0x3040: "kana",
    0x3100: "rare script",
    0x4E00: "han",
    0xA000: "rare script",
    0xAC00: "hangul",
    0xD7B0: "rare script",
    0xFE00: "symbol",
    0xFF00: "wide punctuation",
    0x10000: "astral",
}
_STARTS = list(_SCRIPTS)
_RARE = {"accented", "rare cyrillic", "rare script", "symbol", "astral"}


def estimate(text: str) -> int:
    return round(sum(_cost(piece) * times for piece, times in pieces(text).items()))


def pieces(text: str) -> Counter[str]:
    return Counter(_PIECE.findall(text))


@lru_cache(maxsize=50_000)
def _cost(piece: str) -> float:
    return 1 + sum(WEIGHTS[trait] * amount for trait, amount in traits(piece))


def traits(piece: str) -> Iterator[tuple[str, int]]:
    """What `piece` is like, as pairs of a name in `WEIGHTS` and an amount."""
    if piece[-1].isalpha() or "\u0900" <= piece[-1] <= "\u0e7f":
        yield from _word_traits(piece)
    elif not piece.isdecimal():
        yield "repeated mark", sum(len(run[0]) for run in _RUN.finditer(piece))
        piece = _RUN.sub(r"\1\1", piece).strip()
        yield "further mark", max(0, len(piece) - 2)
        yield "mixed marks", max(0, len(set(piece)) - 3)
    if not piece.isascii():
        # The piece itself pays for one of its characters, unless that is a rare one.
        scripts = [_script(char) for char in piece if not char.isascii()]
        if scripts[0] not in _RARE:
            del scripts[0]
        yield from Counter(scripts).items()


def _word_traits(piece: str) -> Iterator[tuple[str, int]]:
    word = piece
    if len(piece) > 1 and not piece[0].isalpha():
        word = piece[1:]
        if piece[0] != " ":
            yield "joined word" if piece[0] in "._-/(" else "marked word", 1
    if not word.isascii():
        yield "accented word letter", sum(map(str.isascii, word))
    elif word.isupper():
        yield "capital", len(word) - 1
    else:
        if piece[0] != " ":
            yield "bare letter past 4", max(0, len(word) - 4)
        yield "letter past 10", max(0, len(word) - 10)
        yield "acronym in word", int(word[:2].isupper())
        yield "consonant cluster", len(_CONSONANTS.findall(word.lower()))
        if len(word) > 3:
            yield "foreign spelling", len(_FOREIGN.findall(word))


def _script(char: str) -> str:
    script = _SCRIPTS[_STARTS[bisect_right(_STARTS, ord(char)) - 1]]
    if script == "han" and not char.encode("gb2312", "ignore"):
        return "traditional han"
    return script
