"""The stretches of a file that make claims about the repository as it is."""

import hashlib
import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from memfile.document import Document, Entry, Kind, Section, Spot
from memfile.drift.citations import IMPORTED
from memfile.drift.stale import wording

_CODE_SPAN = re.compile(r"(?<!`)(`++)([^`]++)\1")
_LINE = re.compile(r"[^\r\n]+")
_SHELLS = ("sh", "bash", "zsh", "fish", "shell", "console", "powershell")
_NEAR = 200  # characters


class Passage:
    """`text` is the file's own text from the start of the line `line`, with all else blanked."""

    def __init__(self, document: str, entry: Entry, line: int, text: str, is_code: bool) -> None:
        self.document = document
        self.folder = posixpath.dirname(document)
        self.entry = entry
        self.line = line
        self.text = text
        self.is_code = is_code

    @cached_property
    def digest(self) -> str:
        return hashlib.blake2b(ascii((self.text, self.is_code)).encode(), digest_size=8).hexdigest()

    @property
    def language(self) -> str:
        """What a block of code says that it is written in."""
        fence = re.match(r"\s*+(?:`{3,}|~{3,}) *(\w*)", self.text)
        return fence[1].lower() if fence else ""

    @property
    def is_shell(self) -> bool:
        return self.language in _SHELLS

    def spot(self, start: int, end: int) -> Spot:
        """Where `text[start:end]` is in the file."""
        column = start - self.text.rfind("\n", 0, start)
        return Spot(self.line + self.text.count("\n", 0, start), column, column + end - start)

    @cached_property
    def code(self) -> list[tuple[int, str]]:
        """Each code span, or each line of a block of code, with where it starts."""
        if self.is_code:
            return [(line.start(), line[0]) for line in _LINE.finditer(self.text)]
        return [
            (line.start(), line[0])
            for span in _CODE_SPAN.finditer(self.text)
            for line in _LINE.finditer(self.text, *span.span(2))
        ]

    @cached_property
    def _in_code(self) -> bytearray:
        flags = bytearray(len(self.text))
        for start, code in self.code:
            flags[start : start + len(code)] = b"\1" * len(code)
        return flags

    def is_in_code(self, position: int) -> bool:
        return bool(self._in_code[position])

    def before(self, position: int) -> str:
        """What comes shortly before a position: in code, on the same line."""
        text = self.text[max(position - _NEAR, 0) : position]
        return text.rpartition("\n")[2] if self.is_code else text

    def after(self, position: int) -> str:
        text = self.text[position : position + _NEAR]
        return text.partition("\n")[0] if self.is_code else text


def passages(document: Document, entries: Sequence[Entry]) -> Iterator[Passage]:
    """The text of these entries, without their fields, leaving out records of the past."""
    if document.kind is Kind.FREE_FORM and wording.is_log_file(document.name):
        return
    past = _records_of_the_past(document) if document.kind is Kind.FREE_FORM else set()
    for entry in entries:
        is_comment = entry.kind == "html" and entry.text.lstrip().startswith("<!--")
        if entry.section is Section.NOTES or entry.kind == "markup" or is_comment:
            continue
        if entry not in past:
            text = _before_fields(document, entry)
            yield Passage(document.name, entry, entry.line, text, entry.kind == "fence")


def source_passage(document: Document, entry: Entry, cited: Sequence[str]) -> Passage | None:
    """What a fact's source names besides the files that it cites: a command, say."""
    source = entry.get("source")
    if not source or source.lower().startswith(IMPORTED):
        return None
    spot = entry.spot_of("source")
    text = document.line(spot.line)[spot.column - 1 : spot.end - 1]
    for written in cited:
        text = text.replace(written, " " * len(written))
    if not text.strip():
        return None
    return Passage(document.name, entry, spot.line, " " * (spot.column - 1) + text, True)


def _before_fields(document: Document, entry: Entry) -> str:
    lines = document.lines_of(entry)
    if entry.fields:
        first = entry.spot(min(field.start for field in entry.fields.values()))
        lines = lines[: first.line - entry.line + 1]
        lines[-1] = lines[-1][: first.column - 1]
    return "\n".join(lines)


def _records_of_the_past(document: Document) -> set[Entry]:
    """The entries of a changelog, and the dated items with all that is nested under them."""
    found = set()
    record = None
    for entry in document.entries:
        if record and entry.depth <= record.depth - (entry.kind != "item"):
            record = None
        if record is None and wording.is_record(entry.text):
            found.add(entry)
            record = entry if entry.kind == "item" else None
        if record or any(map(wording.is_log_heading, (*entry.heading, entry.title))):
            found.add(entry)
    return found
