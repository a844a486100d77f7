"""Find telling phrases in the prose of an entry.

A cue's pattern is matched against the entry's *outline*: its tokens in lower case, each followed
by one space, with a lone backtick in place of every code span and quotation. So
"**Was:** `old_name`" reads "was : ` ". A pattern starts and ends on a token boundary.

A pattern is compiled only once one of its trigger words is seen, so ordinary facts cost a set
lookup. Every repetition in a pattern is bounded or stays inside a token, so matching is linear.
"""

import re
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

from memfile.detect import Hit
from memfile.detect.words import TOKEN, is_quoted, straighten, tokens

# Pieces for patterns.
START = r"(?:^|(?<=[.:;!(\]—–✅] )|(?<= - ))"  # where a clause may begin
END = r"(?=$|[.,;!()—–-] )"  # where one may end
GAP = r"(?:[^ .;]\S*+ ){0,12}?"  # a few tokens of the same sentence
NUMBER = r"\d\S*+"
HYPOTHETICAL = r"(?:if|when|whenever|unless|once|until|whether|after|before|ensure|must|should) "
# Words that make what follows a general rule or a definition, not a report.
GENERAL = (
    rf"{HYPOTHETICAL}|(?:never|always|don't|do not|sure|verify|check|keep|only|e\.g"
    r"|needs?|requires?) |^` [-:—–] "
)
LABEL = r"^(?:[^\w `❌] )*+(?:(?:\w\S*+ ){1,5}: )?"  # an entry's opening, up to any "Topic:"

_LOOK_BACK = 160


class Cue(NamedTuple):
    """A pattern, tried when the text has one of the space-separated `triggers`.

    `{}` in the pattern stands for any trigger. The cue is void if `unless` matches before it in
    the same sentence. A common trigger also names `company`, one word of which the text must have.
    """

    what: str
    triggers: str
    pattern: str = "{} "
    unless: str = ""
    company: str = ""


@lru_cache(maxsize=256)
def outline(text: str) -> tuple[str, ...]:
    """The tokens in lower case, with a backtick for each code span and quotation."""
    if "`" in text or '"' in text or not text.isascii():
        return tuple(["`" if is_quoted(token) else token.lower() for token in tokens(text)])
    return tuple(map(str.lower, tokens(text)))


def locate(text: str, first: int, count: int, what: str) -> Hit:
    """The hit that covers `count` tokens from token number `first`."""
    found = list(islice(TOKEN.finditer(straighten(text)), first, first + count))
    return Hit(found[0].start(), found[-1].end(), what)


class Cues:
    """Cues in order of precedence."""

    def __init__(self, *cues: Cue) -> None:
        self._cues = [(frozenset(cue.triggers.split()), cue) for cue in cues]
        self._triggers = frozenset[str]().union(*(triggers for triggers, _ in self._cues))

    def find(self, text: str) -> Hit | None:
        """Where the first cue that applies matches."""
        words = outline(text)
        present = self._triggers.intersection(words)
        if not present:
            return None
        line = " ".join(words) + " "
        for triggers, cue in self._cues:
            if triggers.isdisjoint(present):
                continue
            if cue.company and set(cue.company.split()).isdisjoint(words):
                continue
            if match := _search(cue, line):
                first = line.count(" ", 0, match.start())
                return locate(text, first, match[0].count(" "), cue.what)
        return None


def _search(cue: Cue, line: str) -> re.Match[str] | None:
    for match in _compile(cue).finditer(line):
        earlier = line[max(0, match.start() - _LOOK_BACK) : match.start()]
        before = earlier.replace("e.g . ", "e.g ").rpartition(" . ")[2]
        if not (cue.unless and before and re.search(rf"(?<!\S)(?:{cue.unless})", before)):
            return match
    return None


@cache
def _compile(cue: Cue) -> re.Pattern[str]:
    any_trigger = "(?:" + "|".join(map(re.escape, cue.triggers.split())) + ")"
    return re.compile(rf"(?<!\S)(?:{cue.pattern.replace('{}', any_trigger)})")
