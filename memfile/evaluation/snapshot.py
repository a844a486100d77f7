"""The project as it stood when an evaluation began, and each run's copy of it.

The snapshot is a new repository of one commit, which leaves the memory out. The memory lies
beside it, ignored, so that a task's set-up finds the same files in both arms. Only then does
`Snapshot.commit_to` delete the memory or commit it.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Collection, Iterable
from pathlib import Path

from memfile.errors import MemfileError
from memfile.evaluation.copying import STATE, Copier, is_entry, under
from memfile.evaluation.results import Arm
from memfile.git.scratch import Scratch
from memfile.git.trees import stays_inside
from memfile.project import DEFAULT_NAME, SESSIONS_FOLDER, Project

OUTPUT_FOLDER = f"{STATE}/eval"


class Snapshot:
    def __init__(self, project: Project, folder: Path, hidden: Iterable[Path]) -> None:
        """Copy `project` into `folder`, without the `hidden` files and folders."""
        if folder.is_relative_to(project.root):
            raise MemfileError(
                f"The temporary folder lies inside {project.root}, where an agent would find "
                "the memory; point TMPDIR elsewhere."
            )
        self.checkout = project.root
        self.root = folder / (project.root.name or "project")
        copier = Copier(
            project, self.root, [OUTPUT_FOLDER, SESSIONS_FOLDER, *map(project.name_of, hidden)]
        )
        self._settings = project.settings._replace(store=copier.store)
        self._folders = (STATE, copier.store)
        self._shared = copier.shared()

        original = _memory_in(project, self._shared)
        copier.copy(self._shared | original)
        repo = Scratch(self.root)
        repo.init()
        self._memory = _memory_in(Project(self.root, repo, settings=self._settings), known=original)
        if not self._memory:
            raise project.no_memory()
        code = self._shared - self._memory
        repo.commit((name for name in code if not under(name, *self._folders)), "Start")
        globs = [f"/{pattern.removeprefix('./')}" for pattern in self._settings.files]
        repo.ignore([*globs, *map(_literal, [*self._folders, *self._memory])])

    def fingerprint(self) -> str:
        """Changes when the memory does."""
        digest = hashlib.sha256()
        for name in sorted(self._memory):
            digest.update(os.fsencode(name) + b"\0" + (self.root / name).read_bytes())
        return digest.hexdigest()

    def copy_into(self, folder: Path) -> Path:
        return Path(shutil.copytree(self.root, folder / self.root.name, symlinks=True))

    def commit_to(self, arm: Arm, copy: Path) -> None:
        """Take the memory out of `copy`, or put it into its history."""
        if not (copy / ".git").is_dir():
            raise MemfileError("the set-up removed the git repository")
        repo = Scratch(copy)
        repo.ignore([])
        project = Project(copy, repo, settings=self._settings)
        memory = _memory_in(project, known=self._memory)
        if not memory:
            raise MemfileError("the set-up removed the memory")
        places = [*self._folders, *(name for name in memory if not under(name, *self._folders))]
        if repo.has_recorded(places):
            raise MemfileError("the set-up gave the memory to git, where the off arm could read it")
        shared = [name for name in {*self._shared, *project.tree.paths} if under(name, *places)]
        if arm == "off":
            for name in places:
                _remove(copy, name)
        repo.commit(shared, "Prepare")


def _memory_in(project: Project, more: Iterable[str] = (), known: Collection[str] = ()) -> set[str]:
    """The memory files, with those that git ignores, their targets, and the links to them."""
    root = project.root
    names = {DEFAULT_NAME, *project.settings.files, *project.tree.paths, *more, *known}
    found = {name for name in names if name in known or project.is_loaded(name)}
    found |= {project.name_of(root / name) for name in found} | set(project.memory_files())
    found |= {n for n in names if (root / n).is_symlink() and project.name_of(root / n) in found}
    return {name for name in found if stays_inside(name) and (root / name).is_file()}


def _literal(name: str) -> str:
    """The ignore pattern for `name` alone."""
    return "/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", name)


def _remove(root: Path, name: str) -> None:
    path = root / name
    if not path.parent.resolve().is_relative_to(root.resolve()):
        return  # never delete through a link
    if is_entry(path):
        path.unlink()
    elif path.is_dir():
        shutil.rmtree(path)
