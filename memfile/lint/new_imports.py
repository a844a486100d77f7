"""What is unsafe in the old files that a change makes agents load.

Such a file has no change of its own to answer for it, so the import does.
"""

from collections.abc import Iterator

from memfile.document import Spot
from memfile.document.parser import parse_past
from memfile.lint import engine
from memfile.lint.checked_file import CheckedFile
from memfile.lint.finding import Finding
from memfile.lint.rules.safety import UNSAFE
from memfile.project import Project, agent_files, imports


def findings_in(before: list[CheckedFile], after: CheckedFile) -> Iterator[Finding]:
    for name, spot in _newly_loaded(before, after).items():
        file = CheckedFile(after.run, parse_past(after.project.read(name) or b"", name))
        entry = after.document.entry_at(spot.line)
        for finding in engine.check(file, UNSAFE):
            yield finding._replace(
                path=after.document.name,
                line=spot.line,
                column=spot.column,
                end_column=spot.end,
                message=f"This loads {name}:{finding.line}. {finding.message}",
                excerpt=after.excerpt(spot.line),
                entry=entry.id if entry else None,
            )


def _newly_loaded(before: list[CheckedFile], after: CheckedFile) -> dict[str, Spot]:
    """Each file, with the place of the import that leads to it."""
    project = after.project
    if not imports.are_followed_in(project, after.document.name):
        return {}
    known = {name for old in before for name in imports.places_in(old.project.tree, old.document)}
    found: dict[str, Spot] = {}
    for target, spot in imports.places_in(project.tree, after.document).items():
        if target in known:
            continue
        for name in imports.hops_from(project, [target]):
            if all(_lay_unread(old.project, name) for old in before):
                found.setdefault(name, spot)
    return found


def _lay_unread(project: Project, name: str) -> bool:
    """Whether the file was there, and neither loaded nor left out on purpose."""
    if project.read(name) is None or project.is_excluded(name):
        return False
    known = agent_files.find(project).get(name)
    return not known or known.is_sample
