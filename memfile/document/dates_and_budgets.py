"""Dates and budgets, in the spellings that people use."""

import re
from datetime import date
from functools import lru_cache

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
    numbers = [part for part in parts if part.isdecimal()]
    months = [_MONTHS[part] for part in parts if part in _MONTHS]
    years = [number for number in numbers if len(number) == 4]
    if len(parts) != 3 or len(numbers) + len(months) != 3 or len(months) > 1:
        raise ValueError("is not a date")
    if len(years) != 1:
        raise ValueError("needs a four-digit year")
    rest = [int(number) for number in numbers if len(number) != 4]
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
        return read_date(text) if text else None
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
