"""Use `Entry.lead`."""

from collections.abc import Iterable

from memfile.document.model import Entry


def leads_of(entries: Iterable[Entry]) -> dict[Entry, Entry]:
    return {entry: entry.lead for entry in entries if entry.lead and not entry.section}
