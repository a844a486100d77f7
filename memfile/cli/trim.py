"""`memfile trim`"""

import posixpath
import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from memfile.cli import options
from memfile.cli.common import open_session
from memfile.edit import trim as trimming
from memfile.errors import MemfileError
from memfile.hosts.table import HOSTS
from memfile.lint.checked_file import CheckedFile
from memfile.project import Project, agent_files
from memfile.project.chain import chain_for
from memfile.report.lint import shown_path
from memfile.report.terminal import emit, tell
from memfile.report.trim import TrimView
from memfile.system.disk import from_home


def trim(
    path: Annotated[
        Path | None,
        Argument(
            callback=from_home,
            help="The file (default: the largest that always loads).",
            show_default=False,
        ),
    ] = None,
    target: Annotated[
        int | None,
        Option("--to", min=1, metavar="TOKENS", help="The size to reach (default: its budget)."),
    ] = None,
    into: Annotated[
        Path | None,
        Option(metavar="FOLDER", help=f"For the sections (default: {trimming.DEFAULT_FOLDER})."),
    ] = None,
    dry_run: options.DryRun = False,
    output: options.Format = "text",
) -> None:
    """Shrink a file by moving sections to files that an agent reads only when it needs them.

    No word is lost, and prohibitions stay. `memfile restore PATH` undoes it.

    Example: memfile trim CLAUDE.md --to 2000 --dry-run
    """
    session = open_session(path, dry_run)
    project = session.project
    name = project.name_of(path) if path else _largest(project)
    document = project.load(name)
    if project.is_store(name) or project.is_notes(name) or agent_files.is_data(project, name):
        raise MemfileError(f"{name} is neither an instruction file nor a memory file.")
    target = target or CheckedFile.alone(project, document).budget
    if not target:
        raise MemfileError(f"{name} has no budget; say how small it should be, with --to TOKENS.")
    folder = project.name_of(into) if into else None
    plan = trimming.trim(session, name, target, folder)
    emit(TrimView(plan, dry_run, str(path or shown_path(project.root, name))), output)
    is_done = plan.is_enough and plan.moves and not dry_run
    if is_done and output == "text" and project.repo and project.tree.has(name):
        home = shown_path(project.root, posixpath.dirname(plan.moves[0].destination))
        tell(f"Commit the new files with it: `git add {shlex.quote(home)}`")
    raise Exit(int(not plan.is_enough))


def _largest(project: Project) -> str:
    names = {name for name in project.loaded_files() if "/" not in name}
    for host in HOSTS.values():
        names.update(file.path for file in chain_for(project, host).files)
    names.intersection_update(agent_files.require_any(project))
    names = {name for name in names if not agent_files.is_data(project, name)}
    if not names:
        raise MemfileError("No file loads at the root of this project; name the one to trim.")
    return max(sorted(names), key=lambda name: len(project.read(name) or b""))
