"""What `context` and `search` found."""

from typing import Any, NamedTuple

from memfile.context.items import Context, Priority, Selection
from memfile.context.lookup import Results
from memfile.display import plural, safe
from memfile.report.terminal import say, tell, warn, write


class ContextView(NamedTuple):
    context: Context
    selection: Selection

    def as_json(self) -> dict[str, Any]:
        unread = [part._asdict() for part in self.selection.unread]
        return {**self.context._asdict(), "unread": unread, "warnings": self._warnings()}

    def print_text(self) -> None:
        write(self.context.text)
        if not self.context.text:
            tell("No fact cites that.")
        for line in self._warnings():
            if safe(line) not in self.context.text:  # it was dropped to fit
                warn(line)

    def _warnings(self) -> list[str]:
        return [item.line for item in self.selection.items if item.priority is Priority.WARNING]


def tell_cited(name: str, count: int) -> None:
    if not count:
        tell(f"No fact in {name} cites a file.")
        return
    tell(
        f"{plural(count, 'fact cites', 'facts cite')} a file. The hook hands each to an agent that "
        "reads or edits its file, and so does `memfile context --for PATH`."
    )


class SearchView(NamedTuple):
    found: Results

    def as_json(self) -> dict[str, Any]:
        results = [match._asdict() for match in self.found.matches]
        return {
            "results": results,
            "withheld": self.found.withheld,
            "warnings": self.found.warnings,
        }

    def print_text(self) -> None:
        for match in self.found.matches:
            doubt = f"  source {match.evidence}" if match.evidence in ("changed", "missing") else ""
            say((match.id, "cyan"), f"  {match.text}", (doubt, "yellow"), indent=10)
            dates = f"confirmed {match.confirmed}, review by {match.review_by}"
            say((f"          {match.topic}; source {match.source}; {dates}", "dim"))
        if not self.found.matches:
            tell("No fact in the store matches. The always-loaded ones are in `memfile context`.")
        for reason, count in self.found.withheld.items():
            tell((f"Withheld {plural(count, f'{reason} fact')}.", "dim"))
        for line in self.found.warnings:
            warn(line)
