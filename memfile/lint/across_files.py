"""Comparing the files that an agent loads together, and the twins that are kept for other hosts.

A file is compared with those before it in its own folder and in the folders above. Sibling
packages may differ.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from memfile.detect.overlap.similarity import Relation
from memfile.display import plural, shorten
from memfile.document import Document, Entry, Kind, Section
from memfile.document.outline import Layout
from memfile.document.parser import kind_of, parse_past
from memfile.errors import ContentError
from memfile.hosts import table
from memfile.lint.checked_file import CheckedFile
from memfile.lint.comparison import Comparison, Related
from memfile.lint.rule import Problem
from memfile.project import Project, folders, imports, rule_files
from memfile.project.imports import text_of
from memfile.project.project import per_project

_MEMORY = "memfile"  # stands in for a host: the memory is for all of them
_MAIN_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_COPY_SHARE = 0.6  # of the entries of each, for two files to count as copies
_FEW_ENTRIES = 3
_ABOUT_A_HOST = r"(?i)claude|codex|gemini|copilot|cursor|windsurf|cline|agents\.md"


class DriftedCopy(NamedTuple):
    """How a file differs from the one that it is otherwise a copy of."""

    twin: str
    only_here: list[Entry]
    only_there: list[Entry]


class _Member(NamedTuple):
    folder: str
    hosts: set[str]  # those that it is written for
    is_for_some_paths: bool


class AcrossFiles:
    def __init__(self, project: Project, names: Sequence[str]) -> None:
        self._project = project
        self._names = names
        self._filed: dict[str, dict[str, Comparison]] = {}  # by folder, then by host
        self._related: dict[str, dict[int, list[Related]]] = defaultdict(dict)
        self._drifted: dict[str, DriftedCopy] = {}

    def related(self, name: str) -> dict[int, list[Related]]:
        """By line, what the entries of a file repeat or contradict in other files."""
        self._compare_around(name)
        return self._related.get(name, {})

    def drifted(self, name: str) -> DriftedCopy | None:
        self._compare_around(name)
        return self._drifted.get(name)

    @cached_property
    def _members(self) -> dict[str, _Member]:
        """The files that some host loads, each after the ones that it imports."""
        project = self._project
        names = set(self._names)
        members = {}
        for name in self._names:
            if project.is_loaded(name) and kind_of(project.read(name) or b"", name) is Kind.MEMORY:
                members[name] = _Member(rule_files.scope_of(name), {_MEMORY}, False)
        for name, host in self._entry_points():
            path = project.tree.follow(name)
            if path not in names:
                continue
            is_scoped = rule_files.is_on_demand(name, text_of(project.read(path) or b""))
            for loaded in reversed(imports.hops_from(project, [path])):
                if loaded in names:
                    new = _Member(rule_files.scope_of(name), set(), is_scoped)
                    members.setdefault(loaded, new).hosts.add(host)
        return members

    def _entry_points(self) -> list[tuple[str, str]]:
        """The files that hosts open by name, each with its host, from the root down."""
        candidates = list(self._names)
        for folder in dict.fromkeys(map(rule_files.scope_of, self._names)):
            for file in _MAIN_FILES:
                if self._project.tree.follow(folder + file) != folder + file:  # a link
                    candidates.append(folder + file)
        found = []
        for name in dict.fromkeys(candidates):
            if host := table.written_for(name):
                found.append((name, host.name))
        return sorted(found, key=lambda each: (len(rule_files.scope_of(each[0])), _rank(each[0])))

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name, member in self._members.items():
            found[member.folder].append(name)
        return found

    def _compare_around(self, name: str) -> None:
        if len(self._names) < 2 or name not in self._members:
            return
        places = [p for p in folders.from_root(self._members[name].folder) if p in self._by_folder]
        if len(places) == 1 and len(self._by_folder[places[0]]) == 1:
            return
        for count, folder in enumerate(places, start=1):
            if folder not in self._filed:
                self._compare_in(folder, places[:count])

    def _compare_in(self, folder: str, places: list[str]) -> None:
        filed = self._filed[folder] = defaultdict(Comparison)
        twins: dict[str, list[Document]] = defaultdict(list)
        for name in self._by_folder[folder]:
            document = self._parse(name)
            layout = Layout(document) if document.kind is Kind.FREE_FORM else None
            entries = _comparable(document, layout)
            for entry in entries:
                if related := list(self._bearing_on(name, entry, layout, places)):
                    self._related[name][entry.line] = list(dict.fromkeys(related))
            for host in self._members[name].hosts:
                for entry in entries:
                    filed[host].add(name, entry, layout)
            if layout and table.is_instruction_name(name):
                self._find_drift(document, twins[_role(name)])
                twins[_role(name)].append(document)

    def _bearing_on(
        self, name: str, entry: Entry, layout: Layout | None, places: list[str]
    ) -> Iterator[Related]:
        for place in places:
            for comparison in self._filed[place].values():
                for other in comparison.related(name, entry, layout):
                    if self._matters(name, other):
                        yield other

    def _matters(self, name: str, other: Related) -> bool:
        ours, theirs = self._members[name], self._members[other.path]
        if ours.is_for_some_paths and theirs.is_for_some_paths:
            return False
        if ours.folder == theirs.folder and "override" in posixpath.basename(name):
            return False  # it is read in place of the other
        if other.relation is Relation.CONTRADICTION:
            return True
        # A repeat is needless only where every host that gets it has the first one too.
        return ours.hosts <= theirs.hosts or _MEMORY in ours.hosts | theirs.hosts

    def _find_drift(self, document: Document, earlier: list[Document]) -> None:
        hosts = self._members[document.name].hosts
        ours = _content(document)
        for twin in earlier:
            if not hosts.isdisjoint(self._members[twin.name].hosts):
                continue
            theirs = _content(twin)
            shared = ours.keys() & theirs.keys()
            if len(shared) < max(_FEW_ENTRIES, _COPY_SHARE * max(len(ours), len(theirs))):
                continue
            only_here = [entry for text, entry in ours.items() if text not in shared]
            only_there = [entry for text, entry in theirs.items() if text not in shared]
            if only_here or only_there:
                self._drifted[document.name] = DriftedCopy(twin.name, only_here, only_there)
            return

    def _parse(self, name: str) -> Document:
        with suppress(ContentError):  # lint has just parsed it, unless there are many
            if document := self._project.document(name):
                return document
        return parse_past(self._project.read(name) or b"", name)


def _rank(name: str) -> tuple[bool, bool, bool]:
    """AGENTS.md comes first, since the others are usually made from it."""
    base = posixpath.basename(name)
    return bool(rule_files.folder_of(name)), base != "AGENTS.md", base != "CLAUDE.md"


def _role(name: str) -> str:
    """Equal for files that may be twins: the main files, or the rule files of one name."""
    return posixpath.basename(name).partition(".")[0] if rule_files.folder_of(name) else ""


def _comparable(document: Document, layout: Layout | None) -> list[Entry]:
    if layout:
        standing_alone = (entry for entry in document.statements if not layout.reach(entry))
        return list(filter(layout.is_comparable, standing_alone))
    served = document.entries_in(Section.RULES, Section.FACTS)
    return [entry for entry in served if entry.text and not entry.is_placeholder]


def _content(document: Document) -> dict[str, Entry]:
    """A file's entries by text, but for those that a copy for another host may rightly change."""
    found = {}
    for entry in document.entries:
        is_frame = entry.kind in ("markup", "html", "heading")
        if not is_frame and not re.search(
            _ABOUT_A_HOST, " ".join([*entry.heading[1:], entry.text])
        ):
            found[" ".join(entry.text.split())] = entry
    return found


