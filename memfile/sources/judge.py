"""Whether an edit of a fact's evidence speaks against the fact, or only touched it."""

import re
from collections import Counter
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
_REWRITTEN = 1 / 3  # the share of its words that evidence must keep
_FEW_ROWS = 3


class Objection(NamedTuple):
    """Why the fact is in doubt. It `says` something that the rows `old` held and `new` do not."""

    says: tuple[str, ...] = ()
    old: TokenRow | None = None
    new: TokenRow | None = None
    lost: tuple[Value, ...] = ()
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

    def objection(self) -> Objection | None:
        """The surest reason to doubt the fact; None if its evidence was only touched."""
        return (
            self._lost_values()
            or self._left_scope()
            or self._decisive_edit()
            or self._longer_list()
            or self._longer_condition()
            or self._lost_words()
            or self._other_literal()
            or self._rewritten()
        )

    @cached_property
    def _old_code(self) -> str:
        return _with_scopes(self._before)

    @cached_property
    def _new_code(self) -> str:
        return f"{_with_scopes(self._around)} {self._extracted}"

    @cached_property
    def _extracted(self) -> str:
        """The constants and helpers that the edit brought in, which may hold what it took out."""
        names = {token for row in self.diff.added for token in row.tokens}
        names -= set(self._before.tokens)
        file = self._after.file
        spans = [one.span for one in file.definitions if one.name.rpartition(".")[2] in names]
        return file.excerpt(spans).code

    @cached_property
    def _newly_written(self) -> str:
        known = {row.tokens for row in self._before.file.whole.rows}
        return " ; ".join(row.code for row in self._around.rows if row.tokens not in known)

    def _lost_values(self) -> Objection | None:
        held = [value for value in self._claim.values if value.is_in(self._old_code)]
        lost = [value for value in held if self._has_left(value) or self._is_exchanged(value)]
        if not lost:
            return None
        old = next(iter(self._claim.rows_with(lost[0], self.diff.removed)), None)
        new = old and self.diff.replacement(old)
        return Objection(tuple(value.phrase for value in lost), old, new, lost=tuple(lost))

    def _has_left(self, value: Value) -> bool:
        if value.kind == "number":  # it would be found somewhere around by chance
            return not value.is_in(f"{_with_scopes(self._after)} {self._extracted}")
        return not value.is_in(self._new_code)

    def _is_exchanged(self, value: Value) -> bool:
        """Whether a number or a string gave way on its own line, though other lines have it too."""
        if value.is_in(self._extracted):
            return False
        if value.kind != "number" and value.is_in(self._newly_written):
            return False
        for old in self._claim.rows_with(value, self._before.rows):
            strings = " ".join(token for token in old.tokens if token.endswith('"'))
            if value.kind != "number" and not value.is_in(strings):
                continue
            if new := self.diff.replacement(old):
                rows = self.diff.successor([old]).rows
                if old.head == new.head and not any(value.is_in(row.code) for row in rows):
                    return True
        return False

    def _left_scope(self) -> Objection | None:
        """A row left a condition or a key that the fact speaks of, and that is still there.

        A bare item has no meaning but from its list, so the fact need not name that.
        """
        labels = {label for scope in set(self._after.file.scopes) for label in scope}
        for old in self.diff.removed:
            new = self.diff.replacement(old)
            if not new or new.tokens != old.tokens or not self._is_at_stake(old):
                continue
            kept = self._claim.words_in(" ".join([*new.scope, new.code]))
            for label in labels.intersection(old.scope).difference(new.scope):
                if self._claim.words_in(label) - kept or _is_bare_item(old, label):
                    return Objection(old=old, new=new, left=_as_written(label))
        return None

    def _decisive_edit(self) -> Objection | None:
        """On a row of the fact's, only a truth value, an operator or a stated quantity differs."""
        quantities = [value for value in self._claim.values if value.kind == "number"]
        is_spelled_out = bool(quantities) and all(v.is_in(self._old_code) for v in quantities)
        is_derived = self._claim.states_a_quantity and not is_spelled_out
        rests_on_numbers = is_derived or self._claim.is_exclusive
        for old in filter(self._is_at_stake, self.diff.removed):
            if not (new := self.diff.replacement(old)):
                continue
            before, after = _pieces([old]), _pieces(self.diff.successor([old]).rows)
            differing = set((before - after) + (after - before))
            numbers = set(filter(_NUMBER.fullmatch, differing))
            if differing - numbers - _DECISIVE:
                continue
            if differing - numbers or (numbers and rests_on_numbers):
                return Objection(old=old, new=new)
        return None

    def _longer_list(self) -> Objection | None:
        """A list has gained an item, and the fact reads as the whole list.

        That takes two of three signs: it names several items, it names all, it says "only".
        """
        old, new = _items(self._before), _items(self._after)
        for scope, items in old.items():
            listed = list(filter(self._claim.names, items))
            signs = (len(listed) > 1, len(listed) == len(items), self._claim.is_exclusive)
            if not listed or sum(signs) < 2:
                continue
            present = new.get(scope) or _list_with(listed, new)
            gained = [item for item in present if item not in items]
            if unlisted := [item for item in gained if not self._claim.names(item)]:
                item = max(unlisted, key=lambda item: len(self._claim.words_in(item)))
                return Objection(new=present[item], unlisted=item)
        return None

    def _longer_condition(self) -> Objection | None:
        """The fact says "only" of some cases, and the condition that tests them has gained one."""
        if not self._claim.is_exclusive:
            return None
        for old in filter(self._is_at_stake, self.diff.removed):
            new = self.diff.replacement(old)
            if not new or not _pieces([old]) <= _pieces([new]):
                continue
            if _CONNECTIVES.intersection(_pieces([new]) - _pieces([old])):
                return Objection(old=old, new=new)
        return None

    def _lost_words(self) -> Objection | None:
        lost = self._claim.words_in(self._before.code) - stems(self._new_code)
        if not lost:
            return None
        holders = [row for row in self.diff.removed if lost & stems(row.code)]
        old = next(iter(self._claim.heaviest(holders)), None)
        says = tuple(word for stem, word in self._claim.words.items() if stem in lost)
        return Objection(says, old, old and self.diff.replacement(old))

    def _other_literal(self) -> Objection | None:
        """A few lines that have no term of the fact can bear it out only by what they set."""
        rows = self._before.rows
        if len(rows) > _FEW_ROWS or any(map(self._claim.weight, rows)):
            return None
        remaining = {*self._around.tokens, *self._extracted.split()}
        for old in self.diff.removed:
            if any(_is_literal(token) and token not in remaining for token in old.tokens):
                return Objection(old=old, new=self.diff.replacement(old))
        return None

    def _rewritten(self) -> Objection | None:
        """Little is left of evidence that no value ties to the fact."""
        if any(value.is_in(self._old_code) for value in self._claim.values):
            return None
        before = stems(self._before.code)
        if len(before & stems(self._new_code)) < _REWRITTEN * len(before):
            return Objection()
        return None

    def _is_at_stake(self, row: TokenRow) -> bool:
        """Whether the fact is about this row: it is the only one, or they share a term."""
        return len(self._before.rows) == 1 or self._claim.weight(row) > 0


