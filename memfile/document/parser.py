"""From text to a Document: the header, the sections and the entries in them."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress

from memfile.document import entries, fields
from memfile.document.blocks import MAX_NESTING, Block, TooDeepError, find_blocks
from memfile.document.model import (
    CLAIMS,
    NOTE_PARTS,
    SECTION_FIELDS,
    Document,
    Entry,
    Heading,
    Kind,
    Section,
)
from memfile.errors import MemfileError
from memfile.system.disk import Encoding, decode

MAX_LINE = 20_000

_HEADER = re.compile(r"memory\s*(?:[:：·|—–]|-\s|$)\s*", re.IGNORECASE)
_NOTES_HEADER = re.compile(r"run[\s_-]?notes\s*(?:[:：·|—–]|-\s|(?=\()|$)\s*", re.IGNORECASE)
_SECTIONS = {fields.normalise(section): section for section in Section}
del _SECTIONS["run notes"]  # opened by its header line, which has fields
_PARTS = {part.split()[0].lower().rstrip(",s"): part for part in NOTE_PARTS}


def parse_bytes(data: bytes, name: str) -> Document:
    text, encoding = decode(data, name)
    return parse(text, name, encoding)


def parse_past(data: bytes, name: str) -> Document:
    """A version from history, where a bad encoding can no longer be mended."""
    with suppress(MemfileError):
        return parse_bytes(data, name)
    with suppress(MemfileError):
        return parse(data.decode(errors="replace"), name)
    return parse("", name)


def parse(text: str, name: str = "MEMORY.md", encoding: Encoding | None = None) -> Document:
    document = Document(name, io.StringIO(text, newline="").readlines(), encoding or Encoding())
    # Text pasted from a web page has no-break spaces, which markdown takes for letters.
    lines = [line.rstrip("\r\n").replace("\u00a0", " ") for line in document.lines]
    if lines and len(longest := max(lines, key=len)) > MAX_LINE:
        number = lines.index(longest) + 1
        raise MemfileError(f"{name}:{number} is longer than the limit of {MAX_LINE:,} characters.")
    # Markdown would read conflict markers and front matter as headings and quotes.
    markers = _conflict_markers(lines) if "<<<<<<<" in text or ">>>>>>>" in text else []
    for number in (*markers, *_front_matter(lines)):
        lines[number - 1] = ""
    try:
        document.blocks = find_blocks(lines)
    except TooDeepError:
        raise MemfileError(f"{name} nests deeper than the limit of {MAX_NESTING} levels.") from None

    _Reader(document, lines).read()
    document.kind = _kind_of(document)
    if document.kind is Kind.FREE_FORM:
        _read_free_form(document, lines)
        fences = [range(b.line, b.end + 1) for b in document.blocks if b.kind == "fence"]
        fenced = {number for fence in fences for number in fence}
        markers = [number for number in markers if number not in fenced]
    document.conflict_markers = markers
    return document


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


class _Reader:
    """Walks the blocks once, keeping track of the section that it is in."""

    def __init__(self, document: Document, lines: list[str]) -> None:
        self.document = document
        self.lines = lines
        self.section: Section | None = None
        self.part = ""

    def read(self) -> None:
        previous: Block | None = None
        for group in _groups(self.document.blocks):
            block = group[0]
            if block.kind == "heading":
                self._heading(block, previous)
            elif block.kind in ("item", "paragraph"):
                self._entries(group)
            elif block.kind in ("fence", "html") and not self._is_comment(block):
                self._stray(block)
            previous = block

    def _heading(self, block: Block, previous: Block | None) -> None:
        document, line = self.document, self.lines[block.line - 1]
        hashes = len(line.lstrip()) - len(line.lstrip().lstrip("#"))
        title = line.strip().strip("#").strip()
        level = hashes or (1 if "=" in self.lines[block.end - 1] else 2)
        name, bracket, remark = title.partition("(")
        section = _SECTIONS.get(fields.normalise(name))
        if section and level == 1 and any(h.section for h in document.headings):
            # Among `##` sections, `# facts` is one of the template's guidance lines.
            section = None if self.lines[document.headings[0].line - 1][:2] == "##" else section

        if section:
            self._open(Heading(block.line, block.end, section, remark=bracket + remark))
        elif level <= 2 and (label := self._notes_label(title, previous)):
            document.notes_header = self._header(block, title, label, fields.NOTES_HEADER)
            start = previous.line if previous and previous.kind == "break" else block.line
            document.notes_lines = range(start, len(self.lines) + 1)
            self._open(Heading(block.line, block.end, Section.NOTES))
        elif not document.headings and (label := _HEADER.match(title)) and self._lacks_header():
            document.header = self._header(block, title, label, fields.HEADER)
        elif self.section is Section.NOTES and level > 1:
            first_word = fields.normalise(name).partition(" ")[0].rstrip("s")
            part = _PARTS.get(first_word, title if level == 2 else self.part)
            self._open(Heading(block.line, block.end, Section.NOTES, part, bracket + remark))
        elif not hashes:  # a paragraph with a rule under it
            self._entries([block._replace(kind="paragraph", end=block.end - 1)])
        elif level == 2 and (document.header or document.headings):
            self._open(Heading(block.line, block.end, None))

    def _notes_label(self, title: str, previous: Block | None) -> re.Match[str] | None:
        """A guidance line may start with the same words, and must not swallow its section."""
        opens = (
            fields.split(title, fields.NOTES_HEADER).fields
            or (previous and previous.kind == "break")
            or (title.startswith(Section.NOTES) and self.section not in SECTION_FIELDS)
        )
        return _NOTES_HEADER.match(title) if opens and not self.document.notes_header else None

    def _lacks_header(self) -> bool:
        return not (self.document.header and self.document.header.fields)  # `# Memory` is a title

    def _open(self, heading: Heading) -> None:
        notes = self.document.notes_lines
        if self.section is Section.NOTES and heading.section is not Section.NOTES:
            self.document.notes_lines = range(notes.start, heading.line)
        self.document.headings.append(heading)
        self.section, self.part = heading.section, heading.part

    def _header(
        self, block: Block, title: str, label: re.Match[str], names: tuple[str, ...]
    ) -> Entry:
        start = label.end()
        if fields.starts_with_field(title[start:], names):  # no name: keep the separator
            start = len(label[0].rstrip()) - 1
        column = self.lines[block.line - 1].index(title) + start + 1
        return entries.build([[(block.line, column, title[start:])]], names)

    def _entries(self, group: list[Block]) -> None:
        section, block = self.section, group[0]
        if section is Section.NOTES:
            names = fields.CLAIM if self.part == CLAIMS else ()
            for note in group:
                found = entries.read_entries(self.lines, [note], names, section, self.part)
                self.document.entries += found
        elif section in SECTION_FIELDS:
            for entry in entries.read_entries(self.lines, group, SECTION_FIELDS[section], section):
                if block.kind == "item" or entry.fields or entry.is_placeholder:
                    self.document.entries.append(entry)
                else:
                    self._stray(Block("paragraph", entry.line, entry.end))
        elif section is None or self._has_fields(block):
            self._stray(block)

    def _has_fields(self, block: Block) -> bool:
        return len(fields.split(self.lines[block.line - 1], fields.FACT + fields.RULE).fields) > 1

    def _is_comment(self, block: Block) -> bool:
        first, last = self.lines[block.line - 1], self.lines[block.end - 1]
        return first.lstrip().startswith("<!--") and last.rstrip().endswith("-->")

    def _stray(self, block: Block) -> None:
        below_top = self.document.header or self.document.headings
        is_guidance = self.section is Section.NOT_STORED and block.kind in ("fence", "html")
        if below_top and self.section is not Section.NOTES and not is_guidance:
            self.document.stray.append(block)


def _groups(blocks: list[Block]) -> Iterator[list[Block]]:
    """Each block, together with what is nested under it if it is a list item."""
    group: list[Block] = []
    for block in blocks:
        deeper = bool(group) and block.depth >= group[0].depth + (block.kind == "item")
        if not (deeper and group[0].kind == "item" and block.kind != "heading"):
            if group:
                yield group
            group = []
        group.append(block)
    if group:
        yield group


def _kind_of(document: Document) -> Kind:
    sections = {h.section for h in document.headings} - {None, Section.NOTES}
    rules, facts = document.heading(Section.RULES), document.heading(Section.FACTS)
    is_named = document.name.rpartition("/")[2] == "MEMORY.md"
    # One heading such as `## Rules` is common in ordinary files, and proves nothing alone.
    if (
        (document.header and document.header.fields)
        or len(sections) > 1
        or (facts and (document.header or Section.FACTS in document.line(facts.line)))
        or (rules and is_named and Section.RULES in document.line(rules.line))
        or any(len(e.fields) > 1 for e in document.entries if e.section in sections)
    ):
        return Kind.MEMORY
    notes = document.notes_header
    if notes and (notes.fields or Section.NOTES in document.line(notes.line)):
        return Kind.NOTES
    return Kind.FREE_FORM


def _read_free_form(document: Document, lines: list[str]) -> None:
    """In an ordinary file, each list item and each paragraph is an entry of no section."""
    document.header = document.notes_header = None
    document.notes_lines, document.headings, document.stray = range(0), [], []
    document.entries = [
        entry
        for block in document.blocks
        if block.kind in ("item", "paragraph") and lines[block.line - 1].lstrip()[:1] != "|"
        for entry in entries.read_entries(lines, [block], (), None)
    ]
