"""Recording a person's decisions: the working files are edited, and one commit is made."""

from collections import Counter
from collections.abc import Iterator, Sequence

from memfile.document import Entry
from memfile.document.fields import squeeze
from memfile.document.parser import parse_past
from memfile.edit import partial_commit
from memfile.edit.targets import Located
from memfile.edit.transaction import commit_message, transaction
from memfile.errors import MemfileError
from memfile.git import commits
from memfile.git.repo import ignoring_bad_content
from memfile.git.trees import GitTree, Tree
from memfile.lint import engine
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.lint.rules import safety
from memfile.project import Project, rejections, settings_files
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

        head = partial_commit.head_tree(repo)
        committed = contents(head)
        _refuse_new_secrets(project, head, committed)
        tree = GitTree(repo, commits.write_tree(repo, committed))
        approved = _approved(project.at(tree), current, decisions)
        trailers = [f"{APPROVED}: {each}" for each in approved]
        if _leaves_nothing(project, tree, current.base, set(approved)):
            trailers.append(f"{REVIEWED}: {fingerprint(project.at(tree), tree)}")
        if not decisions and not (trailers and current.changes):
            return None
        message = _message(project, decisions, trailers)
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


def _message(project: Project, decisions: Sequence[Decision], trailers: list[str]) -> str:
    counts = Counter(decision.verdict for decision in decisions)
    summary = ", ".join(f"{verdict} {counts[verdict]}" for verdict in PAST_TENSE if counts[verdict])
    actions, rejected = [], []
    for decision in decisions:
        change = decision.change
        actions.append((f"{decision.verdict}: {change.kind}", change.after or change.before))
        entries = _rejected_by(project, decision)
        for each in rejections.fingerprints(project, change.path, entries):
            rejected.append(f"{rejections.TRAILER}: {each}")
    subject = rejections.REVIEW_SUBJECT + (summary or "nothing is outstanding")
    return commit_message(subject, actions, rejected + trailers)


def _rejected_by(project: Project, decision: Decision) -> Iterator[Entry]:
    """The entries that other clones should know this person to have turned down."""
    verdict, change, _ = decision
    if verdict in ("reject", "drop"):
        if change.extent == "file" and change.pair.new and not change.pair.old:
            yield from change.pair.new.statements
        for step in change.steps:
            if step.new and not (step.old and step.old.id == step.new.id):
                yield step.new
    elif verdict == "approve" and change.kind == "deleted" and isinstance(change.before, Entry):
        # A deletion may have been an agent's. Only the local copies know that a person forgot it.
        local = rejections.Rejections(project, change.path, in_git=False)
        if local.of(change.before.text):
            yield change.before


def _refuse_new_secrets(project: Project, head: Tree, contents: dict[str, bytes | None]) -> None:
    """A decision must not be what puts a secret into git history."""
    run = LintRun(project)
    committed = b"".join(head.read(name) or b"" for name in contents).decode(errors="replace")
    for name, data in contents.items():
        document = parse_past(data or b"", name)
        for found in engine.check(CheckedFile(run, document), [safety.secret]):
            if document.line(found.line)[found.column - 1 : found.end_column - 1] not in committed:
                raise MemfileError(
                    f"This would commit a secret in {name}. Reject that change or take the secret "
                    "out; if it is none, give its line an entry under `exceptions` in the settings."
                )
