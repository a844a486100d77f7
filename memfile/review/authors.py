"""Which commit did what, between the base and HEAD."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from memfile.document import Document, Entry, parse
from memfile.document.alignment import Alignment
from memfile.git import log
from memfile.git.log import Commit
from memfile.git.repo import Repo
from memfile.hosts import table
from memfile.project import Project, agent_files, globs, settings_files
from memfile.review import versions
from memfile.review.approvals import APPROVED
from memfile.review.file_pairs import FilePair, is_same_file
from memfile.review.model import Base, Change
from memfile.review.versions import WHOLE, FileVersion, Key, State, key_of, keys_of

Names = tuple[str, ...]


class Touch(NamedTuple):
    commit: Commit
    is_arrival: bool  # the key was absent before


class Span:
    """The commits after the base, and each one's effect on the reviewed files."""

    def __init__(self, repo: Repo, view: Project, base: Base, names: list[str]) -> None:
        self.repo = repo
        self.view = view
        revisions = ["HEAD", *(f"^{commit}" for commit in base.commits)]
        self.commits = log.commits(repo, *revisions, "--") if repo.head else []
        self.deciding = [commit for commit in self.commits if commit.trailers(APPROVED)]
        self._parents = {commit.id: commit.parents for commit in self.commits}
        self._settings_files = settings_files.names_in(view)
        self._paths = self._touched(revisions, set(names)) if self.commits else {}
        self._by_path: dict[str, list[Commit]] = defaultdict(list)
        for commit in reversed(self.commits):
            for path in self._paths.get(commit.id, ()):
                self._by_path[path].append(commit)
        # These came and went within the span.
        self.passing = sorted(self._by_path.keys() - {*names, *self._settings_files})
        self._file_version = cache(FileVersion)
        self.lineage = cache(self._lineage)
        self.version = cache(self._read_version)
        self.state_of = cache(versions.state_of)
        self.align = cache(Alignment)
        self.touches = cache(self._find_touches)
        self._former_names = cache(self._find_former_names)

    def _touched(self, revisions: list[str], names: set[str]) -> dict[str, set[str]]:
        view = self.view
        patterns = tuple(glob for glob in view.settings.files if not glob.startswith(("/", "..")))
        if view.settings.instructions:
            patterns += table.INSTRUCTION_GLOBS
        folders = [
            name for name in (view.store_folder, view.notes_folder) if not view.is_outside(name)
        ]
        others = [n for n in names if not (globs.matches(patterns, n) or view.is_store(n))]
        in_submodules = defaultdict(set)
        for name in names:
            if folder := view.tree.submodule_of(name):
                in_submodules[folder].add(name)
        paths = [*self._settings_files, *folders, *others, *in_submodules]

        @cache
        def reviewed_in(path: str) -> set[str]:
            is_known = path in names or path in self._settings_files
            if is_known or agent_files.is_found_by_name(view, path):
                return {path}
            return in_submodules[path]

        touched = log.touched(self.repo, revisions, patterns, paths)
        return {commit: set().union(*map(reviewed_in, found)) for commit, found in touched.items()}

    def all_versions(self) -> Iterator[tuple[Commit, FileVersion]]:
        """Every version of a reviewed file that these commits hold, oldest first."""
        for path, commits in self._by_path.items():
            if path not in self._settings_files:
                found = ((commit, self.version(commit.id, (path,))) for commit in commits)
                yield from ((commit, version) for commit, version in found if version)

    def is_touched(self, names: Names) -> bool:
        return any(name in self._by_path for name in names)

    def _read_version(self, commit: str | None, names: Names) -> FileVersion | None:
        """The file in `commit`, under the first of its names that exists there."""
        for name in names:
            data = self.repo.file(commit, name) if commit else None
            if data is not None:
                return self._file_version(name, data)
        return None

    def names_of(self, change: Change) -> Names:
        """The names that a change's file has had."""
        return self.names_in(change.pair) or (change.path,)

    def names_in(self, pair: FilePair) -> Names:
        return (*pair.names, *self._former_names(pair))

    def _find_former_names(self, pair: FilePair) -> Names:
        found = []
        for name in self.passing:
            held = (self.version(commit.id, (name,)) for commit in self._by_path[name])
            present = [version for version in held if version]
            ends = [version.document for version in (*present[:1], *present[-1:])]
            if any(is_same_file(end, own) for end in ends for own in pair.documents):
                found.append(name)
        return tuple(found)

    def holds(self, commit: str | None, change: Change) -> bool:
        """Whether `commit` has the change just as it is now."""
        then, now = self.version(commit, self.names_of(change)), change.pair.new
        if change.extent == "history":
            return True
        if change.extent == "settings":
            return settings_files.text_of(change.path, then.data if then else None) == change.after
        if versions.is_compared_whole(change):
            return _lines(then.document if then else None) == _lines(now)
        if change.extent == "entry" and then and now:
            return _has_the_entries(self.align(then.document, now), change)
        old_state, new_state = then.state if then else {}, self.state_of(now)
        return all(old_state.get(key) == new_state.get(key) for key in keys_of(change))

    def frame_of(self, document: Document | None) -> str | None:
        frame = self.state_of(document).get(("", "frame"))
        return None if frame is None else str(frame)

    def has_claim(self, commit: str | None, change: Change, entry: Entry) -> bool:
        then = self.version(commit, self.names_of(change))
        return then is not None and key_of(entry) in then.state

    def touches_of(self, change: Change) -> list[Commit]:
        """The commits that made the change what it is: since each of its keys last arrived."""
        names, is_whole = self.names_of(change), versions.is_compared_whole(change)
        at_head = self._state(self.repo.head, names, is_whole)
        found = set()
        for key in keys_of(change):
            touches = self.touches(names, is_whole).get(key, [])
            start = max((at for at, touch in enumerate(touches) if touch.is_arrival), default=0)
            found |= {
                touch.commit.id for touch in (touches[start:] if key in at_head else touches[-1:])
            }
        return [commit for commit in self.history(names) if commit.id in found]

    def history(self, names: Names) -> list[Commit]:
        """The commits that touch a file, oldest first."""
        if len(names) == 1:
            return self._by_path.get(names[0], [])
        return [c for c in reversed(self.commits) if self._paths.get(c.id, set()) & {*names}]

    def _state(self, commit: str | None, names: Names, is_whole: bool) -> State:
        version = self.version(commit, names)
        if not version or not is_whole:
            return version.state if version else {}
        text = settings_files.text_of(version.name, version.data)
        return {} if text is None else {WHOLE: text}

    def _find_touches(self, names: Names, is_whole: bool) -> dict[Key, list[Touch]]:
        found = defaultdict(list)
        for commit in self.history(names):
            state = self._state(commit.id, names, is_whole)
            parents = [self._state(parent, names, is_whole) for parent in commit.parents] or [{}]
            differing = {key for parent in parents for key, _ in parent.items() ^ state.items()}
            if len(parents) > 1 and differing:
                fork = self._state(log.merge_base(self.repo, *commit.parents), names, is_whole)
                differing = {k for k in differing if _is_the_merges_own(k, fork, parents, state)}
            elif len(parents) == 1 and not is_whole:
                differing = {key for key in differing if not key[0]} | self._edited(commit, names)
            for key in differing:
                found[key].append(Touch(commit, not any(key in parent for parent in parents)))
        return found

    def _edited(self, commit: Commit, names: Names) -> set[Key]:
        """The entries that a commit changed or moved. Renaming their heading does neither."""
        sides = (self.version(at, names) for at in (next(iter(commit.parents), None), commit.id))
        old, new = (version.document if version else parse("") for version in sides)
        steps = Alignment(old, new).changed()
        return {key_of(entry) for step in steps for entry in (step.old, step.new) if entry}

    def _lineage(self, commit: str) -> set[str]:
        """A commit and its ancestors in the span."""
        seen, waiting = set(), [commit]
        while waiting:
            if (next_id := waiting.pop()) not in seen:
                seen.add(next_id)
                waiting += self._parents.get(next_id, ())
        return seen


