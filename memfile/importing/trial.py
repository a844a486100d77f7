"""Entries tried out in a copy of the memory file: are they new, does lint object, is there room?"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from memfile import tokens
from memfile.document import Document, Entry, Revision, Section, fields
from memfile.hosts import table
from memfile.importing.items import UNSAFE, Item, Reason
from memfile.lint import engine
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.lint.finding import Finding
from memfile.lint.rules.size import served_line
from memfile.project import file_names, store_paths

_ON_PAIRS = [engine.RULES[name] for name in ("duplicate", "near-duplicate", "contradiction")]
_ON_THE_FILE = engine.in_group("Size", "Loading")
_ON_ENTRIES = [rule for rule in engine.RULES.values() if rule not in (*_ON_PAIRS, *_ON_THE_FILE)]

_UNREADABLE = Reason("unreadable", "It would not be read back as the entry that was written.")
_OVER_BUDGET = Reason("over-budget", "There is no room; raise the budget and import again.")
_OVER_HOOK = Reason("over-host-limit", "A hook could not deliver it with the entries before it.")
_STORED = Reason("stored", "The memory file has no room for it; `memfile search` finds it.")

# The least that any hook delivers, less room for `context`'s own lines and the store's topics.
_HOOK_CHARACTERS = min(hooks.max_characters for hooks in table.HOOKS.values()) - 1400
_HOOK_TOKENS = min(hooks.max_tokens or 10**9 for hooks in table.HOOKS.values()) - 350
_SLACK = 0.01  # the tokens of a text are not quite the sum of its lines'


def write(revision: Revision, items: Iterable[Item]) -> None:
    """Add the entries, each under its heading."""
    by_place = defaultdict(list)
    for item in items:
        if item.section:
            by_place[item.section, item.group].append(item.line)
    present = {(entry.section, entry.group) for entry in revision.document.statements}
    # Loose entries come first, or they would stand under a new heading.
    for section, group in sorted(by_place, key=lambda place: bool(place[1])):
        lines = by_place[section, group]
        if group and (section, (group,)) not in present:
            lines = ["", f"### {group}", *lines]
        revision.add(section, lines, group=[group])


def gravest(findings: list[Finding]) -> Reason:
    finding = min(findings, key=lambda finding: finding.rule not in UNSAFE)
    return Reason(finding.rule, finding.message)


class Trial:
    """`stored` are the project's facts in the store, each with its file."""

    def __init__(
        self, run: LintRun, memory: Document, stored: Sequence[tuple[str, Entry]], force: bool
    ) -> None:
        self.run = run
        self.memory = memory
        self.stored = stored
        self.force = force

    def leave_out_faulty(self, items: list[Item]) -> None:
        known = {entry.id: name for name, entry in self.stored}
        for entry in self.memory.statements:
            known[entry.id] = self.memory.name
        for item in items:
            if item.section and (entry_id := fields.identify(item.text)) in known:
                message = f"This repeats entry {entry_id} of {known[entry_id]}."
                item.leave_out(Reason("duplicate", message))
        while faulty := self._objections([item for item in items if item.section]):
            for item, reason in faulty.items():
                item.leave_out(reason)

    def _objections(self, items: list[Item]) -> dict[Item, Reason]:
        """One kind at a time, so that nothing gives way to an entry that is dropped itself."""
        revision = Revision(self.memory)
        write(revision, items)
        draft = revision.result()
        by_line = defaultdict(list)
        for entry in draft.statements:
            by_line[entry.section, draft.line(entry.line)].append(entry)
        placed, unread = {}, {}
        for item in reversed(items):
            same = by_line[item.section, item.line]
            if same and (same[-1].text, "".join(same[-1].group)) == (item.text, item.group):
                placed[same.pop()] = item
            else:
                unread[item] = _UNREADABLE
        focus = sorted(placed, key=lambda entry: entry.line)
        file = CheckedFile(self.run, draft, focus=focus, neighbours=self.stored)
        return unread or self._faults(file, placed) or self._overlaps(file, placed)

    def _counts(self, finding: Finding) -> bool:
        return not self.force or finding.severity == "error" or finding.rule in UNSAFE

    def _faults(self, file: CheckedFile, placed: dict[Entry, Item]) -> dict[Item, Reason]:
        by_line = defaultdict(list)
        for finding in filter(self._counts, engine.check(file, _ON_ENTRIES)):
            by_line[finding.line].append(finding)
        reasons = {}
        for entry, item in placed.items():
            if entry.parent and entry.group:
                by_line[entry.line] += by_line[entry.parent.line]
            if by_line[entry.line]:
                reasons[item] = gravest(by_line[entry.line])
        return reasons

    def _overlaps(self, file: CheckedFile, placed: dict[Entry, Item]) -> dict[Item, Reason]:
        reasons: dict[Item, Reason] = {}
        for finding in filter(self._counts, engine.check(file, _ON_PAIRS)):
            entry = file.document.entry_at(finding.line)
            if not entry or entry not in placed:
                continue
            verb = "may contradict" if finding.rule == "contradiction" else "repeats"
            for path, other, relation in file.related[entry]:
                name = f"entry {other.id} of {path}"
                if other in placed:
                    name = placed[other].place
                    if relation and _share_a_table(placed[entry], placed[other]):
                        continue
                reasons.setdefault(placed[entry], Reason(finding.rule, f"This {verb} {name}."))
        return reasons


def _share_a_table(one: Item, other: Item) -> bool:
    """Rows are about different things, however alike they are."""
    first, second = (item.origin.document.entry_at(item.lines.start) for item in (one, other))
    return bool(first and second and first.kind == "row" and first.lead is second.lead)


def fit(memory: Document, items: list[Item], may_store: bool) -> None:
    """Keep within the budget and within what a hook delivers. Rules get room first."""
    groups = set()
    served = []
    for entry in memory.entries_in(Section.RULES, Section.FACTS):
        groups.add((entry.section, " ".join(entry.group)))
        served.append(served_line(entry.section, entry.text, entry.values))
    given = "\n".join(served + [f"### {group}" for _, group in groups])
    budget = (memory.budget or 10**9) * (1 - _SLACK) - _cost(memory.text)
    characters, hook_tokens = _HOOK_CHARACTERS - len(given), _HOOK_TOKENS - _cost(given)

    entered = [item for item in items if item.section]
    for item in sorted(entered, key=lambda item: [*Section].index(item.section)):
        heading = in_hook = ""
        if item.group and (item.section, item.group) not in groups:
            heading = f"### {item.group}\n"
        if item.is_served:
            in_hook = heading + served_line(item.section, item.text, item.values) + "\n"
        in_file = _cost(f"{heading}{item.line}\n")
        fits_hook = not in_hook or (len(in_hook) <= characters and _cost(in_hook) <= hook_tokens)
        if in_file <= budget and fits_hook:
            budget -= in_file
            characters -= len(in_hook)
            hook_tokens -= _cost(in_hook)
            groups.add((item.section, item.group))
        elif may_store and item.section is Section.FACTS:
            item.reason, item.topic = _STORED, _topic(item)
        else:
            item.leave_out(_OVER_BUDGET if fits_hook else _OVER_HOOK)


def _cost(text: str) -> int:
    return tokens.count(text).tokens


def _topic(item: Item) -> str:
    """The outermost heading, which keeps the topics few."""
    for node in item.headings:
        topic = file_names.slug(node.text)
        if node is not item.origin.title and topic and not store_paths.is_unsafe(topic):
            return topic
    return "general"
