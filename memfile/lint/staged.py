"""`lint --staged`: what is being committed, and which of its faults this commit brings."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from memfile.document import parse, parse_bytes
from memfile.errors import MemfileError
from memfile.git.trees import GitTree
from memfile.hosts import identity
from memfile.lint import engine
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.lint.finding import Finding, Skipped
from memfile.lint.rule import Rule
from memfile.lint.run import FileReport, LintReport, baseline_of, lint_files, select_files
from memfile.project import Project


def lint_staged(project: Project, paths: Sequence[Path]) -> LintReport:
    """Lint the index, and mark as preexisting whatever this commit did not bring."""
    repo = project.require_repo("`lint --staged`")
    staged = project.at(GitTree(repo))
    parents = [project.at(GitTree(repo, parent)) for parent in repo.parents]
    agent = _committing_agent(staged, parents)
    if agent and parents:  # an agent's commit cannot excuse itself
        before = parents[0].settings
        staged = project.at(
            staged.tree, before._replace(files=(*before.files, *staged.settings.files))
        )

    names = select_files(staged, paths) if paths else staged.memory_files()
    report = lint_files(staged, names, agent)
    if agent and parents:
        report.findings.extend(_deleted_rules(staged, parents[0], agent))
    if not names and not report.findings:
        if parents and (deleted := parents[0].shared_files()) and not project.memory_files():
            raise MemfileError(
                f"This commit deletes the last memory file, {deleted[0]}; to stop using memfile, "
                "remove its hook first (`memfile install git --remove`)."
            )
        unstaged = project.require_files()
        return LintReport([], [], [Skipped("all", f"{unstaged[0]} is not staged or committed")])
    return report._replace(findings=list(_mark_preexisting(report, parents)))


def _committing_agent(staged: Project, parents: list[Project]) -> str | None:
    name, email = (os.environ.get(f"GIT_AUTHOR_{part}", "") for part in ("NAME", "EMAIL"))
    extra = [identity for view in (staged, *parents) for identity in _agents_of(view)]
    return identity.caller() or identity.identify(name, email, extra)


def _agents_of(view: Project) -> tuple[str, ...]:
    try:
        return view.settings.agents
    except MemfileError:  # broken settings in a parent must not block the commit that mends them
        return ()


def _deleted_rules(staged: Project, head: Project, agent: str) -> Iterator[Finding]:
    repo, remaining = staged.require_repo("`lint --staged`"), set(staged.shared_files())
    for name in sorted({*head.shared_files()} - remaining):
        renamed = {new for new, old in repo.staged_renames.items() if old == name}
        if remaining & renamed:
            continue
        gone = parse("", name)
        file = CheckedFile(LintRun(staged), gone, baseline_of(staged, gone, agent))
        yield from engine.check(file, [engine.RULES["agent-edited-rules"]])


def _mark_preexisting(report: LintReport, parents: list[Project]) -> Iterator[Finding]:
    runs = [LintRun(parent) for parent in parents]
    files = {file.path: file for file in report.files}
    for path, group in groupby(report.findings, key=lambda finding: finding.path):
        findings, known = list(group), Counter[tuple[object, ...]]()
        broken = {engine.RULES[finding.rule] for finding in findings}
        for run in runs if path in files else ():
            with suppress(MemfileError):  # the parent lacks the file, or could not read it
                known |= _faults_in(run, files[path], broken)
        for finding in findings:
            known[engine.identity(finding)] -= 1
            is_old = known[engine.identity(finding)] >= 0 or engine.RULES[finding.rule].calendar
            yield finding._replace(preexisting=is_old)


def _faults_in(parent: LintRun, file: FileReport, broken: set[Rule]) -> Counter[tuple[object, ...]]:
    view, renames = parent.project, parent.project.require_repo("`lint --staged`").staged_renames
    data = view.read(file.path) or view.load(renames.get(file.path, file.path)).data
    before = CheckedFile(parent, parse_bytes(data, file.path))
    return engine.inherited(before, file.tokens - (file.budget or file.tokens), broken)
