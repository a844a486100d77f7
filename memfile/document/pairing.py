"""Which entry of one version became which entry of the next, and whether it says the same.

Wrapping, bullets, separators, emphasis, field order and date spelling are layout. Letter case
and punctuation are not: `save!` is another method than `save`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache
from itertools import repeat
from operator import attrgetter, itemgetter

from memfile.document import fields, sources
from memfile.document.model import Entry

Pair = tuple[Entry | None, Entry | None]
Key = Callable[[Entry], Hashable]

# The same words may stand under two headings, so an entry's own heading is tried first.
_SAME_TEXT: tuple[Key, ...] = (
    attrgetter("heading", "raw"),
    lambda entry: (entry.heading, entry.standard()),
    attrgetter("heading", "id"),
    attrgetter("raw"),
    Entry.standard,
    attrgetter("id"),
)
_ALIKE = 0.6  # the share of words in common at which one entry counts as an edit of another
_FILLER = frozenset("a an and are at by for in is of on the to with".split())
_COMMON = 40  # a word in more entries than this says nothing about any of them


class Pairing:
    """`forward` maps an old entry to its counterpart, and `backward` a new one."""

    def __init__(self) -> None:
        self.forward: dict[Entry, Entry] = {}
        self.backward: dict[Entry, Entry] = {}

    def pair(self, old: Entry, new: Entry) -> None:
        self.forward[old], self.backward[new] = new, old

    def unpaired(self, entries: Iterable[Entry]) -> list[Entry]:
        return [e for e in entries if e not in self.forward and e not in self.backward]

    def pair_equal(self, olds: Iterable[Entry], news: Iterable[Entry], key: Key) -> None:
        waiting = defaultdict(list)
        for old in reversed(self.unpaired(olds)):
            waiting[key(old)].append(old)
        for new in self.unpaired(news):
            if waiting and (candidates := waiting.get(key(new))):
                self.pair(candidates.pop(), new)

    def pair_alike(self, olds: Iterable[Entry], news: Iterable[Entry]) -> None:
        """By equal text, then by words in common, and last by what they cite."""
        olds, news = self.unpaired(olds), self.unpaired(news)
        if not (olds and news):
            return
        for key in _SAME_TEXT:
            self.pair_equal(olds, news, key)
        for _, old, new in _similar(self.unpaired(olds), self.unpaired(news)):
            if old not in self.forward and new not in self.backward:
                self.pair(old, new)
        if self.unpaired(olds) and self.unpaired(news):
            counts = Counter(map(_citation, olds)) | Counter(map(_citation, news))
            self.pair_equal(olds, news, lambda e: e if counts[_citation(e)] > 1 else _citation(e))


def pair_up(old: Sequence[Entry], new: Sequence[Entry]) -> list[Pair]:
    """Every entry of both lists, once: with its counterpart, or with None if it has none."""
    pairing = Pairing()
    pairing.pair_alike(old, new)
    pairs: list[Pair] = list(pairing.forward.items())
    pairs += zip(pairing.unpaired(old), repeat(None))
    pairs += zip(repeat(None), pairing.unpaired(new))
    return pairs


def _citation(entry: Entry) -> Hashable:
    """Equal for a claim rewritten from end to end, under the same lines, or reason, and dates."""
    place = sources.place_of(entry.get("source"))
    is_exact = entry.get("why") or (place and (place.lines or place.symbol))
    if is_exact:
        return tuple(sorted(entry.values.items()))
    return entry


def _words(entry: Entry) -> set[str]:
    words = set(fields.normalise(entry.text).split())
    return words - _FILLER or words


def _similar(olds: list[Entry], news: list[Entry]) -> list[tuple[object, Entry, Entry]]:
    """The pairs that may be edits of each other, likeliest first."""
    words, holders = cache(_words), defaultdict(set)
    for old in olds:
        for word in words(old):
            holders[word].add(old)
    scored: list[tuple[object, Entry, Entry]] = []
    for new in news:
        near = set()
        for word in words(new):
            if len(holders[word]) <= _COMMON:
                near |= holders[word]
        for old in near:
            score = _likeness(old, new, words(old), words(new))
            if score >= _ALIKE:
                scored.append(((-score, new.line, old.line), old, new))
    return sorted(scored, key=itemgetter(0))


def _likeness(before: Entry, after: Entry, old_words: set[str], new_words: set[str]) -> float:
    shared = len(old_words & new_words)
    score = 2 * shared / (len(old_words) + len(new_words))
    if shared == len(old_words) > 1:  # the old claim, with something added to it
        score = max(score, _ALIKE)
    label = before.text.partition(": ")
    if label[1] and after.text.casefold().startswith(label[0].casefold() + ": "):
        score += 0.2
    if before.get("source") and before.get("source") == after.get("source"):
        score += 0.1
    return score


_CODE_SPAN = r"(`+[^`]*`+)"
_ESCAPE = r"\\([*_#\[\]<>&~+.-])"
# Not `__init__.py`, nor the `**init**.py` that a formatter makes of it, nor `src/*.py and *.md`.
_EMPHASIS = (
    r"(?<![^\s(\[\"'])(\*{1,3}|_{1,3})(?![\s*_./])([^*]{1,300}?)(?<![\s/])\1"
    r"(?=[.,:;!?)\]\"']*(?:\s|$))"
)
_AUTOLINK = r"<(https?://[^\s<>]+|[\w.+-]+@[\w.-]+)>"  # as markdownlint writes a bare address
_FULL_STOP = r"(?<=[\w`)\"'*])\.$"


def plain(text: str) -> str:
    """One line of prose without its spacing, its emphasis or its closing full stop."""
    pieces = re.split(_CODE_SPAN, fields.squeeze(text.replace("\0", " ")))
    prose = re.sub(_ESCAPE, r"\1", "\0".join(pieces[::2]))
    prose = re.sub(_AUTOLINK, r"\1", prose)
    prose = re.sub(_EMPHASIS, r"\2", prose).replace("__", "**")
    pieces[::2] = prose.split("\0")
    return re.sub(_FULL_STOP, "", "".join(pieces))


def meaning(entry: Entry) -> Hashable:
    """A value that is equal for two entries that differ in layout alone."""
    if entry.section is None and _is_code(entry):
        return entry.raw, *(anchor.column for anchor in entry.anchors)
    match entry.kind:
        case "item" | "paragraph" | "header":
            return plain(entry.text), *sorted((n, plain(v)) for n, v in entry.values.items())
        case "heading" if entry.level == 0:  # a section's name has several spellings
            return entry.title, plain(entry.text.partition("(")[2])
        case "heading":
            return entry.level, plain(entry.title)
        case "row":
            return tuple(map(_cells, entry.text.split("\n")))
        case "quote":
            return ">", plain(re.sub(r"(?m)^\s*>", "", entry.text))
        case _:
            return entry.raw


def _cells(row: str) -> tuple[str, ...]:
    cells = row.strip().strip("|").split("|")
    return tuple(re.sub(r"^(:?)-+(:?)$", r"\1-\2", plain(cell)) for cell in cells)


def _is_code(entry: Entry) -> bool:
    """In a fence, wherever it is nested, and in indented code, spacing may be all that matters."""
    is_indented = entry.kind == "paragraph" and entry.depth == 0 and entry.anchors[0].column > 4
    return is_indented or "```" in entry.raw or "~~~" in entry.raw
