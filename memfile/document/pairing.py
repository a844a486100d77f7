"""Which entry of one version became which entry of the next."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence

from memfile.document import fields, sources
from memfile.document.model import Entry

Pair = tuple[Entry | None, Entry | None]

_ALIKE = 0.6  # the share of words in common at which one entry counts as an edit of another
_FILLER = frozenset("a an and are at by for in is of on the to with".split())
_COMMON = 40  # a word in more entries than this says nothing about any of them


def pair_up(old: Sequence[Entry], new: Sequence[Entry]) -> list[Pair]:
    """Every entry of both lists, once: with its counterpart, or with None if it has none."""
    pairs: list[Pair] = []
    left, right = list(old), list(new)
    # The same words may stand under two headings, so an entry's own heading is tried first.
    in_place = (
        lambda e: (e.heading, e.raw),
        lambda e: (e.heading, e.standard()),
        lambda e: (e.heading, e.id),
    )
    for key in (*in_place, lambda e: e.raw, Entry.standard, lambda e: e.id):
        left, right = _match(left, right, key, pairs)
    left, right = _match_alike(left, right, pairs)
    if left and right:
        shared = {
            key for side in (old, new) for key, n in Counter(map(_citation, side)).items() if n > 1
        }
        left, right = _match(
            left, right, lambda e: e if _citation(e) in shared else _citation(e), pairs
        )
    return pairs + [(entry, None) for entry in left] + [(None, entry) for entry in right]


def _citation(entry: Entry) -> Hashable:
    """Equal for a claim rewritten from end to end, under the same lines, or reason, and dates."""
    place = sources.place_of(entry.get("source"))
    is_exact = entry.get("why") or (place and (place.lines or place.symbol))
    return tuple(sorted(entry.values.items())) if is_exact else entry


def _words(entry: Entry) -> set[str]:
    words = set(fields.normalise(entry.text).split())
    return words - _FILLER or words


def _match(
    old: list[Entry], new: list[Entry], key: Callable[[Entry], Hashable], pairs: list[Pair]
) -> tuple[list[Entry], list[Entry]]:
    waiting = defaultdict(list)
    for entry in reversed(old):
        waiting[key(entry)].append(entry)
    found = [(waiting[k].pop(), entry) for entry in new if waiting.get(k := key(entry))]
    return _record(found, old, new, pairs)


def _match_alike(
    old: list[Entry], new: list[Entry], pairs: list[Pair]
) -> tuple[list[Entry], list[Entry]]:
    words = {entry: _words(entry) for entry in (*old, *new)}
    holders = defaultdict(list)
    for entry in old:
        for word in words[entry]:
            holders[word].append(entry)
    scored = []
    for after in new:
        near = {e for word in words[after] if len(holders[word]) <= _COMMON for e in holders[word]}
        for before in near:
            score = _likeness(before, after, words[before], words[after])
            if score >= _ALIKE:
                scored.append((-score, after.line, before.line, before, after))
    taken: set[Entry] = set()
    found = []
    for *_, before, after in sorted(scored, key=lambda row: row[:3]):
        if before not in taken and after not in taken:
            taken |= {before, after}
            found.append((before, after))
    return _record(found, old, new, pairs)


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


def _record(
    found: list[tuple[Entry, Entry]], old: list[Entry], new: list[Entry], pairs: list[Pair]
) -> tuple[list[Entry], list[Entry]]:
    pairs += found
    taken = {entry for pair in found for entry in pair}
    return [e for e in old if e not in taken], [e for e in new if e not in taken]
