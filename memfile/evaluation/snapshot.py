"""The project as it stood when an evaluation began, and each run's copy of it.

The snapshot is a new repository of one commit, which leaves the memory out. Nothing in it leads
back to the original. The memory lies beside the commit, ignored, so that a task's set-up finds the
same files in both arms. Only then does `Snapshot.commit_to` delete the memory or commit it.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

import tomlkit

from memfile.errors import MemfileError
from memfile.git.process import literal
from memfile.git.repo import Repo
from memfile.git.trees import stays_inside
from memfile.hosts import table
from memfile.hosts.record import Host
from memfile.project import DEFAULT_NAME, SESSIONS_FOLDER, Project, globs, settings
from memfile.system.disk import decode, remove
from memfile.system.real_paths import real_path

OUTPUT_FOLDER = ".memfile/eval"

_STATE = ".memfile"
_DEFAULT_STORE = settings.Settings().store
_NEVER_COPIED = {".git", ".venv", "venv", "node_modules", "__pycache__"}
_PLAIN_GIT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "LC_ALL": "C"}


class Snapshot:
    def __init__(self, project: Project, folder: Path, hidden: Iterable[Path]) -> None:
        """Copy `project` into `folder`, without the `hidden` files and folders."""
        if folder.is_relative_to(project.root):
            raise MemfileError(
                f"The temporary folder lies inside {project.root}, where an agent would find "
                "the memory; point TMPDIR elsewhere."
            )
        self.root = folder / (project.root.name or "project")
        self._hidden = (OUTPUT_FOLDER, SESSIONS_FOLDER, *map(project.name_of, hidden))
        store = named_store = Path(project.settings.store).as_posix()
        if store != project.store_folder or not stays_inside(store):
            store = _DEFAULT_STORE
        self._settings = project.settings._replace(store=store)
        self._folders = (_STATE, store)
        self._shared = {n for n in _shared_files(project) if not _under(n, *self._hidden)}

        original = _memory_in(project, self._shared)
        self._copy(project, self._shared | original)
        if store != named_store:
            self._repoint_store(project)
        repo = _repo_at(self.root)
        repo.run("init", "--quiet", "--initial-branch=main")
        # Maintenance would run on while the folder is being copied.
        repo.run("config", "gc.auto", "0")
        repo.run("config", "maintenance.auto", "false")
        self._memory = _memory_in(Project(self.root, repo, settings=self._settings), known=original)
        if not self._memory:
            raise project.no_memory()
        code = [name for name in self._shared - self._memory if not _under(name, *self._folders)]
        _commit(repo, code, "Start")
        patterns = list(map(globs.cleaned, self._settings.files))
        for name in (*self._folders, *self._memory):
            patterns.append(re.sub(r"[][*?\\ ]", r"\\\g<0>", name))
        _ignore(repo, patterns)
        digest = hashlib.sha256()
        for name in sorted(self._memory):
            digest.update(os.fsencode(name) + b"\0" + (self.root / name).read_bytes())
        self.fingerprint = digest.hexdigest()  # it changes when the memory does

    def copy_into(self, folder: Path) -> Path:
        return shutil.copytree(
            self.root, folder / self.root.name, symlinks=True, copy_function=_copy_file
        )

    def commit_to(self, arm: str, copy: Path) -> None:
        """Take the memory out of `copy`, or put it into its history."""
        repo = _repo_at(copy)
        if not repo.git_dir.is_dir():
            raise MemfileError("the set-up removed the git repository")
        _ignore(repo, [])
        project = Project(copy, repo, settings=self._settings)
        memory = _memory_in(project, known=self._memory)
        if not memory:
            raise MemfileError("the set-up removed the memory")
        places = [*self._folders, *(name for name in memory if not _under(name, *self._folders))]
        specs = ("--", *map(literal, places))
        in_history = repo.run("rev-list", "--all", "--reflog", "--full-history", "-1", *specs)
        if in_history or repo.run("ls-files", *specs):
            raise MemfileError("the set-up gave the memory to git, where the off arm could read it")
        shared = [name for name in {*self._shared, *project.tree.paths} if _under(name, *places)]
        if arm == "off":
            for name in places:
                _remove(copy, name)
        _commit(repo, shared, "Prepare", "--only", "--pathspec-from-file=-", "--pathspec-file-nul")

    def _copy(self, project: Project, names: Iterable[str]) -> None:
        """Copy the files `names`, memfile's own folder and the store."""
        self.root.mkdir()
        store = project.root / project.store_folder
        folders = {_STATE: (project.root / _STATE).resolve(), self._settings.store: store}
        for name, folder in folders.items():
            for path in _walk(folder):
                self._copy_content(path, f"{name}/{path.relative_to(folder).as_posix()}")
        moves = {store: self.root / self._settings.store, project.root: self.root}
        for name in names:
            if _under(name, *self._folders):
                continue
            if (project.root / name).is_symlink():
                self._copy_link(project.root / name, name, moves)
            else:
                self._copy_content(project.root / name, name)

    def _copy_content(self, source: Path, name: str) -> None:
        if source.is_file() and not _under(name, *self._hidden):
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            _copy_file(source, self.root / name)

    def _copy_link(self, source: Path, name: str, moves: dict[Path, Path]) -> None:
        target, link = Path(real_path(source)), self.root / name
        if old := next(filter(target.is_relative_to, moves), None):
            destination = os.path.relpath(moves[old] / target.relative_to(old), link.parent)
        elif target.is_dir() and not any(old.is_relative_to(target) for old in moves):
            destination = str(target)
        else:
            self._copy_content(target, name)
            return
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(destination, target_is_directory=target.is_dir())

    def _repoint_store(self, project: Project) -> None:
        """Make the settings name the copy's own store, and not say where the real one is."""
        name = project.settings_file
        text, encoding = decode(project.read(name) or b"", name)
        document: Any = tomlkit.parse(text)
        document.get("tool", {}).get("memfile", document)["store"] = _DEFAULT_STORE
        (self.root / name).unlink(missing_ok=True)  # it may be a link
        (self.root / name).write_bytes(encoding.encode(tomlkit.dumps(document)))


