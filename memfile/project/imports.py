"""How one instruction file brings in another: `@path` imports, and links."""

import posixpath
import re
from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from memfile.detect.safety import hidden_text
from memfile.document import Document, Spot
from memfile.document.inline import blank_code
from memfile.git.trees import LINK, Tree
from memfile.hosts import table
from memfile.hosts.record import Host
from memfile.project.project import Project, per_project
from memfile.system import disk

# After a space, emphasis or the start of a link's text. `\ ` is a space in the path.
_MENTION = r"@(?<![^\s*\[>]@)((?:[^\s\\*\]<`]|\\ )++)"
_PUNCTUATION = ".,:;!?)\"'。，：；）"
# Markdown takes everything from a tag on a line of its own to the next blank line for HTML.
_HTML = r"(?s:<!--.*?(?:-->|\Z))|(?m:^</?[A-Za-z][^<>\n]*>[ \t\r]*$(?:\n[ \t\r]*+[^\s].*)*+)"
_MOST_HOPS = max(host.import_depth for host in table.HOSTS.values())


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
    encoding = disk.encoding_of(data)
    return data.removeprefix(encoding.bom).decode(encoding.codec, errors="replace")


def read(project: Project, name: str) -> str:
    """The text of a file; empty if there is none."""
    return text_of(project.read(name) or b"")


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
    """The files that a document imports, each with the place of its import."""
    return {
        found.name: document.spot(found.start, found.end)
        for found in find(tree, document.name, document.text)
        if found.target is Target.TEXT
    }


@per_project
def of_file(project: Project, name: str) -> list[Import]:
    return find(project.tree, name, read(project, name))


def are_followed_in(project: Project, name: str) -> bool:
    """Whether `@path` in this file is an import: not in a file that no host expands."""
    if project.is_outside(name) or project.is_store(name) or not table.is_markdown(name):
        return False
    host = table.written_for(name)
    if host is None:  # an imported file, or else a memory tool's
        return not table.is_instruction_name(name) and posixpath.basename(name) != "MEMORY.md"
    return host.import_depth > 0 or name.endswith("AGENTS.md")


def hops_from(project: Project, names: Iterable[str]) -> dict[str, int]:
    """The files and all that they import, each with the fewest imports that lead to it."""
    hops = dict.fromkeys(names, 0)
    waiting = list(hops)
    for name in waiting:  # which grows
        for target in _targets(project, name):
            if target not in hops and hops[name] < _MOST_HOPS and not project.is_excluded(target):
                hops[target] = hops[name] + 1
                waiting.append(target)
    return hops


@per_project
def _targets(project: Project, name: str) -> list[str]:
    """What a file imports, or is the stub of a link to."""
    if project.is_outside(name) or project.is_store(name):
        return []
    if path := stub_target(project, name):
        target, kind = resolve(project.tree, name, path)
        return [target] if kind is Target.TEXT else []
    return [found.name for found in of_file(project, name) if found.target is Target.TEXT]


def stub_target(project: Project, name: str) -> str | None:
    """Where the file leads, if it is a link that was checked out as a plain file."""

    def exists(path: str) -> bool:
        return resolve(project.tree, name, path)[1] is Target.TEXT

    if project.is_outside(name):
        return None
    return disk.link_stub_target(project.read(name) or b"", exists)


def is_stub_of_a_link(project: Project, name: str) -> bool:
    """Whether the file is a stub here and a link in git, unlike a stub that was committed."""
    repo = project.repo
    if not repo or not stub_target(project, name):
        return False
    return repo.run("ls-files", "--stage", "--", f":(literal){name}").startswith(LINK.encode())


def follow(project: Project, name: str) -> str | None:
    """Where `name` leads through links, also those that were checked out as stubs."""
    if is_stub_of_a_link(project, name):
        path = stub_target(project, name) or ""
        name = posixpath.join(posixpath.dirname(name), path)
    return project.tree.follow(name)


def resolve(tree: Tree, importer: str, written: str) -> tuple[str, Target]:
    """Where a path leads from the file `importer`, and what is there."""
    path = posixpath.normpath(posixpath.join(posixpath.dirname(importer), written))
    name = None if written.startswith("~") else tree.follow(path)
    if name is None:
        return written, Target.OUTSIDE
    data = tree.read(name)
    if data is None:
        return name, Target.MISSING
    is_binary = b"\0" in data and not disk.encoding_of(data).bom
    return name, Target.BINARY if is_binary else Target.TEXT


def _looks_like_a_path(written: str) -> bool:
    hit = next(hidden_text.imports_in_prose(f"@{written.replace(' ', '-')}"), None)
    return written.endswith("/") or (hit is not None and hit.end == len(written) + 1)


def _kind_of_html(span: re.Match[str]) -> str:
    return "comment" if span[0].startswith("<!--") else "tag"
