"""Putting a review together: each change with its author, its findings and its status."""

from collections.abc import Iterator
from datetime import date

from memfile import tokens
from memfile.document import Document, Entry, Section, keyed_units, parse
from memfile.document.keyed_units import FRAME, HEADER, NOTES
from memfile.git.log import Commit
from memfile.git.trees import EmptyTree, GitTree
from memfile.lint import change_policy, engine
from memfile.lint.checked_file import Baseline, CheckedFile, LintRun
from memfile.lint.finding import Finding
from memfile.project import Project
from memfile.project.settings import Settings
from memfile.review import hidden_by_diff, outside_entries
from memfile.review.approvals import Trust
from memfile.review.authors import Span
from memfile.review.changes import entry_changes, pair_files
from memfile.review.model import Base, Change, FilePair, Review

_DRIFT = engine.in_group("Drift")


def review(project: Project, base: Base) -> Review:
    """Compare `project`'s tree with the base, under the base's settings."""
    repo = project.require_repo("`review`")
    # With no base there is nothing to loosen, and HEAD's list of agents and signers can serve.
    trust = Trust(repo, base.commit or repo.head)
    settings = trust.settings if base.commit else _strictest(trust.settings)
    own = project.settings
    view = project.at(project.tree, settings._replace(files=(*settings.files, *own.files)))
    past = project.at(GitTree(repo, base.commit) if base.commit else EmptyTree(), view.settings)
    moved_store = project.shared_files() if own.store != settings.store else []
    names = list(dict.fromkeys([*view.shared_files(), *moved_store]))
    pairs = pair_files(past, view, names)
    if not pairs:
        raise project.no_memory()

    span = Span(repo, view, base.commit, [name for pair in pairs for name in pair.names])
    approvals = trust.approvals(span.commits)
    now, then = LintRun(view), LintRun(past)
    changes = [
        *outside_entries.settings_changes(past, view),
        *hidden_by_diff.lost_rules(span, pairs, approvals),
    ]
    for change in changes:
        _attribute(change, span, trust)
    doubts = []
    for pair in pairs:
        edited = pair.old is not pair.new
        found = (
            [*outside_entries.file_changes(view, pair), *entry_changes(now, pair)] if edited else []
        )
        days = {change.after: _attribute(change, span, trust) for change in found}
        earlier = Baseline([pair.old] if pair.old else [], base.commit or "HEAD", None, days.get)
        doubts += _add_findings(pair, found, then, now, earlier)
        changes += found
    for change in changes:
        _settle_status(change, span, approvals)
    changes += hidden_by_diff.buried_secrets(span, pairs, now, trust, approvals)
    for name in hidden_by_diff.undone_locally(span, pairs):
        now.skip("review", f"HEAD has changes to {name} that only your working tree undoes")
    for reason in view.out_of_reach():
        now.skip("review", reason)
    changes.sort(key=lambda change: (change.risk(), change.path, change.line))
    return Review(base, view, pairs, changes, doubts, list(now.skipped))


def _strictest(settings: Settings) -> Settings:
    kept = ("files", "store", "agents", "allowed_signers")
    return Settings(**{name: getattr(settings, name) for name in kept})


def _attribute(change: Change, span: Span, trust: Trust) -> date | None:
    """Fill in who made the change, and return the day of it; None if it is not committed."""
    commits = span.touches_of(change)
    marked = [(commit, agent) for commit in commits if (agent := trust.agent_of(commit))]
    is_committed = bool(commits) and span.holds(span.repo.head, change)
    if marked and (is_committed or _builds_on_head(change, span)):
        change.agent = marked[-1][1]
    if not is_committed:
        return None
    commit = marked[-1][0] if marked else commits[-1]
    change.commit, change.author = commit.id, str(commit.author)
    return commits[-1].day


def _builds_on_head(change: Change, span: Span) -> bool:
    """Whether an uncommitted edit leaves a committed one standing, and only adds to it."""
    if not isinstance(change.after, Entry):
        return change.after is not None
    return keyed_units.key_of(change.after) in span.state_at(span.repo.head, change.pair.names)


def _add_findings(
    pair: FilePair, changes: list[Change], then: LintRun, now: LintRun, past: Baseline
) -> list[Finding]:
    """Give each change the findings that it brings. Returns those that the code brought."""
    if not pair.new:
        return []
    old = pair.old or parse("")
    before = CheckedFile(then, old if old.name == pair.new.name else parse(old.text, pair.new.name))
    after = CheckedFile(now, pair.new, past)
    by_key = {key: change for change in changes for key in change.keys}
    by_line = {c.after.line: c for c in changes if isinstance(c.after, Entry)}
    doubts = []
    for finding in change_policy.judge([before], after, None if changes else _DRIFT).brought:
        entry = pair.new.entry_at(finding.line)
        owner = entry and (by_line.get(entry.line) or by_key.get(keyed_units.key_of(entry)))
        if engine.RULES[finding.rule] in _DRIFT and (not owner or owner.kind == "tidied"):
            doubts.append(finding)
        elif finding.rule == "over-budget":
            for change in _over_budget(changes, after.overrun):
                change.findings.append(finding)
        elif owner := owner or _owner_of_line(pair.new, finding.line, by_key):
            owner.findings.append(finding)
        elif finding.severity == "error":
            _likeliest_cause(changes, finding).findings.append(finding)
    return doubts


def _owner_of_line(
    document: Document, line: int, by_key: dict[keyed_units.Key, Change]
) -> Change | None:
    if line in document.notes_lines:
        return by_key.get(NOTES)
    if document.header and line == document.header.line:
        return by_key.get(HEADER) or by_key.get(FRAME)
    entry = document.entry_at(line)
    return None if entry and entry.section else by_key.get(FRAME) or by_key.get(HEADER)


def _likeliest_cause(changes: list[Change], finding: Finding) -> Change:
    """For an error on an untouched entry: the change that repeats it, or else the first."""
    twins = (c for c in changes if isinstance(c.after, Entry) and c.after.id == finding.entry)
    return next(twins, changes[0])


def _over_budget(changes: list[Change], overrun: int) -> Iterator[Change]:
    """The last changes in the file that, between them, account for the overrun."""
    yield from (change for change in changes if HEADER in change.keys and change.before)
    for change in sorted(changes, key=lambda change: -change.line):
        if overrun > 0 and (growth := token_cost(change).tokens) > 0:
            overrun -= growth
            yield change


def token_cost(change: Change) -> tokens.Count:
    """How many more tokens each model call pays after the change."""
    old, new = tokens.count_each([f"- {side}\n" if side else "" for side in change.written()])
    return new._replace(
        tokens=0 if outside_entries.SETTINGS in change.keys else new.tokens - old.tokens
    )


def _settle_status(change: Change, span: Span, approvals: dict[str, list[Commit]]) -> None:
    errors = [finding for finding in change.findings if finding.severity == "error"]
    if any(finding.rule in ("amended", "edited-in-place") for finding in errors) and change.before:
        change.kind = "amended"
    is_for_people = change.kind == "policy" or change.section is Section.RULES
    if change.agent and is_for_people and change.status != "ok":
        what = "policy" if change.kind == "policy" else "a rule"
        change.status, change.reason = "violation", f"An agent changed {what}; only a person may."
    elif errors:
        change.status = "violation"
    if not change.is_outstanding:
        return
    for commit in approvals.get(change.digest, ()):
        untouched_since = all(c.id in span.lineage(commit.id) for c in span.touches_of(change))
        if untouched_since and span.holds(commit.id, change):
            change.status = "approved"
