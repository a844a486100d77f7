"""A review as annotations on a pull request's lines."""

from memfile.report import github
from memfile.report.evidence import SourceCheck, source_lines
from memfile.report.review import wording
from memfile.report.review.triage import Triage
from memfile.report.terminal import plain
from memfile.review.model import Change

_SOURCE_LINES = 4


def print_annotations(triage: Triage) -> None:
    """GitHub pins the first ten of each level, so what is flagged has levels to itself."""
    for change in triage.violations:
        _annotate(triage, change, "error")
    for change in triage.flagged:
        _annotate(triage, change, "warning")
    for finding, text, check in triage.doubted:
        evidence = _evidence(check) or finding.details
        message = [finding.message, text, *evidence, finding.hint]
        github.annotate("warning", message, finding.path, finding.line, title=finding.rule)
    for change in (*triage.ordinary, *triage.redated):
        _annotate(triage, change, "notice")
    github.annotate_skipped(triage.review.skipped)


def _annotate(triage: Triage, change: Change, level: str) -> None:
    title = f"{change.status}: {wording.title(change)}"
    message = [
        f"{wording.title(change)} {wording.placement(change)}".rstrip(),
        *wording.objections(change),
        *wording.line_diff(*wording.sides(change)),
        "".join(map(plain, wording.field_differences(change))),
        *_evidence(triage.check_of(change)),
        triage.remark_on(change),
        wording.who(change),
    ]
    github.annotate(level, message, change.path, change.line, title=title)


def _evidence(check: SourceCheck | None) -> list[str]:
    return list(map(plain, source_lines(check, _SOURCE_LINES))) if check else []
