"""Entries tried out in a copy of the memory file. Those that lint objects to are left out."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from memfile.document import Document, Entry, Revision, Section, fields
from memfile.importing.items import Reason
from memfile.importing.placement import UNSAFE, Placement, write
from memfile.lint import engine
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.lint.finding import Finding
from memfile.project import due_dates

Reasons = dict[Placement, Reason]

_ON_PAIRS = [engine.RULES[name] for name in ("duplicate", "near-duplicate", "contradiction")]
_ON_THE_FILE = engine.in_group("Size", "Loading")
_ON_ENTRIES = [rule for rule in engine.RULES.values() if rule not in (*_ON_PAIRS, *_ON_THE_FILE)]
_UNREADABLE = Reason("unreadable", "It would not be read back as the entry that was written.")


def gravest(findings: list[Finding]) -> Reason | None:
    finding = min(findings, key=lambda finding: finding.rule not in UNSAFE, default=None)
    return Reason(finding.rule, finding.message) if finding else None


class Trial:
    """`stored` are the project's facts in the store, each with its file."""

    def __init__(
        self, run: LintRun, document: Document, stored: Sequence[tuple[str, Entry]], force: bool
    ) -> None:
        self.run = run
        self.document = document
        self.stored = stored
        self.force = force

    def settle(self, placements: list[Placement]) -> list[Placement]:
        placements = list(map(self._unless_known, placements))
        kept = [placement for placement in placements if placement.section]
        reasons: Reasons = {}
        while kept and (dropped := self._objections(kept)):
            reasons |= dropped
            kept = [placement for placement in kept if placement not in dropped]
        return [p.left_out(reasons[p]) if p in reasons else p for p in placements]

    def _unless_known(self, placement: Placement) -> Placement:
        """An earlier import may have written it with its heading in front, or under its heading."""
        item = placement.item
        if not placement.section:
            return placement
        for name, entry in self._known.get(fields.identify(item.under_heading), ()):
            if not item.headings or item.headings[-1].strip("*") in " ".join(entry.group):
                return self._as_known(placement, name, entry)
        for name, entry in self._known.get(fields.identify(replace(placement, group="").text), ()):
            return self._as_known(placement, name, entry)
        return placement

    @cached_property
    def _known(self) -> dict[str, list[tuple[str, Entry]]]:
        known = defaultdict(list)
        own = [(self.document.name, entry) for entry in self.document.statements]
        for name, entry in (*own, *self.stored):
            known[entry.id].append((name, entry))
        return known

    def _as_known(self, placement: Placement, name: str, entry: Entry) -> Placement:
        reason = Reason("duplicate", f"This repeats entry {entry.id} of {name}.")
        is_expired = due_dates.is_expired(entry, self.run.project.settings, self.run.today)
        is_served = entry.section in (Section.RULES, Section.FACTS) and not is_expired
        known = replace(placement.left_out(reason), is_known=is_served)
        return replace(known, group=" ".join(entry.group), values=entry.values)

    def _objections(self, kept: list[Placement]) -> Reasons:
        """One kind at a time, so that nothing gives way to an entry that is dropped itself."""
        revision = Revision(self.document)
        write(revision, kept)
        document = revision.result()
        by_line = defaultdict(list)
        for entry in document.statements:
            by_line[entry.section, document.line(entry.line)].append(entry)
        placed: dict[Entry, Placement] = {}
        for placement in reversed(kept):
            same = by_line[placement.section, placement.line]
            if same and (entry := same.pop()).text == placement.text:
                placed[entry] = placement
        if unread := set(kept).difference(placed.values()):
            return dict.fromkeys(unread, _UNREADABLE)
        focus = sorted(placed, key=lambda entry: entry.line)
        file = CheckedFile(self.run, document, focus=focus, neighbours=self.stored)
        return self._faults(file, placed) or self._overlaps(file, placed)

    def _counts(self, finding: Finding) -> bool:
        return not self.force or finding.severity == "error" or finding.rule in UNSAFE

    def _faults(self, file: CheckedFile, placed: dict[Entry, Placement]) -> Reasons:
        by_line = defaultdict(list)
        for finding in filter(self._counts, engine.check(file, _ON_ENTRIES)):
            by_line[finding.line].append(finding)
        reasons = {}
        for entry, placement in placed.items():
            over_it = by_line[entry.parent.line] if entry.parent and entry.group else []
            if reason := gravest(by_line[entry.line] + over_it):
                reasons[placement] = reason
        return reasons

    def _overlaps(self, file: CheckedFile, placed: dict[Entry, Placement]) -> Reasons:
        found: Reasons = {}
        for finding in filter(self._counts, engine.check(file, _ON_PAIRS)):
            entry = file.document.entry_at(finding.line)
            if not entry or entry not in placed:
                continue
            for path, other, relation in file.related[entry]:
                if relation and other in placed and _share_a_table(placed[entry], placed[other]):
                    continue
                name = (
                    placed[other].item.place if other in placed else f"entry {other.id} of {path}"
                )
                verb = "may contradict" if finding.rule == "contradiction" else "repeats"
                found.setdefault(placed[entry], Reason(finding.rule, f"This {verb} {name}."))
        return found


def _share_a_table(one: Placement, other: Placement) -> bool:
    """Rows are about different things, however alike they are."""
    first, second = one.item, other.item
    return bool(first.table) and (first.origin, first.table) == (second.origin, second.table)