def _shared_files(project: Project) -> Iterator[str]:
    """What git has or would take, down into submodules; outside git, nearly everything."""
    # Git often ignores these, yet without them nothing would load the on arm's memory.
    wiring = list(table.INSTRUCTION_FILES)
    for host in table.HOSTS.values():
        wiring += settings_files(host) + host.file_lists
    listed = project.tree.paths if project.repo else ["."]
    for name in (*listed, *wiring):
        for path in _walk(project.root / name):
            yield path.relative_to(project.root).as_posix()


def settings_files(host: Host) -> tuple[str, ...]:
    """Where a project sets up the host's hooks and MCP servers."""
    hook_files = (host.hooks.file, host.hooks.toml_file) if host.hooks else ()
    return (*host.settings_files, *filter(None, hook_files))


def _walk(path: Path) -> Iterator[Path]:
    if path.is_symlink() or path.is_file():
        yield path
    elif path.is_dir():
        for child in path.iterdir():
            if child.name not in _NEVER_COPIED:
                yield from _walk(child)


def _under(name: str, *folders: str) -> bool:
    return any(f"{name}/".startswith(f"{folder}/") for folder in folders)


def _memory_in(project: Project, more: Iterable[str] = (), known: Collection[str] = ()) -> set[str]:
    """The memory files, with those that git ignores, their targets, and the links to them."""
    root = project.root
    names = {DEFAULT_NAME, *project.settings.files, *project.tree.paths, *more, *known}
    found = {*known, *filter(project.is_loaded, names)}
    found |= {project.name_of(root / name) for name in found} | set(project.memory_files())
    found |= {n for n in names if (root / n).is_symlink() and project.name_of(root / n) in found}
    return {name for name in found if stays_inside(name) and (root / name).is_file()}


def _copy_file(source: str | Path, target: str | Path) -> None:
    """As `shutil.copy2` does elsewhere. On Windows it makes a system call that Wine lacks."""
    shutil.copyfile(source, target)
    shutil.copystat(source, target)


def _remove(root: Path, name: str) -> None:
    path = root / name
    if path.parent.resolve().is_relative_to(root.resolve()):  # never delete through a link
        remove(path)


def _repo_at(root: Path) -> Repo:
    """Without the user's git settings, whose hooks, filters and signing could fail or prompt."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": "memfile", f"GIT_{role}_EMAIL": "memfile@example.invalid"}
    return Repo(root, root / ".git", root / ".git", env | _PLAIN_GIT)


def _commit(repo: Repo, paths: Iterable[str], message: str, *options: str) -> None:
    """Stage those `paths` that exist, and commit them unless a merge is under way."""
    present = [f"{path}\0" for path in sorted(paths) if os.path.lexists(repo.root / path)]
    listed = os.fsencode("".join(present))
    repo.write_index("update-index", "--add", "-z", "--stdin", stdin=listed)
    if not repo.operation:
        commit = ("--literal-pathspecs", "commit", "--allow-empty", "--no-gpg-sign", "-m", message)
        repo.write_index(*commit, *options, stdin=listed)


def _ignore(repo: Repo, patterns: Iterable[str]) -> None:
    """Have git ignore `patterns` from the root, in place of those given before."""
    exclude = repo.git_dir / "info" / "exclude"
    exclude.parent.mkdir(exist_ok=True)
    exclude.write_bytes(os.fsencode("".join(f"/{pattern}\n" for pattern in patterns)))
