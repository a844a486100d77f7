"""What a text says about the repository, in a form that can be tested at any commit."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from memfile.stale.snapshots import Snapshot


class StaleReason(NamedTuple):
    """How a claim that was true has stopped being so."""

    subject: str  # the same for all the claims that one cause made false
    message: str  # a sentence without its full stop
    evidence: str  # the file or folder that made the claim true
    is_in: Callable[[Snapshot], bool]  # whether a snapshot has that evidence
    is_weak: bool = False  # the line may mean something else, or the difference is slight
    traces: tuple[str, ...] = ()  # while the code has one of these words, the thing may live on


class Claim(ABC):
    rule = "dead-reference"  # or "stale-value"
    is_plain = False  # it is surely meant, so a lack of history to judge it by is worth naming
    search_words: tuple[str, ...] = ()  # what it will search the code for

    @property
    def is_value(self) -> bool:
        return self.rule == "stale-value"

    @abstractmethod
    def holds(self, now: Snapshot) -> bool:
        """Whether it is safe without a look at history."""

    @abstractmethod
    def why_stale(self, then: Snapshot, now: Snapshot) -> StaleReason | None:
        """For a claim that does not hold now. None unless it was true then."""


class Mention(NamedTuple):
    """A claim, and where in its passage it is made."""

    start: int
    end: int
    claim: Claim
