"""What a fact names, and which rows of a file hold it.

Values are its numbers, quotations and identifiers. Its other words are telling where the code
has them too: "Invoice totals include tax" rests on `order.net + order.tax`.
"""

import re
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from memfile.detect import words
from memfile.sources.cited_file import TokenRow

_VALUE = re.compile(
    r"""`(?P<code>[^`]++)`|["“](?P<quoted>[^"“”]++)["”]|(?<!\w)'(?P<single>[^']++)'(?!\w)"""
    r"|(?P<hex>\b0x[\da-fA-F]++)"
    r"|(?<![\w.])v?(?P<number>\d{1,3}(?:,\d{3})++|\d++(?:\.\d++)*+)(?:%| ?[^\W\d_]++)?"
    r"|(?P<name>(?:--)?[^\W\d]\w*+(?:[./-]\w++)*+)"
)
_IDENTIFIER = re.compile(r"^--|[_./]\w\w|[a-z][A-Z]|[A-Z]{2}|\d")
_WORD_PART = re.compile(r"[A-Z]?[^\W\d_A-Z]{2,}|[A-Z]{2,}(?![a-z])")
_NUMBER_WORDS = {word: number for word, number in words.SYNONYMS.items() if number.isdigit()}
_PERIOD = re.compile(" (?:second|minute|hour|day|week|month|year)")
# Code has these everywhere, so they tie a fact to no line.
_COMMONPLACE = frozenset(
    words.terms(
        """if else when then while only unless before after first last new one other same such
        up out about over more most both return function method class file value name type string
        list call error raise throw default true false null nil none self const var let def
        import export public private static async await data result option item check try
        package module project repo code"""
    )
)
_EXCLUSIVE = re.compile(r"\b(?:only|exactly|either|sole|no other|nothing else)\b", re.IGNORECASE)
_LONGEST_LINE = 2000
_MOST_ROWS = 100  # a value that is on more rows than this singles out nothing


class Value(NamedTuple):
    kind: Literal["number", "quoted", "name"]
    text: str
    phrase: str  # as the fact puts it: a number with its unit

    @property
    def is_in_digits(self) -> bool:
        return self.kind == "number" and self.text in self.phrase

    def is_in(self, code: str) -> bool:
        return bool(_pattern(self).search(code))


@lru_cache(maxsize=1024)
def _pattern(value: Value) -> re.Pattern[str]:
    if value.kind == "number":
        whole, dot, rest = value.text.replace(",", "").partition(".")
        digits = "[_,]?".join(whole) + re.escape(dot + rest)
        fraction = "" if dot else r"|\.0*+[1-9]\d*+(?!\.\d)"
        return re.compile(rf"(?<![\d_])(?<!\d\.){digits}(?!_?\d{fraction})")
    # `--dry-run` is in `dry_run`, but the command `git push` is not in `git-push.sh`.
    spelled = [r"[\W_]*+".join(re.findall(r"[^\W_]+", word)) for word in value.text.split()]
    parts = r"(?![-_]\w)\W++".join(filter(None, spelled))
    return re.compile(rf"(?<![^\W_])(?<![^\W_]_){parts}(?!\w|-\w|\.\d)", re.IGNORECASE)


class Terms:
    """The text of a fact about the file `path`, whose name is none of its values."""

    def __init__(self, text: str, path: str = "") -> None:
        self.text = text
        self._path = path

    @cached_property
    def by_text(self) -> dict[str, Value]:
        found: dict[str, Value] = {}
        for match in _VALUE.finditer(self.text):
            value = _value(match)
            if value and not f"/{self._path}".endswith(f"/{value.text}"):
                found.setdefault(value.text, value)
        return found

    @property
    def values(self) -> list[Value]:
        return list(self.by_text.values())

    @cached_property
    def words(self) -> dict[str, str]:
        """Its words as written, by their stems."""
        found = {}
        for part in _WORD_PART.findall(self.text):
            for stem in stems(part) - _COMMONPLACE:
                found[stem] = part
        return found

    @property
    def states_a_quantity(self) -> bool:
        has_number = any(value.kind == "number" for value in self.values)
        return has_number or bool(_PERIOD.search(self.text))

    @property
    def is_exclusive(self) -> bool:
        return bool(_EXCLUSIVE.search(self.text))

    def names(self, item: str) -> bool:
        return bool(re.search(rf"(?<!\w){re.escape(item)}(?!\w)", self.text, re.IGNORECASE))

    def words_in(self, code: str) -> set[str]:
        return self.words.keys() & stems(code)

    def weight(self, row: TokenRow, in_scope: bool = False) -> int:
        """How much of the claim a row holds: by itself, or with what it stands under."""
        code = " ".join([*row.scope, row.code]) if in_scope else row.code
        values = sum(value.is_in(code) for value in self.values)
        return values + len(self.words_in(code[:_LONGEST_LINE]))

    def rows_with(self, value: Value, rows: list[TokenRow]) -> list[TokenRow]:
        """The rows that hold `value` and have the most in common with the claim.

        Of the many lines with a 3 in them, "retried 3 times" rests on `MAX_RETRIES = 3`.
        """
        return self.heaviest([row for row in rows if value.is_in(row.code)])

    def heaviest(self, rows: list[TokenRow]) -> list[TokenRow]:
        ranks = {row: (self.weight(row), self.weight(row, in_scope=True)) for row in rows}
        best = max(ranks.values(), default=None)
        chosen = [row for row, rank in ranks.items() if rank == best and rank[0]]
        return chosen if len(chosen) <= _MOST_ROWS else []


def stems(code: str) -> set[str]:
    """The words in `code`, with names taken apart: `maxRetries` has `max` and `retries`."""
    return set[str]().union(*map(words.terms_of, set(_WORD_PART.findall(code))))


def _value(match: re.Match[str]) -> Value | None:
    text = match[match.lastgroup or 0].strip()
    if not re.search(r"[^\W_]", text):
        return None
    if match["number"]:
        has_unit = match[0].split()[-1] not in words.FILLER
        return Value("number", text, match[0] if has_unit else text)
    if re.fullmatch(r"\d+(?:\.\d+)*", text):
        return Value("number", text, text)
    if not match["name"]:
        return Value("quoted", text, text)
    if text.lower() in _NUMBER_WORDS:
        return Value("number", _NUMBER_WORDS[text.lower()], text)
    return Value("name", text, text) if _IDENTIFIER.search(text) else None
