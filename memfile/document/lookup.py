"""Finding the one thing that an id, or a piece of its text, stands for."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

from memfile.display import first_of, shorten
from memfile.document.fields import normalise
from memfile.errors import MemfileError

_SHORTEST_ID = 4
_LISTED = 4


class Named(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def text(self) -> str: ...


T = TypeVar("T", bound=Named)


def matches(things: Iterable[T], query: str) -> list[T]:
    """The things with that id; else with exactly that text; else with it in their id or text."""
    piece = normalise(query)
    by_id, by_text, by_piece = [], [], []
    for thing in things if piece else ():
        text = normalise(thing.text)
        if thing.id == piece:
            by_id.append(thing)
        elif text == piece:
            by_text.append(thing)
        elif piece in text or (len(piece) >= _SHORTEST_ID and thing.id.startswith(piece)):
            by_piece.append(thing)
    return by_id or by_text or by_piece


def only(things: Iterable[T], query: str, noun: str = "entry") -> T:
    found = matches(things, query)
    if not found:
        raise MemfileError(f'No {noun} matches "{shorten(query)}".')
    if len(found) > 1:
        listed = first_of([f'{t.id} "{shorten(t.text, 40)}"' for t in found], _LISTED)
        raise MemfileError(f'"{shorten(query)}" has {len(found)} matches: {listed}.')
    return found[0]
