"""The entries that a new line comes close to, which lint is not sure enough to report."""

import shlex
from collections.abc import Iterable

from memfile.detect.overlap import claims, closeness
from memfile.detect.overlap.keys import key_of
from memfile.detect.words import NEGATIONS, plain_tokens
from memfile.display import shorten
from memfile.document import Section, sources
from memfile.edit import gate
from memfile.edit.targets import Located, Scope

# Among more facts than this, some are close by chance, and a conflict would stop most writes.
LARGE_STORE = 200
_MOST_LISTED = 3


class Nearby:
    """The facts and rules among `entries` that are near `text`, the nearest first."""

    def __init__(self, scope: Scope, entries: Iterable[Located], text: str, source: str) -> None:
        self._scope = scope
        self._text = text
        self._source = source
        scores = {one: closeness.closeness(text, one.text) for one in entries}
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)
        key = key_of(text)
        self._rules = [one for one in ranked if one.entry.section is Section.RULES]
        self._facts = [
            one
            for one in ranked
            if one.entry.section is Section.FACTS
            and (scores[one] >= closeness.NEAR or (key and key_of(one.text) == key))
        ]

    def conflict(self) -> gate.TurnedAway | None:
        """Why the caller must say whether the text replaces an entry or stands beside it."""
        close = list(filter(self._is_close, self._facts))
        is_store = self._scope.project.is_store
        if any(is_store(one.path) for one in close) and self._scope.stored() > LARGE_STORE:
            close = [one for one in close if not is_store(one.path)]
        for rule in self._rules:
            if closeness.is_contained(self._text, rule.text) or self._is_close(rule):
                close.append(rule)
        if not close:
            return None
        ours, theirs = claims.read(self._text), claims.read(close[0].text)
        differs = ours.negated != theirs.negated or set(ours.numbers) != set(theirs.numbers)
        noun = "rule" if close[0] in self._rules else "fact"
        message = f'This is close to the {noun} "{shorten(close[0].text)}".'
        name = "contradiction" if differs else "near-duplicate"
        return gate.conflict(name, message, close[:_MOST_LISTED])

    def nearest(self) -> list[gate.Nearest]:
        """The facts that the text may supersede, each with the command that says so."""
        return [
            gate.Nearest(*gate.candidate(*fact), self._command(fact))
            for fact in self._facts[:_MOST_LISTED]
        ]

    def _is_close(self, other: Located) -> bool:
        if _cite_the_same_lines(self._source, other.entry.get("source")):
            return closeness.is_close(self._text, other.text, closeness.CLOSE_FOR_ONE_SOURCE)
        return closeness.is_close(self._text, other.text)

    def _command(self, old: Located) -> str:
        scope = self._scope
        words = ["memfile", "add", self._text, "--source", self._source, "--replace", old.id]
        if scope.owner is not None:
            words += ["--owner", scope.owner]
        elif scope.memory and scope.memory != "MEMORY.md":
            words += ["--file", str(scope.project.root / scope.memory)]
        return shlex.join(words)


def rule_that_says(text: str, rules: Iterable[Located]) -> Located | None:
    """A rule that holds all of a proposal. If only one of the two is negated, they disagree."""
    for rule in rules:
        if closeness.is_contained(text, rule.text) and _has_a_no(text) == _has_a_no(rule.text):
            return rule
    return None


def _has_a_no(text: str) -> bool:
    return not NEGATIONS.isdisjoint(plain_tokens(text))


def _cite_the_same_lines(first: str, second: str) -> bool:
    """A person or a whole file is the source of many facts, and so does not count."""
    a, b = sources.place_of(first), sources.place_of(second)
    if not a or not b or a.path != b.path:
        return False
    if a.lines and b.lines:
        return a.lines[0] <= b.lines[1] and b.lines[0] <= a.lines[1]
    return a.symbol is not None and a.symbol == b.symbol
