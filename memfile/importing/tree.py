"""A markdown file as a tree: each piece of text under whatever introduces it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from memfile.document import Document, Entry
from memfile.importing import prose

NodeKind = Literal["heading", "item", "step", "paragraph", "row", "commands", "code", "comment"]

_BULLET = re.compile(r"\s*(?:(?:[-*+•]|(\d{1,9})[.)])(?:\s+|$))+")
_BOLD_LINE = re.compile(r"\*\*[^*]{1,80}\*\*")
# A paragraph that means nothing without the one before it.
_SEQUEL = re.compile(r"(?:why|how to apply|reason|rationale|example|for example)\b[:,]", re.I)


@dataclass(eq=False)
class Node:
    kind: NodeKind
    text: str
    lines: range
    level: int = 0  # a heading's rank, or how many lists a block is in
    table: range = range(0)  # for a row, the lines of its table's header
    title: str = ""  # for a heading, as it was written
    children: list["Node"] = field(default_factory=list)

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


def read_tree(document: Document) -> Node:
    root = Node("heading", "", range(0))
    headings: dict[Entry | None, Node] = {None: root}
    ancestors = [root]
    for entry, node in _nodes(document):
        del ancestors[_end_of_run(ancestors, headings[entry.parent]) :]
        while ancestors[-1].kind != "heading" and not _holds(ancestors[-1], node):
            ancestors.pop()
        siblings = ancestors[-1].children
        if siblings and _continues(siblings[-1], node):
            siblings[-1].text += " " + node.text
            siblings[-1].lines = range(siblings[-1].lines.start, node.lines.stop)
            node = siblings[-1]
        else:
            siblings.append(node)
        if node.kind == "heading":
            headings[entry] = node
        ancestors.append(node)
    return root


def _end_of_run(ancestors: list[Node], heading: Node) -> int:
    """Where the headings that have ended since `heading` begin."""
    below = range(ancestors.index(heading) + 1, len(ancestors))
    return next((at for at in below if ancestors[at].kind == "heading"), len(ancestors))


def _holds(parent: Node, node: Node) -> bool:
    """Whether a block introduces the next. Which heading an entry is under, the entry says."""
    if node.kind == "heading":
        return False
    if node.kind in ("commands", "code") and not parent.children:
        return parent.kind == "paragraph" or _takes_code(parent, node)
    is_listed = node.kind in ("item", "step")
    if parent.kind in ("item", "step"):
        return node.level >= parent.level + is_listed
    # "Before a release:" introduces the list, table or code below it.
    if parent.kind != "paragraph" or not parent.text.endswith(prose.COLONS):
        return False
    if node.level < parent.level + is_listed:
        return False
    if parent.children:
        return node.kind != "paragraph" and node.kind == parent.children[-1].kind
    return not (node.kind == "paragraph" and node.text.endswith(prose.COLONS))


def _takes_code(parent: Node, code: Node) -> bool:
    is_inside = code.level >= parent.level
    return parent.kind in ("item", "step") and (is_inside or parent.text.endswith(prose.COLONS))


def _continues(previous: Node, node: Node) -> bool:
    is_prose = previous.kind == node.kind == "paragraph"
    return is_prose and not previous.children and bool(_SEQUEL.match(node.text))


def _nodes(document: Document) -> Iterator[tuple[Entry, Node]]:
    for _, run in groupby(enumerate(document.entries), key=_table_or_entry):
        entries = [entry for _, entry in run]
        if entries[0].kind == "row":
            yield from _rows(entries)
        elif node := _node(entries[0], document.lines_of(entries[0])):
            yield entries[0], node


def _table_or_entry(numbered: tuple[int, Entry]) -> tuple[str, int]:
    """Equal for the rows of one table, which are on lines that follow each other."""
    at, entry = numbered
    return ("table", entry.end - at) if entry.kind == "row" else ("entry", at)


def _node(entry: Entry, lines: list[str]) -> Node | None:
    numbers = range(entry.line, entry.end + 1)
    if entry.kind == "heading" or entry.title:
        return Node("heading", prose.title(entry.title), numbers, entry.level, title=entry.title)
    if entry.kind in ("tag", "markup"):
        return None
    if entry.kind == "fence":
        commands = prose.commands(lines)
        text = commands or " ".join(lines[1:3]).strip()
        return Node("commands" if commands else "code", text, numbers, entry.depth)
    if entry.kind == "quote":
        lines = [line.lstrip("> \t") for line in lines]
    return _text(lines, numbers, entry)


def _text(lines: list[str], numbers: range, entry: Entry) -> Node:
    kind: NodeKind = "paragraph"
    if entry.kind == "item" and (bullet := _BULLET.match(lines[0])):
        kind = "step" if bullet[1] else "item"
        lines = [lines[0][bullet.end() :], *lines[1:]]
    text = prose.one_line([line.lstrip().removeprefix("> ") for line in lines])
    if not text and "<!--" in lines[0]:
        return Node("comment", " ".join(lines).strip(), numbers, entry.depth)
    is_title = _BOLD_LINE.fullmatch(" ".join(lines).strip()) and text[-1:].isalnum()
    if kind == "paragraph" and is_title and text.count(" ") < 4:
        text += ":"
    return Node(kind, text, numbers, entry.depth)


def _rows(table: list[Entry]) -> Iterator[tuple[Entry, Node]]:
    first = table[0]
    has_header = len(table) > 1 and first.end > first.line
    names = prose.cells(first.text.partition("\n")[0]) if has_header else []
    header = range(first.line, first.end + 1) if has_header else range(0)
    for row in table[1:] if has_header else table:
        labels = iter(names)
        pairs = [(next(labels, ""), cell) for cell in prose.cells(row.text)]
        text = "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)
        yield row, Node("row", text, range(row.line, row.end + 1), row.depth, header)
