"""Taking entries out: forgetting, purging, and archiving to the store."""

import shutil
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from memfile import agents, lookup, removed, writing
from memfile.detect.similarity import key_of
from memfile.document import Entry, Revision, Section, sources
from memfile.document.parser import parse_past
from memfile.errors import MemfileError
from memfile.gate import vet
from memfile.gate.scope import Located, Scope
from memfile.gate.vet import Answer, Session
from memfile.project import SESSIONS_FOLDER, Project
from memfile.removed import Removed
from memfile.rules import Page, Survey
from memfile.store import index, layout


class Forgotten(NamedTuple):
    entries: list[Located]
    purged: int = 0  # local copies
    commits: tuple[str, ...] = ()  # those in git history that still hold what was purged


def forget(
    session: Session,
    scope: Scope,
    query: str | None,
    source: str | None = None,
    purge: bool = False,
) -> Forgotten:
    """Remove the entry that `query` names, or else everything that came from `source`.

    A purge also reaches entries that are gone already and live on in the local copies.
    """
    with writing.locked(session.project, session.dry_run):
        copies = [c for c in removed.copies(session.project) if purge and _in_reach(scope, c.path)]
        gone = [Located(copy.path, entry) for copy in copies for entry in copy.entries()]
        if query is None:
            present = [one for one in _everything(scope) if _cites(one.entry, source or "")]
            gone = [one for one in gone if _cites(one.entry, source or "")]
        elif gone and not scope.matching(query):
            present, gone = [], [lookup.only({one.id: one for one in gone}.values(), query)]
        else:
            present, gone = [scope.find(query)], []
        if not present and not gone:
            raise MemfileError(f"Nothing has the source `{source}`.")
        if any(one.entry.section is Section.RULES for one in (*present, *gone)):
            agents.require_person("forget a rule", session.agent)
        _remove(session, present, keep_copies=not purge)
        doomed = list({(one.path, one.id): one for one in (*gone, *present)}.values())
        return _purge(session, scope, doomed, copies) if purge else Forgotten(doomed)


def _in_reach(scope: Scope, path: str) -> bool:
    return scope.covers(path) or (scope.owner is None and scope.project.is_notes(path))


def _everything(scope: Scope) -> list[Located]:
    project = scope.project
    names = [*scope.files(), *(name for name in project.notes() if _in_reach(scope, name))]
    return [Located(name, e) for name in dict.fromkeys(names) for e in project.load(name).entries]


def _cites(entry: Entry, source: str) -> bool:
    """Whether the entry came from `source`, or from any part of that file, folder or site."""
    wanted, whole = source.strip().casefold().rstrip("/"), entry.get("source").casefold()
    parts = (whole, whole.removeprefix("imported from "), *sources.split_sources(whole))
    return bool(wanted) and any(
        cited.startswith(wanted) and cited[len(wanted) :][:1] in ("", ":", "#", "/", "?")
        for cited in (part.strip("` ") for part in parts)
    )


def _remove(session: Session, doomed: list[Located], keep_copies: bool = True) -> None:
    def edit(unwanted: set[str], revision: Revision) -> None:
        for entry in revision.document.entries:
            if entry.raw in unwanted:
                revision.remove(entry, "forgotten")

    by_file: dict[str, set[str]] = {}
    for one in doomed:
        by_file.setdefault(one.path, set()).add(one.entry.raw)
    for path, unwanted in by_file.items():
        writing.rewrite(
            session.project,
            path,
            partial(edit, unwanted),
            dry_run=session.dry_run,
            keep_copies=keep_copies,
        )


def _purge(
    session: Session, scope: Scope, doomed: list[Located], copies: list[Removed]
) -> Forgotten:
    project, ids = session.project, {one.id for one in doomed}
    # Earlier values of a `key: value` fact are the same piece of knowledge.
    keys = {key_of(one.text) for one in doomed} - {None}
    unwanted = [
        copy
        for copy in copies
        if any(entry.id in ids or key_of(entry.text) in keys for entry in copy.entries())
    ]
    if not session.dry_run:
        removed.purge(project, unwanted.__contains__)
        _clear_caches(scope)
    ids |= {copy.id for copy in unwanted}
    holding = _commits_holding(project, {one.path for one in doomed}, ids)
    return Forgotten(doomed, len(unwanted), tuple(dict.fromkeys(holding)))


def _clear_caches(scope: Scope) -> None:
    """The search index, and the hooks' snapshots of the memory files."""
    index.discard(scope.project, scope.folder)
    for snapshot in (scope.project.root / SESSIONS_FOLDER).glob("*.json"):
        snapshot.unlink(missing_ok=True)


def _commits_holding(project: Project, paths: set[str], ids: set[str]) -> Iterator[str]:
    if repo := project.repo:
        for path in sorted(path for path in paths if not project.is_outside(path)):
            for version in repo.versions(path, "--all"):
                if any(
                    entry.id in ids for entry in parse_past(repo.content(version), path).entries
                ):
                    yield version.commit


def forget_owner(session: Session, scope: Scope, purge: bool) -> Forgotten:
    """Remove all of one owner's facts; with `purge`, the files, index and local copies too."""
    project, folder, repo = session.project, scope.folder, session.project.repo
    with writing.locked(project, session.dry_run):
        files = scope.files()
        doomed = [
            Located(n, e) for n in files for e in parse_past(project.read(n) or b"", n).entries
        ]
        copies = sum(scope.covers(copy.path) for copy in removed.copies(project))
        if not doomed and not (purge and (copies or files)):
            raise MemfileError(f"The store has nothing for the owner `{scope.owner}`.")
        if not purge:
            _remove(session, doomed)
            return Forgotten(doomed)
        if not session.dry_run:
            if files:
                shutil.rmtree(project.root / folder)
            _clear_caches(scope)
            removed.purge(project, lambda copy: scope.covers(copy.path))
    commits = repo.commits_touching(folder) if repo and not project.is_outside(folder) else []
    return Forgotten(doomed, copies, tuple(commits))


def archive(session: Session, found: Located, topic: str, owner: str | None) -> Answer:
    """Move a fact to the store. It is written there first, so a crash cannot lose it."""
    project = session.project
    name = layout.file_of(project, owner, topic)
    if name == found.path:
        raise MemfileError(f"The fact is in {name} already.")

    def put(revision: Revision) -> Answer:
        if not any(fact.id == found.id for fact in revision.document.facts):
            revision.add(Section.FACTS, ["- " + found.entry.standard(_rebased(project, found))])
            draft = revision.result()
            page = Page(Survey(project), draft, focus=draft.facts[-1:])
            vet.vet(revision, page, waived=vet.any_warning)
        return Answer("archived", found.id, None, f"Moved to {name}; `memfile search` finds it.")

    def take(revision: Revision) -> None:
        revision.remove(found.again(revision), "archived")

    with writing.locked(project, session.dry_run):
        writing.rewrite(project, found.path, take, dry_run=True)  # fails now, if it would fail
        answer = session.write(name, put, layout.blank(name, owner))
        if answer.ok:
            writing.rewrite(project, found.path, take, dry_run=session.dry_run, keep_copies=False)
    return answer


def _rebased(project: Project, found: Located) -> dict[str, str]:
    """A source that was relative to the memory file's folder, made relative to the root."""
    folder, place = found.path.rpartition("/")[0], sources.place_of(found.entry.get("source"))
    if folder and place and project.tree.read(f"{folder}/{place.path}") is not None:
        return {"source": str(place._replace(path=f"{folder}/{place.path}"))}
    return {}
