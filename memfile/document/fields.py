"""One entry's line: its claim, its `· name: value` fields and their values, and its identity."""

import hashlib
import re
import unicodedata
from collections.abc import Mapping
from datetime import date
from functools import cache, lru_cache
from typing import NamedTuple

# The fields that each kind of line may have, in their standard order. A proposal's `date`,
# and a claim's `source` and `status`, are written without their names.
HEADER = ("budget", "owner")
RULE = ("why", "added")
FACT = ("source", "confirmed", "review by", "pin")
PROPOSAL = ("why", "observed in", "date")
CLAIM = ("source", "status")
NOTES_HEADER = ("started",)

DATES = ("confirmed", "review by", "added", "date", "started")
EXTRA = "extra"  # what follows a date or a pin and belongs to no field
NOT_CONFIRMED = "not confirmed"

_SEPARATORS = "·•∙⋅・|;—–"
_QUOTES = str.maketrans("‘’“”", "''\"\"")
_EMPHASIS = r"(?<![\w*])(\*{1,3})([\w`\"'(\[][^*]*)(?<! )\1(?![\w*])"


class Field(NamedTuple):
    """A field's value, and where that stands in the entry."""

    value: str
    start: int
    end: int


class Parts(NamedTuple):
    text: str
    fields: Mapping[str, Field]
    repeated: tuple[str, ...]


def squeeze(text: str) -> str:
    return " ".join(text.split())


def normalise(text: str) -> str:
    """`text` without its spacing, its emphasis, the punctuation around words, or letter case.

    Case can change the meaning of a flag, so there it stays: `-d` is not `-D`.
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_QUOTES)
    if "*" in text:
        text = re.sub(_EMPHASIS, r"\2", text)
    words = []
    for written in text.replace("`", "").split():
        word = written.lstrip("\"'([").rstrip("\"')].,;:!?。")
        if word.strip("-–—"):
            words.append(word if word[0] == "-" else word.casefold())
    return " ".join(words)


@lru_cache(maxsize=2048)
def identify(text: str) -> str:
    """The id of the entry with this text."""
    meaning = normalise(text) or text
    return hashlib.sha256(meaning.encode(errors="replace")).hexdigest()[:8]


def is_placeholder(value: str) -> bool:
    """Whether `value` is a template's unfilled `[slot]`."""
    slot = value.removesuffix(" tokens")
    return slot.startswith("[") and slot.find("]") == len(slot) - 1


def compose(text: str, values: Mapping[str, str], names: tuple[str, ...]) -> str:
    """The standard form of a line, without its bullet."""
    unnamed = CLAIM if names == CLAIM else ("date", EXTRA)
    parts = [text]
    for name in (*names, EXTRA):
        if value := values.get(name):
            parts.append(value if name in unnamed else f"{name}: {value}")
    return " · ".join(parts)


@cache
def _label(names: tuple[str, ...]) -> re.Pattern[str]:
    spellings = "|".join(name.replace(" ", r"[\s_-]{0,9}") for name in names)
    return re.compile(
        rf"([{_SEPARATORS}\n]|(?<=\s)--?)[^\S\n]*+\n?\**+({spellings})\**+\s?[:：](?:\*\*)?",
        re.IGNORECASE,
    )


def starts_with_field(line: str, names: tuple[str, ...]) -> bool:
    return bool(names and _label(names).match("\n" + line.lstrip(_SEPARATORS + " ")))


def as_text(text: str, names: tuple[str, ...]) -> str:
    """`text` with a comma for each separator that would start one of the fields `names`."""
    while labels := _labels(text, names):
        for _, label in reversed(labels):
            text = f"{text[: label.start()].rstrip()}, {text[label.end(1) :].lstrip()}"
    return text


@lru_cache(maxsize=2048)
def split(raw: str, names: tuple[str, ...]) -> Parts:
    """Take a line apart. In a wrapped entry, `raw` has a newline at each break."""
    labels = _labels(raw, names) if names else []
    fields: dict[str, Field] = {}
    repeated = []
    stops = [label.start() for _, label in labels] + [len(raw)]
    for (name, label), stop in zip(labels, stops[1:], strict=True):
        if name in fields:
            repeated.append(name)
            name = EXTRA
        _take(fields, name, raw, label.end(), stop)
    text = squeeze(raw[: stops[0]])
    if names == PROPOSAL and "date" not in fields:
        text = _take_last(fields, "date", raw, text)
    elif names == CLAIM:
        if "status" not in fields:
            text = _take_last(fields, "status", raw, text)
        if "source" not in fields:
            rest = raw[: fields["status"].start] if "status" in fields else raw
            text = _take_last(fields, "source", rest.rstrip(_SEPARATORS + "- \n"), text)
    return Parts(text, fields, tuple(repeated))


def _labels(raw: str, names: tuple[str, ...]) -> list[tuple[str, re.Match[str]]]:
    found = [(_name_of(label[2], names), label) for label in _label(names).finditer(raw)]
    standard = {name for name, label in found if label[1] == "·"}
    if len(standard) == len(found):
        return found
    # Other separators are also ordinary punctuation: inside a code span, or where the field
    # is given in the standard way too, they are part of the text.
    prose = re.sub(r"`[^`]*`", lambda span: "`" * len(span[0]), raw)
    return [
        (name, label)
        for name, label in found
        if label[1] == "·" or (name not in standard and prose[label.start()] != "`")
    ]


