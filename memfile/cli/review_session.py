"""Review at a terminal: one change at a time, riskiest first, then the open proposals."""

from typing import NamedTuple, cast

from memfile.cli import prompt
from memfile.context.withheld import reason_to_withhold, unsafe_lines
from memfile.document import Entry
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.project import due_dates
from memfile.report.review import text
from memfile.report.review.triage import Triage
from memfile.review.changes import proposal_in
from memfile.review.decisions import Decision, Verdict, can_demote
from memfile.review.file_pairs import FilePair
from memfile.review.model import Change, Review

_UNDO = "undo"
_ONE_BY_ONE = "one by one"


class _AboutChange(NamedTuple):
    change: Change
    position: str


class _AboutDates(NamedTuple):
    changes: list[Change]


class _AboutProposal(NamedTuple):
    pair: FilePair
    entry: Entry


_Question = _AboutChange | _AboutDates | _AboutProposal


class _Stage(NamedTuple):
    """Where a session stands. Undo goes back to the stage before."""

    questions: tuple[_Question, ...]
    decisions: tuple[Decision, ...] = ()

    def answered(self, *decisions: Decision) -> "_Stage":
        return _Stage(self.questions[1:], self.decisions + decisions)


class ReviewSession:
    """Collects a person's decisions. Nothing is written until the caller records them."""

    def __init__(self, review: Review) -> None:
        self._triage = triage = Triage(review)
        questions: list[_Question] = []
        questions += _one_by_one([*triage.violations, *triage.flagged, *triage.ordinary])
        if triage.redated:
            questions.append(_AboutDates(triage.redated))
        questions += [_AboutProposal(*proposal) for proposal in review.proposals()]
        self._stages = [_Stage(tuple(questions))]

    @property
    def decisions(self) -> list[Decision]:
        return list(self._stages[-1].decisions)

    def run(self) -> None:
        """Ask up to the end, or until the person quits."""
        text.show_opening(self._triage)
        while self._stages[-1].questions:
            stage = self._stages[-1]
            answer = self._ask(stage)
            if answer == prompt.QUIT:
                return
            if answer == _UNDO:
                self._stages.pop()
                text.show_undone(list(stage.decisions[len(self.decisions) :]))
            else:
                self._stages.append(self._after(stage, answer))

    def _ask(self, stage: _Stage) -> str:
        question, heading = stage.questions[0], ""
        if isinstance(question, _AboutChange):
            text.show_change(self._triage, question.change, question.position)
            choices = _verdicts_on(question.change)
        elif isinstance(question, _AboutDates):
            text.show_new_dates(self._triage, question.changes)
            heading, choices = "All of them:", ["approve", "reject", _ONE_BY_ONE]
        else:
            choices = self._show_proposal(question)
        choices.append("skip")
        if isinstance(question, _AboutChange) and self._unopposed(question):
            remaining = sum(len(self._unopposed(each)) for each in stage.questions)
            if remaining > 1:
                choices.append(f"finish: approve the remaining {remaining}")
        if len(self._stages) > 1:
            choices.append(_UNDO)
        return prompt.choose(heading, *choices)

    def _after(self, stage: _Stage, answer: str) -> _Stage:
        question, verdict = stage.questions[0], cast(Verdict, answer)
        if answer == "skip":
            return stage.answered()
        if answer.startswith("finish"):
            return self._approve_remaining(stage)
        if isinstance(question, _AboutChange):
            return stage.answered(Decision(verdict, question.change))
        if isinstance(question, _AboutProposal):
            return stage.answered(_decide_proposal(question, verdict))
        if answer == _ONE_BY_ONE:
            return stage._replace(questions=(*_one_by_one(question.changes), *stage.questions[1:]))
        return stage.answered(*(Decision(verdict, change) for change in question.changes))

    def _unopposed(self, question: _Question) -> list[Change]:
        """The changes in a question that may be approved in bulk: never a rule or a flaw."""
        if isinstance(question, _AboutProposal):
            return []
        if isinstance(question, _AboutDates):
            return question.changes
        change = question.change
        is_opposed = change.findings or self._triage.problem_of(change)
        if change.is_routine and not is_opposed:
            return [change]
        return []

    def _approve_remaining(self, stage: _Stage) -> _Stage:
        left, decisions = [], list(stage.decisions)
        for question in stage.questions:
            if changes := self._unopposed(question):
                decisions += [Decision("approve", change) for change in changes]
            else:
                left.append(question)
        return _Stage(tuple(left), tuple(decisions))

    def _show_proposal(self, question: _AboutProposal) -> list[str]:
        """Returns what may be done with it."""
        pair, entry = question
        assert pair.new
        file = CheckedFile(LintRun(self._triage.review.view), pair.new)
        is_unsafe = reason_to_withhold(file, entry, unsafe_lines(file)) == "unsafe"
        days_left = due_dates.days_left(entry, file.today)
        text.show_proposal(proposal_in(pair, entry), entry, days_left, is_unsafe)
        if is_unsafe:
            return ["drop"]
        return ["promote", "drop"]


def _one_by_one(changes: list[Change]) -> list[_AboutChange]:
    return [_AboutChange(change, f"{at}/{len(changes)}") for at, change in enumerate(changes, 1)]


def _verdicts_on(change: Change) -> list[str]:
    offered = {"approve": True, "reject": not change.cannot_reject, "demote": can_demote(change)}
    return [verdict for verdict, is_possible in offered.items() if is_possible]


def _decide_proposal(question: _AboutProposal, verdict: Verdict) -> Decision:
    pair, entry = question
    change = proposal_in(pair, entry)
    if verdict == "drop":
        return Decision(verdict, change)
    usual = entry.get("why") or entry.get("observed in") or "agreed in review"
    why = prompt.ask(f"Why is this a rule? [{usual}]").replace("·", "-")
    return Decision(verdict, change, why or usual)
