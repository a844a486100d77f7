"""A project's instruction files: the ordinary markdown that a host loads, and what that imports."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from memfile.document import Kind, inline
from memfile.document.parser import parse_past
from memfile.git.trees import WorkingTree
from memfile.hosts import table
from memfile.project import globs, protection
from memfile.project.settings import DEFAULT_FILES
from memfile.system.disk import encoding_of

if TYPE_CHECKING:
    from memfile.project.project import Project

# An AGENTS.md in one of these is test data, a sample or somebody else's.
_LEFT_OUT = frozenset(
    "fixture fixtures testdata test-data test_data snapshots example examples sample samples "
    "template templates vendor vendored third_party third-party node_modules site-packages "
    "venv".split()
)
_MOST_HOPS = max(host.import_depth for host in table.HOSTS.values())
_NAMED = 3


class Instructions:
    def __init__(self, project: "Project") -> None:
        self._project = project

    @cached_property
    def are_covered(self) -> bool:
        """Whether the commands cover instruction files without being given their paths."""
        setting = self._project.settings.instructions
        return not self._has_memory() if setting is None else setting

    @cached_property
    def entry_points(self) -> list[str]:
        """The files in the tree that a host reads by their name. Any may be a link."""
        return list(filter(self.is_entry_point, self._project.tree.paths))

    @cached_property
    def shared(self) -> list[str]:
        """The instruction files that git has or would take, other than the memory files."""
        in_tree = set(self._project.tree.paths)
        return [name for name in self._beyond_memory(self.entry_points) if name in in_tree]

    @cached_property
    def found(self) -> list[str]:
        """Those, and the ones at the root that git ignores, such as CLAUDE.local.md."""
        return self._beyond_memory([*self.entry_points, *self._at_root()])

    def is_entry_point(self, name: str) -> bool:
        if not table.is_instruction_name(name) or self._project.is_excluded(name):
            return False
        return not any(_is_left_out(folder) for folder in _folders_above_host(name))

    def with_imports(self, names: Iterable[str]) -> list[str]:
        """The files, and the markdown in the project that they import, to a host's depth."""
        found = dict.fromkeys(names)
        latest = list(found)
        for _ in range(_MOST_HOPS):
            imported = dict.fromkeys(target for name in latest for target in self._imports(name))
            latest = [name for name in imported if name not in found]
            found |= imported
        return list(found)

    def left_unchecked(self) -> str | None:
        """A line on the files that go unchecked only because nobody has set `instructions`."""
        project = self._project
        if project.settings.instructions is not None or self.are_covered:
            return None
        names = [name for name in self.found if not protection.is_protected(project, name)]
        if not names:
            return None
        more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
        return (
            f"not checked: {', '.join(names[:_NAMED])}{more}; "
            "set `instructions = true` in .memfile.toml (or `false`, to hide this)"
        )

    def _has_memory(self) -> bool:
        project = self._project
        chosen = tuple(
            pattern for pattern in project.settings.files if pattern not in DEFAULT_FILES
        )
        for name in project.listed_files():
            if project.is_store(name) or globs.matches(chosen, name):
                return True
            # The default takes any MEMORY.md, also an index that a memory tool keeps.
            if not project.is_notes(name) and self._is_memory(name):
                return True
        return False

    def _is_memory(self, name: str) -> bool:
        data = self._project.read(name) or b""
        is_usual = data.startswith(b"# MEMORY: ") and b" budget: " in data.partition(b"\n")[0]
        return is_usual or parse_past(data, name).kind is not Kind.FREE_FORM

    def _beyond_memory(self, entry_points: list[str]) -> list[str]:
        project = self._project
        targets = filter(None, map(project.tree.follow, entry_points))
        present = [name for name in targets if project.read(name) is not None]
        listed = set(project.listed_files()) if present else set()
        return [name for name in self.with_imports(present) if name not in listed]

    def _at_root(self) -> Iterator[str]:
        root = self._project.root
        if not isinstance(self._project.tree, WorkingTree):
            return
        paths = [root / name for name in table.INSTRUCTION_FILES]
        for folder in table.INSTRUCTION_FOLDERS:
            paths += sorted((root / folder.path).rglob("*"))
        names = (path.relative_to(root).as_posix() for path in paths if path.is_file())
        yield from filter(self.is_entry_point, names)

    def _imports(self, name: str) -> Iterator[str]:
        project = self._project
        data = project.read(name) or b""
        if b"@" not in data or project.is_outside(name) or project.is_store(name):
            return
        text = data.decode(encoding_of(data).codec, errors="replace")
        for hit in inline.imports(text):
            written = text[hit.start + 1 : hit.end]
            target = project.tree.follow(posixpath.join(posixpath.dirname(name), written))
            if not target or project.is_excluded(target) or not protection.is_markdown(target):
                continue
            if project.read(target) is not None:
                yield target


def _folders_above_host(name: str) -> list[str]:
    """The folders on the way to a file, but for those inside a host's own rule folder."""
    path = f"/{name}"
    for folder in table.INSTRUCTION_FOLDERS:
        above, found, _ = path.partition(f"/{folder.path}/")
        if found:
            return above.split("/")
    return path.split("/")[:-1]


def _is_left_out(folder: str) -> bool:
    return folder.strip("._").lower() in _LEFT_OUT
