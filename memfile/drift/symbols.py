"""Where a file defines a name: a function, class, constant, heading, key or target."""

import ast
import re
import warnings
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from urllib.parse import unquote

from memfile.drift.syntax import JSON, PYTHON
from memfile.drift.tokenized_file import CLOSERS, OPENERS, Row, Text, is_section

_KEYWORDS = (
    "def|defp|defmodule|class|function|func|fun|fn|sub|struct|enum|union|interface|type|trait|impl"
    "|module|mod|namespace|object|record|const|let|var|val|define|message|service|rpc|model|table"
    "|view|exists|env|arg|variable|output|resource|task|alias"
)
_NOT_TYPES = r"(?!(?:return|await|new|throw|else|if|while|for|case|yield|go|defer)\b)"
_TYPES = rf"^\s*+(?:- )?(?:{_NOT_TYPES}[\w<>\[\]*&,.?@]++\s++){{0,8}}?[*&$@]?(?:\w+(?:::|\.))?"
_LONGEST_LINE = 1000
_MOST = 50  # definitions of one name


def definitions(text: Text, symbol: str) -> list[range]:
    """The stretches that define `symbol`: several for overloads, none if it is not defined."""
    if text.syntax.kind == "prose" and (sections := _sections(text, symbol)):
        return sections
    name = symbol.removesuffix("()").replace("::", ".").replace("#", ".")
    if text.syntax is PYTHON and (lines := _python_names(text)) is not None:
        fitting = [full for full in lines if f".{full}".endswith(f".{name}")]
        nearest = min(fitting, key=lambda full: full.count("."), default="")
        return [text.span(*extent) for extent in lines.get(nearest, ())]
    return _nested(text, name, range(len(text.tokens)), depth=8)


def mentions(text: Text, symbol: str) -> list[range]:
    """The lines that name `symbol`, for a definition in a form that is not recognised."""
    if text.syntax is PYTHON and _python_names(text) is not None:
        return []
    word = re.compile(rf"(?<![\w-]){re.escape(symbol)}(?![\w-])")
    return [row.span for row in text.rows if word.search(text.code[row.number - 1])]


@lru_cache(maxsize=8)
def _python_names(text: Text) -> dict[str, list[tuple[int, int]]] | None:
    """The lines of each dotted name; None if this Python cannot parse the file."""
    found: dict[str, list[tuple[int, int]]] = {}
    try:
        with warnings.catch_warnings(action="ignore"):
            for name, first, last in _walk(ast.parse(text.content), ""):
                found.setdefault(name, []).append((first, last))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return found


def _walk(parent: ast.AST, scope: str) -> Iterator[tuple[str, int, int]]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            first = min(part.lineno for part in (node, *node.decorator_list))
            yield scope + node.name, first, node.end_lineno or first
            yield from _walk(node, f"{scope}{node.name}.")
        elif isinstance(node, ast.Dict):
            for key, value in zip(node.keys, node.values, strict=True):
                if isinstance(key, ast.Constant) and isinstance(key.value, str):
                    yield scope + key.value, key.lineno, value.end_lineno or key.lineno
                    yield from _walk(ast.Expr(value), f"{scope}{key.value}.")
        elif isinstance(node, ast.stmt) and (names := list(_assigned(node, scope))):
            yield from ((name, node.lineno, node.end_lineno or node.lineno) for name in names)
            yield from _walk(node, f"{names[0]}.")
        else:
            yield from _walk(node, scope)


def _assigned(statement: ast.stmt, scope: str) -> Iterator[str]:
    if hasattr(statement, "body") or isinstance(statement, ast.Match):
        return
    for child in ast.iter_child_nodes(statement):
        for target in child.elts if isinstance(child, ast.Tuple) else [child]:
            if isinstance(target, ast.Name) and isinstance(target.ctx, ast.Store):
                yield scope + target.id
            elif isinstance(target, ast.Attribute) and isinstance(target.ctx, ast.Store):
                yield scope.removesuffix("__init__.") + target.attr


def _sections(text: Text, symbol: str) -> list[range]:
    headings, wanted = list(_headings(text.code)), _slug(unquote(symbol))
    for at, (number, level, title) in enumerate(headings):
        anchor = re.search(r"\{#([\w-]+)\}", title)
        if wanted in (_slug(title), anchor and _slug(anchor[1])):
            ends = (line - 1 for line, other, _ in headings[at + 1 :] if other <= level)
            return [text.span(number, next(ends, len(text.code)))]
    return []