def _name_of(spelling: str, names: tuple[str, ...]) -> str:
    if spelling in names:
        return spelling
    return next(n for n in names if re.fullmatch(n.replace(" ", r"[\s_-]*"), spelling, re.I))


def _take(fields: dict[str, Field], name: str, raw: str, start: int, end: int) -> None:
    if name in (*DATES, "pin") and (more := re.search("·|<!--", raw[start:end])):
        cut = start + more.start()
        _take(fields, EXTRA, raw, cut + (more[0] == "·"), end)
        end = cut
    written = raw[start:end]
    start += len(written) - len(written.lstrip())
    end = start + len(written.strip())
    if name == EXTRA and EXTRA in fields:
        fields[name] = fields[name]._replace(value=f"{fields[name].value} · {squeeze(written)}")
    elif name != EXTRA or end > start:
        fields[name] = Field(squeeze(written), start, end)


def _take_last(fields: dict[str, Field], name: str, raw: str, text: str) -> str:
    """Read the last segment of `raw` as the unnamed field `name`; returns the remaining text."""
    pattern = "·" if name == "source" and "·" in raw else rf"[{_SEPARATORS}]|\s--?\s"
    cuts = list(re.finditer(pattern, raw))
    if not cuts:
        return text
    cut, value = cuts[-1], squeeze(raw[cuts[-1].end() :])
    if name == "status" and value.lower().strip("*_.") not in (NOT_CONFIRMED, "unconfirmed"):
        return text
    looks_dated = (
        date_or_none(value) or is_placeholder(value) or re.fullmatch(r"[\d./-]{6,}", value)
    )
    if name == "date" and not looks_dated:
        return text
    holder = next((n for n, f in fields.items() if f.start <= cut.start() < f.end), None)
    if holder:
        _take(fields, holder, raw, fields.pop(holder).start, cut.start())
    _take(fields, name, raw, cut.end(), len(raw))
    if holder:
        return text
    return text[: len(squeeze(raw[: cut.start()]))]


_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), start=1)
    for spelling in (name, name[:3], name[:4])
}
_TIME = r"(?:t|,? (?:at )?)\d\d?:\d\d[\d:.]*(?: ?[ap]m)?(?: ?(?:z|utc|gmt|[+-]\d\d:?\d\d))?$"
_FILLER = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|\bof\b"


def read_date(text: str) -> date:
    """The date that `text` spells. Raises ValueError, saying why, if not exactly one."""
    if len(text) > 60:
        raise ValueError("is not a date")
    cleaned = re.sub(_FILLER, " ", re.sub(_TIME, "", text.lower().strip("`*_. ")))
    if re.fullmatch(r"\d{8}", cleaned):
        cleaned = f"{cleaned[:4]}-{cleaned[4:6]}-{cleaned[6:]}"
    parts = re.findall(r"\d+|[^\W\d年月日]+", cleaned)
    months, years, rest = [], [], []
    for part in parts:
        if part in _MONTHS:
            months.append(_MONTHS[part])
        elif not part.isdecimal():
            raise ValueError("is not a date")
        elif len(part) == 4:
            years.append(part)
        else:
            rest.append(int(part))
    if len(parts) != 3 or len(months) > 1:
        raise ValueError("is not a date")
    if len(years) != 1:
        raise ValueError("needs a four-digit year")
    if months:
        orders = {(months[0], rest[0])}
    elif parts[0] == years[0]:
        orders = {(rest[0], rest[1])}
    else:
        orders = {(rest[0], rest[1]), (rest[1], rest[0])}
    readings = sorted(filter(None, (_on(int(years[0]), *order) for order in orders)))
    if len(readings) > 1:
        raise ValueError(f"is ambiguous: it may be {readings[0]} or {readings[1]}")
    if not readings:
        raise ValueError("is not a day in the calendar")
    return readings[0]


def _on(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except (ValueError, OverflowError):
        return None


@lru_cache(maxsize=4096)
def date_or_none(text: str) -> date | None:
    try:
        if len(text) == 10 and text[4] == text[7] == "-":
            return date.fromisoformat(text)
        return read_date(text)
    except ValueError:
        return None


@lru_cache(maxsize=4096)
def respelled(text: str) -> str:
    """A date in its standard spelling; anything else as it is."""
    return str(date_or_none(text) or text)


def read_budget(text: str) -> int | None:
    """The positive number of tokens in `2000 tokens`, `1,200` or `2k`."""
    number = text.lower().strip("`*~. ").removesuffix("s").removesuffix("token").strip()
    if number.isdecimal() and len(number) < 10:
        return int(number) or None
    if re.fullmatch(r"\d{1,3}(?:[,_' ]\d{3}){1,2}", number):
        return int(re.sub(r"\D", "", number)) or None
    if thousands := re.fullmatch(r"(\d{1,6}(?:\.\d{1,3})?) ?k", number):
        return round(float(thousands[1]) * 1000) or None
    return None
