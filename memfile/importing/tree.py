"""A markdown file as a tree: each piece of text under whatever introduces it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from memfile.document import Document
from memfile.document.blocks import Block
from memfile.importing import prose

Kind = Literal["heading", "item", "step", "paragraph", "row", "commands", "code", "comment"]

_BULLET = re.compile(r"\s*(?:(?:[-*+•]|(\d{1,9})[.)])(?:\s+|$))+")
_TABLE_RULE = re.compile(r"[\s|:-]*-[\s|:-]*")
_BOLD_LINE = re.compile(r"\*\*[^*]{1,80}\*\*")
# A paragraph that means nothing without the one before it.
_SEQUEL = re.compile(r"(?:why|how to apply|reason|rationale|example|for example)\b[:,]", re.I)


@dataclass(eq=False)
class Node:
    kind: Kind
    text: str
    lines: range
    level: int = 0  # a heading's rank, or how many lists a block is in
    children: list["Node"] = field(default_factory=list)

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


def read_tree(document: Document) -> Node:
    root = Node("heading", "", range(0))
    ancestors = [root]
    for node in _nodes(document):
        while not _holds(ancestors[-1], node):
            ancestors.pop()
        siblings = ancestors[-1].children
        if siblings and _continues(siblings[-1], node):
            siblings[-1].text += " " + node.text
            siblings[-1].lines = range(siblings[-1].lines.start, node.lines.stop)
            node = siblings[-1]
        else:
            siblings.append(node)
        ancestors.append(node)
    return root


def _holds(parent: Node, node: Node) -> bool:
    if parent.kind == "heading":
        return node.kind != "heading" or node.level > parent.level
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


def _nodes(document: Document) -> Iterator[Node]:
    for block in _with_whole_quotes(document.blocks):
        numbers = range(block.line, block.end + 1)
        lines = [document.line(number) for number in numbers]
        if block.kind == "heading":
            yield _heading(lines, numbers)
        elif block.kind == "fence":
            commands = prose.commands(lines)
            text = commands or " ".join(lines[1:3]).strip()
            yield Node("commands" if commands else "code", text, numbers, block.depth)
        elif block.kind == "quote":
            yield from _prose([line.lstrip("> \t") for line in lines], block)
        elif block.kind != "break":
            yield from _prose(lines, block)


def _with_whole_quotes(blocks: list[Block]) -> list[Block]:
    joined: list[Block] = []
    for block in blocks:
        if joined and joined[-1].kind == block.kind == "quote" and joined[-1].end + 1 == block.line:
            joined[-1] = joined[-1]._replace(end=block.end)
        else:
            joined.append(block)
    return joined


def _heading(lines: list[str], numbers: range) -> Node:
    if hashes := re.match(r"\s*(#+)", lines[0]):
        return Node("heading", prose.title(lines[0].strip().strip("#")), numbers, len(hashes[1]))
    return Node("heading", prose.title(" ".join(lines[:-1])), numbers, 1 if "=" in lines[-1] else 2)


def _prose(lines: list[str], block: Block) -> Iterator[Node]:
    """A list item or a paragraph, and any table that markdown takes for more of its text."""
    first = block.line
    for is_table, group in groupby(lines, key=lambda line: line.lstrip().startswith("|")):
        run = list(group)
        numbers = range(first, first + len(run))
        if is_table:
            yield from _rows(run, numbers, block.depth)
        else:
            yield _text(run, numbers, block)
        first = numbers.stop


def _text(lines: list[str], numbers: range, block: Block) -> Node:
    kind: Kind = "paragraph"
    if block.kind == "item" and (bullet := _BULLET.match(lines[0])):
        kind, lines = "step" if bullet[1] else "item", [lines[0][bullet.end() :], *lines[1:]]
    text = prose.one_line([line.lstrip().removeprefix("> ") for line in lines])
    if not text and "<!--" in lines[0]:
        return Node("comment", " ".join(lines).strip(), numbers, block.depth)
    is_title = _BOLD_LINE.fullmatch(" ".join(lines).strip()) and text[-1:].isalnum()
    if kind == "paragraph" and is_title and text.count(" ") < 4:
        text += ":"
    return Node(kind, text, numbers, block.depth)


def _rows(lines: list[str], numbers: range, depth: int) -> Iterator[Node]:
    has_header = len(lines) > 2 and _TABLE_RULE.fullmatch(lines[1])
    names = prose.cells(lines[0]) if has_header else []
    for number, line in list(zip(numbers, lines, strict=True))[2 if has_header else 0 :]:
        labels = iter(names)
        pairs = [(next(labels, ""), cell) for cell in prose.cells(line)]
        text = "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)
        yield Node("row", text, range(number, number + 1), depth)
