"""Whether the difference between two versions of a file touches a fact's evidence."""

from collections import Counter
from functools import cache
from typing import NamedTuple

from memfile.document.sources import Place
from memfile.drift import messages, symbols, values
from memfile.drift.diff import Diff, row_keys
from memfile.drift.evidence import Evidence, State
from memfile.drift.messages import Excerpt
from memfile.drift.syntax import syntax_of
from memfile.drift.tokenized_file import Text, decode
from memfile.system.disk import MAX_BYTES


class Trace(NamedTuple):
    """The evidence in both versions. `after` has no spans if it is gone."""

    before: Excerpt
    after: Excerpt
    is_intact: bool


class Comparer:
    """Each version is tokenized once, and each pair of versions is diffed once."""

    def __init__(self) -> None:
        self._text = cache(_text)
        self._diff = cache(Diff)
        self._says_the_same = cache(_says_the_same)

    def compare(
        self, claim: str, place: Place, path: str, old: bytes, new: bytes
    ) -> tuple[Evidence, Place]:
        """The verdict, and the place that unchanged evidence has now."""
        before, after = self._text(path, old), self._text(path, new)
        if not (before and after):
            return _opaque(place, old, new), place
        trace = self._trace(claim, place, before, after)
        if not trace:
            lacking = f"{place} was not there when the fact was confirmed."
            return self.inspect(claim, place, path, new, lacking, by_values=True), place
        if trace.is_intact:
            return Evidence(State.UNCHANGED), _moved(place, trace)
        if not trace.after.spans and (place.lines or place.symbol):
            return messages.gone(claim, place, trace.before), place
        return messages.changed(claim, place, trace.before, trace.after), place

    def inspect(
        self, claim: str, place: Place, path: str, data: bytes, lacking: str, by_values: bool
    ) -> Evidence:
        """What can be told from the present file alone."""
        text = self._text(path, data)
        if not text:
            return Evidence(State.UNKNOWN, lacking)
        if place.lines and not 0 < min(place.lines) <= max(place.lines) <= len(text.lines):
            return messages.past_the_end(place, len(text.lines))
        found = _locate(claim, place, text)
        if place.symbol and not found:
            return Evidence(State.MISSING, f"{place.path} does not define `{place.symbol}`.")
        if by_values and (
            verdict := messages.unsupported(claim, place, found or Excerpt(text, []))
        ):
            return verdict
        return Evidence(State.UNKNOWN, lacking)

    def cited(
        self, claim: str, place: Place, path: str, old: bytes | None, new: bytes
    ) -> list[tuple[int, str]]:
        before, after = None if old is None else self._text(path, old), self._text(path, new)
        if not after:
            return []
        trace = self._trace(claim, place, before, after) if before else None
        found = trace.after if trace else _locate(claim, place, after)
        return found.numbered if found else []

    def _trace(self, claim: str, place: Place, old: Text, new: Text) -> Trace | None:
        before = _locate(claim, place, old)
        if not before:
            return None
        if before.text is not old:  # the evidence is a comment
            old, new = old.words, new.words
        if place.symbol:
            spans = symbols.definitions(new, place.symbol)
            if not spans and not symbols.definitions(old, place.symbol):
                spans = symbols.mentions(new, place.symbol)
            after = Excerpt(new, spans)
            return Trace(before, after, before.tokens == after.tokens)
        if not place.lines and before.spans == [range(len(old.tokens))]:
            after = Excerpt(new, [range(len(new.tokens))])
            return Trace(before, after, self._says_the_same(old, new))
        diff = self._diff(old, new)
        followed = {span: diff.follow(span) for span in before.spans}
        if touched := [span for span, now in followed.items() if not now]:
            touched = touched[: messages.MOST_SPANS]
            after = Excerpt(new, list(filter(None, map(diff.successor, touched))))
            return Trace(Excerpt(old, touched), after, is_intact=False)
        return Trace(before, Excerpt(new, list(filter(None, followed.values()))), is_intact=True)


def _text(path: str, data: bytes) -> Text | None:
    content = decode(data) if len(data) <= MAX_BYTES else None
    return None if content is None else Text(content, syntax_of(path))


def _opaque(place: Place, old: bytes, new: bytes) -> Evidence:
    if old is new:
        return Evidence(State.UNCHANGED)
    if max(len(old), len(new)) > MAX_BYTES:
        return Evidence(State.UNKNOWN, f"{place.path} has changed, and is too large to compare.")
    return Evidence(State.CHANGED, f"{place.path}, a binary file, has changed.")


def _says_the_same(old: Text, new: Text) -> bool:
    return old.tokens == new.tokens or Counter(row_keys(old)) == Counter(row_keys(new))


def _locate(claim: str, place: Place, text: Text) -> Excerpt | None:
    """The evidence in one version: in its code, or failing that in its comments."""
    if place.symbol:
        spans = symbols.definitions(text, place.symbol) or symbols.mentions(text, place.symbol)
        return Excerpt(text, spans) if spans else None
    if place.lines:
        first, last = sorted(place.lines)
        if not 0 < first <= last <= len(text.lines):
            return None
        view = text if text.span(first, last) else text.words
        return Excerpt(view, [span]) if (span := view.span(first, last)) else None
    stated = values.stated(claim, place.path)
    if any(value.is_in(text.content) for value in stated):
        view = text if any(value.is_in("\n".join(text.code)) for value in stated) else text.words
        lines = values.lines_holding(claim, stated, view)
        if spans := [span for number in lines if (span := view.span(number, number))]:
            return Excerpt(view, spans)
    view = text if text.tokens else text.words
    return Excerpt(view, [range(len(view.tokens))])


def _moved(place: Place, trace: Trace) -> Place:
    """A range keeps the blank lines and comments at its ends, as long as they are there."""
    if not place.lines:
        return place
    old, new = trace.before.text, trace.after.text
    was, now = old.lines_of(trace.before.spans[0]), new.lines_of(trace.after.spans[0])
    first, last = now[0] - (was[0] - min(place.lines)), now[-1] + (max(place.lines) - was[-1])
    fits = 0 < first <= last <= len(new.lines) and new.lines_of(new.span(first, last)) == now
    return place._replace(lines=(first, last) if fits else (now[0], now[-1]))
