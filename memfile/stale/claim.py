"""What a text says about the repository, in a form that can be tested at any commit."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import NamedTuple

from memfile.stale.code_search import CodeLine
from memfile.stale.snapshots import Snapshot


class Lapse(NamedTuple):
    """How a claim that was true has stopped being so."""

    subject: str  # the same for all the claims that one cause made false
    message: str  # a sentence without its full stop
    evidence: str  # the file or folder that made the claim true
    held: Callable[[Snapshot], bool]  # whether that evidence is in a snapshot
    is_weak: bool = False  # the line may mean something else, or the difference is slight
    traces: tuple[str, ...] = ()  # while the code has one of these words, the thing may live on


class Claim(ABC):
    is_value = False  # it states a value, rather than that something exists
    is_plain = False  # it is surely meant, so a lack of history to judge it by is worth naming
    search_words: tuple[str, ...] = ()  # what it will search the code for
    variant = ""  # tells apart the claims of one kind that one mention makes

    @property
    def rule(self) -> str:
        return "stale-value" if self.is_value else "dead-reference"

    @abstractmethod
    def holds(self, now: Snapshot) -> bool:
        """Whether it is safe without a look at history. This must be cheap."""

    def was_true(self, then: Snapshot) -> bool:
        """False only where `lapse` would give None whatever is true now."""
        return self.holds(then)

    @abstractmethod
    def lapse(self, then: Snapshot, now: Snapshot) -> Lapse | None:
        """None unless it was true then and is false now."""


class CodeClaim(Claim):
    """A claim that one line of code, found by its `search_words`, is enough to bear out."""

    @abstractmethod
    def witness(self, lines: Iterable[CodeLine]) -> str | None:
        """The file of such a line."""

    def holds(self, now: Snapshot) -> bool:
        return bool(self.witness(now.lines_with(*self.search_words)))


class Mention(NamedTuple):
    """A claim, and where in its passage it is made."""

    start: int
    end: int
    claim: Claim
