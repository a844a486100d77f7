"""The files to import: what to call them, and when their lines were written."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path

from memfile.document import Document, parse
from memfile.document.dates_and_budgets import date_or_none
from memfile.errors import MemfileError
from memfile.git.blame import line_dates
from memfile.git.repo import Repo
from memfile.hosts import own_memory, table
from memfile.importing.tree import read_tree
from memfile.project import Project, rule_files
from memfile.system.disk import read_text

_ORDINARY = "AGENTS.md"  # under this name, `## Rules` and `## Facts` are headings like any other
_SUFFIXES = (".md", ".mdc", ".markdown")
_FRONT_MATTER = re.compile(r"(?ms)\A(?:---|\+\+\+)[ \t\r]*\n.*?^(?:---|\+\+\+)[ \t\r]*$")
_LONE_TAG = re.compile(r"(?m)^[ \t]*</?[A-Za-z][\w-]*(?: [^<>\n]*)?>[ \t]*(?=\r?$)")
_OUTER_FENCE = re.compile(r"\A\s*```(?:markdown|md)[ \t]*(?=\r?\n)")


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
        self.tree = read_tree(self.document)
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
        name = project.name_of(path)
        if name == target:
            raise MemfileError(
                f"{target} cannot be imported into itself; rename it first, or pick another --file."
            )
        if not path.is_dir():
            found[name] = path
            continue
        inside = {project.name_of(file): file for file in _markdown_in(path)}
        inside.pop(target, None)
        if not inside:
            raise MemfileError(f"{path} holds no markdown file to import.")
        found.update(inside)
    return [Origin(project, path, target) for path in found.values()]


def _markdown_in(folder: Path) -> Iterator[Path]:
    for file in sorted(folder.rglob("*")):
        is_inside = file.resolve().is_relative_to(folder.resolve())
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
