"""What an entry says, apart from how it is laid out.

Wrapping, bullets, separators, emphasis, field order and date spelling are layout. Letter case
and punctuation are not: `save!` is another method than `save`.
"""

import re
from collections.abc import Hashable

from memfile.document.fields import squeeze
from memfile.document.model import Entry

_CODE_SPAN = r"(`+[^`]*`+)"
_ESCAPE = r"\\([*_#\[\]<>&~+.-])"
# Not `__init__.py`, nor the `**init**.py` that a formatter makes of it, nor `src/*.py and *.md`.
_EMPHASIS = (
    r"(?<![^\s(\[\"'])(\*{1,3}|_{1,3})(?![\s*_./])([^*]{1,300}?)(?<![\s/])\1"
    r"(?=[.,:;!?)\]\"']*(?:\s|$))"
)
_AUTOLINK = r"<(https?://[^\s<>]+|[\w.+-]+@[\w.-]+)>"  # as markdownlint writes a bare address
_FULL_STOP = r"(?<=[\w`)\"'*])\.$"


def plain(text: str) -> str:
    """One line of prose without its spacing, its emphasis or its closing full stop."""
    pieces = re.split(_CODE_SPAN, squeeze(text.replace("\0", " ")))
    code = pieces[1::2]
    prose = re.sub(_ESCAPE, r"\1", "\0".join(pieces[::2]))
    prose = re.sub(_AUTOLINK, r"\1", prose)
    prose = re.sub(_EMPHASIS, r"\2", prose).replace("__", "**")
    pieces = [text + span for text, span in zip(prose.split("\0"), [*code, ""], strict=True)]
    return re.sub(_FULL_STOP, "", "".join(pieces))


def meaning(entry: Entry) -> Hashable:
    """A value that is equal for two entries that differ in layout alone."""
    if entry.section is None and _is_code(entry):
        return entry.raw, *(anchor.column for anchor in entry.anchors)
    match entry.kind:
        case "item" | "paragraph" | "header":
            return plain(entry.text), *sorted((n, plain(v)) for n, v in entry.values.items())
        case "heading" if entry.level == 0:  # a section's name has several spellings
            return entry.title, plain(entry.text.partition("(")[2])
        case "heading":
            return entry.level, plain(entry.title)
        case "row":
            return tuple(map(_cells, entry.text.split("\n")))
        case "quote":
            return ">", plain(re.sub(r"(?m)^\s*>", "", entry.text))
        case _:
            return entry.raw


def _cells(row: str) -> tuple[str, ...]:
    cells = row.strip().strip("|").split("|")
    return tuple(re.sub(r"^(:?)-+(:?)$", r"\1-\2", plain(cell)) for cell in cells)


def _is_code(entry: Entry) -> bool:
    """In a fence, wherever it is nested, and in indented code, spacing may be all that matters."""
    is_indented = entry.kind == "paragraph" and entry.depth == 0 and entry.anchors[0].column > 4
    return is_indented or "```" in entry.raw or "~~~" in entry.raw
