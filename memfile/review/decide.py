"""Carrying out a person's decisions: edit the working files, then make one commit."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

from memfile.display import shorten
from memfile.document import Document, Entry, Revision, Section, keyed_units
from memfile.document.fields import squeeze
from memfile.document.revision import Removal, entry_line
from memfile.edit import locked_write, partial_commit, trash
from memfile.edit.partial_commit import FILE, Carry
from memfile.edit.propose import draft_promotion
from memfile.edit.targets import Located
from memfile.edit.transaction import transaction
from memfile.errors import MemfileError
from memfile.git import commits
from memfile.git.repo import ignoring_bad_content
from memfile.git.trees import GitTree, Tree
from memfile.lint.engine import RULES
from memfile.project import Project
from memfile.review import outside_entries
from memfile.review.approvals import APPROVED, REVIEWED, fingerprint
from memfile.review.base import find_base, trunk_base
from memfile.review.changes import change_of
from memfile.review.compare import review
from memfile.review.model import Base, Change, FilePair, Review
from memfile.system import disk
from memfile.system.clock import today

Verdict = Literal["approve", "reject", "demote", "promote", "drop"]

PAST_TENSE = {
    "approve": "Approved",
    "reject": "Rejected",
    "demote": "Demoted",
    "promote": "Promoted",
    "drop": "Dropped",
}


class Decision(NamedTuple):
    """A verdict on a change. To promote or drop a proposal, the change is that proposal."""

    verdict: Verdict
    change: Change
    why: str = ""


def can_demote(change: Change) -> bool:
    return change.section is Section.RULES and isinstance(change.after, Entry)


def can_reject(change: Change) -> bool:
    return bool(change.keys)  # a secret in history is past rejecting


def standing(project: Project, decisions: Sequence[Decision]) -> list[Decision]:
    """The decisions on changes that the working tree still has just as the person saw them."""

    @cache
    def states(pair: FilePair) -> list[dict[keyed_units.Key, str]]:
        documents = pair.new, project.document(pair.names[0])
        return [keyed_units.state(document) if document else {} for document in documents]

    def is_current(change: Change) -> bool:
        if outside_entries.SETTINGS in change.keys:
            return (
                outside_entries.settings_text(change.path, project.read(change.path))
                == change.after
            )
        return all(len({side.get(key) for side in states(change.pair)}) == 1 for key in change.keys)

    return [decision for decision in decisions if is_current(decision.change)]


def record(project: Project, current: Review, decisions: Sequence[Decision]) -> str | None:
    """Carry the decisions out. Returns their commit; None if there was nothing to record."""
    repo = project.require_repo("`review`")
    with transaction(project, "`review`") as edits:
        by_file: dict[tuple[str, ...], list[Decision]] = {}
        for decision in decisions:
            by_file.setdefault(decision.change.pair.names, []).append(decision)
        carries = [_edit(project, group) for names, group in by_file.items() if names]
        settings = [d for d in decisions if outside_entries.SETTINGS in d.change.keys]
        for decision in settings:
            if decision.verdict == "reject":
                _restore_settings(project, current.base, decision.change.path)

        def contents(tree: Tree) -> dict[str, bytes | None]:
            names = (decision.change.path for decision in settings)
            tables = {
                n: outside_entries.with_settings(n, tree.read(n), project.read(n)) for n in names
            }
            return partial_commit.carried(tree, carries) | tables

        tree = GitTree(repo, commits.write_tree(repo, contents(partial_commit.head_tree(repo))))
        approved = _approved(project.at(tree), current.base, decisions)
        trailers = [f"{APPROVED}: {digest}" for digest in approved]
        if _leaves_nothing(project, tree, current.base, set(approved)):
            trailers.append(f"{REVIEWED}: {fingerprint(project, tree)}")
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
    change = change_of(pair, "added", None, proposal.entry)
    return record(project, current, [Decision("promote", change, squeeze(why))]) or ""


def _edit(project: Project, decisions: list[Decision]) -> Carry:
    """Apply one file's decisions to the working tree."""
    pair = decisions[0].change.pair
    name, keys = pair.names[0], {key for d in decisions for key in d.change.keys}
    before = project.document(name)
    if any(d.verdict == "reject" and FILE in d.change.keys for d in decisions):
        name = _undo_file_change(project, pair)
        keys |= {*keyed_units.state(pair.old)} if pair.old and not pair.new else set()
    undone = [d for d in decisions if d.verdict != "approve" and FILE not in d.change.keys]

    def edit(revision: Revision) -> None:
        for decision in undone:
            keys.update(_undo(revision, decision))

    blank = keyed_units.skeleton(pair.old).text if pair.old else None
    if undone and (blank or project.read(name) is not None):
        locked_write.rewrite(project, name, edit, blank=blank)
    return Carry(pair.names, frozenset(keys), before, project.document(name))


