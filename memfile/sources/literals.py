"""The numbers, strings and switches in some lines of code or prose, each with its name."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from memfile.detect.words import terms_of
from memfile.sources import units
from memfile.sources.units import Unit

NumberedLine = tuple[int, str]

_LONGEST_LINE = 1000
_NAME_WORDS = 4
# These words of a name do not say what it is about.
_GENERIC = frozenset(
    """default defaults max maximum min minimum limit size length len count num number total value
    const let var val export static final public private pub self this int float str string bool
    boolean usize env environ getenv process os time duration timedelta new true false enable rate
    enabled allow image arg return option options config""".split()
)
_SYNONYMS = {"attempt": "retr", "tri": "retr", "try": "retr", "listen": "port", "expos": "port"}
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|/\*|<!--)(?:\s|$).*")
# In quotes, or bare as in YAML and .env files, where it is neither a type nor a variable.
_STRING = re.compile(
    r"""(["'`])((?:(?!\1).)*+)\1(\s*:)?"""
    r"|(?:(?<=\w=)|(?<=: ))(?!(?:str|string|any|number|bool|boolean)$)([a-z/][\w./@:-]*+)\s*$"
)
_ASSIGNS = re.compile(r"""(?:[^=!]=|:|\b(?:is|to|or)|\?\?|\|\||",) *$""")
_SWITCH = re.compile(
    r"""(?i)[:=]\s*["']?((?:true|false|yes|no|on|off|(?:en|dis)abled)\b)(?![ -]\w)"""
)


class Line(NamedTuple):
    number: int
    code: str
    comment: str = ""
    parents: str = ""  # the less indented lines, and the `[section]`, that it stands under


class Literal:
    def __init__(self, line: Line, span: tuple[int, int], name: str) -> None:
        self.line = line
        self.text = line.code[span[0] : span[1]]
        self.before = line.code[: span[0]]
        self.after = line.code[span[1] :]
        self._lead = name

    @cached_property
    def name(self) -> list[str]:
        """The last words before it. For a bare `default:` or a list item, its parent's too."""
        parts = parts_of(self._lead)[-_NAME_WORDS:]
        return parts if words_of(" ".join(parts)) else parts_of(self.line.parents)[-2:] + parts

    @cached_property
    def subject(self) -> list[str]:
        """The words of its name that say what it is about, in order."""
        words = [word for part in self.name for word in words_of(part)]
        return [word for word in words if word != "version"] or words

    @cached_property
    def context(self) -> frozenset[str]:
        return words_of(self.line.parents) | words_of(f"{self._lead} {self.counted}")

    @cached_property
    def counted(self) -> str:
        """The plural noun after a number, as in "4 worker threads"."""
        noun = re.match(r"(?: [A-Za-z]+)?? [a-z]+[^\Wis]s\b| [a-z]+ies\b", self.after)
        return noun[0] if noun and not self.written_unit else ""

    @cached_property
    def amount(self) -> float:
        return units.amount_of(self.text)

    @cached_property
    def written_unit(self) -> Unit | None:
        """The unit that stands right beside a number."""
        word = units.UNIT_AFTER.match(self.after)
        currency = self.before[-1:].strip("smhdg")
        return (word and units.unit_of(word[1])) or units.unit_of(currency)

    @cached_property
    def unit(self) -> Unit:
        if self.text.count(".") > 1 or re.search(r"(?:\^|~|\bv)$", self.before):
            return Unit("version")
        return self.written_unit or units.unit_in_name(self.name)

    @property
    def with_unit(self) -> str:
        word = units.UNIT_AFTER.match(self.after)
        return self.text + word[0] if word and units.unit_of(word[1]) else self.text


def outline(lines: Iterable[NumberedLine]) -> Iterator[Line]:
    above: list[tuple[int, str]] = []
    for number, line in lines:
        if not line.strip() or len(line) > _LONGEST_LINE:
            continue
        indent = -1 if re.fullmatch(r"\[.*\]", line) else len(line) - len(line.lstrip())
        code = _COMMENT.sub("", line)
        while code and above and above[-1][0] >= indent:
            above.pop()
        yield Line(number, code, line[len(code) :], " ".join(text for _, text in above[-3:]))
        if code:
            above.append((indent, code))


def numbers(lines: Iterable[Line]) -> Iterator[Literal]:
    for line in lines:
        done, name = 0, ""
        for match in units.NUMBER.finditer(line.code):
            since_last = line.code[done : match.start()]
            if re.search(r"[a-zA-Z]{2}", since_last):  # else it is the next item of a list
                name = since_last
            done = match.end()
            yield Literal(line, match.span(), name)


def strings(lines: Iterable[Line]) -> Iterator[Literal]:
    """Those that are assigned to a name."""
    for line in lines:
        for match in _STRING.finditer(line.code):
            before = line.code[: match.start()]
            if (match[2] or match[4]) and not match[3] and _ASSIGNS.search(before):
                name = re.split(r"[{;]|, (?=\S+ ?[:=])", before)[-1]
                yield Literal(line, match.span(2 if match[2] else 4), name)


def switches(lines: Iterable[Line]) -> Iterator[Literal]:
    for line in lines:
        for match in _SWITCH.finditer(line.code):
            yield Literal(line, match.span(1), re.split("[,{(]", line.code[: match.start()])[-1])


def parts_of(name: str) -> list[str]:
    return [part.lower() for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


@lru_cache(maxsize=4096)
def words_of(text: str) -> frozenset[str]:
    """The stems of the words that may tell one setting from another."""
    found = set()
    for part in re.findall(r"\w+", re.sub(r"\btime[sd]? out", "timeout", " ".join(parts_of(text)))):
        if part.startswith(("listen", "localhost")):
            found.add("port")
        elif part not in _GENERIC and len(part) > 1 and not units.unit_of(part):
            found.update(_SYNONYMS.get(stem, stem) for stem in terms_of(part))
    return frozenset(found)
