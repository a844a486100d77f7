"""From a block's lines to entries: joining wrapped lines and nested bullets."""

import re
from collections.abc import Iterator

from memfile.document import fields
from memfile.document.blocks import Block
from memfile.document.fields import Field, Parts
from memfile.document.model import Anchor, Entry, EntryKind, Section

_BULLET = r"\s*(?:(?:[-*+–—]|\d{1,9}[.)])(?:\s+|$)|[•◦▪‣]\s*)?"

# A line's number, the column where its text starts, and that text.
Row = tuple[int, int, str]


def row(lines: list[str], number: int, bulleted: bool = True) -> Row:
    line = lines[number - 1]
    if bulleted and line[:2] == "- " and line[2:3].isalnum():  # nearly every entry
        return number, 3, line[2:].rstrip()
    bullet = re.match(_BULLET, line) if bulleted or line.lstrip()[:1] in "•◦▪‣" else None
    start = bullet.end() if bullet else len(line) - len(line.lstrip())
    return number, start + 1, line[start:].rstrip()


def read_entries(
    lines: list[str],
    blocks: list[Block],
    names: tuple[str, ...],
    section: Section | None,
    part: str = "",
) -> Iterator[Entry]:
    """The entries in a block and the blocks nested under it.

    A nested bullet is a field if it starts with one, an entry if it has fields of its own,
    and otherwise a detail that belongs to its parent's text.
    """
    if len(blocks) == 1 and blocks[0].line == blocks[0].end:  # nearly every entry
        number, column, text = row(lines, blocks[0].line)
        parts = fields.split(text, names)
        yield Entry(text, parts, [Anchor(0, number, column)], names, section, part)
        return
    pieces: list[list[Row]] = []
    for piece in _pieces(lines, blocks, names):
        if pieces and fields.starts_with_field(piece[0][2], names):
            pieces[-1] += piece
            continue
        if pieces and _split(piece, names).fields:
            yield build(pieces, names, section, part)
            pieces = []
        pieces.append(piece)
    if pieces:
        yield build(pieces, names, section, part)


def _pieces(lines: list[str], blocks: list[Block], names: tuple[str, ...]) -> Iterator[list[Row]]:
    for block in blocks:
        piece = [row(lines, block.line)]
        seen: set[str] = set()
        for number in range(block.line + 1, block.end + 1):
            seen.update(_split(piece[-1:], names).fields)
            next_row = row(lines, number, bulleted=False)
            # Markdown joins unbulleted lines, but a field that comes again marks a new entry.
            if names != fields.CLAIM and seen & _split([next_row], names).fields.keys():
                yield piece
                piece, seen = [], set()
            piece.append(next_row)
        yield piece


def _split(piece: list[Row], names: tuple[str, ...]) -> Parts:
    return fields.split("\n".join([text for _, _, text in piece]), names)


def build(
    pieces: list[list[Row]], names: tuple[str, ...], section: Section | None = None, part: str = ""
) -> Entry:
    anchors, texts, offset = [], [], 0
    parts = _split(pieces[0], names)
    for piece in pieces:
        if offset:
            parts = _with_detail(parts, _split(piece, names), offset)
        for number, column, text in piece:
            anchors.append(Anchor(offset, number, column))
            texts.append(text)
            offset += len(text) + 1
    return Entry(" ".join(texts), parts, anchors, names, section, part)


def prose(lines: list[str], kind: EntryKind, first: int, last: int) -> Entry:
    """An item or a paragraph with no fields."""
    wrapped = [row(lines, number, bulleted=False) for number in range(first + 1, last + 1)]
    entry = build([[row(lines, first), *wrapped]], ())
    entry.kind = kind
    return entry


def verbatim(lines: list[str], kind: EntryKind, first: int, last: int) -> Entry:
    """An entry whose text is its lines."""
    anchors, offset = [], 0
    written = [line.rstrip() for line in lines[first - 1 : last]]
    for number, line in enumerate(written, start=first):
        anchors.append(Anchor(offset, number, 1))
        offset += len(line) + 1
    text = "\n".join(written)
    entry = Entry(text, Parts(text, {}, ()), anchors, ())
    entry.kind = kind
    return entry


def _with_detail(parent: Parts, detail: Parts, offset: int) -> Parts:
    moved = {n: Field(f.value, f.start + offset, f.end + offset) for n, f in detail.fields.items()}
    joint = " " if parent.text.endswith(":") else "; "
    return Parts(
        parent.text + joint + detail.text,
        {**moved, **parent.fields},
        (*parent.repeated, *detail.repeated, *(name for name in moved if name in parent.fields)),
    )
