"""A review as plain text, and as the cards that a person is shown while deciding."""

from collections.abc import Iterable

from memfile.display import plural, shorten
from memfile.document import Entry
from memfile.report import cards
from memfile.report.lint import shown_path
from memfile.report.review import wording
from memfile.report.review.triage import Triage
from memfile.report.terminal import Line, say
from memfile.review.decisions import Decision
from memfile.review.model import Change, Review


def print_review(triage: Triage) -> None:
    review = triage.review
    print_opening(triage)
    for change in (*triage.violations, *triage.flagged):
        _print_heading(review, change)
        _print_indented(wording.in_full(change))
        _print_indented(wording.evidence(triage, change))
        _print_indented([wording.author_and_cost(review, change)])
        say()
    print_doubts(triage)
    _print_list(triage, "Nothing flagged", triage.ordinary)
    _print_list(triage, "New dates only", triage.redated)
    _print_list(triage, "Nothing to decide", triage.settled)
    print_skipped(review)
    if review.outstanding:
        print_verdict(review)  # again, since the first has scrolled away
        say("A person decides: `memfile review` at a terminal, or `--approve ID`, `--reject ID`.")
    if review.base.is_trunk and any(change.agent for change in review.outstanding):
        say(("If you review in pull requests and squash them, set `upstream_reviewed`.", "dim"))


def print_opening(triage: Triage) -> None:
    print_verdict(triage.review)
    say(wording.scope(triage))
    say()


def print_verdict(review: Review) -> None:
    is_clear = not (review.outstanding or review.unreadable)
    say((wording.verdict(review), "bold green" if is_clear else "bold yellow"))


def print_doubts(triage: Triage) -> None:
    if triage.doubted:
        say((f"{wording.doubt_heading(triage)}:", "bold"))
    for doubt in triage.doubted:
        finding = doubt.finding
        place = f"{shown_path(triage.review.view.root, finding.path)}:{finding.line}"
        say(("doubted   ", "yellow"), (finding.entry or "", "cyan"), (f"  {place}", "dim"))
        _print_indented(wording.doubt_lines(doubt))
        say()


def print_skipped(review: Review) -> None:
    for skipped in review.skipped:
        say((f"skipped {skipped.rule}: {skipped.reason}", "dim"))


def _print_heading(review: Review, change: Change) -> None:
    place = f"{shown_path(review.view.root, change.path)}:{change.line}"
    say(
        (f"{change.status:<10}", wording.COLOURS[change.status]),
        (change.id, "cyan"),
        f"  {wording.title(change)}  ",
        (f"{place} {wording.placement(change)}".rstrip(), "dim"),
        indent=22,
    )


def _print_indented(lines: Iterable[Line]) -> None:
    for line in lines:
        say("    ", *line)


def _print_list(triage: Triage, heading: str, changes: list[Change]) -> None:
    for caption, group in wording.by_author(changes).items():
        say((heading, "bold"), (f" in {caption}", "dim"))
        for change in group:
            _print_heading(triage.review, change)
            _print_indented(wording.in_brief(triage, change))
        say()


def show_opening(triage: Triage) -> None:
    print_opening(triage)
    print_doubts(triage)
    print_skipped(triage.review)


def show_change(triage: Triage, change: Change, position: str) -> None:
    colour = wording.COLOURS[change.status]
    title: Line = [f"{position} ", (change.status, colour), f" {wording.title(change)}"]
    body = wording.in_full(change)
    body += [[], _place(change), wording.author_and_cost(triage.review, change)]
    cards.show(title, body, cards.describe_source(triage.check_of(change)), colour)


def show_new_dates(triage: Triage, changes: list[Change]) -> None:
    body: list[Line] = []
    for change in changes:
        body += wording.in_brief(triage, change)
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
