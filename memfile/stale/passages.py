"""The stretches of a file that make claims about the repository as it is."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from memfile.document import Document, Entry, Kind, Section, Spot
from memfile.sources.citations import IMPORTED
from memfile.stale import wording

_CODE_SPAN = re.compile(r"(?<!`)(`++)([^`]++)\1")
_DIGIT = re.compile(r"\d")
_LINE = re.compile(r"[^\r\n]+")
_SHELLS = ("sh", "bash", "zsh", "fish", "shell", "console", "powershell")
_NEAR = 200  # characters


class Passage:
    """`text` is the file's own text from the start of the line `line`, with all else blanked."""

    def __init__(self, document: str, entry: Entry, line: int, text: str, is_code: bool) -> None:
        self.document = document
        self.folder = document.rpartition("/")[0]
        self.entry = entry
        self.line = line
        self.text = text
        self.is_code = is_code
        self.has_number = bool(_DIGIT.search(text))
        self.code = _code_in(text, is_code) if is_code or "`" in text else []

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

    def line_of(self, position: int) -> int:
        return self.line + self.text.count("\n", 0, position)

    def spot(self, start: int, end: int) -> Spot:
        """Where `text[start:end]` is in the file."""
        column = start - self.text.rfind("\n", 0, start)
        return Spot(self.line_of(start), column, column + end - start)

    @cached_property
    def _in_code(self) -> bytearray:
        flags = bytearray(len(self.text))
        for start, code in self.code:
            flags[start : start + len(code)] = b"\1" * len(code)
        return flags

    def is_in_code(self, position: int) -> bool:
        return bool(self.code and self._in_code[position])

    def before(self, position: int) -> str:
        """What comes shortly before a position: in code, on the same line."""
        text = self.text[max(position - _NEAR, 0) : position]
        return text.rpartition("\n")[2] if self.is_code else text

    def after(self, position: int) -> str:
        text = self.text[position : position + _NEAR]
        return text.partition("\n")[0] if self.is_code else text


def _code_in(text: str, is_code: bool) -> list[tuple[int, str]]:
    """Each code span, or each line of a block of code, with where it starts."""
    spans = [(0, len(text))] if is_code else [span.span(2) for span in _CODE_SPAN.finditer(text)]
    return [(line.start(), line[0]) for span in spans for line in _LINE.finditer(text, *span)]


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
    if not entry.fields:
        return "\n".join(document.lines_of(entry))
    start = min([field.start for field in entry.fields.values()])
    if entry.line == entry.end:  # nearly every fact
        return document.line(entry.line)[: entry.anchors[0].column - 1 + start]
    first = entry.spot(start)
    lines = document.lines_of(entry)[: first.line - entry.line + 1]
    return "\n".join([*lines[:-1], lines[-1][: first.column - 1]])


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
