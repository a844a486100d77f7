"""Whether an edit of a fact's evidence speaks against the fact, and how that is told."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from os.path import commonprefix

from memfile.display import plural, shorten
from memfile.document.sources import Place
from memfile.sources.cited_file import Excerpt, TokenRow
from memfile.sources.diff import Diff
from memfile.sources.evidence import Evidence, State
from memfile.sources.terms import Terms, Value, stems

# An edit of nothing but these turns a line's meaning round, or computes another value.
_DECISIVE = frozenset(
    """true false yes no on off not ! == != === !== < > <= >= and or && || + - * / // ** %
    unless if""".split()
)
_CONNECTIVES = frozenset(("and", "or", "&&", "||"))
_PIECE = re.compile(r"\w[\w.]*|[!=<>]+|[&|*/]+|[^\s\"]")  # `"click<8.2"` has three
_LITERAL = re.compile(r'(?s).*"|\d[\d_.]*\w{0,3}')
_ITEM = r'"([^\s"]+)"'
_EXCLUSIVE = re.compile(r"(?i)\b(?:only|exactly|either|sole|no other|nothing else)\b")
_REWRITTEN = 1 / 3  # the share of its words that evidence must keep
_FEW = 3  # rows
_WIDTH = 100  # characters of a line in the diff
_QUOTED = 72  # and of one in the sentence
_LEAD = 30  # characters shown before a difference in a long line


class Judge:
    """`before` and `after` are the evidence. Names and words may stay anywhere in `around`."""

    def __init__(
        self, claim: Terms, place: Place, before: Excerpt, after: Excerpt, around: Excerpt
    ) -> None:
        self._claim = claim
        self._place = place
        self._before = before
        self._after = after
        self._diff = Diff(before, after)
        # The constants and helpers that the edit brought in may hold what it took out.
        file = after.file
        names = set(Excerpt(file, self._diff.added).tokens) - set(before.tokens)
        spans = [one.span for one in file.definitions if one.name.rpartition(".")[2] in names]
        self._extracted = file.excerpt(spans).code
        self._new_code = f"{_with_scopes(around)} {self._extracted}"
        self._held = claim.values_in(_with_scopes(before))

    def verdict(self) -> Evidence:
        """The surest reason to doubt the fact, if there is one."""
        harmless = f"{self._place} was edited, and what the fact names is still there."
        return (
            self._lost_values()
            or self._left_scope()
            or self._decisive_edit()
            or self._longer_list()
            or self._lost_words()
            or self._rewritten()
            or Evidence(State.TOUCHED, harmless, self._shown([]))
        )

    def _replaced_rows(self) -> Iterator[tuple[TokenRow, TokenRow]]:
        """The edited rows that the fact is about: the only one, or those that share a term."""
        for old in self._diff.removed:
            is_at_stake = len(self._before.rows) == 1 or self._claim.weight(old)
            if is_at_stake and (new := self._diff.replacement(old)):
                yield old, new

    def _lost_values(self) -> Evidence | None:
        lost = list(filter(self._has_left, self._held))
        if not lost:
            return None
        rows = self._claim.rows_with(lost[0], self._diff.removed)
        verdict = self._changed(rows, [value.phrase for value in lost])
        return verdict._replace(lost=tuple(value.text for value in lost))

    def _has_left(self, value: Value) -> bool:
        if value.is_in(self._extracted):
            return False
        # A number would be found somewhere around by chance.
        code = _with_scopes(self._after) if value.kind == "number" else self._new_code
        if not value.is_in(code):
            return True
        for old in self._claim.rows_with(value, self._before.rows):  # other rows have it too
            new = self._diff.replacement(old)
            is_a_literal = value.is_in(" ".join(filter(_LITERAL.fullmatch, old.tokens)))
            is_set_anew = new and new.head == old.head and is_a_literal
            if is_set_anew and not value.is_in(self._diff.successor([old]).code):
                return True
        return False

    def _left_scope(self) -> Evidence | None:
        """A row left a condition or a key that the fact speaks of, and that is still there.

        A bare item has no meaning but from its list, so the fact need not name that.
        """
        labels = set[str]().union(*set(self._after.file.scopes))
        for old, new in self._replaced_rows():
            kept = self._claim.words_in(" ".join([*new.scope, new.code]))
            for label in labels.intersection(old.scope).difference(new.scope):
                is_bare = label == old.scope[-1] and re.fullmatch(_ITEM, old.code)
                if new.tokens == old.tokens and (is_bare or self._claim.words_in(label) - kept):
                    [line] = Excerpt(self._after.file, [new]).shown
                    name = self._before.file.unless_secret(re.sub(r" ?([.()]) ?", r"\1", label))
                    message = (
                        f"`{shorten(line)}` is no longer under `{name}` in {self._place.path}."
                    )
                    return Evidence(State.CHANGED, message, self._shown([old]))
        return None

    def _decisive_edit(self) -> Evidence | None:
        """On a row of the fact's, only a truth value or an operator differs.

        A fact that says "only" is also doubted for another number, or one more case.
        """
        is_exclusive = _EXCLUSIVE.search(self._claim.text)
        for old, _ in self._replaced_rows():
            before = Counter(_PIECE.findall(old.code.lower()))
            after = Counter(_PIECE.findall(self._diff.successor([old]).code.lower()))
            differing = set((before - after) + (after - before))
            others = {piece for piece in differing if not piece[0].isdigit()}
            has_new_case = before <= after and _CONNECTIVES & others
            is_decisive = others <= _DECISIVE and (others or (differing and is_exclusive))
            if is_decisive or (is_exclusive and has_new_case):
                return self._changed([old])
        return None

    def _longer_list(self) -> Evidence | None:
        """The fact says "only" of a string, and one that it does not name has joined that."""
        text = self._claim.text.lower()
        known = set(re.findall(_ITEM, self._before.code))
        if not (_EXCLUSIVE.search(text) and any(item.lower() in text for item in known)):
            return None
        for item in re.findall(_ITEM, self._after.code):
            if item not in known and item.lower() not in text:
                shown = self._after.file.unless_secret(item)
                message = f'{self._place} has gained "{shown}", which the fact does not list.'
                return Evidence(State.CHANGED, message, self._shown([]))
        return None

    def _lost_words(self) -> Evidence | None:
        lost = self._claim.words_in(self._before.code) - stems(self._new_code)
        if not lost:
            return None
        holders = [row for row in self._diff.removed if lost & stems(row.code)]
        says = [word for stem, word in self._claim.words.items() if stem in lost]
        return self._changed(self._claim.heaviest(holders), says)

    def _rewritten(self) -> Evidence | None:
        """Little is left of evidence that no value ties to the fact.

        A few lines that have no term of the fact at all can bear it out only by what they set.
        """
        rows = self._before.rows
        if len(rows) <= _FEW and not any(map(self._claim.weight, rows)):
            for old in self._diff.removed:
                literals = filter(_LITERAL.fullmatch, old.tokens)
                if any(f" {literal} " not in f" {self._new_code} " for literal in literals):
                    return self._changed([old])
        before = stems(self._before.code)
        if not self._held and len(before & stems(self._new_code)) < _REWRITTEN * len(before):
            return self._changed([])
        return None

    def _changed(self, rows: list[TokenRow], says: Iterable[str] = ()) -> Evidence:
        """The verdict if the fact `says` something that the first of `rows` held."""
        phrases, rows = quote(says), rows[:1]
        if any(map(self._diff.replacement, rows)):
            wrapped = "\n".join(self._diff.successor(rows).shown)
            joined = re.sub(r"(?<=[(\[])\n|,?\n(?=[)\]])", "", wrapped).replace("\n", " ")
            [line] = Excerpt(self._before.file, rows).shown
            was, now = _from_difference(line, joined, _QUOTED)
            message = f"`{was}` became `{now}` in {self._place.path}."
            if phrases:
                message = f"The fact says {phrases}, but {message}"
        elif phrases:
            message = f"The fact says {phrases}, which is no longer in {self._place}."
        else:
            message = f"{self._place} was rewritten since the fact was confirmed."
        return Evidence(State.CHANGED, message, self._shown(rows))

    def _shown(self, first: list[TokenRow]) -> tuple[str, ...]:
        """A few lines of before and after, led by the rows that the verdict is about."""
        diff = self._diff
        old = [*first, *diff.removed]
        new = [*filter(None, map(diff.replacement, first)), *diff.added]
        if not old and not new:  # they are in another order
            old, new = self._before.rows, self._after.rows
        removed = Excerpt(self._before.file, list(dict.fromkeys(old))).shown
        added = Excerpt(self._after.file, list(dict.fromkeys(new))).shown
        if removed and added:
            removed[0], added[0] = _from_difference(removed[0], added[0], _WIDTH)
        return marked("-", removed) + marked("+", added)


def quote(phrases: Iterable[str]) -> str:
    return " and ".join(f'"{shorten(phrase, 40)}"' for phrase in list(phrases)[:_FEW])


def marked(sign: str, lines: list[str]) -> tuple[str, ...]:
    shown = [f"{sign} {shorten(line[: 2 * _WIDTH], _WIDTH)}" for line in lines[:_FEW]]
    if len(lines) > _FEW:
        shown.append(f"{sign} … {plural(len(lines) - _FEW, 'more line')}")
    return tuple(shown)


def _from_difference(old: str, new: str, width: int) -> tuple[str, str]:
    """Two lines. Long ones are cut so that they start shortly before they differ."""
    start = len(commonprefix([old, new])) - _LEAD  # noqa: RUF071
    if max(len(old), len(new)) > width and start > 0 and old != new:
        old, new = f"…{old[start:]}", f"…{new[start:]}"
    return shorten(old, width), shorten(new, width)


def _with_scopes(excerpt: Excerpt) -> str:
    labels: list[str] = []
    for row in excerpt.rows:
        labels += row.scope
    return " ; ".join([excerpt.code, *dict.fromkeys(labels)])
