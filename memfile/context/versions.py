"""What the memory files and the settings say at some point, and what the hooks saw change."""

import hashlib
import json
import posixpath
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache, partial
from typing import Any, NamedTuple

from memfile.document import Document, Entry, Section
from memfile.document.parser import parse, parse_past
from memfile.errors import MemfileError
from memfile.git import log
from memfile.git.repo import GitError
from memfile.git.trees import stays_inside
from memfile.project import LOCAL_FOLDER, Project, settings
from memfile.system import disk

ON_DISK = "working tree"  # in place of a commit
BROKEN = "broken"  # in place of the settings of a file that cannot be read


class Statement(NamedTuple):
    """An entry with its document, or else a setting with its value."""

    name: str  # the entry's id, or the setting's name
    value: Any
    entry: Entry | None = None
    document: Document | None = None
    path: str = ""
    section: Section | None = None


Version = dict[str, Statement]  # by `key_of`


def key_of(path: str, entry: Entry) -> str:
    """A hash of what an entry says and of what it stands under. Layout and order are left out."""
    lines = [shown.standard() for shown in (*entry.leads, entry)]
    return hash_of(path, entry.section, entry.part or entry.group, lines, entry.detail_depths)


def hash_of(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def changes(old: Version, new: Version) -> set[str]:
    """`+key` for each statement that `new` adds, and `-key` for each that it removes."""
    added = {f"+{key}" for key in new.keys() - old.keys()}
    return added | {f"-{key}" for key in old.keys() - new.keys()}


def in_conflict(document: Document) -> set[int]:
    """The lines inside merge conflicts."""
    lines: set[int] = set()
    start = 0
    for number in document.conflict_markers:
        if document.line(number).startswith("<"):
            start = number
        elif start and document.line(number).startswith(">"):
            lines.update(range(start, number))
            start = 0
    return lines


def statements_in(document: Document, sections: Collection[Section]) -> Version:
    conflicted = in_conflict(document)
    found = {}
    for entry in document.entries_in(*sections):
        if entry.line not in conflicted:
            found[key_of(document.name, entry)] = Statement(
                entry.id, entry.standard(), entry, document, document.name, entry.section
            )
    return found


class Versions:
    """The `sections` of the files `names`. A settings file among them stands for the settings."""

    def __init__(
        self, project: Project, names: Iterable[str], sections: Collection[Section] = ()
    ) -> None:
        self.project = project
        self.names = list(dict.fromkeys(names))
        self.sections = sections
        self.at = cache(self._at)
        self._parse = cache(parse_past)
        self._statements = cache(partial(statements_in, sections=sections))

    def _at(self, commit: str | None) -> Version:
        found: Version = {}
        if not commit:
            return found
        if settings.OWN_FILE in self.names:
            found |= _settings(partial(self.read, commit))
        for name in self.names:
            found |= self._statements(self.document(commit, name))
        return found

    def document(self, commit: str, name: str) -> Document:
        """A memory file, or the one that it is a link to; empty if there is none."""
        data = None if name in settings.FILES else self.read(commit, name)
        if commit == ON_DISK:
            name = self.project.tree.follow(name) or name
        elif data and b"\n" not in data:  # git has a link as its target's path
            name = posixpath.normpath(posixpath.join(name, "..", data.decode(errors="replace")))
            data = self.read(commit, name)
        return self._parse(data or b"", name)

    def read(self, commit: str, name: str) -> bytes | None:
        project = self.project
        if commit == ON_DISK:
            with suppress(MemfileError, OSError):  # whoever serves the file reports that
                return project.read(name)
        elif project.repo and stays_inside(name):
            return project.repo.file(commit, name)
        return None


def _settings(read: Callable[[str], bytes | None]) -> Version:
    try:
        values = settings.load(read)._asdict()
    except GitError:
        raise
    except MemfileError:
        return {BROKEN: Statement(BROKEN, None)}
    found = {}
    for name, default in settings.Settings()._asdict().items():
        if values[name] != default:
            found[hash_of(name, values[name])] = Statement(name, values[name])
    return found


FILE = f"{LOCAL_FOLDER}/agent-edits.json"
SECTIONS = (Section.RULES, Section.FACTS, Section.NOTES)


@dataclass
class AgentEdits:
    """Which `changes` the hooks saw an agent make. Git cannot tell.

    What differs from HEAD as a turn begins is a person's, and what comes during it is the agent's.
    """

    names: list[str] = field(default_factory=list)  # the memory files that are watched
    head: str | None = None
    began: int = 0
    by_person: list[str] = field(default_factory=list)  # not committed
    by_agent: list[str] = field(default_factory=list)  # not committed
    committed: list[str] = field(default_factory=list)  # by an agent, with or without its mark
    committed_for_person: list[str] = field(default_factory=list)  # each after its commit's id
    # A person's uncommitted rules that an agent removed: the file's name, and its RULES section.
    lost: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def load(cls, project: Project) -> "AgentEdits":
        try:
            return cls(**json.loads((project.root / FILE).read_bytes()))
        except (OSError, ValueError, TypeError):
            return cls()

    def lost_rules(self) -> Version:
        found = {}
        for key, (name, text) in self.lost.items():
            rules = _rules_in(text, name)
            if key in rules:
                found[key] = rules[key]
        return found

    def begin_turn(self, project: Project) -> None:
        head = head_of(project)
        versions = self._versions(project)
        uncommitted = changes(versions.at(head), versions.at(ON_DISK))
        if self.lost and changes(versions.at(self.head), versions.at(head)):
            self.lost = {}  # a person has committed the memory since
        self.by_agent = sorted(uncommitted.intersection(self.by_agent))
        self.by_person = sorted(uncommitted.difference(self.by_agent))
        self.by_person += [f"+{key}" for key in self.lost]
        self.began = int(time.time())
        self._advance(project, head, versions.at(ON_DISK))

    def note_changes(self, project: Project, begun: Callable[[str], bytes | None]) -> None:
        """Put down what has changed to the agent. `begun` reads a file as the turn began."""
        head = head_of(project)
        versions = self._versions(project)
        on_disk = versions.at(ON_DISK)
        self.by_agent = sorted(changes(versions.at(head), on_disk).difference(self.by_person))
        for commit in commits_since(project, self.head, self.began, versions.names):
            made = changes(versions.at(next(iter(commit.parents), None)), versions.at(commit.id))
            self.committed = sorted(made.difference(self.by_person).union(self.committed))
            self.committed_for_person += [f"{commit.id}{one}" for one in made & {*self.by_person}]

        missing = {change[1:] for change in self.by_person if change[0] == "+"}
        missing -= {*on_disk, *versions.at(head), *self.lost}
        for name in self.names if missing else ():
            document = parse_past(begun(name) or b"", name)
            lines = map(document.line, document.span(Section.RULES))
            rules = "\n".join([*lines, "## FACTS\n"])
            for key in missing.intersection(_rules_in(rules, name)):
                self.lost[key] = [name, rules]
        self._advance(project, head, on_disk)

    def _versions(self, project: Project) -> Versions:
        self.names = sorted({*self.names, *project.loaded_files()})
        sections = [Section.RULES] if project.settings.load_unreviewed else SECTIONS
        return Versions(project, [*settings.FILES, *self.names], sections)

    def _advance(self, project: Project, head: str | None, on_disk: Version) -> None:
        self.head = head
        self.lost = {key: kept for key, kept in self.lost.items() if key not in on_disk}
        self.save(project)

    def save(self, project: Project) -> None:
        disk.write(project.root / FILE, json.dumps(asdict(self)).encode(), locked=False)


def note_promotion(project: Project, name: str, entry_id: str) -> None:
    """Only a person can promote, so the rule is theirs even if an agent is at work."""
    edits = AgentEdits.load(project)
    if not edits.began:
        return
    for key, rule in statements_in(project.load(name), [Section.RULES]).items():
        if rule.name == entry_id:
            edits.by_person.append(f"+{key}")
    edits.by_agent = sorted(set(edits.by_agent).difference(edits.by_person))
    edits.save(project)


def _rules_in(text: str, name: str) -> Version:
    return statements_in(parse(text, name), [Section.RULES])


def head_of(project: Project) -> str | None:
    return project.repo.head if project.repo else None


def commits_since(
    project: Project, head: str | None, seconds: int, names: list[str]
) -> list[log.Commit]:
    """The commits to these files that were written here since a time.

    Those that a pull, a merge or a switch of branches brought are left out.
    """
    repo = project.repo
    if not repo or repo.head in (None, head):
        return []
    known = ("--not", "--remotes", *filter(None, [head]))
    unseen = ("--no-merges", "--ignore-missing", "HEAD", *known)
    commits = log.commits(repo, *unseen, paths=filter(stays_inside, names))
    return [commit for commit in commits if commit.time >= seconds]
