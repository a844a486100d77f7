"""Find facts that repeat or contradict each other, without comparing every pair."""

from collections.abc import Iterable
from enum import Enum
from itertools import product

from memfile.detect.overlap.claims import Claim, read
from memfile.detect.words import is_name, plain_tokens, terms, terms_of, tokens

# How many of the latest facts under one index key are compared with a new one.
_DEPTH = 16
# A rewording may add one term for every this many that it shares.
_SHARED_PER_EXTRA = 3
# Terms that make another claim when added.
_QUALIFIERS = frozenset(terms("except unless if when until before after"))


class Relation(Enum):
    """How two facts bear on each other."""

    REWORDING = "rewording"
    CONTRADICTION = "contradiction"


def relate(a: str, b: str) -> Relation | None:
    """Whether two texts say the same, cannot both hold, or neither."""
    return _relate(read(a), read(b))


class Index:
    """Texts filed so that the few that may relate to another are found in constant time."""

    def __init__(self) -> None:
        # Only strings and integers are kept: the garbage collector would keep revisiting claims.
        self._texts: list[str] = []
        self._terms: list[tuple[str, ...]] = []
        # Keyed by hash alone: a collision only brings one more candidate to compare.
        self._positions: dict[int, tuple[int, ...]] = {}
        # Texts are filed by their terms only once another with the same numbers asks for them.
        self._waiting: dict[int, list[int]] = {}

    def add(self, text: str) -> None:
        """File a text under the next position, counting from 0."""
        claim = read(text)
        position = len(self._texts)
        self._texts.append(text)
        self._terms.append(tuple(claim.terms))
        self._file(position, _claim_keys(claim))
        self._waiting.setdefault(_numbers_key(claim), []).append(position)

    def _file(self, position: int, keys: list[int]) -> None:
        for key in keys:
            self._positions[key] = (*self._positions.get(key, ())[1 - _DEPTH :], position)

    def matches(self, text: str) -> list[tuple[int, Relation]]:
        """The positions of related texts: the most alike first, then the earliest.

        Where very many texts relate to this one in the same way, only the latest are given.
        """
        claim = read(text)
        if not (candidates := self._candidates(claim)):
            return []
        found = [
            (position, relation)
            for position in sorted(candidates)
            if (relation := _relate(claim, read(self._texts[position])))
        ]
        found.sort(key=lambda match: len(claim.terms.symmetric_difference(self._terms[match[0]])))
        return found

    def _candidates(self, claim: Claim) -> set[int]:
        """Texts with the same terms, the same subject, or a few terms more or fewer."""
        filed = self._positions.get
        candidates = {at for key in _claim_keys(claim) for at in filed(key, ())}
        numbers = _numbers_key(claim)
        if numbers not in self._waiting:
            return candidates
        for position in self._waiting[numbers]:
            self._file(position, _term_keys(numbers, self._terms[position]))
        self._waiting[numbers].clear()
        # A rewording lacks at most a quarter of the terms, so it has one of any more than that.
        by_term = sorted([filed(key, ()) for key in _term_keys(numbers, claim.terms)], key=len)
        for positions in by_term[: len(claim.terms) // (_SHARED_PER_EXTRA + 1) + 1]:
            for at in positions:
                other = self._terms[at]
                if len(other) != len(claim.terms) and _nested(claim.terms, other):
                    candidates.add(at)
        return candidates


def _swaps_roles(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    """Whether two words trade places around others, as in "A calls B" and "B calls A"."""
    if len(a) != len(b):
        return False
    moved = [at for at in range(len(a)) if a[at] != b[at]]
    return len(moved) == 2 and moved[1] - moved[0] > 1


def _nested(ours: frozenset[str], theirs: tuple[str, ...]) -> bool:
    return ours.issuperset(theirs) if len(ours) > len(theirs) else ours.issubset(theirs)


def _claim_keys(claim: Claim) -> list[int]:
    """One key for the terms as a whole, and one for each subject that is given a value."""
    whole = (claim.terms, () if claim.rejected else claim.numbers)
    return [hash(whole), *map(hash, claim.values)]


def _numbers_key(claim: Claim) -> int:
    """Rewordings share their numbers, so this keeps templated facts apart."""
    return hash(frozenset(claim.numbers))


def _term_keys(numbers_key: int, terms: Iterable[str]) -> list[int]:
    return [hash((numbers_key, term)) for term in sorted(terms)]


def _relate(a: Claim, b: Claim) -> Relation | None:
    if a.terms == b.terms:
        return _relate_same_terms(a, b) if a.terms else None
    if shared := a.values.keys() & b.values.keys():
        pairs = [(a.values[subject], b.values[subject]) for subject in shared]
        if any(ours == theirs for ours, theirs in pairs):  # 60 minutes and 1 hour
            return Relation.REWORDING
        if any(_exclude_each_other(ours, theirs) for ours, theirs in pairs):
            return Relation.CONTRADICTION
    if _adds_little(a, b) or _adds_little(b, a):
        return Relation.REWORDING
    return None


def _exclude_each_other(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    """False where one value holds the other, or they are one path as seen from two folders."""
    if ours <= theirs or theirs <= ours:
        return False
    pairs = product(ours - theirs, theirs - ours)
    return not any(a.endswith(f"/{b}") or b.endswith(f"/{a}") for a, b in pairs)


def _relate_same_terms(a: Claim, b: Claim) -> Relation | None:
    if a.rejected and b.rejected and a.rejected != b.rejected:
        return Relation.CONTRADICTION
    if bool(a.rejected) != bool(b.rejected) or _differ_in_roles(a, b):
        return None
    return Relation.REWORDING if a.negated == b.negated else Relation.CONTRADICTION


def _differ_in_roles(a: Claim, b: Claim) -> bool:
    """Whether the same words make different claims: "from A to B" and "from B to A"."""
    if a.numbers != b.numbers:
        return True
    first, second = plain_tokens(a.text), plain_tokens(b.text)
    if a.sequence == b.sequence:
        return any({x, y} == {"to", "from"} for x, y in zip(first, second, strict=False))
    return {"and", "or", "is"}.isdisjoint(first) and _swaps_roles(first, second)


def _adds_little(short: Claim, long: Claim) -> bool:
    """Whether `long` is `short` and a few plain words."""
    if not short.terms < long.terms or set(short.numbers) != set(long.numbers):
        return False
    extra = long.terms - short.terms
    if len(extra) * _SHARED_PER_EXTRA > len(short.terms) or not extra.isdisjoint(_QUALIFIERS):
        return False
    names = (token for token in tokens(long.text)[1:] if is_name(token))
    return short.negated == long.negated and all(extra.isdisjoint(terms_of(n)) for n in names)
