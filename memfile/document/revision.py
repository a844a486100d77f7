"""Edits to a document that leave every other line as it is, byte for byte."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from memfile.document import fields, sources
from memfile.document.model import NOTE_PARTS, SECTION_FIELDS, Document, Entry, Section, Spot
from memfile.document.parser import parse
from memfile.errors import MemfileError

_ORDER = [(section, "") for section in Section] + [(Section.NOTES, part) for part in NOTE_PARTS]


class Removal(NamedTuple):
    """Lines that left a file, and why."""

    section: Section | None
    text: str
    lines: list[str]
    reason: str
    successor: str = ""  # the id of the entry that took their place
    group: tuple[str, ...] = ()  # the headings that they were under, within their section
    above: str = ""  # in an instruction file, the id of the entry that they followed
    lead: str = ""  # and that of the bullet, sentence or table head that introduced them


def entry_line(section: Section, text: str, values: Mapping[str, str]) -> str:
    """A rule, fact or proposal in standard form."""
    return "- " + fields.compose(text, values, SECTION_FIELDS[section])


class Revision:
    """Collects edits, all addressed by the lines of the original `document`."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.removals: list[Removal] = []
        self._replaced: dict[int, Sequence[str]] = {}
        self._inserted: dict[int, list[str]] = defaultdict(list)  # after that line
        self._updates: dict[Entry, dict[str, str]] = defaultdict(dict)
        self._opened: dict[tuple[Section, str], list[str]] = {}
        self._substitutions: dict[Spot, str] = {}
        self._whole: Document | None = None

    def __bool__(self) -> bool:
        return any((self._replaced, self._inserted, self._opened, self._substitutions, self._whole))

    def become(self, document: Document, removals: Sequence[Removal]) -> None:
        """Make the result a document that `patch` has made and checked."""
        self._whole = document
        self.removals += removals

    def set_lines(self, first: int, last: int, lines: Sequence[str]) -> None:
        self._replaced |= dict.fromkeys(range(first, last + 1), ())
        self._replaced[first] = lines

    def insert(self, after: int, lines: Sequence[str]) -> None:
        self._inserted[after] += lines

    def substitute(self, spot: Spot, text: str) -> None:
        """Put `text` in place of a word. It holds also if the entry is rewritten."""
        self._substitutions[spot] = text

    def _apply_substitutions(self) -> None:
        rewritten = set(self._replaced)
        for spot, new in sorted(self._substitutions.items(), reverse=True):
            line, entry = self.document.line(spot.line), self.document.entry_at(spot.line)
            start, end = spot.column - 1, spot.end - 1
            if spot.line not in rewritten:
                line = self._replaced.get(spot.line, [line])[0]
                self._replaced[spot.line] = [line[:start] + new + line[end:]]
            elif entry and entry.line in rewritten:  # its columns have moved
                word = re.compile(rf"(?<![\w./-]){re.escape(line[start:end])}(?![\w/-]|\.\w)")
                lines = self._replaced[entry.line]
                self._replaced[entry.line] = [new.join(word.split(text)) for text in lines]
        self._substitutions.clear()

    def update(self, entry: Entry, changes: Mapping[str, str] | None = None) -> None:
        """Write `entry` in standard form, with `changes` to its fields."""
        if self._is_removed(entry):
            return
        self._updates[entry] |= changes or {}
        text, last = entry.text, entry.end
        if verbatim := self.document.verbatim_from(entry):  # those lines cannot be joined
            prose = [anchor for anchor in entry.anchors if anchor.line < verbatim]
            head = fields.split(entry.raw[: entry.anchors[len(prose)].offset], entry.names)
            if head.fields.keys() != entry.fields.keys():
                place = f"{self.document.name}:{entry.line}"
                raise MemfileError(
                    f"The entry at {place} has fields below a nested block; edit it by hand."
                )
            text, last = head.text, prose[-1].line
        line = fields.compose(text, entry.values | self._updates[entry], entry.names)
        self.set_lines(entry.line, last, self._in_place_of(entry, [f"- {line}"]))

    def replace(self, entry: Entry, lines: Sequence[str], reason: str, successor: str = "") -> None:
        lost = self.document.lines_of(entry)
        removal = Removal(entry.section, entry.text, lost, reason, successor, entry.group)
        self.removals.append(removal)
        self.set_lines(entry.line, entry.end, self._in_place_of(entry, lines))

    def _in_place_of(self, entry: Entry, lines: Sequence[str]) -> Sequence[str]:
        """Lines that replace a nested rule or fact stay nested."""
        if not entry.section or entry.depth < 2 or not lines or lines[0][:1].isspace():
            return lines
        first = self.document.line(entry.line)
        indent = first.removesuffix(first.lstrip())
        return [indent + line for line in lines]

    def remove(self, entry: Entry, reason: str) -> None:
        self.replace(entry, (), reason)

    def remove_notes(self, reason: str) -> None:
        document, notes = self.document, self.document.notes_lines
        task = document.notes_header.text if document.notes_header else ""
        self.removals.append(Removal(Section.NOTES, task, list(map(document.line, notes)), reason))
        first = notes.start
        while first > 1 and notes.stop > len(document.lines) and not document.line(first - 1):
            first -= 1
        self.set_lines(first, notes.stop - 1, ())

    def add(
        self, section: Section, lines: Sequence[str], part: str = "", group: Sequence[str] = ()
    ) -> None:
        """Put an entry at the end of a section's own list, or of its `group` if that exists.

        A missing section is created.
        """
        document = self.document
        heading = document.heading(section, part)
        if not heading:
            self._opened.setdefault((section, part), []).extend(lines)
            return
        opening = document.entry_at(heading.line)
        assert opening
        within = range(heading.line, document.end_of(heading.line) + 1)
        path = heading_below(opening)
        last = last_in(document, within, (*path, *group))
        last = last or last_in(document, within, path) or opening
        if last.kind in ("html", "tag") and last.end not in self._inserted:
            self.insert(last.end, [""])  # raw HTML runs on to the next blank line
        self.insert(last.end, lines)

    def add_new(self, section: Section, line: str) -> None:
        """Put in a new fact or proposal, where another branch is unlikely to put one too."""
        parts = fields.split(line.removeprefix("- "), SECTION_FIELDS[section])
        source = parts.fields["source"].value if "source" in parts.fields else ""
        place = _spread(self.document, section, parts.text, source)
        if place is None:
            self.add(section, [line])
        else:
            self.insert(place, [line])

    def add_notes(self, lines: Sequence[str]) -> None:
        self.insert(len(self.document.lines), ["", *lines] if self.document.lines else lines)

    def _with_opened(self) -> dict[int, list[str]]:
        document, inserted = self.document, defaultdict(list, self._inserted)
        for place in sorted(self._opened, key=_ORDER.index):
            earlier = [document.heading(*other) for other in _ORDER[: _ORDER.index(place)]]
            above = max((h.line for h in (*earlier, document.header) if h), default=0)
            after = document.end_of(above)
            while after > above and not document.line(after).strip():
                after -= 1
            opening = ["", f"## {place[1] or place[0]}", *self._opened[place]]
            inserted[after] = inserted[after] + opening
        return inserted

    def result(self) -> Document:
        """The edited document, checked to still hold every entry that was not edited."""
        if self._whole or not self:
            return self._whole or self.document
        self._apply_substitutions()
        document, inserted = self.document, self._with_opened()
        lines: list[str] = []
        for number, line in enumerate(["", *document.lines]):
            written = list(self._replaced.get(number, ())) + inserted.get(number, [])
            if number and number not in self._replaced:
                lines.append(line)
            if written and lines and not lines[-1].endswith(("\r", "\n")):
                lines[-1] += document.newline
            for new in written:
                lines.append(new + document.newline)
        edited = parse("".join(lines), document.name, document.encoding)
        self._check(edited)
        return edited

    def _check(self, edited: Document) -> None:
        present = Counter((entry.section, entry.raw) for entry in edited.entries)
        for entry in self.document.entries:
            stays = entry.section in SECTION_FIELDS and not self._is_removed(entry)
            if stays and entry.lead and self._is_removed(entry.lead):
                raise MemfileError(
                    f"The entry at {edited.name}:{entry.line} is nested under one that would go, "
                    "so nothing was written; remove or reword the nested entry first."
                )
            if self._is_edited(entry):
                continue
            present[entry.section, entry.raw] -= 1
            if present[entry.section, entry.raw] < 0 and not _is_kept_as_text(entry, edited):
                raise MemfileError(
                    f"The edit would change the entry at {edited.name}:{entry.line} as well, "
                    "so nothing was written; run `memfile lint --fix` first."
                )

    def _is_removed(self, entry: Entry) -> bool:
        return self._replaced.get(entry.line) == ()

    def _is_edited(self, entry: Entry) -> bool:
        return not self._replaced.keys().isdisjoint(range(entry.line, entry.end + 1))


