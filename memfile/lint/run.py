"""Running the rules over a project's files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from memfile import tokens
from memfile.chain import folders
from memfile.chain.personal import host_memory
from memfile.document import Document, parse_bytes
from memfile.errors import ContentError, MemfileError
from memfile.git.trees import GitTree
from memfile.lint import engine, stale_lines
from memfile.lint.checked_file import Baseline, CheckedFile, LintRun
from memfile.lint.finding import Finding, Skipped
from memfile.project import Project, agent_files, imports
from memfile.system.disk import decode
from memfile.tokens import Count

_BATCH = 100  # files
_LABEL = "Checking files"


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
    touched: frozenset[tuple[str, int]] = frozenset()  # as `LintRun.touched`
    minor: frozenset[tuple[str, str, int]] = frozenset()  # as `LintRun.minor`
    due_soon: tuple[date, ...] = ()  # the review date of each fact that is about to fall due
    unreadable: tuple[str, ...] = ()  # as `LintRun.unreadable`

    def failed(self, strict: bool = False) -> bool:
        return any(_fails(finding, strict) for finding in self.findings)


def _fails(finding: Finding, strict: bool) -> bool:
    return not finding.preexisting and (strict or finding.severity == "error")


def select_files(project: Project, paths: Sequence[Path], personal: bool = False) -> list[str]:
    """The files that `paths` name or contain, and their imports. With none, all covered files.

    `personal` adds what the hosts keep about the project outside it.
    """
    own = host_memory(project) if personal else []
    if not paths:
        if found := [*agent_files.checked(project), *own]:
            return found
        raise MemfileError(f"{project.no_memory()} There is no CLAUDE.md or AGENTS.md to check.")
    names = []
    for path in paths:
        names += _files_in(project, path) if path.is_dir() else [project.name_of(path)]
    return list(dict.fromkeys([*imports.hops_from(project, names), *own]))


def _files_in(project: Project, path: Path) -> list[str]:
    name = project.name_of(path)
    folder = "" if name == "." else f"{name}/"
    found = [file for file in project.memory_files() if file.startswith(folder)]
    if not folder:
        found = agent_files.checked(project)
    # A repository's root stands for what agents load from it, and not for all its documentation.
    if folder or not (project.repo and found):
        found += folders.markdown_under(project, folder)
    if not found:
        raise MemfileError(f"There is no markdown in {path}; `memfile init` creates a memory file.")
    return found


def lint_files(
    project: Project,
    names: Sequence[str],
    everything: bool = False,
    *,
    costs: bool = True,
) -> LintReport:
    """Check the files.

    Without `costs`, tokens are counted only to hold a file to its budget, and are reported as 0.
    """
    run = LintRun(project, everything=everything, costs=costs)
    with stale_lines.prefetch_blame(run, names):
        return _check(run, _in_batches(run, names))


def checked_files(
    run: LintRun, names: Sequence[str], agent: str | None = None
) -> Iterator[CheckedFile]:
    """Each file, ready for the rules, with its version at HEAD as the baseline."""
    return chain.from_iterable(_in_batches(run, names, agent))


def _in_batches(
    run: LintRun, names: Sequence[str], agent: str | None = None
) -> Iterator[list[CheckedFile]]:
    run.names = frozenset(names)
    for batch in run.project.track(_batches(names), _LABEL):
        yield _prepared(run, batch, _count(run, batch), agent)


def file_report(file: CheckedFile) -> FileReport:
    document = file.document
    kind = "store" if file.is_store else document.kind.value
    count = file.count if file.run.costs else Count(0, exact=False)
    return FileReport(document.name, *count, file.budget, kind)


def _batches(names: Sequence[str]) -> list[Sequence[str]]:
    return [names[start : start + _BATCH] for start in range(0, len(names), _BATCH)]


def _count(run: LintRun, names: Sequence[str]) -> dict[str, Count]:
    """The counts that are likely to be asked for, since they are quicker to take together."""
    texts = {name: _text_of(run.project, name) for name in names}
    if not run.costs:
        texts = {name: text for name, text in texts.items() if _may_overrun(run, name, text)}
    return dict(zip(texts, tokens.count_each(list(texts.values())), strict=True)) if texts else {}


def _may_overrun(run: LintRun, name: str, text: str) -> bool:
    header = re.match(r"# MEMORY.*budget: (\d{1,9}) tokens", text)
    budget = int(header[1]) if header else run.project.settings.budget_for(name)
    return budget is not None and tokens.may_exceed(text, budget)


def _text_of(project: Project, name: str) -> str:
    with suppress(ContentError):  # `_prepared` names the file
        return decode(project.read(name) or b"", name)[0]
    return ""


def _prepared(
    run: LintRun, names: Sequence[str], counts: dict[str, Count], agent: str | None = None
) -> list[CheckedFile]:
    run.batch = []
    for name in names:
        try:
            document = run.project.load(name)
        except ContentError as error:
            run.unreadable.append(str(error))
            run.skip("all", str(error))
            continue
        baseline = baseline_of(run.project, document, agent)
        run.batch.append(CheckedFile(run, document, baseline, count=counts.get(name)))
    return run.batch


def _check(run: LintRun, batches: Iterable[list[CheckedFile]]) -> LintReport:
    reports: list[FileReport] = []
    findings = []
    for files in batches:
        reports += map(file_report, files)
        findings += engine.check_each(files)
    return LintReport(
        reports,
        findings,
        list(run.skipped),
        frozenset(run.touched),
        frozenset(run.minor),
        tuple(run.due_soon.values()),
        tuple(run.unreadable),
    )


def baseline_of(project: Project, document: Document, agent: str | None = None) -> Baseline:
    """The file as the parents of the next commit have it."""
    repo, name, found = project.repo, document.name, []
    if not repo:
        return Baseline(agent=agent)
    for parent in repo.parents:
        if isinstance(project.tree, GitTree) and not repo.file_id(parent, name):
            name = repo.staged_renames.get(name, name)
        data = repo.file(parent, name)
        with suppress(MemfileError):  # a version that cannot be read is one being mended
            if data is not None:
                found.append(document if data == document.data else parse_bytes(data, name))
    return Baseline(found, agent=agent)
