"""A block of memfile's lines, between two marks, in a file that is otherwise the user's."""

import re

from memfile.errors import MemfileError

HASH = "# {}"
HTML = "<!-- {} -->"

_MARK = r"(?m)^(?:#|<!--) memfile: (begin|end)\b.*\n"


def has_block(text: str) -> bool:
    return bool(re.search(_MARK, text))


def put(text: str, name: str, body: str, comment: str = HASH, at: int | None = None) -> str:
    """`text` with `body` as its block: where the block is now, or else `at` that offset or last."""
    block = f"{comment.format('memfile: begin')}\n{body}{comment.format('memfile: end')}\n"
    if span := _span(text, name):
        return text[: span[0]] + block + text[span[1] :]
    at = len(text) if at is None else at
    return text[:at] + ("\n" if at else "") + block + text[at:]


def drop(text: str, name: str) -> str:
    """`text` as it was before `put`."""
    span = _span(text, name)
    if not span:
        return text
    before = text[: span[0]]
    return (before[:-1] if before.endswith("\n\n") else before) + text[span[1] :]


def _span(text: str, name: str) -> tuple[int, int] | None:
    marks = list(re.finditer(_MARK, text))
    if marks and [mark[1] for mark in marks] != ["begin", "end"]:
        raise MemfileError(f"{name} needs one `memfile: begin` line and then one `memfile: end`.")
    return (marks[0].start(), marks[1].end()) if marks else None
