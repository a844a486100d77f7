"""What in a file is history or work in progress, and how much of that is worth a finding.

In a memory file, all of it is. An instruction file is prose, mostly by people, where a lone
"now" or "for now" is seldom a fault. There a finding is for what cannot be meant to last: a mark
of amendment, a figure from one run, or a whole section that is a log or a to-do list.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from memfile.detect import Hit
from memfile.detect.wording import amended, headings, transient
from memfile.display import shorten
from memfile.document import Document, Entry

Kind = Literal["marker", "history", "transient"]

_FEWEST_IN_A_LOG = 3  # lines
_SHARE_OF_A_LOG = 0.4
# Memory tools keep files whose purpose is to be a log.
_MEANT_AS_A_LOG = (
    r"(?i)active.?context|progress|decision|history|change.?log|journal|session|todo|tasks\.md"
    r"|status|roadmap|plan\.md|memory-bank/context"
)


class Remark(NamedTuple):
    """What a line holds. `entry` is a heading where the remark is about its whole section."""

    entry: Entry
    kind: Kind
    hit: Hit | None
    minor: bool = False
    lines: Sequence[Entry] = ()  # those that make the section a log


def on_each_line(document: Document, statements: Sequence[Entry], whole: bool) -> list[Remark]:
    """A remark for each statement that earns one and, of a `whole` ordinary file, each heading."""
    remarks = list(filter(None, map(_on_statement, statements)))
    if whole:
        for entry in document.entries:
            if entry.kind == "heading" and headings.tracks_work(entry.title):
                remarks.append(Remark(entry, "transient", None))
    return remarks


def _on_statement(entry: Entry) -> Remark | None:
    if hit := amended.marker(entry.text) or _marker_in_fields(entry):
        return Remark(entry, "marker", hit)
    if hit := amended.narration(entry.text):
        return Remark(entry, "history", hit)
    if hit := transient.find(entry.text):
        is_a_step = hit.what == transient.TASK and _is_in_a_procedure(entry)
        return None if is_a_step else Remark(entry, "transient", hit)
    if entry.section and any(map(headings.tracks_work, entry.group)):
        return Remark(entry, "transient", None)
    return None


def _marker_in_fields(entry: Entry) -> Hit | None:
    """An amendment is often tacked on to the end of the line."""
    for field in entry.fields.values():
        if " " in field.value and not field.value.replace(" ", "").isalpha():
            return amended.marker(entry.raw)
    return None


def _is_in_a_procedure(entry: Entry) -> bool:
    """Whether a task is one to do every time, as under "Before you merge"."""
    if entry.section or any(map(headings.tracks_work, entry.heading)):
        return False
    return any(map(headings.is_procedure, entry.heading[-2:]))


def weighed(document: Document, remarks: list[Remark]) -> Iterator[Remark]:
    """An instruction file's remarks: one for a section, and `minor` for most single lines."""
    is_a_log = re.search(_MEANT_AS_A_LOG, document.name) is not None
    sections = {} if is_a_log else _sections(document, remarks)
    for section in sections.values():
        yield section._replace(minor=_may_be_meant(section))
    with_a_figure = set()
    for remark in remarks:
        entry = remark.entry
        is_listed = remark.kind == "marker"
        if remark.hit and remark.hit.what == transient.COUNT and entry.parent not in with_a_figure:
            with_a_figure.add(entry.parent)
            is_listed = not (is_a_log or _is_under(entry, sections))
        if entry not in sections:
            yield remark._replace(minor=not is_listed)


def _may_be_meant(section: Remark) -> bool:
    """Whether a section is a list of caveats, or a checklist to go through each time.

    In any language, a list that tracks work gets ticked, and a checklist stays blank.
    """
    if section.entry.kind == "heading" and headings.is_kept_on_purpose(section.entry.title):
        return True
    return bool(section.lines) and all(line.text.startswith("[ ]") for line in section.lines)


def quoted(lines: Sequence[Entry]) -> tuple[str, ...]:
    """The first few lines of a log, to show with its finding."""
    return tuple(f"{entry.line}: {shorten(entry.text)}" for entry in lines[:_FEWEST_IN_A_LOG])


def _sections(document: Document, remarks: list[Remark]) -> dict[Entry, Remark]:
    """The outermost sections that their heading, or most of their lines, show to be logs."""
    found = {remark.entry: remark for remark in remarks if remark.entry.kind == "heading"}
    sizes = Counter(entry.parent for entry in document.statements)
    by_heading = defaultdict(list)
    for remark in remarks:
        if remark.hit and remark.kind != "marker":
            by_heading[remark.entry.parent].append(remark)
    for heading, lines in by_heading.items():
        if len(lines) < max(_FEWEST_IN_A_LOG, _SHARE_OF_A_LOG * sizes[heading]):
            continue
        kind = Counter(remark.kind for remark in lines).most_common(1)[0][0]
        place = heading or lines[0].entry
        found.setdefault(place, Remark(place, kind, None, lines=[one.entry for one in lines]))
    return {entry: remark for entry, remark in found.items() if not _is_under(entry, found)}


def _is_under(entry: Entry, sections: dict[Entry, Remark]) -> bool:
    heading = entry.parent
    while heading and heading not in sections:
        heading = heading.parent
    return heading is not None
