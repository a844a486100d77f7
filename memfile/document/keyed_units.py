"""A document as keyed units, so that some of them can be compared or carried to another."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from memfile.document.fields import squeeze
from memfile.document.model import SECTION_FIELDS, Document, Entry, Section
from memfile.document.parser import parse
from memfile.document.revision import Removal, Revision

Key = tuple[str, str]

HEADER: Key = ("", "header")
FRAME: Key = ("", "frame")  # headings, guidance and any other text outside entries
NOTES: Key = ("", "notes")
_ON_DEMAND: Key = ("", "")  # the bare PROPOSED heading, which `propose` adds when it must


class Unit(NamedTuple):
    """Lines `line` to `end`. Units that say the same have the same `value`."""

    key: Key
    value: str
    line: int
    end: int


def key_of(entry: Entry) -> Key:
    return entry.section or "", entry.id


def units(document: Document) -> Iterator[Unit]:
    entries = {e.line: e for e in document.entries if e.section in SECTION_FIELDS}
    headings = {h.line: h for h in document.headings if h.section not in (None, Section.NOTES)}
    notes, done = document.notes_lines, 0
    for number, line in enumerate(document.lines, start=1):
        if number <= done:
            continue
        if entry := entries.get(number):
            unit = Unit(key_of(entry), entry.standard(), number, entry.end)
        elif number in notes:
            text = "\n".join(filter(None, (squeeze(document.line(n)) for n in notes)))
            unit = Unit(NOTES, text, number, notes[-1])
        elif document.header and number == document.header.line:
            unit = Unit(HEADER, document.standard_header or "", number, number)
        elif heading := headings.get(number):
            text = squeeze(f"## {heading.section} {heading.remark}")
            unit = Unit(_ON_DEMAND if text == "## PROPOSED" else FRAME, text, number, heading.end)
        elif line.strip():
            unit = Unit(FRAME, squeeze(line), number, number)
        else:
            continue
        done = unit.end
        yield unit


def state(document: Document) -> dict[Key, str]:
    """What the document says, by key. Layout and the order of entries are left out."""
    found: dict[Key, list[str]] = {}
    for unit in units(document):
        found.setdefault(unit.key, []).append(unit.value)
    return {key: "\n".join(values) for key, values in found.items() if key != _ON_DEMAND}


def mirror(revision: Revision, source: Document, keys: Collection[Key], reason: str) -> None:
    """Make the units with these keys what they are in `source`, each in its place there."""
    target = revision.document
    present, wanted = _numbered(target), _numbered(source)
    for identity, unit in present.items():
        if unit.key in keys and identity not in wanted:
            _take_out(revision, unit, reason)

    ends = {unit.key: unit.end for unit in present.values() if unit.key[0] or unit.key == HEADER}
    after, section = 0, None  # the last line that both have, and the section that it is in
    for identity, unit in wanted.items():
        lines = [source.line(number) for number in range(unit.line, unit.end + 1)]
        if unit.key in keys and identity not in present:
            if unit.key == NOTES and after:
                revision.add_notes(lines)
            elif unit.key[0] and unit.key[0] != section:
                revision.add(Section(unit.key[0]), lines)
            else:
                gap = not unit.key[0] and unit.line > 1 and not source.line(unit.line - 1).strip()
                revision.insert(after, [""] * gap + lines)
                section = _opened_by(source, unit.line) or section
        elif line := (present[identity].end if identity in present else ends.get(unit.key)):
            after, section = line, _section_at(target, line)


def skeleton(document: Document) -> Document:
    """The document without its entries and run notes."""
    revision = Revision(document)
    mirror(revision, parse(""), set(state(document)) - {HEADER, FRAME}, "")
    return revision.result()


def _numbered(document: Document) -> dict[tuple[Key, str, int], Unit]:
    seen = Counter[tuple[Key, str]]()
    numbered = {}
    for unit in units(document):
        seen[unit.key, unit.value] += 1
        numbered[unit.key, unit.value, seen[unit.key, unit.value]] = unit
    return numbered


def _take_out(revision: Revision, unit: Unit, reason: str) -> None:
    document = revision.document
    if unit.key == NOTES:
        revision.remove_notes(reason)
    elif unit.key[0] and (entry := document.entry_at(unit.line)):
        revision.remove(entry, reason)
    else:
        section, lines = _section_at(document, unit.line), [document.line(unit.line)]
        place = None if _opened_by(document, unit.line) else section
        revision.removals.append(Removal(place, unit.value, lines, reason))
        is_alone = not (document.line(unit.line - 1) + document.line(unit.end + 1)).strip()
        revision.set_lines(max(unit.line - is_alone, 1), unit.end, ())


def _opened_by(document: Document, line: int) -> Section | None:
    return next((heading.section for heading in document.headings if heading.line == line), None)


def _section_at(document: Document, line: int) -> Section | None:
    return next((h.section for h in reversed(document.headings) if h.line <= line), None)
