"""Comparing the files that an agent loads together, and the copies that are kept for other hosts.

A file is compared with those before it in its own folder and in the folders above. Sibling
packages may differ.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from memfile.detect.similarity import Relation
from memfile.document import Document, Entry, Kind, Section
from memfile.document.outline import Layout
from memfile.document.parser import kind_of, parse_past
from memfile.errors import ContentError
from memfile.hosts import table
from memfile.lint.checked_file import CheckedFile
from memfile.lint.comparison import Comparison, Related
from memfile.project import Project, entry_points, folders, imports, rule_files
from memfile.project.project import per_project

_MEMORY = "memfile"  # stands in for a host: the memory is for all of them
_COPY_SHARE = 0.6  # of the entries of each, for two files to count as copies
_FEW_ENTRIES = 3
_READERS = [host.name for host in table.HOSTS.values() if host.files or host.rule_folders]
_ABOUT_A_HOST = rf"(?i)(?<![a-z])(?:{'|'.join(_READERS)}|agents\.md)(?![a-z])"


class _Member(NamedTuple):
    name: str
    folder: str
    hosts: set[str]  # those that it is written for
    is_for_some_paths: bool


class _Folder(NamedTuple):
    """The outcome of comparing the files of one folder."""

    comparisons: list[Comparison]  # one for each host, in this folder and in those above
    related: dict[str, dict[int, list[Related]]]  # by file and line


def related(file: CheckedFile) -> Iterator[tuple[Entry, list[Related]]]:
    """The entries of a file that repeat or contradict entries of other files, with those."""
    if member := _members_around(file).get(file.document.name):
        folder = _compare(file.project, file.run.names, member.folder)
        for line, others in folder.related[member.name].items():
            if entry := file.document.entry_at(line):
                yield entry, others


def original_of(file: CheckedFile) -> tuple[str, list[Entry], list[Entry]] | None:
    """The file for another host that this is a copy of, the entries only here, and only there."""
    members = _members_around(file)
    member = members.get(file.document.name)
    if not (member and file.is_free_form and table.is_instruction_name(member.name)):
        return None
    for other in members.values():
        if other is member:
            break
        if other.folder != member.folder or other.hosts & member.hosts or _MEMORY in other.hosts:
            continue
        if not table.is_instruction_name(other.name) or _role(other.name) != _role(member.name):
            continue
        ours, theirs = _content(file.document), _content(_parse(file.project, other.name))
        shared = ours.keys() & theirs.keys()
        if len(shared) >= max(_FEW_ENTRIES, _COPY_SHARE * max(len(ours), len(theirs))):
            for text in shared:
                del ours[text], theirs[text]
            return other.name, list(ours.values()), list(theirs.values())
    return None


def _members_around(file: CheckedFile) -> dict[str, _Member]:
    if len(file.run.names) < 2 or file.focus is not None or file.is_store:
        return {}
    return _members(file.project, file.run.names)


@per_project
def _members(project: Project, names: frozenset[str]) -> dict[str, _Member]:
    """Those of the files that some host loads, each after the ones that it imports."""
    members = {}
    for name in sorted(filter(project.is_loaded, names)):
        if kind_of(project.read(name) or b"", name) is Kind.MEMORY:
            members[name] = _Member(name, rule_files.scope_of(name), {_MEMORY}, False)
    for name in sorted(names.union(entry_points.find(project)), key=_order):
        host, path = table.written_for(name), project.tree.follow(name)
        if not host or path not in names:
            continue
        is_scoped = rule_files.is_on_demand(name, imports.read(project, path))
        for loaded in reversed(imports.hops_from(project, [path])):
            if loaded in names:
                new = _Member(loaded, rule_files.scope_of(name), set(), is_scoped)
                members.setdefault(loaded, new).hosts.add(host.name)
    return members


def _order(name: str) -> tuple[object, ...]:
    """From the root down. AGENTS.md comes first, since the others are usually made from it."""
    base, depth = posixpath.basename(name), len(rule_files.scope_of(name))
    return depth, bool(rule_files.folder_of(name)), base != "AGENTS.md", base != "CLAUDE.md", name


@per_project
def _compare(project: Project, names: frozenset[str], folder: str) -> _Folder:
    members = _members(project, names)
    found = _Folder([], {})
    if folder:
        above = _compare(project, names, folders.from_root(folder)[-2])
        found.comparisons.extend(above.comparisons)
    by_host: dict[str, Comparison] = defaultdict(Comparison)
    for name, member in members.items():
        if member.folder != folder:
            continue
        entries, layout = _comparable(_parse(project, name))
        by_line = found.related[name] = defaultdict(list)
        for entry in entries:
            for comparison in (*found.comparisons, *by_host.values()):
                for other in comparison.related(name, entry, layout):
                    if _matters(member, members[other.path], other.relation):
                        by_line[entry.line].append(other)
        for host in sorted(member.hosts):
            for entry in entries:
                by_host[host].add(name, entry, layout)
    found.comparisons.extend(by_host.values())
    return found


def _matters(ours: _Member, theirs: _Member, relation: Relation | None) -> bool:
    if ours.is_for_some_paths and theirs.is_for_some_paths:
        return False
    if ours.folder == theirs.folder and "override" in posixpath.basename(ours.name):
        return False  # it is read in place of the other
    if relation is Relation.CONTRADICTION:
        return True
    # A repeat is needless only where every host that gets it has the first one too.
    return ours.hosts <= theirs.hosts or _MEMORY in ours.hosts | theirs.hosts


def _parse(project: Project, name: str) -> Document:
    with suppress(ContentError):  # lint has just parsed it, unless there are many
        if document := project.document(name):
            return document
    return parse_past(project.read(name) or b"", name)


def _role(name: str) -> str:
    """Equal for files that may be copies: the main files, or the rule files of one name."""
    return posixpath.basename(name).partition(".")[0] if rule_files.folder_of(name) else ""


def _comparable(document: Document) -> tuple[list[Entry], Layout | None]:
    if document.kind is Kind.FREE_FORM:
        layout = Layout(document)
        standing_alone = (entry for entry in document.statements if not layout.reach(entry))
        return list(filter(layout.is_comparable, standing_alone)), layout
    served = document.entries_in(Section.RULES, Section.FACTS)
    return [entry for entry in served if entry.text and not entry.is_placeholder], None


def _content(document: Document) -> dict[str, Entry]:
    """A file's entries by text, but for those that a copy for another host may rightly change."""
    found = {}
    for entry in document.entries:
        is_about_a_host = re.search(_ABOUT_A_HOST, " ".join([*entry.heading[1:], entry.text]))
        if entry.kind not in ("markup", "html", "heading") and not is_about_a_host:
            found[" ".join(entry.text.split())] = entry
    return found
