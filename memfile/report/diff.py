"""Differences between texts, for a terminal.

A `+` is always a part of its own: joined to a long number, it would be masked as a phone number.
"""

import difflib
from collections.abc import Iterator

from memfile.display import mask, safe
from memfile.report.terminal import Part, say

_COLOURS = {"-": "red", "+": "green", "@": "cyan"}


def print_diff(name: str, old: str, new: str) -> None:
    before, after = mask(old).splitlines(), mask(new).splitlines()
    for line in difflib.unified_diff(before, after, name, name, n=1, lineterm=""):
        colour = _COLOURS.get(line[:1], "")
        say((line[:1], colour), (line[1:], colour))


def word_diff(old: str, new: str) -> Iterator[Part]:
    """One line with [-removed-] and {+added+} words, which reads without colour too."""
    before, after = safe(old).split(), safe(new).split()
    opcodes = difflib.SequenceMatcher(None, before, after).get_opcodes()
    for at, (tag, old_start, old_end, new_start, new_end) in enumerate(opcodes):
        removed = " ".join(before[old_start:old_end])
        added = " ".join(after[new_start:new_end])
        if at:
            yield " "
        if tag == "equal":
            yield removed
            continue
        if removed:
            yield from ((piece, "red") for piece in ("[-", removed, "-]"))
        if added:
            yield from ((piece, "bold green") for piece in ("{+", added, "+}"))
