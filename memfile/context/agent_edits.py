"""Which changes to rules and settings the hooks saw an agent make. Git cannot tell.

What differs from HEAD as a turn begins is a person's, and what comes during the turn is the
agent's. A change is kept as a hash: see `versions.changes`.
"""

import json
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field

from memfile.context.versions import ON_DISK, Version, Versions, changes, statements_in
from memfile.document import Section
from memfile.document.parser import parse, parse_past
from memfile.git import log
from memfile.git.trees import stays_inside
from memfile.project import LOCAL_FOLDER, Project, settings
from memfile.system import disk

FILE = f"{LOCAL_FOLDER}/agent-edits.json"
SECTIONS = (Section.RULES, Section.FACTS, Section.NOTES)


@dataclass
class AgentEdits:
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

    def begin_turn(self, project: Project, names: list[str]) -> None:
        head = project.repo.head if project.repo else None
        versions = self._versions(project, names)
        uncommitted = changes(versions.at(head), versions.at(ON_DISK))
        if self.lost and changes(versions.at(self.head), versions.at(head)):
            self.lost = {}  # a person has committed the memory since
        self.by_agent = sorted(uncommitted.intersection(self.by_agent))
        self.by_person = sorted(uncommitted.difference(self.by_agent))
        self.by_person += [f"+{key}" for key in self.lost]
        self.began = int(time.time())
        self._advance(project, head, versions.at(ON_DISK))

    def note_changes(
        self, project: Project, names: list[str], begun: Callable[[str], bytes | None]
    ) -> None:
        """Put down what has changed to the agent. `begun` reads a file as the turn began."""
        head = project.repo.head if project.repo else None
        versions = self._versions(project, names)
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

    def _versions(self, project: Project, names: list[str]) -> Versions:
        self.names = sorted({*self.names, *names})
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


def commits_since(
    project: Project, head: str | None, seconds: int, names: list[str]
) -> list[log.Commit]:
    """The commits to these files that were written here since a time.

    Those that a pull, a merge or a switch of branches brought are left out.
    """
    repo = project.repo
    if not repo or repo.head in (None, head):
        return []
    unseen = (
        "--no-merges",
        "--ignore-missing",
        "HEAD",
        "--not",
        "--remotes",
        *filter(None, [head]),
    )
    commits = log.commits(repo, *unseen, paths=filter(stays_inside, names))
    return [commit for commit in commits if commit.time >= seconds]
