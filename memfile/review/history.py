"""The life of an entry, from git and from the local copies of removed lines."""

from collections.abc import Iterator
from dataclasses import dataclass

from memfile.document import Entry, Section, lookup
from memfile.document.pairing import pair_up
from memfile.document.parser import parse_past
from memfile.edit import trash
from memfile.edit.targets import LASTING
from memfile.edit.trash import Removed
from memfile.git import log
from memfile.git.log import Commit
from memfile.git.repo import Repo
from memfile.project import Project
from memfile.review.approvals import Trust
from memfile.review.model import digest


@dataclass(eq=False)
class Version:
    """One wording of an entry with its fields: when it came, and when and why it left."""

    path: str
    entry: Entry
    since: str | None
    commit: str | None = None
    author: str | None = None
    agent: str | None = None
    approved_by: str | None = None
    until: str | None = None
    left: str | None = None  # None while it is the current one

    @property
    def id(self) -> str:
        return self.entry.id

    @property
    def text(self) -> str:
        return self.entry.text


Life = list[Version]


def history(project: Project, names: list[str], query: str | None = None) -> list[Life]:
    """The entries of these files that `query` matches in any version; with no query, all."""
    repo = project.require_repo("`history`")
    commits = {c.id: c for c in log.commits(repo, "HEAD", "--")} if repo.head else {}
    trust, copies, lives = Trust(repo, repo.head), trash.copies(project), []
    for name in names:
        steps = _steps(project, repo, name, {} if project.is_outside(name) else commits)
        lives += _follow(name, steps, [copy for copy in copies if copy.path == name], trust)
    stored = {
        life[-1].id for life in lives if not life[-1].left and project.is_store(life[-1].path)
    }
    for life in lives:
        if life[-1].left == "deleted" and life[-1].id in stored:
            life[-1].left = "archived"
    if query is not None:
        wanted = set(lookup.matches((version for life in lives for version in life), query))
        lives = [life for life in lives if wanted.intersection(life)]
    approvals = trust.approvals(list(commits.values()))
    for life in lives:
        for at, version in enumerate(life):
            entry, olds = version.entry, [None, *(earlier.entry for earlier in life[:at])]
            digests = (digest(version.path, entry.section, old, entry) for old in olds)
            found = next((approvals[d][0] for d in digests if d in approvals), None)
            version.approved_by = str(found.author) if found else None
    return lives


def _steps(
    project: Project, repo: Repo, name: str, commits: dict[str, Commit]
) -> Iterator[tuple[Commit | None, list[Entry]]]:
    """The file's entries after each commit, and in the working tree."""
    for version in reversed(repo.versions(name)) if commits else ():
        yield commits[version.commit], parse_past(repo.content(version), name).entries_in(*LASTING)
    now = project.document(name)
    yield None, now.entries_in(*LASTING) if now else []


def _follow(
    name: str,
    steps: Iterator[tuple[Commit | None, list[Entry]]],
    copies: list[Removed],
    trust: Trust,
) -> list[Life]:
    lives: list[Life] = []
    current: dict[Entry, Life] = {}
    for commit, entries in steps:
        following = {}
        for old, new in pair_up(list(current), entries):
            life = current[old] if old else []
            lives += [] if old else [life]
            if old and not (new and (old.section, old.standard()) == (new.section, new.standard())):
                life[-1].until = str(commit.day) if commit else None
                life[-1].left = _why_it_left(old, new, commit)
            if new and (not life or life[-1].left):
                life.append(_version(name, new, commit, trust))
            if new:
                following[new] = life
        current = following
    _add_copies(lives, copies)
    return lives


def _version(name: str, entry: Entry, commit: Commit | None, trust: Trust) -> Version:
    if not commit:
        return Version(name, entry, _own_date(entry))
    return Version(
        name, entry, str(commit.day), commit.id, str(commit.author), trust.agent_of(commit)
    )


def _own_date(entry: Entry) -> str | None:
    return next(filter(None, map(entry.values.get, ("confirmed", "added", "date"))), None)


def _why_it_left(old: Entry, new: Entry | None, commit: Commit | None) -> str:
    if not new:
        due = old.day("review by")
        return "expired" if commit and due and due < commit.day else "deleted"
    if old.section is not new.section:
        return "promoted" if new.section is Section.RULES else f"moved to {new.section}"
    if old.id != new.id:
        return "replaced"
    return "reconfirmed" if old.day("confirmed") != new.day("confirmed") else "edited"


def _add_copies(lives: list[Life], copies: list[Removed]) -> None:
    """Give versions the reason that memfile recorded, and add those that git never saw."""
    known = {(v.entry.section, v.entry.standard()): v for life in lives for v in life}
    life_of = {version.id: life for life in lives for version in life}
    for copy in reversed(copies):
        for entry in (e for e in copy.entries() if e.section in LASTING):
            if version := known.get((entry.section, entry.standard())):
                if version.left:
                    version.left, version.until = copy.reason, version.until or copy.day
                own, heir = life_of[version.id], life_of.get(copy.successor)
                if heir and heir is not own and own[-1].left:  # too unlike to have been paired
                    heir[:0], own[:] = own[:], []
                    life_of |= {earlier.id: heir for earlier in heir}
                continue
            version = Version(copy.path, entry, _own_date(entry), until=copy.day, left=copy.reason)
            known[entry.section, entry.standard()] = version
            life = life_of[entry.id] = life_of.get(copy.successor) or life_of.get(entry.id) or []
            lives += [] if life else [life]
            ids = [later.id for later in life]
            life.insert(ids.index(copy.successor) if copy.successor in ids else 0, version)
    lives[:] = filter(None, lives)
