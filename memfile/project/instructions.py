"""A project's instruction files: the ordinary markdown that a host loads, and what that imports."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from memfile.display import first_of
from memfile.document import Kind
from memfile.document.parser import kind_of
from memfile.errors import MemfileError
from memfile.git.trees import LINK, WorkingTree
from memfile.hosts import table
from memfile.hosts.record import Host
from memfile.project import folder_links, globs, host_settings, imports, protection
from memfile.project.imports import Import, Target
from memfile.project.settings import DEFAULT_FILES
from memfile.system import link_stubs

if TYPE_CHECKING:
    from memfile.project.project import Project

# An AGENTS.md in one of these is test data, a sample or somebody else's.
_LEFT_OUT = frozenset(
    "fixture fixtures testdata test-data test_data snapshots example examples sample samples "
    "template templates vendor vendored third_party third-party node_modules site-packages "
    "venv".split()
)
_MOST_HOPS = max(host.import_depth for host in table.HOSTS.values())
_FRAGMENTS = (*table.INSTRUCTION_FILES, *(folder.path for folder in table.INSTRUCTION_FOLDERS))
_NAMED = 3
_MOST_FILES = 2_000


class Instructions:
    def __init__(self, project: "Project") -> None:
        self._project = project
        self._imports: dict[str, list[Import]] = {}
        self._reached: dict[str, set[str]] = {}
        self._hops: dict[str, dict[str, int]] = {}

    @cached_property
    def are_covered(self) -> bool:
        """Whether the commands cover instruction files without being given their paths."""
        setting = self._project.settings.instructions
        return not self._has_memory() if setting is None else setting

    def covered(self, only_shared: bool = False) -> list[str]:
        """The files that a command looks at when it is given no path."""
        if not self.are_covered:
            return []
        self.refuse_too_many()
        return self.shared if only_shared else self.found

    @cached_property
    def entry_points(self) -> list[str]:
        """The files in the tree that a host reads by name, or is set to. Any may be a link."""
        tree = self._project.tree
        listed = [
            name for host in table.HOSTS.values() for name in host_settings.listed_files(tree, host)
        ]
        listed = [
            name
            for name in listed
            if protection.is_markdown(name) and not self._project.is_excluded(name)
        ]
        for link, folder in self.folder_links.items():
            linked = folder_links.files_behind(tree, link, folder)
            listed += [name for name in linked if not self._project.is_excluded(name)]
        named = filter(self.is_entry_point, tree.paths_with(*_FRAGMENTS))
        return list(dict.fromkeys([*named, *listed]))

    @cached_property
    def folder_links(self) -> dict[str, str | None]:
        """The rule folders that are links, each with the folder that it leads to, if inside."""
        links = folder_links.find(self._project.tree)
        return {
            name: folder
            for name, folder in links.items()
            if not (self._project.is_excluded(name) or is_left_out(name))
        }

    @cached_property
    def shared(self) -> list[str]:
        """The instruction files that git has or would take, other than the memory files."""
        names = filter(self._project.tree.has, self._beyond_memory(self.entry_points))
        return [name for name in names if not self.is_stub_of_a_link(name)]

    @cached_property
    def found(self) -> list[str]:
        """Those, and the ones at the root that git ignores, such as CLAUDE.local.md."""
        return self._beyond_memory([*self.entry_points, *self._at_root()])

    def refuse_too_many(self) -> None:
        """So many are generated or vendored, and checking them would take minutes."""
        if len(self.entry_points) > _MOST_FILES:
            raise MemfileError(
                f"There are {len(self.entry_points):,} instruction files, and the limit is "
                f"{_MOST_FILES:,}. Leave some out with `exclude` in "
                f"{self._project.settings_file}, or give `memfile lint` a folder."
            )

    def is_entry_point(self, name: str) -> bool:
        if not table.is_instruction_name(name) or self._project.is_excluded(name):
            return False
        return not is_left_out(name)

    def has_imports(self, name: str) -> bool:
        """Whether `@path` in this file is an import: not in a file that no host expands."""
        if self._project.is_outside(name) or self._project.is_store(name):
            return False
        host = table.written_for(name)
        if host is None:  # an imported file, or else a memory tool's
            return not table.is_instruction_name(name) and posixpath.basename(name) != "MEMORY.md"
        return host.import_depth > 0 or name.endswith("AGENTS.md")

    def imports_in(self, name: str) -> list[Import]:
        if name not in self._imports:
            data = self._project.read(name) or b""
            text = imports.text_of(data) if b"@" in data else ""
            self._imports[name] = imports.find(self._project.tree, name, text)
        return self._imports[name]

    def with_imports(self, names: Iterable[str]) -> list[str]:
        """The files, and the markdown in the project that any host would import with them."""
        return list(self._walk(names, _MOST_HOPS))

    def reached_from(self, name: str) -> set[str]:
        if name not in self._reached:
            self._reached[name] = set(self.with_imports([name]))
        return self._reached[name]

    def hops(self, host: Host) -> dict[str, int]:
        """For each file that the host may load, the fewest imports that lead to it."""
        if host.name not in self._hops:
            own = (name for name in self.entry_points if table.written_for(name) is host)
            endings = tuple(f"/{file}" for file in host.fallback_files)
            fallbacks = (name for name in self.entry_points if f"/{name}".endswith(endings))
            starts = filter(None, map(self._project.tree.follow, [*own, *fallbacks]))
            self._hops[host.name] = self._walk(starts, host.import_depth)
        return self._hops[host.name]

    def stub_target(self, name: str, data: bytes) -> str | None:
        """Where the file leads, if `data` is that of a link checked out as a plain file."""
        tree = self._project.tree

        def exists(path: str) -> bool:
            return imports.resolve(tree, name, path)[1] is Target.TEXT

        return None if self._project.is_outside(name) else link_stubs.target_of(data, exists)

    def is_stub_of_a_link(self, name: str) -> bool:
        """Whether the file is a stub here and a link in git, unlike a stub that was committed."""
        repo = self._project.repo
        if not repo or not self.stub_target(name, self._project.read(name) or b""):
            return False
        return repo.run("ls-files", "--stage", "--", f":(literal){name}").startswith(LINK.encode())

    def follow(self, name: str) -> str | None:
        """Where `name` leads through links, also those that were checked out as stubs."""
        tree = self._project.tree
        if self.is_stub_of_a_link(name):
            path = self.stub_target(name, tree.read(name) or b"") or ""
            return tree.follow(posixpath.join(posixpath.dirname(name), path))
        return tree.follow(name)

    def broken_links(self) -> list[str]:
        """A sentence for each covered instruction file that is a link to nothing."""
        if not self.are_covered:
            return []
        tree = self._project.tree
        names = (name for name in self.entry_points if name not in self.folder_links)
        targets = {name: tree.follow(name) for name in names}
        return [
            f"{name} is a link to {target}, which is missing, so no agent loads it"
            for name, target in targets.items()
            if target and target != name and tree.read(target) is None
        ]

    def left_unchecked(self) -> str | None:
        """A line on the files that go unchecked only because nobody has set `instructions`."""
        project = self._project
        if project.settings.instructions is not None or self.are_covered:
            return None
        names = self.entry_points
        if len(names) <= _MOST_FILES:
            names = [name for name in self.found if not protection.is_protected(project, name)]
        if not names:
            return None
        return (
            f"not checked: {first_of(names, _NAMED)}; "
            f"set `instructions = true` in {project.settings_file} (or `false`, to hide this)"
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
        return kind_of(self._project.read(name) or b"", name) is not Kind.FREE_FORM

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

    def _walk(self, names: Iterable[str], most_hops: int) -> dict[str, int]:
        hops = dict.fromkeys(names, 0)
        latest = list(hops)
        for hop in range(1, most_hops + 1):
            imported = dict.fromkeys(target for name in latest for target in self._targets(name))
            latest = [name for name in imported if name not in hops]
            hops |= dict.fromkeys(latest, hop)
        return hops

    def _targets(self, name: str) -> list[str]:
        """The markdown that a file imports, or that it is the stub of a link to."""
        project = self._project
        if project.is_outside(name) or project.is_store(name):
            return []
        targets = [found.name for found in self.imports_in(name) if found.target is Target.TEXT]
        if path := self.stub_target(name, project.read(name) or b""):
            target, kind = imports.resolve(project.tree, name, path)
            targets = [target] if kind is Target.TEXT else []
        return [t for t in targets if protection.is_markdown(t) and not project.is_excluded(t)]


def is_left_out(name: str) -> bool:
    """Whether the file is in a folder of fixtures, examples, templates or vendored code."""
    return any(folder.strip("._").lower() in _LEFT_OUT for folder in _folders_above_host(name))


def _folders_above_host(name: str) -> list[str]:
    """The folders on the way to a file, but for those inside a host's own rule folder."""
    path = f"/{name}"
    for folder in table.INSTRUCTION_FOLDERS:
        above, found, _ = path.partition(f"/{folder.path}/")
        if found:
            return above.split("/")
    return path.split("/")[:-1]
