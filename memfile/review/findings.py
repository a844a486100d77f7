"""Putting each file's changes to the change policy, and giving each what is its doing."""

from collections.abc import Iterator

from memfile import tokens
from memfile.document import Entry, parse
from memfile.lint import change_policy, engine
from memfile.lint.checked_file import Baseline, CheckedFile, LintRun
from memfile.lint.finding import Finding
from memfile.lint.reserved import reserved_edits
from memfile.project import Project
from memfile.review.file_pairs import FilePair
from memfile.review.model import Change
from memfile.review.outside_entries import NEW_FILE

_DRIFT = engine.in_group("Drift")


def mark_reserved(project: Project, pair: FilePair, changes: list[Change]) -> None:
    """Say of each change what it changes that only a person may."""
    if not changes:
        return
    edits = reserved_edits(project, pair.old, pair.new, pair.alignment)
    subjects = {edit.step: edit.subject for edit in edits}
    for change in changes:
        steps = (None,) if change.extent == "name" else change.steps
        change.reserved_as = next((subjects[step] for step in steps if step in subjects), "")


def add_findings(
    parts: list[tuple[Change | None, FilePair]],
    changes_in: dict[FilePair, list[Change]],
    then: LintRun,
    now: LintRun,
    baseline: Baseline,
) -> list[Finding]:
    """Give each change the findings that it brings. Returns those that the code brought."""
    files = []
    for whole, pair in parts:
        if not pair.new:
            continue
        old = pair.old or parse("")
        before = old if old.name == pair.new.name else parse(old.text, pair.new.name)
        own = baseline._replace(documents=[pair.old] if pair.old else [])
        then.batch.append(CheckedFile(then, before))
        now.batch.append(CheckedFile(now, pair.new, own))
        files.append((then.batch[-1], now.batch[-1], changes_in[pair], whole))
    return [doubt for file in files for doubt in _findings_in(*file)]


def _findings_in(
    before: CheckedFile, after: CheckedFile, changes: list[Change], whole: Change | None
) -> list[Finding]:
    owners = {step.new: change for change in changes for step in change.steps if step.new}
    doubts = []
    rules = None if changes or whole else _DRIFT
    for finding in change_policy.judge([before], after, rules).findings:
        if finding.preexisting:
            if whole and not engine.RULES[finding.rule].calendar:
                _give(whole, finding._replace(preexisting=False))
            continue
        entry = after.document.entry_at(finding.line)
        owner = owners.get(entry) if entry else None
        if engine.RULES[finding.rule] in _DRIFT and (not owner or owner.kind == "tidied"):
            doubts.append(finding)
        elif whole and not changes:
            _give(whole, finding)
        elif finding.rule == "over-budget":
            for change in _over_budget(changes, after.overrun):
                change.findings.append(finding)
        elif owner:
            _give(owner, finding)
        elif change_policy.from_an_agent(finding).severity == "error":
            _give(_likeliest_cause(changes, finding), finding)
    return doubts


def _give(change: Change, finding: Finding) -> None:
    change.findings.append(change_policy.from_an_agent(finding) if change.agent else finding)


def _likeliest_cause(changes: list[Change], finding: Finding) -> Change:
    """For an error on an untouched line: the change that repeats it, or else the nearest."""
    twins = (c for c in changes if isinstance(c.after, Entry) and c.after.id == finding.entry)
    nearest = min(changes, key=lambda c: (c.kind == "tidied", abs(c.line - finding.line)))
    return next(twins, nearest)


def _over_budget(changes: list[Change], overrun: int) -> Iterator[Change]:
    """The last changes in the file that, between them, account for the overrun."""
    yield from (change for change in changes if change.extent == "header" and change.before)
    for change in sorted(changes, key=lambda change: -change.line):
        if overrun > 0 and (growth := token_cost(change).tokens) > 0:
            overrun -= growth
            yield change


def token_cost(change: Change) -> tokens.Count:
    """How many more tokens each model call pays after the change."""
    old, new = tokens.count_each([f"- {side}\n" if side else "" for side in change.written()])
    is_loaded = change.extent not in ("settings", "name", "history") or change.subject == NEW_FILE
    own = new.tokens - old.tokens if is_loaded else 0
    return new._replace(tokens=own + tokens_loaded(change))


def tokens_loaded(change: Change) -> int:
    """The size of the files that were there already, and that a change makes agents load."""
    return sum(tokens.count(document.text).tokens for document in change.loads)
