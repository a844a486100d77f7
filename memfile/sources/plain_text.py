"""Reading a cited file that has no grammar: by its words, comment marks and indentation."""

import posixpath
import re

from memfile.document.blocks import TooDeepError, find_blocks, heading_of
from memfile.sources.cited_file import Definition, Nesting, ParsedFile, anchor

_HASH = r"(?<!\S)#.*"
_BLOCK = r"/\*(?s:.*?)(?:\*/|\Z)"
_MARKUP = r"<!--(?s:.*?)(?:-->|\Z)"
_COMMENTS = {
    extension: pattern
    for extensions, pattern in {
        "c cc cpp cs cxx dart go gradle groovy h hpp java js json json5 jsonc jsx kt kts less m mm"
        " mod php prisma proto rs scala scss sol swift ts tsx zig": rf"(?<!:)//.*|{_BLOCK}",
        "css": _BLOCK,
        "elm hs lua sql": r"(?<!\S)--.*",
        "cfg ini": r"(?<!\S)[#;].*",
        "astro csproj htm html plist svelte svg vue xml": _MARKUP,
    }.items()
    for extension in extensions.split()
}
_MARKDOWN = ("md", "mdx", "mdc", "markdown")
_PROSE = (*_MARKDOWN, "txt", "rst", "adoc", "readme", "license", "notice")

_STRING = r""""(?:[^"\\\n]|\\.)*+"|(?<!\w)'(?:[^'\\\n]|\\.)*+'"""
_WORD = r"[^\W_]++(?:[_-]++[^\W_]++|\.\d++|(?<=\d),\d{3}\b)*+"
_CODE_TOKEN = re.compile(rf"{_STRING}|\w++(?:-\w++|\.\d++)*+|[!=<>]=+|[^\s,;\\]")
_PROSE_TOKEN = re.compile(rf"{_WORD}|-(?=\d)|(?<=\S)\+|[<=%$€£]|>(?==|\d)")
_SECTION = re.compile(r"\[+([^\[\]]+)\]+\s*")
_MOST_NAMES = 6  # words at the start of a line, of which one is what it defines


def read(path: str, content: str) -> ParsedFile:
    name = posixpath.basename(path).lower()
    ending = name.rpartition(".")[2]
    if ending in _MARKDOWN:
        uncommented = _without(_MARKUP, content, unless_in=r"`[^`\n]*+`")
        return _read_sections(content, uncommented, _markdown_headings(uncommented))
    if ending in _PROSE and not name.startswith(("requirements", "constraints", "cmakelists")):
        return _read_sections(content, content, _titles(content))
    return _read_code(content, _without(_COMMENTS.get(ending, _HASH), content, unless_in=_STRING))


def read_words(content: str) -> ParsedFile:
    """Any file as prose, for evidence that is a comment."""
    return _read_sections(content, content, {})


def _without(comment: str, content: str, unless_in: str) -> str:
    def blank(found: re.Match[str]) -> str:
        return " " + "\n" * found[0].count("\n") if found["comment"] else found[0]

    return re.sub(rf"{unless_in}|(?P<comment>{comment})", blank, content)


def _read_code(content: str, code: str) -> ParsedFile:
    """A line stands under the nearest less indented one, and under a `[section]`."""
    file, outline = ParsedFile(content), _Outline()
    for number, line in enumerate(code.split("\n"), start=1):
        tokens = [re.sub(r"^'(.*)'$", r'"\1"', token) for token in _CODE_TOKEN.findall(line)]
        if not tokens:
            continue
        indent = len(line) - len(line.lstrip())
        if section := _SECTION.fullmatch(line):
            outline.open(file, -1, [section[1]], section[1])
        elif tokens[0] in (
            "{",
            "}",
            ")",
            "]",
            "-",
            "end",
        ):  # part of the block that it is level with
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
        file.add(_PROSE_TOKEN.findall(line), number, outline.scope)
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
