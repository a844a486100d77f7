"""Which entries must not reach an agent. `context` and `search` both ask here."""

from memfile import aging, rules
from memfile.document import Entry, Section
from memfile.rules import Page

_UNSAFE = [*rules.in_group("Safety"), rules.RULES["untrusted-source"]]


def unsafe_lines(page: Page) -> set[int]:
    """The lines that fail a safety rule, or that lie inside a merge conflict."""
    markers = page.document.conflict_markers
    starts = [number for number in markers if page.document.line(number).startswith("<")]
    ends = [number for number in markers if page.document.line(number).startswith(">")]
    conflicted = {n for start, end in zip(starts, ends, strict=False) for n in range(start, end)}
    return conflicted | {finding.line for finding in rules.check(page, _UNSAFE)}


def reason_to_withhold(page: Page, entry: Entry, unsafe: set[int]) -> str | None:
    if not unsafe.isdisjoint(range(entry.line, entry.end + 1)):
        return "unsafe"
    if entry.section is Section.PROPOSED:
        return "proposed"
    return "overdue" if aging.is_expired(entry, page.settings, page.today) else None
