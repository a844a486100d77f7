"""Whether two facts repeat or contradict each other, or are merely close in their words.

`relate` is sure and misses much, as lint must be. `add` has a caller to ask, so it also raises
what `is_close`.
"""

import math
import re
import unicodedata
from collections.abc import Hashable
from enum import Enum
from functools import lru_cache
from itertools import chain, product
from typing import NamedTuple

from memfile.detect.overlap.claims import VERBS, Claim, read
from memfile.detect.words import (
    NEGATIONS,
    is_name,
    is_quoted,
    plain_tokens,
    terms,
    terms_of,
    tokens,
    word_set,
)

# How many of the latest facts under one index key are compared with a new one.
_DEPTH = 16
# A rewording may add one term for every this many that it shares.
_SHARED_PER_EXTRA = 3
# Terms that make another claim when added.
_QUALIFIERS = frozenset(terms("except unless if when until before after"))


class Relation(Enum):
    """How two facts bear on each other."""

    REWORDING = "rewording"
    CONTRADICTION = "contradiction"


def relate(a: str, b: str) -> Relation | None:
    """Whether two texts say the same, cannot both hold, or neither."""
    return _relate(read(a), read(b))


class Index:
    """Texts filed so that the few that may relate to another are found in constant time."""

    def __init__(self) -> None:
        self._claims: list[Claim] = []
        self._positions: dict[Hashable, list[int]] = {}

    def add(self, text: str) -> None:
        """File a text under the next position, counting from 0."""
        claim = read(text)
        for key in _claim_keys(claim) + _term_keys(claim):
            self._positions.setdefault(key, []).append(len(self._claims))
        self._claims.append(claim)

    def matches(self, text: str) -> list[tuple[int, Relation]]:
        """The positions of related texts: the most alike first, then the earliest.

        Where very many texts relate to this one in the same way, only the latest are given.
        """
        claim, found = read(text), []
        for position in sorted(self._candidates(claim)):
            if relation := _relate(claim, self._claims[position]):
                found.append((position, relation))
        return sorted(found, key=lambda match: len(claim.terms ^ self._claims[match[0]].terms))

    def _candidates(self, claim: Claim) -> set[int]:
        """Texts with the same terms, the same subject, or a few terms more or fewer."""
        # A rewording lacks at most a quarter of the terms, so it has one of any more than that.
        by_term = sorted(map(self._latest, _term_keys(claim)), key=len)
        rarest = by_term[: len(claim.terms) // (_SHARED_PER_EXTRA + 1) + 1]
        return set[int]().union(*rarest, *map(self._latest, _claim_keys(claim)))

    def _latest(self, key: Hashable) -> list[int]:
        return self._positions.get(key, [])[-_DEPTH:]


def _swaps_roles(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    """Whether two words trade places around others, as in "A calls B" and "B calls A"."""
    if len(a) != len(b):
        return False
    moved = [at for at in range(len(a)) if a[at] != b[at]]
    return len(moved) == 2 and moved[1] - moved[0] > 1


def _claim_keys(claim: Claim) -> list[Hashable]:
    """One key for the terms as a whole, and one for each subject that is given a value."""
    return [(claim.terms, () if claim.rejected else claim.numbers), *claim.values]


def _term_keys(claim: Claim) -> list[Hashable]:
    """Rewordings share their numbers, which keeps templated facts apart."""
    return list(product([frozenset(claim.numbers)], sorted(claim.terms)))


def _relate(a: Claim, b: Claim) -> Relation | None:
    if a.terms == b.terms:
        return _relate_same_terms(a, b) if a.terms else None
    if shared := a.values.keys() & b.values.keys():
        pairs = [(a.values[subject], b.values[subject]) for subject in shared]
        if any(ours == theirs for ours, theirs in pairs):  # 60 minutes and 1 hour
            return Relation.REWORDING
        if any(_exclude_each_other(ours, theirs) for ours, theirs in pairs):
            return Relation.CONTRADICTION
    if _adds_little(a, b) or _adds_little(b, a):
        return Relation.REWORDING
    return None


def _exclude_each_other(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    """False where one value holds the other, or they are one path as seen from two folders."""
    if ours <= theirs or theirs <= ours:
        return False
    pairs = product(ours - theirs, theirs - ours)
    return not any(a.endswith(f"/{b}") or b.endswith(f"/{a}") for a, b in pairs)


def _relate_same_terms(a: Claim, b: Claim) -> Relation | None:
    if a.rejected and b.rejected and a.rejected != b.rejected:
        return Relation.CONTRADICTION
    if bool(a.rejected) != bool(b.rejected) or _differ_in_roles(a, b):
        return None
    return Relation.REWORDING if a.negated == b.negated else Relation.CONTRADICTION


def _differ_in_roles(a: Claim, b: Claim) -> bool:
    """Whether the same words make different claims: "from A to B" and "from B to A"."""
    if a.numbers != b.numbers:
        return True
    first, second = plain_tokens(a.text), plain_tokens(b.text)
    if a.sequence == b.sequence:
        return any({x, y} == {"to", "from"} for x, y in zip(first, second, strict=False))
    return {"and", "or", "is"}.isdisjoint(first) and _swaps_roles(first, second)


def _adds_little(short: Claim, long: Claim) -> bool:
    """Whether `long` is `short` and a few plain words."""
    if not short.terms < long.terms or set(short.numbers) != set(long.numbers):
        return False
    extra = long.terms - short.terms
    if len(extra) * _SHARED_PER_EXTRA > len(short.terms) or not extra.isdisjoint(_QUALIFIERS):
        return False
    names = (token for token in tokens(long.text)[1:] if is_name(token))
    return short.negated == long.negated and all(extra.isdisjoint(terms_of(n)) for n in names)


CLOSE = 0.5  # from here on, two facts are more often versions of one than both true
CLOSE_FOR_ONE_SOURCE = 0.35
NEAR = 0.25  # worth a look

_MARGIN = 0.15
_FEWEST_SHARED = 2  # words
_LONGEST_SUBJECT = 6  # tokens
_AFTER_SUBJECT = VERBS | NEGATIONS | word_set("- — – ( do does can must should was were will")
_PARTS = r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z][a-z\d]*|[^\W_]+"
# Japanese and Chinese have no spaces, and Korean glues endings to its words. Hiragana is grammar.
_UNSPACED = "[\u30a0-\u30ff\u3400-\u9fff\uac00-\ud7af]+"
_GRAMMAR = "[\u3040-\u309f的了]+"
_COPULA = "[はが是为為在]"


class _Words(NamedTuple):
    weights: dict[str, float]  # a name's parts share its weight
    numbers: frozenset[str]
    subject: frozenset[str]
    is_about_a_name: bool  # whether the subject is a path or an identifier


def closeness(a: str, b: str) -> float:
    """The cosine of the two texts' words, from 0 to 1. Another number makes no difference."""
    ours, theirs = _weigh(a), _weigh(b)
    first, second = dict(ours.weights), dict(theirs.weights)
    if ours.numbers and theirs.numbers:
        for number in ours.numbers ^ theirs.numbers:
            first.pop(number, None)
            second.pop(number, None)
    overlap = sum(min(first[word], second[word]) for word in first.keys() & second.keys())
    return overlap and overlap / math.sqrt(sum(first.values()) * sum(second.values()))


def is_close(a: str, b: str, threshold: float = CLOSE) -> bool:
    """Whether one text may well be another version of the other."""
    ours, theirs = _weigh(a), _weigh(b)
    shared = ours.weights.keys() & theirs.weights.keys()
    if len(shared) < _FEWEST_SHARED or _differ_in_subject(ours, theirs):
        return False
    score = closeness(a, b)
    # Many things are true of one subject. Two numbers for it seldom are.
    shares_only_a_subject = shared <= ours.subject & theirs.subject
    if shares_only_a_subject and not (ours.numbers and theirs.numbers):
        return score >= threshold + _MARGIN
    return score >= threshold


def is_contained(part: str, whole: str) -> bool:
    """Whether a longer text has every word of a shorter one."""
    words = _weigh(part).weights.keys()
    return len(words) >= _FEWEST_SHARED and words <= _weigh(whole).weights.keys()


def _differ_in_subject(ours: _Words, theirs: _Words) -> bool:
    """True for "access tokens…" and "refresh tokens…", however alike they go on."""
    only_ours = ours.subject - theirs.weights.keys()
    only_theirs = theirs.subject - ours.weights.keys()
    if not (only_ours and only_theirs):
        return False
    is_a_number = only_ours <= ours.numbers and only_theirs <= theirs.numbers
    if is_a_number or (ours.is_about_a_name and theirs.is_about_a_name):
        # If that is all that changed, it is a new version or a rename.
        return ours.weights.keys() - ours.subject != theirs.weights.keys() - theirs.subject
    # Where the sentence was turned round, one subject's words turn up in the other's predicate.
    crossed = (ours.subject ^ theirs.subject) - only_ours - only_theirs
    return not crossed


@lru_cache(maxsize=4096)
def _weigh(text: str) -> _Words:
    found = tokens(_spaced(text))
    weights: dict[str, float] = {}
    for token in found:
        parts = _parts(token)
        for part in parts:
            weights[part] = max(weights.get(part, 0), 1 / math.sqrt(len(parts)))
    subject = _subject(found)
    return _Words(
        weights,
        frozenset(word for word in weights if word[0].isdigit()),
        frozenset[str]().union(*map(_parts, subject)),
        any(is_quoted(token) or "/" in token or "_" in token for token in subject),
    )


def _spaced(text: str) -> str:
    """The text with each run of an unspaced script cut into overlapping pairs of characters."""
    if text.isascii():
        return text
    plain = re.sub(_COPULA, " is ", unicodedata.normalize("NFKC", text))
    plain = re.sub(_GRAMMAR, " ", plain)
    return re.sub(_UNSPACED, lambda run: f" {' '.join(_pairs(run[0]))} ", plain)


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(max(len(run) - 1, 1))]


@lru_cache(maxsize=4096)
def _parts(token: str) -> tuple[str, ...]:
    """The terms in a token, with a path or an identifier cut into its words."""
    is_word = token.replace("'", "").isalpha() and (token.istitle() or token.islower())
    if is_word or token.removeprefix("v")[:1].isdigit():
        return terms_of(token)
    words = re.findall(_PARTS, token)
    return tuple(dict.fromkeys(chain.from_iterable(map(terms_of, words))))


def _subject(found: tuple[str, ...]) -> tuple[str, ...]:
    """A name that opens the text, or else the tokens before its first verb or separator."""
    if found and is_quoted(found[0]):
        return found[:1]
    for at in range(1, min(len(found), _LONGEST_SUBJECT + 1)):
        if found[at].lower() in _AFTER_SUBJECT:
            return found[:at]
    return ()
