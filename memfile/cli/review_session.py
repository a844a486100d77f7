"""Review at a terminal: one change at a time, riskiest first, then the open proposals."""

from typing import Literal, NamedTuple, cast

from memfile.context.withheld import reason_to_withhold, unsafe_lines
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.project import due_dates
from memfile.report import terminal
from memfile.report.review import text
from memfile.report.review.triage import Triage
from memfile.review.changes import proposal_in
from memfile.review.decisions import Decision, Verdict, can_demote
from memfile.review.model import Change, Review

_UNDO = "undo"
_ONE_BY_ONE = "one by one"


class _Question(NamedTuple):
    about: Literal["change", "dates", "proposal"]
    changes: list[Change]  # only new dates are asked about together
    position: str = ""


class ReviewSession:
    """Collects a person's decisions. Nothing is written until the caller records them."""

    def __init__(self, review: Review) -> None:
        self.decisions: list[Decision] = []
        self._triage = triage = Triage(review)
        self._questions = _one_by_one(triage.violations + triage.flagged + triage.ordinary)
        if triage.redated:
            self._questions.append(_Question("dates", triage.redated))
        for pair, entry in review.proposals():
            self._questions.append(_Question("proposal", [proposal_in(pair, entry)]))

    def run(self) -> None:
        """Ask up to the end, or until the person quits."""
        text.show_opening(self._triage)
        undo_stack: list[tuple[list[_Question], int]] = []
        while self._questions:
            answer = self._ask(self._questions[0], can_undo=bool(undo_stack))
            if answer == terminal.QUIT:
                return
            if answer == _UNDO:
                self._questions, decided = undo_stack.pop()
                text.show_undone(self.decisions[decided:])
                del self.decisions[decided:]
            else:
                undo_stack.append((self._questions, len(self.decisions)))
                self._questions = self._carry_out(answer)

    def _ask(self, question: _Question, can_undo: bool) -> str:
        change, heading = question.changes[0], ""
        if question.about == "change":
            text.show_change(self._triage, change, question.position)
            choices = _verdicts_on(change)
        elif question.about == "dates":
            text.show_new_dates(self._triage, question.changes)
            heading, choices = "All of them:", ["approve", "reject", _ONE_BY_ONE]
        else:
            choices = self._show_proposal(change)
        choices.append("skip")
        if question.about == "change" and self._is_routine(question):
            remaining = sum(len(each.changes) for each in filter(self._is_routine, self._questions))
            if remaining > 1:
                choices.append(f"finish: approve the remaining {remaining}")
        if can_undo:
            choices.append(_UNDO)
        return terminal.choose(heading, *choices)

    def _carry_out(self, answer: str) -> list[_Question]:
        """Note the answer to the first question. Returns the questions that are left."""
        question, *rest = self._questions
        if answer == _ONE_BY_ONE:
            return _one_by_one(question.changes) + rest
        if answer.startswith("finish"):
            rest = []
            for each in self._questions:
                if self._is_routine(each):
                    self._decide(each, "approve")
                else:
                    rest.append(each)
        elif answer != "skip":
            self._decide(question, cast(Verdict, answer))
        return rest

    def _decide(self, question: _Question, verdict: Verdict) -> None:
        for change in question.changes:
            why = _ask_why(change) if verdict == "promote" else ""
            self.decisions.append(Decision(verdict, change, why))

    def _is_routine(self, question: _Question) -> bool:
        """Whether it may be approved in bulk: nothing binds, and nothing objects."""
        for change in question.changes:
            if not change.is_routine or change.findings or self._triage.problem_of(change):
                return False
        return True

    def _show_proposal(self, change: Change) -> list[str]:
        """Returns what may be done with it."""
        entry = change.steps[0].entry
        file = CheckedFile(LintRun(self._triage.review.view), change.pair.alignment.new)
        is_unsafe = reason_to_withhold(file, entry, unsafe_lines(file)) == "unsafe"
        text.show_proposal(change, entry, due_dates.days_left(entry, file.today), is_unsafe)
        if is_unsafe:
            return ["drop"]
        return ["promote", "drop"]


def _one_by_one(changes: list[Change]) -> list[_Question]:
    return [_Question("change", [c], f"{at}/{len(changes)}") for at, c in enumerate(changes, 1)]


def _verdicts_on(change: Change) -> list[str]:
    verdicts = ["approve"]
    if not change.cannot_reject:
        verdicts.append("reject")
    if can_demote(change):
        verdicts.append("demote")
    return verdicts


def _ask_why(change: Change) -> str:
    proposal = change.steps[0].entry
    usual = proposal.get("why") or proposal.get("observed in") or "agreed in review"
    return terminal.ask(f"Why is this a rule? [{usual}]").replace("·", "-") or usual
