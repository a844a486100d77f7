"""Taking entries out: forgetting, purging, and archiving to the store."""

import shutil
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from memfile import agents, removed, writing
from memfile.document import Entry, Revision, Section, parse, parse_bytes, sources
from memfile.errors import MemfileError
from memfile.gate import vet
from memfile.gate.scope import Located, Scope
from memfile.gate.vet import Answer, Session
from memfile.project import Project
from memfile.removed import Removed
from memfile.rules import Page, Survey
from memfile.store import index, layout


class Forgotten(NamedTuple):
    entries: list[Located]
    purged: int = 0  # local copies
    commits: tuple[str, ...] = ()  # those in git history that still hold what was purged


def from_source(scope: Scope, source: str) -> list[Located]:
    """Every fact and claim that came from `source`, or from any part of that file or site."""
    names = [*scope.files(), *(scope.project.notes() if scope.owner is None else [])]
    documents = map(scope.project.load, dict.fromkeys(names))
    return [Located(d.name, e) for d in documents for e in d.entries if cites(e, source)]


def cites(entry: Entry, source: str) -> bool:
    wanted = source.strip().casefold().rstrip("/")
    whole = entry.get("source").casefold()
    for part in (whole, whole.removeprefix("imported from "), *sources.split_sources(whole)):
        cited = part.strip("` ")
        if (
            wanted
            and cited.startswith(wanted)
            and cited[len(wanted) :][:1] in ("", ":", "#", "/", "?")
        ):
            return True
    return False


def forget(session: Session, doomed: list[Located], purge: bool = False) -> None:
    if any(one.entry.section is Section.RULES for one in doomed):
        agents.require_person("forget a rule", session.agent)
    with writing.locked(session.project, session.dry_run):
        for path, group in groupby(doomed, key=lambda one: one.path):
            unwanted = {(one.entry.section, one.entry.raw) for one in group}

            def edit(
                revision: Revision, unwanted: set[tuple[Section | None, str]] = unwanted
            ) -> None:
                for entry in revision.document.entries:
                    if (entry.section, entry.raw) in unwanted:
                        revision.remove(entry, "forgotten")

            writing.rewrite(
                session.project, path, edit, dry_run=session.dry_run, keep_copies=not purge
            )


def copies_in(scope: Scope) -> list[Located]:
    """The entries in the scope's local copies."""
    project = scope.project
    return [
        Located(copy.path, entry)
        for copy in removed.copies(project)
        if scope.covers(copy.path) or (scope.owner is None and project.is_notes(copy.path))
        for entry in _entries_in(copy)
    ]


def _entries_in(copy: Removed) -> list[Entry]:
    heading = [] if copy.section == Section.NOTES else [f"## {copy.section}"]
    if copy.section == Section.NOTES and len(copy.lines) == 1:
        heading = ["# RUN NOTES", "## Claims"]
    return parse("\n".join(["# MEMORY: copy · budget: 1", *heading, *copy.lines])).entries


def purge(session: Session, scope: Scope, doomed: list[Located]) -> Forgotten:
    """Clear the local traces of entries, and find what git history still holds."""
    project, ids = session.project, {one.id for one in doomed}

    def holds_one(copy: Removed) -> bool:
        is_ours = scope.covers(copy.path) or (scope.owner is None and project.is_notes(copy.path))
        return is_ours and any(entry.id in ids for entry in _entries_in(copy))

    count = sum(map(holds_one, removed.copies(project)))
    if not session.dry_run:
        with writing.locked(project):
            removed.purge(project, holds_one)
            index.discard(project, scope.folder)
    paths = sorted({one.path for one in doomed})
    return Forgotten(doomed, count, tuple(dict.fromkeys(_commits_holding(project, paths, ids))))


def _commits_holding(project: Project, paths: list[str], ids: set[str]) -> Iterator[str]:
    repo = project.repo
    for path in (path for path in paths if repo and not project.is_outside(path)):
        assert repo
        for version in repo.versions(path, "--all"):
            data = repo.blob(version.blob) if version.blob else None
            if data and any(entry.id in ids for entry in parse_bytes(data, path).entries):
                yield version.commit


def forget_owner(session: Session, scope: Scope, purge: bool) -> Forgotten:
    """Remove all of one owner's facts; with `purge`, the index and local copies too."""
    project, folder = session.project, scope.folder
    with writing.locked(project, session.dry_run):
        doomed = [Located(name, e) for name in scope.files() for e in project.load(name).entries]
        copies = sum(scope.covers(copy.path) for copy in removed.copies(project))
        if not doomed and not (purge and (copies or scope.files())):
            raise MemfileError(f"The store has nothing for the owner `{scope.owner}`.")
        if not purge:
            forget(session, doomed)
            return Forgotten(doomed)
        if not session.dry_run:
            if scope.files():
                shutil.rmtree(project.root / folder)
            index.discard(project, folder)
            removed.purge(project, lambda copy: scope.covers(copy.path))
    in_git = project.repo and project.repo.head and not project.is_outside(folder)
    commits = project.repo.commits_touching(folder) if project.repo and in_git else []
    return Forgotten(doomed, copies, tuple(commits))


def archive(session: Session, found: Located, topic: str, owner: str | None) -> Answer:
    """Move a fact to the store. It is written there first, so a crash cannot lose it."""
    project = session.project
    name = layout.file_of(project, owner, topic)
    if name == found.path:
        raise MemfileError(f"The fact is in {name} already.")

    def store(revision: Revision) -> Answer:
        if not any(fact.id == found.id for fact in revision.document.facts):
            revision.add(Section.FACTS, ["- " + found.entry.standard(_rebased(project, found))])
            draft = revision.result()
            vet.vet(
                revision,
                Page(Survey(project), draft, focus=draft.facts[-1:]),
                waived=vet.any_warning,
            )
        return Answer("archived", found.id, None, f"Moved to {name}; `memfile search` finds it.")

    with writing.locked(project, session.dry_run):
        writing.rewrite(project, found.path, found.again, dry_run=True)  # it must be removable
        answer = session.write(name, store, layout.blank(name, owner))
        if answer.ok:
            writing.rewrite(
                project,
                found.path,
                lambda revision: revision.remove(found.again(revision), f"archived to {name}"),
                dry_run=session.dry_run,
                keep_copies=False,
            )
    return answer


def _rebased(project: Project, found: Located) -> dict[str, str]:
    """A source that was relative to the memory file's folder, made relative to the root."""
    folder, place = found.path.rpartition("/")[0], sources.place_of(found.entry.get("source"))
    if folder and place and project.tree.read(f"{folder}/{place.path}") is not None:
        return {"source": str(place._replace(path=f"{folder}/{place.path}"))}
    return {}
