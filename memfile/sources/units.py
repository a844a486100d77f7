"""Quantities as facts and code write them: in words, as products, and in different units."""

import math
import re
from typing import NamedTuple


class Unit(NamedTuple):
    """`sizes` are in seconds, bytes or ones. A megabyte has two, and a port has none."""

    measure: str = ""
    sizes: tuple[float, ...] = ()


_UNITS = {
    "ns nanos nanosecond": Unit("time", (1e-9,)),
    "ms msec millis millisecond": Unit("time", (1e-3,)),
    "s sec second": Unit("time", (1,)),
    "min minute": Unit("time", (60,)),
    "h hr hour": Unit("time", (3600,)),
    "d day": Unit("time", (86_400,)),
    "week": Unit("time", (604_800,)),
    "month": Unit("time", (2_628_000,)),
    "year": Unit("time", (31_536_000,)),
    "byte": Unit("size", (1,)),
    "bit": Unit("size", (0.125,)),
    "kb kib ki kilobyte": Unit("size", (1e3, 1024)),
    "mb mib mi megabyte": Unit("size", (1e6, 1_024_000, 1_048_576)),
    "g gb gib gi gigabyte": Unit("size", (1e9, 1_073_741_824)),
    "m": Unit("", (60, 1e6, 1_048_576, 1e-3)),  # minutes, mega or milli
    "% percent pct": Unit("share", (0.01,)),
    "$ € £ usd eur dollar euro": Unit("money", (1,)),
    "cent": Unit("money", (0.01,)),
}
_BY_SPELLING = {spelling: unit for some, unit in _UNITS.items() for spelling in some.split()}
# What a number measures, by the words before it, where they give no unit.
_MEASURES = {
    "time": r"\b(?:timeout|ttl|delay|interval|age|expir\w+|duration|wait|sleep|backoff|retention)",
    "share": r"\b(?:ratio|fail under)\b",
    "port": r"\b(?:ports?|expose|listens?(?: on)?|localhost)(?: is| int| number)?$",
    "version": r"\bversion\b",
}
_MULTIPLES = {"k": 1e3, "thousand": 1e3, "hundred": 100, "million": 1e6, "dozen": 12}
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_WORDS = dict(zip(_SMALL + _TENS, [*range(20), *range(20, 100, 10)], strict=True))
_WORD = "|".join(_WORDS)
_WORDS |= {"a": 1, "an": 1, "twice": 2}
_DIGITS = r"0x[\da-f_]+|\d{1,3}(?:,\d{3})+\b|\d[\d_]*(?:\.\d+)*(?:e\d\b)?"
NUMBER = re.compile(
    rf"""(?: \d{{4}}-\d\d-\d\d
           | (?:{_DIGITS}) (?:l?[ ]?(?:\*\*?|<<)[ ]?(?:{_DIGITS}))* (?:k\b)?
           | \b(?:{_WORD}|twice)\b (?:[ -](?:{_WORD})\b)?
           | (?:(?<=\bfor[ ])|(?<=\bafter[ ])|(?<=\bis[ ])) an?
             (?=[ ](?:second|minute|hour|day|week|month|year)\b)
         ) (?:[ ](?:thousand|hundred|million|dozen)\b)*""",
    re.IGNORECASE | re.VERBOSE,
)
UNIT_AFTER = re.compile(r"(?: ?\* ?(?:time\.)?|, TimeUnit\.|[ .-])?(%|[a-zA-Z]*)")
_ROUNDING = 0.02  # allowed between different units


def amount_of(text: str) -> float:
    """The value of `30 * 1000`, `1 << 20`, `10k` or `twenty-five`; NaN for a version or a date."""
    text = re.sub(r"[_,]|(?<=\d)l", "", text.lower()).replace("**", "^").replace("<<", "*2^")
    amount = 1.0
    try:
        for factor in re.split(rf"\*|(?={'|'.join(_MULTIPLES)})", text):
            base, _, power = factor.partition("^")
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
    return _BY_SPELLING.get(word.lower()) or _BY_SPELLING.get(word.lower().removesuffix("s"))


def unit_in_name(name: list[str]) -> Unit:
    """The unit that the words of a name give, as in `TIMEOUT_MS`, or else what they measure."""
    for word in reversed(name):
        if len(word) > 1 and word != "min" and (unit := unit_of(word)):
            return unit
    for measure, pattern in _MEASURES.items():
        if re.search(pattern, " ".join(name)):
            return Unit(measure)
    return Unit()


def may_equal(stated: float, unit: Unit, found: float, found_unit: Unit) -> bool:
    """Whether two amounts can be the same. One with no unit may be in any smaller unit."""
    if not unit.sizes:
        return any(math.isclose(stated, found * size) for size in (1, *found_unit.sizes))
    sizes = list(found_unit.sizes)
    if not sizes or found_unit.measure not in ("", unit.measure):
        sizes = [1]
        for other in _UNITS.values():
            if other.measure == unit.measure and other.sizes[0] <= unit.sizes[0]:
                sizes += other.sizes
    for own in unit.sizes:
        for size in sizes:
            if math.isclose(stated * own, found * size, rel_tol=_ROUNDING * (own != size)):
                return True
    return False
