"""What a fact's source says today, gathered to be shown beside the fact."""

import re
from heapq import nlargest
from typing import Any, NamedTuple

from memfile.display import shorten
from memfile.document import Document, Entry
from memfile.report.terminal import Line
from memfile.sources import Drift, State

NumberedLine = tuple[int, str]

_LINE_WIDTH = 160  # characters
_SIGNS = {"-": "red", "+": "green"}
_COLOURS = {State.UNCHANGED: "green", State.MISSING: "red", State.UNKNOWN: "dim"}


class CitedFile(NamedTuple):
    path: str
    lines: tuple[int, int] | None


class SourceCheck(NamedTuple):
    source: str  # as the fact gives it
    state: State
    message: str  # what changed, what is gone, or why that is unknown
    mismatch: str | None  # a value that the fact states and the cited lines lack
    diff: tuple[str, ...]
    lines: list[NumberedLine]
    files: list[CitedFile]
    claim: str

    @property
    def problem(self) -> str | None:
        """Why a person should compare the fact with its source."""
        if self.state in (State.CHANGED, State.MISSING):
            return self.message
        return self.mismatch

    @property
    def remark(self) -> str:
        return self.problem or self.message

    def excerpt(self, most: int) -> list[NumberedLine]:
        """The `most` lines that have most in common with the fact, in their order."""
        wanted = _words(self.claim)
        return sorted(nlargest(most, self.lines, key=lambda line: len(wanted & _words(line[1]))))

    def as_json(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "state": self.state,
            "message": self.message or None,
            "mismatch": self.mismatch,
            "files": [file.path for file in self.files],
            "lines": [{"line": number, "text": text} for number, text in self.lines],
        }


def check_source(drift: Drift, document: Document, fact: Entry) -> SourceCheck | None:
    """None if the fact cites no file."""
    found, lines = drift.check(document, fact), []
    if found.state is State.UNCHECKED:
        return None
    for number, text in drift.cited(document, fact):
        lines.append((number, shorten(text.expandtabs(4), _LINE_WIDTH)))
    present = [cited for cited in drift.citations(document, fact) if cited.data is not None]
    files = [CitedFile(cited.path, cited.place.lines) for cited in present]
    if len(files) == 1 and lines:  # they may have moved, or be named by a symbol
        files = [files[0]._replace(lines=(lines[0][0], lines[-1][0]))]
    return SourceCheck(
        source=fact.get("source"),
        state=found.state,
        message=found.message,
        mismatch=found.message if found.mismatch else drift.doubt(document, fact),
        diff=found.diff,
        lines=lines,
        files=files,
        claim=fact.text,
    )


def source_heading(check: SourceCheck) -> Line:
    words, colour = check.remark, _COLOURS.get(check.state, "yellow")
    if check.mismatch:
        colour = "yellow"
    elif check.state is State.UNCHANGED:
        words = "unchanged since it was confirmed"
    return [(check.source, "bold"), "  ", (words, colour)]


def source_lines(check: SourceCheck, most: int) -> list[Line]:
    """How the cited lines changed, or else the lines themselves."""
    if check.diff and check.mismatch != check.message:
        return [[(line, _SIGNS[line[0]])] for line in check.diff]
    shown = check.excerpt(most)
    lines: list[Line] = [[(f"{number:>4} | ", "blue"), text] for number, text in shown]
    if len(shown) < len(check.lines):
        lines.append([(f"     | and {len(check.lines) - len(shown)} more", "dim")])
    return lines


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))
