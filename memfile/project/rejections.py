"""The lines that a person rejected or forgot, as the local copies and git's history tell.

Where a line's text may not be kept, as after a purge or in a commit message, its fingerprint is.
"""

import hashlib
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memfile.detect.similarity import Relation, is_close, relate
from memfile.detect.words import NEGATIONS, is_name, plain_tokens, terms, tokens
from memfile.display import holds_secret
from memfile.document import Entry, Section, parse
from memfile.git import log
from memfile.git.repo import Repo
from memfile.hosts import identity
from memfile.project import Project, removed, store_paths
from memfile.system import disk
from memfile.system.clock import today

TRAILER = "Memfile-Rejected"
REVIEW_SUBJECT = "Review memory: "

_PURGED = "purged.txt"  # a day and a fingerprint on each line
_BY_A_PERSON = ("rejected", "dropped", "forgotten")
_MOST_COMMITS = 500
# How release 0.2.0 listed a rejected line in the commit's message.
_QUOTED_REJECTIONS = r"(?m)^(?:Rejected|Dropped)\.\n((?:> .*\n?)+)"


class Departure(NamedTuple):
    """A line left memory: `reason` is "expired", or what a person did."""

    day: str
    reason: str
    fingerprint: str
    text: str = ""


def fingerprint(project: Project, path: str, text: str) -> str:
    """A hash of the words that carry the meaning, in any order. Each owner's are different."""
    key = repr([_owner_of(project, path), _is_negated(text), sorted(terms(text))])
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()[:12]


def is_statement(entry: Entry) -> bool:
    """Whether the entry says something by itself, and so is worth knowing again."""
    is_prose = entry.kind in ("item", "paragraph", "row", "quote") and not entry.is_lead_in
    return is_prose and entry.section is not Section.NOTES and len(terms(entry.text)) > 1


def fingerprints(project: Project, path: str, entries: Iterable[Entry]) -> Iterator[str]:
    """Those that may be stored. A short secret could be guessed from its hash."""
    for entry in entries:
        if is_statement(entry) and not holds_secret(entry.raw):
            yield fingerprint(project, path, entry.text)


def note_purged(project: Project, purged: Iterable[tuple[str, Entry]]) -> None:
    for path, entry in purged:
        if not _owner_of(project, path):  # of an owner's, not even a hash may stay
            for each in fingerprints(project, path, [entry]):
                disk.append(project.private_folder() / _PURGED, f"{today()} {each}\n".encode())


