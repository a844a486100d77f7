"""What a person can decide about a change, and which decisions can be carried out."""

from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

from memfile.display import plural
from memfile.document import Entry, Section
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


def can_demote(change: Change) -> bool:
    return change.section is Section.RULES and isinstance(change.after, Entry)


def can_reject(change: Change) -> bool:
    return change.extent != "history"


def obstacles(
    project: Project, current: Review, decisions: Sequence[Decision]
) -> dict[Change, str]:
    """For each decision that cannot be carried out, why not."""
    state = cache(state_of)
    document = cache(project.document)

    @cache
    def is_in_tree(name: str) -> bool:
        return name in project.tree.paths and project.tree.follow(name) == name

    def is_as_seen(change: Change) -> bool:
        seen = change.pair.new
        if change.extent == "history":
            return True
        if change.extent == "settings":
            return settings_files.text_of(change.path, project.read(change.path)) == change.after
        now = document(change.path) if is_in_tree(change.path) else None
        if is_compared_whole(change):
            return (seen and seen.text) == (now and now.text)
        return all(state(seen).get(key) == state(now).get(key) for key in keys_of(change))

    found = {d.change: "it was edited meanwhile" for d in decisions if not is_as_seen(d.change)}
    rejected = {d.change for d in decisions if d.verdict == "reject" and d.change not in found}
    for change in rejected:
        if change.extent == "file" and not change.pair.old:
            others = [c for c in current.changes if c.pair is change.pair and c not in rejected]
            if staying := sum(other.status != "ok" for other in others):
                entries = plural(staying, "entry that was", "entries that were")
                found[change] = f"{change.path} has {entries} not rejected, and would lose them"
    return found
