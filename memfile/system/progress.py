"""How long work says how far it has come, without knowing who is watching."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

T = TypeVar("T")


class Tracker(Protocol):
    def __call__(self, items: Sequence[T], label: str) -> Iterable[T]:
        """The items to work through, each counted as done when the next is taken."""


def untracked(items: Sequence[T], label: str) -> Iterable[T]:
    return items
