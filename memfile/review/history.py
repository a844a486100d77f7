"""The versions of an entry, from git and from the local copies of removed lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, starmap

from memfile.document import Document, Entry, Kind, Section, lookup, parse
from memfile.document.alignment import Alignment, Step
from memfile.document.pairing import pair_up
from memfile.edit.targets import LASTING, committed_versions
from memfile.git import log
from memfile.git.log import Commit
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
    commits = {}
    if repo.head:
        commits = {commit.id: commit for commit in log.commits(repo, "HEAD")}
    trust, copies = Trust(repo, repo.head), removed.copies(project)
    found: list[Versions] = []
    for name in dict.fromkeys(names):
        histories = _follow(project, name, commits, trust)
        _add_copies(histories, [copy for copy in copies if copy.path == name])
        found += filter(None, histories)
    _note_archived(project, found)
    if query is not None:
        wanted = set(lookup.matches(chain.from_iterable(found), query))
        found = list(filter(wanted.intersection, found))
    approvals = trust.approvals(list(commits.values()))
    for versions in found:
        _note_approver(versions, approvals)
    return found


def _follow(
    project: Project, name: str, commits: dict[str, Commit], trust: Trust
) -> list[Versions]:
    """Go through the file as it was after each commit, and then as it is in the working tree."""
    states = [("", project.document(name) or parse("", name))]
    states += [(version.commit, old) for version, old in committed_versions(project, name)]
    histories: list[Versions] = []
    current: dict[Entry, Versions] = {}
    previous = parse("", name)
    for commit_id, document in reversed(states):
        commit, following = commits.get(commit_id), {}
        for step in _steps(previous, document):
            if step.old:
                versions = current[step.old]
            else:
                versions = []
                histories.append(versions)
            if step.old and step.is_changed:
                versions[-1].left = _why_it_left(step.old, step, commit)
                if commit:
                    versions[-1].until = str(commit.day)
            if step.new:
                following[step.new] = versions
                if step.is_changed:
                    versions.append(_version(name, step.new, commit, trust))
        current, previous = following, document
    return histories


def _steps(old: Document, new: Document) -> list[Step]:
    """An instruction is followed in its place. A proposal is followed into RULES."""
    if old.kind is Kind.FREE_FORM and new.kind is Kind.FREE_FORM:
        return list(Alignment(old, new).steps())
    return list(starmap(Step, pair_up(_lasting(old), _lasting(new))))


def _lasting(document: Document) -> Sequence[Entry]:
    return document.entries if document.kind is Kind.FREE_FORM else document.entries_in(*LASTING)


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
    if old.section is not Section.RULES and new.section is Section.RULES:
        return "promoted"
    if old.section is not new.section:
        return f"moved to {new.section or 'text'}"
    if old.id != new.id:
        return "replaced"
    if not step.is_reworded:
        return "moved"
    if old.day("confirmed") != new.day("confirmed"):
        return "reconfirmed"
    return "edited"


def _add_copies(histories: list[Versions], copies: list[Removed]) -> None:
    """Give versions the reason that memfile recorded, and add those that git never saw."""
    known, history_of = {}, {}
    for versions in histories:
        for each in versions:
            known[each.entry.section, each.entry.standard()] = each
            history_of[each.id] = versions
    for copy in reversed(copies):
        for entry in copy.entries():
            if (copy.section or copy.is_whole) and entry.section not in LASTING:
                continue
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


def _note_archived(project: Project, histories: list[Versions]) -> None:
    stored = {last.id for *_, last in histories if not last.left and project.is_store(last.path)}
    for *_, latest in histories:
        if latest.left == "deleted" and latest.id in stored:
            latest.left = "archived"


def _note_approver(versions: Versions, approvals: dict[str, list[Commit]]) -> None:
    earlier: list[Entry | None] = [None]
    for version in versions:
        for old in earlier:
            change = digest(version.path, version.entry.section or "", old, version.entry)
            if change in approvals:
                version.approved_by = str(approvals[change][0].author)
                break
        earlier.append(version.entry)