class Rejections:
    """What may not come back into the file `path` without a person."""

    def __init__(self, project: Project, path: str, in_git: bool = True) -> None:
        self._project = project
        self._path = path
        self._explained: set[str] = set()  # removals that git would take for a person's
        found = list(self._local())
        if in_git and project.repo and project.repo.head and not project.is_outside(path):
            found += self._deleted_in_git(project.repo)
        self._departures = sorted(found, key=lambda departure: departure.day, reverse=True)

    def of(self, text: str, standing: Iterable[Entry] = ()) -> Departure | None:
        """The rejection of this text, unless it has expired since or is among the `standing`."""
        wanted = self._fingerprint(text)
        for departure in self._departures:
            if departure.fingerprint == wanted or _is_rewording(departure.text, text):
                present = (self._fingerprint(entry.text) for entry in standing)
                if departure.reason == "expired" or departure.fingerprint in present:
                    return None
                return departure
        return None

    def _fingerprint(self, text: str) -> str:
        return fingerprint(self._project, self._path, text)

    def _departure(self, day: object, reason: str, text: str) -> Departure:
        return Departure(str(day), reason, self._fingerprint(text), text)

    def _local(self) -> Iterator[Departure]:
        project = self._project
        for copy in reversed(removed.copies(project)):
            if _owner_of(project, copy.path) != _owner_of(project, self._path):
                continue
            for entry in filter(is_statement, copy.entries()):
                is_rejected = copy.reason in _BY_A_PERSON and not copy.agent
                if is_rejected or copy.reason == "expired":
                    yield self._departure(copy.day, copy.reason, entry.text)
                if not is_rejected:
                    self._explained.add(entry.id)
        purged = disk.read_bytes(project.root / project.local_folder / _PURGED) or b""
        for day, each in re.findall(r"(\S+) (\w+)", purged.decode(errors="replace")):
            yield Departure(day, "forgotten", each)

    def _deleted_in_git(self, repo: Repo) -> Iterator[Departure]:
        changes = _changed_facts(repo, self._neighbours())
        commits = log.commits(repo, f"--grep=^{REVIEW_SUBJECT}", "HEAD")
        if changes:
            commits += log.commits(repo, "--no-walk", *changes)
        for commit in commits:
            recorded = commit.trailers(TRAILER)
            for each in recorded:
                yield Departure(str(commit.day), "rejected", each)
            for listing in re.findall(_QUOTED_REJECTIONS, commit.message):
                for text in re.findall(r"(?m)^> added: (.+)", listing):
                    yield self._departure(commit.day, "rejected", text)
            gone, added = changes.get(commit.id, ([], []))
            for fact in gone:
                if self._fingerprint(fact.text) in recorded:
                    yield self._departure(commit.day, "rejected", fact.text)
                elif reason := self._why_deleted(commit, fact, added):
                    yield self._departure(commit.day, reason, fact.text)

    def _why_deleted(self, commit: log.Commit, fact: Entry, added: list[Entry]) -> str | None:
        """None if the fact was moved or edited, or if an agent deleted it."""
        if any(fact.id == other.id or is_close(fact.text, other.text) for other in added):
            return None
        due = fact.day("review by")
        if (due and due < commit.day) or commit.message.startswith("Expire "):
            return "expired"
        agents = self._project.settings.agents
        agent = identity.identify(*commit.author, agents) or identity.marked_in(
            commit.message, agents
        )
        if agent or fact.id in self._explained or commit.message.startswith(REVIEW_SUBJECT):
            return None
        return "deleted"

    def _neighbours(self) -> list[str]:
        """The files and folders from which a fact could come back into this one."""
        project = self._project
        if owner := _owner_of(project, self._path):
            return [owner]
        paths = [self._path, *project.memory_files(), store_paths.folder_of(project, None)]
        return [path for path in paths if _is_shared(project, path)]


def _owner_of(project: Project, path: str) -> str:
    """The folder of the owner whose store file this is; empty for the project's own files."""
    folder = posixpath.dirname(path)
    if project.is_store(path) and store_paths.OWN not in path.split("/"):
        return folder
    return ""


def _is_shared(project: Project, path: str) -> bool:
    return not (project.is_outside(path) or _owner_of(project, path))


def _changed_facts(repo: Repo, paths: list[str]) -> dict[str, tuple[list[Entry], list[Entry]]]:
    """The facts that left and those that came, for each commit in which some left."""
    options = (
        "-p",
        "-U0",
        "--diff-filter=AMR",
        "--format=%x00%H",
        f"-{_MOST_COMMITS}",
        *log.PLAIN_LOG,
    )
    output = repo.offline().attempt("--literal-pathspecs", "log", *options, "HEAD", "--", *paths)
    changes = {}
    for patch in output.stdout.decode(errors="replace").split("\0")[1:]:
        if gone := _facts_in(patch, "-"):
            changes[patch.split()[0]] = gone, _facts_in(patch, "+")
    return changes


def _facts_in(patch: str, sign: str) -> list[Entry]:
    lines = re.findall(rf"(?m)^[{sign}]([-*+] .*|\s+\S.*)", patch)
    document = parse("\n".join(["# MEMORY: patch · budget: 1", "## FACTS", *lines]))
    return [fact for fact in document.entries_in(Section.FACTS) if fact.get("source")]


def _is_negated(text: str) -> bool:
    return not NEGATIONS.isdisjoint(plain_tokens(text))


def _is_rewording(old: str, new: str) -> bool:
    """What lint calls a rewording, or the same words with two more or one fewer, and no name."""
    if relation := relate(old, new):
        return relation is Relation.REWORDING
    before, after = set(terms(old)), set(terms(new))
    extra = before ^ after
    is_near = (before < after and len(extra) <= 2) or (after < before and len(extra) == 1)
    names = " ".join(filter(is_name, tokens(old)[1:] + tokens(new)[1:]))
    is_alike = _is_negated(old) == _is_negated(new) and extra.isdisjoint(terms(names))
    return bool(before) and is_near and is_alike