_SHOWN = 3
_WORTH_AN_EDIT = 3  # entries; a repeat or a difference of fewer is often meant


def repeats(file: CheckedFile) -> Iterator[Problem]:
    """One problem for each file that is repeated, however much of it is."""
    by_path: dict[str, list[tuple[Entry, Related]]] = defaultdict(list)
    for entry, other in _related(file, None):
        by_path[other.path].append((entry, other))
    for path, pairs in by_path.items():
        first, other = pairs[0]
        message = f"This repeats {_name(other)}, which loads with it."
        if len(pairs) > 1:
            message = f"{len(pairs)} entries here repeat {path}, which loads with this file."
        details = _first_of("", [entry for entry, _ in pairs[1:]])
        is_slight = len(pairs) < min(_WORTH_AN_EDIT, len(file.statements) / 2)
        hint = "Keep one of the two."
        yield Problem(first.spot(), message, hint, unsure=True, details=details, minor=is_slight)


def rewordings(file: CheckedFile) -> Iterator[Problem]:
    for entry, other in _related(file, Relation.REWORDING):
        message = f"This rewords {_name(other)}, which loads with it."
        yield Problem(entry.spot(), message, "Keep the clearer one.", minor=True)


def contradictions(file: CheckedFile) -> Iterator[Problem]:
    for entry, other in _related(file, Relation.CONTRADICTION):
        # A package has paths and commands of its own.
        is_nested = rule_files.scope_of(file.document.name) != rule_files.scope_of(other.path)
        is_its_own = is_nested and "`" in entry.text and table.is_instruction_name(other.path)
        hint = "Check which is true and correct the other; if both are, say how they differ."
        yield Problem(entry.spot(), f"This may contradict {_name(other)}.", hint, minor=is_its_own)


def drifted_copy(file: CheckedFile) -> Iterator[Problem]:
    if not _has_company(file):
        return
    drifted = _comparison(file.project, file.run.names).drifted(file.document.name)
    if not drifted:
        return
    twin, here, there = drifted
    differing = plural(len(here) + len(there), "entry is", "entries are")
    yield Problem(
        here[0].spot() if here else file.document.whole_line(1),
        f"This copy of {twin} has drifted: {differing} in only one of the two.",
        "Bring the two into line. A link or an import keeps them so.",
        details=_first_of("only here, ", here) + _first_of(f"only in {twin}, ", there),
        minor=len(here) + len(there) < _WORTH_AN_EDIT,
    )


@per_project
def _comparison(project: Project, names: frozenset[str]) -> AcrossFiles:
    return AcrossFiles(project, sorted(names))


def _has_company(file: CheckedFile) -> bool:
    return len(file.run.names) > 1 and file.focus is None and not file.is_store


def _related(file: CheckedFile, relation: Relation | None) -> Iterator[tuple[Entry, Related]]:
    if not _has_company(file):
        return
    for line, others in (
        _comparison(file.project, file.run.names).related(file.document.name).items()
    ):
        entry = file.document.entry_at(line)
        closest = next((other for other in others if other.relation is relation), None)
        if entry and closest:
            yield entry, closest


def _name(other: Related) -> str:
    return f'{other.path}:{other.entry.line}, "{shorten(other.entry.text)}"'


def _first_of(lead: str, entries: list[Entry]) -> tuple[str, ...]:
    lines = [f"{lead}line {entry.line}: {shorten(entry.text)}" for entry in entries]
    if len(lines) <= _SHOWN + 1:
        return tuple(lines)
    return (*lines[:_SHOWN], f"and {len(lines) - _SHOWN} more")
