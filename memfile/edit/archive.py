"""Moving a fact from a memory file to the store."""

from pathlib import PurePosixPath

from memfile.document import Document, Entry, Revision, Section
from memfile.edit import gate, locked_write
from memfile.edit.gate import Answer, Session
from memfile.edit.targets import Located
from memfile.errors import MemfileError
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.project import Project, file_names, store_paths
from memfile.sources import Drift, State, citations

_TOP_LEVEL_TOPIC = "general"


def archive_fact(session: Session, found: Located, topic: str, owner: str | None) -> Answer:
    """Move a fact to the store. It is written there first, so a crash cannot lose it."""
    project = session.project
    name = store_paths.file_of(project, owner, topic)
    if name == found.path:
        raise MemfileError(f"The fact is in {name} already.")
    group = found.entry.group

    def put(revision: Revision) -> Answer:
        if not any((fact.id, fact.group) == (found.id, group) for fact in revision.document.facts):
            _add(revision, "- " + found.entry.standard(_from_root(project, found)), group)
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


def cited_facts(project: Project, name: str) -> list[tuple[Located, str]]:
    """The facts in `name` that an agent would get on touching a file, each with a topic."""
    document = project.load(name)
    drift = Drift(project)
    found = []
    for fact in document.facts:
        paths = [one.path for one in drift.citations(document, fact) if one.data is not None]
        if paths:
            found.append((Located(name, fact), _topic_for(paths[0])))
    return found


def _topic_for(path: str) -> str:
    topic = file_names.slug(PurePosixPath(path).parent.name)
    return topic if topic and not store_paths.is_unsafe(topic) else _TOP_LEVEL_TOPIC


def _add(revision: Revision, line: str, group: tuple[str, ...]) -> None:
    """A fact keeps the headings that it was under, which are part of what it says."""
    if not group:
        revision.add_new(Section.FACTS, line)
    elif any(fact.group == group for fact in revision.document.facts):
        revision.add(Section.FACTS, [line], group=group)
    else:
        headings = [f"{'#' * level} {title}" for level, title in enumerate(group, start=3)]
        revision.add(Section.FACTS, ["", *headings, line])


def _from_root(project: Project, found: Located) -> dict[str, str]:
    """The fields that must change if the source is relative to the memory file's folder."""
    document, fact = project.load(found.path), found.entry
    drift = Drift(project)
    moves = [
        (citation, citation.place._replace(path=citation.path))
        for citation in drift.citations(document, fact)
    ]
    source = citations.rewrite(fact.get("source"), moves)
    if "/" not in found.path or source == fact.get("source"):
        return {}
    return {"source": source, "pin": fact.get("pin") or _pin_for(drift, document, fact)}


def _pin_for(drift: Drift, document: Document, fact: Entry) -> str:
    """Without a pin a fact is dated by its commit, and a respelt source would look newly true."""
    evidence = drift.check(document, fact)
    if evidence.source and evidence.state is State.UNCHANGED:  # its lines have moved since
        return ""
    return drift.followed(document, fact, keep=False)["pin"]
