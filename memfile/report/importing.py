"""What became of each imported item."""

from collections import Counter
from typing import Any, NamedTuple

from memfile.display import plural, shorten
from memfile.document import Section
from memfile.importing import Placement
from memfile.report.terminal import say, tell

_NOUNS = {Section.FACTS: "fact", Section.PROPOSED: "proposal", Section.RULES: "rule"}


class ImportView(NamedTuple):
    placements: list[Placement]
    target: str
    dry_run: bool

    def as_json(self) -> dict[str, Any]:
        items = list(map(_placement_json, self.placements))
        return {"path": self.target, "dry_run": self.dry_run, "items": items}

    def print_text(self) -> None:
        groups: dict[tuple[bool, str], list[Placement]] = {}
        for placement in self.placements:
            title = placement.section or f"Left out: {placement.reason.name}"
            groups.setdefault((not placement.section, title), []).append(placement)
        for (is_left_out, title), group in sorted(groups.items()):
            _print_group(title, group, is_left_out)
        self._print_summary()

    def _print_summary(self) -> None:
        counts = Counter(placement.section for placement in self.placements)
        added = [plural(counts[key], noun) for key, noun in _NOUNS.items() if counts[key]]
        verb = "Would add" if self.dry_run else "Added"
        say(
            f"{verb} {' and '.join(added) or 'nothing'} to {self.target}; ",
            f"left out {counts[None]:,} of {plural(len(self.placements), 'item')}.",
        )
        if overdue := sum(placement.overdue for placement in self.placements):
            say(
                f"{plural(overdue, 'fact is', 'facts are')} already overdue: "
                "`memfile expire --interactive` asks which are still true."
            )
        if counts[Section.PROPOSED]:
            say(
                "Proposals bind nobody and expire in 30 days: "
                "`memfile review` offers each as a rule."
            )
        if counts[Section.FACTS]:
            say("To have a fact checked against the code: `memfile confirm ID --source FILE:LINE`.")
        if added:
            say(
                "The original is untouched. Delete from it what you keep here, or agents read both."
            )


def tell_dates_too_recent() -> None:
    tell("This clone is shallow, so some dates are too recent; `git fetch --unshallow` helps.")


def _placement_json(placement: Placement) -> dict[str, Any]:
    item = placement.item
    return {
        "path": item.origin.name,
        "line": item.lines.start,
        "end": item.lines[-1],
        "under": [lines.start for lines in item.context],
        "text": placement.text,
        "outcome": _NOUNS[placement.section] if placement.section else "left-out",
        "reason": placement.reason.name,
        "message": placement.reason.message,
        "written": placement.written,
        "dated_by": placement.dated_by,
        "overdue": placement.overdue,
    }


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
    text = "(not shown)" if placement.text is None else shorten(placement.text, 70)
    remark = f"  overdue: written {placement.written}" if placement.overdue else ""
    say((f"{indent}{placement.item.place}  ", "cyan"), text, (remark, "yellow"))
