"""Files that were there all along, and that an import or a link now makes agents load."""

from memfile.project import Project, agent_files, imports
from memfile.review.file_pairs import FilePair
from memfile.review.model import Change
from memfile.review.outside_entries import LINK


def mark_loading(
    trusted: Project, view: Project, pairs: list[FilePair], changes: list[Change]
) -> None:
    """Give each such file, as the base has it, to the first change that loads it."""
    if not changes:
        return
    known = set(agent_files.reviewed(trusted))
    unseen = {p.old.name: p.old for p in pairs if p.old and p.new and p.old.name not in known}
    if not unseen:
        return
    for change in changes:
        reached = imports.hops_from(view, _targets(view, change))
        change.loads = [unseen.pop(name) for name in reached if name in unseen]


def _targets(view: Project, change: Change) -> list[str]:
    document = change.pair.new
    if change.subject == LINK:
        target = imports.follow(view, change.path)
        return [target, *agent_files.files_behind(view, change.path, target)] if target else []
    if not document:
        return []
    entries = [step.new for step in change.steps if step.new and step.is_changed]
    imported = imports.places_in(view.tree, document)
    return [name for name, spot in imported.items() if document.entry_at(spot.line) in entries]
