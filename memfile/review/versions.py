"""A file at one moment, and what it says under keys that stay the same from version to version."""

from collections.abc import Hashable
from functools import cached_property

from memfile.document import Document, Entry, Kind, parts
from memfile.document.model import SECTION_FIELDS
from memfile.document.parser import parse_past
from memfile.review.model import Change

Key = tuple[str, str]  # a section and an entry's id, or "" and one of a change's extents
State = dict[Key, Hashable]

NAME: Key = ("", "name")
WHOLE: Key = ("", "file")


class FileVersion:
    """It is parsed only if its entries are asked for."""

    def __init__(self, name: str, data: bytes) -> None:
        self.name = name
        self.data = data

    @cached_property
    def document(self) -> Document:
        return parse_past(self.data, self.name)

    @cached_property
    def state(self) -> State:
        return state_of(self.document)


def state_of(document: Document | None) -> State:
    """Layout and the order of entries are left out."""
    if not document:
        return {}
    is_ordinary = document.kind is Kind.FREE_FORM
    copies: dict[Key, list[tuple[object, ...]]] = {}
    for entry in document.entries:
        if is_ordinary or entry.section in SECTION_FIELDS:
            copies.setdefault(key_of(entry), []).append(_value_of(entry))
    state: State = {key: tuple(sorted(values)) for key, values in copies.items()}
    state |= {("", part): text for part, text in parts.texts(document).items()}
    return {NAME: document.name, **state}


def _value_of(entry: Entry) -> tuple[object, ...]:
    place = entry.place if entry.section else entry.heading
    return place, entry.detail_depths, entry.standard()


def key_of(entry: Entry) -> Key:
    return entry.section or "entry", entry.id


def keys_of(change: Change) -> set[Key]:
    if change.extent == "entry":
        return {key_of(entry) for step in change.steps for entry in (step.old, step.new) if entry}
    if is_compared_whole(change):
        return {WHOLE}
    if change.extent == "file":
        return {NAME, ("", "header"), ("", "frame")}
    return {("", change.extent)}


def is_compared_whole(change: Change) -> bool:
    """Whether the change is to a settings file, a link, or all of an instruction file."""
    return change.pair.is_ordinary and change.extent not in ("entry", "name")
