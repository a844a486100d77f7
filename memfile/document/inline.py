"""Code, comments and imports in any piece of markdown, found without loading markdown-it."""

import re
from collections.abc import Iterator
from functools import lru_cache

from memfile.detect import Hit
from memfile.detect.safety import hidden_text

_FENCE = r"(?m)^[ \t>]*+(?:(?:[-*+]|\d+[.)]) +)?(`{3,}+(?=[^`\n]*+$)|~{3,}+)(.*)"
# A run of backticks, or the end of a block, which no code span crosses.
_TICKS = r"`+|\n(?=[ \t]*+(?:\r?\n|[-*+#]|\d+[.)]|<!--))"
# An HTML comment, or a link definition that leads nowhere: `[//]: # (a remark)`.
_COMMENT = r"(?ms)<!--(.*?)(?:-->|\Z)|^ {0,3}\[[^\]\n]{0,20}\]: *(?:#|<>) +[(\"']([^\n]*)"


def comments(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and content of each comment outside code."""
    if "<!--" not in text and "]: " not in text:
        return
    for match in re.finditer(_COMMENT, blank_code(text)):
        start, end = match.span(match.lastindex or 0)
        yield match.start(), match.end(), text[start:end].strip()


def imports(text: str) -> list[Hit]:
    """Each bare `@path` outside code."""
    if "@" not in text or not any(hidden_text.imports_in_prose(text)):
        return []
    return list(hidden_text.imports_in_prose(blank_code(text)))


def fenced_lines(text: str) -> set[int]:
    """The lines, from 1, of the code fences."""
    lines: set[int] = set()
    line, done = 1, 0
    for start, end in _fences(text):
        first = line + text.count("\n", done, start)
        line = first + text.count("\n", start, end)
        lines.update(range(first, line + 1))
        done = end
    return lines


@lru_cache(maxsize=1)
def blank_code(text: str) -> str:
    """`text` at the same offsets, with a `_` for each character of a code fence or span."""
    if "```" in text or "~~~" in text:
        text = _blank(text, _fences(text))
    if "`" in text:
        return _blank(text, _spans(text))
    return text


def _fences(text: str) -> list[tuple[int, int]]:
    fences = []
    opening = None
    for match in re.finditer(_FENCE, text):
        if not opening:
            opening = match
        elif match[1].startswith(opening[1]) and not match[2].strip():
            fences.append((opening.start(), match.end()))
            opening = None
    if opening:
        return [*fences, (opening.start(), len(text))]
    return fences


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


_KEPT = (
    r"`+[^`]*`+|\]\([^()\s]*\)|\S*://\S*"
    # Emphasis that was meant.
    r"|(?<![^\s(\"'])(?P<mark>\*{1,3}|_)(?=[^\W_]|`)(?:[^*]*?[^\s/*_])(?P=mark)(?=[.,:;!?)\"']*(?:\s|$))"
)
_WORD = rf"{_KEPT}|(?P<word>[^\s`]+)"
_PUNCTUATED = r"([(\"']*)(.*?)((?:(?<!\()\)|[.,:;!?\"'])*)"
# An asterisk, or underscores that do not stand between two letters or digits.
_MARKUP = r"\*|(?<!\w)_|_(?!\w)"


def in_backticks(text: str) -> str:
    """`text`, with backticks around each word that a formatter would take for markup.

    Prettier reads `__init__.py` as bold and two globs as emphasis, and markdownlint removes the
    space before `_private`. In backticks they are left alone, and an entry's id is the same.
    """
    return re.sub(_WORD, _protected, text)


def _protected(found: re.Match[str]) -> str:
    word = found["word"]
    parts = re.fullmatch(_PUNCTUATED, word or "")
    if not (word and parts and word.strip("*_") and re.search(_MARKUP, parts[2])):
        return found[0]
    if "](" in word or "\\" in word:  # a link, or markup that is escaped already
        return word
    before, name, after = parts.groups()
    if name.count("(") > name.count(")") and after.startswith(")"):
        name, after = name + ")", after[1:]
    return f"{before}`{name}`{after}"
