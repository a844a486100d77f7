"""What lint reports: a finding, or a check that could not run."""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning"]


class Finding(NamedTuple):
    """A problem in a file, with the rule that found it. Nothing in it holds a secret."""

    path: str
    line: int
    column: int
    end_column: int
    rule: str
    severity: Severity
    message: str
    hint: str
    excerpt: str  # the whole line
    details: tuple[str, ...] = ()
    entry: str | None = None  # the entry's id
    fixable: bool = False
    preexisting: bool = False  # under --staged: not this commit's doing


class Skipped(NamedTuple):
    """A check that could not run."""

    rule: str
    reason: str
