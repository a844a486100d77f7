"""What the hooks know about a session, so that an agent answers only for its own turn."""

import hashlib
import json
import os
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from memfile.errors import MemfileError
from memfile.git.repo import names
from memfile.git.trees import GitTree
from memfile.integrations.hooks.prefilter import LINKS
from memfile.lint import direct_edit
from memfile.project import LOCAL_FOLDER, SESSIONS_FOLDER, Project, settings
from memfile.system import disk

_KEEP_SECONDS = 2 * 24 * 3600

Snapshot = dict[str, str]  # each guarded file's bytes, as Latin-1


@dataclass
class Session:
    snapshot: Snapshot = field(default_factory=dict)  # the files as the turn began
    taken: float = 0
    head: str | None = None
    undo: Snapshot = field(default_factory=dict)  # the versions that the agent was asked to restore
    sent_back: bool = False  # whether the last stop was answered with more work
    work: str = ""  # a digest of the project as the session began
    asked: list[str] = field(default_factory=list)  # the tasks that had their reminder

    def look(self, project: Project) -> None:
        """Take the files as they are now for the start of a turn."""
        self.snapshot = snapshot(project)
        self.taken = time.time()
        self.head = project.repo.head if project.repo else None

    def judge(self, project: Project) -> Project:
        """`project` under the settings that the turn began with."""
        with suppress(MemfileError):
            rules = settings.load(lambda name: _bytes(self.snapshot, name))
            return project.at(project.tree, rules)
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
        judge, found = self.judge(project), {}
        now = snapshot(judge)
        for name in self.snapshot | now:
            old, new = _bytes(self.snapshot, name), _bytes(now, name)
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
    listed = (*settings.FILES, *project.tree.paths, *project.memory_files())
    known = (
        n for n in listed if direct_edit.is_guarded(project, n) and not n.startswith(LOCAL_FOLDER)
    )
    return list({os.path.realpath(project.root / name): name for name in known}.values())


def snapshot(project: Project) -> Snapshot:
    contents = {name: project.read(name) for name in guarded_names(project)}
    return {name: data.decode("latin-1") for name, data in contents.items() if data is not None}


def work_digest(project: Project) -> str:
    """A value that changes when anything in the project does; outside git, every time."""
    repo = project.repo
    if not repo:
        return str(time.time_ns())
    changed = repo.run("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    paths = [project.root / name for name in (*(i[3:] for i in names(changed)), *project.notes())]
    state = repo.head, changed, [path.stat().st_mtime_ns for path in paths if path.exists()]
    return hashlib.sha256(repr(state).encode()).hexdigest()


def load(project: Project, key: str) -> Session | None:
    try:
        return Session(**json.loads(_path(project, key).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def save(project: Project, key: str, session: Session) -> None:
    project.private_folder()
    folder = project.private_folder(SESSIONS_FOLDER)
    folder.chmod(0o700)  # the copies must not be easier to read than the files
    links = [
        project.tree.follow(n) or n for n in session.snapshot if (project.root / n).is_symlink()
    ]
    contents = {
        _path(project, key): json.dumps(asdict(session)),
        project.root / LINKS: "\n".join(links),
    }
    for path, text in contents.items():
        disk.write(path, os.fsencode(text), locked=False)
    for path in folder.glob("*.json"):
        with suppress(FileNotFoundError):  # another session's hook was quicker
            if path.stat().st_mtime < time.time() - _KEEP_SECONDS:
                path.unlink()


def _path(project: Project, key: str) -> Path:
    digest = hashlib.sha256(key.encode(errors="replace")).hexdigest()
    return project.root / SESSIONS_FOLDER / f"{digest[:16]}.json"
