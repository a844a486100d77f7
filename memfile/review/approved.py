"""Whether a person has approved a change, and that approval still stands."""

from collections.abc import Iterator
from dataclasses import replace

from memfile.document import Entry
from memfile.git.log import Commit
from memfile.review import outside_entries
from memfile.review.approvals import Approvals
from memfile.review.authors import Span
from memfile.review.model import Change, digest


def is_approved(change: Change, span: Span, approvals: Approvals) -> bool:
    for commit in _approving(change, span, approvals):
        untouched_since = all(c.id in span.lineage(commit.id) for c in span.touches_of(change))
        if untouched_since and span.holds(commit.id, change):
            return True
    return False


def _approving(change: Change, span: Span, approvals: Approvals) -> Iterator[Commit]:
    for name in span.names_of(change):
        yield from approvals.get(change.digest_under(name), ())
    if change.pair.is_ordinary and change.extent in ("entry", "file"):
        yield from _approving_whole(change, span, approvals)
        yield from _approving_under_old_titles(change, span, approvals)


def _approving_under_old_titles(
    change: Change, span: Span, approvals: Approvals
) -> Iterator[Commit]:
    """An instruction's approval names its headings, and one of those may have been renamed."""
    entry, now, names = change.after, change.pair.new, span.names_of(change)
    if not (isinstance(entry, Entry) and entry.parent and now):
        return
    for commit in _deciding(approvals):
        then = span.version(commit.id, names)
        earlier = span.align(then.document, now).backward.get(entry) if then else None
        if not (earlier and _shows_each_new_title(change, earlier, entry)):
            continue
        approved = replace(change, after=earlier)
        if any(commit in approvals.get(approved.digest_under(name), ()) for name in names):
            yield commit


def _shows_each_new_title(change: Change, earlier: Entry, entry: Entry) -> bool:
    """Whether each heading that was renamed over an entry is a change of its own in the review."""
    old, new = earlier.parent, entry.parent
    while old and new:
        is_shown = change.pair.alignment.step_to(new).is_changed
        if old.title != new.title and not is_shown:
            return False
        old, new = old.parent, new.parent
    return old is new


def _deciding(approvals: Approvals) -> list[Commit]:
    return list({commit.id: commit for each in approvals.values() for commit in each}.values())


def _approving_whole(change: Change, span: Span, approvals: Approvals) -> Iterator[Commit]:
    """Release 0.1.0 took all of an ordinary file's changes for one, and approved that."""
    old, names = change.pair.old, span.names_of(change)
    before = span.frame_of(old)
    for commit in _deciding(approvals):
        then = span.version(commit.id, names)
        after = span.frame_of(then.document if then else None)
        subject = outside_entries.FRAME
        if not (old and then):
            subject = outside_entries.NEW_FILE if then else outside_entries.DELETED_FILE
        digests = (digest(name, subject, before, after) for name in names)
        if any(commit in approvals.get(each, ()) for each in digests):
            yield commit
