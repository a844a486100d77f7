"""Running the rules over a project's files, as they are on disk or as they are staged."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from memfile import agents, rules, tokens
from memfile.document import Document, Revision, parse, parse_bytes
from memfile.errors import MemfileError
from memfile.git.trees import GitTree
from memfile.project import Project
from memfile.rules import Finding, Page, Past, Rule, Skipped, Survey
from memfile.terminal import progress

_BATCH = 100  # files held in memory at once


class FileReport(NamedTuple):
    path: str
    tokens: int
    exact: bool
    budget: int | None
    kind: str


class LintReport(NamedTuple):
    files: list[FileReport]
    findings: list[Finding]
    skipped: list[Skipped]

    def failed(self, strict: bool = False) -> bool:
        return any(_fails(finding, strict) for finding in self.findings)


def _fails(finding: Finding, strict: bool) -> bool:
    return not finding.preexisting and (strict or finding.severity == "error")


def select(project: Project, paths: Sequence[Path]) -> list[str]:
    """The memory files that `paths` name or contain; with none, all of the project's."""
    names = []
    for path in paths:
        name = project.name_of(path)
        if not path.is_dir():
            names.append(name)
        elif inside := [
            n for n in project.memory_files() if name == "." or n.startswith(f"{name}/")
        ]:
            names += inside
        else:
            raise MemfileError(f"No memory file found in {path}; `memfile init` creates one.")
    return list(dict.fromkeys(names)) if paths else project.require_files()


def lint(project: Project, names: Sequence[str], agent: str | None = None) -> LintReport:
    survey = Survey(project)
    files, findings = [], []
    for start in progress(range(0, len(names), _BATCH), "Checking files"):
        documents = [project.load(name) for name in names[start : start + _BATCH]]
        counts = tokens.count_each([document.text for document in documents])
        for document, count in zip(documents, counts, strict=True):
            page = Page(survey, document, past_of(project, document, agent), count=count)
            kind = "store" if page.is_store else document.kind.value
            files.append(FileReport(document.name, *count, document.budget, kind))
            findings += rules.check(page)
    return LintReport(files, findings, list(survey.skipped))


def past_of(project: Project, document: Document, agent: str | None = None) -> Past:
    """The file as the parents of the next commit have it."""
    repo, name, found = project.repo, document.name, []
    for parent in repo.parents if repo else ():
        assert repo
        if isinstance(project.tree, GitTree) and not repo.object(f"{parent}:{name}"):
            name = repo.staged_renames.get(name, name)
        data = repo.blob(f"{parent}:{name}")
        with suppress(MemfileError):  # a version that cannot be read is one being mended
            if data is not None:
                found.append(document if data == document.data else parse_bytes(data, name))
    return Past(found, agent=agent)


def fix(project: Project, name: str, dry_run: bool = False) -> tuple[Document, Document]:
    """Apply every safe fix to a file. Returns it as it was and as it is."""
    from memfile.writing import rewrite

    survey = Survey(project, dry_run)

    def apply(revision: Revision) -> tuple[Document, Document]:
        for finding in rules.check(Page(survey, revision.document), silent=True):
            if finding.fix:
                finding.fix(revision)
        return revision.document, revision.result()

    document = project.load(name)
    if document.conflict_markers or apply(Revision(document))[1].text == document.text:
        return document, document
    return rewrite(project, name, apply, dry_run=dry_run)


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

    names = select(staged, paths) if paths else staged.memory_files()
    report = lint(staged, names, agent)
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
    return agents.caller() or agents.identify(name, email, extra)


def _agents_of(view: Project) -> tuple[str, ...]:
    try:
        return view.settings.agents
    except MemfileError:  # broken settings in a parent must not block the commit that mends them
        return ()


def _deleted_rules(staged: Project, head: Project, agent: str) -> Iterator[Finding]:
    repo, remaining = staged.require_repo("`lint --staged`"), set(staged.shared_files())
    for name in head.shared_files():
        if (
            name in remaining
            or {n for n, old in repo.staged_renames.items() if old == name} & remaining
        ):
            continue
        gone = parse("", name)
        page = Page(Survey(staged), gone, past_of(staged, gone, agent))
        yield from rules.check(page, [rules.RULES["agent-edited-rules"]])


def _mark_preexisting(report: LintReport, parents: list[Project]) -> Iterator[Finding]:
    surveys = [Survey(parent) for parent in parents]
    files = {file.path: file for file in report.files}
    for path, group in groupby(report.findings, key=lambda finding: finding.path):
        findings, known = list(group), Counter[tuple[object, ...]]()
        broken = {rules.RULES[finding.rule] for finding in findings}
        for survey in surveys if path in files else ():
            with suppress(MemfileError):  # the parent lacks the file, or could not read it
                known |= _faults_in(survey, files[path], broken)
        for finding in findings:
            known[rules.identity(finding)] -= 1
            is_old = known[rules.identity(finding)] >= 0 or rules.RULES[finding.rule].calendar
            yield finding._replace(preexisting=is_old)


def _faults_in(parent: Survey, file: FileReport, broken: set[Rule]) -> Counter[tuple[object, ...]]:
    view, renames = parent.project, parent.project.require_repo("`lint --staged`").staged_renames
    data = view.read(file.path) or view.load(renames.get(file.path, file.path)).data
    before = Page(parent, parse_bytes(data, file.path))
    return rules.inherited(before, file.tokens - (file.budget or file.tokens), broken)
