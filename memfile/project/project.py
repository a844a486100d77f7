"""A project: its root, its settings, and which of its files are memory."""

import os
from collections.abc import Callable, Iterator
from functools import cache, cached_property, lru_cache, wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from memfile.document import Document, Kind, parse_bytes
from memfile.errors import ContentError, MemfileError
from memfile.git.repo import Repo, names
from memfile.git.trees import GitTree, Tree, WorkingTree
from memfile.hosts import table
from memfile.project import globs
from memfile.project.settings import (
    OWN_FILE,
    PYPROJECT,
    Settings,
    file_in_use,
)
from memfile.project.settings import load as load_settings
from memfile.system.disk import patiently, read_bytes
from memfile.system.real_paths import real_path

P = ParamSpec("P")
T = TypeVar("T")

DEFAULT_NAME = "MEMORY.md"
NOTES_FOLDER = ".memfile/notes"
RECORDS = ".memfile/sources.md"  # see `line_sources`
LOCAL_FOLDER = ".memfile/local"
SESSIONS_FOLDER = f"{LOCAL_FOLDER}/sessions"

_MOST_KEPT = 256  # parsed documents, for the checks across a project's instruction files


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
        self.home = ""  # the folder that holds `.memfile/`, with its slash; usually the root
        self.answers: dict[object, Any] = {}  # for `per_project`
        self._settings = settings
        self._parse = lru_cache(maxsize=_MOST_KEPT)(parse_bytes)
        self._read_once = cache(self.tree.read)  # what git holds does not change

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

                write_lock.recover(repo, project.private_folder(LOCAL_FOLDER))
            return project
        for markers in ((OWN_FILE, ".memfile"), (DEFAULT_NAME, PYPROJECT)):
            for place in (folder, *folder.parents):
                if any((place / marker).exists() for marker in markers):
                    return cls(place, None)
        return cls(here if folder.is_relative_to(here) else folder, None)

    def at(self, tree: Tree, settings: Settings | None = None) -> "Project":
        """The same project, seen through another tree and by default that tree's settings."""
        view = Project(self.root, self.repo, tree, settings)
        view.home = self.home
        return view

    def under_settings_of(self, trusted: "Project") -> "Project":
        """This tree by the settings of another. Whatever either of the two covers is covered."""
        files = tuple(dict.fromkeys([*trusted.settings.files, *self.settings.files]))
        instructions = trusted.settings.instructions or self.settings.instructions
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
        real = Path(real_path(path))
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

    def is_outside(self, name: str) -> bool:
        return os.path.isabs(name)  # noqa: PTH117

    def is_store(self, name: str) -> bool:
        """Whether the file holds facts alone, and no agent loads it."""
        is_topic = name.startswith(self.store_folder + "/") and name.endswith(".md")
        return is_topic or name == RECORDS

    def is_notes(self, name: str) -> bool:
        return name.startswith(self.notes_folder + "/") and name.endswith(".md")

    def is_loaded(self, name: str) -> bool:
        """Whether the `files` setting covers `name`: a file that agents load whole."""
        is_listed = globs.matches(self.settings.files, name)
        return is_listed and not self.is_store(name) and not self.is_excluded(name)

    def is_excluded(self, name: str) -> bool:
        return globs.contains(self.settings.exclude, name)

    @cached_property
    def memory_targets(self) -> dict[str, str | None]:
        """The memory, notes and store files in the tree, each with the file that it leads to."""
        own = (self.store_folder + "/", self.notes_folder + "/", RECORDS)
        found = {}
        for name in self.tree.paths_with(*own, *globs.fragments(self.settings.files)):
            if self.is_loaded(name) or self.is_store(name) or self.is_notes(name):
                found[name] = self.tree.follow(name)
        return found

    @cached_property
    def ignored_files(self) -> list[str]:
        """What git ignores and a host reads all the same. Only hosts' folders are entered."""
        if not isinstance(self.tree, WorkingTree):
            return []
        if not self.repo:  # there the tree leaves out hidden folders
            paths = [f"{path.name}/" for path in self.root.glob(".*/")]
        else:
            options = ("--others", "--ignored", "--exclude-standard", "--directory")
            paths = names(self.repo.run("ls-files", "-z", *options))
        found: list[str] = []
        for path in paths:
            found += self._instructions_in(path) if path.endswith("/") else [path]
        return found

    def _instructions_in(self, folder: str) -> Iterator[str]:
        for pattern in table.patterns_inside(folder):
            for path in sorted((self.root / folder).glob(pattern)):
                yield path.relative_to(self.root).as_posix()

    def shared_files(self) -> list[str]:
        """The memory, notes and store files that git has, or would take."""
        return list(dict.fromkeys(filter(None, self.memory_targets.values())))

    def memory_files(self) -> list[str]:
        """Those, and the ones that git ignores."""
        own = []
        for name in (*self.settings.files, RECORDS, *filter(self.is_loaded, self.ignored_files)):
            if self.tree.read(name) is not None:
                own.append(self.tree.follow(name) or name)
        return list(dict.fromkeys([*self.shared_files(), *own, *self.notes(), *self.store()]))

    def loaded_files(self) -> list[str]:
        """Those that agents load whole: no store file, and no run notes."""
        return [n for n in self.memory_files() if not (self.is_store(n) or self.is_notes(n))]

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

    def no_memory(self) -> MemfileError:
        advice = "`memfile init` creates one"
        if os.path.lexists(self.root / DEFAULT_NAME):
            advice = (
                f"{DEFAULT_NAME} is left out by `files` or `exclude`, or is a link to elsewhere"
            )
        return MemfileError(f"No memory file found in {self.root}; {advice}.")

    def is_memory(self, name: str) -> bool:
        """Whether `name` exists, and is in the memory format."""
        try:
            document = self.document(name)
        except ContentError:
            if self.is_loaded(name):  # passing it over could choose another memory file
                raise
            return False
        return document is not None and document.kind is Kind.MEMORY

    def read(self, name: str) -> bytes | None:
        if not isinstance(self.tree, WorkingTree):
            return self._read_once(name)
        return read_bytes(Path(name)) if self.is_outside(name) else self.tree.read(name)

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
        if ignore.is_symlink() or read_bytes(ignore) != b"*\n":
            folder.mkdir(parents=True, exist_ok=True)
            patiently(lambda: ignore.unlink(missing_ok=True))  # another writer may be doing this
            patiently(ignore.write_bytes, b"*\n")
        return folder


def per_project(
    function: Callable[Concatenate[Project, P], T],
) -> Callable[Concatenate[Project, P], T]:
    """Keep a function's answers for as long as the project that it is asked about."""

    @wraps(function)
    def remembering(project: Project, /, *args: P.args, **options: P.kwargs) -> T:
        key = function, args, *options.items()
        if key not in project.answers:
            project.answers[key] = function(project, *args, **options)
        answer: T = project.answers[key]
        return answer

    return remembering
