"""The identifiers, numbers and quoted values that a fact states, and the lines that hold them."""

import re
from typing import Literal, NamedTuple

from memfile.drift.tokenized_file import Text

_VALUE = re.compile(
    r"""`(?P<code>[^`]++)`|["“](?P<quoted>[^"“”]++)["”]|(?<!\w)'(?P<single>[^']++)'(?!\w)"""
    r"|(?<![\w.])v?(?P<number>\d{1,3}(?:,\d{3})++|\d++(?:\.\d++)*+)(?:%| ?[^\W\d_]++)?"
    r"|(?P<name>[^\W\d]\w*+(?:[./]\w++)*+)"
)
_IDENTIFIER = re.compile(r"[_./]\w\w|[a-z][A-Z]|[A-Z]{2}|\d")
_PARTS = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}")
_NOT_UNITS = {"and", "or", "by", "in", "on", "at", "to", "of", "for", "is", "the", "with", "as"}
_LONGEST_LINE = 2000
_MOST_LINES = 100  # values that are on more lines than this single out nothing


class Value(NamedTuple):
    kind: Literal["number", "quoted", "name"]
    text: str
    phrase: str  # as the fact puts it: a number with its unit

    def is_in(self, text: str) -> bool:
        if self.kind == "number":
            whole, dot, rest = self.text.replace(",", "").partition(".")
            digits = "[_,]?".join(whole) + re.escape(dot + rest)
            fraction = "" if dot else r"|\.0*+[1-9]\d*+(?!\.\d)"
            return bool(re.search(rf"(?<![\d_])(?<!\d\.){digits}(?!_?\d{fraction})", text))
        pieces = re.findall(r"\w+|[^\s'\"]", self.text.removesuffix("()"))
        start, end = (r"\b" * bool(re.match(r"\w", pieces[at])) for at in (0, -1))
        pattern = start + r"""[\s'"]*+""".join(map(re.escape, pieces)) + end
        return bool(re.search(pattern, text, re.IGNORECASE))


def stated(claim: str, path: str) -> list[Value]:
    """The values in a claim, apart from the name of the file that it cites."""
    found: dict[str, Value] = {}
    for match in _VALUE.finditer(claim):
        text = match[match.lastgroup or 0].strip()
        if not re.search(r"\w", text) or f"/{path}".endswith(f"/{text}"):
            continue
        if match["number"] or re.fullmatch(r"\d+(?:\.\d+)*", text):
            has_unit = match["number"] and match[0].split()[-1] not in _NOT_UNITS
            found.setdefault(text, Value("number", text, match[0] if has_unit else text))
        elif not match["name"]:
            found.setdefault(text, Value("quoted", text, text))
        elif _IDENTIFIER.search(text):
            found.setdefault(text, Value("name", text, text))
    return list(found.values())


def lines_holding(claim: str, values: list[Value], text: Text) -> list[int]:
    """For each value, the lines that hold it and have the most in common with the claim.

    Of the many lines with a 3 in them, "retried 3 times" rests on `MAX_RETRIES = 3`.
    """
    stems, code = _stems(claim), text.code
    holders = [{n for n, line in enumerate(code, 1) if value.is_in(line)} for value in values]
    score = {
        n: sum(n in lines for lines in holders) + len(stems & _stems(code[n - 1][:_LONGEST_LINE]))
        for n in set().union(*holders)
    }
    chosen: set[int] = set()
    for lines in filter(None, holders):
        best = max(score[n] for n in lines)
        chosen |= {n for n in lines if score[n] == best}
    return sorted(chosen) if len(chosen) <= _MOST_LINES else []


def _stems(text: str) -> set[str]:
    return {part.lower().removesuffix("s")[:4] for part in _PARTS.findall(text)} - {"the", "and"}
