"""Running the rules over a project's files."""

import gc
import signal
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from memfile import tokens
from memfile.document import Document, parse_bytes
from memfile.errors import MemfileError
from memfile.git.repo import Repo
from memfile.git.trees import GitTree
from memfile.lint import engine
from memfile.lint.checked_file import Baseline, CheckedFile, LintRun
from memfile.lint.finding import Finding, Skipped
from memfile.project import Project
from memfile.system.disk import decode
from memfile.tokens import Count

_BATCH = 25  # files
_FEW_BATCHES = 4  # up to here, starting processes costs more than it saves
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

    def failed(self, strict: bool = False) -> bool:
        return any(_fails(finding, strict) for finding in self.findings)


def _fails(finding: Finding, strict: bool) -> bool:
    return not finding.preexisting and (strict or finding.severity == "error")


def select_files(project: Project, paths: Sequence[Path]) -> list[str]:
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


def lint_files(
    project: Project, names: Sequence[str], agent: str | None = None, processes: int = 1
) -> LintReport:
    """Check the files. Many files on disk can be shared out among `processes` new processes."""
    batches = [names[start : start + _BATCH] for start in range(0, len(names), _BATCH)]
    if processes > 1 and len(batches) > _FEW_BATCHES:
        reports = _in_parallel(project, batches, processes)
    else:
        run = LintRun(project)
        tracked = project.track(batches, _LABEL)
        reports = [_check(run, batch, _count(project, batch), agent) for batch in tracked]
    return LintReport(
        [file for report in reports for file in report.files],
        [finding for report in reports for finding in report.findings],
        list(dict.fromkeys(skipped for report in reports for skipped in report.skipped)),
    )


def _count(project: Project, names: Sequence[str]) -> list[Count]:
    return tokens.count_each([decode(project.read(name) or b"", name)[0] for name in names])


def _check(
    run: LintRun, names: Sequence[str], counts: list[Count], agent: str | None
) -> LintReport:
    project, files, findings = run.project, [], []
    for name, count in zip(names, counts, strict=True):
        document = project.load(name)
        file = CheckedFile(run, document, baseline_of(project, document, agent), count=count)
        kind = "store" if file.is_store else document.kind.value
        files.append(FileReport(name, *count, document.budget, kind))
        findings += engine.check(file)
    return LintReport(files, findings, list(run.skipped))


def _in_parallel(
    project: Project, batches: list[Sequence[str]], processes: int
) -> list[LintReport]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(processes, get_context("spawn"), _start_worker)
    try:
        # Tokens are counted here, so that only one process holds the whole vocabulary.
        jobs = [pool.submit(_work, project.root, b, _count(project, b)) for b in batches]
        return [job.result() for job in project.track(jobs, _LABEL)]
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to report
    gc.set_threshold(50_000)  # as in the parent


def _work(root: Path, names: Sequence[str], counts: list[Count]) -> LintReport:
    return _check(_run_in(root), names, counts, None)


@cache
def _run_in(root: Path) -> LintRun:
    return LintRun(Project(root, Repo.discover(root)))


def baseline_of(project: Project, document: Document, agent: str | None = None) -> Baseline:
    """The file as the parents of the next commit have it."""
    repo, name, found = project.repo, document.name, []
    for parent in repo.parents if repo else ():
        assert repo
        if isinstance(project.tree, GitTree) and not repo.file_id(parent, name):
            name = repo.staged_renames.get(name, name)
        data = repo.file(parent, name)
        with suppress(MemfileError):  # a version that cannot be read is one being mended
            if data is not None:
                found.append(document if data == document.data else parse_bytes(data, name))
    return Baseline(found, agent=agent)
