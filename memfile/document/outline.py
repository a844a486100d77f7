"""Where an ordinary file's entries stand, which decides what they can be compared with."""

from collections import Counter
from functools import cached_property

from memfile.document import Document, Entry

_STANDS_ALONE = 5  # words; a shorter item leans on its heading: "Port 8080"
_COMPARABLE = 3  # words
_RECORDS = 3  # how often a label appears before it counts as the field of a record
_LONGEST_LABEL = 30
_EMPHASIS = ("note", "important", "warning", "critical", "always", "never")


Place = tuple[Entry | None, Entry | None]  # the heading and the bullet over an entry


class Layout:
    def __init__(self, document: Document) -> None:
        self._entries = document.statements

    def is_comparable(self, entry: Entry) -> bool:
        """False for a fragment, a lead-in, and a field such as `Status:` in a log of records."""
        return (
            entry.text.count(" ") >= _COMPARABLE - 1
            and not entry.is_lead_in
            and self._labels[label_of(entry)] < _RECORDS
        )

    def reach(self, entry: Entry) -> Place | None:
        """The place outside which an entry means something else; None if it stands alone."""
        place = _place_of(entry)
        if place[1] or entry.text.count(" ") < _STANDS_ALONE - 1:
            return place
        return None

    def share_a_subject(self, entry: Entry, other: Entry) -> bool:
        """Whether the two can clash. `Runtime: X` under two headings is about two things."""
        is_field = label_of(entry) and label_of(entry) == label_of(other)
        if is_field or (self.reach(entry) and self.reach(other)):
            return _place_of(entry) == _place_of(other)
        return True

    @cached_property
    def _labels(self) -> Counter[str]:
        return Counter(filter(None, map(label_of, self._entries)))


def _place_of(entry: Entry) -> Place:
    is_nested = entry.lead and entry.lead.kind == "item"
    return entry.parent, entry.lead if is_nested else None


def without_topic(text: str) -> str:
    """The statement in `Topic — statement`, which is how `import` keeps an item's heading."""
    topic, dash, statement = text.rpartition(" — ")
    if not dash or topic.count(" ") >= _STANDS_ALONE:
        return text
    stands_alone = statement.count(" ") >= _STANDS_ALONE - 1 and not statement[0].islower()
    return statement if stands_alone else text


def label_of(entry: Entry) -> str:
    """What comes before the colon in `Label: value`, unless it is only emphasis."""
    label, colon, _ = entry.text.replace("*", "")[:_LONGEST_LABEL].partition(": ")
    if colon and label.casefold() not in _EMPHASIS:
        return label.casefold()
    return ""
