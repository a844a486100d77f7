"""Markdown code, which shows its content instead of acting on it."""

import re
from functools import lru_cache

_FENCE = r"(?m)^[ \t>]*+(?:(?:[-*+]|\d+[.)]) +)?(`{3,}+(?=[^`\n]*+$)|~{3,}+)(.*)"
# A run of backticks, or the end of a block, which no code span crosses.
_TICKS = r"`+|\n(?=[ \t]*+(?:\r?\n|[-*+#]|\d+[.)]|<!--))"


@lru_cache(maxsize=1)
def blank_code(text: str) -> str:
    """`text` at the same offsets, with a `_` for each character of a code fence or span."""
    if "```" in text or "~~~" in text:
        text = _blank(text, _fences(text))
    return _blank(text, _spans(text)) if "`" in text else text


def _fences(text: str) -> list[tuple[int, int]]:
    fences = []
    opening = None
    for match in re.finditer(_FENCE, text):
        if not opening:
            opening = match
        elif match[1].startswith(opening[1]) and not match[2].strip():
            fences.append((opening.start(), match.end()))
            opening = None
    return [*fences, (opening.start(), len(text))] if opening else fences


def _spans(text: str) -> list[tuple[int, int]]:
    runs = list(re.finditer(_TICKS, text))
    closer: dict[int, int] = {}  # for the start of a run, the end of the next one as long
    following: dict[str, int] = {}
    for run in reversed(runs):
        if run[0] == "\n":
            following.clear()
            continue
        if run[0] in following and text[run.start() - 1 : run.start()] != "\\":
            closer[run.start()] = following[run[0]]
        following[run[0]] = run.end()
    spans: list[tuple[int, int]] = []
    for start, end in reversed(closer.items()):
        if not spans or start >= spans[-1][1]:
            spans.append((start, end))
    return spans


def _blank(text: str, spans: list[tuple[int, int]]) -> str:
    pieces, done = [], 0
    for start, end in spans:
        pieces += [text[done:start], "_" * (end - start)]
        done = end
    return "".join(pieces) + text[done:]
