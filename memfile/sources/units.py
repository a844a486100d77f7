"""Numbers as facts and code write them: in words, as products, and in different units."""

import math
import re
from typing import NamedTuple


class Unit(NamedTuple):
    """`sizes` are in seconds, bytes or ones. A megabyte and a month have more than one."""

    measure: str
    sizes: tuple[float, ...]


_DAY = 86_400
UNITS = {
    spelling: Unit(measure, sizes)
    for spellings, measure, *sizes in [
        ("ns nanos nanosecond", "time", 1e-9),
        ("micros microsecond", "time", 1e-6),
        ("ms msec millis millisecond", "time", 1e-3),
        ("s sec second", "time", 1),
        ("m min minute", "time", 60),
        ("h hr hour", "time", 3600),
        ("d day", "time", _DAY),
        ("week", "time", 7 * _DAY),
        ("month", "time", 30 * _DAY, 31 * _DAY, 365 / 12 * _DAY, 360 / 12 * _DAY),
        ("year", "time", 365 * _DAY, 365.25 * _DAY),
        ("byte", "size", 1),
        ("bit", "size", 1 / 8),
        ("kb kib ki kilobyte", "size", 1e3, 2**10),
        ("mb mib mi megabyte", "size", 1e6, 2**20, 1_024_000),
        ("gb gib gi gigabyte", "size", 1e9, 2**30, 1_024_000_000),
        ("% percent pct", "share", 0.01),
        ("$ € £ usd eur dollar euro", "money", 1),
        ("cent", "money", 0.01),
        ("port", "port", 1),
    ]
    for spelling in spellings.split()
}
# What a setting measures, where its name has no unit.
_MEASURES = {
    "time": "timeout ttl delay interval age expiry expires duration wait sleep backoff retention",
    "share": "ratio threshold under",
}
_MULTIPLES = {"k": 1e3, "thousand": 1e3, "hundred": 100, "million": 1e6, "dozen": 12}
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_WORDS = (
    {word: value for value, word in enumerate(_SMALL)}
    | {word: 20 + 10 * index for index, word in enumerate(_TENS)}
    | {"a": 1, "an": 1, "twice": 2}
)
_DIGITS = r"0x[\da-f_]+|\d{1,3}(?:,\d{3})+\b|\d[\d_]*(?:\.\d+)*(?:e\d\b)?"
_WORD = "|".join([*_TENS, *_SMALL, "twice"])
NUMBER = re.compile(
    rf"\d{{4}}-\d\d-\d\d|(?:{_DIGITS})(?:l? ?(?:\*\*?|<<) ?(?:{_DIGITS}))*(?:k\b)?"
    rf"|\b(?:{_WORD})\b(?:[ -](?:{_WORD})\b)?"
    r"|(?:(?<=\bfor )|(?<=\bafter )|(?<=\bis ))an?(?= (?:second|minute|hour|day|week|month|year))",
    re.IGNORECASE,
)
MULTIPLE = re.compile(rf"(?: (?:{'|'.join(_MULTIPLES)})\b)*", re.IGNORECASE)


def amount_of(text: str) -> float:
    """The value of `30 * 1000`, `1 << 20`, `10k` or `twenty-five`; NaN for a version or a date."""
    text = re.sub(r"[_,]|(?<=\d)l", "", text.lower())
    text = re.sub(r"(?<=\d)k", " k", text.replace("**", "^").replace("<<", "*2^"))
    amount = 1.0
    try:
        for factor in re.split(rf"\*| (?={'|'.join(_MULTIPLES)})", text):
            base, _, power = factor.strip().partition("^")
            amount *= _plain(base.strip()) ** float(power or 1)
    except (ValueError, KeyError, OverflowError):
        return math.nan
    return amount


def _plain(text: str) -> float:
    if text.startswith("0x"):
        return float.fromhex(text)
    if text[0].isdigit():
        return float(text)
    return _MULTIPLES.get(text) or sum(_WORDS[word] for word in re.split("[ -]", text))


def unit_of(word: str) -> Unit | None:
    word = word.lower()
    return UNITS.get(word) or (UNITS.get(word.removesuffix("s")) if len(word) > 2 else None)


def unit_in_name(name: list[str]) -> Unit | None:
    """The unit that the words of a name give, as in `TIMEOUT_MS`; with no sizes for `timeout`."""
    for word in reversed(name):
        if word not in ("min", "m", "d", "h", "s") and (unit := unit_of(word)):
            return unit
    for measure, signs in _MEASURES.items():
        if not set(name).isdisjoint(signs.split()):
            return Unit(measure, ())
    return None


def may_equal(stated: float, unit: Unit | None, found: float, found_unit: Unit | None) -> bool:
    """Whether two amounts can be the same. One with no unit may be in any smaller unit."""
    if not (unit and unit.sizes):
        return math.isclose(stated, found)
    if found_unit and found_unit.sizes and found_unit.measure == unit.measure:
        sizes = list(found_unit.sizes)
    else:
        alike = [other.sizes for other in UNITS.values() if other.measure == unit.measure]
        sizes = [1, *(size for some in alike for size in some if size <= max(unit.sizes))]
        sizes.append(0.01 if unit.measure == "money" else 1)
    return any(
        math.isclose(stated * own, found * size, rel_tol=0.005 * (own != size))
        for own in unit.sizes
        for size in sizes
    )
