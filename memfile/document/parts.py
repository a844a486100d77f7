"""A memory file outside its rules, facts and proposals: the header, the run notes and the frame.

The frame is the rest: headings, guidance and any other text. Approvals name these texts, so
they must stay as they are.
"""

from collections.abc import Collection, Iterable
from typing import Literal

from memfile.document.alignment import Alignment, Step
from memfile.document.fields import squeeze
from memfile.document.model import SECTION_FIELDS, Document, Entry, Section

Part = Literal["header", "frame", "notes"]

_ON_DEMAND = "## PROPOSED"  # `propose` adds this heading when it must


def part_of(document: Document, entry: Entry) -> Part | None:
    """None for a rule, a fact or a proposal."""
    if entry.section in SECTION_FIELDS:
        return None
    if entry.line in document.notes_lines:
        return "notes"
    if entry is document.header:
        return "header"
    return "frame"


def steps_in(alignment: Alignment, steps: Iterable[Step], wanted: Collection[str]) -> list[Step]:
    """The steps that belong to these parts."""
    found = []
    for step in steps:
        sides = [(alignment.old, step.old), (alignment.new, step.new)]
        if any(e and part_of(side, e) in wanted and lines_of(side, e) for side, e in sides):
            found.append(step)
    return found


def texts(document: Document) -> dict[Part, str]:
    """What each part that the document has says, without its spacing."""
    lines: dict[Part, list[str]] = {}
    for entry in document.entries:
        part = part_of(document, entry)
        if part and (written := lines_of(document, entry)):
            lines.setdefault(part, []).extend(written)
    return {part: "\n".join(written) for part, written in lines.items()}


def lines_of(document: Document, entry: Entry) -> list[str]:
    """An entry's lines, as they stand in the text of its part."""
    if entry is document.header:
        return [document.standard_header or ""]
    if entry.kind == "heading" and entry.level == 0:
        heading = document.heading_at(entry.line)
        if heading and heading.section not in (None, Section.NOTES):
            standard = squeeze(f"## {heading.section} {heading.remark}")
            if standard == _ON_DEMAND:
                return []
            return [standard]
    return list(filter(None, map(squeeze, document.lines_of(entry))))
