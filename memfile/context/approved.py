"""The rules and settings as a person last left them, found by replaying their history.

A person's change counts at once, and an agent's once a person has approved it. With
`load_unreviewed = false`, no new rule, fact or run note counts before it is approved.
"""

from collections.abc import Collection, Iterable
from functools import cached_property

from memfile.context.agent_edits import SECTIONS, AgentEdits
from memfile.context.replay import STRICT, Replay
from memfile.context.versions import BROKEN, ON_DISK, Version, Versions
from memfile.document import Section
from memfile.git import log
from memfile.git.log import Commit
from memfile.git.repo import GitError, Repo
from memfile.git.trees import stays_inside
from memfile.hosts import identity
from memfile.project import Project, settings

_RECENT = 20  # commits to the settings, from whose parents the names of agents are taken too
_MOST_BASES = 100  # for an approval that is not part of a whole review
_UPSTREAMS = ("refs/remotes/origin/HEAD", "refs/remotes/origin/main", "refs/remotes/origin/master")


class Approved:
    """`project` is the working tree under the settings that a person left."""

    def __init__(self, project: Project) -> None:
        self.warnings: dict[str, None] = {}
        self._history = history = _History(project, self.warnings)
        versions = Versions(project, settings.FILES)
        on_disk, trusted = versions.at(ON_DISK), history.trusted(versions)
        if trusted.keys() != on_disk.keys():
            values = {each.name: each.value for each in trusted.values() if each.name != BROKEN}
            project = project.at(project.tree, settings.Settings(**values))
        self.project = project

        self._reviewed_only: Collection[Section] = ()
        if not project.settings.load_unreviewed:
            self._reviewed_only = SECTIONS
        elif any(each.name == STRICT for each in on_disk.values()):
            # The stricter setting needs no approval, but must not serve to hide rules.
            self._reviewed_only = (Section.FACTS, Section.NOTES)
        self.sections = {Section.RULES, *self._reviewed_only}  # anyone may write the others

    def statements(self, names: Iterable[str]) -> Version:
        """What these files hold in `sections`, as far as it counts."""
        versions = Versions(self.project, names, self.sections)
        found = self._history.trusted(versions, self._reviewed_only)
        for key, rule in self._history.seen.lost_rules().items():
            if rule.path in versions.names:
                found[key] = rule
        return found


class _History:
    """Who made which commit, and where reviews were recorded."""

    def __init__(self, project: Project, warnings: dict[str, None]) -> None:
        self.project = project
        self.seen = AgentEdits.load(project)
        self._warnings = warnings
        self._agents: set[str] = set()

    def trusted(self, versions: Versions, reviewed_only: Collection[Section] = ()) -> Version:
        repo = self.project.repo
        replay = Replay(versions, reviewed_only)
        if reviewed_only and not repo:
            self._warn_unreviewable("it needs a git repository")
        if not (repo and repo.head):
            return replay.after(ON_DISK, [], self.seen.by_agent)
        try:
            self._replay_commits(repo, replay)
            return replay.after(ON_DISK, repo.parents, self.seen.by_agent)
        except GitError as error:
            self._warnings[f"Could not check who wrote the memory: {error}"] = None
            return Replay(versions, reviewed_only).after(ON_DISK, [], self.seen.by_agent)

    def _replay_commits(self, repo: Repo, replay: Replay) -> None:
        touching = self._touching(repo, replay.versions)
        suspects = self._suspects(touching, replay)
        if not suspects:
            return
        # Before the first of them, and at a review, all is as it was committed.
        ends = [*suspects[-1].parents, *self._reviews]
        commits = log.commits(repo, *repo.parents, *(f"^{end}" for end in ends))
        approvals = self._approvals(repo, commits)
        replay.bases = [parent for commit in touching[:_MOST_BASES] for parent in commit.parents]
        suspect_ids = {commit.id for commit in suspects}
        changing = {commit.id for commit in touching} | approvals.keys()
        for commit in reversed(commits):
            pending = [replay.pending.get(parent) for parent in commit.parents]
            is_settled = pending.count(None) == len(pending)
            if is_settled and commit.id not in suspect_ids:
                continue
            if commit.id not in changing and pending[0] is not None and pending[0] is pending[-1]:
                replay.pending[commit.id] = pending[0]
                continue
            by_agent = self.seen.committed
            if commit.id in repo.shallow:
                self._warn_shallow(commit, replay)
            elif self._is_agents(commit):
                by_agent = replay.changes_in(commit.id, commit.parents)
            replay.after(commit.id, commit.parents, by_agent, approvals.get(commit.id, ()))

    def _touching(self, repo: Repo, versions: Versions) -> list[Commit]:
        names = {*versions.names, *map(self.project.tree.follow, versions.names)}
        paths = [name for name in names if name and stays_inside(name)]
        if not paths:
            return []
        found = log.commits(repo, "--full-history", *repo.parents, paths=paths)
        if settings.OWN_FILE in names:  # an agent may have taken its own name out
            earlier = [parent for commit in found[:_RECENT] for parent in commit.parents]
            for version in map(versions.at, [ON_DISK, *repo.parents, *earlier]):
                self._agents.update(*(s.value for s in version.values() if s.name == "agents"))
        return found

    def _suspects(self, commits: list[Commit], replay: Replay) -> list[Commit]:
        """The commits that may hold a change that does not count."""
        if not (replay.reviewed_only or self.seen.committed):
            commits = list(filter(self._is_agents, commits))
        if settings.OWN_FILE in replay.versions.names:  # pyproject.toml changes for many reasons
            return [commit for commit in commits if replay.changes_in(commit.id, commit.parents)]
        return commits

    def _is_agents(self, commit: Commit) -> bool:
        return bool(
            identity.identify(*commit.author, self._agents)
            or identity.identify(*commit.committer, self._agents)
            or identity.marked_in(commit.message, self._agents)
        )

    @cached_property
    def _reviews(self) -> list[str]:
        """The commits in which everything has passed review."""
        from memfile.review.approvals import Trust, reviewed_marks

        repo = self.project.require_repo("`review`")
        found = [mark for tip in repo.parents for mark in reviewed_marks(self.project, repo, tip)]
        upstream = next(filter(None, map(repo.commit_id, _UPSTREAMS)), None)
        if upstream and Trust(repo, upstream).settings.upstream_reviewed:
            found.append(upstream)
        return found

    def _approvals(self, repo: Repo, commits: list[Commit]) -> dict[str, list[str]]:
        """The digests that each commit approves."""
        from memfile.review.approvals import Trust

        trust = Trust(repo, next(iter(self._reviews), repo.head))
        found: dict[str, list[str]] = {}
        for digest, approving in trust.approvals(commits).items():
            for commit in approving:
                found.setdefault(commit.id, []).append(digest)
        return found

    def _warn_shallow(self, commit: Commit, replay: Replay) -> None:
        advice = "`git fetch --unshallow` fetches the rest"
        if replay.reviewed_only:
            self._warn_unreviewable(f"this shallow clone holds no recorded review; {advice}")
        elif self._is_agents(commit):
            lead = "This shallow clone begins at an agent's commit"
            self._warnings[f"{lead}, so it cannot show who wrote the rules; {advice}."] = None

    def _warn_unreviewable(self, cause: str) -> None:
        lead = "Review cannot run, so only what is known to be reviewed is given"
        self._warnings[f"{lead}: {cause}."] = None
