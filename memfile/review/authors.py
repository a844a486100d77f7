"""Which commit did what, between the base and HEAD."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

from memfile.document import Document, Entry, Kind, parts
from memfile.document.alignment import Alignment
from memfile.document.model import SECTION_FIELDS
from memfile.document.parser import parse_past
from memfile.git import log
from memfile.git.log import Commit
from memfile.hosts import table
from memfile.project import Project, agent_files, globs, settings_files
from memfile.review.approvals import Trust
from memfile.review.file_pairs import FilePair, is_same_file
from memfile.review.model import Base, Change

Names = tuple[str, ...]  # all that one file has had
Key = tuple[str, str]  # a section and an entry's id, or "" and one of a change's extents
State = dict[Key, str]  # what a file says, without its layout and the order of entries

_NAME: Key = ("", "name")
_WHOLE: Key = ("", "file")


class FileVersion:
    """It is parsed only if its entries are asked for."""

    def __init__(self, name: str, data: bytes) -> None:
        self.name = name
        self.data = data

    @cached_property
    def document(self) -> Document:
        return parse_past(self.data, self.name)


class Edit(NamedTuple):
    commit: Commit
    is_arrival: bool  # the key was absent before


class CommitRange:
    """The commits after the base, and each one's effect on the reviewed files."""

    def __init__(self, trust: Trust, view: Project, base: Base, names: set[str]) -> None:
        self.repo, self.trust, self.view, self.base = trust.repo, trust, view, base
        revisions = ["HEAD", *(f"^{commit}" for commit in base.commits)]
        self.commits = log.commits(self.repo, *revisions) if self.repo.head else []
        self.approvals = trust.approvals(self.commits)
        self._by_id = {commit.id: commit for commit in reversed(self.commits)}
        self._position = {commit: at for at, commit in enumerate(self._by_id)}
        self.settings_files = set(settings_files.names_in(view))
        self.by_path = self._commits_by_path(revisions, names | self.settings_files)
        # These came and went within the range.
        self.passing = sorted(self.by_path.keys() - names - self.settings_files)
        self.lineage = cache(self._lineage)
        self.document = cache(self._document)
        self.edits = cache(self._edits)
        self.names_in = cache(self._names_in)
        self.state_of = cache(state_of)
        self.align = cache(Alignment)
        self._file_version = cache(FileVersion)

    def _commits_by_path(self, revisions: list[str], names: set[str]) -> dict[str, list[Commit]]:
        view = self.view
        # Git tries each pattern on each entry of each tree, so they are few and broad.
        patterns = {"**/*.md"}
        for glob in (*view.settings.files, *table.INSTRUCTION_GLOBS):
            ending = re.split(r"[][*?/]", glob)[-1][-3:]
            patterns.add(f"**/*{ending}")
        paths = []
        known = defaultdict(list)  # by the path that git reports, which may be a submodule's
        for name in names:
            path = view.tree.submodule_of(name) or name
            known[path].append(name)
            if not globs.matches(tuple(patterns), path):
                paths.append(path)
        touched = log.touched(self.repo, revisions, patterns, paths) if self.commits else {}
        found = defaultdict(list)
        for commit in self._by_id.values():
            for path in touched.get(commit.id, ()):
                if path not in known and agent_files.is_found_by_name(view, path):
                    known[path].append(path)
                for name in known[path]:
                    found[name].append(commit)
        return dict(found)

    @cached_property
    def deciding(self) -> list[Commit]:
        """The commits whose approvals count, newest first."""
        found = {commit.id for commit in chain(*self.approvals.values())}
        return self._in_order(found)[::-1]

    def _in_order(self, ids: set[str]) -> list[Commit]:
        return [self._by_id[commit] for commit in sorted(ids, key=self._position.__getitem__)]

    def approves(self, commit: Commit, change: Change, names: Names) -> bool:
        return any(commit in self.approvals.get(change.digest_under(name), ()) for name in names)

    def history(self, names: Names, up_to: Commit | None = None) -> list[Commit]:
        """The commits that change a file, oldest first."""
        last = self._position[up_to.id] if up_to else len(self.commits)
        found = set()
        for name in names:
            for commit in self.by_path.get(name, ()):
                if self._position[commit.id] <= last:
                    found.add(commit.id)
        return self._in_order(found)

    def _lineage(self, commit: str) -> set[str]:
        """A commit and its ancestors in the range."""
        seen, waiting = set(), [commit]
        while waiting:
            if (next_id := waiting.pop()) not in seen and next_id in self._by_id:
                seen.add(next_id)
                waiting += self._by_id[next_id].parents
        return seen

    def version(self, commit: str | None, names: Names) -> FileVersion | None:
        """The file in `commit`, under the first of its names that exists there."""
        for name in names:
            if commit and (data := self.repo.file(commit, name)) is not None:
                return self._file_version(name, data)
        return None

    def all_versions(self) -> Iterator[tuple[Commit, FileVersion]]:
        """Every version of a reviewed file that these commits hold, oldest first."""
        for path in sorted(self.by_path.keys() - self.settings_files):
            for commit in self.by_path[path]:
                if version := self.version(commit.id, (path,)):
                    yield commit, version

    def _document(self, commit: str | None, names: Names) -> Document | None:
        version = self.version(commit, names)
        return version.document if version else None

    def names_of(self, change: Change) -> Names:
        return self.names_in(change.pair) or (change.path,)

    def _names_in(self, pair: FilePair) -> Names:
        names = dict.fromkeys(pair.names)
        for name, end in self._ends_of_passing_files:
            if any(is_same_file(end, own) for own in pair.documents):
                names[name] = None
        return tuple(names)

    @cached_property
    def _ends_of_passing_files(self) -> list[tuple[str, Document]]:
        """The first and the last version of each."""
        found = []
        for name in self.passing:
            held = list(filter(None, (self.version(c.id, (name,)) for c in self.by_path[name])))
            for version in held[:1] + held[-1:]:
                found.append((name, version.document))
        return found

    def attribute(self, change: Change) -> None:
        """Fill in who made the change, and when."""
        commits = self.commits_behind(change)
        is_committed = bool(commits) and self.holds(self.repo.head, change)
        if is_committed:
            self.credit(change, commits)
        elif self._builds_on_head(change):
            change.agent = next(filter(None, map(self.trust.agent_of, reversed(commits))), None)

    def credit(self, change: Change, commits: list[Commit]) -> None:
        """Name the last agent's commit as the change's, or else the last commit."""
        commit = next(filter(self.trust.agent_of, reversed(commits)), commits[-1])
        change.commit, change.author = commit.id, str(commit.author)
        change.agent, change.day = self.trust.agent_of(commit), commits[-1].day

    def _builds_on_head(self, change: Change) -> bool:
        """Whether an uncommitted edit leaves a committed one standing, and only adds to it."""
        if isinstance(change.after, Entry):
            return key_of(change.after) in self._state(self.repo.head, self.names_of(change))
        return change.after is not None

    def holds(self, commit: str | None, change: Change) -> bool:
        """Whether `commit` has the change just as it is now."""
        names, now = self.names_of(change), change.pair.new
        if change.extent == "history":
            return True
        if change.extent == "settings":
            return self._state(commit, names, is_whole=True).get(_WHOLE) == change.after
        then = self.document(commit, names)
        if is_compared_whole(change):
            return (then and then.text.splitlines()) == (now and now.text.splitlines())
        if change.extent == "entry" and then and now:
            return _has_the_entries(self.align(then, now), change)
        return agree_on(change, self.state_of(then), self.state_of(now))

    def commits_behind(self, change: Change) -> list[Commit]:
        """The commits that made the change what it is: since each of its keys last arrived."""
        names, is_whole = self.names_of(change), is_compared_whole(change)
        at_head = self._state(self.repo.head, names, is_whole)
        found = set()
        for key in keys_of(change):
            for commit, is_arrival in reversed(self.edits(names, is_whole).get(key, [])):
                found.add(commit.id)
                if is_arrival or key not in at_head:
                    break
        return self._in_order(found)

    def _state(self, commit: str | None, names: Names, is_whole: bool = False) -> State:
        if not is_whole:
            return self.state_of(self.document(commit, names))
        version = self.version(commit, names)
        if version and (text := settings_files.text_of(version.name, version.data)) is not None:
            return {_WHOLE: text}
        return {}

    def _edits(self, names: Names, is_whole: bool) -> dict[Key, list[Edit]]:
        """The commits that changed each key of a file, oldest first."""
        found = defaultdict(list)
        for commit in self.history(names):
            state = self._state(commit.id, names, is_whole)
            parents = [self._state(parent, names, is_whole) for parent in commit.parents] or [{}]
            differing: set[Key] = set()
            for parent in parents:
                differing.update(dict(parent.items() ^ state.items()))
            if len(parents) > 1 and differing:
                fork = self._state(log.merge_base(self.repo, *commit.parents), names, is_whole)
                differing = {k for k in differing if _is_the_merges_own(k, fork, parents, state)}
            elif len(parents) == 1 and not is_whole:
                differing = {key for key in differing if not key[0]} | self._edited(commit, names)
            for key in differing:
                found[key].append(Edit(commit, not any(key in parent for parent in parents)))
        return found

    def _edited(self, commit: Commit, names: Names) -> set[Key]:
        """The entries that a commit changed or moved. Renaming their heading does neither."""
        old = self.document(next(iter(commit.parents), None), names)
        found: set[Key] = set()
        for step in FilePair(old, self.document(commit.id, names)).alignment.changed():
            found.update(map(key_of, filter(None, (step.old, step.new))))
        return found


