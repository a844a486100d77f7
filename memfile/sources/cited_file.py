"""One version of a cited file, without its comments and formatting."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import chain, groupby
from typing import NamedTuple
from urllib.parse import unquote

from memfile.detect.safety.secrets import MARKER
from memfile.display import mask
from memfile.system.disk import MAX_BYTES, encoding_of

# What a token stands under, outermost first: definitions, keys, conditions, loops or headings.
Nesting = tuple[str, ...]

# A value under a secret's name that goes on below: as a block, in pieces, or after `value:`.
_CONTINUED_SECRET = re.compile(
    r"""(?imx)
    ((?:pass(?:word|wd|phrase)|secret|token|(?:api|private|access)[_-]?key)["']?)
    ( [ ]*+[:=][ ]*+(?: [|>][-+]? \n([ ]++).*+ (?:\n\3.*+)*+
                      | (\"{3}|'{3}) (?s:.{1,4000}?) \4
                      | .{0,200}+ (?:\n[ \t+]*+ (?:["'][^\s"']++["']|[\w+/=-]{8,}+) [ +\\;)]*+$)++ )
    | \n[ ]*+value:.*+ )"""
)


class Definition(NamedTuple):
    """A function, class, constant, key or section. `name` is dotted: `Invoice.total`."""

    name: str
    span: range


class TokenRow:
    """The tokens of one line, or of the part of it that is evidence."""

    def __init__(self, file: "ParsedFile", span: range) -> None:
        self.span = span
        self.number = file.numbers[span.start]
        self.scope = file.scopes[span.start]
        self.tokens = tuple(file.tokens[span.start : span.stop])

    @cached_property
    def code(self) -> str:
        return " ".join(self.tokens)

    @cached_property
    def words(self) -> frozenset[str]:
        return words_of(self.code)

    @cached_property
    def head(self) -> str:
        """What it is about: the last word before any value or arguments."""
        start = re.split(r"[({=:<>]", self.code, maxsplit=1)[0]
        return start.strip('" ').rpartition(" ")[2]


class ParsedFile:
    """A reader fills it. A span is a range of `tokens`; lines count from 1."""

    def __init__(self, content: str) -> None:
        self.content = content
        self.lines = content.removesuffix("\n").split("\n") if content else []
        self.tokens: list[str] = []
        self.numbers: list[int] = []
        self.scopes: list[Nesting] = []
        self.definitions: list[Definition] = []
        self.is_parsed = False  # by a grammar, so that `definitions` is complete

    @cached_property
    def masked_lines(self) -> list[str]:
        """The lines to show. They are masked together, since a secret may span several."""
        content = _CONTINUED_SECRET.sub(_hide_value, self.content.removesuffix("\n"))
        if "PRIVATE KEY-----" in content:
            content = re.sub(r"(?m)[A-Za-z0-9+/=]{40,}|^[ \t]*[\w+/=]+[ \t]*$", MARKER, content)
        lines, masked = content.split("\n"), mask(content).split("\n")
        if len(masked) == len(lines):
            return masked
        harmless = set(masked)
        return [line if line in harmless else MARKER for line in lines]

    def add(self, tokens: list[str], number: int, scope: Nesting) -> None:
        self.tokens += tokens
        self.numbers += [number] * len(tokens)
        self.scopes += [scope] * len(tokens)

    def span(self, first: int, last: int) -> range:
        """The tokens of these lines."""
        return range(bisect_left(self.numbers, first), bisect_right(self.numbers, last))

    def excerpt(self, spans: Iterable[range]) -> "Excerpt":
        positions = sorted(set(chain.from_iterable(spans)))
        rows = []
        for _, group in groupby(positions, key=self.numbers.__getitem__):
            on_line = list(group)
            rows.append(TokenRow(self, range(on_line[0], on_line[-1] + 1)))
        return Excerpt(self, rows)

    @cached_property
    def whole(self) -> "Excerpt":
        return self.excerpt([range(len(self.tokens))])

    def find(self, symbol: str) -> "Excerpt":
        """The outermost definitions of `symbol`: several for overloads, none if it has none."""
        name = re.sub(r"::|#", ".", symbol.removesuffix("()"))
        fitting = [one for one in self.definitions if f".{one.name}".endswith(f".{name}")]
        if not fitting:
            fitting = [one for one in self.definitions if one.name == anchor(symbol)]
        depth = min((one.name.count(".") for one in fitting), default=0)
        return self.excerpt(one.span for one in fitting if one.name.count(".") == depth)

    def mentions(self, symbol: str) -> "Excerpt":
        """The lines that have `symbol` as a word."""
        word = re.compile(rf"(?<![\w-]){re.escape(symbol)}(?![\w-])")
        return Excerpt(self, [row for row in self.whole.rows if word.search(row.code)])

    def definitions_around(self, row: TokenRow) -> list[Definition]:
        """The definitions that hold the end of `row`, innermost first."""
        found = [one for one in self.definitions if row.span[-1] in one.span]
        return sorted(found, key=lambda one: len(one.span))


class Excerpt(NamedTuple):
    """Some rows of a file, in order."""

    file: ParsedFile
    rows: list[TokenRow]

    @property
    def tokens(self) -> list[str]:
        return list(chain.from_iterable(row.tokens for row in self.rows))

    @property
    def code(self) -> str:
        return " ".join(self.tokens)

    def says_the_same(self, other: "Excerpt") -> bool:
        return self.tokens == other.tokens and self._scopes == other._scopes

    @property
    def _scopes(self) -> list[Nesting]:
        scopes = []
        for row in self.rows:
            scopes += self.file.scopes[row.span.start : row.span.stop]
        return scopes


def holds_secret(data: bytes) -> bool:
    """Whether a file holds a secret, or cannot be searched for one."""
    content = decode(data)
    if content is None:
        return True
    file = ParsedFile(content)
    return bool(content) and file.masked_lines != file.lines


def _hide_value(found: re.Match[str]) -> str:
    return f"{found[1]} " + re.sub(".+", MARKER, found[2])


def words_of(code: str) -> frozenset[str]:
    """In lower case, with names taken apart."""
    return frozenset(map(str.lower, re.findall(r"[A-Z]?[^\W_A-Z]+|[A-Z]+(?![a-z])", code)))


def decode(data: bytes) -> str | None:
    """The text of a cited file; None if it is binary or too large."""
    codec, bom = encoding_of(data)
    text = data.removeprefix(bom).decode(codec, errors="backslashreplace")
    if len(data) > MAX_BYTES or "\0" in text:
        return None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def anchor(heading: str) -> str:
    """The name of a section: the same for `Build & test` and for `build--test`."""
    return "#" + re.sub(r"\]\([^()]*+\)|[\W_]", "", unquote(heading)).casefold()
