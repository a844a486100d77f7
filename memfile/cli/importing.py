"""`memfile import`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from memfile.cli import options
from memfile.document import Section
from memfile.hosts import identity
from memfile.importing import import_into, target_of
from memfile.project import Project
from memfile.report.importing import ImportView, tell_dates_too_recent
from memfile.report.output import emit


def import_files(
    paths: Annotated[
        list[Path], Argument(metavar="FILE...", help="Files or folders.", show_default=False)
    ],
    as_rules: Annotated[
        bool, Option("--rules", help="Put orders in RULES, not PROPOSED. For a person only.")
    ] = False,
    file: options.File = None,
    dry_run: options.DryRun = False,
    output: options.Format = "text",
) -> None:
    """Turn a CLAUDE.md, AGENTS.md, memory bank or auto-memory folder into facts and proposals.

    The originals are not touched, and the report says what became of every item.

    Example: memfile import CLAUDE.md --dry-run
    """
    if as_rules:
        identity.require_person("import orders as rules", identity.caller())
    project = Project.find(file)
    target = target_of(project, file)
    orders_to = Section.RULES if as_rules else Section.PROPOSED
    placements = import_into(project, target, paths, orders_to=orders_to, dry_run=dry_run)
    if project.repo and project.repo.shallow and any(p.dated_by == "file" for p in placements):
        tell_dates_too_recent()
    emit(ImportView(placements, target, dry_run), output)
