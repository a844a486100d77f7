"""What `context` and `search` found."""

from typing import TYPE_CHECKING, Any, NamedTuple

from memfile.display import plural
from memfile.report.terminal import say, tell, write

if TYPE_CHECKING:  # each command loads only its own
    from memfile.recall.context import Context
    from memfile.recall.search import Results


class ContextView(NamedTuple):
    context: "Context"

    def as_json(self) -> dict[str, Any]:
        return self.context._asdict()

    def print_text(self) -> None:
        write(self.context.text)


class SearchView(NamedTuple):
    found: "Results"

    def as_json(self) -> dict[str, Any]:
        results = [match._asdict() for match in self.found.matches]
        return {"results": results, "withheld": self.found.withheld}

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
