"""What a review compares with: a commit, merged with every other reviewed line of history."""

import os
import re
import shlex
from collections.abc import Callable, Iterator
from functools import cache, partial

from memfile.document import Document, Entry, Section, parse
from memfile.document.alignment import Alignment, Step
from memfile.document.patch import patch
from memfile.errors import MemfileError
from memfile.git import log
from memfile.git.repo import Repo, ignoring_bad_content
from memfile.git.trees import EmptyTree, GitTree, Tree
from memfile.project import Project, agent_files, settings, settings_files
from memfile.review.approvals import Trust, last_checkpoints
from memfile.review.file_pairs import EditedTree, FilePair, pair_files
from memfile.review.model import Base

_CI_TARGETS = (
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "BITBUCKET_PR_DESTINATION_BRANCH",
)
_REMOTE, _LOCAL = "refs/remotes/origin/", "refs/heads/"
_USUAL_DEFAULTS = (f"{_LOCAL}main", f"{_REMOTE}main", f"{_LOCAL}master", f"{_REMOTE}master")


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
    default = _existing(repo, log.symbolic_ref(repo, _REMOTE + "HEAD"), *_USUAL_DEFAULTS) or current
    if default and not _is_on(repo, current, default):
        return _fork_point(repo, default)
    upstream = default and _existing(repo, _REMOTE + _short(default))
    if upstream and Trust(repo, repo.commit_id(upstream)).settings.upstream_reviewed:
        return _fork_point(repo, upstream)
    return trunk_base(project, repo)


def trunk_base(project: Project, repo: Repo) -> Base:
    """The base that the default branch has, or would have if HEAD were merged into it."""
    if repo.head and (checkpoints := last_checkpoints(project, repo)):
        newest, *merged = checkpoints
        others = (
            f" (merged with {', '.join(checkpoint[:7] for checkpoint in merged)})" if merged else ""
        )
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
    return next(filter(repo.commit_id, filter(None, refs)), None)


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


def trusted_tree(project: Project, repo: Repo, base: Base) -> Tree:
    """The last checkpoint alone would forget what a person decided on a line merged with it."""
    if not base.commit:
        return EmptyTree()

    def as_reviewed(fork: str) -> Tree:
        """An unreviewed edit before the fork must not hide which side decided on that entry.

        Earlier forks are taken as committed, or all history would be walked.
        """
        checkpoints = last_checkpoints(project, repo, fork)
        if checkpoints:
            return _merged_checkpoints(project, repo, checkpoints, partial(GitTree, repo))
        return GitTree(repo, fork)

    return _merged_checkpoints(project, repo, base.commits, cache(as_reviewed))


def _merged_checkpoints(
    project: Project, repo: Repo, checkpoints: list[str], tree_at_fork: Callable[[str], Tree]
) -> Tree:
    ours = EditedTree(repo, checkpoints[0], {})
    for count, checkpoint in enumerate(checkpoints[1:], start=1):
        fork = log.fork_point(repo, checkpoint, checkpoints[:count])
        common = tree_at_fork(fork) if fork else EmptyTree()
        ours = _merged(project, common, ours, GitTree(repo, checkpoint))
    return ours


def _merged(project: Project, fork: Tree, ours: EditedTree, theirs: GitTree) -> EditedTree:
    repo, commit = ours.repo, ours.commit or ""
    own_view, their_view = project.at(ours), project.at(theirs)
    names = {*settings_files.names_in(own_view), *settings_files.names_in(their_view)}
    contents = dict(ours.contents)
    for name in names:
        old, mine, yours = fork.read(name), ours.read(name), theirs.read(name)
        if yours not in (old, mine):
            contents[name] = _merged_settings(name, old, mine, yours)

    covers = own_view.settings.instructions or their_view.settings.instructions
    merged = Trust(repo, None, EditedTree(repo, commit, contents)).settings
    files = tuple(dict.fromkeys([*own_view.settings.files, *their_view.settings.files]))
    scope = merged._replace(files=files, instructions=covers)
    views = project.at(fork, scope), project.at(ours, scope), project.at(theirs, scope)
    return EditedTree(repo, commit, contents | dict(_merged_files(*views)))


