"""Approvals and the reviewed mark: trailers that count only in a person's commit."""

import hashlib
import json
from collections.abc import Iterable, Sequence

from memfile.git import log
from memfile.git.log import Commit
from memfile.git.repo import Repo, ignoring_bad_content
from memfile.git.trees import GitTree, Tree
from memfile.hosts import identity
from memfile.project import Project, protection, settings
from memfile.project.settings import Settings
from memfile.review.outside_entries import links_in

APPROVED = "Memfile-Approved"
REVIEWED = "Memfile-Reviewed"

Approvals = dict[str, list[Commit]]  # the commits that approve each digest


class Trust:
    """Whose commits count, by the settings and the signers file of one commit, or else `tree`."""

    def __init__(self, repo: Repo, commit: str | None, tree: Tree | None = None) -> None:
        def read(name: str) -> bytes | None:
            if tree:
                return tree.read(name)
            return repo.file(commit, name) if commit else None

        self.repo = repo
        self.settings = Settings()
        with ignoring_bad_content():  # broken settings in history cannot be mended any more
            self.settings = settings.load(read)
        signers = self.settings.allowed_signers
        self.signers = (read(signers.removeprefix("./")) or b"") if signers else None

    def agent_of(self, commit: Commit) -> str | None:
        extra = self.settings.agents
        return (
            identity.identify(*commit.author, extra)
            or identity.marked_in(commit.message, extra)
            or identity.identify(*commit.committer, extra)
        )

    def people(self, commits: Sequence[Commit]) -> list[Commit]:
        """The commits with no agent's mark and, where signers are listed, a good signature."""
        return self.signed([commit for commit in commits if not self.agent_of(commit)])

    def signed(self, commits: Sequence[Commit]) -> list[Commit]:
        """The commits with a good signature; all of them where no signers are listed."""
        if self.signers is None:
            return list(commits)
        signed = log.signed_by(self.repo, self.signers, [commit.id for commit in commits])
        return [commit for commit in commits if commit.id in signed]

    def approvals(self, commits: Sequence[Commit]) -> Approvals:
        found: Approvals = {}
        for commit in self.people([commit for commit in commits if commit.trailers(APPROVED)]):
            for digest in commit.trailers(APPROVED):
                found.setdefault(digest, []).append(commit)
        return found


def fingerprint(view: Project, tree: GitTree) -> str:
    """What the reviewed mark names: a rebase that brings other memory along voids the mark."""
    record = _record_of_memory(view, tree)
    if view.instructions.are_covered or view.settings.protected:
        names = (*view.reviewed_files(), *protection.protected_files(view))
        record |= {"version": 2, "files": _blobs(tree, names), "links": links_in(view)}
    return _hash(record)


def _record_of_memory(view: Project, tree: GitTree) -> dict[str, object]:
    """Version 1, which marks in users' histories hold."""
    return {
        "version": 1,
        "files": _blobs(tree, view.shared_files()),
        "settings": [settings.table_in(name, tree.read(name)) for name in settings.FILES],
        "signers": tree.files.get(view.settings.allowed_signers, ("", ""))[1],
    }


def _blobs(tree: GitTree, names: Iterable[str]) -> dict[str, str]:
    return {name: tree.files[name][1] for name in names if name in tree.files}


def _hash(record: dict[str, object]) -> str:
    return hashlib.sha256(json.dumps(record, sort_keys=True).encode()).hexdigest()


def reviewed_marks(project: Project, repo: Repo, tip: str = "HEAD") -> list[str]:
    """The last commit with a valid reviewed mark on each line of history, newest first."""
    candidates = _marked(repo, tip)
    found: list[str] = []
    unreached = {commit.id for commit in candidates}
    for mark in reversed(_by_people(repo, candidates[::-1])):
        if mark.id in unreached and _is_valid(project, repo, mark):
            found.append(mark.id)
            if len(unreached) == 1:
                break
            unreached = {c.id for c in _marked(repo, tip, *(f"^{id_}" for id_ in found))}
    return found


def _marked(repo: Repo, *revisions: str) -> list[Commit]:
    found = log.commits(repo, "--fixed-strings", f"--grep={REVIEWED}:", *revisions, "--")
    return [commit for commit in found if commit.trailers(REVIEWED)]


def _by_people(repo: Repo, marks: list[Commit]) -> list[Commit]:
    """Of marks in order of age, those that a person made.

    Each is judged by the settings of the one before it, so that a commit cannot drop
    `allowed_signers` and vouch for itself.
    """
    if not marks:
        return []
    trust, kept = Trust(repo, next(iter(marks[0].parents), None)), []
    accepted = {commit.id for commit in trust.people(marks)}
    for mark in marks:
        if mark.id not in accepted:
            continue
        kept.append(mark)
        own = Trust(repo, mark.id)
        if (own.signers, own.settings.agents) != (trust.signers, trust.settings.agents):
            trust, accepted = own, {commit.id for commit in own.people(marks)}
    return kept


def _is_valid(project: Project, repo: Repo, mark: Commit) -> bool:
    tree = GitTree(repo, mark.id)
    view, values = project.at(tree), mark.trailers(REVIEWED)
    with ignoring_bad_content():
        if fingerprint(view, tree) in values:
            return True
        # Release 0.1.0 reviewed an ordinary MEMORY.md without the instruction files beside it.
        could_be_released = view.settings.instructions is None and not view.settings.protected
        if could_be_released and view.shared_files():
            return _hash(_record_of_memory(view, tree)) in values
    return False
