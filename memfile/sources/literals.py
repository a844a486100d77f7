"""The quantities, strings and switches in lines of code or prose, each with its name and unit."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from memfile.detect.words import terms_of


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
NUMBER = rf"""(?ix:(?: \d{{4}}-\d\d-\d\d
           | (?:{_DIGITS}) (?:l?[ ]?(?:\*\*?|<<)[ ]?(?:{_DIGITS}))* (?:k\b)?
           | \b(?:{_WORD}|twice)\b (?:[ -](?:{_WORD})\b)?
           | (?:(?<=\bfor[ ])|(?<=\bafter[ ])|(?<=\bis[ ])) an?
             (?=[ ](?:second|minute|hour|day|week|month|year)\b)
         ) (?:[ ](?:thousand|hundred|million|dozen)\b)*)"""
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


@lru_cache(maxsize=4096)
def unit_of(word: str) -> Unit | None:
    for spellings, unit in _UNITS.items():
        if {word.lower(), word.lower().removesuffix("s")}.intersection(spellings.split()):
            return unit
    return None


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


NumberedLine = tuple[int, str]

_LONGEST_LINE = 1000
_NAME_WORDS = 4
# These words of a name do not say what it is about.
_GENERIC = frozenset(
    """default defaults max maximum min minimum limit size length len count num number total value
    const let var val export static final public private pub self this int float str string bool
    boolean usize env environ getenv process os time duration timedelta new true false enable rate
    enabled allow image arg return option options config""".split()
)
_SYNONYMS = {"attempt": "retr", "tri": "retr", "try": "retr", "listen": "port", "expos": "port"}
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|/\*|<!--)(?:\s|$).*")
# In quotes, or bare as in YAML and .env files, where it is neither a type nor a variable.
_STRING = re.compile(
    r"""(["'`])((?:(?!\1).)*+)\1(\s*:)?"""
    r"|(?:(?<=\w=)|(?<=: ))(?!(?:str|string|any|number|bool|boolean)$)([a-z/][\w./@:-]*+)\s*$"
)
_ASSIGNS = re.compile(r"""(?:[^=!]=|:|\b(?:is|to|or)|\?\?|\|\||",) *$""")
_SWITCH = re.compile(
    r"""(?i)[:=]\s*["']?((?:true|false|yes|no|on|off|(?:en|dis)abled)\b)(?![ -]\w)"""
)


class Line(NamedTuple):
    number: int
    code: str
    comment: str = ""
    parents: str = ""  # the less indented lines, and the `[section]`, that it stands under


class Literal:
    def __init__(self, line: Line, span: tuple[int, int], name: str) -> None:
        self.line = line
        self.text = line.code[span[0] : span[1]]
        self.before = line.code[: span[0]]
        self.after = line.code[span[1] :]
        self._lead = name

    @cached_property
    def name(self) -> list[str]:
        """The last words before it. For a bare `default:` or a list item, its parent's too."""
        parts = parts_of(self._lead)[-_NAME_WORDS:]
        if words_of(" ".join(parts)):
            return parts
        return parts_of(self.line.parents)[-2:] + parts

    @cached_property
    def subject(self) -> list[str]:
        """The words of its name that say what it is about, in order."""
        words: list[str] = []
        for part in self.name:
            words += words_of(part)
        return [word for word in words if word != "version"] or words

    @cached_property
    def context(self) -> frozenset[str]:
        return words_of(self.line.parents) | words_of(f"{self._lead} {self.counted}")

    @cached_property
    def counted(self) -> str:
        """The plural noun after a number, as in "4 worker threads"."""
        noun = re.match(r"(?: [A-Za-z]+)?? [a-z]+[^\Wis]s\b| [a-z]+ies\b", self.after)
        return noun[0] if noun and not self.written_unit else ""

    @cached_property
    def amount(self) -> float:
        return amount_of(self.text)

    @cached_property
    def written_unit(self) -> Unit | None:
        """The unit that stands right beside a number."""
        word = UNIT_AFTER.match(self.after)
        currency = self.before[-1:].strip("smhdg")
        return (word and unit_of(word[1])) or unit_of(currency)

    @cached_property
    def unit(self) -> Unit:
        if self.text.count(".") > 1 or re.search(r"(?:\^|~|\bv)$", self.before):
            return Unit("version")
        return self.written_unit or unit_in_name(self.name)

    @property
    def with_unit(self) -> str:
        word = UNIT_AFTER.match(self.after)
        return self.text + word[0] if word and unit_of(word[1]) else self.text


def outline(lines: Iterable[NumberedLine]) -> Iterator[Line]:
    above: list[tuple[int, str]] = []
    for number, line in lines:
        if not line.strip() or len(line) > _LONGEST_LINE:
            continue
        indent = len(line) - len(line.lstrip())
        if re.fullmatch(r"\[.*\]", line):
            indent = -1
        code = _COMMENT.sub("", line)
        while code and above and above[-1][0] >= indent:
            above.pop()
        yield Line(number, code, line[len(code) :], " ".join(text for _, text in above[-3:]))
        if code:
            above.append((indent, code))


def numbers(lines: Iterable[Line]) -> Iterator[Literal]:
    for line in lines:
        done, name = 0, ""
        for match in re.finditer(NUMBER, line.code):
            since_last = line.code[done : match.start()]
            if re.search(r"[a-zA-Z]{2}", since_last):  # else it is the next item of a list
                name = since_last
            done = match.end()
            yield Literal(line, match.span(), name)


def strings(lines: Iterable[Line]) -> Iterator[Literal]:
    """Those that are assigned to a name."""
    for line in lines:
        for match in _STRING.finditer(line.code):
            before = line.code[: match.start()]
            if (match[2] or match[4]) and not match[3] and _ASSIGNS.search(before):
                name = re.split(r"[{;]|, (?=\S+ ?[:=])", before)[-1]
                yield Literal(line, match.span(2 if match[2] else 4), name)


def switches(lines: Iterable[Line]) -> Iterator[Literal]:
    for line in lines:
        for match in _SWITCH.finditer(line.code):
            yield Literal(line, match.span(1), re.split("[,{(]", line.code[: match.start()])[-1])


def parts_of(name: str) -> list[str]:
    return [part.lower() for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


@lru_cache(maxsize=4096)
def words_of(text: str) -> frozenset[str]:
    """The stems of the words that may tell one setting from another."""
    found = set()
    for part in re.findall(r"\w+", re.sub(r"\btime[sd]? out", "timeout", " ".join(parts_of(text)))):
        if part.startswith(("listen", "localhost")):
            found.add("port")
        elif part not in _GENERIC and len(part) > 1 and not unit_of(part):
            found.update(_SYNONYMS.get(stem, stem) for stem in terms_of(part))
    return frozenset(found)
