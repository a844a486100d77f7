"""Which commit did what, between the base and HEAD."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from memfile.document import Document, keyed_units
from memfile.document.keyed_units import Key
from memfile.document.parser import parse_past
from memfile.edit.partial_commit import FILE
from memfile.git import log
from memfile.git.log import Commit
from memfile.git.repo import Repo
from memfile.project import NOTES_FOLDER, Project
from memfile.review import outside_entries
from memfile.review.model import Change

State = dict[Key, str]


class Touch(NamedTuple):
    commit: Commit
    is_arrival: bool  # the key was absent before


class Span:
    """The commits after the base, and each one's effect on the memory files."""

    def __init__(self, repo: Repo, view: Project, base: str | None, names: list[str]) -> None:
        self.repo = repo
        self.view = view
        self.settings_files = outside_entries.settings_files(view)
        span = f"{base}..HEAD" if base else "HEAD"
        self.commits = log.commits(repo, span, "--") if repo.head else []
        store = [] if view.is_outside(view.store_folder) else [view.store_folder]
        linked = [name for name in names if not (view.is_loaded(name) or view.is_store(name))]
        paths = [*self.settings_files, *store, NOTES_FOLDER, *linked]
        globs = [glob for glob in view.settings.files if not glob.startswith(("/", ".."))]
        self.paths = log.touched(repo, span, globs, paths) if self.commits else {}
        self._parents = {commit.id: commit.parents for commit in self.commits}
        self._by_path: dict[str, list[Commit]] = defaultdict(list)
        for commit in reversed(self.commits):
            for path in self.paths.get(commit.id, ()):
                self._by_path[path].append(commit)
        self._passing = sorted(self._by_path.keys() - {*names, *self.settings_files})
        self._blobs: dict[tuple[str, str], tuple[Document | None, State]] = {}
        self.touches = cache(self._touches)
        self.lineage = cache(self._lineage)
        self._version = cache(self._read_version)

    def versions(self) -> Iterator[tuple[Commit, Document]]:
        """Every version of a memory file that these commits hold, oldest first."""
        for path, commits in self._by_path.items():
            for commit in commits:
                if document := self._version(commit.id, path)[0]:
                    yield commit, document

    def _read_version(self, commit: str, name: str) -> tuple[Document | None, State]:
        found = self.repo.object(f"{commit}:{name}")
        if not found or found.kind != "blob":
            return None, {}
        if (found.id, name) not in self._blobs:
            data = self.repo.filters.content(found, name, commit)
            document = None if name in self.settings_files else parse_past(data, name)
            self._blobs[found.id, name] = document, self._state(name, document, data)
        return self._blobs[found.id, name]

    def _state(self, name: str, document: Document | None, data: bytes | None) -> State:
        if document:
            return {FILE: name, **keyed_units.state(document)}
        text = outside_entries.settings_text(name, data) if name in self.settings_files else None
        return {} if text is None else {outside_entries.SETTINGS: text}

    def state_at(self, commit: str | None, names: tuple[str, ...]) -> State:
        return next(filter(None, (self._version(commit, n)[1] for n in names if commit)), {})

    def state_now(self, change: Change) -> State:
        if change.pair.new:
            return self._state_of(change.pair.new)
        return self._state(change.path, None, self.view.tree.read(change.path))

    def _state_of(self, document: Document) -> State:
        if ("", document.name) not in self._blobs:
            self._blobs["", document.name] = document, self._state(document.name, document, None)
        return self._blobs["", document.name][1]

    def holds(self, commit: str | None, change: Change) -> bool:
        """Whether `commit` has the changed entry just as it is now."""
        then, now = self.state_at(commit, self.names_of(change)), self.state_now(change)
        return all(then.get(key) == now.get(key) for key in change.keys)

    def touches_of(self, change: Change) -> list[Commit]:
        """The commits that made the change what it is: since each of its keys last arrived."""
        found = []
        for key in change.keys:
            touches = self.touches(self.names_of(change)).get(key, [])
            start = max((at for at, touch in enumerate(touches) if touch.is_arrival), default=0)
            is_present = key in self.state_at(self.repo.head, self.names_of(change))
            found += [touch.commit for touch in (touches[start:] if is_present else touches[-1:])]
        ids = {commit.id for commit in found}
        return [commit for commit in self._history(self.names_of(change)) if commit.id in ids]

    def _history(self, names: tuple[str, ...]) -> list[Commit]:
        if len(names) == 1:
            return self._by_path[names[0]]
        return [c for c in reversed(self.commits) if self.paths.get(c.id, set()) & {*names}]

    def _touches(self, names: tuple[str, ...]) -> dict[Key, list[Touch]]:
        found = defaultdict(list)
        for commit in self._history(names):
            state = self.state_at(commit.id, names)
            parents = [self.state_at(parent, names) for parent in commit.parents] or [{}]
            differing = {k for parent in parents for k, _ in parent.items() ^ state.items()}
            fork = self._fork_state(commit, names) if len(parents) > 1 and differing else {}
            for key in differing:
                # A merge answers only for what the three-way result would not have.
                sides = {parent.get(key) for parent in parents}
                expected = sides - {fork.get(key)} if len(sides) > 1 else sides
                if state.get(key) not in expected:
                    found[key].append(Touch(commit, sides == {None}))
        return found

    def _fork_state(self, merge: Commit, names: tuple[str, ...]) -> State:
        return self.state_at(log.merge_base(self.repo, *merge.parents), names)

    def _lineage(self, commit: str) -> set[str]:
        """A commit and its ancestors in the span."""
        seen, waiting = set(), [commit]
        while waiting:
            if (next_id := waiting.pop()) not in seen:
                seen.add(next_id)
                waiting += self._parents.get(next_id, ())
        return seen

    def names_of(self, change: Change) -> tuple[str, ...]:
        """The names that a file has had. A renamed one may have passed through others."""
        names = change.pair.names or (change.path,)
        return (*names, *self._passing) if len(names) > 1 else names
