"""A three-way merge of memory files, entry by entry.

Each version is taken apart into its entries and its frame, which is every other line. git merges
the frames, each entry's fate is settled on its own, and the survivors go back into the frame.
"""

import io
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from memfile.document import Document, Entry, Kind, Section, parse, parse_bytes
from memfile.errors import MemfileError
from memfile.git.blobs import merge_lines
from memfile.integrations.merge_driver.assembly import assemble
from memfile.integrations.merge_driver.fates import Fate, changed, settle_all
from memfile.integrations.merge_driver.split_version import SECTIONS, SplitVersion


class Merged(NamedTuple):
    data: bytes
    clean: bool


def merge(base: bytes, ours: bytes, theirs: bytes, marker_size: int = 7, name: str = "") -> Merged:
    if base in (ours, theirs) or ours == theirs:
        return Merged(changed(base, ours, theirs), True)
    try:
        documents = [parse_bytes(data, name) for data in (base, ours, theirs)]
    except MemfileError:
        return Merged(*merge_lines(base, ours, theirs, marker_size))
    sides = documents[1:]
    by_entry = all(side.kind is Kind.MEMORY and not side.conflict_markers for side in sides)
    newline = changed(*(document.newline for document in documents))
    versions = [SplitVersion(document, newline, by_entry) for document in documents]
    fates = settle_all(*(version.entries for version in versions))

    frame, is_clean = _merge_text([version.frame for version in versions], marker_size)
    text = "".join(assemble(frame, versions, fates, marker_size, newline))
    is_clean = is_clean and not any(fate.is_conflict for fate in fates)
    if is_clean:
        result = parse(text, name)
        has_lost_entries = by_entry and not _holds_exactly(result, fates)
        if has_lost_entries or _misplaces_new_text(result, *documents):
            # With no base, git leaves every difference to a person.
            whole = [SplitVersion(side, newline, by_entry=False).frame for side in sides]
            lines, is_clean = _merge_text([[], *whole], marker_size)
            text = "".join(lines)

    if is_clean and not changed(*map(_ends_its_last_line, documents)):
        text = text.removesuffix(newline)
    encoding = changed(*(document.encoding for document in documents))
    return Merged(encoding.encode(text), is_clean)


def _ends_its_last_line(document: Document) -> bool:
    return document.text[-1:] in ("", "\n", "\r")


def _merge_text(versions: Sequence[list[str]], marker_size: int) -> tuple[list[str], bool]:
    base, ours, theirs = ("".join(lines).encode() for lines in versions)
    data, is_clean = merge_lines(base, ours, theirs, marker_size)
    return io.StringIO(data.decode(), newline="").readlines(), is_clean


def _holds_exactly(result: Document, fates: list[Fate]) -> bool:
    """Whether the result reads back as the entries that were kept, each under its heading."""
    found = Counter((entry.heading, entry.raw) for entry in result.entries_in(*SECTIONS))
    return found == Counter((fate.heading, fate.kept.raw) for fate in fates if fate.kept)


def _misplaces_new_text(result: Document, base: Document, *sides: Document) -> bool:
    """Whether merging by line put something that a side wrote under another heading."""
    known, written = _placed_text(base), set[tuple[tuple[str, ...], str]]()
    for side in sides:
        written |= _placed_text(side) - known
    merged = _placed_text(result)
    strays = {text for _, text in merged - known - written}
    return any(text in strays for _, text in written - merged)


def _placed_text(document: Document) -> set[tuple[tuple[str, ...], str]]:
    """Each entry that merges by line, with its headings. A document's title is not one of them."""
    titles = [entry for entry in document.entries if entry.level == 1]
    skip = 1 if document.kind is Kind.FREE_FORM and len(titles) == 1 else 0
    return {(entry.heading[skip:], entry.raw) for entry in document.entries if _by_line(entry)}


def _by_line(entry: Entry) -> bool:
    return entry.section not in (*SECTIONS, Section.NOTES) and not entry.is_boundary
