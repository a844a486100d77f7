"""Differences between texts, for a terminal.

A `+` is always a part of its own: joined to a long number, it would be masked as a phone number.
"""

import difflib
import re
from collections.abc import Iterator

from memfile.display import mask, safe
from memfile.report.terminal import Part, say

_WORD_OR_CODE = r"(?:`[^`]+`|\S)+"
_COLOURS = {"-": "red", "+": "green", "@": "cyan"}


def print_diff(name: str, old: str, new: str) -> None:
    before, after = mask(old).splitlines(), mask(new).splitlines()
    for line in difflib.unified_diff(before, after, name, name, n=1, lineterm=""):
        colour = _COLOURS.get(line[:1], "")
        say((line[:1], colour), (line[1:], colour))


def changed_words(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Both texts, masked, as pairs of pieces that are equal or that replace each other."""
    before, after = (re.findall(_WORD_OR_CODE, safe(text)) for text in (old, new))
    opcodes = difflib.SequenceMatcher(None, before, after).get_opcodes()
    for _, old_start, old_end, new_start, new_end in opcodes:
        yield " ".join(before[old_start:old_end]), " ".join(after[new_start:new_end])


def word_diff(old: str, new: str) -> Iterator[Part]:
    """One line with [-removed-] and {+added+} words, which reads without colour too."""
    for at, (removed, added) in enumerate(changed_words(old, new)):
        if at:
            yield " "
        if removed == added:
            yield added
            continue
        if removed:
            yield from ((piece, "red") for piece in ("[-", removed, "-]"))
        if added:
            yield from ((piece, "bold green") for piece in ("{+", added, "+}"))
