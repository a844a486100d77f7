"""One version of a cited file as tokens, and how one with no grammar is read."""

import posixpath
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import chain, groupby
from typing import NamedTuple
from urllib.parse import unquote

from memfile.detect.safety.secrets import MARKER
from memfile.display import mask, shorten
from memfile.document.blocks import TooDeepError, find_blocks, heading_of
from memfile.system.disk import MAX_BYTES, encoding_of

# What a token stands under, outermost first: definitions, keys, conditions, loops or headings.
Nesting = tuple[str, ...]

# A value under a secret's name that goes on below: as a block, in pieces, or after `value:`.
_CONTINUED_SECRET = r"""(?imx)
    ((?:pass(?:word|wd|phrase)|secret|token|(?:api|private|access)[_-]?key)["']?)
    ( [ ]*+[:=][ ]*+(?: [|>][-+]? \n([ ]++).*+ (?:\n\3.*+)*+
                      | (\"{3}|'{3}) (?s:.{1,4000}?) \4
                      | .{0,200}+ (?:\n[ \t+]*+ (?:["'][^\s"']++["']|[\w+/=-]{8,}+) [ +\\;)]*+$)++ )
    | \n[ ]*+value:.*+ )"""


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
        self.code = " ".join(self.tokens)

    @cached_property
    def words(self) -> set[str]:
        return set(re.findall(r"[^\W_]+", self.code.lower()))

    @property
    def first_string(self) -> str:
        """That of a call. In a series of `add_flag("name", ...)`, it tells the rows apart."""
        return self.code.partition('( "')[2].partition('"')[0]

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
        content = re.sub(_CONTINUED_SECRET, _hide_value, self.content.removesuffix("\n"))
        if "PRIVATE KEY-----" in content:
            content = re.sub(r"(?m)[A-Za-z0-9+/=]{40,}|^[ \t]*[\w+/=]+[ \t]*$", MARKER, content)
        lines, masked = content.split("\n"), mask(content).split("\n")
        if len(masked) == len(lines):
            return masked
        harmless = set(masked)
        return [line if line in harmless else MARKER for line in lines]

    @cached_property
    def as_prose(self) -> "ParsedFile":
        """The same file, for evidence that is a comment."""
        return _read_sections(self.content, self.content, {})

    def unless_secret(self, part: str) -> str:
        """A part of the file to show, which alone might not be known for a secret."""
        shown = "\n".join(self.masked_lines)
        for word in re.findall(r"\w+", part):
            if shown.count(word) < self.content.count(word):
                return MARKER
        return shorten(part)

    def has_lines(self, *numbers: int) -> bool:
        return min(numbers) > 0 and max(numbers) <= len(self.lines)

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

    @property
    def shown(self) -> list[str]:
        """Its whole lines, with secrets masked."""
        return [self.file.masked_lines[row.number - 1].strip() for row in self.rows]

    def says_the_same(self, other: "Excerpt") -> bool:
        return self.tokens == other.tokens and self._scopes == other._scopes

    @property
    def _scopes(self) -> list[Nesting]:
        positions = chain.from_iterable(row.span for row in self.rows)
        return [self.file.scopes[at] for at in positions]


def holds_secret(data: bytes) -> bool:
    """Whether a file holds a secret, or cannot be searched for one."""
    content = decode(data)
    if content is None:
        return True
    file = ParsedFile(content)
    return bool(content) and file.masked_lines != file.lines


def _hide_value(found: re.Match[str]) -> str:
    return f"{found[1]} " + re.sub(".+", MARKER, found[2])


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


_HASH = r"(?<!\S)#.*"
_BLOCK = r"/\*(?s:.*?)(?:\*/|\Z)"
_MARKUP = r"<!--(?s:.*?)(?:-->|\Z)"
_SLASHED = """c cc cpp cs cxx dart go gradle groovy h hpp java js json json5 jsonc jsx kt kts less m
    mm mod php prisma proto rs scala scss sol swift ts tsx zig"""
_COMMENTS = {
    **dict.fromkeys(_SLASHED.split(), rf"(?<!:)//.*|{_BLOCK}"),
    "css": _BLOCK,
    **dict.fromkeys(("elm", "hs", "lua", "sql"), r"(?<!\S)--.*"),
    **dict.fromkeys(("cfg", "ini"), r"(?<!\S)[#;].*"),
    **dict.fromkeys("astro csproj htm html plist svelte svg vue xml".split(), _MARKUP),
}
_MARKDOWN = ("md", "mdx", "mdc", "markdown")
_PROSE = (*_MARKDOWN, "txt", "rst", "adoc", "readme", "license", "notice")

