"""From text to a Document: which kind of file it is, and the entries in it."""

import io
from contextlib import suppress

from memfile.document.blocks import MAX_NESTING, TooDeepError, find_blocks
from memfile.document.entry_list import list_entries
from memfile.document.model import Document, Entry, Kind, Section
from memfile.document.sections import read_sections
from memfile.errors import ContentError
from memfile.hosts.table import is_instruction_name
from memfile.system.disk import Encoding, decode

MAX_LINE = 20_000
MAX_LINES = 20_000


def parse_bytes(data: bytes, name: str) -> Document:
    text, encoding = decode(data, name)
    return parse(text, name, encoding)


def parse_past(data: bytes, name: str) -> Document:
    """A version from history, where a bad encoding can no longer be mended."""
    with suppress(ContentError):
        return parse_bytes(data, name)
    with suppress(ContentError):
        return parse(data.decode(errors="replace"), name)
    return parse("", name)


def kind_of(data: bytes, name: str) -> Kind:
    """A file's kind. One that has the usual header is not parsed."""
    if data.startswith(b"# MEMORY: ") and b" budget: " in data.partition(b"\n")[0]:
        return Kind.MEMORY
    return parse_past(data, name).kind


def parse(text: str, name: str = "MEMORY.md", encoding: Encoding | None = None) -> Document:
    if text.count("\n") + text.count("\r") - text.count("\r\n") > MAX_LINES:
        raise ContentError(f"{name} is longer than the limit of {MAX_LINES:,} lines.")
    document = Document(name, io.StringIO(text, newline="").readlines(), encoding or Encoding())
    # Text pasted from a web page has no-break spaces, which markdown takes for letters.
    lines = [line.rstrip("\r\n").replace("\u00a0", " ") for line in document.lines]
    if lines and len(longest := max(lines, key=len)) > MAX_LINE:
        number = lines.index(longest) + 1
        raise ContentError(f"{name}:{number} is longer than the limit of {MAX_LINE:,} characters.")
    # Markdown would read conflict markers and front matter as headings and quotes.
    markers = _conflict_markers(lines) if "<<<<<<<" in text or ">>>>>>>" in text else []
    for number in (*markers, *_front_matter(lines)):
        lines[number - 1] = ""
    document.conflict_markers = markers
    try:
        _read(document, lines)
    except TooDeepError:
        raise ContentError(f"{name} nests deeper than the limit of {MAX_NESTING} levels.") from None
    return document


def _read(document: Document, lines: list[str]) -> None:
    document.blocks = find_blocks(lines)
    read_sections(document, lines)
    document.kind = _kind_of(document)
    if document.kind is Kind.FREE_FORM:
        _read_free_form(document, lines)
    else:
        document.entries = list_entries(document, lines)


def _conflict_markers(lines: list[str]) -> list[int]:
    found, inside = [], False
    for number, line in enumerate(lines, start=1):
        marker = line.partition(" ")[0]
        if len(marker) < 7 or marker != marker[0] * len(marker):
            continue
        if marker[0] in "<>" or (inside and marker[0] in "=|"):
            found.append(number)
            inside = marker[0] != ">"
    return found


def _front_matter(lines: list[str]) -> range:
    if len(lines) < 3 or lines[0].rstrip() not in ("---", "+++"):
        return range(0)
    ends = (n for n, line in enumerate(lines[1:], start=2) if line.rstrip() == lines[0].rstrip())
    end = next(ends, 0)
    has_section = any(line.startswith("## ") for line in lines[:end])
    return range(0) if has_section or lines[1].upper().startswith("# RUN") else range(1, end + 1)


def _kind_of(document: Document) -> Kind:
    has_header = document.header and document.header.fields
    if has_header or any(len(entry.fields) > 1 for entry in _outside_notes(document)):
        return Kind.MEMORY
    notes = document.notes_header
    if is_instruction_name(document.name):  # headings such as `## Rules` are common there
        return Kind.NOTES if notes and notes.fields else Kind.FREE_FORM
    if _has_memory_sections(document):
        return Kind.MEMORY
    if notes and (notes.fields or Section.NOTES in document.line(notes.line)):
        return Kind.NOTES
    return Kind.FREE_FORM


def _outside_notes(document: Document) -> list[Entry]:
    return [entry for entry in document.statements if entry.section is not Section.NOTES]


def _has_memory_sections(document: Document) -> bool:
    """Whether the headings alone show a memory file, which has lost its header."""
    headings = [h for h in document.headings if h.section not in (None, Section.NOTES)]
    sections = {heading.section for heading in headings}
    in_capitals = {h.section for h in headings if str(h.section) in document.line(h.line)}
    if Section.FACTS in in_capitals or len(in_capitals) > 1:
        return True
    if document.header and Section.FACTS in sections:
        return True
    is_named = document.name.rpartition("/")[2] == "MEMORY.md"
    return is_named and (len(sections) > 1 or Section.RULES in in_capitals)


def _read_free_form(document: Document, lines: list[str]) -> None:
    """An ordinary file has no header and no sections, whatever its headings are called."""
    document.header = document.notes_header = None
    document.notes_lines = range(0)
    document.headings, document.stray, document.statements = [], [], []
    document.entries = list_entries(document, lines)
    document.statements = [e for e in document.entries if e.kind in ("item", "paragraph")]
    # In a fence, a conflict marker is an example.
    document.conflict_markers = [
        number
        for number in document.conflict_markers
        if not ((entry := document.entry_at(number)) and entry.kind == "fence")
    ]
