"""Differences between texts, for a terminal."""

import difflib
from collections.abc import Iterator

from memfile.display import mask, safe
from memfile.report.terminal import Part, say

_COLOURS = {"-": "red", "+": "green", "@": "cyan"}


def print_diff(name: str, old: str, new: str) -> None:
    before, after = mask(old).splitlines(), mask(new).splitlines()
    for line in difflib.unified_diff(before, after, name, name, n=1, lineterm=""):
        say((line, _COLOURS.get(line[:1], "")))


def word_diff(old: str, new: str) -> Iterator[Part]:
    """One line with [-removed-] and {+added+} words, which reads without colour too."""
    before, after = safe(old).split(), safe(new).split()
    matcher = difflib.SequenceMatcher(None, before, after)
    for at, (tag, i, j, k, m) in enumerate(matcher.get_opcodes()):
        yield " " if at else ""
        if tag == "equal":
            yield " ".join(before[i:j])
            continue
        if i < j:
            yield f"[-{' '.join(before[i:j])}-]", "red"
        if k < m:
            yield f"{{+{' '.join(after[k:m])}+}}", "bold green"
