"""What became of each imported item."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from memfile.display import plural, shorten
from memfile.document import Section
from memfile.importing import Imported, Item, Options
from memfile.importing.items import UNSAFE
from memfile.project import Project, store_paths
from memfile.report.terminal import say

_NOUNS = {Section.RULES: "rule", Section.FACTS: "fact", Section.PROPOSED: "proposal"}


class ImportView(NamedTuple):
    imported: Imported
    project: Project
    target: str
    options: Options

    def as_json(self) -> dict[str, Any]:
        return {
            "path": self.target,
            "dry_run": self.options.dry_run,
            "items": list(map(self._item_json, self.imported.items)),
            "tokens_moved": self.imported.moved,
        }

    def _item_json(self, item: Item) -> dict[str, Any]:
        outcome, file = "left-out", None
        if item.section:
            outcome, file = _NOUNS[item.section], self.target
        if item.topic:
            file = store_paths.file_of(self.project, None, item.topic)
        return {
            "path": item.origin.name,
            "line": item.lines.start,
            "end": item.lines[-1],
            "under": [node.lines.start for node in item.above],
            "text": _safe_text(item),
            "outcome": outcome,
            "reason": item.reason.name,
            "message": item.reason.message,
            "written": item.written,
            "dated_by": item.dated_by,
            "overdue": False,  # review dates are spread over the coming period
            "file": file,
            "moved": self.options.move and item.is_served,
        }

    def print_text(self) -> None:
        groups = defaultdict(list)
        for item in self.imported.items:
            title = item.section or f"Left out: {item.reason.name}"
            if item.topic:
                title = f"Store: {item.topic}"
            groups[not item.section, title].append(item)
        for (is_left_out, title), group in sorted(groups.items()):
            _print_group(title, group, is_left_out)
        say(self._summary())
        for line in self._advice():
            say(line)

    def _summary(self) -> str:
        items = self.imported.items
        counts = Counter(item.section for item in items if not item.topic)
        added = [plural(counts[key], noun) for key, noun in _NOUNS.items() if counts[key]]
        stored = sum(bool(item.topic) for item in items)
        in_store = f", and {plural(stored, 'fact')} to the store" if stored else ""
        return (
            f"{'Would add' if self.options.dry_run else 'Added'} "
            f"{' and '.join(added) or 'nothing'} to {self.target}{in_store}; "
            f"left out {counts[None]:,} of {plural(len(items), 'item')}."
        )

    def _advice(self) -> Iterator[str]:
        items, options = self.imported.items, self.options
        for name, count in self.imported.moved.items():
            if options.dry_run:
                yield f"Would take {count:,} tokens out of {name}; what is left out stays there."
            else:
                yield f"Took {count:,} tokens out of {name}; `memfile restore {name}` undoes that."
        sections = {item.section for item in items}
        if Section.PROPOSED in sections:
            yield "Proposals bind nobody and last 30 days: `memfile review` offers each as a rule."
        if Section.FACTS in sections:
            yield "To check a fact against the code: `memfile confirm ID --source FILE:LINE`."
        if not options.move and sections & {Section.RULES, Section.FACTS}:
            yield "The original is untouched, so agents read both; `--move` takes out what it can."


def _safe_text(item: Item) -> str | None:
    return None if item.reason.name in UNSAFE else item.text


def _print_group(title: str, group: list[Item], is_left_out: bool) -> None:
    say((f"{title} ({len(group)})", "bold yellow" if is_left_out else "bold green"))
    indent, message = "  ", ""
    for item in sorted(group, key=lambda item: item.reason):
        if is_left_out and item.reason.message != message:
            indent, message = "    ", item.reason.message
            say(f"  {message}")
        shown = shorten(_safe_text(item) or "(not shown)", 70)
        say((f"{indent}{item.place}  ", "cyan"), shown)
    say()