def _with_scopes(excerpt: Excerpt) -> str:
    labels = dict.fromkeys(label for row in excerpt.rows for label in row.scope)
    return " ; ".join([excerpt.code, *labels])


def _as_written(label: str) -> str:
    return re.sub(r" ?([.(\[]|::) | ([)\]])", r"\1\2", label).replace("( ", "(")


def _is_literal(token: str) -> bool:
    return token.endswith('"') or bool(_NUMBER.fullmatch(token))


def _is_bare_item(row: TokenRow, label: str) -> bool:
    """Whether a row is nothing but a literal, directly under this label."""
    tokens = [token for token in row.tokens if token != ","]
    return label == row.scope[-1] and len(tokens) == 1 and _is_literal(tokens[0])


def _list_with(items: list[str], lists: dict[Nesting, dict[str, TokenRow]]) -> dict[str, TokenRow]:
    """The list that has these items, after the code around it has changed."""
    return next((found for found in lists.values() if found.keys() >= set(items)), {})


def _pieces(rows: list[TokenRow]) -> Counter[str]:
    """Tokens, with strings taken apart: `"click<8.2"` has an operator and a number."""
    return Counter(piece for row in rows for piece in _PIECE.findall(row.code.lower()))


def _items(excerpt: Excerpt) -> dict[Nesting, dict[str, TokenRow]]:
    """What may be the items of a list, in each scope: the one-word strings."""
    found: dict[Nesting, dict[str, TokenRow]] = {}
    for row in excerpt.rows:
        for at, token in zip(row.span, row.tokens, strict=True):
            if _ITEM.fullmatch(token):
                found.setdefault(excerpt.file.scopes[at], {})[token.strip('"')] = row
    return found
