"""Moving a fact from a memory file to the store."""

from memfile.document import Revision, Section, sources
from memfile.edit import gate, locked_write
from memfile.edit.gate import Answer, Session
from memfile.edit.targets import Located
from memfile.errors import MemfileError
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.project import Project, store_paths


def archive_fact(session: Session, found: Located, topic: str, owner: str | None) -> Answer:
    """Move a fact to the store. It is written there first, so a crash cannot lose it."""
    project = session.project
    name = store_paths.file_of(project, owner, topic)
    if name == found.path:
        raise MemfileError(f"The fact is in {name} already.")

    def put(revision: Revision) -> Answer:
        if not any(fact.id == found.id for fact in revision.document.facts):
            revision.add_new(Section.FACTS, "- " + found.entry.standard(_rebased(project, found)))
            draft = revision.result()
            added = [fact for fact in draft.facts if fact.id == found.id]
            file = CheckedFile(LintRun(project), draft, focus=added)
            gate.check_draft(revision, file, waived=gate.any_warning)
        return Answer("archived", found.id, None, f"Moved to {name}; `memfile search` finds it.")

    def take(revision: Revision) -> None:
        revision.remove(found.again(revision), "archived")

    with locked_write.locked(project, session.dry_run):
        locked_write.rewrite(project, found.path, take, dry_run=True)  # fails now, if it would fail
        answer = session.write(name, put, store_paths.blank(name, owner))
        if answer.ok:
            locked_write.rewrite(
                project, found.path, take, dry_run=session.dry_run, keep_copies=False
            )
    return answer


def _rebased(project: Project, found: Located) -> dict[str, str]:
    """A source that was relative to the memory file's folder, made relative to the root."""
    folder, place = found.path.rpartition("/")[0], sources.place_of(found.entry.get("source"))
    if folder and place and project.tree.read(f"{folder}/{place.path}") is not None:
        return {"source": str(place._replace(path=f"{folder}/{place.path}"))}
    return {}
