"""What lint has against each change, and the secrets that only history still holds."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from memfile import tokens
from memfile.detect.safety import secrets
from memfile.document import Document, Entry, parse
from memfile.lint import change_policy, engine, stale_lines
from memfile.lint.checked_file import Baseline, CheckedFile, LintRun
from memfile.lint.finding import Finding
from memfile.lint.rule import Rule
from memfile.project import imports
from memfile.review.authors import CommitRange
from memfile.review.file_pairs import FilePair
from memfile.review.model import NEW_FILE, Base, Change

_DRIFT = engine.in_group("Drift")
_DATING_RULES = ("dead-reference", "stale-value")


class ComparedFile(NamedTuple):
    pair: FilePair
    changes: list[Change]
    whole: Change | None  # its earlier version, if that too is to be approved
    commit_range: CommitRange  # the commits that no review of it has covered
    origin: Document | None = None  # for a new file, the one that its text moved from


def add_findings(
    files: list[ComparedFile], then: LintRun, now: LintRun, base: Base
) -> list[Finding]:
    """Give each change the findings that it brings. Returns those that the code brought."""
    stale_lines.limit_to_change(now, then)
    checked = []
    for file in files:
        old, new = file.pair.old, file.pair.new
        if not new:
            continue
        days = {change.after: change.day for change in file.changes}
        by_agents = frozenset().union(*(change.entries for change in file.changes if change.agent))
        earlier, commit = file.pair.documents[1:], base.commit or "HEAD"
        baseline = Baseline(earlier, commit, None, days.get, True, by_agents)
        if not old or old.name != new.name:
            old = file.origin or parse(file.pair.alignment.old.text, new.name)
        then.batch.append(CheckedFile(then, old))
        now.batch.append(CheckedFile(now, new, baseline))
        checked.append((file, then.batch[-1], now.batch[-1]))
    doubts: list[Finding] = []
    for file, before, after in checked:
        findings = change_policy.judge([before], after, _rules_for(file, base)).findings
        doubts += _share_out(findings, file, after)
    return doubts


def _rules_for(file: ComparedFile, base: Base) -> list[Rule] | None:
    """None for all. With no base, no change has made a line stale, and dating each is slow."""
    if not base.commit:
        return [rule for rule in engine.RULES.values() if rule.name not in _DATING_RULES]
    if file.changes or file.whole:
        return None
    return _DRIFT


def _share_out(
    findings: list[Finding], file: ComparedFile, after: CheckedFile
) -> Iterator[Finding]:
    """Give each finding to a change, and yield those that put an untouched entry in doubt."""
    changes, whole = file.changes, file.whole
    owners: dict[Entry | None, Change] = {}
    for change in changes:
        owners |= dict.fromkeys(change.entries, change)
    for finding in findings:
        rule = engine.RULES[finding.rule]
        owner = owners.get(after.document.entry_at(finding.line))
        if finding.preexisting:
            if whole and not rule.calendar:
                _give(whole, finding._replace(preexisting=False))
        elif rule in _DRIFT and (not owner or owner.kind == "tidied"):
            yield finding
        elif whole and not changes:
            _give(whole, finding)
        elif finding.rule == "over-budget":
            for change in _over_budget(changes, after.overrun):
                _give(change, finding)
        elif owner:
            _give(owner, finding)
        elif changes and change_policy.from_an_agent(finding).severity == "error":
            _give(_likeliest_cause(changes, finding), finding)


def _give(change: Change, finding: Finding) -> None:
    change.findings.append(change_policy.from_an_agent(finding) if change.agent else finding)


def _likeliest_cause(changes: list[Change], finding: Finding) -> Change:
    """For an error on an untouched line: the change that repeats it, or else the nearest."""
    for change in changes:
        if isinstance(change.after, Entry) and change.after.id == finding.entry:
            return change
    return min(changes, key=lambda c: (c.kind == "tidied", abs(c.line - finding.line)))


def _over_budget(changes: list[Change], overrun: int) -> Iterator[Change]:
    """The header, and the last changes in the file that, between them, account for the overrun."""
    for change in sorted(changes, key=lambda change: -change.line):
        if change.extent == "header" and change.before:
            yield change
        elif overrun > 0 and (growth := token_cost(change).tokens) > 0:
            overrun -= growth
            yield change


def token_cost(change: Change) -> tokens.Count:
    """How many more tokens each model call pays after the change."""
    old, new = tokens.count_each([side and f"- {side}\n" for side in change.written()])
    cost = sum(tokens.count(document.text).tokens for document in change.loads)
    if change.extent not in ("settings", "name", "history") or change.subject == NEW_FILE:
        cost += new.tokens - old.tokens
    return new._replace(tokens=cost)


def buried_secrets(
    commit_range: CommitRange, pairs: list[FilePair], run: LintRun
) -> Iterator[Change]:
    """Secrets that were committed and removed again, which history still holds."""
    visible = ""
    for pair in pairs:
        visible += "".join(f"{document.text}\n" for document in pair.documents)
    seen = set(visible.splitlines(keepends=True))
    for commit, version in commit_range.all_versions():
        lines = imports.text_of(version.data).splitlines(keepends=True)
        # A secret may be known by the line before it: "the password is".
        fresh = [above + line for above, line in pairwise(["", *lines]) if line not in seen]
        seen.update(lines)
        if not any(secrets.find("".join(fresh).replace("\n ", "  "))):
            continue
        document = version.document
        for finding in engine.check(CheckedFile(run, document), [engine.RULES["secret"]]):
            secret = document.line(finding.line)[finding.column - 1 : finding.end_column - 1]
            if secret in visible:
                continue
            visible += f"\n{secret}"
            text = f"{finding.excerpt} (line {finding.line}, committed on {commit.day})"
            change = Change(document.name, None, text, kind="added", subject="a secret in history")
            entry = document.entry_at(finding.line)
            change.section = entry.section if entry else None
            change.reason = "A secret was removed again, but history keeps it: rotate it."
            change.cannot_reject = "only git can undo a secret in history"
            change.status = "approved" if change.digest in commit_range.approvals else "violation"
            commit_range.credit(change, [commit])
            yield change