_STRING = r""""(?:[^"\\\n]|\\.)*+"|(?<!\w)'(?:[^'\\\n]|\\.)*+'"""
_WORD = r"[^\W_]++(?:[_-]++[^\W_]++|\.\d++|(?<=\d),\d{3}\b)*+"
_CODE_TOKEN = rf"{_STRING}|\w++(?:-\w++|\.\d++)*+|[!=<>]=+|[^\s,;\\]"
_PROSE_TOKEN = rf"{_WORD}|-(?=\d)|(?<=\S)\+|[<=%$€£]|>(?==|\d)"
_SECTION = re.compile(r"\[+([^\[\]]+)\]+\s*")
_LEVEL_WITH_THEIR_BLOCK = ("{", "}", ")", "]", "-", "end")
_MOST_NAMES = 6  # words at the start of a line, of which one is what it defines


@lru_cache(maxsize=256)
def read_plainly(path: str, content: str) -> ParsedFile:
    name = posixpath.basename(path).lower()
    ending = name.rpartition(".")[2]
    if ending in _MARKDOWN:
        uncommented = _without(_MARKUP, content, unless_in=r"`[^`\n]*+`")
        return _read_sections(content, uncommented, _markdown_headings(uncommented))
    if ending in _PROSE and not name.startswith(("requirements", "constraints", "cmakelists")):
        return _read_sections(content, content, _titles(content))
    return _read_code(content, _without(_COMMENTS.get(ending, _HASH), content, unless_in=_STRING))


def _without(comment: str, content: str, unless_in: str) -> str:
    def blank(found: re.Match[str]) -> str:
        return " " + "\n" * found[0].count("\n") if found["comment"] else found[0]

    return re.sub(rf"{unless_in}|(?P<comment>{comment})", blank, content)


def _read_code(content: str, code: str) -> ParsedFile:
    """A line stands under the nearest less indented one, and under a `[section]`."""
    file, outline = ParsedFile(content), _Outline()
    for number, line in enumerate(code.split("\n"), start=1):
        tokens = [re.sub(r"^'(.*)'$", r'"\1"', token) for token in re.findall(_CODE_TOKEN, line)]
        if not tokens:
            continue
        indent = len(line) - len(line.lstrip())
        if section := _SECTION.fullmatch(line):
            outline.open(file, -1, [section[1]], section[1])
        elif tokens[0] in _LEVEL_WITH_THEIR_BLOCK:
            outline.open(file, indent + 0.5, [], "")
        else:
            head = re.split(r"[=:({]", line, maxsplit=1)[0]
            names = re.findall(r"\w[\w.-]*", head)[:_MOST_NAMES]
            outline.open(file, indent, names, " ".join(tokens).strip("{: "))
        file.add(tokens, number, outline.scope[:-1])
    outline.close(file)
    return file


def _read_sections(content: str, text: str, headings: dict[int, tuple[int, str]]) -> ParsedFile:
    """`headings` has the level and title of each heading, by its line."""
    file, outline = ParsedFile(content), _Outline()
    for number, line in enumerate(text.split("\n"), start=1):
        if number in headings:
            level, title = headings[number]
            title, _, custom = title.partition("{#")
            names = [anchor(name) for name in (title, custom) if name]
            outline.open(file, level, names, title.strip(), dotted=False)
        file.add(re.findall(_PROSE_TOKEN, line), number, outline.scope)
    outline.close(file)
    return file


def _markdown_headings(text: str) -> dict[int, tuple[int, str]]:
    lines = text.split("\n")
    try:
        blocks = find_blocks(lines)
    except TooDeepError:
        return {}
    return {b.line: heading_of(b, lines) for b in blocks if b.kind == "heading"}


def _titles(text: str) -> dict[int, tuple[int, str]]:
    """The headings of reStructuredText, which are underlined, and of AsciiDoc."""
    lines = text.split("\n")
    levels: dict[str, int] = {}
    found = {}
    for number, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=True), start=1):
        if marked := re.match(r"(={1,6}) (.+)", line):
            found[number] = len(marked[1]), marked[2]
        elif line.strip() and re.fullmatch(r"([-=~^])\1\1+\s*", below):
            found[number] = levels.setdefault(below[0], len(levels)), line
    return found


class _Outline:
    """The blocks that are open at a line. A block becomes a definition when it closes."""

    def __init__(self) -> None:
        self._open: list[tuple[float, list[str], int]] = []  # depth, names, first token
        self.scope: Nesting = ()

    def open(
        self, file: ParsedFile, depth: float, names: list[str], label: str, dotted: bool = True
    ) -> None:
        self.close(file, depth)
        owner = next((outer[-1] for _, outer, _ in reversed(self._open) if outer), "")
        if owner and dotted:
            names = [f"{owner}.{name}" for name in names]
        self._open.append((depth, names, len(file.tokens)))
        self.scope += (label,)

    def close(self, file: ParsedFile, depth: float = -1) -> None:
        """Close the blocks at `depth` and deeper; by default, all."""
        while self._open and self._open[-1][0] >= depth:
            _, names, start = self._open.pop()
            file.definitions += [Definition(name, range(start, len(file.tokens))) for name in names]
            self.scope = self.scope[:-1]
