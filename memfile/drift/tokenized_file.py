"""A cited file as tokens: what is left of it without comments and formatting."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from typing import NamedTuple

from memfile.drift.syntax import PROSE, PYTHON, STRING, Syntax
from memfile.system.disk import encoding_of

_WORD = r"\w++(?:\.\d++)*+"
_CODE = re.compile(rf"{STRING}|{_WORD}|\\\S|[^\s,;\\]")
_DATA = re.compile(rf"""{_WORD}|(?<=["'])[,;](?=["'])|[^\s,;"'\\]""")
_PROSE = re.compile(r"[^\W_]++(?:\.\d++)*+|-(?=\d)|[<>=%$€£+]")
_MARKS = re.compile(r"^[ \t]*+(?:>[ \t]*+)*+(?:\+ )?")
_BEFORE_WRAPPER = {*"=>:", "return", "import", "if", "elif", "while", "for", "in", "assert", "with"}
_OPERATORS = {*"+-*/%&|^<>=!?.([@", "and", "or", "not", "is", "if"}
OPENERS, CLOSERS = frozenset("([{"), frozenset(")]}")


def decode(data: bytes) -> str | None:
    """The text of a cited file, in whatever encoding; None if it is binary."""
    codec, bom = encoding_of(data)
    try:
        text = data[len(bom) :].decode(codec)
    except UnicodeDecodeError:
        text = data.decode("latin-1")
    return None if "\0" in text else text.replace("\r\n", "\n").replace("\r", "\n")


class Row(NamedTuple):
    """A line that has tokens. `owner` is the start of the line or section that it is under."""

    number: int
    span: range
    indent: int
    owner: tuple[str, ...]


class Text:
    """Stretches of it are ranges of `tokens`. Lines count from 1."""

    def __init__(self, content: str, syntax: Syntax) -> None:
        self.content = content
        self.has_key = "PRIVATE KEY-----" in content
        self.syntax = syntax
        self.lines = content.removesuffix("\n").split("\n") if content else []
        self.code = _without_comments(content, syntax).split("\n")
        tokens, numbers = [], []
        for number, line in enumerate(self.code, start=1):
            found = tokenize(line, syntax)
            tokens += found
            numbers += [number] * len(found)
        idle = _wrappers(tokens, numbers) if syntax.kind == "code" else set()
        self.tokens = [token for at, token in enumerate(tokens) if at not in idle]
        self.numbers = [number for at, number in enumerate(numbers) if at not in idle]

    @cached_property
    def words(self) -> "Text":
        """The same file read as prose, comments and all."""
        return self if self.syntax is PROSE else Text(self.content, PROSE)

    def __getitem__(self, span: range) -> list[str]:
        return self.tokens[span.start : span.stop]

    def span(self, first: int, last: int) -> range:
        return range(bisect_left(self.numbers, first), bisect_right(self.numbers, last))

    def lines_of(self, span: range) -> range:
        return range(self.numbers[span[0]], self.numbers[span[-1]] + 1) if span else range(0)

    @cached_property
    def rows(self) -> list[Row]:
        rows: list[Row] = []
        owners: list[tuple[int, tuple[str, ...]]] = [(-2, ())]
        for number in dict.fromkeys(self.numbers):
            line, span = self.code[number - 1], self.span(number, number)
            indent = -1 if is_section(line) else len(line) - len(line.lstrip())
            if self.syntax.kind == "prose" or self.tokens[span.start] in (*CLOSERS, "{"):
                rows.append(Row(number, span, indent, ()))
                continue
            while owners[-1][0] >= indent:
                owners.pop()
            rows.append(Row(number, span, indent, owners[-1][1]))
            owners.append((indent, self.head(span)))
        return rows

    @cached_property
    def rows_by_start(self) -> dict[tuple[tuple[str, ...], str], list[Row]]:
        """The rows by their owner and first token."""
        found: dict[tuple[tuple[str, ...], str], list[Row]] = {}
        for row in self.rows:
            found.setdefault((row.owner, self.tokens[row.span.start]), []).append(row)
        return found

    def head(self, span: range) -> tuple[str, ...]:
        """What a line is about: its tokens before any value or arguments."""
        tokens = self[span[:12]]
        stop = next((at for at, token in enumerate(tokens) if token in ("(", "{", "=", ":")), None)
        return tuple(tokens[:stop])


def is_section(line: str) -> bool:
    """Whether `line` is a `[section]` of a TOML or INI file."""
    return line.startswith("[") and line.rstrip().endswith("]")


def tokenize(line: str, syntax: Syntax) -> list[str]:
    if syntax.kind == "prose":
        return _PROSE.findall(_MARKS.sub("", line, count=1))
    if syntax.kind == "data":
        return _DATA.findall(line)
    tokens = _CODE.findall(line)
    if "0x" in line:
        tokens = [token.lower() if token.startswith("0x") else token for token in tokens]
    if "'" not in line and '\\"' not in line:
        return tokens
    return [_requote(token) if token[0] in "'\"" else token for token in tokens]


def _requote(string: str) -> str:
    return '"' + string[1:-1].replace("\\'", "'").replace('\\"', '"') + '"' * (len(string) > 1)


def _without_comments(content: str, syntax: Syntax) -> str:
    def blank(found: re.Match[str]) -> str:
        is_comment = found["comment"] or (syntax is PYTHON and _is_docstring(found))
        return " " + "\n" * found[0].count("\n") if is_comment else found[0]

    return re.sub(rf"\\.|{syntax.literal}|(?P<comment>{syntax.comment})", blank, content)


def _is_docstring(string: re.Match[str]) -> bool:
    if not string[0].startswith(('"""', "'''")):
        return False
    above = "\n" + string.string[max(string.start() - 300, 0) : string.start()]
    *lines, same_line = above.split("\n")
    code = [bare for line in lines if (bare := line.partition("#")[0].strip())]
    return same_line.strip() in ("", "r") and (not code or code[-1].endswith(":"))


def _wrappers(tokens: list[str], numbers: list[int]) -> set[int]:
    """The parentheses around a whole value, which formatters add to break a long line."""
    idle, opened = set(), []
    for at, token in enumerate(tokens):
        if token == "(":
            opened.append(at)
        elif token == ")" and opened:
            start, after = opened.pop(), at + 1
            is_last = after == len(tokens) or numbers[after] > numbers[at]
            if (
                start
                and tokens[start - 1] in _BEFORE_WRAPPER
                and (is_last or tokens[after] not in _OPERATORS)
            ):
                idle |= {start, at}
    return idle
