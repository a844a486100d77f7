"""Whether some lines give another value than a text states.

A value that the lines lack proves nothing: it may be derived, or known from elsewhere. A mismatch
takes a rival: a different value of the same kind, under a name that the text speaks of.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, combinations, product, starmap
from typing import NamedTuple

from memfile.detect.claims import ATTRIBUTES, QUALITIES
from memfile.detect.words import straighten
from memfile.sources import literals
from memfile.sources.literals import Line, Literal, NumberedLine, parts_of, words_of

_FEW = 4  # numbers, any two of which a text may have added or multiplied
_CLAUSE_END = re.compile(r"[;,.] | (?:and|but|so|while) |[()]")
# After these words in its clause, a value is not said to be the present one.
_NOT_ASSERTED = re.compile(
    r"(?i)(?:\b(?:not|never|no longer)\b|n't\b)(?! (?:exceed|be (?:more|longer|larger)))"
    r"|\b(?:was|were|until|formerly|previously|used to|instead of|rather than|will|if|when|unless"
    r"|e\.g|example|such as|can be (?:set|changed|raised|overridden)|takes?|about|roughly|around)\b"
)
# A number between these is a part of a name, a reference, a date, a time of day or a sum.
_BEFORE_NO_VALUE = re.compile(
    r"(?i)(?:[a-uw-z][-.]?|\w[v./]|\.[a-z]+:|\d[:–-]|[~#\[]|\bfrom (?:port )?"
    r"|\b(?:since|issue|ticket|pr|rfc|http|step|line|all|across|half) )$"
)
_AFTER_NO_VALUE = re.compile(
    r"\b(?:not|no longer|dropped|unsupported|in total|in all|altogether|combined)\b"
    r"|^(?:[:–-]\d| ?[ap]m\b|st|nd|rd|th|[A-Z][A-Z]?\b(?<![BMG]))"
)
_BEFORE_NO_BARE_VALUE = re.compile(r"\b(?:an?|in|by|with|returns|gives) $")
_COMPUTED = re.compile(r"[\w)] ?[*%+] ?$|\w (?:[-/]|[=!]==?) $|\w\[$|\$$")
_RATE = re.compile(r"(?: \w+)?(?: per | an? | each | every |/)(?:sec|min|hour|day)")
_LOWER_BOUND = re.compile(r"or (?:newer|later|higher|above)|and (?:up|newer|later)|at least|\d\+")
_STRING = re.compile(
    r"""`([^`]++)`|"([^"]++)"|(?<!\w)'([^']++)'(?!\w)"""
    r"|(?<!\S)([/.][a-z][\w/.-]*\w|[a-z][a-z.-]*-[\w.-]*\d(?:[\w.-]*\w)?)"
)
_LAST_WORD = re.compile(r"(?<= is )([A-Za-z]++)(?<!ed)(?<!ly)(?<!ing)(?<!ble)(?=[.,;]|$)")
_BEFORE_A_VALUE = r"(?:\b(?:is|are|to|as|at|in|on|uses?|with|named|called|under)|[:=]) (?:the )?$"
_STATE = re.compile(
    r"(?i)\b(?:enabled|disabled|true|false|by default|(?:on|off)(?=\W*$| by| for| in))\b"
)
_OFF = r"\b(?:not|no|never|without|off|false|disabl\w+|skip\w*|ignor\w+|dont|hid\w+)\b"
_CONDITIONAL = re.compile(
    r"(?i)\b(?:if|when|unless|except|only|can|may|was|were|setting|set \S+ to|means|with)\b"
)


class Mismatch(NamedTuple):
    """The text says `stated`, and this line of its source has `found`."""

    stated: str
    found: str
    line: int


def find_mismatch(
    text: str, lines: Sequence[NumberedLine], whole_file: bool = False
) -> Mismatch | None:
    """The first value of `text` for which the cited `lines` give another.

    In a `whole_file`, nothing but its name ties a value to the text, so the name must fit better.
    """
    check = _Check(straighten(text), list(literals.outline(lines)), whole_file)
    return next(check.numbers(), None) or next(check.strings(), None) or check.switch()


def states_a_value(text: str) -> bool:
    patterns = (literals.NUMBER, _STRING, _STATE, _LAST_WORD)
    return any(re.search(pattern, straighten(text)) for pattern in patterns)


def has_amount(phrase: str, code: str) -> bool:
    """Whether `code` has a quantity such as "30 seconds", in any unit or spelling."""
    found = list(literals.numbers(literals.outline(enumerate(code.split("\n")))))
    pairs = product(literals.numbers([Line(0, phrase)]), found)
    return any(starmap(_agree, pairs))


class _Check:
    def __init__(self, text: str, lines: list[Line], whole_file: bool) -> None:
        self._text = text
        self._lines = lines
        self._whole_file = whole_file
        self._measures = Counter[str]()

    def numbers(self) -> Iterator[Mismatch]:
        stated = list(literals.numbers([Line(0, self._text)]))
        asserted = list(filter(_is_asserted, stated))
        if not asserted:
            return
        in_code = list(literals.numbers(self._lines))
        in_comments = list(literals.numbers(Line(0, line.comment) for line in self._lines))
        self._measures.update(one.unit.measure for one in in_code)
        for number in asserted:
            found = in_code
            if label := _label(number):
                found = [one for one in found if _has_label(one, label)] or found
            rivals = []
            for one in found:
                is_a_rival = self._is_rival(number, one, len(found))
                if is_a_rival and not any(_agree(other, one) for other in stated):
                    rivals.append(one)
            if not rivals or _is_derived(number, rivals, found):
                continue
            support = [one.context for one in found if _agree(number, one)]
            if any(_agree(number, one) for one in in_comments):
                support.append(frozenset())
            if support and number.written_unit:
                rivals = [one for one in rivals if one.unit.measure]
            if rival := self._strongest(rivals, support):
                yield Mismatch(number.with_unit, rival.with_unit, rival.line.number)

    def strings(self) -> Iterator[Mismatch]:
        for match in chain(_STRING.finditer(self._text), _plain_words(self._text)):
            value, before = match[match.lastindex or 0], self._text[: match.start()]
            if assignment := re.fullmatch(r"""([\w.-]+) ?[:=] ?["']?([^"'/]+)["']?""", value):
                before, value = f"{before} {assignment[1]} = ", assignment[2]
            if not re.search(r"[^\W\dv]", value) or _is_unasserted(before):
                continue
            next_word = self._text[match.end() :].split()[:1]
            found = literals.strings(self._lines)
            rivals = [one for one in found if self._replaces(one, value, before, next_word)]
            if match.re is _LAST_WORD:
                rivals = [one for one in rivals if _is_another_word(value, one.text)]
            if not rivals:
                continue
            support = []
            for line in self._lines:
                if _letters(value) in _letters(line.code + line.comment):
                    support.append(words_of(f"{line.parents} {line.code}"))
            if rival := self._strongest(rivals, support):
                yield Mismatch(value, rival.text, rival.line.number)

    def switch(self) -> Mismatch | None:
        """A switch that a clause says is on, and that is off; or the other way round."""
        for clause in _CLAUSE_END.split(self._text):
            state = _STATE.search(clause)
            if not state or _CONDITIONAL.search(self._text):
                continue
            rivals, support = [], []
            for one in literals.switches(self._lines):
                name = " ".join(one.name)
                subject = words_of(re.sub(_OFF, "", name))
                if not subject or _shared(subject, clause[: state.start()]) != subject:
                    continue
                if _is_on(f"{name} {one.text}") == _is_on(clause):
                    support.append(one.context)
                else:
                    rivals.append(one)
            if rival := self._strongest(rivals, support):
                return Mismatch(clause.strip(), rival.text, rival.line.number)
        return None

    def _is_rival(self, stated: Literal, one: Literal, count: int) -> bool:
        """Whether `one` of `count` numbers measures what `stated` does, of the same thing."""
        if not _is_comparable(stated, one):
            return False
        if label := _label(stated):
            return _has_label(one, label) or (count == 1 and not one.subject)
        is_named = bool(_shared(one.subject[-1:], self._text))
        is_alike = _measure(stated) == one.unit.measure != ""
        if one.unit.measure == "version" and count > 1:  # one of many packages
            before = stated.before
            if "." not in stated.text:
                before = " ".join(before.split()[-2:])
            return bool(_shared(one.subject[-1:], before))
        if self._whole_file or one.text == "0" or (one.text == "1" and not is_alike):
            is_the_only = self._measures[one.unit.measure] == 1
            fit = len(_shared(one.context, self._text)) + (is_alike and is_the_only)
            return self._is_named_in_full(one) or (fit > 1 and (is_named or is_alike))
        is_a_limit = re.search("max|min|limit|size|len|default", " ".join(one.name))
        is_alone = count == len(self._lines) == 1 and bool(is_a_limit or not stated.counted)
        return is_named or is_alike or is_alone

    def _replaces(self, found: Literal, value: str, before: str, next_word: list[str]) -> bool:
        """Whether `found` is set where the text, whose words so far are `before`, has `value`."""
        if _letters(found.text) in _letters(self._text) or _shape(found.text) != _shape(value):
            return False
        if (words_of(value) - words_of(found.text)) & found.context:
            return False  # it names the key, as `npm test` does the script `test`
        head = found.subject[-1:]
        is_beside_its_name = _shared(head, " ".join(before.split()[-1:] + next_word))
        if not (is_beside_its_name or re.search(_BEFORE_A_VALUE, before)):
            return False
        if self._whole_file and not self._is_named_in_full(found):
            return False
        return bool(is_beside_its_name or _shared(head, before))

    def _strongest(self, rivals: list[Literal], support: list[frozenset[str]]) -> Literal | None:
        """The rival that fits the text best, if it fits better than all that agrees with it."""
        fits = {frozenset(_shared(agreeing, self._text)) for agreeing in support}
        shortest_first = sorted(rivals, key=lambda one: len(one.subject))
        for rival in sorted(shortest_first, key=lambda one: -len(_shared(one.context, self._text))):
            fit = _shared(rival.context, self._text)
            is_best = all(other < fit for other in fits)
            if is_best and (not support or self._is_named_in_full(rival)):
                return rival
        return None

    def _is_named_in_full(self, found: Literal) -> bool:
        subject = set(found.subject[-2:])
        return bool(subject) and _shared(subject, self._text) == subject


def _plain_words(text: str) -> Iterator[re.Match[str]]:
    """Each word that says which one something is, as in "the default branch is main"."""
    for match in _LAST_WORD.finditer(text):
        noun = text[: match.start()].split()[-2:][0].lower()
        if noun in ATTRIBUTES and match[0] not in QUALITIES:
            yield match


def _is_another_word(word: str, found: str) -> bool:
    """A code or an abbreviation may stand for the same thing: `EUR` for euros, `de` for German."""
    is_a_word = re.fullmatch(r"[A-Za-z]{3,}(?:@.*)?", found)
    return bool(is_a_word) and word[:3].lower() != found[:3].lower()


def _is_unasserted(before: str) -> bool:
    return bool(_NOT_ASSERTED.search(_CLAUSE_END.split(before)[-1]))


def _is_asserted(number: Literal) -> bool:
    """Whether the text gives this number as a value that holds now."""
    if _is_unasserted(number.before) or _BEFORE_NO_VALUE.search(number.before):
        return False
    if not number.before and number.after.startswith(". "):  # it numbers a step
        return False
    if _AFTER_NO_VALUE.search(_CLAUSE_END.split(number.after)[0]):
        return False
    is_bare = number.text.lower() == "one" or _BEFORE_NO_BARE_VALUE.search(number.before)
    return bool(number.written_unit) or not is_bare


def _measure(stated: Literal) -> str:
    """What a number of a sentence measures. Only the words beside it can tell."""
    if stated.counted and stated.unit.measure != "port":
        return "count"
    if stated.written_unit or stated.unit.measure in ("port", "version"):
        return stated.unit.measure
    return ""


def _label(stated: Literal) -> str:
    """The proper name before a version: `node` in "Node.js 20"."""
    label = re.search(r"\b([A-Z][A-Za-z]*)[\w.+#-]*\W{1,5}v?$", stated.before)
    return label[1].lower() if label and _measure(stated) in ("", "version") else ""


def _has_label(found: Literal, label: str) -> bool:
    parts = parts_of(found.before)[-3:] or found.name
    is_named = label in parts or bool(_shared(found.subject[-1:], label))
    return is_named and "@types/" not in found.before


def _is_comparable(stated: Literal, found: Literal) -> bool:
    """Whether `found` is a value in its own right, of a kind that `stated` may be."""
    is_a_factor = re.match(r" ?[*+] ?[\w(]| / |/\d", found.after) and not found.written_unit
    is_in_a_word = re.search(r"[a-uw-z]$", found.before) and not _label(stated)
    if is_a_factor or is_in_a_word or _COMPUTED.search(found.before):
        return False
    if _RATE.match(stated.after):
        return bool(re.search(r"\b(?:per|rate|rp[sm])\b", " ".join(found.name)))
    return _measure(stated) in ("", found.unit.measure) or not found.unit.measure


def _agree(stated: Literal, found: Literal) -> bool:
    if stated.text == found.text and not found.unit.sizes:
        return True
    if not stated.written_unit and _is_same_version(stated, found):
        return True
    if _label(stated):
        return False  # Python 3.1 is not 3.10
    amounts = [found.amount]
    counts_the_first_try = re.search("attempt|[^e]trie[sd]", stated.line.code) and re.search(
        "(?i)retr", found.before
    )
    if counts_the_first_try or found.before.rstrip().endswith(("<", ">")):
        amounts += [found.amount - 1, found.amount + 1]
    unit = stated.written_unit or literals.Unit()
    return any(literals.may_equal(stated.amount, unit, amount, found.unit) for amount in amounts)


def _is_same_version(stated: Literal, found: Literal) -> bool:
    """Whether one version begins with the other, or lies in the range that the other gives."""
    if not re.fullmatch(r"[\d.-]+", stated.text + found.text):
        return False
    ours, theirs = _version(stated), _version(found)
    if ours[: len(theirs)] == theirs[: len(ours)] or stated.text.replace(".", "") == found.text:
        return True
    is_a_bound = _LOWER_BOUND.search(stated.line.code)
    operator = re.search(r"(>=|\^|~=?|<=?) ?v?$", found.before)
    if not operator:
        is_a_minimum = re.search("^go |rust-version|(?i:min)", found.before)
        return bool(is_a_bound and _label(stated) and theirs > ours and not is_a_minimum)
    if is_a_bound or re.search("minimum|oldest|needs|require|below|[Oo]nly", stated.line.code):
        return False
    if operator[1].startswith("<"):
        return ours < theirs and "." in stated.text and ">" not in found.before
    return ours > theirs and (operator[1] == ">=" or ours[0] == theirs[0])


def _version(number: Literal) -> list[int]:
    return list(map(int, re.findall(r"\d{1,30}", number.text)))


def _is_derived(stated: Literal, rivals: list[Literal], found: list[Literal]) -> bool:
    """Whether it may count the items of a list, be a rate, or be computed from two numbers."""
    listed = [one for one in found if one.name == rivals[0].name]
    if stated.counted and stated.amount in (len(listed), len(rivals)):
        return True
    results = []
    if _RATE.match(stated.after):
        for factor in (24, 60, 1440, 3600):
            results += [rivals[0].amount * factor, rivals[0].amount / factor]
    if len(found) <= _FEW and not _label(stated):
        for first, second in combinations([one.amount for one in found], 2):
            results += [first * second, first + second, first * 60 + second]
    return stated.amount in results


def _shared(words: Iterable[str], text: str) -> set[str]:
    """Those of `words` that `text` has, in full or abbreviated."""
    return {word for word in words if _has_word(text, word)}


@lru_cache(maxsize=4096)
def _has_word(text: str, word: str) -> bool:
    for other in words_of(text):
        short, long = sorted((word, other), key=len)
        if short == long or (len(short) > 3 and long.startswith(short)):
            return True
    return False


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def _shape(text: str) -> list[bool]:
    """What tells paths, commands, calls, flags, file names, constants and switches apart."""
    signs = (
        "/",
        " ",
        r"\(",
        "^[-$]",
        r"\w\.[a-z]{2,4}$",
        "^[A-Z]+_",
        "(?i)^(?:true|false|[^a-z]+)$",
    )
    return [bool(re.search(sign, text)) for sign in signs]


def _is_on(text: str) -> bool:
    return len(re.findall(_OFF, " ".join(parts_of(text.replace("n't", " not"))))) % 2 == 0
