"""Putting a review together: each change with its author, its findings and its status."""

from datetime import date

from memfile.document import Entry
from memfile.git.trees import GitTree, Tree, WorkingTree
from memfile.lint import unread
from memfile.lint.checked_file import Baseline, CheckedFile, LintRun
from memfile.project import Project, agent_files, imports, unchecked
from memfile.project.settings import Settings
from memfile.review import hidden_by_diff, outside_entries, weakening
from memfile.review.approvals import Approvals, Trust
from memfile.review.approved import is_approved
from memfile.review.authors import Span
from memfile.review.changes import entry_changes
from memfile.review.file_pairs import FilePair, pair_files
from memfile.review.findings import add_findings, mark_reserved
from memfile.review.first_review import PREDATES_REVIEW, FirstReview
from memfile.review.model import Base, Change, Review
from memfile.review.newly_loaded import mark_loading
from memfile.review.reversals import Reversals
from memfile.review.trusted import trusted_tree

# With no base there is nothing to loosen, but these say what is reviewed and by whom.
_KEPT_WITHOUT_A_BASE = (
    "files", "instructions", "exclude", "protected", "store", "agents", "allowed_signers",
)  # fmt: skip


def review(project: Project, base: Base) -> Review:
    """Compare `project`'s tree with what is trusted, under the trusted settings."""
    repo = project.require_repo("`review`")
    tree = trusted_tree(project, repo, base)
    trust = Trust(repo, None, tree) if base.commit else Trust(repo, repo.head)
    view = _view(project, tree, trust.settings, base)
    trusted = project.at(tree, view.settings)
    moved_store = project.shared_files() if project.settings.store != view.settings.store else []
    covered = list(dict.fromkeys([*agent_files.reviewed(view), *moved_store]))
    pairs, unreadable = pair_files(trusted, view, covered)
    unreadable |= _missing_submodules(trusted, view, covered)

    changes = [
        *outside_entries.settings_changes(trusted, view),
        *outside_entries.link_changes(trusted, view),
    ]
    names = [name for pair in pairs for name in pair.names]
    span = Span(repo, view, base, [*names, *(change.path for change in changes)])
    approvals = trust.approvals(span.commits)
    reversals = Reversals(span, base, trust)
    pairs += list(reversals.deleted_files(pairs))
    for change in changes:
        _attribute(change, span, trust)
        _settle_status(change, span, approvals)

    now, then = LintRun(view), LintRun(trusted)
    now.names = then.names = frozenset(pair.new.name for pair in pairs if pair.new)
    first = FirstReview(project, span, base, trust, approvals)
    parts = list(map(first.split, pairs))
    days: dict[Entry | str | None, date | None] = {}
    found_in = {}
    for whole, pair in parts:
        found_in[pair] = found = _changes_in(now, pair)
        for change in found:
            days[change.after] = _attribute(change, span, trust)
            if first.is_inherited(change, days[change.after], whole):
                change.cannot_reject = PREDATES_REVIEW
    baseline = Baseline((), base.commit or "HEAD", None, days.get, in_review=True)
    doubts = add_findings(parts, found_in, then, now, baseline)
    for pair, found in found_in.items():
        weakening.mark(pair, found)
        undone = reversals.in_file(now, pair, found)
        for change in undone:
            _attribute(change, span, trust)
        for change in (*found, *undone):
            _settle_status(change, span, approvals)
        shown = found + undone
        for change in reversals.overwritten(now, pair):
            same = [other for other in shown if _is_same_entry(other, change, span)]
            if all(other.is_outstanding and other.digest != change.digest for other in same):
                change.findings = [finding for other in same for finding in other.findings]
                _attribute(change, span, trust)
                _settle_status(change, span, approvals)
                shown = [other for other in shown if other not in same] + [change]
        changes += shown
    for change in changes:
        change.was_approved = change.status == "approved" or reversals.was_approved(change)
        if folder := view.tree.submodule_of(change.path):
            change.cannot_reject = f"it is in the submodule {folder}, so only git can undo it"
    mark_loading(trusted, view, pairs, changes)
    for whole, _ in parts:
        if whole:
            _settle_status(whole, span, {})
            changes.append(whole)
    changes += hidden_by_diff.buried_secrets(span, pairs, now, trust, approvals)
    changes.sort(key=Change.risk)

    for reason in (*unreadable.values(), *unchecked.remarks(view), *_not_read(now, pairs)):
        now.skip("review", reason)
    return Review(base, view, trusted, pairs, changes, doubts, list(now.skipped), unreadable)


def _is_same_entry(change: Change, other: Change, span: Span) -> bool:
    """Whether two changes that start from different versions of a file are about one entry."""
    if change.after or other.after:
        return change.after is other.after
    between = span.align(change.pair.alignment.old, other.pair.alignment.old)
    return isinstance(change.before, Entry) and between.forward.get(change.before) is other.before


def _view(project: Project, tree: Tree, settings: Settings, base: Base) -> Project:
    if base.commit:
        return project.under_settings_of(project.at(tree, settings))
    kept = Settings(**{name: getattr(settings, name) for name in _KEPT_WITHOUT_A_BASE})
    return project.under_settings_of(project.at(tree, kept))


def _missing_submodules(trusted: Project, view: Project, names: list[str]) -> dict[str, str]:
    """The imports from a submodule whose commit has changed, and cannot be read here."""
    found = {}
    for importer in names:
        for name in (each.name for each in imports.of_file(view, importer)):
            why = view.tree.missing_submodule(name) or trusted.tree.missing_submodule(name)
            if why and _submodule_commit(trusted, name) != _submodule_commit(view, name):
                found[name] = why
    return found


def _submodule_commit(project: Project, name: str) -> str | None:
    tree = project.tree.index if isinstance(project.tree, WorkingTree) else project.tree
    if not isinstance(tree, GitTree):
        return None
    return tree.entry(tree.submodule_of(name) or name)[1]


def _changes_in(run: LintRun, pair: FilePair) -> list[Change]:
    if pair.old is pair.new:
        return []
    changes = [*outside_entries.file_changes(run.project, pair), *entry_changes(run, pair)]
    mark_reserved(run.project, pair, changes)
    return changes


def _not_read(run: LintRun, pairs: list[FilePair]) -> list[str]:
    files = (CheckedFile(run, pair.new) for pair in pairs if pair.new and not pair.is_ordinary)
    return unread.summaries(part for file in files for part in unread.unread_parts(file))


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
    if isinstance(change.after, Entry):
        return span.has_claim(span.repo.head, change, change.after)
    return change.after is not None


def _settle_status(change: Change, span: Span, approvals: Approvals) -> None:
    if change.status == "approved":
        return
    errors = [finding for finding in change.findings if finding.severity == "error"]
    is_amended = any(finding.rule in ("amended", "edited-in-place") for finding in errors)
    if is_amended and change.before and change.section:
        change.kind = "amended"
    if change.agent and change.reserved_as:
        change.status = "violation"
        change.reason = f"An agent changed {change.reserved_as}; only a person may."
    elif errors:
        change.status = "violation"
    if change.is_outstanding and approvals and is_approved(change, span, approvals):
        change.status = "approved"
