"""Review at a terminal: one change at a time, riskiest first, then the open proposals."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import cast

from memfile import aging
from memfile.cli import cards, prompt
from memfile.clock import today
from memfile.document import Entry, Section
from memfile.drift import Drift
from memfile.report import review as report
from memfile.review.changes import change_of
from memfile.review.decide import Decision, Verdict, can_demote, can_reject
from memfile.review.model import DATES_ONLY, Change, Review
from memfile.rules import Page, Survey
from memfile.terminal import Line, plural, say
from memfile.withheld import unsafe_lines


class _Quit(Exception):  # noqa: N818
    pass


def open_proposals(review: Review) -> list[Change]:
    violations = {change.after for change in review.outstanding}
    return [
        change_of(slot, "added", None, proposal)
        for slot in review.slots
        if slot.new
        for proposal in slot.new.entries_in(Section.PROPOSED)
        if proposal not in violations
    ]


def ask(review: Review, keep: Callable[[Decision], None]) -> None:
    """Hand each decision to `keep` as it is made, up to the end or until the person quits."""
    say((f"Memory changes since {review.base.description}: ", "bold"), report.verdict(review))
    say()
    report.print_doubts(review)
    with suppress(_Quit):
        for decision in _session(review):
            keep(decision)


def _session(review: Review) -> Iterator[Decision]:
    drift = Drift(review.view)
    dates = [change for change in review.outstanding if _is_routine(change)]
    singles = [change for change in review.outstanding if not _is_routine(change)]
    for at, change in enumerate(singles, start=1):
        yield from _ask_about(change, f"{at}/{len(singles)}", drift)
    if dates:
        yield from _ask_about_dates(dates, drift)
    for proposal in open_proposals(review):
        yield from _ask_about_proposal(review, proposal)


def _is_routine(change: Change) -> bool:
    """Only dates moved, and lint has nothing to say about it."""
    return change.kind in DATES_ONLY and change.status == "pending" and not change.findings


def _choose(question: str, *choices: str) -> str:
    answer = prompt.choose(question, *choices)
    if answer == prompt.QUIT:
        raise _Quit
    return answer


def _differences(change: Change) -> list[Line]:
    return [*report.difference(change), *report.field_differences(change)]


def _ask_about(change: Change, position: str, drift: Drift) -> Iterator[Decision]:
    colour = report.COLOURS[change.status]
    title: Line = [
        f"{position} ",
        (change.status, colour),
        f" {report.title(change)} ",
        (f"{change.path}:{change.line} {change.id}", "dim"),
    ]
    about: Line = [(f"{report.who(change)}; {report.cost(change)}", "dim")]
    fact, document = change.after or change.before, change.slot.new
    cites = isinstance(fact, Entry) and change.section is Section.FACTS
    source = (
        cards.evidence(drift, document, fact)
        if isinstance(fact, Entry) and cites and document
        else []
    )
    cards.show(title, [*_differences(change), [], *report.remarks(change), about], source, colour)
    choices = [
        "approve",
        *["reject"] * can_reject(change),
        *["demote"] * can_demote(change),
        "skip",
    ]
    if (answer := _choose("", *choices)) != "skip":
        yield Decision(cast(Verdict, answer), change)


def _ask_about_dates(changes: list[Change], drift: Drift) -> Iterator[Decision]:
    body = [line for c in changes for line in (*_differences(c), [(f"  {report.who(c)}", "dim")])]
    cards.show([(f"{plural(len(changes), 'fact')} with new dates only", "bold")], body)
    answer = _choose("All of them:", "approve", "reject", "one by one", "skip")
    for at, change in enumerate(changes, start=1):
        if answer == "one by one":
            yield from _ask_about(change, f"{at}/{len(changes)}", drift)
        elif answer != "skip":
            yield Decision(cast(Verdict, answer), change)


def _ask_about_proposal(review: Review, change: Change) -> Iterator[Decision]:
    entry, document = change.after, change.slot.new
    assert isinstance(entry, Entry) and document
    left = aging.days_left(entry, today())
    body: list[Line] = [[entry.standard()]]
    body += (
        [[(f"expires in {plural(left + 1, 'day')}", "dim")]]
        if left is not None and left >= 0
        else []
    )
    is_unsafe = not unsafe_lines(Page(Survey(review.view), document)).isdisjoint(
        range(entry.line, entry.end + 1)
    )
    body += [[("It fails a safety rule; `memfile lint` says which.", "red")]] if is_unsafe else []
    cards.show([("open proposal ", "bold"), (f"{change.path}:{change.line}", "dim")], body)
    answer = _choose("", *["promote"] * (not is_unsafe), "drop", "skip")
    if answer == "promote":
        usual = entry.get("why") or f"observed in {entry.get('observed in') or 'review'}"
        why = prompt.ask(f"Why is this a rule? [{usual}]").replace("·", "-")
        say()
        yield Decision("promote", change, why or usual)
    elif answer == "drop":
        yield Decision("drop", change)
