"""`memfile install`"""

from typing import Annotated

from typer import Argument, Option

from memfile import install as installing
from memfile.cli import options
from memfile.errors import MemfileError
from memfile.project import Project
from memfile.report.install import InstallView
from memfile.report.output import emit


def install(
    target: Annotated[
        str, Argument(help=f"One of: {', '.join(installing.TARGETS)}.", show_default=False)
    ],
    remove: Annotated[bool, Option("--remove", help="Take out what install put in.")] = False,
    source: Annotated[
        str | None,
        Option(
            "--from",
            metavar="URL[@REF]",
            help="The git URL that pre-commit and github get memfile from (default: this copy's).",
        ),
    ] = None,
    dry_run: options.DryRun = False,
    output: options.Format = "text",
) -> None:
    """Wire memfile into git, CI or an agent, keeping the settings that are there.

    Example: memfile install claude --dry-run
    """
    if source and target not in ("pre-commit", "github"):
        raise MemfileError("--from is only for `install pre-commit` and `install github`.")
    plan = installing.prepare(Project.find(), target, remove, source)
    if not dry_run:
        plan.apply()
    emit(InstallView(plan, target, remove, dry_run), output)