def _merged_settings(
    name: str, old: bytes | None, ours: bytes | None, theirs: bytes | None
) -> bytes | None:
    """Key by key, or for a list of signers, line by line."""
    if ours == old:
        return theirs
    if name not in settings.FILES:
        before, mine, yours = ((data or b"").splitlines() for data in (old, ours, theirs))
        kept = []
        for line in dict.fromkeys(mine + yours):
            if line not in before or (line in mine and line in yours):
                kept.append(line)
        return b"\n".join(kept) + b"\n"
    earlier = {}
    with ignoring_bad_content():  # nobody reviewed the fork
        earlier = settings.table_in(name, old) or {}
    own, other = settings.table_in(name, ours) or {}, settings.table_in(name, theirs) or {}
    changed = {}
    for key in earlier | other:
        if own.get(key) == earlier.get(key) != other.get(key):
            changed[key] = other.get(key)
    if changed:
        return settings_files.with_values(name, ours, changed)
    return ours


def _merged_files(
    fork: Project, ours: Project, theirs: Project
) -> Iterator[tuple[str, bytes | None]]:
    successors = {}
    for pair in pair_files(fork, ours, agent_files.reviewed(ours))[0]:
        if pair.old:
            successors[pair.old.name] = pair.new
    for pair in pair_files(fork, theirs, agent_files.reviewed(theirs))[0]:
        old, yours = pair.old, pair.new
        if old is yours:
            continue
        name = pair.names[-1]
        mine = successors[name] if name in successors else ours.document(name)
        if not mine:  # a file that we deleted stays deleted
            if yours and not old:
                yield yours.name, yours.data
            continue
        if not yours:
            yield mine.name, None
            continue
        merged = _merged_entries(pair, mine)
        if mine.name == name and yours.name != name:
            yield from [(name, None), (yours.name, merged.data)]
        else:
            yield mine.name, merged.data


def _merged_entries(theirs: FilePair, mine: Document) -> Document:
    """Our version, with their changes. A removal on either side stands."""
    assert theirs.new
    if theirs.old and theirs.old.text == mine.text:
        return theirs.new
    ours = Alignment(theirs.old or parse(""), mine)
    between = Alignment(mine, theirs.new)
    drop, take = set(), set()
    for old, new, _ in theirs.alignment.changed():
        own = ours.forward.get(old) if old else None
        we_kept_it = bool(old and own and own.id == old.id)
        they_kept_it = bool(old and new and new.id == old.id)
        is_untouched = old is not None and not ours.step_from(old).is_changed
        gives_way = own and we_kept_it and (not they_kept_it or _is_fresher(new, own))
        if own and (is_untouched or gives_way):
            drop.add(own)
        elif they_kept_it:
            continue
        if not new:
            continue
        twin = between.backward.get(new)
        if not twin or twin in drop or not _is_twin(between.step_to(new)):
            take.add(new)
        elif _is_fresher(new, twin):
            drop.add(twin)
            take.add(new)
    try:
        return patch(between, drop, take)
    except MemfileError:  # with nothing trusted, a person is asked about all of it
        return parse("", mine.name)


def _is_twin(step: Step) -> bool:
    """Whether both sides brought the same claim."""
    old, new = step.old, step.new
    if old and new and new.section:
        return old.id == new.id
    return not step.is_changed


def _is_fresher(fact: Entry | None, other: Entry) -> bool:
    """Of two confirmations, the merge driver keeps the later too."""
    if not fact or fact.section is not Section.FACTS:
        return False
    return _dates(fact) > _dates(other)


def _dates(fact: Entry) -> tuple[str, str]:
    return fact.values.get("confirmed", ""), fact.values.get("review by", "")
