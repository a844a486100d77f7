"""Where each item goes. The lint rules decide, on the original and on a trial of the result."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import chain

from memfile.detect.wording import orders
from memfile.document import Document, Entry, Revision, Section, fields
from memfile.document.model import SECTION_FIELDS
from memfile.document.revision import entry_line
from memfile.importing.items import Cutter, Item, Reason
from memfile.importing.origins import Origin
from memfile.lint import engine
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.lint.engine import RULES
from memfile.lint.finding import Finding
from memfile.project import due_dates

_UNSAFE = ("secret", "personal-data", "injection", "hidden-text")
# What these see in the original may be lost in an entry: a heading, a line break, a first word.
_ON_THE_ORIGINAL = [RULES[name] for name in (*_UNSAFE, "transient", "amended")]
_ON_PAIRS = [RULES[name] for name in ("duplicate", "near-duplicate", "contradiction")]
_ON_SIZE = engine.in_group("Size")
_ON_ENTRIES = [rule for rule in RULES.values() if rule not in (*_ON_PAIRS, *_ON_SIZE)]

_ORDER = Reason("order", "It tells the agent what to do.")
_STATEMENT = Reason("statement", "It says how things are.")
_UNREADABLE = Reason("unreadable", "It would not be read back as the entry that was written.")
_OVER_BUDGET = Reason("over-budget", "There is no room; raise the budget and import again.")


@dataclass(frozen=True, eq=False)
class Placement:
    """What becomes of an item. With no `section`, it is left out."""

    item: Item
    reason: Reason
    section: Section | None = None
    line: str = ""
    written: date | None = None
    dated_by: str | None = None
    overdue: bool = False

    @property
    def text(self) -> str | None:
        """The item's text, unless it is unsafe to repeat."""
        return None if self.reason.name in _UNSAFE else self.item.text

    def left_out(self, reason: Reason) -> "Placement":
        return replace(self, reason=reason, section=None, overdue=False)

    def write(self, revision: Revision) -> None:
        if self.section:
            revision.add(self.section, [self.line])


def propose(run: LintRun, origins: Sequence[Origin], orders_to: Section) -> list[Placement]:
    """A first placement for every item, from what the originals alone show."""
    return [found for origin in origins for found in _read(run, origin, origins, orders_to)]


def _read(
    run: LintRun, origin: Origin, origins: Sequence[Origin], orders_to: Section
) -> Iterator[Placement]:
    flagged = defaultdict(list)
    original = CheckedFile(LintRun(run.project, everything=True), origin.document)
    for finding in engine.check(original, _ON_THE_ORIGINAL):
        flagged[finding.line].append(finding)
    for item in Cutter(origin, flagged, origins).items():
        is_order = item.is_order or bool(not item.unfit and orders.find(item.text))
        findings = [f for line in chain(*item.context, item.lines) for f in flagged.get(line, ())]
        # An order may well say what it replaces.
        findings = [f for f in findings if not (is_order and f.rule == "amended")]
        if reason := _gravest(findings) or item.unfit:
            yield Placement(item, reason)
        else:
            yield _entry_for(run, item, orders_to if is_order else Section.FACTS)


def _gravest(findings: list[Finding]) -> Reason | None:
    finding = min(findings, key=lambda finding: finding.rule not in _UNSAFE, default=None)
    return Reason(finding.rule, finding.message) if finding else None


def _entry_for(run: LintRun, item: Item, section: Section) -> Placement:
    source, today = f"imported from {item.place}", run.today
    written, dated_by = item.origin.written(item.lines)
    written = min(written, today)
    dates = due_dates.fresh_dates(run.project.settings, written)
    values = {
        Section.FACTS: {"source": source, **dates},
        Section.PROPOSED: {"observed in": source, "date": str(today)},
        Section.RULES: {"why": source, "added": str(today)},
    }[section]
    item = item._replace(text=fields.as_text(item.text, SECTION_FIELDS[section]))
    line, is_fact = entry_line(section, item.text, values), section is Section.FACTS
    overdue = is_fact and dates["review by"] < str(today)
    reason = _STATEMENT if is_fact else _ORDER
    return Placement(item, reason, section, line, written, dated_by, overdue)


class Trial:
    """Tries entries out in a copy of the memory file, and drops those that lint objects to."""

    def __init__(self, run: LintRun, document: Document) -> None:
        self.run = run
        self.document = document

    def settle(self, placements: list[Placement]) -> list[Placement]:
        kept = sorted((p for p in placements if p.section), key=lambda p: p.overdue)
        reasons: dict[Placement, Reason] = {}
        while kept and (dropped := self._objections(kept)):
            reasons |= dropped
            kept = [placement for placement in kept if placement not in dropped]
        return [p.left_out(reasons[p]) if p in reasons else p for p in placements]

    def _objections(self, kept: list[Placement]) -> dict[Placement, Reason]:
        """One kind at a time, so that nothing gives way to an entry that is dropped itself."""
        document = self._with(kept)
        by_line = defaultdict(list)
        for entry in document.statements:
            by_line[document.line(entry.line)].append(entry)
        placed: dict[Entry, Placement] = {}
        for placement in reversed(kept):  # new lines are the last of their section
            same = by_line[placement.line]
            if same and (entry := same.pop()).text == placement.item.text:
                placed[entry] = placement
        if unread := set(kept).difference(placed.values()):
            return dict.fromkeys(unread, _UNREADABLE)
        page = CheckedFile(self.run, document, focus=list(reversed(placed)))
        return _faults(page, placed) or self._overlaps(page, placed) or self._overflow(kept)

    def _with(self, placements: list[Placement]) -> Document:
        revision = Revision(self.document)
        for section in dict.fromkeys(filter(None, (p.section for p in placements))):
            revision.add(section, [p.line for p in placements if p.section is section])
        return revision.result()

    def _overlaps(
        self, page: CheckedFile, placed: dict[Entry, Placement]
    ) -> dict[Placement, Reason]:
        found: dict[Placement, Reason] = {}
        for finding in engine.check(page, _ON_PAIRS):
            if (entry := page.document.entry_at(finding.line)) and entry in placed:
                other = page.related[entry][0].entry
                name = f"entry {other.id} of {self.document.name}"
                name = placed[other].item.place if other in placed else name
                verb = "may contradict" if finding.rule == "contradiction" else "repeats"
                found.setdefault(placed[entry], Reason(finding.rule, f"This {verb} {name}."))
        return found

    def _overflow(self, kept: list[Placement]) -> dict[Placement, Reason]:
        def overflows(last: int) -> bool:
            findings = engine.check(CheckedFile(self.run, self._with(kept[: last + 1])), _ON_SIZE)
            return any(f.rule == "over-budget" or f.severity == "error" for f in findings)

        # Each entry costs a token at least, which bounds the search in a huge file.
        most = min(len(kept), self.document.budget or len(kept))
        room = bisect_left(range(most), True, key=overflows)
        return dict.fromkeys(kept[room:], _OVER_BUDGET)


def _faults(page: CheckedFile, placed: dict[Entry, Placement]) -> dict[Placement, Reason]:
    by_line = defaultdict(list)
    for finding in engine.check(page, _ON_ENTRIES):
        if finding.rule != "overdue" or finding.severity == "error":
            by_line[finding.line].append(finding)
    reasons = {placement: _gravest(by_line[entry.line]) for entry, placement in placed.items()}
    return {placement: reason for placement, reason in reasons.items() if reason}
