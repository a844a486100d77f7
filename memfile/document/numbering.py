"""Keeping a numbered list counting when only some of the changes to it are applied."""

import re
from collections.abc import Iterator

from memfile.document.alignment import Alignment
from memfile.document.model import Document, Entry

NumberedList = dict[Entry, int]  # its items in order, with their numbers

_NUMBER = r"^(\s*)(\d{1,9})(?=[.)]\s)"


def new_numbers(chosen: list[Entry], alignment: Alignment) -> dict[Entry, int]:
    """The items that need another number, in a file made of these entries of both versions.

    A list is left as it is unless both versions count up from one number. Some lists are all `1.`.
    """
    written = _numbers_in(alignment.old) | _numbers_in(alignment.new)
    if not written:
        return {}
    sides = (alignment.old, alignment.new)
    sources = [items for side in sides for items in _lists(side.entries, written)]
    counterpart = alignment.forward | alignment.backward
    numbers: dict[Entry, int] = {}
    for items in _lists(chosen, written):
        related = {*items, *(counterpart[item] for item in items if item in alignment.in_place)}
        versions = [source for source in sources if not related.isdisjoint(source)]
        start = min(min(version.values()) for version in versions)
        if not all(_counts_from(start, version) for version in versions):
            continue
        numbers |= {item: n for n, item in enumerate(items, start) if n != written[item]}
    return numbers


def with_number(text: str, number: int) -> str:
    return re.sub(_NUMBER, rf"\g<1>{number}", text)


def _numbers_in(document: Document) -> dict[Entry, int]:
    items = (entry for entry in document.entries if entry.kind == "item" and not entry.section)
    matches = {item: re.match(_NUMBER, document.line(item.line)) for item in items}
    return {item: int(match[2]) for item, match in matches.items() if match}


def _lists(entries: list[Entry], written: dict[Entry, int]) -> Iterator[NumberedList]:
    open_lists: dict[int, NumberedList] = {}  # by depth
    for entry in entries:
        is_bullet = entry.kind == "item" and entry not in written
        deepest = entry.depth - 1 if is_bullet else entry.depth
        for depth in [depth for depth in open_lists if depth > deepest]:
            yield open_lists.pop(depth)
        if entry in written:
            open_lists.setdefault(entry.depth, {})[entry] = written[entry]
    yield from open_lists.values()


def _counts_from(start: int, items: NumberedList) -> bool:
    return list(items.values()) == list(range(start, start + len(items)))
