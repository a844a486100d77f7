"""`memfile import`"""

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from memfile.cli import options
from memfile.display import plural, shorten
from memfile.document import Section
from memfile.hosts import identity
from memfile.importing import Placement, import_into, target_of
from memfile.project import Project
from memfile.report.terminal import say, say_json, tell

_OUTCOMES = {
    Section.FACTS: "fact",
    Section.PROPOSED: "proposal",
    Section.RULES: "rule",
    None: "left-out",
}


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
        tell("This clone is shallow, so some dates are too recent; `git fetch --unshallow` helps.")
    if output == "json":
        items = list(map(_as_json, placements))
        say_json({"version": 1, "path": target, "dry_run": dry_run, "items": items})
    else:
        _list(placements)
        _sum_up(placements, target, dry_run)


def _as_json(placement: Placement) -> dict[str, object]:
    item = placement.item
    return {
        "path": item.origin.name,
        "line": item.lines.start,
        "end": item.lines[-1],
        "under": [lines.start for lines in item.context],
        "text": placement.text,
        "outcome": _OUTCOMES[placement.section],
        "reason": placement.reason.name,
        "message": placement.reason.message,
        "written": placement.written,
        "dated_by": placement.dated_by,
        "overdue": placement.overdue,
    }


def _list(placements: list[Placement]) -> None:
    groups: dict[tuple[bool, str], list[Placement]] = {}
    for placement in placements:
        title = placement.section or f"Left out: {placement.reason.name}"
        groups.setdefault((not placement.section, title), []).append(placement)
    for (is_left_out, title), group in sorted(groups.items()):
        say((f"{title} ({len(group)})", "bold yellow" if is_left_out else "bold green"))
        for message in dict.fromkeys(placement.reason.message for placement in group):
            if is_left_out:
                say(f"  {message}")
            for placement in group:
                if placement.reason.message == message:
                    _show(placement, indent="    " if is_left_out else "  ")
        say()


def _show(placement: Placement, indent: str) -> None:
    text = "(not shown)" if placement.text is None else shorten(placement.text, 70)
    remark = f"  overdue: written {placement.written}" if placement.overdue else ""
    say((f"{indent}{placement.item.place}  ", "cyan"), text, (remark, "yellow"))


def _sum_up(placements: list[Placement], target: str, dry_run: bool) -> None:
    counts = Counter(placement.section for placement in placements)
    added = [plural(counts[s], noun) for s, noun in _OUTCOMES.items() if s and counts[s]]
    say(
        f"{'Would add' if dry_run else 'Added'} {' and '.join(added) or 'nothing'} to {target}; ",
        f"left out {counts[None]:,} of {plural(len(placements), 'item')}.",
    )
    if overdue := sum(placement.overdue for placement in placements):
        say(
            f"{plural(overdue, 'fact is', 'facts are')} already overdue: "
            "`memfile expire --interactive` asks which are still true."
        )
    if counts[Section.PROPOSED]:
        say("Proposals bind nobody and expire in 30 days: `memfile review` offers each as a rule.")
    if counts[Section.FACTS]:
        say("To have a fact checked against the code: `memfile confirm ID --source FILE:LINE`.")
    if added:
        say("The original is untouched. Delete from it what you keep here, or agents read both.")
