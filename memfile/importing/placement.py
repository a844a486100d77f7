"""What becomes of an item."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date

from memfile.document import Revision, Section, fields
from memfile.document.model import SECTION_FIELDS
from memfile.document.revision import entry_line
from memfile.importing.items import Item, Reason

UNSAFE = ("secret", "personal-data", "injection", "hidden-text")


@dataclass(frozen=True, eq=False)
class Placement:
    """With no `section`, the item is left out."""

    item: Item
    reason: Reason
    section: Section | None = None
    values: Mapping[str, str] = field(default_factory=dict)  # the entry's fields
    group: str = ""  # the heading that it stands under in the memory file, if that moves with it
    topic: str = ""  # set for a fact that goes to the store
    written: date | None = None
    dated_by: str | None = None
    is_known: bool = False  # whether agents are given it already, from an earlier import

    @property
    def text(self) -> str:
        """The entry's text."""
        text = self.item.under_heading if self.group else self.item.text
        return fields.as_text(text, SECTION_FIELDS[self.section]) if self.section else text

    @property
    def shown_text(self) -> str | None:
        """The same, unless it is unsafe to repeat."""
        return None if self.reason.name in UNSAFE else self.text

    @property
    def line(self) -> str:
        assert self.section
        return entry_line(self.section, self.text, self.values)

    @property
    def is_served(self) -> bool:
        """Whether agents will be given it. A proposal binds nobody, and is not loaded."""
        return self.section in (Section.RULES, Section.FACTS) or self.is_known

    def left_out(self, reason: Reason) -> "Placement":
        return replace(self, reason=reason, section=None, group="", topic="", is_known=False)


def write(revision: Revision, placements: Iterable[Placement]) -> None:
    """Add the entries, each under its heading."""
    lines: dict[Section, dict[str, list[str]]] = {}
    for placement in placements:
        if placement.section:
            groups = lines.setdefault(placement.section, {"": []})
            groups.setdefault(placement.group, []).append(placement.line)
    for section, groups in lines.items():
        span = revision.document.span(section)
        present = [entry for entry in revision.document.entries if entry.line in span]
        titles = {entry.title for entry in present if entry.heading == (section,)}
        new = {group: added for group, added in groups.items() if group and group not in titles}
        for group, added in groups.items():
            if added and group not in new:
                revision.add(section, added, group=[group] if group else [])
        for group, added in new.items():
            revision.insert(present[-1].end, ["", f"### {group}", *added])
