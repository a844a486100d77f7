"""How much two texts overlap in their words. This finds candidates; it cannot tell what they mean.

`similarity` is sure and misses much, as lint must be. The gate has a caller to ask, so it also
raises what is merely close.
"""

import math
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from memfile.detect.overlap.claims import VERBS
from memfile.detect.words import NEGATIONS, is_quoted, terms_of, tokens, word_set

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
    ours, theirs = _read(a), _read(b)
    ignored = ours.numbers ^ theirs.numbers if ours.numbers and theirs.numbers else frozenset()
    first, second = (
        {word: weight for word, weight in one.weights.items() if word not in ignored}
        for one in (ours, theirs)
    )
    shared = first.keys() & second.keys()
    if not shared:
        return 0.0
    overlap = sum(min(first[word], second[word]) for word in shared)
    return overlap / math.sqrt(sum(first.values()) * sum(second.values()))


def is_close(a: str, b: str, threshold: float = CLOSE) -> bool:
    """Whether one text may well be another version of the other."""
    ours, theirs = _read(a), _read(b)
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
    words = _read(part).weights.keys()
    return len(words) >= _FEWEST_SHARED and words <= _read(whole).weights.keys()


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
def _read(text: str) -> _Words:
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
        frozenset(part for token in subject for part in _parts(token)),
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
    return tuple(dict.fromkeys(term for word in words for term in terms_of(word)))


def _subject(found: tuple[str, ...]) -> tuple[str, ...]:
    """A name that opens the text, or else the tokens before its first verb or separator."""
    if found and is_quoted(found[0]):
        return found[:1]
    for at in range(1, min(len(found), _LONGEST_SUBJECT + 1)):
        if found[at].lower() in _AFTER_SUBJECT:
            return found[:at]
    return ()
