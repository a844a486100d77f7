"""Markdown's block structure, as a flat list with line numbers."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MAX_NESTING = 32

BlockKind = Literal["heading", "item", "paragraph", "quote", "fence", "html", "tag", "break"]

_LEAVES: dict[str, BlockKind] = {
    "heading_open": "heading",
    "paragraph_open": "paragraph",
    "blockquote_open": "quote",
    "fence": "fence",
    "html_block": "html",
    "hr": "break",
}
_PLAIN_ITEM = re.compile(r"- (?:[^\W\d_]|`[^`]|\*\*\w|\d+ )")
_PLAIN_HEADING = re.compile(r"#{1,6} ")
TAG = r"\s*<(?P<closes>/?)(?P<name>[^\W\d][\w.:-]*)(?:\s[^<>]*)?(?<!/)>\s*"
# These lay a page out. Any other tag names a block, as a heading does.
_HTML_TAGS = (
    "a center code dd details div dl figure h1 h2 h3 h4 h5 h6 li ol p picture pre script span "
    "style sub sup table tbody td th thead tr ul"
)


class Block(NamedTuple):
    """Lines `line` to `end`. An item is its first paragraph; `depth` counts the lists around."""

    kind: BlockKind
    line: int
    end: int
    depth: int = 0
    closed: bool = True


class TooDeepError(ValueError):
    """Lists, quotes or tags are nested past MAX_NESTING."""


def find_blocks(lines: list[str]) -> list[Block]:
    """The blocks in `lines`, which have no line endings."""
    if (blocks := plain_blocks(lines)) is not None:
        return blocks
    # Markdown takes everything from a tag to the next blank line for HTML; an agent does not.
    tags = _paired_tags(lines)
    blocks = markdown_blocks(["" if n in tags else line for n, line in enumerate(lines, start=1)])
    if not tags:
        return blocks
    in_code = {number for block in blocks for number in range(block.line, block.end + 1)}
    for opening, closing in tags.items():
        if opening not in in_code and closing not in in_code:
            blocks.append(Block("tag", opening, opening))
    return sorted(blocks, key=lambda block: block.line)


def _paired_tags(lines: list[str]) -> dict[int, int]:
    """For each line that only opens or closes an XML-style block, the line of the other end."""
    pairs: dict[int, int] = {}
    opened: dict[str, list[int]] = {}
    waiting_in_all = 0
    for number, line in enumerate(lines, start=1):
        tag = re.fullmatch(TAG, line) if line.lstrip().startswith("<") else None
        if not tag or tag["name"] in _HTML_TAGS.split():
            continue
        waiting = opened.setdefault(tag["name"], [])
        if tag["closes"] and waiting:
            opening = waiting.pop()
            pairs |= {opening: number, number: opening}
            waiting_in_all -= 1
        elif not tag["closes"] and (line.startswith("<") or waiting_in_all):
            waiting.append(number)  # an indented tag by itself is part of a list item
            waiting_in_all += 1
    return pairs


def heading_of(block: Block, lines: list[str]) -> tuple[int, str]:
    """A heading's level and title."""
    first = lines[block.line - 1].strip()
    if block.line == block.end:
        return len(first) - len(first.lstrip("#")), re.sub(r"\s#+$", "", first).lstrip("#").strip()
    *title, underline = (line.strip() for line in lines[block.line - 1 : block.end])
    return 1 if "=" in underline else 2, " ".join(title)


def plain_blocks(lines: list[str]) -> list[Block] | None:
    """What `markdown_blocks` gives, when every line can only be a block of its own; else None.

    Files that memfile wrote are like that, and loading markdown-it would be a third of
    their lint time.
    """
    blocks = []
    for number, line in enumerate(lines, start=1):
        if _PLAIN_ITEM.match(line):
            blocks.append(Block("item", number, number, 1))
        elif _PLAIN_HEADING.match(line):
            blocks.append(Block("heading", number, number))
        elif line.startswith("> ") and line[2:3].isalpha():
            blocks.append(Block("quote", number, number))
        elif line == "---":
            blocks.append(Block("break", number, number))
        elif line:
            return None
    return blocks


def markdown_blocks(lines: list[str]) -> list[Block]:
    tokens = _markdown().parse("\n".join(lines) + "\n")
    if any(token.level > 2 * MAX_NESTING for token in tokens):  # a list and its item are two
        raise TooDeepError
    return list(_flatten(tokens, lines))


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Without indented code and link definitions, an indented or bracketed entry stays in view.
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * MAX_NESTING + 4})
    return parser.disable(["code", "reference", "inline", "text_join"])


def _flatten(tokens: list["Token"], lines: list[str]) -> Iterator[Block]:
    depth, done, item_line = 0, 0, 0
    for token in tokens:
        if token.type.startswith("list_item"):
            depth += token.nesting
        if token.map is None or token.map[0] < done:
            continue
        line, end = token.map[0] + 1, token.map[1]
        if token.type == "list_item_open":
            item_line = line
        if token.type not in _LEAVES:
            continue
        kind = _LEAVES[token.type]
        while end > line and not lines[end - 1].strip():
            end -= 1
        done = end
        if line == item_line:
            yield Block("item", line, end, depth, _is_closed(token))
        elif kind == "quote":  # markdown lets an unmarked line continue a quote; a reader does not
            for number in range(line, end + 1):
                marked = lines[number - 1].lstrip().startswith(">")
                yield Block("quote" if marked else "paragraph", number, number, depth)
        else:
            yield Block(kind, line, end, depth, _is_closed(token))


def _is_closed(token: "Token") -> bool:
    if token.type == "fence" and token.map:
        return token.map[1] - token.map[0] == token.content.count("\n") + 2
    if token.type == "html_block":
        opening = token.content.lstrip()
        return "-->" in opening or not opening.startswith("<!--")
    return True
