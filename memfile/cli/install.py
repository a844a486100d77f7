"""`memfile install`"""

import difflib
from typing import Annotated, Any

from typer import Argument, Option

from memfile import install as installing
from memfile.cli import options
from memfile.errors import MemfileError
from memfile.install.plan import Change, Config, Plan, Write
from memfile.project import Project
from memfile.report.diff import print_diff
from memfile.report.terminal import say, say_json, tell
from memfile.system import disk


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
    if output == "json":
        request = {"target": target, "remove": remove, "dry_run": dry_run}
        changes = [_as_json(plan, change) for change in plan.changes]
        say_json({"version": 1, **request, "changes": changes, "notes": plan.notes})
        return
    for change, line in zip(plan.changes, plan.summary(dry_run), strict=True):
        say((line, "bold" if dry_run else ""))
        if dry_run:
            print_diff(plan.describe(change)[1], *_texts(change))
    if not plan.changes:
        say(f"Nothing to remove for {target}." if remove else f"{target} is already installed.")
    for note in plan.notes:
        tell(note)


def _texts(change: Change) -> tuple[str, str]:
    if isinstance(change, Write):
        return _text(change.old), _text(change.new)
    return (change.old, change.new) if isinstance(change, Config) else ("", "")


def _text(data: bytes | None) -> str:
    try:
        return disk.decode(data or b"", "")[0]
    except MemfileError:  # a hook may be in any encoding
        return (data or b"").decode(errors="replace")


def _as_json(plan: Plan, change: Change) -> dict[str, Any]:
    action, subject = plan.describe(change)
    # Only the lines that differ: the rest of a settings file may hold credentials.
    old, new = (text.splitlines() for text in _texts(change))
    lines = list(difflib.unified_diff(old, new, n=0))[2:]
    added, removed = ([line[1:] for line in lines if line[0] == sign] for sign in "+-")
    return {"action": action, "subject": subject, "added": added, "removed": removed}