def state_of(document: Document | None) -> State:
    if not document:
        return {}
    copies = defaultdict(list)
    for entry in document.entries:
        if entry.section in SECTION_FIELDS:
            copies[key_of(entry)].append(repr((entry.place, entry.detail_depths, entry.standard())))
        elif document.kind is Kind.FREE_FORM:
            copies[key_of(entry)].append(repr((entry.heading, entry.standard())))
    state: State = {_NAME: document.name}
    for key, values in copies.items():
        state[key] = "\n".join(sorted(values))
    for part, text in parts.texts(document).items():
        state["", part] = text
    return state


def key_of(entry: Entry) -> Key:
    return entry.section or "entry", entry.id


def keys_of(change: Change) -> set[Key]:
    if change.extent == "entry":
        return set(map(key_of, change.entries))
    if is_compared_whole(change):
        return {_WHOLE}
    if change.extent == "file":
        return {_NAME, ("", "header"), ("", "frame")}
    return {("", change.extent)}


def agree_on(change: Change, one: State, other: State) -> bool:
    return all(one.get(key) == other.get(key) for key in keys_of(change))


def is_compared_whole(change: Change) -> bool:
    """Whether the change is to a settings file, a link, or all of an instruction file."""
    return change.pair.is_ordinary and change.extent not in ("entry", "name")


