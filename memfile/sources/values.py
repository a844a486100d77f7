"""Whether some lines give another value than a text states.

A value that the lines lack proves nothing: it may be derived, or known from elsewhere. A mismatch
takes a different value of the same kind, under a name that the text speaks of.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from memfile.detect import words
from memfile.sources import units
from memfile.sources.terms import stems

NumberedLine = tuple[int, str]

_LONGEST_LINE = 1000
_FEW = 6  # settings, any two of which a text may have added or multiplied
_NAME_WORDS = 4
# These words of a name do not say what it is about.
_GENERIC = stems(
    """default max maximum min minimum limit size length len count num number total version value
    const let var val export static final public private pub self this int float str string bool
    boolean usize env environ getenv process os time duration timedelta new true false enable
    enabled allow image arg return option options config"""
)
_SAME = {"attempt": "retr", "tri": "retr", "try": "retr", "twic": "retr", "lin": "line"}
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|/\*|<!--)(?:\s|$).*")
_CLAUSE_END = re.compile(r"[;,.] | (?:and|but|so|while) |[()]")
# After these words, a value is not said to be the present one.
_NOT_ASSERTED = re.compile(
    r"(?:\b(?:not|never|no longer)\b|n't\b)(?! (?:exceed|be (?:more|longer|larger)))"
    r"|\b(?:was|were|until|formerly|previously|used to|instead of|rather than|will|if|when|unless"
    r"|e\.g|example|such as|can be (?:set|changed|raised|overridden)|takes?|about|roughly|around)\b"
    r"|(?:~|#|\b(?:since|issue|ticket|pr|rfc|step|line|all|the|across|by|with) )$",
    re.IGNORECASE,
)
_NOT_THE_SETTING = re.compile(
    r"\b(?:not|no longer|dropped|unsupported|in total|in all|altogether|combined)\b|^(?::\d|[ap]m)"
)
_LOWER_BOUND = re.compile(r"or (?:newer|later|higher|above)|and (?:up|newer|later)|at least|\d\+")
_STATED_TEXT = re.compile(
    r"""`([^`]++)`|["“]([^"“”]++)["”]|(?<!\w)'([^']++)'(?!\w)"""
    r"|(?<!\S)([/.][a-z][\w/.-]*\w|[a-z][a-z.-]*-[\w.-]*\d(?:[\w.-]*\w)?)"
)
_SET_TEXT = re.compile(r"""(["'`])((?:(?!\1).)*+)\1(\s*:)?|[:=] *+([\w./@-][^\s"'(\[]*+)\s*$""")
_BEFORE_A_VALUE = r"(?:\b(?:is|are|to|as|at|in|on|uses?|with|named|called|under)|[:=]) (?:the )?$"
_SWITCH = re.compile(
    r"""[:=]\s*["']?(?:(true|yes|on|enabled)|false|no|off|disabled)\b(?![ -]\w)""", re.IGNORECASE
)
_STATE = r"enabled?|disabled?|true|false|(?:is|are|turned|switched|not) (?:on|off)\b(?! the| an? )"
_OFF = r"\b(?:not|no|never|without|off|false|disabl\w+|skip\w*|ignor\w+|dont|hid\w+)\b|n't\b"
_CONDITIONAL = r"\b(?:if|when|unless|except|only|can|may|was|were|setting|set \S+ to|means|with)\b"


class Mismatch(NamedTuple):
    """The text says `stated`, and this line of its source has `found`."""

    stated: str
    found: str
    line: int


class _Setting(NamedTuple):
    """A value in the source, with the words of its name and of all that it stands under."""

    text: str
    line: int
    name: list[str]
    context: set[str]
    before: str
    after: str


class _Line(NamedTuple):
    number: int
    code: str
    comment: str
    parents: str


def find_mismatch(
    text: str, lines: Sequence[NumberedLine], whole_file: bool = False
) -> Mismatch | None:
    """The first value of `text` for which the cited `lines` give another.

    In a `whole_file`, nothing but its name ties a value to the text, so the name must fit better.
    """
    if not states_a_value(text):
        return None
    check = _Check(text, list(_outline(lines)), whole_file)
    return next(check.numbers(), None) or next(check.texts(), None) or check.switch()


def states_a_value(text: str) -> bool:
    pattern = f"{_STATE}|by default"
    return bool(units.NUMBER.search(text) or _STATED_TEXT.search(text) or re.search(pattern, text))


def has_amount(phrase: str, code: str) -> bool:
    """Whether `code` has a quantity such as "30 seconds", in any unit or spelling."""
    check = _Check(phrase, [], whole_file=False)
    for stated in _numbers(_Line(0, phrase, "", "")):
        for line in _outline(list(enumerate(code.split("\n")))):
            if any(check._agree(stated, found) for found in _numbers(line)):
                return True
    return False


class _Check:
    def __init__(self, text: str, lines: list[_Line], whole_file: bool) -> None:
        self.text = words.straighten(text)
        self.lines = lines
        self.whole_file = whole_file
        self.words = _words(text)

    def numbers(self) -> Iterator[Mismatch]:
        stated = list(_numbers(_Line(0, self.text, "", "")))
        found = [number for line in self.lines for number in _numbers(line)] if stated else []
        spare = [one for one in found if not any(self._agree(ours, one) for ours in stated)]
        for number in filter(_is_asserted, stated):
            rivals = [one for one in spare if self._is_rival(number, one, len(found))]
            if not rivals or self._is_derived(number, rivals, found):
                continue
            support = [one.context for one in found if self._agree(number, one)]
            for line in self.lines:
                comments = _numbers(line._replace(code=line.comment))
                support += [set() for one in comments if self._agree(number, one)]
            if rival := self._strongest(rivals, support):
                yield Mismatch(_with_unit(number), _with_unit(rival), rival.line)

    def texts(self) -> Iterator[Mismatch]:
        for match in _STATED_TEXT.finditer(self.text):
            value, before = match[match.lastindex or 0], self.text[: match.start()]
            if _NOT_ASSERTED.search(_CLAUSE_END.split(before)[-1].removesuffix("with ")):
                continue
            if assignment := re.fullmatch(r"""([\w.-]+) ?[:=] ?["']?([^"'/]+)["']?""", value):
                before, value = f"{before} {assignment[1]} = ", assignment[2]
            if not re.search(r"[^\W\d]", value) or re.fullmatch(r"v\d[\d.]*|true|false", value):
                continue
            rivals = [one for one in self._set_texts() if self._replaces(one, value, before)]
            parts = _letters(value)
            support = [
                _words(f"{line.parents} {line.code}")
                for line in (self.lines if rivals else ())
                if parts in _letters(line.code + line.comment)
            ]
            if rival := self._strongest(rivals, support):
                yield Mismatch(value, rival.text, rival.line)

    def switch(self) -> Mismatch | None:
        """A switch that a clause says is on, and that is off; or the other way round."""
        if re.search(_CONDITIONAL, self.text, re.IGNORECASE):
            return None
        for clause in _CLAUSE_END.split(self.text):
            state = re.search(rf"\b(?:{_STATE}|by default)\b", clause, re.IGNORECASE)
            if not state:
                continue
            said, named = _words(clause), []
            for line in self.lines:
                for match in _SWITCH.finditer(line.code):
                    one = _setting(line, match, re.split("[,{(]", line.code[: match.start()])[-1])
                    subject = _words(re.sub(_OFF, "", " ".join(one.name)))
                    if subject and _shared(subject, said) == subject:
                        is_on = bool(match[1]) == _is_positive(" ".join(one.name))
                        named.append((len(_shared(one.context, said)), is_on, one))
            best = max((fit for fit, _, _ in named), default=0)
            wrong = [one for fit, on, one in named if fit == best and on != _is_positive(clause)]
            if wrong and len(wrong) == sum(fit == best for fit, _, _ in named):
                return Mismatch(clause.strip(), wrong[0].text.strip(":= \"'"), wrong[0].line)
        return None

    def _agree(self, stated: _Setting, found: _Setting) -> bool:
        ours, theirs = units.amount_of(stated.text), units.amount_of(found.text)
        unit = _unit(stated, is_prose=True)
        if not unit and _is_same_version(stated, found, self.text):
            return True
        if "." in stated.text and "." in found.text and _is_labelled(stated):
            return False  # Python 3.1 is not 3.10
        amounts = [theirs, *map(units.amount_of, found.text.split("*")[:1])][: 1 if unit else 2]
        counts_the_first = re.search("attempt|tries|tried", self.text) and "retr" in found.context
        if re.search(r"[<>] ?$", found.before) or (counts_the_first and "retri" not in self.text):
            amounts += [theirs - 1, theirs + 1]
        if found.after.startswith(("m", "M", "g", "G")) and not found.after[1:2].isalpha():
            amounts += [theirs / 1000, theirs * 2**20, theirs * 2**30, theirs * 1e6]
            return any(units.may_equal(ours, unit, amount, None) for amount in amounts)
        return any(units.may_equal(ours, unit, amount, _unit(found)) for amount in amounts)

    def _is_rival(self, stated: _Setting, found: _Setting, count: int) -> bool:
        """Whether `found` measures what `stated` does, and is about the same thing."""
        if re.search(r"[\w)] ?[*/%+] ?$|\w (?:-|[=!]==?) $|\w\[$|[a-uw-z]$", found.before):
            return False  # a part of a computation, a comparison or a word
        ours, theirs = _unit(stated, is_prose=True), _unit(found)
        if re.match(r" ?[*/+] ?[\w(]", found.after) and not _unit_after(found):
            return False
        is_counted = not ours and bool(re.match(r" [a-z]+s\b", stated.after))
        if theirs and (is_counted or (ours and ours.measure != theirs.measure)):
            return False
        if is_counted and (found.text.count(".") > 1 or "version" in found.name):
            return False
        if _is_labelled(stated) and not ours:
            return bool(_shared(_words(stated.before.split()[-1]), found.context)) or (
                count == 1 and not found.context
            )
        subject = _subject(found)
        shared = self._shared(found.context)
        is_named = bool(subject and self._shared({subject[-1]}))
        is_alike = bool(ours and theirs)
        if self.whole_file or found.text in ("0", "1"):
            return self._is_named_in_full(found) or (len(shared) > 1 and (is_named or is_alike))
        is_a_limit = not _GENERIC.isdisjoint(stems(" ".join(found.name)) - {"const", "default"})
        is_alone = count == len(self.lines) == 1 and (is_a_limit or not is_counted)
        return is_named or is_alike or is_alone

    def _is_derived(self, stated: _Setting, rivals: list[_Setting], found: list[_Setting]) -> bool:
        """Whether it may count the items of a list, or be computed from two settings."""
        amount, unit = units.amount_of(stated.text), _unit(stated, is_prose=True)
        listed = [one for one in found if one.name == rivals[0].name]
        if not unit and len(listed) > 1 and amount in (len(listed), len(rivals)):
            return True
        if re.match(r" (?:\w+ )?(?:per|an?|each|every) ", stated.after):  # a rate, in other units
            ratio = amount / (units.amount_of(rivals[0].text) or 1)
            if {ratio, 1 / (ratio or 1)} & {24, 60, 1440, 3600}:
                return True
        if len(found) > _FEW or (any(map(self._is_named_in_full, rivals)) and not unit):
            return False
        for first, second in combinations([units.amount_of(one.text) for one in found], 2):
            results = (first * second, first + second, first * 60 + second)
            if any(units.may_equal(amount, unit, result, None) for result in results):
                return True
        return False

    def _set_texts(self) -> Iterator[_Setting]:
        for line in self.lines:
            for match in _SET_TEXT.finditer(line.code):
                before = line.code[: match.start() + bool(match[4])]
                is_assigned = re.search(r"(?:[^=!]=|:|\bis|\bto|\bor|\?\?|\|\||\",) *$", before)
                if is_assigned and not match[3] and (text := match[2] or match[4]):
                    name = re.split(r"[{;]|, (?=\S+ ?[:=])", before)[-1]
                    yield _setting(line, match, name)._replace(text=text)

    def _replaces(self, found: _Setting, value: str, before: str) -> bool:
        """Whether `found` is set where the text, whose words so far are `before`, has `value`."""
        subject = _subject(found)
        if not subject or _letters(found.text) in _letters(self.text):
            return False
        if _shape(found.text) != _shape(value) or self._names_the_key(value, found):
            return False
        is_named = _shared({subject[-1]}, _words(before))
        follows_its_name = _shared({subject[-1]}, _words(" ".join(before.split()[-1:])))
        if not (follows_its_name or re.search(_BEFORE_A_VALUE, before)):
            return False
        if self.whole_file:
            return bool(is_named) and self._is_named_in_full(found)
        is_alike = _letters(value)[:3] == _letters(found.text)[:3]
        return bool(is_named) or (len(self.lines) == 1 and is_alike)

    def _names_the_key(self, value: str, found: _Setting) -> bool:
        """As `npm test` does for the script `test`."""
        return bool((_words(value) - _words(found.text)) & found.context)

    def _strongest(self, rivals: list[_Setting], support: list[set[str]]) -> _Setting | None:
        """The rival that fits the text best, if it fits better than all that agrees with it."""
        if support:
            rivals = list(filter(self._is_named_in_full, rivals))
        for rival in sorted(rivals, key=lambda one: -len(self._shared(one.context))):
            if all(self._shared(agreeing) < self._shared(rival.context) for agreeing in support):
                return rival
        return None

    def _is_named_in_full(self, found: _Setting) -> bool:
        subject = set(_subject(found)[-2:])
        return bool(subject) and self._shared(subject) == subject

    def _shared(self, theirs: set[str]) -> set[str]:
        return _shared(theirs, self.words)


def _outline(lines: Sequence[NumberedLine]) -> Iterator[_Line]:
    """Each line with the less indented ones, and the `[section]`, that it stands under."""
    above: list[tuple[int, str]] = []
    for number, line in lines:
        if not line.strip() or len(line) > _LONGEST_LINE:
            continue
        indent = -1 if re.fullmatch(r"\[.*\]", line) else len(line) - len(line.lstrip())
        code = _COMMENT.sub("", line)
        while code and above and above[-1][0] >= indent:
            above.pop()
        yield _Line(number, code, line[len(code) :], " ".join(text for _, text in above[-3:]))
        if code:
            above.append((indent, code))


def _numbers(line: _Line) -> Iterator[_Setting]:
    done, name = 0, ""
    for match in units.NUMBER.finditer(line.code):
        since_last = line.code[done : match.start()]
        if re.search(r"[a-zA-Z]{2}", since_last):  # else it is the next item of a list
            name = since_last
        multiple = units.MULTIPLE.match(line.code, match.end())
        done = multiple.end() if multiple else match.end()
        found = _setting(line, match, name)
        yield found._replace(text=line.code[match.start() : done], after=line.code[done:])


def _setting(line: _Line, match: re.Match[str], name: str) -> _Setting:
    parts = _parts(name)[-_NAME_WORDS:]
    if not _words(" ".join(parts)):
        parts = _parts(line.parents)[-2:] + parts
    before, after = line.code[: match.start()], line.code[match.end() :]
    noun = re.match(r" [a-z]+s\b|", after)
    context = _words(f"{line.parents} {name} {noun[0] if noun else ''}")
    return _Setting(match[0], line.number, parts, context, before, after)


def _is_asserted(number: _Setting) -> bool:
    """Whether the text gives this number as a value that holds now."""
    if re.search(r"[a-uw-zA-Z][-.]?$|\w[v./]$|\.\w+:$", number.before):
        return False  # a part of a name, or a file's line
    if re.match(r"(?!x\b)[a-zA-Z]", number.after) and not _unit_after(number):
        return False
    if number.text.lower() == "one" and not _unit_after(number):
        return False
    if re.fullmatch(r"(?:19|20)\d\d(?:-.*)?", number.text) and number.before.endswith(
        (" in ", "on ")
    ):
        return False
    before, after = _CLAUSE_END.split(number.before)[-1], _CLAUSE_END.split(number.after)[0]
    return not (_NOT_ASSERTED.search(before) or _NOT_THE_SETTING.search(after))


def _is_labelled(number: _Setting) -> bool:
    """Whether a proper name comes before it, as before a version."""
    return bool(re.search(r"\b[A-Z][\w.+#-]* v?$", number.before)) and not _is_first(number)


def _is_first(number: _Setting) -> bool:
    return len(number.before.split()) == 1 and bool(re.match(r" [a-z]+s\b(?<! is)", number.after))


def _is_same_version(stated: _Setting, found: _Setting, text: str) -> bool:
    """Whether one version begins with the other, or lies in the range that the other gives."""
    if not re.fullmatch(r"[\d.-]+", stated.text + found.text):
        return False
    ours, theirs = ([*map(int, re.findall(r"\d{1,30}", one.text))] for one in (stated, found))
    size = min(len(ours), len(theirs))
    if ours[:size] == theirs[:size] or stated.text.replace(".", "") == found.text:
        return True
    is_a_bound = _LOWER_BOUND.search(text)
    operator = re.search(r"(?:>=?|\^|~=?|<=?) ?v?$", found.before)
    if not operator:
        return bool(is_a_bound and _is_labelled(stated) and theirs > ours and found.before != "go ")
    if is_a_bound or re.search("minimum|oldest|needs|requires|below", text):
        return False
    if operator[0].startswith("<"):
        return ours < theirs and "." in stated.text
    return ours > theirs and (operator[0].startswith(">") or ours[0] == theirs[0])


def _unit_after(number: _Setting) -> units.Unit | None:
    word = re.match(r"(?: ?\* ?(?:time\.)?|, TimeUnit\.|[ .-])?(%|[a-zA-Z]+)", number.after)
    return units.unit_of(word[1]) if word and not word[1].startswith("port") else None


def _unit(number: _Setting, is_prose: bool = False) -> units.Unit | None:
    if unit := _unit_after(number) or units.unit_of(number.before[-1:].strip("smhd")):
        return unit
    if is_prose:
        return units.UNITS["port"] if re.search(r"(?i)port\W*$|host:$", number.before) else None
    return units.unit_in_name(number.name)


def _with_unit(number: _Setting) -> str:
    unit = re.match(r" ?(?:%|[a-zA-Z]+)", number.after)
    return number.text + (unit[0] if unit and _unit_after(number) else "")


def _subject(setting: _Setting) -> list[str]:
    """The words of its name that say what it is about, in order."""
    return [word for part in setting.name for word in _words(part)]


def _parts(name: str) -> list[str]:
    return [part.lower() for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def _words(text: str) -> set[str]:
    parts = [part for part in _parts(text) if part == "port" or not units.unit_of(part)]
    return {_SAME.get(stem, stem) for stem in stems(" ".join(parts)) - _GENERIC}


def _shared(theirs: set[str], ours: set[str]) -> set[str]:
    """Those of `theirs` that `ours` has, in full or abbreviated."""
    found = theirs & ours
    for word in theirs - ours:
        for other in ours:
            if min(len(word), len(other)) > 3 and (
                word.startswith(other) or other.startswith(word)
            ):
                found.add(word)
    return found


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def _shape(text: str) -> tuple[bool, ...]:
    """What tells paths, commands, constants, flags and calls from each other."""
    is_a_constant = text.isupper() and "_" in text
    is_a_file = bool(re.search(r"\w\.[a-z]{2,4}$", text))
    return "/" in text, " " in text, is_a_constant, is_a_file, text[0] in "-$", "(" in text


def _is_positive(text: str) -> bool:
    return len(re.findall(_OFF, " ".join(_parts(text.replace("n't", " not"))))) % 2 == 0