def _undo(revision: Revision, decision: Decision) -> Iterator[keyed_units.Key]:
    """Draft what a verdict does to the working file, and yield any further keys that it uses."""
    change, entry = decision.change, decision.change.after
    base = change.pair.old or Document(change.path, [], revision.document.encoding)
    if decision.verdict == "reject":
        keyed_units.mirror(revision, base, change.keys, "rejected")
        return
    assert isinstance(entry, Entry)
    if decision.verdict == "demote":
        keyed_units.mirror(
            revision, base, {k for k in change.keys if k[0] == Section.RULES}, "demoted"
        )
        if not any(e.id == entry.id for e in revision.document.entries_in(Section.PROPOSED)):
            values = {"why": entry.get("why"), "observed in": "review", "date": str(today())}
            revision.add(Section.PROPOSED, [entry_line(Section.PROPOSED, entry.text, values)])
        yield Section.PROPOSED, entry.id
        return
    for proposal in revision.document.entries_in(Section.PROPOSED):
        if proposal.id == entry.id and decision.verdict == "drop":
            revision.remove(proposal, "dropped")
        elif proposal.id == entry.id:
            draft_promotion(revision, proposal, decision.why)
            yield Section.RULES, entry.id


def _undo_file_change(project: Project, pair: FilePair) -> str:
    """Delete a created file, restore a deleted one, or move a renamed one back."""
    now = project.document(pair.new.name) if pair.new else None
    if pair.old and not disk.swap(project.root / pair.old.name, None, (now or pair.old).data):
        raise MemfileError(f"{pair.old.name} is in the way; move it and try again.")
    if now and not pair.old:
        lines = [now.line(number + 1) for number in range(len(now.lines))]
        trash.keep(project, now.name, [Removal(None, now.name, lines, "rejected")])
    if now:
        disk.swap(project.root / now.name, now.data, None)
    return pair.names[-1]


def _restore_settings(project: Project, base: Base, name: str) -> None:
    repo, now = project.require_repo("`review`"), project.read(name)
    old = repo.file(base.commit, name) if base.commit else None
    lost = (outside_entries.settings_text(name, now) or "").split("\n")
    trash.keep(project, name, [Removal(None, name, lost, "rejected")])
    disk.swap(project.root / name, now, outside_entries.with_settings(name, now, old))


def _approved(decided: Project, base: Base, decisions: Sequence[Decision]) -> list[str]:
    digests = [d.change.digest for d in decisions if d.verdict == "approve"]
    promoted = {
        (d.change.path, (Section.RULES, d.change.after.id))
        for d in decisions
        if d.verdict == "promote" and isinstance(d.change.after, Entry)
    }
    for change in review(decided, base).changes if promoted else ():
        if any((change.path, key) in promoted for key in change.keys):
            digests.append(change.digest)
    return list(dict.fromkeys(digests))


def _leaves_nothing(project: Project, tree: GitTree, base: Base, approved: set[str]) -> bool:
    """Whether the commit may carry the reviewed mark.

    The mark becomes the default branch's base once it is merged, so everything since the last
    mark must be settled: in the commit itself, and in the working tree that the person saw.
    """
    repo = tree.repo
    with ignoring_bad_content():  # a shallow clone, or no memory file left
        since = base if base.is_trunk else trunk_base(project, repo)
        reviews = (review(project.at(tree), since), review(Project(project.root, repo), base))
        return all(change.digest in approved for each in reviews for change in each.outstanding)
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
    return f"(not shown: {unsafe})" if unsafe else shorten(change.text, 200)
