"""The files to import: their names and dates, and each piece of text under what introduces it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Literal

from memfile.document import Document, Entry, parse
from memfile.document.fields import date_or_none
from memfile.errors import MemfileError
from memfile.git.blame import line_dates
from memfile.git.repo import Repo
from memfile.hosts import own_memory, table
from memfile.project import Project, rule_files
from memfile.project.generated import POINTER
from memfile.system.disk import read_text

_ORDINARY = "AGENTS.md"  # under this name, `## Rules` and `## Facts` are headings like any other
_SUFFIXES = (".md", ".mdc", ".markdown")
_FRONT_MATTER = re.compile(r"(?ms)\A(?:---|\+\+\+)[ \t\r]*\n.*?^(?:---|\+\+\+)[ \t\r]*$")
_LONE_TAG = re.compile(r"(?m)^[ \t]*</?[A-Za-z][\w-]*(?: [^<>\n]*)?>[ \t]*(?=\r?$)")
_OUTER_FENCE = re.compile(r"\A\s*```(?:markdown|md)[ \t]*(?=\r?\n)")

NodeKind = Literal[
    "heading", "item", "step", "paragraph", "row", "commands", "code", "comment", "preamble"
]

COLONS = (":", "：")
STOPS = (".", "!", "?", ";", ",", "。", *COLONS)

_BULLET = re.compile(r"\s*(?:(?:[-*+•]|(\d{1,9})[.)])(?:\s+|$))+")
_BOLD_TITLE = re.compile(r"\*\*(?:[^*\s]+ ){0,3}[^*\s]*\w\*\*")
_PREAMBLE = re.compile(
    r"This (?:file|document) (?:provides|outlines|contains|describes|explains|gives)\b"
    rf"(?:(?!\bonly\b)[^.]|\.\w|\. It )*\.?|{re.escape(POINTER)}"
)
# A paragraph or a bullet that means nothing without the one before it.
_SEQUEL = re.compile(
    r"(?i)(?:why|how to apply|reason|rationale|example|for example|exceptions?|however)[:,]"
    r"|(?:then|otherwise|else|except|afterwards|after that|in that case|if so|if not,)(?!\w)"
)
_CODE = r"(?P<code>``.{1,500}?``|`[^`]+`)"
_COMMENT = re.compile(rf"{_CODE}|<!--.*?(?:-->|$)")
_BOLD = re.compile(rf"{_CODE}|(?<![/*])\*\*(?![\s/*])(?P<inner>.{{1,300}}?)(?<!\s)\*\*(?!/)")
_LABELLED = re.compile(r"\*\*[^*]{1,40}(?::\*\*|\*\*:)|[-*•] ")
_ORNAMENT = re.compile(r"^[^\w`\[(@.❌🚫⛔]*(?:\d[\d.]*[.)] )?")
_SHELLS = ("bash", "sh", "shell", "zsh", "console", "fish", "powershell", "pwsh", "cmd")
_COMMAND = re.compile(r"(?:\$ )?(?P<command>[\w./~][^`]*?)(?:\s# ?(?P<remark>.*))?")
_SCRIPT = re.compile(r"<<|[\\{(]$|\b(?:then|do)$")
_UNMARKED_COMMANDS = 3  # in a fence that does not name its language


@dataclass(eq=False)
class Node:
    kind: NodeKind
    text: str
    entry: Entry  # the first, if it has several
    lines: range
    children: list["Node"] = field(default_factory=list)

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


class Origin:
    """One file to import."""

    def __init__(self, project: Project, path: Path, target: str) -> None:
        self.path = path.resolve()
        self.name = self.project_name = project.name_of(path)
        # Some folders are one person's: auto memory's spell out their home.
        if Path(self.name).is_absolute() or own_memory.is_spelled_like(self.name):
            self.name = f".../{path.name}"
        text = read_text(path)
        self.document: Document = parse(_unwrapped(text), _ORDINARY)
        if self.document.header and self.document.header.fields:
            raise MemfileError(f"{self.name} is a memory file already, and needs no import.")
        self.document.name = self.name
        self.front_matter = "".join(_FRONT_MATTER.findall(self.document.text))
        self.is_wrapped = text != self.document.text
        self.tree = _read_tree(self.document)
        titles = [node for node in self.tree if node.entry.level == 1]
        self.title = titles[0] if len(titles) == 1 else None
        self.project_title = project.root.name
        self.is_feedback = self.meta("type") == "feedback"  # auto memory's word for an order
        self.scope = list(self._scopes(target))

    def _scopes(self, target: str) -> Iterator[str]:
        """When a host reads this file, if not whenever it reads the memory file `target`."""
        folder = rule_files.scope_of(self.name)
        if table.is_instruction_name(self.name) and not (
            target.startswith(folder) or folder == ".../"
        ):
            yield f"In `{folder}`"
        globs = self.meta("globs|paths|applyTo")
        if globs.strip("*/[]") and self.meta("alwaysApply") != "true":
            yield f"In `{globs}`"
        elif self.path.name == "SKILL.md" or rule_files.is_on_demand(self.name, self.document.text):
            yield self.meta("description") or self.path.stem

    def meta(self, key: str) -> str:
        """A front matter value, at any depth; a list is joined by commas."""
        found = re.search(
            rf"(?m)^[ \t]*(?:{key})[ \t]*[:=](.*(?:\n[ \t]*- .*)*)", self.front_matter
        )
        if not found:
            return ""
        return ", ".join(re.findall(r"""(?m)^[\s"'-]*([^\s"'].*?)[\s"']*$""", found[1]))

    def written(self, lines: Iterable[int]) -> tuple[date, str]:
        """When the newest of these lines was written, and how that is known."""
        days = [self._line_dates.get(n) for n in lines if self.document.line(n).strip()]
        if days and None not in days:
            return max(filter(None, days)), "git"
        if modified := date_or_none(self.meta("modified")):
            return modified, "front matter"
        return date.fromtimestamp(self.path.stat().st_mtime), "file"

    @cached_property
    def _line_dates(self) -> dict[int, date]:
        repo = Repo.discover(self.path.parent)
        return line_dates(repo, self.path.relative_to(repo.root).as_posix()) if repo else {}


def find_origins(project: Project, paths: Sequence[Path], target: str) -> list[Origin]:
    """The files that `paths` name or contain, each once."""
    found = {}
    for path in paths:
        if project.name_of(path) == target:
            raise MemfileError(
                f"{target} cannot be imported into itself; rename it first, or pick another --file."
            )
        inside = {project.name_of(file): file for file in _markdown_in(path)}
        inside.pop(target, None)
        if not inside:
            raise MemfileError(f"{path} holds no markdown file to import.")
        found.update(inside)
    return [Origin(project, path, target) for path in found.values()]


def _markdown_in(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    for file in sorted(path.rglob("*")):
        is_inside = file.resolve().is_relative_to(path.resolve())
        if file.suffix.lower() in _SUFFIXES and file.is_file() and is_inside:
            yield file


def _unwrapped(text: str) -> str:
    """`text` without the wrappers that would hide its markdown. Every line keeps its number."""
    if fence := _OUTER_FENCE.match(text):
        text = "\n" * fence[0].count("\n") + text[fence.end() :].rstrip()
        if text.count("```") % 2:
            text = text.removesuffix("```")
    # An XML-style block is a heading. Any other tag on a line of its own is layout.
    document = parse(text, _ORDINARY)
    lines = [_LONE_TAG.sub("", line) for line in document.lines]
    for entry in document.entries:
        if entry.kind == "tag":
            lines[entry.line - 1] = document.lines[entry.line - 1]
    return "".join(lines)


def _read_tree(document: Document) -> list[Node]:
    """The outermost nodes."""
    outermost: list[Node] = []
    open_now: list[Node] = []
    for entry in document.entries:
        node = _node(entry, document.lines_of(entry))
        if not node:
            continue
        while open_now and not _holds(open_now[-1], node):
            open_now.pop()
        siblings = open_now[-1].children if open_now else outermost
        if siblings and _continues(siblings[-1], node):
            last = siblings[-1]
            last.text = series([last.text, node.text])
            last.lines = range(last.lines.start, node.lines.stop)
            node = last
        else:
            siblings.append(node)
        open_now.append(node)
    return outermost


def _holds(parent: Node, node: Node) -> bool:
    """Whether a block introduces a later one."""
    if parent.kind == "heading":
        return node.entry.parent is parent.entry
    if node.kind == "heading" or node.entry.parent is not parent.entry.parent:
        return False
    is_inside = node.entry.depth >= parent.entry.depth + (node.kind in ("item", "step"))
    has_colon = parent.text.endswith(COLONS)
    if parent.kind in ("item", "step"):
        return is_inside or (has_colon and not parent.children and node.entry.kind == "fence")
    if parent.kind != "paragraph" or not is_inside:
        return False
    # Any paragraph may say when the list, table or code below it applies.
    if node.kind != "paragraph":
        return True
    return has_colon and not parent.children and not node.text.endswith(COLONS)


def _continues(previous: Node, node: Node) -> bool:
    is_prose = previous.kind == node.kind and node.kind in ("paragraph", "item")
    return is_prose and not previous.children and bool(_SEQUEL.match(node.text))


def _node(entry: Entry, lines: list[str]) -> Node | None:
    kind: NodeKind = "paragraph"
    if entry.kind == "heading":
        kind, text = "heading", _ORNAMENT.sub("", one_line([entry.title])).rstrip(": ")
    elif entry.title:  # an XML-style block, whose attributes may say when it applies
        kind, text = "heading", entry.text.strip("<> ")
    elif entry.kind in ("tag", "markup") or (entry.kind == "row" and entry.end > entry.line):
        return None
    elif entry.kind == "row":
        kind, text = "row", _row(entry)
    elif entry.kind == "fence":
        kind, text = "commands", _commands(lines)
        if not text:
            kind, text = "code", " ".join(lines[1:3]).strip()
    else:
        kind, text = _prose(entry, lines)
    return Node(kind, text, entry, range(entry.line, entry.end + 1))


def _prose(entry: Entry, lines: list[str]) -> tuple[NodeKind, str]:
    kind: NodeKind = "paragraph"
    if entry.kind == "item" and (bullet := _BULLET.match(lines[0])):
        kind = "step" if bullet[1] else "item"
        lines = [lines[0][bullet.end() :], *lines[1:]]
    text = one_line([re.sub(r"^\s*(?:>(?:\s+|$))+", "", line) for line in lines])
    if not text and "<!--" in lines[0]:
        return "comment", " ".join(lines).strip()
    if _PREAMBLE.fullmatch(text):
        return "preamble", text
    if kind == "paragraph" and _BOLD_TITLE.fullmatch(entry.text):
        text += ":"
    return kind, text


def _row(row: Entry) -> str:
    """Each cell after the name of its column."""
    head = row.lead
    names = []
    if head and head.kind == "row" and head.end > head.line:
        names = _cells(head.text.partition("\n")[0])
    pairs = zip_longest(names, _cells(row.text), fillvalue="")
    return "; ".join(series(pair, ":") for pair in pairs if pair[1])


def _cells(row: str) -> list[str]:
    parts = re.split(r"(?<!\\)\|", row.strip().removeprefix("|").removesuffix("|"))
    return [one_line([part.replace("\\|", "|")]) for part in parts]


def _commands(fence: Sequence[str]) -> str:
    """A fenced list of shell commands as code spans; empty for a script or any other code."""
    language = fence[0].strip("`~ \t").lower()
    body = [" ".join(line.split()) for line in fence[1:] if line.strip("`~ \t")]
    if language not in _SHELLS and (language or len(body) > _UNMARKED_COMMANDS):
        return ""
    spans, above = [], ""
    for line in body:
        if line.startswith("#"):
            above = f"{above} {line.lstrip('# ')}".strip()
            continue
        match = _COMMAND.fullmatch(line)
        if not match or _SCRIPT.search(match["command"]):
            return ""
        spans.append(f"`{match['command']}`")
        if remark := ": ".join(filter(None, (above, match["remark"]))):
            spans[-1] += f" ({remark})"
        above = ""
    if spans and above:
        spans[-1] += f" ({above})"
    return "; ".join(spans)


def one_line(lines: Sequence[str]) -> str:
    """Wrapped lines joined, without bold marks and comments."""
    text = ""
    for line in map(str.strip, lines):
        if text and _LABELLED.match(line) and not text.rstrip("*").endswith(STOPS):
            text += ";"
        text = f"{text} {line}".strip()
    text = _BOLD.sub(r"\g<code>\g<inner>", _COMMENT.sub(r"\g<code>", text))
    return " ".join(text.split())


def series(texts: Sequence[str], separator: str = ";") -> str:
    """Several texts as one. `separator` ends each that has no punctuation of its own."""
    joined = ""
    for text in filter(None, texts):
        if joined and not joined.endswith(STOPS):
            joined += separator
        joined = f"{joined} {text}".strip()
    return joined
