"""A project: its root, its settings, and which of its files are memory."""

import os
import posixpath
import re
from functools import cache, cached_property
from pathlib import Path

from memfile.document import Document, parse_bytes
from memfile.errors import MemfileError
from memfile.git.repo import Repo
from memfile.git.trees import GitTree, Tree, WorkingTree
from memfile.project import settings
from memfile.project.settings import Settings
from memfile.system.disk import read_bytes
from memfile.system.progress import Tracker, untracked

DEFAULT_NAME = "MEMORY.md"
NOTES_FOLDER = ".memfile/notes"
LOCAL_FOLDER = ".memfile/local"
SESSIONS_FOLDER = f"{LOCAL_FOLDER}/sessions"


class Project:
    """Files are named by their path from the root, or by an absolute one if they lie outside.

    A project keeps what it has read about git, so make a new one for each command.
    """

    def __init__(
        self, root: Path, repo: Repo | None, tree: Tree | None = None, rules: Settings | None = None
    ) -> None:
        self.root = root
        self.repo = repo
        self.tree = tree or WorkingTree(root, repo)
        self._settings = rules
        self.track: Tracker = untracked  # the command line puts a progress bar here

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
        for markers in ((settings.OWN_FILE, ".memfile"), (DEFAULT_NAME, settings.PYPROJECT)):
            for place in (folder, *folder.parents):
                if any((place / marker).exists() for marker in markers):
                    return cls(place, None)
        return cls(here if folder.is_relative_to(here) else folder, None)

    def at(self, tree: Tree, rules: Settings | None = None) -> "Project":
        """The same project, seen through another tree and by default that tree's settings."""
        view = Project(self.root, self.repo, tree, rules)
        view.track = self.track
        return view

    @property
    def settings(self) -> Settings:
        if self._settings is None:
            self._settings = settings.load(self.tree.read)
        return self._settings

    def require_repo(self, command: str) -> Repo:
        if not self.repo:
            raise MemfileError(f"{command} needs a git repository, and {self.root} is not in one.")
        return self.repo

    def name_of(self, path: Path) -> str:
        real = Path(os.path.realpath(path))
        return (real.relative_to(self.root) if real.is_relative_to(self.root) else real).as_posix()

    @cached_property
    def store_folder(self) -> str:
        return self.name_of(self.root / os.path.expanduser(self.settings.store))  # noqa: PTH111

    def is_outside(self, name: str) -> bool:
        return os.path.isabs(name)  # noqa: PTH117

    def is_store(self, name: str) -> bool:
        return name.startswith(self.store_folder + "/") and name.endswith(".md")

    def is_notes(self, name: str) -> bool:
        return name.startswith(NOTES_FOLDER + "/") and name.endswith(".md")

    def is_loaded(self, name: str) -> bool:
        """Whether the `files` setting covers `name`: a file that agents load whole."""
        return bool(_glob(self.settings.files).fullmatch(name)) and not self.is_store(name)

    def shared_files(self) -> list[str]:
        """The memory and store files in the tree: those that git has, or would take."""
        return list(dict.fromkeys(filter(None, self._targets.values())))

    def links_out(self) -> list[str]:
        """The memory files that are not read, because they are links that leave the project."""
        return [name for name, target in self._targets.items() if target is None]

    def out_of_reach(self) -> list[str]:
        """A sentence for each place that may hold memory, and is not read."""
        reasons = [f"{name} is a link that leaves the project" for name in self.links_out()]
        if isinstance(self.tree, WorkingTree):
            reasons += [f"the folder {n} cannot be read" for n in self.tree.unreadable_folders]
        return reasons

    @cached_property
    def _targets(self) -> dict[str, str | None]:
        covered = _glob(self.settings.files).fullmatch
        found = (n for n in self.tree.paths if covered(n) or self.is_store(n) or self.is_notes(n))
        return {name: self.tree.follow(name) for name in found}

    def memory_files(self) -> list[str]:
        """Every memory file, notes file and store file, also those that git ignores."""
        named = [n for n in self.settings.files if self.tree.read(n) is not None]
        own = [self.tree.follow(name) or name for name in named]
        return list(dict.fromkeys([*self.shared_files(), *own, *self.notes(), *self.store()]))

    def notes(self) -> list[str]:
        return self._files_in(NOTES_FOLDER, "*.md")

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
        found = self.memory_files()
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
        """The name of `file`, or else of the nearest memory file from `start` upward."""
        if file:
            return self.name_of(file)
        here = (start or Path.cwd()).resolve()
        tails = [posixpath.basename(pattern) for pattern in self.settings.files]
        for folder in (here, *here.parents):
            if not folder.is_relative_to(self.root):
                break
            for tail in tails:
                name = (folder / tail).relative_to(self.root).as_posix()
                if self.is_loaded(name) and (folder / tail).is_file():
                    return self._own(name)
        loaded = [n for n in self.memory_files() if not (self.is_store(n) or self.is_notes(n))]
        if len(loaded) > 1:
            raise MemfileError(
                f"There are several memory files ({loaded[0]}, {loaded[1]}); pick one with --file."
            )
        if not loaded:
            raise self.no_memory()
        return loaded[0]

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
        return None if data is None else parse_bytes(data, name)

    def load(self, name: str) -> Document:
        document = self.document(name)
        if document is None:
            path = self.root / name
            raise MemfileError(f"{name} {'is not a file' if path.exists() else 'does not exist'}.")
        return document

    def private_folder(self, name: str = LOCAL_FOLDER) -> Path:
        """A folder that git ignores, by a .gitignore of its own; created if it is missing."""
        folder = self.root / name
        if self.name_of(folder) != name:
            raise MemfileError(f"{name} is reached through a link; memfile will not write there.")
        ignore = folder / ".gitignore"
        if not (ignore.exists() and ignore.stat().st_size):
            folder.mkdir(parents=True, exist_ok=True)
            ignore.write_text("*\n")
        return folder


@cache
def _glob(patterns: tuple[str, ...]) -> re.Pattern[str]:
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    cleaned = (pattern.replace("\\", "/").removeprefix("./") for pattern in patterns)
    pieces = (re.split(r"(\*\*/?|[*?])", pattern) for pattern in cleaned)
    return re.compile(
        "|".join("".join(wildcards.get(p) or re.escape(p) for p in ps) for ps in pieces)
    )
