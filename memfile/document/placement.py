"""Where a new entry goes in its section. A place is the number of the line that it follows.

Two branches that insert at the same place conflict wherever the merge driver does not run, as
on GitHub. So new facts and proposals are spread over the list, and not all appended to it.
"""

from collections.abc import Iterator
from itertools import pairwise

from memfile.document import fields, sources
from memfile.document.model import Document, Entry, Section


def heading_below(entry: Entry) -> tuple[str, ...]:
    """The heading path that a line put directly after `entry` would have."""
    if entry.kind == "heading" or entry.title:
        return (*entry.heading, entry.title)
    closes_block = entry.kind == "tag" and entry.parent and entry.parent.kind == "tag"
    return entry.heading[:-1] if closes_block else entry.heading


def last_in(document: Document, span: range, heading: tuple[str, ...]) -> Entry | None:
    """The entry after which the list directly under `heading` goes on, within the lines `span`.

    That is its last statement or, with none, the heading itself or the guidance below it.
    """
    inside = [e for e in document.entries if e.line in span and heading_below(e) == heading]
    statements = [entry for entry in inside if entry.section]
    others = [entry for entry in inside if entry.kind != "markup"]
    candidates = statements or others
    return candidates[-1] if candidates else None


def spread(document: Document, section: Section, text: str, source: str = "") -> int | None:
    """A place beside the entries that cite the same file, or else among those in no group.

    The id of `text` picks among the places. None if there is no entry to stand beside.
    """
    entries = document.entries_in(section)
    relatives = _citing_the_same_file(entries, source)
    if relatives:
        places = {place for entry in relatives for place in _beside(document, entries, entry)}
    else:
        places = {entry.end for entry in entries if not entry.group}
    usable = sorted(place for place in places if _takes_an_item(document, place))
    if not usable:
        return None
    return usable[int(fields.identify(text), 16) % len(usable)]


def _citing_the_same_file(entries: list[Entry], source: str) -> list[Entry]:
    """Those under one heading. A file that is cited under several does not tell which is meant."""
    files = _files_in(source)
    relatives = [entry for entry in entries if files & _files_in(entry.get("source"))]
    if len({entry.group for entry in relatives}) == 1:
        return relatives
    return [entry for entry in relatives if not entry.group]


def _files_in(source: str) -> set[str]:
    """A bare word is taken for a person, whose facts have no subject in common."""
    places = filter(None, map(sources.place_of, sources.split_sources(source)))
    return {
        place.path
        for place in places
        if place.lines or place.symbol or (" " not in place.path and set(place.path) & set("./"))
    }


def _beside(document: Document, entries: list[Entry], entry: Entry) -> Iterator[int]:
    yield entry.end
    above = next((first for first, second in pairwise(entries) if second is entry), None)
    if above and above.parent is entry.parent:
        yield above.end
        return
    before = document.entry_at(entry.line - 1)
    is_annotated = before and before.kind == "html"  # a comment belongs to the line below it
    if not is_annotated:
        yield entry.line - 1


def _takes_an_item(document: Document, place: int) -> bool:
    """Not above an indented or numbered line, which the item would take in or cut off."""
    following = (document.line(number) for number in range(place + 1, len(document.lines) + 1))
    line = next((line for line in following if line.strip()), "")
    return not (line[:1].isspace() or line[:1].isdigit())
