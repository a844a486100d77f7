"""A review as plain text, and as the cards that a person is shown while deciding."""

from collections.abc import Iterator

from memfile.display import plural, shorten
from memfile.document import Entry
from memfile.report import cards
from memfile.report.evidence import source_lines
from memfile.report.lint import shown_path
from memfile.report.review import wording
from memfile.report.review.triage import Triage
from memfile.report.terminal import Line, Part, say, word_diff
from memfile.review.decisions import Decision
from memfile.review.model import DATES_ONLY, Change, Review

_SOURCE_LINES = 6
_BRIEF_SOURCE_LINES = 2


def print_review(triage: Triage) -> None:
    review = triage.review
    print_opening(triage)
    for change in (*triage.violations, *triage.flagged):
        _print_in_full(triage, change)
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
    for finding, text, check in triage.doubted:
        place = f"{shown_path(triage.review.view.root, finding.path)}:{finding.line}"
        say((f"{'doubted':<10}", "yellow"), (finding.entry or "", "cyan"), (f"  {place}", "dim"))
        say("    ", shorten(text, 400))
        say("    ", *wording.finding_line(finding))
        details: list[Line] = [[line] for line in finding.details]
        for line in source_lines(check, _SOURCE_LINES) if check else details:
            say("    ", *line)
        say((f"    {finding.hint}", "dim"))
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


def _print_in_full(triage: Triage, change: Change) -> None:
    _print_heading(triage.review, change)
    lines = [*wording.difference(change), _fields(change)]
    lines += _evidence(triage, change, _SOURCE_LINES)
    for line in (*lines, *wording.remarks(change)):
        if line:
            say("    ", *line)
    say((f"    {wording.who(change)}; {wording.cost(triage.review, change)}", "dim"))
    say()


def _print_list(triage: Triage, heading: str, changes: list[Change]) -> None:
    for caption, group in wording.by_author(changes).items():
        say((heading, "bold"), (f" in {caption}", "dim"))
        for change in group:
            _print_heading(triage.review, change)
            for line in _in_brief(triage, change):
                say("    ", *line)
        say()


def _in_brief(triage: Triage, change: Change) -> Iterator[Line]:
    if change.is_outstanding and change.kind not in DATES_ONLY:
        yield from wording.difference(change)
    elif change.kind != "policy":
        yield [shorten(change.text, 100)]
    fields: list[Part] = []
    for name, old, new in wording.main_fields(change):
        fields += [(f"  {name}: ", "dim"), *word_diff(old, new)]
    if fields:
        yield fields
    yield from _evidence(triage, change, _BRIEF_SOURCE_LINES)


def _fields(change: Change) -> Line:
    return [part for line in wording.field_differences(change) for part in line]


def _evidence(triage: Triage, change: Change, most: int) -> list[Line]:
    check = triage.check_of(change)
    if not check:
        return []
    lines = source_lines(check, most)
    if remark := triage.remark_on(change):
        lines.append([(remark, "bold yellow" if triage.problem_of(change) else "dim")])
    return lines


def show_opening(triage: Triage) -> None:
    print_opening(triage)
    print_doubts(triage)
    print_skipped(triage.review)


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