def _headings(lines: list[str]) -> Iterator[tuple[int, int, str]]:
    fence, underlines = "", ["=", "-"]
    for number, line in enumerate(lines, start=1):
        if mark := re.match(r"\s*+(`{3,}|~{3,}(?=\w))", line):
            fence = "" if fence and mark[1].startswith(fence) else fence or mark[1]
        elif fence:
            fence = "" if line.strip().startswith(fence) else fence
        elif marked := re.match(r" {0,3}(#{1,6}|={1,6})\s(.*)", line):
            yield number, len(marked[1]), marked[2]
        elif number > 1 and lines[number - 2].strip() and re.fullmatch(r"([-=~^])\1\1+\s*", line):
            underlines += [] if line[0] in underlines else [line[0]]
            yield number - 1, underlines.index(line[0]) + 1, lines[number - 2]


def _slug(title: str) -> str:
    return re.sub(r"\]\([^()]*+\)|\{#[\w-]++\}|[\W_]", "", title).casefold()


def _nested(text: Text, name: str, scope: range, depth: int) -> list[range]:
    """A dotted name is a key in itself, or a name inside the definition of another."""
    find = _json_keys if text.syntax is JSON else _blocks
    if found := find(text, name, scope):
        return found
    for dot in re.finditer(r"\.", name) if depth else ():
        outer, inner = name[: dot.start()], name[dot.end() :]
        for block in find(text, outer, scope):
            found += _nested(text, inner, block[1:], depth - 1)
        if found:
            break
    return found


def _json_keys(text: Text, name: str, scope: range) -> list[range]:
    tokens, depth, keys = text.tokens, 0, []
    for at in scope[:-2]:
        depth += (tokens[at] in OPENERS) - (tokens[at] in CLOSERS)
        if tokens[at + 1] == ":" and tokens[at].strip('"') == name:
            keys.append((depth, at))
    if not keys:
        return []
    start, depth = min(keys)[1], 0
    for at in range(start + 2, scope.stop):
        depth += (tokens[at] in OPENERS) - (tokens[at] in CLOSERS)
        if depth <= 0 and tokens[at] != "-":
            break
    return [range(start, at + 1)]


def _blocks(text: Text, name: str, scope: range) -> list[range]:
    """The outermost definitions of `name` in `scope`, by the shape of their first lines."""
    rows, last_word = text.rows, name.rpartition(".")[2]
    first, last = (
        bisect_left(rows, at, key=lambda r: r.span.start) for at in (scope.start, scope.stop)
    )
    lines = {at: text.code[rows[at].number - 1][:_LONGEST_LINE] for at in range(first, last)}
    lines = {at: line for at, line in lines.items() if last_word in line}
    for shape, needs_body in _shapes(name) if lines else ():
        starts = [at for at, line in lines.items() if re.search(shape, line)]
        starts.sort(key=lambda at: rows[at].indent)
        blocks = [(rows[at].indent, _extent(text, at)) for at in starts[:_MOST]]
        if blocks := [b for b in blocks if not needs_body or text.tokens[b[1][-1]] == "}"]:
            return [block for indent, block in blocks if indent == blocks[0][0]]
    return []


def _shapes(name: str) -> Iterator[tuple[str, bool]]:
    """Patterns for a definition's first line, surest first, and whether a body must follow."""
    word = rf"""["']?{re.escape(name)}(?![\w-])["']?"""
    yield rf"^\[+(?:[\w.-]*[.:])?{word}[\].]", False
    yield rf"\b(?i:{_KEYWORDS})\*?\s+(?:\([^()]*\)\s*|self\.|mut\s+|\"\w+\"\s+)?{word}", False
    if "." in name:  # a Go method, or a C++ one
        owner, member = map(re.escape, name.rsplit(".", 1))
        yield rf"^func \([^()]*\b{owner}\b[^()]*\) {member}\b|^\S.*\b{owner}::{member}\(", False
    yield rf"{_TYPES}{word}(?:\[\w*\])?\s*(?:[?+!]?=(?!=)|\??:)", False
    yield rf"{_TYPES}{word}\s*(?:<[^()]*>)?[({{]", True
    yield rf"^{word}\s[^=:]*:(?!=)|^\s+{word}\s*(?:,?\s*$|\s[\w*\[][^()]*$)", False


def _extent(text: Text, at: int) -> range:
    """A definition runs on while its brackets are open, or its lines are indented under it."""
    first = last = text.rows[at]
    depth = _depth(text, first)
    for row in islice(text.rows, at + 1, None):
        line = text.code[row.number - 1].strip()
        is_level = row.indent == first.indent and not is_section(line)
        is_item = line.startswith("- ") and text.tokens[first.span.start] != "-"
        continues = is_level and (line.startswith("{") or is_item or line == "end")
        is_open = depth > 0 and (text.syntax.kind == "code" or line[0] in CLOSERS)
        if not (is_open or row.indent > first.indent or continues):
            break
        last, depth = row, depth + _depth(text, row)
    return range(first.span.start, last.span.stop)


def _depth(text: Text, row: Row) -> int:
    return sum((token in OPENERS) - (token in CLOSERS) for token in text[row.span])
