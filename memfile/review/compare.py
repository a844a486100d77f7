"""Putting a review together: each change with its author, its findings and its status."""

from collections.abc import Iterator
from datetime import date

from memfile.display import shorten
from memfile.document import Entry
from memfile.errors import require_all_read
from memfile.git.trees import Tree
from memfile.lint import unread
from memfile.lint.checked_file import Baseline, CheckedFile, LintRun
from memfile.project import Project
from memfile.project.settings import Settings
from memfile.review import hidden_by_diff, new_files, outside_entries
from memfile.review.approvals import Approvals, Trust
from memfile.review.approved import is_approved
from memfile.review.authors import Span
from memfile.review.changes import entry_changes
from memfile.review.file_pairs import FilePair, pair_files
from memfile.review.findings import add_findings, mark_reserved
from memfile.review.model import Base, Change, Review
from memfile.review.newly_loaded import mark_loading
from memfile.review.reversals import Reversals
from memfile.review.trusted import trusted_tree

# With no base there is nothing to loosen, but these say what is reviewed and by whom.
_KEPT_WITHOUT_A_BASE = ("files", "exclude", "protected", "store", "agents", "allowed_signers")
_NAMES_WIDTH = 120


def review(project: Project, base: Base) -> Review:
    """Compare `project`'s tree with what is trusted, under the trusted settings."""
    repo = project.require_repo("`review`")
    tree = trusted_tree(project, repo, base)
    trust = Trust(repo, None, tree) if base.commit else Trust(repo, repo.head)
    view = _view(project, tree, trust.settings, base)
    trusted = project.at(tree, view.settings)
    moved_store = project.shared_files() if project.settings.store != view.settings.store else []
    covered = list(dict.fromkeys([*view.reviewed_files(), *moved_store]))
    pairs, unreadable = pair_files(trusted, view, covered)
    if not pairs:
        require_all_read(tuple(unreadable.values()))
        raise project.no_memory()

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

    now, then = LintRun(view), LintRun(trusted)
    now.names = then.names = frozenset(pair.new.name for pair in pairs if pair.new)
    compared, accepted = new_files.since_approval(span, trust, pairs, approvals)
    doubts = []
    for pair in compared:
        found = _changes_in(now, pair)
        days = {change.after: _attribute(change, span, trust) for change in found}
        baseline = Baseline([pair.old] if pair.old else [], base.commit or "HEAD", None, days.get)
        doubts += add_findings(pair, found, then, now, baseline)
        undone = reversals.in_file(now, pair, found)
        for change in undone:
            _attribute(change, span, trust)
        changes += found + undone
    for change in changes:
        _settle_status(change, span, approvals)
        change.was_approved = change.status == "approved" or reversals.was_approved(change)
    mark_loading(trusted, view, pairs, changes)
    changes += accepted
    changes += hidden_by_diff.buried_secrets(span, pairs, now, trust, approvals)
    changes.sort(key=lambda change: (change.risk(), change.path, change.line))

    unseen = _never_reviewed(base, project.at(tree, trust.settings), trusted)
    unread_text = (*unreadable.values(), *_not_read(now, pairs))
    for reason in (*_not_shown(base, span, trusted, compared), *unseen, *unread_text):
        now.skip("review", reason)
    return Review(base, view, trusted, pairs, changes, doubts, list(now.skipped), unreadable)


def _view(project: Project, tree: Tree, settings: Settings, base: Base) -> Project:
    if base.commit:
        return project.under_settings_of(project.at(tree, settings))
    kept = Settings(**{name: getattr(settings, name) for name in _KEPT_WITHOUT_A_BASE})
    kept = kept._replace(instructions=settings.instructions or False)
    return project.under_settings_of(project.at(tree, kept))


def _changes_in(run: LintRun, pair: FilePair) -> list[Change]:
    if pair.old is pair.new:
        return []
    changes = [*outside_entries.file_changes(run.project, pair), *entry_changes(run, pair)]
    mark_reserved(run.project, pair, changes)
    return changes


def _not_shown(base: Base, span: Span, trusted: Project, pairs: list[FilePair]) -> Iterator[str]:
    if base.caveat:
        yield base.caveat
    for name in hidden_by_diff.undone_locally(span, trusted, pairs):
        yield f"HEAD has changes to {name} that only your working tree undoes"
    yield from span.view.out_of_reach()


def _never_reviewed(base: Base, as_it_was: Project, trusted: Project) -> Iterator[str]:
    """The last review did not cover the instruction files, and this one starts from it."""
    if not (base.commit and base.is_trunk):
        return
    covered = set(as_it_was.reviewed_files())
    if names := [name for name in trusted.reviewed_files() if name not in covered]:
        yield (
            f"the last review did not cover {shorten(', '.join(names), _NAMES_WIDTH)}; "
            "only changes since then are shown, so read the rest, and run `memfile lint`"
        )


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
