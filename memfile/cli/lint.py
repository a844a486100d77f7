"""What `memfile lint` does. `checking` declares its options."""

from collections.abc import Sequence
from pathlib import Path

from memfile.cli import project_for
from memfile.errors import require_all_read
from memfile.lint.run import lint_paths
from memfile.report.lint import LintView
from memfile.report.output import emit


def run(
    paths: Sequence[Path],
    *,
    staged: bool = False,
    strict: bool = False,
    output: str = "text",
    everything: bool = False,
    personal: bool = False,
) -> int:
    """Check, print the findings, and return the exit code."""
    project = project_for(paths)
    if staged:
        from memfile.lint.staged import lint_staged

        report = lint_staged(project, paths, everything)
    else:
        report = lint_paths(project, paths, everything, personal, costs=output == "json")
    if report.files or not report.unreadable:
        emit(LintView(report, project.root), output)
    require_all_read(report.unreadable)
    return int(report.failed(strict))
