"""The versions of an entry, from git and from the local copies of removed lines."""

from collections.abc import Iterator
from dataclasses import dataclass

from memfile.document import Document, Entry, Kind, Section, lookup, parse
from memfile.document.alignment import Alignment, Step
from memfile.document.pairing import pair_up
from memfile.document.parser import parse_past
from memfile.edit.targets import LASTING
from memfile.git import log
from memfile.git.log import Commit
from memfile.git.repo import Repo
from memfile.project import Project, removed
from memfile.project.removed import Removed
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


Versions = list[Version]  # of one entry, oldest first


def history(project: Project, names: list[str], query: str | None = None) -> list[Versions]:
    """The entries of these files that `query` matches in any version; with no query, all."""
    repo = project.require_repo("`history`")
    commits = {c.id: c for c in log.commits(repo, "HEAD", "--")} if repo.head else {}
    trust, copies = Trust(repo, repo.head), removed.copies(project)
    found: list[Versions] = []
    for name in names:
        states = _states(project, repo, name, {} if project.is_outside(name) else commits)
        histories = _follow(name, states, trust)
        _add_copies(histories, [copy for copy in copies if copy.path == name])
        found += filter(None, histories)
    _mark_archived(project, found)
    if query is not None:
        wanted = set(lookup.matches((version for each in found for version in each), query))
        found = [versions for versions in found if wanted.intersection(versions)]
    approvals = trust.approvals(list(commits.values()))
    for versions in found:
        _mark_approved(versions, approvals)
    return found


def _states(
    project: Project, repo: Repo, name: str, commits: dict[str, Commit]
) -> Iterator[tuple[Commit | None, Document]]:
    """The file after each commit, and in the working tree."""
    if commits:
        for version in reversed(repo.versions(name)):
            yield commits[version.commit], parse_past(repo.content(version), name)
    yield None, project.document(name) or parse("", name)


def _follow(
    name: str, states: Iterator[tuple[Commit | None, Document]], trust: Trust
) -> list[Versions]:
    histories: list[Versions] = []
    current: dict[Entry, Versions] = {}
    previous = parse("", name)
    for commit, document in states:
        following = {}
        for step in _steps(previous, document):
            versions = current[step.old] if step.old else []
            if not step.old:
                histories.append(versions)
            elif step.is_changed:
                versions[-1].until = str(commit.day) if commit else None
                versions[-1].left = _why_it_left(step.old, step, commit)
            if step.new and step.is_changed:
                versions.append(_version(name, step.new, commit, trust))
            if step.new:
                following[step.new] = versions
        current, previous = following, document
    return histories


def _steps(old: Document, new: Document) -> list[Step]:
    """An instruction is followed in its place. A proposal is followed into RULES."""
    if old.kind is Kind.FREE_FORM and new.kind is Kind.FREE_FORM:
        return list(Alignment(old, new).steps())
    before, after = (
        document.entries if document.kind is Kind.FREE_FORM else document.entries_in(*LASTING)
        for document in (old, new)
    )
    return [Step(*pair) for pair in pair_up(before, after)]


def _version(name: str, entry: Entry, commit: Commit | None, trust: Trust) -> Version:
    if not commit:
        return Version(name, entry, _own_date(entry))
    return Version(
        name, entry, str(commit.day), commit.id, str(commit.author), trust.agent_of(commit)
    )


def _own_date(entry: Entry) -> str | None:
    return next(filter(None, map(entry.values.get, ("confirmed", "added", "date"))), None)


def _why_it_left(old: Entry, step: Step, commit: Commit | None) -> str:
    new = step.new
    if not new:
        due = old.day("review by")
        return "expired" if commit and due and due < commit.day else "deleted"
    if old.section is not new.section:
        return "promoted" if new.section is Section.RULES else f"moved to {new.section or 'text'}"
    if old.id != new.id:
        return "replaced"
    if not step.is_reworded:
        return "moved"
    return "reconfirmed" if old.day("confirmed") != new.day("confirmed") else "edited"


def _add_copies(histories: list[Versions], copies: list[Removed]) -> None:
    """Give versions the reason that memfile recorded, and add those that git never saw."""
    known = {(v.entry.section, v.entry.standard()): v for each in histories for v in each}
    history_of = {version.id: each for each in histories for version in each}
    for copy in reversed(copies):
        for entry in _entries_in(copy):
            successor = history_of.get(copy.successor)
            if version := known.get((entry.section, entry.standard())):
                if version.left:
                    version.left, version.until = copy.reason, version.until or copy.day
                own = history_of[version.id]
                if successor and successor is not own and own[-1].left:
                    # The two were too unlike to have been paired.
                    successor[:0] = own
                    history_of |= dict.fromkeys((earlier.id for earlier in own), successor)
                    own.clear()
                continue
            version = Version(copy.path, entry, _own_date(entry), until=copy.day, left=copy.reason)
            known[entry.section, entry.standard()] = version
            versions = history_of[entry.id] = successor or history_of.get(entry.id) or []
            if not versions:
                histories.append(versions)
            ids = [later.id for later in versions]
            versions.insert(ids.index(copy.successor) if copy.successor in ids else 0, version)


def _entries_in(copy: Removed) -> list[Entry]:
    if copy.section or copy.is_whole:
        return [entry for entry in copy.entries() if entry.section in LASTING]
    return copy.entries()


def _mark_archived(project: Project, histories: list[Versions]) -> None:
    latest = [versions[-1] for versions in histories]
    stored = {
        version.id for version in latest if not version.left and project.is_store(version.path)
    }
    for version in latest:
        if version.left == "deleted" and version.id in stored:
            version.left = "archived"


def _mark_approved(versions: Versions, approvals: dict[str, list[Commit]]) -> None:
    for at, version in enumerate(versions):
        entry = version.entry
        olds = [None, *(earlier.entry for earlier in versions[:at])]
        digests = (digest(version.path, entry.section or "", old, entry) for old in olds)
        approving = next((approvals[each][0] for each in digests if each in approvals), None)
        version.approved_by = str(approving.author) if approving else None
