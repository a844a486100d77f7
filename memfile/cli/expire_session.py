"""`memfile expire --interactive`: the doubtful facts one by one, then the unchanged together."""

from memfile.cli import prompt
from memfile.edit.add import Request
from memfile.edit.due import Due, Expiry, unchanged
from memfile.edit.expire import put_to_gate
from memfile.edit.gate import Session
from memfile.edit.suspect_lines import SuspectLine
from memfile.lint.checked_file import LintRun
from memfile.report import expiry_cards
from memfile.report.terminal import warn
from memfile.sources import State


class _QuitError(Exception):
    """The person has had enough. What was decided so far stands."""


def ask_about(session: Session, expiry: Expiry, within: int | None) -> Expiry:
    """`expiry` with the person's decisions. Whatever was not asked about is kept."""
    overdue = [item._replace(action="kept") for item in expiry.having("removed")]
    items = sorted([*overdue, *expiry.facts_within(within)], key=Due.urgency)
    questions = _Questions(session)
    together = unchanged(questions.run, items)
    if len(together) == 1:
        together = []
    try:
        questions.one_by_one([item for item in items if item not in together])
        if together:
            questions.all_at_once(together)
        if not session.agent:  # instructions go only at a person's word
            questions.lines(list(expiry.suspects))
    except _QuitError:
        pass
    return expiry.acting_on([*overdue, *questions.decided])


class _Questions:
    def __init__(self, session: Session) -> None:
        self._trial = session._replace(dry_run=True)
        self.run = LintRun(session.project)
        self.decided: list[Due] = []

    def one_by_one(self, items: list[Due]) -> None:
        for at, item in enumerate(items, start=1):
            position = f"{at}/{len(items)}"
            if item.kind == "fact":
                self.decided.append(self._fact(item, position))
                continue
            expiry_cards.show_due(item, position, self.run.drift)
            if _choose("", "remove", "skip") == "remove":
                self.decided.append(item._replace(action="removed"))

    def all_at_once(self, facts: list[Due]) -> None:
        expiry_cards.show_unchanged(facts)
        answer = _choose(f"Confirm all {len(facts)}?", "confirm", "one by one", "skip")
        if answer == "confirm":
            self.decided += [item._replace(action="confirmed") for item in facts]
        elif answer == "one by one":
            self.one_by_one(facts)

    def lines(self, suspects: list[SuspectLine]) -> None:
        for at, line in enumerate(suspects, start=1):
            expiry_cards.show_suspect(line, f"{at}/{len(suspects)}")
            if _choose("Still true?", "keep", "remove") == "remove":
                self.decided.append(Due(line.document, line.entry, 0, False, "removed"))

    def _fact(self, item: Due, position: str) -> Due:
        trial = put_to_gate(self._trial, item)
        expiry_cards.show_due(item, position, self.run.drift, "" if trial.ok else trial.message)
        choices = ["confirm"] if trial.ok else []
        while True:
            answer = _choose("Still true?", *choices, "edit", "remove", "skip")
            if answer == "skip":
                return item
            if answer == "remove":
                return item._replace(action="removed")
            if answer == "confirm" and self._is_meant(item):
                return item._replace(action="confirmed")
            if answer == "edit" and (replaced := self._replaced(item)):
                return replaced

    def _is_meant(self, item: Due) -> bool:
        drift = self.run.drift
        is_contradicted = item.evidence is State.CHANGED or drift.doubt(item.document, item.entry)
        if not is_contradicted:
            return True
        return _choose("The code says otherwise. Confirm it anyway?", "yes", "no") == "yes"

    def _replaced(self, item: Due) -> Due | None:
        text = prompt.ask("What is true now?")
        if not text:
            return None
        evidence = self.run.drift.check(item.document, item.entry)
        usual = evidence.source_to_confirm or item.entry.get("source")
        source = prompt.ask(f"Source [{usual}]:") or usual
        request = Request(text, source, replace=item.entry.id)
        replaced = item._replace(action="replaced", replacement=request)
        answer = put_to_gate(self._trial, replaced)
        if answer.outcome not in ("replaced", "refreshed"):
            warn(answer.message if not answer.ok else "A fact cannot rest on outside content.")
            return None
        for remark in answer.details:
            warn(remark)
        return replaced


def _choose(question: str, *choices: str) -> str:
    answer = prompt.choose(question, *choices)
    if answer == prompt.QUIT:
        raise _QuitError
    return answer
