"""An instruction file that the base lacks is approved whole once, and entry by entry after that."""

from typing import NamedTuple

from memfile.document import parse
from memfile.git.log import Commit
from memfile.review.approvals import Approvals, Trust
from memfile.review.authors import Span
from memfile.review.file_pairs import FilePair
from memfile.review.model import Change
from memfile.review.outside_entries import NEW_FILE, as_a_whole


class ApprovedFile(NamedTuple):
    change: Change  # its creation, with the text that was approved
    since: FilePair  # from that text to the present one


def since_approval(
    span: Span, trust: Trust, pairs: list[FilePair], approvals: Approvals
) -> tuple[list[FilePair], list[Change]]:
    """The pairs to compare, and the approved creations that some of them start from."""
    compared, created = [], []
    for pair in pairs:
        approved = _approved_earlier(span, trust, pair, approvals)
        compared.append(approved.since if approved else pair)
        if approved:
            created.append(approved.change)
    return compared, created


def _approved_earlier(
    span: Span, trust: Trust, pair: FilePair, approvals: Approvals
) -> ApprovedFile | None:
    """The last approval of a new instruction file that has been edited since."""
    if pair.old or not pair.new or not pair.is_ordinary or not approvals:
        return None
    names, now = span.names_in(pair), pair.new
    deciding = {commit.id for commits in approvals.values() for commit in commits}
    for commit in span.commits:
        then = span.version(commit.id, names) if commit.id in deciding else None
        if not then:
            continue
        text = as_a_whole(pair, then.document)
        created = Change(now.name, 1, None, "policy", None, text, pair, "file", subject=NEW_FILE)
        if not any(commit in approvals.get(created.digest_under(name), ()) for name in names):
            continue
        later = [c for c in span.history(names) if c.id not in span.lineage(commit.id)]
        is_untouched = not later and text == as_a_whole(pair, now)
        if is_untouched or any(_deletes(span, each, names) for each in later):
            return None
        first = span.history(names)[0]
        created.status, created.commit, created.author = "approved", first.id, str(first.author)
        created.agent = trust.agent_of(first)
        return ApprovedFile(created, FilePair(parse(then.document.text, now.name), now))
    return None


def _deletes(span: Span, commit: Commit, names: tuple[str, ...]) -> bool:
    return span.version(commit.id, names) is None
