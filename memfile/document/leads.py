"""The entry that introduces another one: "force push" means nothing without its "Never:"."""

from collections.abc import Iterable

from memfile.document.model import Entry
from memfile.document.outline import is_lead_in


def leads_of(entries: Iterable[Entry]) -> dict[Entry, Entry]:
    """For each entry outside the sections that has one, the nearest entry that introduces it.

    That is the bullet that it is nested in, the sentence with a colon above its list, or the
    head of its table. A heading is an entry's `parent`, and no lead.
    """
    leads: dict[Entry, Entry] = {}
    by_depth: dict[int, Entry] = {}  # the open bullets; at 0, the sentence above their list
    table: list[Entry] = []  # the rows so far
    for entry in entries:
        if entry.section or entry.is_boundary:
            by_depth, table = {}, []
            continue
        is_item = entry.kind == "item"
        outer = entry.depth - 1 if is_item else entry.depth
        lead = by_depth.get(outer) if entry.depth else None
        by_depth = {depth: other for depth, other in by_depth.items() if depth <= outer}
        if is_item:
            by_depth[entry.depth] = entry
        elif not entry.depth:
            by_depth = {0: entry} if is_lead_in(entry) else {}

        if entry.kind != "row":
            table = []
        elif table and entry.line == table[-1].end + 1:
            lead = table[0]
            table.append(entry)
        else:
            table = [entry]
        if lead:
            leads[entry] = lead
    return leads
