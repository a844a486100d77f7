"""Which stale lines are only minor, because the evidence against them is weak.

A line is surely stale if it speaks of the repository as it is, the thing has left no trace, and
the difference would mislead a reader.
"""

import posixpath

from memfile.stale import code_search, drawn_trees, wording
from memfile.stale.causes import Cause
from memfile.stale.dependencies import DependencyClaim
from memfile.stale.names import NameClaim
from memfile.stale.paths import DrawnClaim, ImportClaim, ModuleClaim, PathClaim
from memfile.stale.snapshots import Snapshot
from memfile.stale.statements import Statement

_NOT_A_LANGUAGE = ("", "text", "txt", "plain", "plaintext", "tree", "markdown", "md", "mermaid")
_MODULES = (DependencyClaim, ImportClaim, ModuleClaim)  # no sample can import one that is gone


def is_minor(statement: Statement, cause: Cause, now: Snapshot) -> bool:
    if cause.lapse.is_weak or _may_be_a_sample(statement) or _may_be_history(statement):
        return True
    if _may_be_a_convention(statement):
        return True
    return not cause.successor and _lives_on(statement, cause, now)


def _may_be_a_sample(statement: Statement) -> bool:
    """Code in a block shows a way of doing things, and what it is done to may be arbitrary."""
    passage, claim = statement.passage, statement.claim
    if not passage.is_code or isinstance(claim, DrawnClaim):
        return False
    before = passage.before(statement.start)
    if code_search.without_comment(before) != before:
        return not _is_on_a_drawn_row(statement)
    if isinstance(claim, _MODULES) and before.lstrip().startswith(("import ", "from ", "} from ")):
        return False
    if not passage.is_shell:
        return passage.language not in _NOT_A_LANGUAGE
    if isinstance(claim, PathClaim):  # the test to run is the reader's choice
        is_argument = bool(before.strip()) and not claim.is_exact
        return is_argument and not code_search.is_product(claim.written)
    is_function = isinstance(claim, NameClaim) and "_" in claim.name and claim.name.islower()
    return claim.is_value or is_function


def _is_on_a_drawn_row(statement: Statement) -> bool:
    """The remark beside a row of a tree describes that file, as prose would."""
    passage = statement.passage
    line_start = statement.start - len(passage.before(statement.start))
    return any(line_start <= row.start < statement.start for row in drawn_trees.rows(passage.code))


def _may_be_history(statement: Statement) -> bool:
    passage = statement.passage
    if wording.may_be_log(posixpath.basename(passage.document), *statement.entry.heading[1:]):
        return True
    if statement.claim.is_value and wording.is_stamp(passage.text):
        return True
    return wording.is_in_past_tense(passage.before(statement.start), passage.after(statement.end))


def _may_be_a_convention(statement: Statement) -> bool:
    """A bare name may say what such things are called, rather than that there is one."""
    claim, before = statement.claim, statement.passage.before(statement.start)
    if isinstance(claim, NameClaim):
        return wording.is_about_case(before)
    if not isinstance(claim, PathClaim) or "/" in claim.written or claim.is_exact:
        return False
    return wording.is_about_naming(" ".join(statement.entry.heading[-1:]), before)


def _lives_on(statement: Statement, cause: Cause, now: Snapshot) -> bool:
    """Whether the code still speaks of the thing, or a path leads to its heir."""
    claim = statement.claim
    if isinstance(claim, PathClaim) and _has_heir(claim, cause.lapse.evidence, now):
        return True
    return any(line.is_product for line in now.lines_with(*cause.lapse.traces))


def _has_heir(claim: PathClaim, lost: str, now: Snapshot) -> bool:
    """The line gives only a path's end, and `app.rs` became `app/` or a file has that name."""
    stem, extension = posixpath.splitext(lost)
    if not extension or (lost in claim.places and "/" in claim.written):
        return False
    is_ending = lost not in claim.places and lost.endswith(f"/{claim.written}")
    return now.is_folder(stem) or (is_ending and any(now.ending_in(posixpath.basename(lost))))
