"""Whether the evidence that a fact cites still stands."""

from enum import StrEnum
from typing import NamedTuple

from memfile.document import Document, Entry
from memfile.project import Project


class State(StrEnum):
    UNCHANGED = "unchanged"
    CHANGED = "changed"
    MISSING = "missing"
    UNKNOWN = "unknown"  # a file, but its version at confirmation cannot be had
    UNCHECKED = "unchecked"  # a person or a command: nothing to compare


class Evidence(NamedTuple):
    state: State
    message: str = ""  # one sentence: what changed, what is gone, or why that is unknown
    diff: tuple[str, ...] = ()  # a few lines of before (`- `) and after (`+ `)
    lost: tuple[str, ...] = ()  # values that the fact states and that have left the evidence
    source: str = ""  # the source as it reads today, if its lines moved or its file was renamed


class Drift:
    def __init__(self, project: Project) -> None:
        self.project = project

    def check(self, document: Document, fact: Entry) -> Evidence:
        """Compare the evidence at confirmation with the evidence in the project's tree."""
        return Evidence(State.UNCHECKED)

    def cited(self, document: Document, fact: Entry) -> list[tuple[int, str]]:
        """The evidence as it is now, as numbered lines."""
        return []

    def pin(self, document: Document, source: str, keep: bool = True) -> str:
        """The pin for a fact confirmed now, or "". With `keep`, git is asked to keep the blob."""
        return ""

    def same_evidence(self, document: Document, old: Entry, new: Entry) -> bool:
        """Whether two versions of a fact, whose source or pin differ, rest on the same evidence."""
        return False
