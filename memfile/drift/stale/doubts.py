"""Which stale lines are only minor, because the evidence against them is weak.

A line is surely stale if it speaks of the repository as it is, the thing has left no trace, and
the difference would mislead a reader.
"""

import posixpath

from memfile.drift.stale import code_search, wording
from memfile.drift.stale.causes import Cause
from memfile.drift.stale.names import NameClaim
from memfile.drift.stale.paths import DrawnClaim, PathClaim
from memfile.drift.stale.snapshots import Snapshot
from memfile.drift.stale.statements import Statement

_NOT_A_LANGUAGE = ("", "text", "txt", "plain", "plaintext", "tree", "markdown", "md", "mermaid")


def is_minor(statement: Statement, cause: Cause, now: Snapshot) -> bool:
    if cause.lapse.is_weak or _may_be_a_sample(statement) or _may_be_history(statement):
        return True
    if isinstance(statement.claim, PathClaim) and _may_be_a_convention(statement, statement.claim):
        return True
    return not cause.successor and _lives_on(statement, cause, now)


def _may_be_a_sample(statement: Statement) -> bool:
    """Code in a block shows a way of doing things, and what it is done to may be arbitrary."""
    passage, claim = statement.passage, statement.claim
    if not passage.is_code or isinstance(claim, DrawnClaim):
        return False
    before = passage.before(statement.start)
    if code_search.without_comment(before) != before:
        return True
    if not passage.is_shell:
        return passage.language not in _NOT_A_LANGUAGE
    if isinstance(claim, PathClaim):  # the test to run is the reader's choice
        is_argument = bool(before.strip()) and not claim.is_exact
        return is_argument and not code_search.is_product(claim.written)
    is_function = isinstance(claim, NameClaim) and "_" in claim.name and claim.name.islower()
    return claim.is_value or is_function


def _may_be_history(statement: Statement) -> bool:
    passage = statement.passage
    if wording.may_be_log(posixpath.basename(passage.document), *statement.entry.heading[1:]):
        return True
    if statement.claim.is_value and wording.is_stamp(passage.text):
        return True
    return wording.is_in_past_tense(passage.before(statement.start), passage.after(statement.end))


def _may_be_a_convention(statement: Statement, claim: PathClaim) -> bool:
    """A bare name may say what such files are called, rather than that there is one."""
    if "/" in claim.written or claim.is_exact:
        return False
    heading = " ".join(statement.entry.heading[-1:])
    return wording.is_about_naming(heading, statement.passage.before(statement.start))


def _lives_on(statement: Statement, cause: Cause, now: Snapshot) -> bool:
    """Whether the code still speaks of the thing, or a path leads to its heir."""
    claim = statement.claim
    if isinstance(claim, PathClaim) and _has_heir(claim, cause.lapse.evidence, now):
        return True
    return any(line.is_product for line in now.lines_with(*cause.lapse.traces))


def _has_heir(claim: PathClaim, lost: str, now: Snapshot) -> bool:
    """`app.rs` became `app/`, or the line gives only a path's end and a file has that name."""
    stem, extension = posixpath.splitext(lost)
    if not extension:
        return False
    is_ending = lost not in claim.places and lost.endswith(f"/{claim.written}")
    return now.is_folder(stem) or (is_ending and any(now.ending_in(posixpath.basename(lost))))
