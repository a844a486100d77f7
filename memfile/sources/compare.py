"""A fact's evidence in two versions of a file."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from memfile.display import plural
from memfile.document.sources import Place
from memfile.sources import messages, values
from memfile.sources.cited_file import (
    Excerpt,
    ParsedFile,
    TokenRow,
    decode,
    read_plainly,
    read_words,
)
from memfile.sources.diff import Diff
from memfile.sources.evidence import Evidence, State
from memfile.sources.judge import Judge
from memfile.sources.terms import Terms
from memfile.system.disk import MAX_BYTES

_ALIKE = 0.5  # the share of their tokens that two versions of one definition have in common
# Many manifests have the same keys, so a key that turns up in another one has not moved there.
_DATA = (".cfg", ".ini", ".json", ".jsonc", ".lock", ".mod", ".toml", ".txt", ".yaml", ".yml", "")


class Trace(NamedTuple):
    """What became of the evidence. `after` has no rows if it is gone."""

    after: Excerpt
    around: Excerpt  # `after`, and where else an edit may have put a part of the evidence
    is_intact: bool


class Comparer:
    """Each version is read once, and each pair of versions is diffed once."""

    def __init__(self) -> None:
        self.read = cache(_read)
        self._read_plainly = cache(read_plainly)
        self._read_words = cache(read_words)
        self._diff = cache(lambda old, new: Diff(old.whole, new.whole))

    def compare(
        self, text: str, place: Place, path: str, old: bytes, new: bytes
    ) -> tuple[Evidence, Place]:
        """The verdict on the fact `text`, and the place that its evidence has in `new`."""
        claim, was, now = Terms(text, place.path), self.read(path, old), self.read(path, new)
        if not (was and now):
            return _opaque(place, old, new), place
        if was.is_parsed != now.is_parsed:
            was, now = self._read_plainly(path, was.content), self._read_plainly(path, now.content)
        before = self._locate(claim, place, was)
        if not before.rows and (place.is_narrow or was.tokens):
            lacking = f"{place} was not there when the fact was confirmed."
            return self.inspect(text, place, path, new, lacking, by_values=True), place
        if before.file is not was:  # the evidence is a comment
            now = self._read_words(now.content)
        after, around, is_intact = self._trace(place, before, now)
        if is_intact:
            return Evidence(State.UNCHANGED), _moved(place, before, after)
        if place.is_narrow and not after.rows:
            lost = tuple(value.text for value in claim.values if value.is_in(before.code))
            return messages.gone(place, before, lost), place
        judge = Judge(claim, before, after, around if place.is_narrow else now.whole)
        return messages.edited(place, judge.diff, judge.objection()), _moved(place, before, after)

    def compare_with_later(
        self, text: str, place: Place, path: str, later: bytes, new: bytes
    ) -> tuple[Evidence, Place]:
        """`compare`, where the confirmed version is lost and a somewhat `later` one stands in."""
        lacking = f"{place.path} has changed, and git does not have the version that was confirmed."
        aligned = self._align(text, place, path, later)
        if aligned is None:
            return self.doubt(text, place, path, new) or Evidence(State.UNKNOWN, lacking), place
        verdict, now = self.compare(text, aligned, path, later, new)
        if verdict.state in (State.UNCHANGED, State.TOUCHED):  # it may have changed before `later`
            verdict = self.doubt(text, now, path, new) or verdict
        return verdict, now

    def inspect(
        self, text: str, place: Place, path: str, data: bytes, lacking: str, by_values: bool
    ) -> Evidence:
        """What can be told from the present file alone."""
        claim, file = Terms(text, place.path), self.read(path, data)
        if not file:
            return Evidence(State.UNKNOWN, lacking)
        if place.lines and not _has_lines(file, place.lines):
            length = plural(len(file.lines), "line")
            return Evidence(State.MISSING, f"There is no {place}; the file has {length}.")
        found = self._locate(claim, place, file)
        if place.symbol and not found.rows:
            return Evidence(State.MISSING, f"{place.path} does not define `{place.symbol}`.")
        if by_values and (verdict := _unsupported(claim, place, found)):
            return verdict
        return Evidence(State.UNKNOWN, lacking)

    def doubt(self, text: str, place: Place, path: str, data: bytes) -> Evidence | None:
        """The verdict if the cited lines lack a value of the fact. No grammar is loaded."""
        claim, content = Terms(text, place.path), decode(data)
        if content is None or not claim.values:
            return None
        found = self._locate(claim, place, self._read_plainly(path, content))
        return _unsupported(claim, place, found) if found.rows else None

    def mismatch(self, text: str, place: Place, path: str, data: bytes) -> Evidence | None:
        """The verdict if the cited lines give another value than the fact. No grammar is loaded."""
        content = decode(data)
        if content is None or not values.states_a_value(text):
            return None
        file = self._read_plainly(path, content)
        first, last = sorted(place.lines or (1, len(file.lines)))
        lines = list(enumerate(file.lines, start=1))[first - 1 : last]
        if place.symbol:
            rows = self._locate(Terms(text), place, file).rows
            lines = [lines[row.number - 1] for row in rows]
        found = values.find_mismatch(text, lines, whole_file=not place.is_narrow)
        return messages.mismatched(place, file, found) if found else None

    def locate(self, text: str, place: Place, path: str, data: bytes) -> Excerpt | None:
        """The evidence in one version."""
        file = self.read(path, data)
        if file and (found := self._locate(Terms(text, place.path), place, file)).rows:
            return found
        return None

    def cited(self, text: str, place: Place, path: str, data: bytes) -> list[tuple[int, str]]:
        found = self.locate(text, place, path, data)
        if not found:
            return []
        return [(row.number, found.file.masked_lines[row.number - 1]) for row in found.rows]

    def holds(self, text: str, place: Place, path: str, data: bytes, value: str) -> bool:
        found = self.locate(text, place, path, data)
        return bool(found and Terms(text).by_text[value].is_in(found.code))

    def definitions_around(
        self, text: str, place: Place, path: str, data: bytes
    ) -> Iterator[tuple[str, Counter[str]]]:
        """The name and tokens of each definition that may take the evidence to another file."""
        found = self.locate(text, place, path, data)
        if not found or posixpath.splitext(path)[1] in _DATA:
            return
        for one in reversed(found.file.definitions_around(found.rows[0])):
            if one.name.count(".") <= 1:  # a local name says little
                yield one.name, Counter(found.file.excerpt([one.span]).tokens)

    def definition(self, name: str, path: str, data: bytes | None) -> Counter[str]:
        """The tokens of a definition in one version of a file."""
        file = self.read(path, data or b"")
        return Counter(file.find(name).tokens if file else ())

    def alike(self, name: str, tokens: Counter[str], files: dict[str, bytes]) -> list[str]:
        """Those of `files` that define `name` with much the same tokens, the most alike first."""
        likeness = {}
        for path, data in files.items():
            theirs = self.definition(name, path, data)
            share = 2 * (tokens & theirs).total() / (tokens.total() + theirs.total())
            if share >= _ALIKE:
                likeness[path] = share
        return sorted(likeness, key=likeness.__getitem__, reverse=True)

    def _align(self, text: str, place: Place, path: str, data: bytes) -> Place | None:
        """The cited lines in a version a little later than the one whose numbers they have.

        The numbers stand unless other lines hold twice as much of the fact. None if no line
        holds any of it.
        """
        claim, file = Terms(text, place.path), self.read(path, data)
        if not (file and place.lines):
            return place
        first, last = sorted(place.lines)
        weights = Counter[int]()
        for row in filter(claim.weight, file.whole.rows):
            weights[row.number] = claim.weight(row, in_scope=True)
        size = last - first + 1

        def held(start: int) -> int:
            return sum(map(weights.__getitem__, range(start, start + size)))

        starts = {*weights, *(max(at + 1 - size, 1) for at in weights)}
        best = max(starts, key=lambda start: (held(start), -abs(start - first)), default=None)
        if best is None:
            return None
        if 2 * held(first) > held(best) and last <= len(file.lines):
            return place
        return place._replace(lines=(best, min(best + size - 1, len(file.lines))))

    def _trace(self, place: Place, before: Excerpt, now: ParsedFile) -> Trace:
        was = before.file
        if place.symbol:
            is_defined = was.find(place.symbol).rows
            after = now.find(place.symbol) if is_defined else now.mentions(place.symbol)
        elif before is was.whole:
            after = now.whole
        else:
            return _follow(self._diff(was, now), before)
        return Trace(after, after, before.says_the_same(after))

    def _locate(self, claim: Terms, place: Place, file: ParsedFile) -> Excerpt:
        """The evidence in one version: in its code, or failing that in its comments."""
        if place.symbol:
            found = file.find(place.symbol)
            return found if found.rows or file.is_parsed else file.mentions(place.symbol)
        if place.lines:
            if not _has_lines(file, place.lines):
                return Excerpt(file, [])
            first, last = sorted(place.lines)
            if not file.span(first, last):
                file = self._read_words(file.content)
            return Excerpt(file, [row for row in file.whole.rows if first <= row.number <= last])
        if rows := _rows_with_values(claim, file):
            return Excerpt(file, rows)
        words = self._read_words(file.content)
        if rows := _rows_with_values(claim, words):
            return Excerpt(words, rows)
        return file.whole if file.tokens else words.whole


def _read(path: str, data: bytes) -> ParsedFile | None:
    from memfile.sources import syntax_tree

    content = decode(data)
    if content is None:
        return None
    return syntax_tree.read(path, content) or read_plainly(path, content)


def _unsupported(claim: Terms, place: Place, now: Excerpt) -> Evidence | None:
    """The verdict if the evidence lacks a number that the fact states, or all that it quotes."""
    code = now.code if place.is_narrow else now.file.content
    absent, quoted = [], []
    for value in claim.values:
        if value.kind == "quoted":
            quoted.append(value)
        elif value.is_in_digits and not (
            value.is_in(code) or values.has_amount(value.phrase, code)
        ):
            absent.append(value)
    if not any(value.is_in(code) for value in quoted):
        absent += quoted
    phrases = {value.text: value.phrase for value in absent}
    return messages.unsupported(place, now, phrases) if phrases else None


def _opaque(place: Place, old: bytes, new: bytes) -> Evidence:
    if old is new:
        return Evidence(State.UNCHANGED)
    if max(len(old), len(new)) > MAX_BYTES:
        return Evidence(State.UNKNOWN, f"{place.path} has changed, and is too large to compare.")
    return Evidence(State.CHANGED, f"{place.path}, a binary file, has changed.")


def _has_lines(file: ParsedFile, lines: tuple[int, int]) -> bool:
    return min(lines) > 0 and max(lines) <= len(file.lines)


def _rows_with_values(claim: Terms, file: ParsedFile) -> list[TokenRow]:
    """The definitions that a fact names, and the rows that hold its other values."""
    numbers: set[int] = set()
    for value in claim.values:
        defined = file.is_parsed and file.find(value.text).rows
        for row in defined or claim.rows_with(value, file.whole.rows):
            numbers.add(row.number)
    return [row for row in file.whole.rows if row.number in numbers]


def _follow(diff: Diff, before: Excerpt) -> Trace:
    """Each run of consecutive rows is followed by itself."""
    runs: list[list[TokenRow]] = []
    for row in before.rows:
        if runs and runs[-1][-1].span.stop == row.span.start:
            runs[-1].append(row)
        else:
            runs.append([row])
    spans, is_intact = [], True
    for run in runs:
        found = diff.follow(run)
        is_intact = is_intact and found is not None
        spans += [row.span for row in (found or diff.successor(run)).rows]
    outermost = {row.scope[:1] for row in before.rows}
    nearby = [row.span for row in diff.added if row.scope[:1] in outermost]
    file = diff.new.file
    return Trace(file.excerpt(spans), file.excerpt([*spans, *nearby]), is_intact)


def _moved(place: Place, before: Excerpt, after: Excerpt) -> Place:
    """A range keeps the blank lines and comments at its ends, as long as they are there."""
    if not place.lines:
        return place
    was, now, file = before.rows, after.rows, after.file
    tight = now[0].number, now[-1].number
    first = tight[0] - (was[0].number - min(place.lines))
    last = tight[1] + (max(place.lines) - was[-1].number)
    fits = _has_lines(file, (first, last)) and file.span(first, last) == file.span(*tight)
    return place._replace(lines=(first, last) if fits else tight)
