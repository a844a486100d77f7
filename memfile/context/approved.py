"""The rules and settings as a person last left them, found by replaying their history.

A person's change counts at once, and an agent's once a person has approved it. With
`load_unreviewed = false`, no new rule, fact or run note counts before it is approved.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import Any

from memfile.context.versions import (
    BROKEN,
    ON_DISK,
    SECTIONS,
    AgentEdits,
    Version,
    Versions,
    changes,
    key_of,
)
from memfile.document import Entry, Section, parts
from memfile.git import log
from memfile.git.log import Commit
from memfile.git.repo import GitError, Repo
from memfile.git.trees import stays_inside
from memfile.hosts import identity
from memfile.project import DEFAULT_NAME, Project, settings, settings_files

STRICT = "load_unreviewed"


class Replay:
    """In the sections `reviewed_only`, a person's additions need approval too."""

    def __init__(self, versions: Versions, reviewed_only: Collection[Section]) -> None:
        self.versions = versions
        self.reviewed_only = reviewed_only
        self.pending: dict[str, Version] = {}  # only where that is not what the commit holds
        self.bases: list[str] = []  # the versions that a review may have compared with

    def changes_in(self, commit: str, parents: list[str]) -> list[str]:
        return list(changes(self._merged(parents, self.versions.at), self.versions.at(commit)))

    def after(
        self,
        commit: str,
        parents: list[str],
        by_agent: Collection[str],
        approvals: Collection[str] = (),
    ) -> Version:
        held, before = self.versions.at(commit), self._merged(parents, self.versions.at)
        trusted = self._merged(parents, self._trusted)
        removed = set()
        unapproved = []  # a person who only moves an agent's rule has not approved it
        for key in before.keys() - held.keys():
            is_lifted = commit == ON_DISK and before[key].name == STRICT
            if f"-{key}" not in by_agent and not is_lifted:
                removed.add(before[key].name)
            if key not in trusted:
                unapproved.append(before[key].value)
        for key, new in held.items():
            if key in before:
                continue
            needs_review = new.section in self.reviewed_only
            if f"+{key}" in by_agent or needs_review or (new.entry and new.value in unapproved):
                removed.discard(new.name)  # its earlier wording, place or dates still count
            else:
                trusted[key] = new
        for key in trusted.keys() - held.keys():
            if trusted[key].name in removed:
                del trusted[key]
        if approvals and trusted.keys() != held.keys():
            both = trusted | held
            differing = {key: both[key] for key in trusted.keys() ^ held.keys()}
            for key in self._approved(commit, differing, approvals):
                trusted.pop(key, None)
                if key in held:
                    trusted[key] = held[key]
        if trusted.keys() != held.keys():
            self.pending[commit] = trusted
        return dict(trusted)

    def _trusted(self, commit: str | None) -> Version:
        return self.pending[commit] if commit in self.pending else self.versions.at(commit)

    def _merged(self, parents: list[str], version_at: Callable[[str | None], Version]) -> Version:
        """With one parent, its version. With more, a three-way merge of theirs."""
        merged = dict(version_at(next(iter(parents), None)))
        for parent in parents[1:]:
            other = version_at(parent)
            if differing := other.keys() ^ merged.keys():
                repo = self.versions.project.require_repo("A merge")
                fork = version_at(log.merge_base(repo, parents[0], parent))
                merged |= other
                for key in differing.intersection(fork):
                    del merged[key]
        return merged

    def _approved(self, commit: str, differing: Version, digests: Collection[str]) -> Iterator[str]:
        """The keys that `digests` approve. Each names both sides of a change since some base."""
        from memfile.review.model import digest

        for name in self.versions.names:
            is_settings = name in settings.FILES
            subject = "the settings" if is_settings else "run notes"
            new = self._whole_text(commit, name)
            olds = {None, *(self._whole_text(base, name) for base in self.bases)}
            if any(digest(name, subject, old, new) in digests for old in olds):
                for key, each in differing.items():
                    if is_settings or (each.path, each.section) == (name, Section.NOTES):
                        yield key

        held = self.versions.at(commit)
        replaced: dict[str, Entry | None] = {"": None}
        for base in self.bases:
            for name in self.versions.names:
                document = self.versions.document(base, name)
                for entry in document.entries_in(*self.versions.sections, Section.PROPOSED):
                    if (key := key_of(document.name, entry)) not in held:
                        replaced[key] = entry
        for key, each in differing.items():
            if key not in held and digest(each.path, each.section, each.entry, None) in digests:
                yield key
            for old_key, old_entry in replaced.items():
                if (
                    key in held
                    and digest(each.path, each.section, old_entry, each.entry) in digests
                ):
                    yield from (key, old_key)

    def _whole_text(self, commit: str, name: str) -> str | None:
        """Settings and run notes are approved whole."""
        if name in settings.FILES:
            return settings_files.text_of(name, self.versions.read(commit, name))
        return parts.texts(self.versions.document(commit, name)).get("notes")


