"""How a change of evidence is told: one sentence, and a few lines of before and after."""

import re
from typing import NamedTuple

from memfile.detect.safety.secrets import MARKER, mask
from memfile.display import plural, shorten
from memfile.document.sources import Place
from memfile.drift import values
from memfile.drift.diff import matches
from memfile.drift.evidence import Evidence, State
from memfile.drift.tokenized_file import Text
from memfile.drift.values import Value

MOST_SPANS = 20
_LINES = 3
_WIDTH = 100
_MARGIN = 500  # kept around a difference in a long line, so that a secret is masked whole


class Excerpt(NamedTuple):
    """Some stretches of a file's tokens."""

    text: Text
    spans: list[range]

    @property
    def tokens(self) -> list[str]:
        return [token for span in self.spans for token in self.text[span]]

    @property
    def numbers(self) -> list[int]:
        return sorted({number for span in self.spans for number in self.text.lines_of(span)})

    @property
    def numbered(self) -> list[tuple[int, str]]:
        return [(number, _line(self.text, number)) for number in self.numbers]

    @property
    def code(self) -> str:
        return "\n".join(self.text.code[number - 1] for number in self.numbers)


def changed(claim: str, place: Place, before: Excerpt, after: Excerpt) -> Evidence:
    lost = _lost(claim, place, before, after.code)
    old, new = _differing(before, after)
    if lost:  # the lines that held the value come first
        old.sort(key=lambda number: not lost[0].is_in(before.text.code[number - 1]))
    if old:
        head = _head(before, old[0])
        new.sort(key=lambda number: _head(after, number) != head)
    removed, added = _shown(before.text, old), _shown(after.text, new)
    if removed and added:
        removed[0], added[0] = _from_difference(removed[0], added[0])
    is_one_edit = old and new and (len(old) == len(new) == 1 or head == _head(after, new[0]))
    if lost and is_one_edit:
        edit = f"`{shorten(removed[0])}` became `{shorten(added[0])}`"
        message = f"The fact says {_quote(lost)}, but {edit} in {place.path}."
    elif lost:
        message = f"The fact says {_quote(lost)}, which is no longer in {place}."
    else:
        message = f"{place} has changed since the fact was confirmed."
    diff = (*_marked("-", removed, len(old)), *_marked("+", added, len(new)))
    return Evidence(State.CHANGED, message, diff, tuple(value.text for value in lost))


def gone(claim: str, place: Place, before: Excerpt) -> Evidence:
    if place.symbol:
        message = f"{place.path} no longer defines `{place.symbol}`."
    else:
        message = f"What stood at {place} was deleted."
    diff = _marked("-", _shown(before.text, before.numbers), len(before.numbers))
    lost = tuple(value.text for value in _lost(claim, place, before, ""))
    return Evidence(State.MISSING, message, tuple(diff), lost)


def past_the_end(place: Place, length: int) -> Evidence:
    return Evidence(State.MISSING, f"There is no {place}; the file has {plural(length, 'line')}.")


def unsupported(claim: str, place: Place, now: Excerpt) -> Evidence | None:
    """The verdict if the evidence lacks a number that the fact states, or all that it quotes."""
    code = now.code if place.lines or place.symbol else now.text.content
    stated = values.stated(claim, place.path)
    absent = [value for value in stated if value.kind != "name" and not value.is_in(code)]
    if any(value.kind == "quoted" and value not in absent for value in stated):
        absent = [value for value in absent if value.kind == "number"]
    if not absent:
        return None
    numbers = now.numbers if place.lines or place.symbol else []
    return Evidence(
        State.CHANGED,
        f"The fact says {_quote(absent)}, which is not in {place}.",
        tuple(_marked("+", _shown(now.text, numbers), len(numbers))),
        tuple(value.text for value in absent),
    )


def _lost(claim: str, place: Place, before: Excerpt, now: str) -> list[Value]:
    was = before.code
    return [v for v in values.stated(claim, place.path) if v.is_in(was) and not v.is_in(now)]


def _quote(lost: list[Value]) -> str:
    return " and ".join(f'"{shorten(value.phrase, 40)}"' for value in lost[:_LINES])


def _head(excerpt: Excerpt, number: int) -> tuple[str, ...]:
    return excerpt.text.head(excerpt.text.span(number, number))


def _differing(before: Excerpt, after: Excerpt) -> tuple[list[int], list[int]]:
    """The lines of each side that the other lacks."""
    old, new = (
        {n: tuple(tokens) for n in side.numbers if (tokens := side.text[side.text.span(n, n)])}
        for side in (before, after)
    )
    pairs = matches(list(old.values()), list(new.values()))
    in_old, in_new = {i for i, _ in pairs}, {j for _, j in pairs}
    return (
        [number for at, number in enumerate(old) if at not in in_old],
        [number for at, number in enumerate(new) if at not in in_new],
    )


def _line(text: Text, number: int) -> str:
    """Out of its file, a line of a private key could not be told from any other."""
    line = text.lines[number - 1]
    return re.sub(r"[A-Za-z0-9+/=]{40,}|^\s*[\w+/=]+\s*$", MARKER, line) if text.has_key else line


def _shown(text: Text, numbers: list[int]) -> list[str]:
    return [_line(text, number).strip() for number in numbers[:_LINES]]


def _from_difference(old: str, new: str) -> tuple[str, str]:
    """Two long lines, cut so that they start shortly before they differ."""
    start = max(_alike(old, new) - _MARGIN, 0)
    old, new = (mask(line[start : start + 2 * _MARGIN]) for line in (old, new))
    same = _alike(old, new)
    return (old, new) if same < 50 else (f"…{old[same - 30 :]}", f"…{new[same - 30 :]}")


def _alike(old: str, new: str) -> int:
    size = min(len(old), len(new))
    return next((at for at in range(size) if old[at] != new[at]), size)


def _marked(sign: str, lines: list[str], total: int) -> list[str]:
    more = [f"… {plural(total - len(lines), 'more line')}"] if total > len(lines) else []
    return [f"{sign} {shorten(line[: 2 * _MARGIN], _WIDTH)}" for line in (*lines, *more)]
