"""A review in each format, and the decisions made in it."""

from typing import Any, NamedTuple

from memfile.display import plural, shorten
from memfile.document import Entry
from memfile.report import github
from memfile.report.evidence import SourceCheck
from memfile.report.lint import finding_json
from memfile.report.review import text, wording
from memfile.report.review.triage import Triage
from memfile.report.terminal import fields_of, plain, tell, write
from memfile.review.decisions import PAST_TENSE, Decision
from memfile.review.model import Change, Review


class ReviewView(NamedTuple):
    review: Review

    def as_json(self) -> dict[str, Any]:
        review, triage = self.review, Triage(self.review)
        doubts = [
            {**finding_json(finding), "text": doubted, "evidence": _evidence_json(check)}
            for finding, doubted, check in triage.doubted
        ]
        return {
            "base": review.base.commit,
            "changes": [_change_json(triage, change) for change in review.changes],
            "doubts": doubts,
            "skipped": [skipped._asdict() for skipped in review.skipped],
            "tokens_added": triage.growth.tokens,
            "exact": triage.growth.exact,
        }

    def print_text(self) -> None:
        text.print_review(Triage(self.review))

    def print_markdown(self) -> None:
        write(_as_markdown(Triage(self.review), github.MAX_BODY) + "\n")

    def print_github(self) -> None:
        triage = Triage(self.review)
        text.print_opening(triage)
        _print_annotations(triage)
        github.add_to_summary(_as_markdown(triage, github.MAX_SUMMARY))


def tell_decisions(
    decisions: list[Decision], obstacles: dict[Change, str], commit: str | None, dry_run: bool
) -> None:
    for decision in decisions:
        change = decision.change
        if change in obstacles:
            verb = f"Not decided, as {obstacles[change]}:"
        elif dry_run:
            verb = f"Would {decision.verdict}"
        else:
            verb = PAST_TENSE[decision.verdict]
        what = f"{change.subject}, {change.path}" if change.kind == "policy" else change.text
        tell(f"{verb} {change.id}: {shorten(what, 80)}")
    if commit:
        tell(f"Recorded in commit {commit[:7]}.")


def tell_left_out(review: Review) -> None:
    count = plural(len(review.outstanding), "change")
    tell(f"--approve-all takes only facts and routine instructions; decide {count} by ID.")


def _as_markdown(triage: Triage, limit: int) -> str:
    from memfile.report.review.page import ReviewPage

    return ReviewPage(triage, limit).render()


def _change_json(triage: Triage, change: Change) -> dict[str, Any]:
    record = {
        **fields_of(change, "id", "path", "line", "section", "kind", "status", "old", "new"),
        **fields_of(change, "commit", "author", "agent"),
        "heading": [],
        "subject": change.subject or None,
        "reason": change.reason or None,
        "weakens": change.weakens or None,
        "only_in_head": change.is_only_in_head,
        "old_fields": None,
        "new_fields": None,
        "loads": [document.name for document in change.loads],
        "findings": list(map(finding_json, change.findings)),
        "evidence": _evidence_json(triage.check_of(change)),
    }
    for key, side in (("old_fields", change.before), ("new_fields", change.after)):
        if isinstance(side, Entry):
            record |= {key: side.values, "heading": list(side.heading)}
    return record


def _evidence_json(check: SourceCheck | None) -> dict[str, Any] | None:
    return check.as_json() if check else None


def _print_annotations(triage: Triage) -> None:
    """GitHub pins the first ten of each level, so what is flagged has levels to itself."""
    _annotate(triage, triage.violations, "error")
    _annotate(triage, triage.flagged, "warning")
    for doubt in triage.doubted:
        finding, message = doubt.finding, list(map(plain, wording.doubt_lines(doubt)))
        github.annotate("warning", message, finding.path, finding.line, title=finding.rule)
    _annotate(triage, triage.ordinary + triage.redated, "notice")
    github.annotate_skipped(triage.review.skipped)


def _annotate(triage: Triage, changes: list[Change], level: str) -> None:
    for change in changes:
        title = wording.title(change)
        message = [
            f"{title} {wording.placement(change)}".rstrip(),
            *map(plain, wording.in_full(change, by_word=False)),
            *map(plain, wording.evidence(triage, change)),
            wording.who(change),
        ]
        github.annotate(level, message, change.path, change.line, title=f"{change.status}: {title}")
