"""The commands that run on every commit and agent turn, reachable without typer.

Loading typer takes longer than they do. Their usual spellings are recognised here; anything
else, `--help` and mistakes included, goes through typer to the same functions.
"""

from collections.abc import Sequence
from pathlib import Path

from memfile.errors import require_all_read
from memfile.project import Project, nesting, unchecked
from memfile.report.output import emit
from memfile.report.terminal import progress

_FORMATS = ("text", "json", "github", "sarif")


def run(args: list[str]) -> int | None:
    """The exit code, or None if this command line is for typer."""
    if args == ["context"]:
        return context()
    if args[:1] != ["lint"]:
        return None
    paths, flags, output = [], set(), "text"
    words = iter(args[1:])
    for word in words:
        if word in ("--staged", "--strict", "--no-cache"):
            flags.add(word)
        elif word == "--format" and (value := next(words, "")) in _FORMATS:
            output = value
        elif word.startswith("-"):
            return None
        else:
            paths.append(Path(word))
    return lint(paths, staged="--staged" in flags, strict="--strict" in flags, output=output)


def project_for(paths: Sequence[Path]) -> Project:
    """The project of the working directory, unless the first path lies in another."""
    project = Project.find()
    name = Path(project.name_of(paths[0]) if paths else "")
    folders = (project.root / part for part in (name, *name.parents) if part.name)
    is_elsewhere = name.is_absolute() or any((folder / ".git").exists() for folder in folders)
    if is_elsewhere:
        project = Project.find(paths[0])
    project.track = progress
    return project


def lint(
    paths: Sequence[Path],
    *,
    staged: bool,
    strict: bool,
    output: str,
    everything: bool = False,
    personal: bool = False,
) -> int:
    from memfile.chain.personal import NONE_FOUND, host_memory
    from memfile.lint.finding import Skipped
    from memfile.lint.run import lint_files, select_files
    from memfile.report.lint import LintView

    project = project_for(paths)
    if staged:
        from memfile.lint.staged import lint_staged

        report = lint_staged(project, paths, everything)
    else:
        names = select_files(project, paths, personal)
        shows_costs = output == "json" or len(names) == 1
        report = lint_files(project, names, everything, costs=shows_costs)
    if not paths:
        report.skipped.extend(Skipped("all", reason) for reason in unchecked.remarks(project))
        unreadable = unchecked.unreadable(project)
        report.skipped.extend(Skipped("all", reason) for reason in unreadable)
        if not staged:
            report = report._replace(unreadable=(*report.unreadable, *unreadable))
    if personal and not host_memory(project):
        report.skipped.append(Skipped("all", NONE_FOUND))
    if report.files or not report.unreadable:
        emit(LintView(report, project.root), output)
    require_all_read(report.unreadable)
    return int(report.failed(strict))


def context() -> int:
    from memfile.context.selection import fit, select
    from memfile.report.recall import ContextView

    project = project_for([])
    selection = select(project, nesting.choose(project))
    emit(ContextView(fit(selection)[0], selection), "text")
    return 0