def _lines(document: Document | None) -> list[str] | None:
    return document.text.splitlines() if document else None


def _is_the_merges_own(key: Key, fork: State, parents: list[State], merged: State) -> bool:
    """A merge answers only for what the three-way result would not have."""
    sides = {parent.get(key) for parent in parents}
    expected = sides - {fork.get(key)} if len(sides) > 1 else sides
    return merged.get(key) not in expected


def _has_the_entries(since: Alignment, change: Change) -> bool:
    """Whether the old side of `since` has what the change brought, and lacks what it removed."""
    for step in change.steps:
        if step.new and not _stands_as_it_did(since, change, step.new):
            return False
        if step.old and _still_has(since, step.old):
            return False
    return True


def _stands_as_it_did(since: Alignment, change: Change, entry: Entry) -> bool:
    if since.step_to(entry).is_changed:
        return False
    return since.keeps_its_lead(entry) and not _was_passed(since, change, entry)


def _still_has(since: Alignment, gone: Entry) -> bool:
    copies = (e for e in since.old.entries if (e.id, e.heading) == (gone.id, gone.heading))
    return any(since.step_from(copy).is_changed for copy in copies)


def _was_passed(since: Alignment, change: Change, entry: Entry) -> bool:
    """Whether an instruction has changed places with one that the review shows as unmoved.

    Of two neighbours that are swapped, an alignment calls only one moved.
    """
    if entry.section:
        return False
    earlier, reviewed = since.backward[entry], change.pair.alignment
    for other in since.new.entries:
        counterpart = since.backward.get(other)
        if not counterpart or other.parent is not entry.parent or other not in reviewed.in_place:
            continue
        if (other.line < entry.line) != (counterpart.line < earlier.line):
            return True
    return False
