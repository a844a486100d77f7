"""A project: its root, its settings, and which of its files are memory."""

import os
import posixpath
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path

from memfile.document import Document, Kind, parse_bytes
from memfile.errors import ContentError, MemfileError
from memfile.git.repo import Repo
from memfile.git.trees import GitTree, Tree, WorkingTree
from memfile.project import globs, protection
from memfile.project.instructions import Instructions
from memfile.project.settings import (
    OWN_FILE,
    PYPROJECT,
    Settings,
    file_in_use,
    is_pyproject_overridden,
)
from memfile.project.settings import load as load_settings
from memfile.system.disk import read_bytes
from memfile.system.progress import Tracker, untracked

DEFAULT_NAME = "MEMORY.md"
NOTES_FOLDER = ".memfile/notes"
LOCAL_FOLDER = ".memfile/local"
SESSIONS_FOLDER = f"{LOCAL_FOLDER}/sessions"

_MOST_NAMED = 20
_MOST_KEPT = 25  # parsed documents, for the checks across a project's instruction files


class Project:
    """Files are named by their path from the root, or by an absolute one if they lie outside.

    A project keeps what it has read about git, so make a new one for each command.
    """

    def __init__(
        self,
        root: Path,
        repo: Repo | None,
        tree: Tree | None = None,
        settings: Settings | None = None,
    ) -> None:
        self.root = root
        self.repo = repo
        self.tree = tree or WorkingTree(root, repo)
        self.track: Tracker = untracked  # the command line puts a progress bar here
        self.home = ""  # the folder that holds `.memfile/`, with its slash; usually the root
        self._settings = settings
        self._parse = lru_cache(maxsize=_MOST_KEPT)(parse_bytes)

    @classmethod
    def find(cls, start: Path | None = None) -> "Project":
        """The project around `start`, a file or a folder; by default the working directory."""
        folder = here = Path.cwd().resolve()
        if start:
            path = start.parent.resolve() / start.name if start.is_symlink() else start.resolve()
            folder = next(place for place in (path, *path.parents) if place.is_dir())
        if repo := Repo.discover(folder):
            project = cls(repo.root, repo)
            if repo.journal_path.exists():
                from memfile.project import write_lock

                write_lock.recover(project)
            return project
        for markers in ((OWN_FILE, ".memfile"), (DEFAULT_NAME, PYPROJECT)):
            for place in (folder, *folder.parents):
                if any((place / marker).exists() for marker in markers):
                    return cls(place, None)
        return cls(here if folder.is_relative_to(here) else folder, None)

    def at(self, tree: Tree, settings: Settings | None = None) -> "Project":
        """The same project, seen through another tree and by default that tree's settings."""
        view = Project(self.root, self.repo, tree, settings)
        view.track, view.home = self.track, self.home
        return view

    def under_settings_of(self, trusted: "Project") -> "Project":
        """This tree by the settings of another. Whatever either of the two covers is covered."""
        files = tuple(dict.fromkeys([*trusted.settings.files, *self.settings.files]))
        instructions = self.settings.instructions
        if trusted.instructions.are_covered or self.instructions.are_covered:
            instructions = True
        return self.at(self.tree, trusted.settings._replace(files=files, instructions=instructions))

    @property
    def settings(self) -> Settings:
        if self._settings is None:
            self._settings = load_settings(self.tree.read)
        return self._settings

    @property
    def settings_file(self) -> str:
        return file_in_use(self.tree.read)

    def require_repo(self, command: str) -> Repo:
        if not self.repo:
            raise MemfileError(f"{command} needs a git repository, and {self.root} is not in one.")
        return self.repo

    def name_of(self, path: Path) -> str:
        real = Path(os.path.realpath(path))
        return (real.relative_to(self.root) if real.is_relative_to(self.root) else real).as_posix()

    @cached_property
    def store_folder(self) -> str:
        store = os.path.expanduser(self.settings.store)  # noqa: PTH111
        return self.name_of(self.root / self.home / store)

    @property
    def notes_folder(self) -> str:
        return self.home + NOTES_FOLDER

    @property
    def local_folder(self) -> str:
        return self.home + LOCAL_FOLDER

    @cached_property
    def instructions(self) -> Instructions:
        return Instructions(self)

    def is_outside(self, name: str) -> bool:
        return os.path.isabs(name)  # noqa: PTH117

    def is_store(self, name: str) -> bool:
        return name.startswith(self.store_folder + "/") and name.endswith(".md")

    def is_notes(self, name: str) -> bool:
        return name.startswith(self.notes_folder + "/") and name.endswith(".md")

    def is_loaded(self, name: str) -> bool:
        """Whether the `files` setting covers `name`: a file that agents load whole."""
        is_listed = globs.matches(self.settings.files, name)
        return is_listed and not self.is_store(name) and not self.is_excluded(name)

    def is_excluded(self, name: str) -> bool:
        return globs.contains(self.settings.exclude, name)

    def shared_files(self) -> list[str]:
        """The memory and store files in the tree: those that git has, or would take."""
        return list(dict.fromkeys(filter(None, self._targets.values())))

    def out_of_reach(self) -> list[str]:
        """A sentence for each place that agents may load from, and that is not read."""
        links = [name for name, target in self._targets.items() if target is None]
        if self.instructions.are_covered:
            names = (*self.instructions.entry_points, *self.instructions.folder_links)
            links += [name for name in names if self.tree.follow(name) is None]
        reasons = [f"{name} is a link that leaves the project" for name in dict.fromkeys(links)]
        if isinstance(self.tree, WorkingTree):
            reasons += [f"the folder {n} cannot be read" for n in self.tree.unreadable_folders]
        reasons += [*self.instructions.broken_links(), *protection.unmatched(self)]
        reasons += self._settings_without_effect()
        return [*reasons, *filter(None, [self.instructions.left_unchecked()])]

    def _settings_without_effect(self) -> Iterator[str]:
        if is_pyproject_overridden(self.tree.read):
            yield f"[tool.memfile] in {PYPROJECT} is ignored, because there is a {OWN_FILE}"
        for glob in self.settings.budgets:
            if not protection.files_matching(self, glob):
                yield f"`budgets` names {glob}, which matches no file"

    @cached_property
    def _targets(self) -> dict[str, str | None]:
        own = (self.store_folder + "/", self.notes_folder + "/")
        found = [
            name
            for name in self.tree.paths_with(*own, *globs.fragments(self.settings.files))
            if self.is_loaded(name) or (name.startswith(own) and name.endswith(".md"))
        ]
        return {name: self.tree.follow(name) for name in found}

    def listed_files(self) -> list[str]:
        """The shared files, and those that `files` names although git ignores them."""
        named = [name for name in self.settings.files if self.tree.read(name) is not None]
        own = [self.tree.follow(name) or name for name in named]
        return list(dict.fromkeys([*self.shared_files(), *own]))

    def memory_files(self) -> list[str]:
        """Every memory file, notes file and store file, also those that git ignores."""
        return list(dict.fromkeys([*self.listed_files(), *self.notes(), *self.store()]))

    def covered_files(self) -> list[str]:
        """What a command looks at when it is given no path."""
        found = self.instructions.covered()
        return list(dict.fromkeys([*self.memory_files(), *found, *self._protected_prose()]))

    def covered_instructions(self) -> list[str]:
        """The covered files that are ordinary markdown."""
        names = [n for n in self.covered_files() if not (self.is_store(n) or self.is_notes(n))]
        return [name for name in names if not self.is_memory(name)]

    def reviewed_files(self) -> list[str]:
        """The covered files that git has, or would take."""
        found = self.instructions.covered(only_shared=True)
        return list(dict.fromkeys([*self.shared_files(), *found, *self._protected_prose()]))

    def _protected_prose(self) -> list[str]:
        return list(filter(protection.is_markdown, protection.protected_files(self)))

    def notes(self) -> list[str]:
        return self._files_in(self.notes_folder, "*.md")

    def store(self) -> list[str]:
        return self._files_in(self.store_folder, "*/*.md")

    def _files_in(self, folder: str, pattern: str) -> list[str]:
        base = self.root / folder
        if isinstance(self.tree, GitTree) or self.name_of(base) != folder:
            return []
        for searched in (base, *base.glob("*/")):
            if searched.is_dir():
                os.scandir(searched).close()  # glob would take one that it cannot read for empty
        found = (f"{folder}/{path.relative_to(base).as_posix()}" for path in base.glob(pattern))
        return sorted(name for name in found if self.name_of(self.root / name) == name)

    def require_files(self) -> list[str]:
        found = self.covered_files()
        if not found:
            raise self.no_memory()
        return found

    def no_memory(self) -> MemfileError:
        advice = "`memfile init` creates one"
        if os.path.lexists(self.root / DEFAULT_NAME):
            advice = (
                f"{DEFAULT_NAME} is ignored by git, left out by `files`, or a link to elsewhere"
            )
        return MemfileError(f"No memory file found in {self.root}; {advice}.")

    def choose(self, file: Path | None = None, start: Path | None = None) -> str:
        """The name of `file`, or else of the nearest memory file from `start` upward.

        An ordinary file that `files` lists is chosen only where there is no memory file.
        """
        if file:
            return self.name_of(file)
        nearby = list(self._upward((start or Path.cwd()).resolve()))
        if nearest := next(filter(self.is_memory, nearby), None):
            return nearest
        loaded = [n for n in self.memory_files() if not (self.is_store(n) or self.is_notes(n))]
        candidates = list(filter(self.is_memory, loaded)) or nearby[:1] or loaded
        if not candidates:  # a CLAUDE.md may be in the memory format
            candidates = list(filter(self.is_memory, self.instructions.found))
        if len(candidates) > 1:
            several = ", ".join(candidates[:_MOST_NAMED])
            raise MemfileError(f"There are several memory files ({several}); pick one with --file.")
        if not candidates:
            raise self.no_memory()
        return candidates[0]

    def is_memory(self, name: str) -> bool:
        """Whether `name` exists, and is in the memory format."""
        try:
            document = self.document(name)
        except ContentError:
            if self.is_loaded(name):  # passing it over could choose another memory file
                raise
            return False
        return document is not None and document.kind is Kind.MEMORY

    def _upward(self, start: Path) -> Iterator[str]:
        tails = [posixpath.basename(pattern) for pattern in self.settings.files]
        for folder in (start, *start.parents):
            if not folder.is_relative_to(self.root):
                return
            for tail in tails:
                name = (folder / tail).relative_to(self.root).as_posix()
                if self.is_loaded(name) and (folder / tail).is_file():
                    yield self._own(name)

    def _own(self, name: str) -> str:
        target = self.tree.follow(name)
        if target is None and self.repo:
            raise MemfileError(f"{name} is a link that leaves the repository; --file follows it.")
        return target or self.name_of(self.root / name)

    def read(self, name: str) -> bytes | None:
        if isinstance(self.tree, WorkingTree) and self.is_outside(name):
            return read_bytes(Path(name))
        return self.tree.read(name)

    def document(self, name: str) -> Document | None:
        data = self.read(name)
        return None if data is None else self._parse(data, name)

    def load(self, name: str) -> Document:
        document = self.document(name)
        if document is None:
            path = self.root / name
            raise MemfileError(f"{name} {'is not a file' if path.exists() else 'does not exist'}.")
        return document

    def private_folder(self, name: str | None = None) -> Path:
        """A folder that git ignores, by a .gitignore of its own; created if it is missing."""
        name = name or self.local_folder
        folder = self.root / name
        if self.name_of(folder) != name:
            raise MemfileError(f"{name} is reached through a link; memfile will not write there.")
        ignore = folder / ".gitignore"
        if not (ignore.exists() and ignore.stat().st_size):
            folder.mkdir(parents=True, exist_ok=True)
            ignore.write_text("*\n")
        return folder
