"""Recording a person's decisions: the working files are edited, and one commit is made."""

from collections.abc import Iterator, Sequence

from memfile.display import shorten
from memfile.document import Entry
from memfile.document.fields import squeeze
from memfile.edit import partial_commit
from memfile.edit.targets import Located
from memfile.edit.transaction import transaction
from memfile.errors import MemfileError
from memfile.git import commits
from memfile.git.repo import ignoring_bad_content
from memfile.git.trees import GitTree, Tree
from memfile.lint.engine import RULES
from memfile.project import Project, settings_files
from memfile.review import undo
from memfile.review.approvals import APPROVED, REVIEWED, fingerprint
from memfile.review.base import find_base, trunk_base
from memfile.review.changes import proposal_in
from memfile.review.compare import review
from memfile.review.decisions import PAST_TENSE, Decision
from memfile.review.model import Base, Change, Review


def record(project: Project, current: Review, decisions: Sequence[Decision]) -> str | None:
    """Carry the decisions out. Returns their commit; None if there was nothing to record."""
    repo = project.require_repo("`review`")
    with transaction(project, "`review`") as edits:
        by_file: dict[str, list[Decision]] = {}
        for decision in decisions:
            if decision.change.pair.names:
                by_file.setdefault(decision.change.path, []).append(decision)
        carries = [undo.edit_file(project, current, group) for group in by_file.values()]
        on_settings = [d for d in decisions if d.change.extent == "settings"]
        for decision in on_settings:
            if decision.verdict == "reject":
                undo.restore_settings(project, current.trusted, decision.change.path)

        def contents(tree: Tree) -> dict[str, bytes | None]:
            found = partial_commit.carried(tree, carries)
            for name in (decision.change.path for decision in on_settings):
                found[name] = settings_files.with_settings_of(
                    name, tree.read(name), project.read(name)
                )
            return found

        tree = GitTree(repo, commits.write_tree(repo, contents(partial_commit.head_tree(repo))))
        approved = _approved(project.at(tree), current, decisions)
        trailers = [f"{APPROVED}: {each}" for each in approved]
        if _leaves_nothing(project, tree, current.base, set(approved)):
            trailers.append(f"{REVIEWED}: {fingerprint(project.at(tree), tree)}")
        if not decisions and not (trailers and current.changes):
            return None
        message = "\n\n".join(filter(None, [*_describe(decisions), "\n".join(trailers)])) + "\n"
        return edits.commit(tree.commit or "", message, contents(GitTree(repo)))


def promote_and_record(project: Project, proposal: Located, why: str) -> str:
    """Promote a proposal in a commit that approves the new rule."""
    current = review(project, find_base(project, project.require_repo("`promote --commit`")))
    pair = next((pair for pair in current.pairs if pair.names[0] == proposal.path), None)
    if not pair:
        raise MemfileError(
            f"{proposal.path} is ignored by git or not in `files`, so it has no review."
        )
    decision = Decision("promote", proposal_in(pair, proposal.entry), squeeze(why))
    return record(project, current, [decision]) or ""


def _approved(decided: Project, current: Review, decisions: Sequence[Decision]) -> list[str]:
    """The digests that the commit approves."""
    digests, chosen_rules = [], set()
    for verdict, change, _ in decisions:
        # Rejecting the undoing of an approved change puts that approval back in force.
        reinstates = verdict == "reject" and change.pair not in current.pairs
        if verdict == "approve":
            digests.append(change.digest)
        elif verdict == "promote" or (reinstates and change.is_binding):
            chosen_rules |= _entries_of(change)
        elif reinstates or change.was_approved:
            # The way back is itself a change, which this person made.
            digests.append(change.opposite_under(change.path))
    if chosen_rules:
        for change in review(decided, current.base).changes:
            if change.is_binding and _entries_of(change) & chosen_rules:
                digests.append(change.digest)
    return list(dict.fromkeys(digests))


def _entries_of(change: Change) -> set[tuple[str, str]]:
    sides = (change.before, change.after)
    return {(change.path, side.id) for side in sides if isinstance(side, Entry)}


def _leaves_nothing(project: Project, tree: GitTree, base: Base, approved: set[str]) -> bool:
    """Whether the commit may carry the reviewed mark.

    The mark becomes the default branch's base once it is merged, so everything since the last
    mark must be settled: in the commit itself, and in the working tree that the person saw.
    """
    repo = tree.repo
    with ignoring_bad_content():  # a shallow clone, or no memory file left
        since = base if base.is_trunk else trunk_base(project, repo)
        committed = review(project.at(tree), since)
        if not all(change.digest in approved for change in committed.outstanding):
            return False
        working = review(Project(project.root, repo), base)
        if committed.unreadable or working.unreadable:
            return False
        if base.is_trunk:
            # An approved change that the working tree undoes would be outstanding after the mark.
            standing = {change.digest for change in working.changes}
            accepted = {c.digest for c in committed.changes if c.status == "approved"}
            if not accepted <= standing:
                return False
        return all(change.digest in approved for change in working.outstanding)
    return False


def _describe(decisions: Sequence[Decision]) -> Iterator[str]:
    groups = {v: [d.change for d in decisions if d.verdict == v] for v in PAST_TENSE}
    counts = [f"{verdict} {len(changes)}" for verdict, changes in groups.items() if changes]
    yield f"Review memory: {', '.join(counts) or 'nothing is outstanding'}"
    for verdict, changes in groups.items():
        if changes:
            listed = "\n".join(f"{change.kind}: {_quotable(change)}" for change in changes)
            yield f"{PAST_TENSE[verdict]}.\n{partial_commit.quoted(listed)}"


def _quotable(change: Change) -> str:
    """Rejecting an unsafe line must not be what puts it into git history."""
    unsafe = next((f.rule for f in change.findings if RULES[f.rule].group == "Safety"), None)
    if unsafe:
        return f"(not shown: {unsafe})"
    if change.extent == "file":
        return f"{change.subject}, {change.path}"
    return shorten(change.text, 200)
