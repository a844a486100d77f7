"""`lint --staged`: what is being committed, and which of its faults this commit brings."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from memfile.document import parse, parse_bytes
from memfile.errors import MemfileError
from memfile.git.repo import Repo, ignoring_bad_content
from memfile.git.trees import GitTree
from memfile.hosts import identity
from memfile.lint import change_policy
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.lint.engine import RULES
from memfile.lint.finding import Finding, Skipped
from memfile.lint.run import LintReport, baseline_of, checked_files, report_of, select_files
from memfile.project import Project, agent_files, settings_files


def lint_staged(project: Project, paths: Sequence[Path], everything: bool = False) -> LintReport:
    """Lint the index, and mark as preexisting whatever this commit did not bring."""
    repo = project.require_repo("`lint --staged`")
    # pre-commit has set unstaged edits aside, unless it was asked to check those too.
    staged = project if _is_pre_commit_run() else project.at(GitTree(repo))
    parents = [project.at(GitTree(repo, parent)) for parent in repo.parents]
    agent = _committing_agent(staged, parents)
    if agent and parents:  # an agent's commit cannot excuse itself
        staged = staged.under_settings_of(parents[0])

    run = LintRun(staged, everything=everything)
    earlier_runs = [
        LintRun(project.at(GitTree(repo, commit)), everything=everything)
        for commit in _excused(repo)
    ]
    names = select_files(staged, paths) if paths else _names(staged, parents)
    for earlier in earlier_runs:
        earlier.names = frozenset(names)
    files = checked_files(run, names, agent)
    findings = []
    for file in files:
        findings += change_policy.judge(_earlier(file, earlier_runs), file).findings
    if agent:
        findings += _beyond_the_staged_files(run, parents, agent)
    if not (files or findings or run.unreadable):
        return _with_nothing_staged(project, parents)
    return report_of(run, files, findings, costs=True)


def _names(staged: Project, parents: list[Project]) -> list[str]:
    """What a plain lint checks, and the samples that this commit changes."""
    names = agent_files.checked(staged)
    for file in agent_files.find(staged).values():
        if file.is_sample and all(p.read(file.name) != staged.read(file.name) for p in parents):
            names.append(file.name)
    return names


def _is_pre_commit_run() -> bool:
    """Whether the pre-commit framework is running its hooks with no commit under way."""
    return "PRE_COMMIT" in os.environ and "GIT_INDEX_FILE" not in os.environ


def _excused(repo: Repo) -> list[str]:
    """The commits whose faults do not fail this run.

    `pre-commit run`, the usual command in CI, stages nothing, so HEAD cannot excuse anything.
    """
    if not _is_pre_commit_run():
        return repo.parents
    refs = [os.environ.get(f"PRE_COMMIT_{end}_REF", "") for end in ("FROM", "TO")]
    start, end = (repo.commit_id(ref) if ref else None for ref in refs)
    if not (start and end):
        return []

    from memfile.git import log  # loads GitPython, which a commit's lint must not wait for

    return [log.merge_base(repo, start, end) or start]


def _with_nothing_staged(project: Project, parents: list[Project]) -> LintReport:
    if unstaged := agent_files.checked(project):
        return LintReport([], [], [Skipped("all", f"{unstaged[0]} is not staged or committed")])
    if parents and (deleted := agent_files.reviewed(parents[0])):
        raise MemfileError(
            f"This commit deletes the last memory file, {deleted[0]}; to stop using memfile, "
            "remove its hook first (`memfile install git --remove`)."
        )
    raise project.no_memory()


def _committing_agent(staged: Project, parents: list[Project]) -> str | None:
    name, email = (os.environ.get(f"GIT_AUTHOR_{part}", "") for part in ("NAME", "EMAIL"))
    extra = [identity for view in (staged, *parents) for identity in _agents_of(view)]
    return identity.caller() or identity.identify(name, email, extra)


def _agents_of(view: Project) -> tuple[str, ...]:
    try:
        return view.settings.agents
    except MemfileError:  # broken settings in a parent must not block the commit that mends them
        return ()


def _earlier(file: CheckedFile, parents: list[LintRun]) -> Iterator[CheckedFile]:
    """The file in each parent, under its present name; empty in one that lacks it."""
    name = file.document.name
    for parent in parents:
        view = parent.project
        repo = view.require_repo("`lint --staged`")
        with ignoring_bad_content():  # a version that cannot be read is one being mended
            data = view.read(name) or view.read(repo.staged_renames.get(name, name))
            yield CheckedFile(parent, parse_bytes(data or b"", name))


def _beyond_the_staged_files(run: LintRun, parents: list[Project], agent: str) -> Iterator[Finding]:
    """What an agent's commit does to the settings, and the files that it deletes."""
    staged = run.project
    repo = staged.require_repo("`lint --staged`")
    parents = [parent.at(parent.tree, staged.settings) for parent in parents]
    for name in sorted({n for view in (staged, *parents) for n in settings_files.names_in(view)}):
        olds = [parent.read(name) for parent in parents] or [None]
        objections = [
            change_policy.settings_objection(staged, name, old, staged.read(name), agent)
            for old in olds
        ]
        if objections[0] and all(objections):
            yield objections[0]
    if not parents:
        return
    remaining = set(agent_files.reviewed(staged))
    for name in agent_files.reviewed(parents[0]):
        if name in remaining or any(parent.read(name) is None for parent in parents):
            continue
        if remaining.isdisjoint(new for new, old in repo.staged_renames.items() if old == name):
            gone = parse("", name)
            file = CheckedFile(run, gone, baseline_of(staged, gone, agent))
            yield from change_policy.judge([], file, [RULES[change_policy.FOR_PEOPLE]]).findings
