"""The guarded files as a turn began, so that an agent answers only for its own changes."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from memfile.chain import personal
from memfile.errors import MemfileError
from memfile.git.trees import GitTree
from memfile.hosts.table import HOSTS
from memfile.integrations.hooks.prefilter import has_guarded_name
from memfile.lint import direct_edit
from memfile.project import LOCAL_FOLDER, Project, protection, settings

Snapshot = dict[str, str]  # each guarded file's bytes, as Latin-1


@dataclass
class Turn:
    snapshot: Snapshot = field(default_factory=dict)  # the files as the turn began
    taken: float = 0
    head: str | None = None
    undo: Snapshot = field(default_factory=dict)  # the versions that the agent was asked to restore
    sent_back: bool = False  # whether the last stop was answered with more work
    notes: list[str] = field(default_factory=list)  # the run notes that had their reminder

    def begin(self, project: Project) -> None:
        """Take the files as they are now for the start of a turn."""
        self.snapshot = snapshot(project)
        self.taken = time.time()
        self.head = project.repo.head if project.repo else None

    def indirect_names(self, project: Project) -> list[str]:
        """The guarded files whose own names do not show that they are."""
        names = []
        for name in self.snapshot:
            if (project.root / name).is_symlink():
                names.append(project.tree.follow(name) or name)
            elif not project.is_store(name) and not has_guarded_name(name):
                names.append(name)
        return names

    def _as_begun(self, project: Project) -> Project:
        """`project` under the settings that the turn began with."""
        with suppress(MemfileError):
            earlier = settings.load(lambda name: _bytes(self.snapshot, name))
            return project.at(project.tree, earlier)
        return project

    def restores(self, project: Project, name: str, new: bytes | None) -> bool:
        """Whether `new` is acceptable as the version that the agent was asked to go back to."""
        if name not in self.undo:
            return False
        return not direct_edit.objections(project, name, _bytes(self.undo, name), new)

    def faults(self, project: Project) -> dict[str, list[str]]:
        """By file, the objections to what has changed during this turn."""
        if project.repo and project.repo.operation:  # the files hold other people's commits
            return {}
        judge = self._as_begun(project)
        found = {}
        now = snapshot(judge)
        for name in self.snapshot | now:
            old = _bytes(self.snapshot, name)
            new = _bytes(now, name)
            objections = direct_edit.objections(judge, name, old, new)
            if objections and (pulled := self._pulled(project, name)):
                remaining = direct_edit.objections(judge, name, pulled.read(name), new)
                objections = [objection for objection in objections if objection in remaining]
            if objections and not self.restores(judge, name, new):
                found[name] = objections
        return found

    def _pulled(self, project: Project, name: str) -> GitTree | None:
        """HEAD, if a pull, a merge or a switch of branches brought the file's version in it."""
        repo = project.repo
        if not repo or repo.head in (None, self.head) or Path(name).is_absolute():
            return None
        path = f":(literal){project.tree.follow(name) or name}"
        unseen = ("HEAD", "--not", "--remotes", *filter(None, [self.head]))
        written = repo.run(
            "log", "--no-merges", "--no-show-signature", "--format=%at", *unseen, "--", path
        )
        is_agents = any(int(second) >= int(self.taken) for second in written.split())
        return None if is_agents else GitTree(repo, repo.head)


def _bytes(versions: Snapshot, name: str) -> bytes | None:
    return versions[name].encode("latin-1") if versions.get(name) else None


def guarded_names(project: Project) -> list[str]:
    """Each guarded file under one name that the settings know it by, which may be a link's."""
    names = [*settings.FILES, *project.memory_files(), *protection.protected_files(project)]
    names += filter(project.is_loaded, project.tree.paths)
    if project.settings.allowed_signers:
        names.append(project.settings.allowed_signers)
    if project.settings.instructions is not False:
        names += project.instructions.found
    by_file: dict[str, str] = {}
    for name in names:
        if direct_edit.is_guarded(project, name) and not name.startswith(LOCAL_FOLDER):
            by_file.setdefault(os.path.realpath(project.root / name), name)
    return list(by_file.values())


def _user_instructions(project: Project) -> list[str]:
    """The files in which hosts keep a user's instructions for every project."""
    paths = (host.user_path(name) for host in HOSTS.values() for name in host.user_files)
    return [project.name_of(Path(path)) for path in paths]


def snapshot(project: Project) -> Snapshot:
    names = [*guarded_names(project), *personal.host_memory(project), *_user_instructions(project)]
    contents = {name: project.read(name) for name in names}
    return {name: data.decode("latin-1") for name, data in contents.items() if data is not None}
