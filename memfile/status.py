"""The state of one memory file, at a glance."""

from typing import NamedTuple

from memfile import install, tokens
from memfile.document import Document, Entry, Section
from memfile.edit.targets import LASTING
from memfile.errors import MemfileError
from memfile.lint import engine
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.project import Project, due_dates, open_notes
from memfile.project.store_paths import topics


class Row(NamedTuple):
    id: str
    section: str
    line: int
    state: str  # ok, due soon, overdue or error
    days_left: int | None
    evidence: str | None  # for a fact: a `drift.State`
    text: str


class Status(NamedTuple):
    path: str
    tokens: int
    exact: bool
    budget: int | None
    sections: dict[str, int]
    calls: int
    cost_per_run: int
    entries: list[Row]
    errors: int
    warnings: int
    awaiting_review: int | None
    review_skipped: str | None  # why `awaiting_review` is unknown
    notes: list[str]
    topics: list[str]
    installed: list[str]
    loaded_by: list[str]


def status(project: Project, name: str, calls: int) -> Status:
    document = project.load(name)
    file = CheckedFile(LintRun(project), document)
    findings = engine.check(file)
    faulty = {finding.entry for finding in findings if finding.severity == "error"}
    errors = sum(finding.severity == "error" for finding in findings)
    return Status(
        name,
        *file.count,
        document.budget,
        _section_costs(document, file.count.tokens),
        calls,
        file.count.tokens * calls,
        [_row(file, entry, entry.id in faulty) for entry in document.entries_in(*LASTING)],
        errors,
        len(findings) - errors,
        *_awaiting_review(project),
        list(map(open_notes.task_of, open_notes.open_notes(project, document))),
        topics(project),
        install.installed(project),
        install.loaders(project, name),
    )


def _section_costs(document: Document, total: int) -> dict[str, int]:
    spans = {section: span for section in Section if (span := document.span(section))}
    texts = ["".join(document.lines[span.start - 1 : span.stop - 1]) for span in spans.values()]
    costs = {str(s): count.tokens for s, count in zip(spans, tokens.count_each(texts), strict=True)}
    return {**costs, "other": max(total - sum(costs.values()), 0)}


def _row(file: CheckedFile, entry: Entry, has_error: bool) -> Row:
    left = due_dates.days_left(entry, file.today)
    state = (
        "ok"
        if left is None or left > due_dates.SOON_DAYS
        else "due soon"
        if left >= 0
        else "overdue"
    )
    is_fact = entry.section is Section.FACTS
    evidence = file.run.drift.check(file.document, entry).state if is_fact else None
    state = "error" if has_error else state
    return Row(entry.id, entry.section or "", entry.line, state, left, evidence, entry.text)


def _awaiting_review(project: Project) -> tuple[int | None, str | None]:
    if not project.repo:
        return None, "This is not a git repository."
    from memfile.review.base import find_base
    from memfile.review.compare import review

    try:
        return len(review(project, find_base(project, project.repo)).outstanding), None
    except MemfileError as error:
        return None, str(error)
