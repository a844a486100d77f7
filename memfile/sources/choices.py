"""An `if` with an `else` that an edit has put where there was one way of doing a thing."""

from collections.abc import Iterator
from typing import NamedTuple

from memfile.sources.cited_file import Excerpt, Nesting, ParsedFile, TokenRow
from memfile.sources.terms import stems

_FEWEST_WORDS = 3  # fewer may be in a branch by chance


class Choice(NamedTuple):
    """The branches are spans of the file's tokens."""

    file: ParsedFile
    condition: str
    branches: tuple[range, range]

    def sets_aside(self, rows: list[TokenRow], before: Excerpt, after: Excerpt) -> bool:
        """Whether one branch took over what the rows did, and the other calls a new function."""
        outside = [
            self.file.tokens[at]
            for row in after.rows
            for at in row.span
            if not any(at in branch for branch in self.branches)
        ]
        moved = stems(" ".join(row.code for row in rows)) - stems(" ".join(outside))
        if len(moved) < _FEWEST_WORDS:
            return False
        rival, heir = sorted(self.branches, key=lambda one: len(moved & self._words(one)))
        inherited = moved & self._words(heir)
        shared = moved & self._words(rival)
        if 2 * len(inherited) < len(moved) or 2 * len(shared) > len(inherited):
            return False
        known = set(before.file.tokens)
        return bool(self._helpers(rival).keys() - self._helpers(heir).keys() - known)

    def _helpers(self, branch: range) -> dict[str, range]:
        """The functions of this file that a branch calls."""
        tokens = self.file.tokens
        called = {tokens[at - 1] for at in branch if tokens[at] == "("}
        spans = {one.name.rpartition(".")[2]: one.span for one in self.file.definitions}
        return {name: spans[name] for name in called & spans.keys()}

    def _words(self, branch: range) -> set[str]:
        return stems(self.file.excerpt([branch, *self._helpers(branch).values()]).code)


def new_choices(before: Excerpt, after: Excerpt) -> Iterator[Choice]:
    file = after.file
    known = {label for row in before.rows for at in row.span for label in before.file.scopes[at]}
    for at in (at for row in after.rows for at in row.span if file.tokens[at] == "else"):
        scope = file.scopes[at]
        if scope and scope[-1].startswith("if ") and scope[-1] not in known:
            first = range(_edge(file, scope, at, -1), at)
            second = range(at + 1, _edge(file, scope, at, 1) + 1)
            yield Choice(file, scope[-1], (first, second))


def _edge(file: ParsedFile, scope: Nesting, at: int, step: int) -> int:
    """The furthest token in one direction that is still under `scope`."""
    while 0 <= at + step < len(file.scopes) and file.scopes[at + step][: len(scope)] == scope:
        at += step
    return at
