"""The answer to a request to add, confirm or propose."""

from typing import Any, NamedTuple

from memfile.display import shorten
from memfile.edit.gate import Answer
from memfile.report.terminal import say, tell

_COLOURS = {"conflict": "bold yellow", "claimed": "bold yellow", "refused": "bold red"}


class AnswerView(NamedTuple):
    answer: Answer
    dry_run: bool

    def as_json(self) -> dict[str, Any]:
        return self.answer.as_json()

    def print_text(self) -> None:
        answer = self.answer
        label: str = answer.outcome
        if answer.rule and not answer.ok:
            label += f" ({answer.rule})"
        note = "  (dry run: nothing was written)" if self.dry_run and answer.ok else ""
        say(
            (label, _COLOURS.get(answer.outcome, "bold green")),
            (f" {answer.id}" if answer.id else "", "cyan"),
            f": {answer.message}",
            (note, "dim"),
        )
        for detail in answer.details:
            say(f"  {detail}")
        if answer.outcome == "conflict":
            for other in answer.candidates:
                place = f"  {other.path}:{other.line}"
                say((f"  {other.id}", "cyan"), f"  {shorten(other.text, 100)}", (place, "dim"))
        for fact in answer.nearest:
            say("  Near ", (fact.id, "cyan"), f' "{shorten(fact.text, 100)}". If that is outdated:')
            say((f"    {fact.command}", "dim"))


def tell_approved(commit: str) -> None:
    tell(f"Recorded as approved, in commit {commit[:7]}.")
