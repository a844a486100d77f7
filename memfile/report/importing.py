"""What became of each imported item."""

from collections import Counter, defaultdict
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from memfile.display import plural, shorten
from memfile.document import Entry, Section
from memfile.importing import Imported, Options
from memfile.importing.items import UNSAFE, Item
from memfile.report.terminal import say

_REASON = attrgetter("reason")
_OUTCOMES = {
    Section.RULES: "rule",
    Section.FACTS: "fact",
    Section.PROPOSED: "proposal",
    None: "left-out",
}


class ImportView(NamedTuple):
    imported: Imported
    options: Options

    def as_json(self) -> dict[str, Any]:
        return {
            "path": self.imported.target,
            "dry_run": self.options.dry_run,
            "items": list(map(self._item_json, self.imported.items)),
            "tokens_moved": self.imported.moved,
        }

    def _item_json(self, item: Item) -> dict[str, Any]:
        under: set[Entry] = set()
        for node in item.above:  # one may be several paragraphs
            under.update(filter(None, map(item.origin.document.entry_at, node.lines)))
        return {
            "path": item.origin.name,
            "line": item.lines.start,
            "end": item.lines[-1],
            "under": sorted(entry.line for entry in under),
            "text": _safe_text(item),
            "outcome": _OUTCOMES[item.section],
            "reason": item.reason.name,
            "message": item.reason.message,
            "written": item.written,
            "dated_by": item.dated_by,
            "overdue": False,  # review dates are spread over the coming period
            "file": item.file,
            "moved": self.options.move and item.is_served,
        }

    def print_text(self) -> None:
        target, items, moved = self.imported
        added, left_out = defaultdict(list), defaultdict(list)
        for item in items:
            if item.section:
                added[item.file, _OUTCOMES[item.section]].append(item)
            else:
                left_out[item.reason.name].append(item)
        counts = []
        for (file, noun), group in added.items():
            counts.append(f"{plural(len(group), noun)} to {file}")
            _print_group(counts[-1], "bold green", group)
        for reason, group in sorted(left_out.items()):
            _print_group(f"Left out: {reason} ({len(group)})", "bold yellow", group)

        sections = Counter(item.section for item in items)
        add, take = ("Would add", "Would take") if self.options.dry_run else ("Added", "Took")
        summary = ", ".join(counts) or f"nothing to {target}"
        say(f"{add} {summary}; left out {sections[None]:,} of {plural(len(items), 'item')}.")
        for name, count in moved.items():
            say(f"{take} {count:,} tokens out of {name}; `memfile restore {name}` undoes that.")
        if sections[Section.PROPOSED]:
            say("Proposals bind nobody and last 30 days: `memfile review` offers each as a rule.")
        if sections[Section.FACTS]:
            say("To check a fact against the code: `memfile confirm ID --source FILE:LINE`.")
        if not self.options.move and (sections[Section.RULES] or sections[Section.FACTS]):
            say("The original is untouched, so agents read both; `--move` takes out what it can.")


def _safe_text(item: Item) -> str | None:
    return None if item.reason.name in UNSAFE else item.text


def _print_group(title: str, style: str, group: list[Item]) -> None:
    say((title, style))
    for reason, items in groupby(sorted(group, key=_REASON), _REASON):
        say(f"  {reason.message}")
        for item in items:
            say((f"    {item.place}  ", "cyan"), shorten(_safe_text(item) or "(not shown)", 70))
    say()
