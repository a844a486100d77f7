"""Detectors: pure functions from a piece of text to the spots in it that are suspect.

They know nothing of files, sections or severities; `memfile.lint` applies them.
"""

from typing import NamedTuple


class Hit(NamedTuple):
    """A suspect spot, `text[start:end]`, and a noun phrase for it, such as "a GitHub token"."""

    start: int
    end: int
    what: str
