"""The state of a project's memory and instruction files, at a glance."""

from pathlib import Path
from typing import NamedTuple

from memfile import install, tokens
from memfile.context.selection import ChainCost, cost_of
from memfile.document import Document, Entry, Section
from memfile.edit.targets import LASTING
from memfile.errors import MemfileError
from memfile.lint.checked_file import CheckedFile
from memfile.lint.finding import Finding
from memfile.lint.run import FileReport, lint_files
from memfile.project import (
    Project,
    agent_files,
    due_dates,
    host_memory,
    nesting,
    open_notes,
    rule_files,
    unchecked,
)
from memfile.project.chain import chain_for, hosts_in_use
from memfile.project.store_paths import topics
from memfile.tokens import Count


class EntryStatus(NamedTuple):
    id: str
    section: str
    line: int
    state: str  # ok, due soon, overdue or error
    days_left: int | None
    evidence: str | None  # for a fact: a `drift.State`
    text: str


class MemoryStatus(NamedTuple):
    path: str
    cost: Count
    budget: int | None
    sections: dict[str, int]
    entries: list[EntryStatus]
    notes: list[str]
    loaded_by: list[str]


class Status(NamedTuple):
    memory: MemoryStatus | None
    instructions: list[FileReport]  # those that the commands cover
    unchecked: list[str]  # a sentence for each thing that is not
    chains: list[ChainCost]  # for each host in use
    calls: int
    errors: int
    warnings: int
    awaiting_review: int | None
    review_skipped: str | None  # why `awaiting_review` is unknown
    is_first_review: bool  # no review is recorded, so every file counts as new
    topics: list[str]
    installed: list[str]
    unreadable: tuple[str, ...]  # as `LintRun.unreadable`
    likeliest_host: str


def status(project: Project, file: Path | None, calls: int, personal: bool = False) -> Status:
    """The state of `file`, or else of the nearest memory file and the instruction files."""
    covered = []
    if not file:
        memory_files = set(project.memory_files())
        covered = [name for name in agent_files.checked(project) if name not in memory_files]
    own = host_memory.files(project) if personal else []
    others = [*covered, *own]
    name = _memory_file(project, file, others)
    report = lint_files(project, list(dict.fromkeys(filter(None, [name, *others]))))
    findings = report.findings
    memory = _memory_status(project, name, findings) if name else None
    unreadable = (*report.unreadable, *unchecked.unreadable(project))
    remarks = [*unreadable, *unchecked.remarks(project)]
    if personal and not own:
        remarks.append(host_memory.NONE_FOUND)
    errors = sum(finding.severity == "error" for finding in findings)
    review = _review_state(project)
    return Status(
        memory=memory,
        instructions=[each for each in report.files if each.path != name],
        chains=_chains(project, file, personal),
        unchecked=remarks,
        calls=calls,
        errors=errors,
        warnings=len(findings) - errors,
        awaiting_review=review.outstanding,
        review_skipped=review.skipped,
        is_first_review=review.is_first,
        topics=topics(project),
        installed=install.installed(project),
        unreadable=unreadable,
        likeliest_host=install.hosts_by_fit(project)[0],
    )


def _memory_file(project: Project, file: Path | None, instructions: list[str]) -> str | None:
    if not instructions:
        return nesting.choose(project, file)
    if any(map(project.is_memory, [*project.loaded_files(), *instructions])):
        return nesting.choose(project)
    return None


def _chains(project: Project, file: Path | None, personal: bool) -> list[ChainCost]:
    """What loads in the folder of `file`, or else in the working directory."""
    folder = project.name_of(Path.cwd())
    if file:
        folder = rule_files.scope_of(project.name_of(file))
    if project.is_outside(folder):
        folder = ""
    hosts = hosts_in_use(project, folder, personal)
    return [cost_of(project, chain_for(project, host, folder, personal)) for host in hosts]


def _memory_status(project: Project, name: str, findings: list[Finding]) -> MemoryStatus:
    document = project.load(name)
    file = CheckedFile.alone(project, document)
    faulty = {each.entry for each in findings if each.path == name and each.severity == "error"}
    notes = open_notes.open_notes(file.project, document)
    return MemoryStatus(
        path=document.name,
        cost=file.count,
        budget=file.budget,
        sections=_section_costs(document, file.count.tokens),
        entries=[_row(file, entry, entry.id in faulty) for entry in document.entries_in(*LASTING)],
        notes=[open_notes.task_of(each) for each in notes],
        loaded_by=install.loaders(file.project, document.name),
    )


def _section_costs(document: Document, total: int) -> dict[str, int]:
    costs = {}
    for section in Section:
        if span := document.span(section):
            text = "".join(document.lines[span.start - 1 : span.stop - 1])
            costs[str(section)] = tokens.count(text).tokens
    return {**costs, "other": max(total - sum(costs.values()), 0)}


def _row(file: CheckedFile, entry: Entry, has_error: bool) -> EntryStatus:
    days_left = due_dates.days_left(entry, file.today)
    state = "error" if has_error else _state(days_left)
    evidence = None
    if entry.section is Section.FACTS:
        evidence = file.run.drift.check(file.document, entry).state
    return EntryStatus(
        entry.id, entry.section or "", entry.line, state, days_left, evidence, entry.text
    )


def _state(days_left: int | None) -> str:
    if days_left is None or days_left > due_dates.SOON_DAYS:
        return "ok"
    return "due soon" if days_left >= 0 else "overdue"


class _ReviewState(NamedTuple):
    outstanding: int | None = None
    skipped: str | None = None
    is_first: bool = False


def _review_state(project: Project) -> _ReviewState:
    if not project.repo:
        return _ReviewState(skipped="This is not a git repository.")
    from memfile.review.base import find_base
    from memfile.review.head import review_with_head

    try:
        base = find_base(project, project.repo)
        outstanding = review_with_head(project, base).outstanding
        return _ReviewState(len(outstanding), is_first=base.commit is None)
    except MemfileError as error:
        return _ReviewState(skipped=str(error))