def _is_the_merges_own(key: Key, fork: State, parents: list[State], merged: State) -> bool:
    """A merge answers only for what the three-way result would not have."""
    expected = {parent.get(key) for parent in parents}
    if len(expected) > 1:
        expected.discard(fork.get(key))
    return merged.get(key) not in expected


def _has_the_entries(since: Alignment, change: Change) -> bool:
    """Whether the old side of `since` has what the change brought, and lacks what it removed."""
    for old, new, _ in change.steps:
        if new and (since.step_to(new).is_changed or not since.keeps_its_lead(new)):
            return False
        if (new and _was_passed(since, change, new)) or (old and _still_has(since, old)):
            return False
    return True


def _still_has(since: Alignment, gone: Entry) -> bool:
    for entry in since.old.entries:
        is_copy = entry.id == gone.id and entry.heading == gone.heading
        if is_copy and since.step_from(entry).is_changed:
            return True
    return False


def _was_passed(since: Alignment, change: Change, entry: Entry) -> bool:
    """Whether an instruction has changed places with one that the review shows as unmoved.

    Of two neighbours that are swapped, an alignment calls only one moved.
    """
    if entry.section or since.old.text == since.new.text:
        return False
    earlier = since.backward[entry]
    for other, counterpart in since.backward.items():
        is_unmoved = other.parent is entry.parent and other in change.pair.alignment.in_place
        if is_unmoved and (other.line < entry.line) != (counterpart.line < earlier.line):
            return True
    return False
