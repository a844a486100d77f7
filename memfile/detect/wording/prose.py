"""Match patterns against the prose of an entry, so that a word in its code fires nothing."""

import re
from collections.abc import Iterable
from functools import lru_cache

from memfile.detect import Hit
from memfile.detect.matcher import Pattern, index
from memfile.detect.words import straighten

# Pieces for patterns.
CODE = "``"  # what a code span, quotation, URL or path reads as
OPENING = r"(?:^[^\w`❌]*+|(?<=[:✅]\s)|(?<=[`\]]\s[-—–]\s))"  # of a sentence, or after its label
START = r"(?:^\s*+|(?<=\()|(?<=[:;\]—–✅]\s)|(?<=\s-\s))"  # where a clause may begin
END = r"(?=\s*+(?:$|[.,;!()—–·-]))"  # where one may end
GAP = r"(?:[^\s;]{1,80}+ ){0,12}?"  # a few words of the same clause
NUMBER = r"\d[\w.,]{0,20}"
CONDITION = (
    r"\b(?:if|when|whenever|unless|once|until|whether|after|before|by the time"
    r"|ensure|must|should)\b"
)
# Words that make what follows a general rule or a definition, not a report.
GENERAL = (
    rf"{CONDITION}|\b(?:never|always|don't|do not|sure|verify|check|keep|only|e\.g|needs?"
    rf"|requires?)\b|^{CODE}\s*+[-:—–]"
)


# Emphasis, or a literal: a code span, a quotation, a URL, a path or a dotted name.
_MARKUP = (
    r'(?a)\*+|(``.{1,200}?``|`[^`]++`|"[^"]{1,200}+"|https?://[^\s)>]+'
    r"|(?<![\w-])(?!v?\d|e\.g\b|i\.e\b)[\w-]++(?:[./@][\w-]++)++)"
)


@lru_cache(maxsize=256)
def prose_of(text: str) -> str:
    """The text without emphasis, with `CODE` for each literal and `_` for a hyphen in a word."""
    plain = re.sub(_MARKUP, lambda match: CODE if match[1] else "", straighten(text))
    return re.sub(r"-(?<=\w-)(?=\w)", "_", plain)


def _offsets(text: str) -> list[int]:
    """Where each character of a text's prose stands in the text."""
    offsets: list[int] = []
    done = 0
    for match in re.finditer(_MARKUP, straighten(text)):
        offsets += range(done, match.start())
        done = match.end()
        if match[1]:
            offsets += [match.start(), done - 1]
    return [*offsets, *range(done, len(text))]


def first_hit(patterns: Iterable[Pattern], text: str) -> Hit | None:
    """Where the first pattern that applies matches."""
    prose = index(prose_of(text))
    for pattern in patterns:
        if not pattern.may_match(prose.lower, prose.words):
            continue
        for offset, match in pattern.matches(prose.text):
            first = offset + match.end() - len(match[0].lstrip())
            last = offset + match.start() + len(match[0].rstrip()) - 1
            offsets = _offsets(text)
            return Hit(offsets[first], offsets[last] + 1, pattern.what)
    return None
