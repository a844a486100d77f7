"""What a person is shown while deciding a review."""

from memfile.display import plural, shorten
from memfile.document import Entry
from memfile.report import cards
from memfile.report.review import text, wording
from memfile.report.review.triage import Triage
from memfile.report.terminal import Line, say
from memfile.review.decisions import Decision
from memfile.review.model import Change


def show_opening(triage: Triage) -> None:
    text.print_opening(triage)
    text.print_doubts(triage)
    text.print_skipped(triage.review)


def show_change(triage: Triage, change: Change, position: str) -> None:
    colour = wording.COLOURS[change.status]
    title: Line = [f"{position} ", (change.status, colour), f" {wording.title(change)}"]
    body = [
        *wording.difference(change),
        *wording.field_differences(change),
        [],
        *wording.remarks(change),
        _place(change),
        [(f"{wording.who(change)}; {wording.cost(triage.review, change)}", "dim")],
    ]
    cards.show(title, body, cards.describe_source(triage.check_of(change)), colour)


def show_new_dates(triage: Triage, changes: list[Change]) -> None:
    body: list[Line] = []
    for change in changes:
        body += [*wording.difference(change), *wording.field_differences(change)]
        if check := triage.check_of(change):
            body += [[(f"{number:>4} | ", "blue"), line] for number, line in check.excerpt(1)]
        body.append([(f"  {wording.who(change)}", "dim")])
    cards.show([(f"{plural(len(changes), 'fact')} with new dates only", "bold")], body)


def show_proposal(change: Change, entry: Entry, days_left: int | None, is_unsafe: bool) -> None:
    body: list[Line] = [[entry.standard()], _place(change)]
    if days_left is not None and days_left >= 0:
        body.append([(f"{plural(days_left, 'day')} left", "dim")])
    if is_unsafe:
        body.append([("It fails a safety rule; `memfile lint` says which.", "red")])
    cards.show([("open proposal", "bold")], body)


def show_undone(decisions: list[Decision]) -> None:
    for decision in decisions:
        say((f"Undone: {decision.verdict} ", "yellow"), shorten(decision.change.text))
    if decisions:
        say()


def _place(change: Change) -> Line:
    place = f"{change.path}:{change.line} {wording.placement(change)}".rstrip()
    return [(f"{place}; {change.id}", "dim")]
