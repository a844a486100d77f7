"""Approvals and checkpoints: trailers that count only in a person's commit.

A checkpoint is a commit with a `Memfile-Reviewed` trailer: in it, nothing was outstanding.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from itertools import filterfalse

from memfile.git import log
from memfile.git.log import Commit
from memfile.git.repo import Repo, ignoring_bad_content
from memfile.git.trees import GitTree, Tree
from memfile.hosts import identity, table
from memfile.project import Project, agent_files, entry_points, protection, settings
from memfile.project.project import per_project
from memfile.project.settings import Settings
from memfile.review.file_pairs import Contents, EditedTree, links_in

APPROVED = "Memfile-Approved"
REVIEWED = "Memfile-Reviewed"
COVERED = "Memfile-Covered"

_HOST_SETTINGS_READ_SINCE = (".codex/config.toml", ".gemini/settings.json", "opencode.jsonc")
_HOSTS_OF_SECOND_RELEASE = (
    "claude codex cursor gemini copilot windsurf cline opencode aider".split()
)

Approvals = dict[str, list[Commit]]  # the commits that approve each digest


class Trust:
    """Whose commits count, by the settings and the signers file of one commit, or else `tree`."""

    def __init__(self, repo: Repo, commit: str | None, tree: Tree | None = None) -> None:
        def read(name: str) -> bytes | None:
            if tree:
                return tree.read(name)
            if commit:
                return repo.file(commit, name)
            return None

        self.repo = repo
        self.settings = Settings()
        with ignoring_bad_content():  # broken settings in history cannot be mended any more
            self.settings = settings.load(read)
        signers = self.settings.allowed_signers
        self.signers = (read(signers.removeprefix("./")) or b"") if signers else None

    def agent_of(self, commit: Commit) -> str | None:
        extra = self.settings.agents
        return identity.behind(commit.author, commit.committer, commit.message, extra)

    def people(self, commits: Sequence[Commit]) -> list[Commit]:
        """The commits that name no agent and, where signers are listed, a good signature."""
        return self.signed([commit for commit in commits if not self.agent_of(commit)])

    def signed(self, commits: Sequence[Commit]) -> list[Commit]:
        """The commits with a good signature; all of them where no signers are listed."""
        if self.signers is None:
            return list(commits)
        signed = log.signed_by(self.repo, self.signers, [commit.id for commit in commits])
        return [commit for commit in commits if commit.id in signed]

    def approvals(self, commits: Sequence[Commit]) -> Approvals:
        found: Approvals = {}
        for commit in self.people(with_trailer(commits, APPROVED)):
            for digest in commit.trailers(APPROVED):
                found.setdefault(digest, []).append(commit)
        return found


def with_trailer(commits: Iterable[Commit], key: str) -> list[Commit]:
    return [commit for commit in commits if commit.trailers(key)]


def checkpoint_trailers(view: Project, tree: GitTree) -> list[str]:
    """They name the files, so a checkpoint stays valid when a release covers more."""
    names = _covered_today(view)
    tags = " ".join(sorted(map(_tag, names)))
    return [f"{REVIEWED}: {_fingerprint(view, tree, names)}", f"{COVERED}: {tags}"]


def _fingerprint(view: Project, tree: GitTree, names: set[str]) -> str:
    """A digest of the files and the settings: a rebase onto other memory invalidates it."""
    links = {name: target for name, target in links_in(view).items() if name in names}
    files = _blobs(tree, (names - links.keys()) | _always_covered(view))
    return _hash(_record_of_memory(view, tree) | {"version": 2, "files": files, "links": links})


def _always_covered(view: Project) -> set[str]:
    return {*view.shared_files(), *protection.protected_files(view)}


def _covered_today(view: Project) -> set[str]:
    return {*agent_files.reviewed(view), *links_in(view)}


def _tag(name: str) -> str:
    return _hash(name)[:8]


def _record_of_memory(view: Project, tree: GitTree) -> dict[str, object]:
    """Version 1, which checkpoints in users' histories hold."""
    return {
        "version": 1,
        "files": _blobs(tree, view.shared_files()),
        "settings": [settings.table_in(name, tree.read(name)) for name in settings.FILES],
        "signers": tree.entry(view.settings.allowed_signers)[1],
    }


