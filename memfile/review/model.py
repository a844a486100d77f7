"""What a review is made of."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from memfile.detect.safety.sensitive import is_sensitive
from memfile.document import Document, Entry, Section
from memfile.document.keyed_units import Key
from memfile.errors import MemfileError
from memfile.lint.finding import Finding, Skipped
from memfile.project import Project

Status = Literal["violation", "pending", "approved", "ok"]
ChangeKind = Literal[
    "added", "deleted", "replaced", "reconfirmed", "postponed", "amended",
    "expired", "tidied", "promoted", "policy", "notes",
]  # fmt: skip

DATES_ONLY = ("reconfirmed", "postponed")
_STATUSES = ("violation", "pending", "approved", "ok")
_RISKIEST_FIRST = ("policy", "amended", "replaced", "added", "deleted", "notes", *DATES_ONLY)


class FilePair(NamedTuple):
    """One file at the base and now. Their names differ if it was renamed."""

    old: Document | None
    new: Document | None

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(document.name for document in (self.new, self.old) if document))


def digest(path: str, section: str | None, old: Entry | str | None, new: Entry | str | None) -> str:
    """What an approval names. Commits hold these, so version 1 must never change."""

    def record(side: Entry | str | None) -> object:
        return {"text": side.text, "fields": side.values} if isinstance(side, Entry) else side

    whole = {"version": 1, "path": path, "section": section, "old": record(old), "new": record(new)}
    return hashlib.sha256(json.dumps(whole, sort_keys=True).encode()).hexdigest()


@dataclass(eq=False)
class Change:
    """An entry, or a piece of policy, that differs from the base."""

    path: str
    line: int
    section: Section | None
    kind: ChangeKind
    before: Entry | str | None
    after: Entry | str | None
    keys: frozenset[Key]
    pair: FilePair
    subject: str = ""  # for policy: "the header", "the settings"
    status: Status = "pending"
    reason: str = ""  # why it is a violation, where its findings do not say
    findings: list[Finding] = field(default_factory=list)
    commit: str | None = None
    author: str | None = None
    agent: str | None = None

    @cached_property
    def digest(self) -> str:
        return digest(self.path, self.section or self.subject, self.before, self.after)

    @property
    def id(self) -> str:
        return self.digest[:10]

    @property
    def old(self) -> str | None:
        return _differing(self.before, self.after)

    @property
    def new(self) -> str | None:
        return _differing(self.after, self.before)

    @property
    def text(self) -> str:
        return self.new or self.old or self.subject

    @property
    def is_outstanding(self) -> bool:
        return self.status in ("pending", "violation")

    def written(self) -> tuple[str, str]:
        """Both sides with their fields; for text, the lines that differ."""
        old, new = self.before, self.after
        return (
            old.standard() if isinstance(old, Entry) else self.old or "",
            new.standard() if isinstance(new, Entry) else self.new or "",
        )

    def risk(self) -> tuple[object, ...]:
        """A sort key, riskiest first."""
        kind = _RISKIEST_FIRST.index(self.kind) if self.kind in _RISKIEST_FIRST else 99
        binds = self.section is Section.RULES
        sensitive = self.kind == "policy" or (
            self.kind not in DATES_ONLY and is_sensitive(self.text)
        )
        return _STATUSES.index(self.status), not binds, not sensitive, not self.findings, kind


def _differing(side: Entry | str | None, other: Entry | str | None) -> str | None:
    if not isinstance(side, str):
        return side.text if side else None
    common = set(other.split("\n")) if isinstance(other, str) else set()
    if common == set(side.split("\n")):  # the same lines, in another order
        return side
    return "\n".join(line for line in side.split("\n") if line not in common) or None


class Base(NamedTuple):
    """Where a review starts. With no `commit`, everything is new."""

    commit: str | None
    description: str
    is_trunk: bool = False  # whether this is the default branch's own last reviewed state


class Review(NamedTuple):
    base: Base
    view: Project  # the reviewed tree, under the base's settings
    pairs: list[FilePair]
    changes: list[Change]
    doubts: list[Finding]  # facts that the code changed under
    skipped: list[Skipped]

    @property
    def outstanding(self) -> list[Change]:
        return [change for change in self.changes if change.is_outstanding]

    def proposals(self) -> list[tuple[FilePair, Entry]]:
        """The open proposals, but for those that are violations and are asked about as such."""
        asked = {change.after for change in self.outstanding}
        found = ((s, e) for s in self.pairs if s.new for e in s.new.entries_in(Section.PROPOSED))
        return [(pair, entry) for pair, entry in found if entry not in asked]

    def narrowed(self, name: str | None) -> "Review":
        """The part of the review that concerns one file; all of it for None."""
        if name is None:
            return self
        pairs = [pair for pair in self.pairs if name in pair.names]
        if not pairs:
            raise MemfileError(f"{name} is not one of the memory files that git would take.")
        changes = [change for change in self.changes if change.path == name]
        doubts = [finding for finding in self.doubts if finding.path == name]
        return self._replace(pairs=pairs, changes=changes, doubts=doubts)

    def failed(self, fail_on: str = "pending") -> bool:
        return any(change.status in ("violation", fail_on) for change in self.changes)
