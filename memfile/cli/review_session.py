"""Review at a terminal: one change at a time, riskiest first, then the open proposals."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import cast

from memfile.cli import prompt
from memfile.document import Entry
from memfile.drift import Drift
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.project import due_dates
from memfile.recall.withheld import reason_to_withhold, unsafe_lines
from memfile.report import review_cards
from memfile.review.changes import change_of
from memfile.review.decide import Decision, Verdict, can_demote, can_reject
from memfile.review.model import DATES_ONLY, Change, FilePair, Review


class _Quit(Exception):  # noqa: N818
    """The person has had enough."""


def ask(review: Review, keep: Callable[[Decision], None]) -> None:
    """Hand each decision to `keep` as it is made, up to the end or until the person quits."""
    review_cards.show_opening(review)
    with suppress(_Quit):
        for decision in _session(review):
            keep(decision)


def _session(review: Review) -> Iterator[Decision]:
    drift = Drift(review.view)
    dates = [change for change in review.outstanding if _is_routine(change)]
    singles = [change for change in review.outstanding if not _is_routine(change)]
    for at, change in enumerate(singles, start=1):
        yield from _ask_about(review, change, f"{at}/{len(singles)}", drift)
    if dates:
        yield from _ask_about_dates(review, dates, drift)
    for pair, proposal in review.proposals():
        yield from _ask_about_proposal(review, pair, proposal)


def _is_routine(change: Change) -> bool:
    """Only dates moved, and lint has nothing to say about it."""
    return change.kind in DATES_ONLY and change.status == "pending" and not change.findings


def _choose(question: str, *choices: str) -> str:
    answer = prompt.choose(question, *choices)
    if answer == prompt.QUIT:
        raise _Quit
    return answer


def _ask_about(review: Review, change: Change, position: str, drift: Drift) -> Iterator[Decision]:
    review_cards.show_change(review, change, position, drift)
    offered = {"approve": True, "reject": can_reject(change), "demote": can_demote(change)}
    choices = [choice for choice, is_possible in offered.items() if is_possible] + ["skip"]
    if (answer := _choose("", *choices)) != "skip":
        yield Decision(cast(Verdict, answer), change)


def _ask_about_dates(review: Review, changes: list[Change], drift: Drift) -> Iterator[Decision]:
    review_cards.show_new_dates(changes)
    answer = _choose("All of them:", "approve", "reject", "one by one", "skip")
    for at, change in enumerate(changes, start=1):
        if answer == "one by one":
            yield from _ask_about(review, change, f"{at}/{len(changes)}", drift)
        elif answer != "skip":
            yield Decision(cast(Verdict, answer), change)


def _ask_about_proposal(review: Review, pair: FilePair, entry: Entry) -> Iterator[Decision]:
    assert pair.new
    change = change_of(pair, "added", None, entry)
    file = CheckedFile(LintRun(review.view), pair.new)
    is_unsafe = reason_to_withhold(file, entry, unsafe_lines(file)) == "unsafe"
    review_cards.show_proposal(change, entry, due_dates.days_left(entry, file.today), is_unsafe)
    choices = ["drop", "skip"] if is_unsafe else ["promote", "drop", "skip"]
    answer = _choose("", *choices)
    if answer == "promote":
        usual = entry.get("why") or entry.get("observed in") or "agreed in review"
        why = prompt.ask(f"Why is this a rule? [{usual}]").replace("·", "-")
        yield Decision("promote", change, why or usual)
    elif answer == "drop":
        yield Decision("drop", change)
