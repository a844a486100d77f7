"""A review as text, JSON, Markdown and GitHub annotations."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from memfile.display import mask, plural, shorten
from memfile.document import Entry
from memfile.report import github, markdown
from memfile.report.diff import word_diff
from memfile.report.lint import describe, finding_json, shown_path
from memfile.report.terminal import Line, say, tell, write
from memfile.review.compare import token_cost
from memfile.review.decide import PAST_TENSE, Decision
from memfile.review.model import Change, Review

COLOURS = {"violation": "bold red", "pending": "bold yellow", "approved": "green", "ok": "dim"}
_LEVELS = {"violation": "error", "pending": "notice"}
_SUMMARY_ROWS = 500  # a step's summary may hold 1 MiB


class ReviewView(NamedTuple):
    review: Review

    def as_json(self) -> dict[str, Any]:
        review = self.review
        return {
            "base": review.base.commit,
            "changes": list(map(_change_json, review.changes)),
            "doubts": list(map(finding_json, review.doubts)),
            "skipped": [skipped._asdict() for skipped in review.skipped],
        }

    def print_text(self) -> None:
        _print_text(self.review)

    def print_markdown(self) -> None:
        write(as_markdown(self.review) + "\n")

    def print_github(self) -> None:
        _print_github(self.review)


def print_verdict(review: Review) -> None:
    say((verdict(review), "bold yellow" if review.outstanding else "bold green"))


def tell_decisions(
    decisions: list[Decision], standing: list[Decision], commit: str | None, dry_run: bool
) -> None:
    decided = {decision.change for decision in standing}
    for decision in decisions:
        change = decision.change
        if change not in decided:
            verb = "Not decided, as it was edited meanwhile:"
        elif dry_run:
            verb = f"Would {decision.verdict}"
        else:
            verb = PAST_TENSE[decision.verdict]
        tell(f"{verb} {change.id}: {shorten(change.text, 80)}")
    if commit:
        tell(f"Recorded in commit {commit[:7]}.")


def _change_json(change: Change) -> dict[str, Any]:
    names = ("id", "path", "line", "section", "kind", "status", "old", "new")
    return {
        **{name: getattr(change, name) for name in (*names, "commit", "author", "agent")},
        "subject": change.subject or None,
        "reason": change.reason or None,
        "old_fields": change.before.values if isinstance(change.before, Entry) else None,
        "new_fields": change.after.values if isinstance(change.after, Entry) else None,
        "findings": list(map(finding_json, change.findings)),
    }


def title(change: Change) -> str:
    nouns = {"RULES": "rule", "FACTS": "fact", "PROPOSED": "proposal"}
    if change.subject:
        return f"policy: {change.subject}" if change.kind == "policy" else change.subject
    return f"{nouns[change.section or '']} {change.kind}"


def who(change: Change) -> str:
    if not change.commit:
        return "not committed" + (f", on top of {change.agent}'s edit" if change.agent else "")
    mark = f"{change.agent} (agent), as " if change.agent else ""
    return f"{mark}{change.author} in {change.commit[:7]}"


def cost(review: Review, change: Change) -> str:
    if review.view.is_store(change.path):
        return "in the store, which is not loaded"
    count = token_cost(change)
    return f"{'' if count.exact else 'about '}{count.tokens:+} tokens a call"


def difference(change: Change) -> Iterator[Line]:
    """A word-level diff where one line became another; else the lines that left and came."""
    old, new = (mask(side or "").splitlines() for side in (change.old, change.new))
    if len(old) == len(new) == 1:
        yield [("~ ", "yellow"), *word_diff(old[0], new[0])]
        return
    yield from ([(f"- {line}", "red")] for line in old)
    yield from ([(f"+ {line}", "green")] for line in new)


def field_differences(change: Change) -> Iterator[Line]:
    """An entry's fields, each with how it changed. The pin is noise unless it alone moved."""
    old, new = (s.values if isinstance(s, Entry) else {} for s in (change.before, change.after))
    differing = {name for name in old | new if old.get(name) != new.get(name)}
    for name, value in (old | new).items():
        if name != "pin" or differing == {"pin"}:
            is_edit = old and new and name in differing
            shown = word_diff(old.get(name, ""), new.get(name, "")) if is_edit else [value]
            yield [(f"  {name}: ", "dim"), *shown]


def remarks(change: Change) -> Iterator[Line]:
    if change.reason:
        yield [(change.reason, "red")]
    for finding in change.findings:
        colour = "red" if finding.severity == "error" else "yellow"
        yield [(f"{finding.severity} {finding.rule}", colour), f": {finding.message}"]