def _blobs(tree: GitTree, names: Iterable[str]) -> dict[str, str]:
    return {name: blob for name in names if (blob := tree.entry(name)[1])}


def _hash(record: object) -> str:
    return hashlib.sha256(json.dumps(record, sort_keys=True).encode()).hexdigest()


def last_checkpoints(project: Project, repo: Repo, tip: str = "HEAD") -> list[str]:
    """The last valid checkpoint on each line of history, newest first."""
    unreached = _with_reviewed_trailer(repo, tip)
    found, reached = [], []
    for checkpoint in reversed(_by_people(repo, list(unreached.values())[::-1])):
        if (
            checkpoint.id in unreached
            and files_covered_by(project, repo, checkpoint.id) is not None
        ):
            found.append(checkpoint.id)
            reached.append(f"^{checkpoint.id}")
            if len(unreached) == 1:
                break
            unreached = _with_reviewed_trailer(repo, tip, *reached)
    return found


def _with_reviewed_trailer(repo: Repo, *revisions: str) -> dict[str, Commit]:
    found = log.commits(repo, "--fixed-strings", f"--grep={REVIEWED}:", *revisions)
    return {commit.id: commit for commit in with_trailer(found, REVIEWED)}


def _by_people(repo: Repo, checkpoints: list[Commit]) -> list[Commit]:
    """Of checkpoints in order of age, those that a person made.

    Each is judged by the settings of the one before it, so that a commit cannot drop
    `allowed_signers` and vouch for itself.
    """
    if not checkpoints:
        return []
    trust, kept = Trust(repo, next(iter(checkpoints[0].parents), None)), []
    accepted = {commit.id for commit in trust.people(checkpoints)}
    for checkpoint in checkpoints:
        if checkpoint.id not in accepted:
            continue
        kept.append(checkpoint)
        own = Trust(repo, checkpoint.id)
        if (own.signers, own.settings.agents) != (trust.signers, trust.settings.agents):
            trust, accepted = own, {commit.id for commit in own.people(checkpoints)}
    return kept


@per_project
def files_covered_by(project: Project, repo: Repo, commit: str) -> set[str] | None:
    """The files that a checkpoint vouches for; None if it is invalid."""
    (checkpoint,) = log.commits(repo, "--no-walk", commit)
    tree, values = GitTree(repo, commit), checkpoint.trailers(REVIEWED)
    view = project.at(tree)
    with ignoring_bad_content():
        if _hash(_record_of_memory(view, tree)) in values:
            return set(view.shared_files())
        today = _covered_today(view)
        tags = set(" ".join(checkpoint.trailers(COVERED)).split())
        named = {name for name in today if _tag(name) in tags}
        if named != today:  # what every release covers cannot have been left out
            named |= covered_by_second_release(view, tree)
        if _fingerprint(view, tree, named) in values:
            return named | _always_covered(view)
        if not tags and _fingerprint(view, tree, set()) in values:  # `instructions` was unset
            return _always_covered(view)
    return None


def covered_by_second_release(view: Project, tree: GitTree) -> set[str]:
    """What 0.2.0 took for instruction files. Its checkpoints do not name them."""
    hidden: Contents = dict.fromkeys(_HOST_SETTINGS_READ_SINCE)
    then = view.at(EditedTree(tree.repo, tree.commit, hidden))
    entries = {}
    for name, entry in entry_points.find(then).items():
        if entry.hosts.intersection(_HOSTS_OF_SECOND_RELEASE) or not (entry.hosts or entry.kind):
            entries[name] = entry
    folders = list(table.MEMORY_TOOL_FOLDERS)
    for host in _HOSTS_OF_SECOND_RELEASE:
        folders += table.HOSTS[host].rule_folders
    links = filter(tree.has, entry_points.links_among(then, entries, folders))
    names = set(filterfalse(agent_files.is_in_sample_folder, links))
    for file in agent_files.loaded_from(then, entries).values():
        if not (file.is_sample or file.role == "data" or tree.submodule_of(file.name)):
            names.add(file.name)
    return names
