"""Text that another tool writes. An edit there would be overwritten, so memfile makes none."""

import re
from collections.abc import Iterator
from functools import lru_cache

from memfile.document import Document
from memfile.git.trees import Tree
from memfile.hosts import table

# What `import --move` leaves in the original, for a session in which no hook ran.
POINTER = "More of this file is in `# MEMORY`. If you were not given that, run `memfile context`."

# Prose must speak of this very file. "Do not edit generated files" is an order like any other.
_GENERATED = (
    r"(?i)<!--(?:\W*(?:(?:this )?\w+ (?:is |was )?)?(?:auto\w*\W?)?"
    r"(?:generated|managed by|synced from)|.*do not (?:edit|modify)| source: \.ruler/)"
    r"|[\W_]*(?:(?:note|warning|important|do not edit(?: this file)?)[\W_]+)*"
    r"(?:this (?:file|document) (?:is|was|has been) (?:auto\w*\W?)?generated"
    r"|(?:auto\w*\W?generated|generated(?=.*do not edit))(?: file)?(?: by| from|[.:,] |\W*$))"
)
_TAGS = "(?:laravel-boost-guidelines|claude-mem-context)>"
_MARK = r"<!--(?! *prettier)(?:\s*(?:\S+[ :_-]\s*)?{0}\b|.{{0,60}}\b{0}\s*-->)"
_BEGIN = f"(?i)<{_TAGS}|{_MARK.format('(?:begin|start)')}"
_END = f"(?i)</{_TAGS}|{_MARK.format('end')}"
# The part of a generated file that people write.
_BY_HAND = r"(?i)\b(?:manual|custom|user)\b"
_SOURCE = r"(?i)(?:\bfrom|\bsource:|\bedit)\s+`?([\w.-]*[./][\w./*-]*[\w/])"
_TOOL = r"(?i)\b(?:by|with|via)\s+`?(?!hand\b)([\w@][\w@./-]*\w)"
_FILLER = r"(?i)<!--|-->.*|\b(?:begin|start|end|(?:auto-?)?generated|do not edit)\b"
_RULESYNC = ".rulesync/rules/"


def generator_of(tree: Tree, document: Document, line: int) -> str | None:
    """Where a generated line comes from: a file, or else a tool. None for any other line."""
    return _generators(tree, document).get(line) or None


@lru_cache(maxsize=4)
def _generators(tree: Tree, document: Document) -> dict[int, str]:
    markers = dict(_markers(document))
    last_end = max((line for line in markers if re.match(_END, markers[line])), default=0)
    by_line = {}
    # The generator of the file, then that of each open block. "" stands for a person.
    names = [_RULESYNC if _is_rulesync_output(tree, document.name) else ""]
    for line in range(1, len(document.lines) + 1):
        text = markers.get(line, "")
        is_end = re.match(_END, text)
        if line < last_end and re.match(_BEGIN, text):
            names.append("" if re.search(_BY_HAND, text) else _name_in(text))
        elif not is_end and re.match(_GENERATED, text):
            names[-1] = _name_in(text)
        by_line[line] = names[-1]
        if is_end:
            names = names[:-1] or [""]
    return by_line


def _markers(document: Document) -> Iterator[tuple[int, str]]:
    """The lines that could mark generated text. A comment of several lines is read as one."""
    for entry in document.entries:
        if entry.kind == "html" and entry.text.count("<!--") == 1:
            yield entry.line, " ".join(entry.text.split())
        elif entry.kind != "fence":
            for line, text in enumerate(document.lines_of(entry), start=entry.line):
                if entry.kind != "item" or text.lstrip().startswith("<"):
                    yield line, text.strip()


def _name_in(marker: str) -> str:
    if named := re.search(_SOURCE, marker) or re.search(_TOOL, marker):
        return named[1]
    label = re.sub(_FILLER, "", marker).strip(" :_.-<>@")
    if marker.startswith("<") and 0 < len(label) <= 40:
        return label
    return "its generator"


def _is_rulesync_output(tree: Tree, name: str) -> bool:
    """rulesync marks nothing. It writes each host's root file, and a rule file for each source."""
    if name in table.INSTRUCTION_FILES:
        return any(path.startswith(_RULESYNC) for path in tree.paths)
    stem = name.rpartition("/")[2].partition(".")[0]
    return table.is_instruction_name(name) and tree.read(f"{_RULESYNC}{stem}.md") is not None