_RECENT = 20  # commits to the settings, from whose parents the names of agents are taken too
_MOST_BASES = 100  # for an approval that is not part of a whole review
_UPSTREAMS = ("refs/remotes/origin/HEAD", "refs/remotes/origin/main", "refs/remotes/origin/master")


class Approved:
    """`project` is the working tree under the settings that a person left."""

    def __init__(self, project: Project) -> None:
        self._history = history = _History(project)
        self.warnings = history.warnings
        versions = Versions(project, settings.FILES)
        on_disk, trusted = versions.at(ON_DISK), history.trusted(versions)
        if trusted.keys() != on_disk.keys():
            project = project.at(project.tree, settings.Settings(**_values(trusted)))
        self.project = project

        self._reviewed_only: Collection[Section] = ()
        if not project.settings.load_unreviewed:
            self._reviewed_only = SECTIONS
        elif STRICT in _values(on_disk):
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


def _values(version: Version) -> dict[str, Any]:
    return {each.name: each.value for each in version.values() if each.name != BROKEN}


def _parents(commits: list[Commit]) -> list[str]:
    return list(chain.from_iterable(commit.parents for commit in commits))


class _History:
    """Who made which commit, and where reviews were recorded."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.seen = AgentEdits.load(project)
        self.warnings: dict[str, None] = {}  # in order, each once
        self._agents: set[str] = set()
        self._logged_paths: set[str] = set()
        self._logged: list[Commit] = []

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
            self.warnings[f"Could not check who wrote the memory: {error}"] = None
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
        replay.bases = _parents(touching[:_MOST_BASES])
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
                made = replay.changes_in(commit.id, commit.parents)
                for_person = self.seen.committed_for_person
                by_agent = [change for change in made if commit.id + change not in for_person]
            replay.after(commit.id, commit.parents, by_agent, approvals.get(commit.id, ()))

    def _touching(self, repo: Repo, versions: Versions) -> list[Commit]:
        names = {*versions.names, *map(self.project.tree.follow, versions.names)}
        paths = [name for name in names if name and stays_inside(name)]
        if not self._logged_paths.issuperset(paths):
            # Walking the history is what costs, so one walk serves the usual files too.
            self._logged_paths.update(paths, [DEFAULT_NAME])
            options = (*log.RAW, "--full-history", "--diff-merges=separate", *repo.parents)
            self._logged = log.commits(repo, *options, paths=self._logged_paths)
        by_id = {}  # a merge is listed once for each parent
        for commit in self._logged:
            if any(change.path in paths for change in commit.changes):
                by_id[commit.id] = commit
        found = list(by_id.values())
        if settings.OWN_FILE in names:  # an agent may have taken its own name out
            for revision in (ON_DISK, *repo.parents, *_parents(found[:_RECENT])):
                self._agents.update(_values(versions.at(revision)).get("agents", ()))
        return found

    def _suspects(self, commits: list[Commit], replay: Replay) -> list[Commit]:
        """The commits that may hold a change that does not count."""
        if not (replay.reviewed_only or self.seen.committed):
            commits = list(filter(self._is_agents, commits))
        if settings.OWN_FILE in replay.versions.names:  # pyproject.toml changes for many reasons
            return [commit for commit in commits if replay.changes_in(commit.id, commit.parents)]
        return commits

    def _is_agents(self, commit: Commit) -> bool:
        return bool(identity.behind(commit.author, commit.committer, commit.message, self._agents))

    @cached_property
    def _reviews(self) -> list[str]:
        """The commits in which everything has passed review."""
        from memfile.review.approvals import Trust, last_checkpoints

        repo = self.project.require_repo("`review`")
        found = []
        for tip in repo.parents:
            found += last_checkpoints(self.project, repo, tip)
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
            self.warnings[f"{lead}, so it cannot show who wrote the rules; {advice}."] = None

    def _warn_unreviewable(self, cause: str) -> None:
        lead = "Review cannot run, so only what is known to be reviewed is given"
        self.warnings[f"{lead}: {cause}."] = None
