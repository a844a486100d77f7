"""What a fact names, and which rows of a file hold it.

Values are its numbers, quotations and identifiers. Its other words are telling where the code
has them too: "Invoice totals include tax" rests on `order.net + order.tax`.
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from memfile.detect import words
from memfile.sources import literals
from memfile.sources.cited_file import TokenRow

_VALUE = (
    r"""`(?P<code>[^`]++)`|["“](?P<quoted>[^"“”]++)["”]|(?<!\w)'(?P<single>[^']++)'(?!\w)"""
    rf"|(?<![\w.])v?(?P<number>{literals.NUMBER})(?P<unit>%| ?[^\W\d_]++)?"
    r"|(?P<name>(?:--)?[^\W\d]\w*+(?:[./-]\w++)*+)"
)
_IDENTIFIER = re.compile(r"^--|[_./]\w\w|[a-z][A-Z]|[A-Z]{2}|\d")
_WORD_PART = re.compile(r"[A-Z]?[^\W\d_A-Z]{2,}|[A-Z]{2,}(?![a-z])")
_NUMBER = rf"(?<![\d_])(?<!\d\.){literals.NUMBER}"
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
_LONGEST_LINE = 2000
_MOST_ROWS = 100  # a value that is on more rows than this singles out nothing


class Value(NamedTuple):
    kind: Literal["number", "quoted", "name"]
    text: str
    phrase: str  # as the fact puts it: a number with its unit
    unit: literals.Unit = literals.Unit()

    def is_in(self, code: str) -> bool:
        if self.kind != "number":
            return bool(_pattern(self.text).search(code))
        amount = literals.amount_of(self.text)
        for found in re.findall(_NUMBER, code):
            is_a_part = self.text in (found, *re.split("[ *<k-]", found))  # as 4 of `4 * 1024`
            if is_a_part or (found.count(".") > 1 and found.startswith(f"{self.text}.")):
                return True
            is_a_version = "." in self.text and not self.unit.sizes  # 3.1 is not 3.10
            if not is_a_version and literals.may_equal(
                amount, self.unit, literals.amount_of(found), literals.Unit()
            ):
                return True
        return False


@lru_cache(maxsize=1024)
def _pattern(text: str) -> re.Pattern[str]:
    """`--dry-run` is in `dry_run`, but the command `git push` is not in `git-push.sh`."""
    spelled = [r"[\W_]*+".join(re.findall(r"[^\W_]+", word)) for word in text.split()]
    parts = r"(?![-_]\w)\W++".join(filter(None, spelled))
    return re.compile(rf"(?<![^\W_])(?<![^\W_]_){parts}(?!\w|-\w|\.\d)", re.IGNORECASE)


class Terms:
    """The text of a fact about the file `path`, whose name is none of its values."""

    def __init__(self, text: str, path: str = "") -> None:
        self.text = text
        found: dict[str, Value] = {}
        for value in filter(None, map(_value, re.finditer(_VALUE, text))):
            if not f"/{path}".endswith(f"/{value.text}"):
                found.setdefault(value.text, value)
        self.values = list(found.values())
        self.words: dict[str, str] = {}  # as written, by their stems
        for part in _WORD_PART.findall(text):
            self.words |= dict.fromkeys(stems(part) - _COMMONPLACE, part)

    def values_in(self, code: str) -> list[Value]:
        return [value for value in self.values if value.is_in(code)]

    def words_in(self, code: str) -> set[str]:
        return self.words.keys() & stems(code)

    def weight(self, row: TokenRow, *scope: str) -> int:
        """How much of the claim a row holds: by itself, or with what it stands under."""
        code = " ".join([*scope, row.code])
        return len(self.values_in(code)) + len(self.words_in(code[:_LONGEST_LINE]))

    def rows_with(self, value: Value, rows: list[TokenRow]) -> list[TokenRow]:
        """The rows that hold `value` and have the most in common with the claim.

        Of the many lines with a 3 in them, "retried 3 times" rests on `MAX_RETRIES = 3`.
        """
        return self.heaviest([row for row in rows if value.is_in(row.code)])

    def heaviest(self, rows: list[TokenRow]) -> list[TokenRow]:
        ranks = {row: (self.weight(row), self.weight(row, *row.scope)) for row in rows}
        best = max(ranks.values(), default=None)
        chosen = [row for row, rank in ranks.items() if rank == best and rank[0]]
        return chosen if len(chosen) <= _MOST_ROWS else []


def stems(code: str) -> set[str]:
    """The words in `code`, with names taken apart: `maxRetries` has `max` and `retries`."""
    return set[str]().union(*map(words.terms_of, set(_WORD_PART.findall(code))))


def _value(match: re.Match[str]) -> Value | None:
    if number := match["number"]:
        word = (match["unit"] or "").strip()
        unit = literals.unit_of(word)
        if number.lower() == "one" and not unit:
            return None
        phrase = number if word in words.FILLER else match[0]
        return Value("number", number, phrase, unit or literals.Unit())
    text = match[match.lastgroup or 0].strip()
    if match["name"]:
        return Value("name", text, text) if _IDENTIFIER.search(text) else None
    if re.fullmatch(r"\d+(?:\.\d+)*", text):
        return Value("number", text, text)
    return Value("quoted", text, text) if re.search(r"[^\W_]", text) else None
