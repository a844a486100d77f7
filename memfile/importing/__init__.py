"""Turn an ordinary CLAUDE.md, a memory bank or an auto-memory folder into entries.

`origins` finds and dates the files, `tree` and `items` cut them up, and `placing` lets the
lint rules decide what goes in.
"""

from collections.abc import Sequence
from pathlib import Path

from memfile.document import Kind, Revision, Section
from memfile.edit.create import new_memory
from memfile.edit.locked_write import rewrite
from memfile.errors import MemfileError
from memfile.importing.origins import find_origins
from memfile.importing.placing import Placement, Trial, propose
from memfile.lint.checked_file import LintRun
from memfile.project import DEFAULT_NAME, Project

__all__ = ["Placement", "import_into", "target_of"]


def target_of(project: Project, file: Path | None) -> str:
    """The memory file to write: `file`, else the nearest, else a new one at the root."""
    names = project.memory_files()
    has_one = any(not (project.is_store(name) or project.is_notes(name)) for name in names)
    return project.choose(file) if file or has_one else DEFAULT_NAME


def import_into(
    project: Project,
    target: str,
    paths: Sequence[Path],
    *,
    orders_to: Section = Section.PROPOSED,
    dry_run: bool = False,
) -> list[Placement]:
    """Add what `paths` hold to `target`. Returns what became of every item, in their order."""
    run = LintRun(project)
    proposed = propose(run, find_origins(project, paths, target), orders_to)

    def edit(revision: Revision) -> list[Placement]:
        if revision.document.kind is not Kind.MEMORY or project.is_store(target):
            raise MemfileError(
                f"{target} has no RULES and FACTS to import into; rename it, or use --file."
            )
        placements = Trial(run, revision.document).settle(proposed)
        for placement in placements:
            placement.write(revision)
        return placements

    blank = None if project.document(target) else new_memory(project, target)
    return rewrite(project, target, edit, dry_run=dry_run, blank=blank)