def verdict(review: Review) -> str:
    counts = Counter[str](change.status for change in review.changes)
    listed = [plural(counts["violation"], "violation")] if counts["violation"] else []
    listed += [f"{counts[s]} {s}" for s in ("pending", "approved", "ok") if counts[s]]
    detail = ", ".join(listed) or "no changes"
    return f"{detail}." if review.outstanding else f"Nothing is outstanding ({detail})."


def _print_text(review: Review) -> None:
    say((f"Memory changes since {review.base.description}", "bold"))
    say()
    for change in review.changes:
        if change.kind == "tidied":
            continue
        place = f"{shown_path(review.view.root, change.path)}:{change.line}"
        say(
            (f"{change.status:<10}", COLOURS[change.status]),
            (change.id, "cyan"),
            f"  {title(change)}  ",
            (place, "dim"),
        )
        is_stock_file = change.status == "ok" and change.kind == "policy"
        for line in () if is_stock_file else _body(change):
            say("    ", *line)
        if change.is_outstanding:
            say((f"    {who(change)}; {cost(review, change)}", "dim"))
        say()
    print_doubts(review)
    print_verdict(review)
    if review.outstanding:
        say("A person decides: `memfile review` at a terminal, or --approve ID, --reject ID.")
    if review.base.is_trunk and any(change.agent for change in review.outstanding):
        say(("If you review in pull requests and squash them, set `upstream_reviewed`.", "dim"))


def _body(change: Change) -> Iterator[Line]:
    yield from difference(change)
    if fields := [part for line in field_differences(change) for part in line]:
        yield fields
    yield from remarks(change)


def print_doubts(review: Review) -> None:
    if review.doubts:
        say((f"The code puts {plural(len(review.doubts), 'fact')} in doubt:", "bold"))
    for finding in review.doubts:
        for line in describe(finding, shown_path(review.view.root, finding.path)):
            say(*line)
        say()
    for skipped in review.skipped:
        say((f"skipped {skipped.rule}: {skipped.reason}", "dim"))


def as_markdown(review: Review) -> str:
    text = markdown.text
    lines = ["## Memory review", "", f"{verdict(review)} Since {text(review.base.description)}."]
    shown = [change for change in review.changes if change.kind != "tidied"]
    if shown:
        headers = ["Status", "Change", "Text", "By", "Id"]
        lines += [
            "",
            *markdown.table_head(*headers),
            *(markdown.table_row(*_row(c)) for c in shown[:_SUMMARY_ROWS]),
        ]
    if len(shown) > _SUMMARY_ROWS:
        lines += ["", f"`memfile review` lists {len(shown) - _SUMMARY_ROWS} more."]
    if review.doubts:
        lines += ["", "### Facts that the code puts in doubt", ""]
        lines += [f"- {text(f'{f.path}:{f.line}')}: {text(f.message)}" for f in review.doubts]
    lines += [
        f"\nNot checked, {skipped.rule}: {text(skipped.reason)}" for skipped in review.skipped
    ]
    return "\n".join(lines)


def _row(change: Change) -> list[str]:
    text = markdown.text
    old, new = (mask(side)[:1500].splitlines() for side in change.written())
    notes = [change.reason] if change.reason else []
    notes += [f"{finding.rule}: {finding.message}" for finding in change.findings]
    cell = [f"<del>{text(line)}</del>" for line in old] + [
        f"<ins>{text(line)}</ins>" for line in new
    ]
    return [
        f"**{change.status}**" if change.status == "violation" else change.status,
        f"{title(change)}<br>{text(change.path)}:{change.line}",
        "<br>".join(cell + [f"<em>{text(note)}</em>" for note in notes]),
        text(who(change)),
        f"`{change.id}`",
    ]


def _print_github(review: Review) -> None:
    for change in review.outstanding:
        old, new = (mask(side).splitlines() for side in change.written())
        message = [
            change.reason,
            *(f"{finding.rule}: {finding.message}" for finding in change.findings),
            *(f"- {line}" for line in old),
            *(f"+ {line}" for line in new),
            who(change),
        ]
        label = f"{change.status}: {title(change)}"
        github.annotate(_LEVELS[change.status], message, change.path, change.line, title=label)
    for f in review.doubts:
        github.annotate("warning", [f.message, f.hint], f.path, f.line, title=f.rule)
    say(verdict(review))
    github.add_to_summary(as_markdown(review))
