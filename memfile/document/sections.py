"""A memory file's header and sections, and the rules, facts, proposals and notes in them."""

import re
from collections.abc import Iterator

from memfile.document import entries, fields
from memfile.document.blocks import Block, heading_of
from memfile.document.model import (
    CLAIMS,
    NOTE_PARTS,
    SECTION_FIELDS,
    Document,
    Entry,
    Heading,
    Section,
)

_HEADER = re.compile(r"memory\s*(?:[:：·|—–]|-\s|$)\s*", re.IGNORECASE)
_NOTES_HEADER = r"(?i)run[\s_-]?notes\s*(?:[:：·|—–]|-\s|(?=\()|$)\s*"
# A run of symbols from beyond ASCII, which may be a keycap; or a shortcode such as `:brain:`.
_EMOJI = r"[\d#*]\ufe0f?\u20e3|[\u2139\u2190-\u2bff\U0001f000-\U0001faff\ufe0f\u200d]|:[a-z_]+:"
_SECTIONS = {fields.normalise(section): section for section in Section}
del _SECTIONS["run notes"]  # opened by its header line, which has fields
_PARTS = {part.split()[0].lower().rstrip(",s"): part for part in NOTE_PARTS}


def read_sections(document: Document, lines: list[str]) -> None:
    """Fill in the document's header, headings and statements, as if it were a memory file."""
    _Reader(document, lines).read()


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
            elif block.kind in ("fence", "html", "tag") and not self._is_comment(block):
                self._stray(block)
            previous = block

    def _heading(self, block: Block, previous: Block | None) -> None:
        document = self.document
        level, title = heading_of(block, self.lines)
        title = _without_leading_emoji(title)
        name, bracket, remark = title.partition("(")
        is_header = title.startswith("MEMORY: ")
        section = None if is_header else self._section_named(name, level)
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
        elif block.end > block.line:  # a paragraph with a rule under it
            self._entries([block._replace(kind="paragraph", end=block.end - 1)])
        elif level == 2 and (document.header or document.headings):
            self._open(Heading(block.line, block.end, None))

    def _section_named(self, name: str, level: int) -> Section | None:
        plain = name if name.isascii() and ":" not in name else re.sub(_EMOJI, "", name)
        headings = self.document.headings
        # Among `##` sections, `# facts` is one of the template's guidance lines.
        if level == 1 and any(heading.section for heading in headings):
            is_guidance = self.lines[headings[0].line - 1].startswith("##")
            if is_guidance:
                return None
        return _SECTIONS.get(fields.normalise(plain))

    def _notes_label(self, title: str, previous: Block | None) -> re.Match[str] | None:
        """A guidance line may start with the same words, and must not swallow its section."""
        if title[:3].lower() != "run":
            return None
        opens = (
            fields.split(title, fields.NOTES_HEADER).fields
            or (previous and previous.kind == "break")
            or (title.startswith(Section.NOTES) and self.section not in SECTION_FIELDS)
        )
        return re.match(_NOTES_HEADER, title) if opens and not self.document.notes_header else None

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
        column = self.lines[block.line - 1].index(label[0].strip()) + start + 1
        header = entries.build([[(block.line, column, title[start:])]], names)
        header.kind = "header"
        return header

    def _entries(self, group: list[Block]) -> None:
        section, block = self.section, group[0]
        if section is Section.NOTES:
            names = fields.CLAIM if self.part == CLAIMS else ()
            for note in group:
                found = entries.read_entries(self.lines, [note], names, section, self.part)
                self.document.statements += found
        elif section in SECTION_FIELDS:
            for entry in entries.read_entries(self.lines, group, SECTION_FIELDS[section], section):
                if block.kind == "item" or entry.fields or entry.is_placeholder:
                    self.document.statements.append(entry)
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
        is_guidance = self.section is Section.NOT_STORED and block.kind in ("fence", "html", "tag")
        if below_top and self.section is not Section.NOTES and not is_guidance:
            self.document.stray.append(block)


def _without_leading_emoji(title: str) -> str:
    return title if title[:1].isalpha() else re.sub(rf"^(?:{_EMOJI}|\s)+", "", title)


def _groups(blocks: list[Block]) -> Iterator[list[Block]]:
    """Each block, together with what is nested under it if it is a list item."""
    group: list[Block] = []
    for block in blocks:
        if group and not _is_nested(block, group[0]):
            yield group
            group = []
        group.append(block)
    if group:
        yield group


def _is_nested(block: Block, outer: Block) -> bool:
    if outer.kind != "item" or block.kind == "heading":
        return False
    return block.depth > outer.depth if block.kind == "item" else block.depth >= outer.depth
