"""What a person can decide about a change, and which decisions can be carried out."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

from memfile.display import plural
from memfile.document import Entry, Section
from memfile.git.trees import GitTree
from memfile.project import Project, settings_files
from memfile.review.authors import agree_on, is_compared_whole, state_of
from memfile.review.model import Change, Review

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
        return agree_on(change, state(seen), state(now))

    def is_committed(name: str) -> bool:
        return GitTree(repo, repo.head).read(name) == GitTree(repo).read(name) == project.read(name)

    found, rejected = {}, set()
    for decision in decisions:
        change = decision.change
        if not is_as_seen(change):
            found[change] = "it was edited meanwhile"
        elif decision.verdict == "reject" and change.cannot_reject:
            found[change] = change.cannot_reject
        elif decision.verdict == "reject":
            rejected.add(change)
        elif change.breaks("secret") and not change.commit and decision.verdict != "drop":
            found[change] = "it would put a secret into git history"
        elif project.tree.submodule_of(change.path) and not is_committed(change.path):
            found[change] = "it is in a submodule, whose new commit must be committed here first"
    staying = Counter(c.pair for c in current.changes if c.status != "ok" and c not in rejected)
    for change in rejected:
        if change.extent == "file" and not change.pair.old and staying[change.pair]:
            entries = plural(staying[change.pair], "entry that was", "entries that were")
            found[change] = f"{change.path} has {entries} not rejected, and would lose them"
    return found
