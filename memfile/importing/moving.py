"""`import --move`: which lines leave the original.

An agent must afterwards know all that it knew, for no more tokens. So an item stays where it is
if moving it would lose a word, part it from what belongs to it, or cost more.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from memfile import tokens
from memfile.document import Document, Entry, inline, parse
from memfile.document.alignment import Alignment
from memfile.document.patch import patch
from memfile.importing import fitting
from memfile.importing.items import Reason
from memfile.importing.origins import Origin
from memfile.importing.placement import Placement
from memfile.importing.provenance import LABEL_WORDS
from memfile.importing.tree import Node
from memfile.sources.citations import IMPORTED

_LOSES_WORDS = Reason("reworded", "As an entry it would lose some of its words.")
_HAS_DETAILS = Reason("has-details", "Lines that belong to it stay in the original.")
_ONE_STEP = Reason("step", "It is one step of a procedure, which stays in its order.")
_LOADS_A_FILE = Reason("import", "It loads another file, which an entry would not.")
_COSTS_MORE = Reason("costs-more", "As an entry it would cost more tokens than it does here.")
_NUMBERING = r"(?m)^[\s>*+-]*\d{1,9}[.)](?=\s)"


class Move:
    """One original, with the placements of its items."""

    def __init__(self, origin: Origin, document: Document, placements: Sequence[Placement]) -> None:
        self._origin = origin
        self._document = document  # as it is on disk, with any wrappers
        self._taken = [p for p in placements if p.item.origin is origin and p.is_served]
        self._by_line = {line: p for p in self._taken for line in p.item.lines}
        self._written = _words(map(_written_for, self._taken))
        self._leaving = set(self._by_line)
        self.staying = {p: why for p in self._taken if (why := self._reason_to_stay(p))}
        self._add_table_headers()
        self._leaves(origin.tree)

    def _reason_to_stay(self, placement: Placement) -> Reason | None:
        lines = placement.item.lines
        first, last = self._document.entry_at(lines[0]), self._document.entry_at(lines[-1])
        is_whole = first and last and (first.line, last.end) == (lines[0], lines[-1])
        if not is_whole or not self._words_of(lines) <= _words([_written_for(placement)]):
            return _LOSES_WORDS
        if inline.imports("\n".join(map(self._document.line, lines))):
            return _LOADS_A_FILE
        return _ONE_STEP if placement.item.is_step else None

    def _words_of(self, lines: range) -> set[str]:
        text = "\n".join(map(self._document.line, lines))
        return _words([re.sub(_NUMBERING, "", text)])

    def _add_table_headers(self) -> None:
        rows = [node for node in self._origin.tree.walk() if node.table]
        kept = {row.table for row in rows if row.lines.start not in self._leaving}
        for header in {row.table for row in rows} - kept:
            if self._words_of(header) <= self._written:
                self._leaving.update(header)

    def _leaves(self, node: Node) -> bool:
        """Whether nothing of a node stays. A heading or a lead-in follows its last entry."""
        are_gone = [self._leaves(child) for child in node.children]
        has_header_left = bool(node.table) and node.table.start not in self._leaving
        if owner := self._by_line.get(node.lines.start):
            if not all(are_gone):
                self.staying.setdefault(owner, _HAS_DETAILS)
            return all(are_gone) and not has_header_left
        is_title = node.kind == "heading" and node.level == 1 and node in self._origin.tree.children
        if is_title or not (are_gone and all(are_gone)):
            return False
        entry = self._document.entry_at(node.lines.start)
        is_own_entry = entry and entry.line == node.lines.start and entry.end < node.lines.stop
        if not is_own_entry or not self._words_of(node.lines) <= self._written:
            return False
        self._leaving.update(node.lines)
        return True

    def repeats_heading(self, placement: Placement) -> bool:
        """Whether the heading over an entry will stand in both files."""
        context = placement.item.context
        is_own = placement.item.origin is self._origin
        return is_own and not any(lines.start in self._leaving for lines in context)

    def entries(self) -> list[Entry]:
        """What leaves, with any horizontal rule that would have nothing left to part."""
        leaving, is_after_rule = list[Entry](), False
        for entry in self._document.entries:
            is_rule = entry.kind == "markup" and not _words([entry.text])
            if entry.line in self._leaving or (is_rule and is_after_rule and leaving):
                leaving.append(entry)
            else:
                is_after_rule = is_rule
        return leaving

    def remainder(self) -> Document:
        """Hosts choose what to load by which files exist, so an emptied one is kept."""
        document = self._document
        rest = patch(Alignment(document, parse("")), self.entries(), [])
        return rest if rest.lines else parse(document.newline, document.name, document.encoding)

    def saving(self) -> int:
        """The tokens that the original loses."""
        rest = self.remainder().text
        before, after = tokens.count_each([self._document.text, rest if rest.strip() else ""])
        return before.tokens - after.tokens


def too_costly(moves: Sequence[Move], placements: Sequence[Placement]) -> dict[Placement, Reason]:
    """The entries that must stay, dearest first, for the whole move to cost no tokens."""
    loaded = [p for p in placements if fitting.served_text(p)]
    topics = ", ".join(dict.fromkeys(p.topic for p in placements if p.topic))
    added = [
        *(f"### {group}\n" for _, group in {(p.section, p.group) for p in loaded} if group),
        *map(fitting.served_text, loaded),
        f"`memfile search QUERY` has more facts, on: {topics}.\n" if topics else "",
    ]
    excess: float = tokens.count("".join(added)).tokens - sum(move.saving() for move in moves)
    if excess <= 0:
        return {}
    staying = {}
    costs = _extra_costs(moves, loaded)
    for placement in sorted(loaded, key=lambda placement: -costs[placement]):
        staying[placement] = _COSTS_MORE
        excess -= max(costs[placement], 1)
        if excess <= 0:
            break
    return staying or {p: _COSTS_MORE for p in placements if p.topic}


def _extra_costs(moves: Sequence[Move], loaded: Sequence[Placement]) -> dict[Placement, float]:
    """What each costs more as an entry, with its share of a heading that is paid for twice."""
    sizes = Counter((placement.section, placement.group) for placement in loaded)
    costs = dict[Placement, float]()
    for placement in loaded:
        lines, group = placement.item.lines, placement.group
        original = "".join(placement.item.origin.document.lines[lines.start - 1 : lines.stop - 1])
        texts = [original, fitting.served_text(placement), f"### {group}\n"]
        before, after, heading = (count.tokens for count in tokens.count_each(texts))
        costs[placement] = after - before
        if group and any(move.repeats_heading(placement) for move in moves):
            costs[placement] += heading / sizes[placement.section, group]
    return costs


def _written_for(placement: Placement) -> str:
    """Its words in memory. A date or a source that it stated has become a field."""
    stated = [value for value in placement.values.values() if not value.startswith(IMPORTED)]
    labels = LABEL_WORDS if placement.dated_by == "text" else ["source"]
    return " ".join([placement.text, placement.group, placement.topic, *labels, *stated])


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in re.findall(r"[^\W_]+", text.casefold())}
