"""Which entries must not reach an agent. `context` and `search` both ask here."""

from memfile.document import Entry, Section
from memfile.lint import engine
from memfile.lint.checked_file import CheckedFile
from memfile.project import due_dates

_UNSAFE = [*engine.in_group("Safety"), engine.RULES["untrusted-source"]]


def unsafe_lines(file: CheckedFile) -> set[int]:
    """The lines that fail a safety rule, or that lie inside a merge conflict."""
    markers = file.document.conflict_markers
    starts = [number for number in markers if file.document.line(number).startswith("<")]
    ends = [number for number in markers if file.document.line(number).startswith(">")]
    conflicted = {n for start, end in zip(starts, ends, strict=False) for n in range(start, end)}
    return conflicted | {finding.line for finding in engine.check(file, _UNSAFE)}


def reason_to_withhold(file: CheckedFile, entry: Entry, unsafe: set[int]) -> str | None:
    if not unsafe.isdisjoint(range(entry.line, entry.end + 1)):
        return "unsafe"
    if entry.section is Section.PROPOSED:
        return "proposed"
    return "overdue" if due_dates.is_expired(entry, file.settings, file.today) else None