def _is_kept_as_text(entry: Entry, edited: Document) -> bool:
    """Two quotes or two stretches of markup become one entry when what parted them leaves."""
    return entry.kind in ("quote", "markup") and any(
        other.kind == entry.kind and entry.raw in other.raw for other in edited.entries
    )


def heading_below(entry: Entry) -> tuple[str, ...]:
    """The heading path that a line put directly after `entry` would have."""
    if entry.kind == "heading" or entry.title:
        return (*entry.heading, entry.title)
    closes_block = entry.kind == "tag" and entry.parent and entry.parent.kind == "tag"
    if closes_block:
        return entry.heading[:-1]
    return entry.heading


def last_in(document: Document, within: range, heading: tuple[str, ...]) -> Entry | None:
    """The entry after which the list directly under `heading` goes on, among the lines `within`.

    That is its last statement or, with none, the heading itself or the guidance below it.
    """
    statement = other = None
    for entry in document.entries:
        if entry.line in within and heading_below(entry) == heading:
            if entry.section:
                statement = entry
            elif entry.kind != "markup":
                other = entry
    return statement or other


def _spread(document: Document, section: Section, text: str, source: str = "") -> int | None:
    """A place beside the entries that cite the same file, or else among those in no group.

    Two branches that insert after the same line conflict wherever the merge driver does not run,
    as on GitHub. So the id of `text` picks a place. None if there is no entry to stand beside.
    """
    entries = document.entries_in(section)
    relatives = set(_citing_the_same_file(entries, source))
    places: set[int] = set()
    for above, entry in zip([None, *entries], entries, strict=False):
        if entry in relatives:
            places.update(_beside(document, above, entry))
        elif not (relatives or entry.group):
            places.add(entry.end)
    usable = sorted(filter(partial(_takes_an_item, document), places))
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
    files = set()
    for place in filter(None, map(sources.place_of, sources.split_sources(source))):
        if place.is_narrow or (" " not in place.path and set(place.path) & set("./")):
            files.add(place.path)
    return files


def _beside(document: Document, above: Entry | None, entry: Entry) -> Iterator[int]:
    yield entry.end
    if above and above.parent is entry.parent:
        yield above.end
        return
    before = document.entry_at(entry.line - 1)
    is_annotated = before and before.kind == "html"  # a comment belongs to the line below it
    if not is_annotated:
        yield entry.line - 1


def _takes_an_item(document: Document, place: int) -> bool:
    """Not above an indented or numbered line, which the item would take in or cut off."""
    following = map(document.line, range(place + 1, len(document.lines) + 1))
    line = next(filter(str.strip, following), "")
    return not (line[:1].isspace() or line[:1].isdigit())
