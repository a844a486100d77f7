"""What a person can decide about a change, and which decisions can be carried out."""

from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

from memfile.display import plural
from memfile.document import Entry, Section
from memfile.git.trees import GitTree
from memfile.project import Project, settings_files
from memfile.review.model import Change, Review
from memfile.review.versions import is_compared_whole, keys_of, state_of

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

    @property
    def takes_the_working_settings(self) -> bool:
        keeps_those_of_head = self.change.is_only_in_head and self.verdict == "approve"
        return self.change.extent == "settings" and not keeps_those_of_head


def can_demote(change: Change) -> bool:
    is_rule = change.section is Section.RULES and isinstance(change.after, Entry)
    return is_rule and not (change.is_only_in_head or change.cannot_reject)


def obstacles(
    project: Project, current: Review, decisions: Sequence[Decision]
) -> dict[Change, str]:
    """For each decision that cannot be carried out, why not."""
    repo = project.require_repo("`review`")
    state = cache(state_of)
    document = cache(project.document)

    @cache
    def is_in_tree(name: str) -> bool:
        return project.tree.has(name) and project.tree.follow(name) == name

    def is_as_seen(change: Change) -> bool:
        seen = change.pair.new
        if change.is_only_in_head:
            return repo.head == current.view.require_repo("`review`").head
        if change.extent == "history":
            return True
        if change.extent == "settings":
            return settings_files.text_of(change.path, project.read(change.path)) == change.after
        now = document(change.path) if is_in_tree(change.path) else None
        if is_compared_whole(change):
            return (seen and seen.text) == (now and now.text)
        return all(state(seen).get(key) == state(now).get(key) for key in keys_of(change))

    def is_committed(name: str) -> bool:
        trees = GitTree(repo), GitTree(repo, repo.head)
        return all(tree.read(name) == project.read(name) for tree in trees)

    found = {}
    for decision in decisions:
        change = decision.change
        has_secret = any(finding.rule == "secret" for finding in change.findings)
        if not is_as_seen(change):
            found[change] = "it was edited meanwhile"
        elif decision.verdict == "reject":
            if change.cannot_reject:
                found[change] = change.cannot_reject
        elif has_secret and not change.commit and decision.verdict != "drop":
            found[change] = "it would put a secret into git history"
        elif project.tree.submodule_of(change.path) and not is_committed(change.path):
            found[change] = "it is in a submodule, whose new commit must be committed here first"
    rejected = {d.change for d in decisions if d.verdict == "reject" and d.change not in found}
    for change in rejected:
        if change.extent == "file" and not change.pair.old:
            others = [c for c in current.changes if c.pair is change.pair and c not in rejected]
            if staying := sum(other.status != "ok" for other in others):
                entries = plural(staying, "entry that was", "entries that were")
                found[change] = f"{change.path} has {entries} not rejected, and would lose them"
    return found
