"""Which entries repeat or contradict each other, in one file or across several."""

from typing import NamedTuple

from memfile.detect.overlap import similarity
from memfile.document import Entry
from memfile.document.outline import Layout, without_topic


class Related(NamedTuple):
    """An entry that another repeats or contradicts. `relation` is None for an exact repeat."""

    path: str
    entry: Entry
    relation: similarity.Relation | None


class _Filed(NamedTuple):
    path: str
    entry: Entry
    layout: Layout | None


class Comparison:
    """Takes entries one by one, and tells which of the earlier ones each bears on.

    An entry of an ordinary file comes with that file's `Layout`, since its place is part of its
    meaning. Time is linear in the number of entries.
    """

    def __init__(self) -> None:
        self._index = similarity.Index()
        self._filed: list[_Filed] = []  # by position in the index
        self._first_copies: dict[object, Related] = {}

    def add(self, path: str, entry: Entry, layout: Layout | None = None) -> None:
        """File an entry for later ones to be compared with."""
        key = _identity(path, entry, layout)
        if key in self._first_copies:
            return
        self._first_copies[key] = Related(path, entry, None)
        for text in _readings(entry):
            self._index.add(text)
            self._filed.append(_Filed(path, entry, layout))

    def related(self, path: str, entry: Entry, layout: Layout | None = None) -> list[Related]:
        """The filed entries that this one repeats or contradicts, the most alike first."""
        if first_copy := self._first_copies.get(_identity(path, entry, layout)):
            return [first_copy]
        found = []
        for text in _readings(entry):
            for position, relation in self._index.matches(text):
                other = self._filed[position]
                if _share_a_subject(_Filed(path, entry, layout), other):
                    found.append(Related(other.path, other.entry, relation))
        return list(dict.fromkeys(found))


def _identity(path: str, entry: Entry, layout: Layout | None) -> object:
    if layout and (place := layout.reach(entry)):
        return entry.id, path, place
    return entry.id


def _readings(entry: Entry) -> list[str]:
    return list(dict.fromkeys([entry.text, without_topic(entry.text)]))


def _share_a_subject(new: _Filed, other: _Filed) -> bool:
    # `Staging — X` and `Production — X` are about two things; a bare `X` may be about either.
    topics = {_topic(new.entry), _topic(other.entry)}
    if len(topics) == 2 and all(topics):
        return False
    if new.layout and new.layout is other.layout:
        return new.layout.share_a_subject(new.entry, other.entry)
    # Across files, an entry that leans on its heading is about that heading alone.
    return not any(one.layout and one.layout.reach(one.entry) for one in (new, other))


def _topic(entry: Entry) -> str:
    """What an entry is said to be about: before a dash, or by its `###` group in a memory file."""
    before_dash = entry.text.removesuffix(without_topic(entry.text)).removesuffix(" — ")
    group = entry.group if entry.section else ()
    return (before_dash or " ".join(group)).casefold()
