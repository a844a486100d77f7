"""Copies a project, so that nothing in the copy leads back to the original or to its store."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from memfile.errors import MemfileError
from memfile.hosts import table
from memfile.project import Project, settings
from memfile.system.disk import decode

STATE = ".memfile"

_DEFAULT_STORE = settings.Settings().store
_NEVER_COPIED = {".git", ".venv", "venv", "node_modules", "__pycache__"}
_STORE_SETTING = re.compile(r"""(\bstore["']?\s*=\s*)(?:"(?:[^"\\\n]|\\.)+"|'[^'\n]+')""")


class Copier:
    def __init__(self, project: Project, root: Path, hidden: Iterable[str]) -> None:
        """Prepare to copy `project` to `root`, without the `hidden` files and folders."""
        self.project = project
        self.root = root
        self._hidden = tuple(hidden)
        named = Path(project.settings.store)
        is_plain = not named.is_absolute() and named.as_posix() == project.store_folder
        self.store = project.store_folder if is_plain else _DEFAULT_STORE
        self._store_moves = named.as_posix() != self.store

    def shared(self) -> set[str]:
        """What git has or would take, down into submodules; outside git, nearly everything."""
        source = self.project.root
        listed = self.project.tree.paths if self.project.repo else ["."]
        listed = [*listed, *(name for name in _agent_settings() if (source / name).is_file())]
        names = (path.relative_to(source).as_posix() for n in listed for path in _walk(source / n))
        return {name for name in names if not under(name, *self._hidden)}

    def copy(self, names: Iterable[str]) -> None:
        """Copy the files `names`, memfile's own folder and the store."""
        source = self.project.root
        self.root.mkdir()
        self._copy_folder((source / STATE).resolve(), STATE)
        self._copy_folder(source / self.project.store_folder, self.store)
        for name in names:
            if under(name, STATE, self.store):
                continue
            if (source / name).is_symlink():
                self._copy_link(name)
            else:
                self._copy_content(source / name, name)
        if self._store_moves:
            self._repoint_store()

    def _copy_folder(self, folder: Path, name: str) -> None:
        for path in _walk(folder):
            self._copy_content(path, f"{name}/{path.relative_to(folder).as_posix()}")

    def _copy_content(self, source: Path, name: str) -> None:
        if source.is_file() and not under(name, *self._hidden):
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source, self.root / name)

    def _copy_link(self, name: str) -> None:
        target, link = Path(os.path.realpath(self.project.root / name)), self.root / name
        store = self.project.root / self.project.store_folder
        moves = {store: self.root / self.store, self.project.root: self.root}
        if old := next(filter(target.is_relative_to, moves), None):
            destination = os.path.relpath(moves[old] / target.relative_to(old), link.parent)
        elif target.is_dir() and not any(old.is_relative_to(target) for old in moves):
            destination = str(target)
        else:
            self._copy_content(target, name)
            return
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(destination, target_is_directory=target.is_dir())

    def _repoint_store(self) -> None:
        """Make the settings name the copy's own store, and not say where the real one is."""
        for name in settings.FILES:
            if not settings.table_in(name, data := self.project.tree.read(name)) or not data:
                continue
            text, encoding = decode(data, name)
            for match in _STORE_SETTING.finditer(text):
                edited = f'{text[: match.end(1)]}"{_DEFAULT_STORE}"{text[match.end() :]}'
                new = encoding.encode(edited)
                if (settings.table_in(name, new) or {}).get("store") == _DEFAULT_STORE:
                    (self.root / name).unlink(missing_ok=True)
                    (self.root / name).write_bytes(new)
                    return
        raise MemfileError('Write the `store` setting as store = "PATH", so that eval can move it.')


def _agent_settings() -> Iterator[str]:
    """Files that git often ignores, yet without which nothing would load the on arm's memory."""
    yield from table.INSTRUCTION_FILES
    for host in table.HOSTS.values():
        yield from host.settings_files
        yield from host.file_lists
    for hooks in table.HOOKS.values():
        yield from filter(None, [hooks.file, hooks.toml_file])


def under(name: str, *folders: str) -> bool:
    return any(name == folder or name.startswith(f"{folder}/") for folder in folders)


def is_entry(path: Path) -> bool:
    """Whether `path` is something that git can hold."""
    return path.is_symlink() or path.is_file()


def _walk(path: Path) -> Iterator[Path]:
    if is_entry(path):
        yield path
    elif path.is_dir():
        for child in path.iterdir():
            if child.name not in _NEVER_COPIED:
                yield from _walk(child)
