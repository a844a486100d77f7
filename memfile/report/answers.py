"""What the gate answered, and what `forget` and `restore` found."""

from typing import Any, NamedTuple

from memfile.display import plural, shorten
from memfile.edit.forget import Forgotten
from memfile.edit.gate import Answer
from memfile.edit.trash import Removed
from memfile.report.output import fields_of
from memfile.report.terminal import say, tell

_COLOURS = {"conflict": "bold yellow", "claimed": "bold yellow", "refused": "bold red"}
_LISTED_COMMITS = 5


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


class ForgottenView(NamedTuple):
    result: Forgotten
    purge: bool
    dry_run: bool

    def as_json(self) -> dict[str, Any]:
        gone = [fields_of(entry, "id", "path", "text") for entry in self.result.entries]
        record = {"dry_run": self.dry_run, "forgotten": gone}
        if self.purge:
            record |= {"purged_copies": self.result.purged, "commits": self.result.commits}
        return record

    def print_text(self) -> None:
        verb = "Would forget " if self.dry_run else "Forgot "
        for entry in self.result.entries:
            text = "" if self.purge else f"  {shorten(entry.text, 100)}"
            say(verb, (entry.id, "cyan"), text, (f"  ({entry.path})", "dim"))
        if self.purge:
            self._print_purge()
        else:
            say(("`memfile restore ID` brings it back.", "dim"))

    def _print_purge(self) -> None:
        copies = plural(self.result.purged, "local copy", "local copies")
        say(f"{'Would clear' if self.dry_run else 'Cleared'} {copies}.")
        commits = self.result.commits
        if not commits:
            say("Git history holds no copy.")
            return
        listed = " ".join(commit[:7] for commit in commits[:_LISTED_COMMITS])
        number = plural(len(commits), "commit")
        say((f"Git history still holds it, in {number}: {listed}.", "yellow"))
        say("Only rewriting history (git filter-repo) removes it there, and from no other clone.")


class RestorableView(NamedTuple):
    copies: list[Removed]

    def as_json(self) -> dict[str, Any]:
        names = ("id", "path", "section", "text", "reason", "day")
        return {"removed": [fields_of(copy, *names) for copy in self.copies]}

    def print_text(self) -> None:
        if not self.copies:
            say("Nothing has been removed.")
            return
        for copy in self.copies:
            about = f"  ({copy.reason}, {copy.day}, {copy.path})"
            say((copy.id, "cyan"), f"  {shorten(copy.text, 100)}", (about, "dim"), indent=10)
        say("`memfile restore ID` brings one back.")
