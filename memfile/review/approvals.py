"""Approvals and the reviewed mark: trailers that count only in a person's commit."""

import hashlib
import json
from collections.abc import Sequence

from memfile.git import log
from memfile.git.log import Commit
from memfile.git.repo import Repo, ignoring_bad_content
from memfile.git.trees import GitTree
from memfile.hosts import identity
from memfile.project import Project, settings
from memfile.project.settings import Settings

APPROVED = "Memfile-Approved"
REVIEWED = "Memfile-Reviewed"


class Trust:
    """Whose commits count, by the settings and the signers file of one commit."""

    def __init__(self, repo: Repo, commit: str | None) -> None:
        def read(name: str) -> bytes | None:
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
        unmarked = [commit for commit in commits if not self.agent_of(commit)]
        if self.signers is None:
            return unmarked
        signed = log.signed_by(self.repo, self.signers, [commit.id for commit in unmarked])
        return [commit for commit in unmarked if commit.id in signed]

    def approvals(self, commits: Sequence[Commit]) -> dict[str, list[Commit]]:
        """The commits that approve each digest."""
        found: dict[str, list[Commit]] = {}
        for commit in self.people([commit for commit in commits if commit.trailers(APPROVED)]):
            for digest in commit.trailers(APPROVED):
                found.setdefault(digest, []).append(commit)
        return found


def fingerprint(project: Project, tree: GitTree) -> str:
    """What the reviewed mark names: a rebase that brings other memory along voids the mark."""
    view = project.at(tree)
    blobs = {name: tree.files[name][1] for name in view.shared_files() if name in tree.files}
    tables = [settings.table_in(name, tree.read(name)) for name in settings.FILES]
    signers = tree.files.get(view.settings.allowed_signers, ("", ""))[1]
    record = {"version": 1, "files": blobs, "settings": tables, "signers": signers}
    return hashlib.sha256(json.dumps(record, sort_keys=True).encode()).hexdigest()


def last_reviewed(project: Project, repo: Repo) -> str | None:
    """The newest commit with a valid reviewed mark.

    Each mark is judged by the settings of the one before it, so that a commit cannot drop
    `allowed_signers` and vouch for itself.
    """
    found = log.commits(repo, "--fixed-strings", f"--grep={REVIEWED}:", "HEAD", "--")
    marks = [commit for commit in reversed(found) if commit.trailers(REVIEWED)]
    if not marks:
        return None
    trust, valid = Trust(repo, next(iter(marks[0].parents), None)), []
    accepted = trust.people(marks)
    for mark in marks:
        if mark not in accepted:
            continue
        valid.append(mark)
        own = Trust(repo, mark.id)
        if (own.signers, own.settings.agents) != (trust.signers, trust.settings.agents):
            trust, accepted = own, own.people(marks)
    for mark in reversed(valid):
        with ignoring_bad_content():
            if fingerprint(project, GitTree(repo, mark.id)) in mark.trailers(REVIEWED):
                return mark.id
    return None
