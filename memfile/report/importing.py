"""What became of each imported item."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from memfile.display import plural, shorten
from memfile.document import Section
from memfile.importing import Imported, Options, Placement
from memfile.project import Project, store_paths
from memfile.report.init import say_instructions_set
from memfile.report.terminal import say, tell, warn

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
            "items": list(map(self._item_json, self.imported.placements)),
            "tokens_moved": self.imported.savings,
        }

    def _item_json(self, placement: Placement) -> dict[str, Any]:
        item, file = placement.item, self.target if placement.section else None
        if placement.topic:
            file = store_paths.file_of(self.project, None, placement.topic)
        return {
            "path": item.origin.name,
            "line": item.lines.start,
            "end": item.lines[-1],
            "under": [lines.start for lines in item.context],
            "text": placement.shown_text,
            "outcome": _NOUNS[placement.section] if placement.section else "left-out",
            "reason": placement.reason.name,
            "message": placement.reason.message,
            "written": placement.written,
            "dated_by": placement.dated_by,
            "overdue": False,  # review dates are spread over the coming period
            "file": file,
            "moved": self.options.move and placement.is_served,
        }

    def print_text(self) -> None:
        groups: dict[tuple[bool, str], list[Placement]] = {}
        for placement in self.imported.placements:
            groups.setdefault((not placement.section, _title(placement)), []).append(placement)
        for (is_left_out, title), group in sorted(groups.items()):
            _print_group(title, group, is_left_out)
        say(self._summary())
        say_instructions_set(self.imported.settings_file)
        for line in self._advice():
            say(line)

    def _summary(self) -> str:
        placements = self.imported.placements
        counts = Counter(placement.section for placement in placements if not placement.topic)
        added = [plural(counts[key], noun) for key, noun in _NOUNS.items() if counts[key]]
        stored = sum(bool(placement.topic) for placement in placements)
        in_store = f", and {plural(stored, 'fact')} to the store" if stored else ""
        return (
            f"{'Would add' if self.options.dry_run else 'Added'} "
            f"{' and '.join(added) or 'nothing'} to {self.target}{in_store}; "
            f"left out {counts[None]:,} of {plural(len(placements), 'item')}."
        )

    def _advice(self) -> Iterator[str]:
        placements, options = self.imported.placements, self.options
        for name, saving in self.imported.savings.items():
            if options.dry_run:
                yield f"Would take {saving:,} tokens out of {name}; what is left out stays there."
            else:
                yield f"Took {saving:,} tokens out of {name}; `memfile restore {name}` undoes that."
        if any(placement.section is Section.PROPOSED for placement in placements):
            yield "Proposals bind nobody and last 30 days: `memfile review` offers each as a rule."
        if any(placement.section is Section.FACTS for placement in placements):
            yield "To check a fact against the code: `memfile confirm ID --source FILE:LINE`."
        if not options.move and any(placement.is_served for placement in placements):
            yield "The original is untouched, so agents read both; `--move` takes out what is here."


def tell_dates_too_recent() -> None:
    tell("This clone is shallow, so some dates are too recent; `git fetch --unshallow` helps.")


def warn_not_loaded(target: str, host: str) -> None:
    warn(f"No agent loads {target} yet. Run `memfile install {host}`, or they lose what is moved.")


def _title(placement: Placement) -> str:
    if placement.topic:
        return f"Store: {placement.topic}"
    return placement.section or f"Left out: {placement.reason.name}"


def _print_group(title: str, group: list[Placement], is_left_out: bool) -> None:
    say((f"{title} ({len(group)})", "bold yellow" if is_left_out else "bold green"))
    for message in dict.fromkeys(placement.reason.message for placement in group):
        if is_left_out:
            say(f"  {message}")
        for placement in group:
            if placement.reason.message == message:
                _print_placement(placement, indent="    " if is_left_out else "  ")
    say()


def _print_placement(placement: Placement, indent: str) -> None:
    text = placement.shown_text
    shown = "(not shown)" if text is None else shorten(text, 70)
    say((f"{indent}{placement.item.place}  ", "cyan"), shown)
