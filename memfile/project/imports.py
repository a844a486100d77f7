"""The `@path` imports in an instruction file, read as the hosts read them."""

import posixpath
import re
from enum import Enum
from typing import NamedTuple

from memfile.detect.safety import file_imports
from memfile.document import Document, Spot
from memfile.document.inline import blank_code
from memfile.git.trees import Tree
from memfile.hosts.record import Host
from memfile.hosts.table import MARKDOWN_ENDINGS
from memfile.system.disk import encoding_of

# After a space, emphasis or the start of a link's text. `\ ` is a space in the path.
_MENTION = r"@(?<![^\s*\[>]@)((?:[^\s\\*\]<`]|\\ )++)"
_PUNCTUATION = ".,:;!?)\"'。，：；）"
# Markdown takes everything from a tag on a line of its own to the next blank line for HTML.
_HTML = r"(?s:<!--.*?(?:-->|\Z))|(?m:^</?[A-Za-z][^<>\n]*>[ \t\r]*$(?:\n[ \t\r]*+[^\s].*)*+)"


class Target(Enum):
    """What an import's path leads to."""

    TEXT = "text"
    BINARY = "binary"
    MISSING = "missing"
    OUTSIDE = "outside"  # of the project; it is never read


class Import(NamedTuple):
    start: int  # of the `@`
    end: int  # of the path
    written: str
    name: str  # the path from the root, through any links; as written where it is `OUTSIDE`
    target: Target
    punctuation: str  # what follows the path with no space between
    is_spaced: bool  # whether there is a space, or nothing, on both sides
    is_alone: bool  # whether its line has nothing else but a bullet
    html: str  # "comment" or "tag", if it is inside one

    @property
    def is_sure(self) -> bool:
        """Whether every version of every host that has imports follows this one."""
        return self.is_spaced and not self.html

    def is_followed_by(self, host: Host) -> bool:
        if not host.import_depth or (self.html and host.skips_html):
            return False
        return self.is_spaced or not host.imports_need_spaces


def text_of(data: bytes) -> str:
    """A file as a host decodes it, which no bad byte stops."""
    encoding = encoding_of(data)
    return data.removeprefix(encoding.bom).decode(encoding.codec, errors="replace")


def find(tree: Tree, name: str, text: str) -> list[Import]:
    """The imports in `text`, which is the file `name`.

    A handle, a package or a decorator is no import, unless there is a file of that name.
    """
    if "@" not in text or not re.search(_MENTION, text):
        return []
    prose = blank_code(text)
    html = re.finditer(_HTML, prose)
    span = next(html, None)
    found = []
    for match in re.finditer(_MENTION, prose):
        path = match[1].rstrip(_PUNCTUATION)
        start, end = match.start(), match.start(1) + len(path)
        written = path.partition("#")[0].replace("\\ ", " ")
        if not written or prose[start:end] != text[start:end]:
            continue
        resolved, target = resolve(tree, name, written)
        if target in (Target.MISSING, Target.OUTSIDE) and not _looks_like_a_path(written):
            continue
        while span and span.end() <= start:
            span = next(html, None)
        line_start = text.rfind("\n", 0, start) + 1
        rest_of_line = text[end : end + 80].partition("\n")[0]
        found.append(
            Import(
                start=start,
                end=end,
                written=written,
                name=resolved,
                target=target,
                punctuation=match[1].removeprefix(path),
                is_spaced=not (text[start - 1 : start] + text[end : end + 1]).strip(),
                is_alone=(text[line_start:start] + rest_of_line).strip() in ("", "-", "*"),
                html=_kind_of_html(span) if span and span.start() < start else "",
            )
        )
    return found


def places_in(tree: Tree, document: Document) -> dict[str, Spot]:
    """The markdown files that a document imports, each with the place of its import."""
    return {
        found.name: document.spot(found.start, found.end)
        for found in find(tree, document.name, document.text)
        if found.target is Target.TEXT and found.name.lower().endswith(MARKDOWN_ENDINGS)
    }


def resolve(tree: Tree, importer: str, written: str) -> tuple[str, Target]:
    """Where a path leads from the file `importer`, and what is there."""
    path = posixpath.normpath(posixpath.join(posixpath.dirname(importer), written))
    name = None if written.startswith("~") else tree.follow(path)
    if name is None:
        return written, Target.OUTSIDE
    data = tree.read(name)
    if data is None:
        return name, Target.MISSING
    is_binary = b"\0" in data and not encoding_of(data).bom
    return name, Target.BINARY if is_binary else Target.TEXT


def _looks_like_a_path(written: str) -> bool:
    hit = next(file_imports.in_prose(f"@{written.replace(' ', '-')}"), None)
    return written.endswith("/") or (hit is not None and hit.end == len(written) + 1)


def _kind_of_html(span: re.Match[str]) -> str:
    return "comment" if span[0].startswith("<!--") else "tag"
