"""What `memfile lint` does. `checking` declares its options.

The rules are imported late, since most commits need none of them.
"""

import sys
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from memfile.cli import project_for
from memfile.errors import require_all_read
from memfile.report.terminal import emit, say
from memfile.system import disk

_UNAFFECTED = ": this commit changes nothing that agents read, and nothing that their files name."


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
    if sys.platform == "win32":  # no shell there expands a glob
        paths = list(chain.from_iterable(map(disk.expand, paths)))
    project = project_for(paths)
    costs = output == "json"
    if staged:
        from memfile.lint.affected import staged_commit

        if output == "text" and not paths and staged_commit(project).affects_nothing:
            say(("No findings", "bold green"), _UNAFFECTED)
            return 0

        from memfile.lint.staged import lint_staged

        report = lint_staged(project, paths, everything, costs=costs)
    else:
        from memfile.lint.run import lint_paths

        report = lint_paths(project, paths, everything, personal, costs=costs)

    from memfile.report.lint import LintView

    if report.files or not report.unreadable:
        emit(LintView(report, project.root), output)
    require_all_read(report.unreadable)
    return int(report.failed(strict))
