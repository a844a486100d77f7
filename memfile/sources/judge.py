"""Whether an edit of a fact's evidence speaks against the fact."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from memfile.sources.cited_file import Excerpt, Nesting, TokenRow
from memfile.sources.diff import Diff
from memfile.sources.terms import Terms, Value, stems

# An edit of nothing but these turns a line's meaning round, or computes another value.
_DECISIVE = frozenset(
    """true false yes no on off not ! == != === !== < > <= >= and or && || + - * / // ** %
    unless if""".split()
)
_CONNECTIVES = frozenset(("and", "or", "&&", "||"))
_PIECE = re.compile(r"\w[\w.]*|[!=<>]+|[&|*/]+|[^\s\"]")
_ITEM = re.compile(r'"(?=.*\w)[^\s"]+"')
_NUMBER = re.compile(r"\d[\d_.]*\w{0,3}")
_LITERAL = re.compile(rf'(?s).*"|{_NUMBER.pattern}')
_REWRITTEN = 1 / 3  # the share of its words that evidence must keep
_FEW_ROWS = 3


class Objection(NamedTuple):
    """Why the fact is in doubt. It `says` something that the row `old` held and `new` does not."""

    old: TokenRow | None = None
    new: TokenRow | None = None
    says: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()  # those of its values that have left
    left: str = ""  # the condition or key that the row no longer stands under
    unlisted: str = ""  # what has joined the items that the fact lists


class Judge:
    """`before` and `after` are the evidence. Names and words may stay anywhere in `around`."""

    def __init__(self, claim: Terms, before: Excerpt, after: Excerpt, around: Excerpt) -> None:
        self._claim = claim
        self._before = before
        self._after = after
        self._around = around
        self.diff = Diff(before, after)
        self._extracted = self._new_definitions()
        self._new_code = f"{_with_scopes(around)} {self._extracted}"
        old_code = _with_scopes(before)
        self._held = [value for value in claim.values if value.is_in(old_code)]

    def objection(self) -> Objection | None:
        """The surest reason to doubt the fact; None if the edit has no bearing on it."""
        return (
            self._lost_values()
            or self._left_scope()
            or self._decisive_edit()
            or self._longer_list()
            or self._lost_words()
            or self._other_literal()
            or self._rewritten()
        )

    def _new_definitions(self) -> str:
        """The constants and helpers that the edit brought in, which may hold what it took out."""
        file = self._after.file
        names = set(Excerpt(file, self.diff.added).tokens) - set(self._before.tokens)
        spans = [one.span for one in file.definitions if one.name.rpartition(".")[2] in names]
        return file.excerpt(spans).code

    @cached_property
    def _newly_written(self) -> str:
        known = {row.tokens for row in self._before.file.whole.rows}
        return " ; ".join(row.code for row in self._around.rows if row.tokens not in known)

    def _replaced_rows(self) -> Iterator[tuple[TokenRow, TokenRow]]:
        """The edited rows that the fact is about: the only one, or those that share a term."""
        for old in self.diff.removed:
            is_at_stake = len(self._before.rows) == 1 or self._claim.weight(old)
            if is_at_stake and (new := self.diff.replacement(old)):
                yield old, new

    def _about(self, rows: list[TokenRow]) -> Objection:
        return Objection(rows[0], self.diff.replacement(rows[0])) if rows else Objection()

    def _lost_values(self) -> Objection | None:
        lost = list(filter(self._has_left, self._held))
        if not lost:
            return None
        return self._about(self._claim.rows_with(lost[0], self.diff.removed))._replace(
            says=tuple(value.phrase for value in lost), lost=tuple(value.text for value in lost)
        )

    def _has_left(self, value: Value) -> bool:
        if value.is_in(self._extracted):
            return False
        if value.kind == "number":  # it would be found somewhere around by chance
            return not value.is_in(_with_scopes(self._after)) or self._is_exchanged(value)
        if not value.is_in(self._new_code):
            return True
        return not value.is_in(self._newly_written) and self._is_exchanged(value)

    def _is_exchanged(self, value: Value) -> bool:
        """Whether a number or a string gave way on its own line, though other lines have it too."""
        for old in self._claim.rows_with(value, self._before.rows):
            new = self.diff.replacement(old)
            is_a_literal = value.is_in(" ".join(filter(_LITERAL.fullmatch, old.tokens)))
            if not new or new.head != old.head or not (is_a_literal or value.kind == "number"):
                continue
            if not value.is_in(self.diff.successor([old]).code):
                return True
        return False

    def _left_scope(self) -> Objection | None:
        """A row left a condition or a key that the fact speaks of, and that is still there.

        A bare item has no meaning but from its list, so the fact need not name that.
        """
        labels = set[str]().union(*set(self._after.file.scopes))
        for old, new in self._replaced_rows():
            if new.tokens != old.tokens:
                continue
            kept = self._claim.words_in(" ".join([*new.scope, new.code]))
            for label in labels.intersection(old.scope).difference(new.scope):
                if self._claim.words_in(label) - kept or _is_bare_item(old, label):
                    return Objection(old, new, left=_as_written(label))
        return None

    def _decisive_edit(self) -> Objection | None:
        """On a row of the fact's, only a truth value, an operator or a stated quantity differs.

        Or the fact says "only" of some cases, and the condition that tests them has gained one.
        """
        claim = self._claim
        quantities = {value for value in claim.values if value.kind == "number"}
        is_spelled_out = quantities and quantities.issubset(self._held)
        rests_on_numbers = claim.is_exclusive or (claim.states_a_quantity and not is_spelled_out)
        for old, new in self._replaced_rows():
            before, after = _pieces(old.code), _pieces(self.diff.successor([old]).code)
            differing = set((before - after) + (after - before))
            numbers = set(filter(_NUMBER.fullmatch, differing))
            others = differing - numbers
            if others <= _DECISIVE and (others or (numbers and rests_on_numbers)):
                return Objection(old, new)
            if claim.is_exclusive and before <= after and _CONNECTIVES.intersection(after - before):
                return Objection(old, new)
        return None

    def _longer_list(self) -> Objection | None:
        """A list has gained an item, and the fact reads as the whole list.

        That takes two of three signs: it names several items, it names all, it says "only".
        """
        claim, lists = self._claim, _items(self._after)
        for scope, items in _items(self._before).items():
            listed = set(filter(claim.names, items))
            signs = (len(listed) > 1, len(listed) == len(items), claim.is_exclusive)
            if not listed or sum(signs) < 2:
                continue
            elsewhere = (found for found in lists.values() if found.keys() >= listed)
            present = lists.get(scope) or next(elsewhere, {})
            unlisted = [item for item in present if item not in items and not claim.names(item)]
            if unlisted:
                item = max(unlisted, key=lambda item: len(claim.words_in(item)))
                return Objection(new=present[item], unlisted=item)
        return None

    def _lost_words(self) -> Objection | None:
        lost = self._claim.words_in(self._before.code) - stems(self._new_code)
        if not lost:
            return None
        holders = [row for row in self.diff.removed if lost & stems(row.code)]
        says = tuple(word for stem, word in self._claim.words.items() if stem in lost)
        return self._about(self._claim.heaviest(holders))._replace(says=says)

    def _other_literal(self) -> Objection | None:
        """A few lines that have no term of the fact can bear it out only by what they set."""
        rows = self._before.rows
        if len(rows) > _FEW_ROWS or any(map(self._claim.weight, rows)):
            return None
        remaining = {*self._around.tokens, *self._extracted.split()}
        for old in self.diff.removed:
            if any(map(_LITERAL.fullmatch, set(old.tokens) - remaining)):
                return self._about([old])
        return None

    def _rewritten(self) -> Objection | None:
        """Little is left of evidence that no value ties to the fact."""
        before = stems(self._before.code)
        if not self._held and len(before & stems(self._new_code)) < _REWRITTEN * len(before):
            return Objection()
        return None


def _with_scopes(excerpt: Excerpt) -> str:
    labels: list[str] = []
    for row in excerpt.rows:
        labels += row.scope
    return " ; ".join([excerpt.code, *dict.fromkeys(labels)])


def _as_written(label: str) -> str:
    return re.sub(r" ?([.(\[]|::) | ([)\]])", r"\1\2", label).replace("( ", "(")


def _is_bare_item(row: TokenRow, label: str) -> bool:
    """Whether a row is nothing but a literal, directly under this label."""
    return label == row.scope[-1] and len(row.tokens) == 1 and bool(_LITERAL.fullmatch(row.code))


def _pieces(code: str) -> Counter[str]:
    """Tokens, with strings taken apart: `"click<8.2"` has an operator and a number."""
    return Counter(_PIECE.findall(code.lower()))


def _items(excerpt: Excerpt) -> dict[Nesting, dict[str, TokenRow]]:
    """What may be the items of a list, in each scope: the one-word strings."""
    found: dict[Nesting, dict[str, TokenRow]] = {}
    for row in excerpt.rows:
        for at, token in zip(row.span, row.tokens, strict=True):
            if _ITEM.fullmatch(token):
                found.setdefault(excerpt.file.scopes[at], {})[token.strip('"')] = row
    return found
