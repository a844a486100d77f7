"""What a person is shown while deciding a review."""

from memfile.display import plural
from memfile.document import Entry, Section
from memfile.drift import Drift
from memfile.report import cards
from memfile.report import review as report
from memfile.report.terminal import Line, say
from memfile.review.model import Change, Review


def show_opening(review: Review) -> None:
    say((f"Memory changes since {review.base.description}: ", "bold"), report.verdict(review))
    say()
    report.print_doubts(review)


def show_change(review: Review, change: Change, position: str, drift: Drift) -> None:
    colour = report.COLOURS[change.status]
    title: Line = [
        f"{position} ",
        (change.status, colour),
        f" {report.title(change)} ",
        (f"{change.path}:{change.line} {change.id}", "dim"),
    ]
    about: Line = [(f"{report.who(change)}; {report.cost(review, change)}", "dim")]
    fact, source = change.after or change.before, []
    if isinstance(fact, Entry) and fact.section is Section.FACTS and change.pair.new:
        source = cards.evidence(drift, change.pair.new, fact)
    cards.show(title, [*_differences(change), [], *report.remarks(change), about], source, colour)


def show_new_dates(changes: list[Change]) -> None:
    body: list[Line] = []
    for change in changes:
        body += _differences(change)
        body.append([(f"  {report.who(change)}", "dim")])
    cards.show([(f"{plural(len(changes), 'fact')} with new dates only", "bold")], body)


def show_proposal(change: Change, entry: Entry, days_left: int | None, is_unsafe: bool) -> None:
    body: list[Line] = [[entry.standard()]]
    if days_left is not None and days_left >= 0:
        body.append([(f"{plural(days_left, 'day')} left", "dim")])
    if is_unsafe:
        body.append([("It fails a safety rule; `memfile lint` says which.", "red")])
    cards.show([("open proposal ", "bold"), (f"{change.path}:{change.line}", "dim")], body)


def _differences(change: Change) -> list[Line]:
    return [*report.difference(change), *report.field_differences(change)]
