"""Read what a fact claims: its terms, its polarity, and which value it gives to which subject."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, filterfalse, islice
from typing import NamedTuple

from memfile.detect.overlap.keys import ATTRIBUTES, QUALITIES, key_of, plain_value
from memfile.detect.words import (
    FILLER,
    NEGATIONS,
    is_name,
    plain_tokens,
    stem,
    terms_of,
    tokens,
    word_set,
)

_COPULAS = word_set("is are : = equals")
VERBS = _COPULAS | word_set(
    """has have runs run uses use takes take lasts last expires expire costs cost listens listen
    defaults requires require needs need starts start ends closes opens happens happen goes go
    lives live allows holds keeps retries times prefers targets pins works reports points"""
)
# A word and its preposition, after which only one value can hold.
_EXCLUSIVE = {
    **dict.fromkeys(["goes to", "go to", "sent to"], "to"),
    **dict.fromkeys(["lives in", "live in", "located in", "based in", "stored in"], "in"),
    **dict.fromkeys(["defaults to", "default to", "set to", "pinned to"], "is"),
    **dict.fromkeys(["owned by", "maintained by", "led by", "belongs to", "assigned to"], "by"),
    **dict.fromkeys(["hosted on", "hosted in", "deployed to", "written in", "points to"], "on"),
    **dict.fromkeys(["reports to", "works at", "licensed under"], "at"),
}
_ALTERNATIVES = {
    stem(word): group
    for group in (
        "monday tuesday wednesday thursday friday saturday sunday",
        "hourly daily weekly monthly quarterly yearly",
        "enabled disabled",
        "true false",
        "public private",
        "required optional",
        "mysql mariadb postgres sqlite",
        "npm pnpm yarn",
        "dark light",
        "tabs spaces",
    )
    for word in group.split()
}
# Each unit's dimension and size, so that 60 minutes and 1 hour are one value.
_SECONDS = {"ms": 0.001, "s": 1, "second": 1, "min": 60, "minute": 60, "h": 3600, "hour": 3600}
_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_BYTES = {"byte": 1, "kb": 2**10, "mb": 2**20, "gb": 2**30, "tb": 2**40}
_UNITS: dict[str, tuple[str, float]] = {
    **{stem(unit): ("time", seconds) for unit, seconds in _SECONDS.items()},
    **{stem(unit): ("time", days * 86400) for unit, days in _DAYS.items()},
    **{stem(unit): ("size", size) for unit, size in _BYTES.items()},
}
_CONTRARY = NEGATIONS | {"instead", "rather"}
_MAX_VALUE_WORDS = 5
_MAX_SLOTS = 6

# What is said to have a value: the kind of value, and the terms around it.
Subject = tuple[str, frozenset[str]]


class Claim(NamedTuple):
    """A fact, reduced to what comparisons need."""

    text: str
    sequence: tuple[str, ...]
    terms: frozenset[str]
    numbers: tuple[str, ...]  # the terms with a digit: quantities, versions, names like db1
    negated: bool
    rejected: tuple[str, ...]  # "npm" in "pnpm, not npm"
    values: dict[Subject, frozenset[str]]


@lru_cache(maxsize=256)
def read(text: str) -> Claim:
    """The claim that a text makes."""
    words = plain_tokens(text)
    parts = list(map(terms_of, tokens(text)))
    sequence = tuple(chain.from_iterable(parts))
    terms = frozenset(sequence)
    numbers = tuple(filter(_has_a_digit, filterfalse(str.isalpha, sequence)))
    negated, rejected = _polarity(words, parts)
    values = {} if negated else dict(islice(_values(text, parts, terms), _MAX_SLOTS))
    return Claim(text, sequence, terms, numbers, negated, rejected, values)


def _has_a_digit(term: str) -> bool:
    return any(map(str.isdigit, term))


def _polarity(words: tuple[str, ...], parts: list[tuple[str, ...]]) -> tuple[bool, tuple[str, ...]]:
    """Whether the claim is negated, and the alternative that it turns down, if any."""
    if _CONTRARY.isdisjoint(words):
        return False, ()
    negated = False
    rejected: tuple[str, ...] = ()
    for at, word in enumerate(words):
        contrast = at > 0 and word in ("not", "never") and words[at - 1] in (",", "(")
        if contrast or word in ("instead", "rather"):
            rejected = next(filter(None, parts[at + 1 : at + 4]), ())
        elif word in NEGATIONS:
            negated = not negated
    return negated, rejected


def _values(
    text: str, parts: list[tuple[str, ...]], terms: frozenset[str]
) -> Iterator[tuple[Subject, frozenset[str]]]:
    """Each value that excludes others, with its subject."""
    words = plain_tokens(text)
    first_verb = next(filter(VERBS.__contains__, words[1:]), None)
    verb = words.index(first_verb, 1) if first_verb else len(words)
    if ":" in words[verb:] and key_of(text):  # "Test runs on: Linux"
        verb = words.index(":")
    if verb < len(words) and (complement := _complement(text, parts, verb)):
        yield complement
    if "owns" in words[1:3]:  # "Sam owns billing" is "billing is owned by Sam"
        at = words.index("owns")
        yield ("by", frozenset().union(*parts[at + 1 :])), frozenset().union(*parts[:at])
    for at, term in _possible_values(words, parts):
        if term in _ALTERNATIVES and at > verb:
            yield (_ALTERNATIVES[term], terms - {term}), frozenset([term])
        elif term[0].isdigit() and (at > verb or words[at - 1] not in ("the", "a")):
            unit = _unit(parts, at)
            is_a_count = "times" in words[at + 1 : at + 2]
            if unit in _UNITS and term.replace(".", "", 1).isdecimal():
                dimension, size = _UNITS[unit]
                yield (dimension, terms - {term, unit}), frozenset([f"{float(term) * size:.15g}"])
            elif is_a_count or (at > verb and _introduces_a_value(tokens(text)[at - 1])):
                yield ("number", terms - {term}), frozenset([term])


def _possible_values(words: tuple[str, ...], parts: list[tuple[str, ...]]) -> list[tuple[int, str]]:
    """The numbers and the alternatives after the first word, each with its position."""
    if "required" in words:  # otherwise a filler
        pairs = zip(words, parts, strict=True)
        parts = [(stem(word),) if word == "required" else part for word, part in pairs]
    return [
        (at, part[0])
        for at, part in enumerate(parts)
        if at and part and (part[0] in _ALTERNATIVES or not part[0].isalpha())
    ]


def _unit(parts: list[tuple[str, ...]], at: int) -> str:
    """The term after a number, in the same token as in `90-day`, or in the next."""
    following = [term for part in parts[at : at + 2] for term in part][1:]
    return following[0] if following else ""


def _introduces_a_value(token: str) -> bool:
    """True before the number in "is 8", "port 80" or "Postgres 15"; false in "shard 7"."""
    return token in FILLER or token in VERBS or token in ATTRIBUTES or not token.islower()


def _complement(
    text: str, parts: list[tuple[str, ...]], verb: int
) -> tuple[Subject, frozenset[str]] | None:
    """The subject and value of "X is Y", "X: Y" or "X goes to Y", where Y excludes others."""
    words = plain_tokens(text)
    for at in (verb, verb + 1):
        if link := _EXCLUSIVE.get(" ".join(words[at : at + 2])):
            start = at + 2
            break
    else:
        link, start = "is", verb + 1
        if words[verb] not in _COPULAS or not _identifies(text, verb):
            return None
    subject = frozenset().union(*parts[:verb])
    value = frozenset().union(*parts[start:])
    if not subject or not value or len(value) > _MAX_VALUE_WORDS:
        return None
    if words[verb] != ":" and any(term[0].isdigit() for term in value) and len(value) > 1:
        return None  # a quantity is compared with its unit
    return (link, subject), value


def _identifies(text: str, verb: int) -> bool:
    """Whether what follows the copula says which one the subject is, not what it is like."""
    words = plain_tokens(text)
    if words[verb] == ":":
        value = words[verb + 1 :]
        if "," in value or key_of(text) is None:
            return False
        return len(value) <= 2 or plain_value(text) is not None
    rest = [token for token in tokens(text)[verb + 1 :] if token not in (".", "the")]
    if not rest or rest[0] in FILLER:
        return False
    if all(map(is_name, rest)):
        return True
    describes = rest[0] in QUALITIES or rest[0].endswith(("ed", "ing", "ble", "ly"))
    return words[verb - 1] in ATTRIBUTES and len(rest) <= 2 and not describes
