"""Choosing the commit that a review compares with."""

import os
import re
import shlex

from memfile.errors import MemfileError
from memfile.git import log
from memfile.git.repo import Repo
from memfile.project import Project
from memfile.review.approvals import Trust, reviewed_marks
from memfile.review.model import Base

_CI_TARGETS = (
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "BITBUCKET_PR_DESTINATION_BRANCH",
)
_REMOTE, _LOCAL = "refs/remotes/origin/", "refs/heads/"


def find_base(project: Project, repo: Repo, ref: str | None = None) -> Base:
    if ref is not None:
        if not repo.commit_id(ref):
            advice = f"; this is a shallow clone, and {_fetch(repo, ref)}" if repo.shallow else ""
            raise MemfileError(f"`{ref}` is not a commit or a branch in this repository{advice}.")
        base = _fork_point(repo, ref)
        if base.commit != repo.head or not _is_current_branch(repo, ref):
            return base  # otherwise no commit would be compared
    if not repo.head:
        return trunk_base(project, repo)
    if target := next(filter(None, map(os.environ.get, _CI_TARGETS)), None):
        found = _existing(repo, _REMOTE + target, _LOCAL + target)
        if not found:
            advice = _fetch(repo, f"origin/{target}")
            raise MemfileError(f"The target branch `{target}` is not in this clone; {advice}.")
        return _fork_point(repo, found)

    current = log.symbolic_ref(repo, "HEAD")
    usual = (prefix + name for name in ("main", "master") for prefix in (_LOCAL, _REMOTE))
    default = _existing(repo, log.symbolic_ref(repo, _REMOTE + "HEAD"), *usual) or current
    if default and not _is_on(repo, current, default):
        return _fork_point(repo, default)
    upstream = default and _existing(repo, _REMOTE + _short(default))
    if upstream and Trust(repo, repo.commit_id(upstream)).settings.upstream_reviewed:
        return _fork_point(repo, upstream)
    return trunk_base(project, repo)


def trunk_base(project: Project, repo: Repo) -> Base:
    """The base that the default branch has, or would have if HEAD were merged into it."""
    if marks := reviewed_marks(project, repo) if repo.head else []:
        newest, *merged = marks
        others = f" (merged with {', '.join(mark[:7] for mark in merged)})" if merged else ""
        return Base(newest, f"the last review, {newest[:7]}{others}", True, tuple(merged))
    if repo.shallow:
        raise MemfileError(f"This shallow clone lacks the history to compare with; {_fetch(repo)}.")
    return Base(None, "the beginning (no review is recorded yet)", is_trunk=True)


def _is_current_branch(repo: Repo, ref: str) -> bool:
    return _short(ref.removeprefix("origin/")) == _short(log.symbolic_ref(repo, "HEAD") or "")


def _fetch(repo: Repo, missing: str = "") -> str:
    """How to get the history. A shallow clone follows one branch, so another must be named."""
    command = ["git", "fetch", "--unshallow"] if repo.shallow else ["git", "fetch"]
    name = re.split(r"[~^]", missing)[0].removeprefix("refs/remotes/")
    if name.startswith("origin/"):
        command += ["origin", f"+{name.removeprefix('origin/')}:refs/remotes/{name}"]
    elif re.fullmatch(r"[0-9a-f]{40,}", name):
        command += ["origin", name]
    elif name and not repo.commit_id(name) and not re.fullmatch(r"[0-9a-f]{7,}", name):
        command += ["origin", f"{name}:{name}"]
    actions = "in GitHub Actions, check out with `fetch-depth: 0`"
    return f"`{shlex.join(command)}` fetches it ({actions})"


def _existing(repo: Repo, *refs: str | None) -> str | None:
    return next((ref for ref in refs if ref and repo.commit_id(ref)), None)


def _short(ref: str) -> str:
    return ref.removeprefix(_REMOTE).removeprefix(_LOCAL)


def _is_on(repo: Repo, current: str | None, default: str) -> bool:
    if current:
        return _short(current) == _short(default)
    # CI checks the default branch out as a detached commit.
    return bool(repo.head) and log.merge_base(repo, "HEAD", default) == repo.head


def _fork_point(repo: Repo, ref: str) -> Base:
    name = ref.removeprefix("refs/remotes/").removeprefix(_LOCAL)
    commit = log.merge_base(repo, repo.head, repo.commit_id(ref) or "") if repo.head else None
    if not commit:
        advice = "pick another with --base"
        if repo.shallow:
            advice = f"this is a shallow clone, and {_fetch(repo)}"
        raise MemfileError(f"HEAD and {name} have no merge base; {advice}.")
    return Base(commit, f"{name} at {commit[:7]}")
