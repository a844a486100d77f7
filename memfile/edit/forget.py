"""Taking entries out: forgetting and purging."""

import shutil
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from memfile.detect.overlap.keys import key_of
from memfile.display import shorten
from memfile.document import Entry, Revision, Section, lookup, sources
from memfile.document.parser import parse_past
from memfile.edit import locked_write, trash
from memfile.edit.gate import Session
from memfile.edit.purge import clear_copies, commits_holding
from memfile.edit.targets import Located, Scope
from memfile.errors import MemfileError, RefusedError
from memfile.hosts import identity
from memfile.project import Project


class Forgotten(NamedTuple):
    entries: list[Located]
    purged: int = 0  # local copies
    commits: tuple[str, ...] = ()  # those in git history that still hold what was purged


def require_memory(project: Project) -> None:
    """Where there are only instruction files, say how a line of those is removed."""
    if project.memory_files():
        return
    found = project.instructions.found
    if found and not any(map(project.is_memory, found)):
        raise MemfileError(
            f"No memory file found in {project.root}, and `forget` leaves instruction files "
            f"such as {found[0]} alone. Delete the line in an editor (`memfile review` records "
            "that), or run `memfile expire -i` to go through the old and doubtful lines."
        )


def forget_entries(
    session: Session,
    scope: Scope,
    query: str | None,
    source: str | None = None,
    purge: bool = False,
) -> Forgotten:
    """Remove the entry that `query` names, or else everything that came from `source`.

    A purge also reaches entries that are gone already, in the local copies and in git.
    """
    with locked_write.locked(session.project, session.dry_run):
        present = _present(scope, query, source)
        doomed = present
        if purge and not present:
            doomed = _gone_already(scope, query, source)
        if not doomed and query is not None:
            raise MemfileError(f'No entry matches "{shorten(query)}".')
        if not doomed:
            raise MemfileError(f"Nothing has the source `{source}`.")
        if any(one.entry.section is Section.RULES for one in doomed):
            identity.require_person("forget a rule", session.agent)
        _remove(session, present, keep_copies=not purge)
        if not purge:
            return Forgotten(doomed)

        def unwanted(entry: Entry) -> bool:
            if query is None:
                return _cites(entry, source or "")
            # The earlier values of a `key: value` fact are the same piece of knowledge.
            key = key_of(doomed[0].text)
            return entry.id == doomed[0].id or (key is not None and key_of(entry.text) == key)

        home = scope.around(doomed[0].path)
        count = clear_copies(session, home, unwanted)
    return Forgotten(doomed, count, tuple(dict.fromkeys(commits_holding(home, unwanted))))


def _present(scope: Scope, query: str | None, source: str | None) -> list[Located]:
    if query is None:
        return [one for one in _everything(scope) if _cites(one.entry, source or "")]
    nearby = scope._replace(is_project_wide=False)
    if not nearby.matching(query) and (notes := _note(scope, query)):
        return notes
    return [scope.find(query)] if scope.matching(query) else []


def _everything(scope: Scope) -> list[Located]:
    project = scope.project
    names = [*scope.files(), *filter(scope.reaches, project.notes())]
    return [
        Located(name, e) for name in dict.fromkeys(names) for e in project.load(name).statements
    ]


def _note(scope: Scope, query: str) -> list[Located]:
    names = filter(scope.reaches, [*scope.project.notes(), scope.memory or ""])
    notes = [Located(n, e) for n in names for e in scope.project.load(n).entries_in(Section.NOTES)]
    return [lookup.only(notes, query)] if lookup.matches(notes, query) else []


def _gone_already(scope: Scope, query: str | None, source: str | None) -> list[Located]:
    past = _past(scope)
    if query is None:
        return _distinct(one for one in past if _cites(one.entry, source or ""))
    if not lookup.matches(past, query):
        past = [one for name in scope.others() for one in _past(scope.around(name))]
    return [lookup.only(_distinct(past), query)]


def _past(scope: Scope) -> list[Located]:
    """The entries in the local copies and in git."""
    copies = (copy for copy in trash.copies(scope.project) if scope.reaches(copy.path))
    past = [Located(copy.path, entry) for copy in copies for entry in copy.entries()]
    for _, old in scope.committed("--all"):
        past += [Located(old.name, entry) for entry in old.statements]
    return past


def _distinct(entries: Iterable[Located]) -> list[Located]:
    return list({one.id: one for one in entries}.values())


def _cites(entry: Entry, source: str) -> bool:
    """Whether the entry came from `source`, or from any part of that file, folder or site."""

    def bare(text: str) -> str:
        return text.casefold().strip("` ").replace("\\", "/").removeprefix("./")

    wanted = bare(source).rstrip("/")
    whole = entry.get("source")
    parts = (whole, whole.removeprefix("imported from "), *sources.split_sources(whole))
    rests = (cited[len(wanted) :] for cited in map(bare, parts) if cited.startswith(wanted))
    boundaries = (":", "#", "/", "?", " (")
    return bool(wanted) and any(not rest or rest.startswith(boundaries) for rest in rests)


def _remove(session: Session, doomed: list[Located], keep_copies: bool = True) -> None:
    def edit(unwanted: set[str], revision: Revision) -> None:
        for entry in revision.document.statements:
            if entry.raw in unwanted:
                revision.remove(entry, "forgotten")
        if objection := session.objection_to(revision):
            raise RefusedError(f"{objection.message} Ask the user.")

    by_file: dict[str, set[str]] = {}
    for one in doomed:
        by_file.setdefault(one.path, set()).add(one.entry.raw)
    for path, unwanted in by_file.items():
        locked_write.rewrite(
            session.project,
            path,
            partial(edit, unwanted),
            dry_run=session.dry_run,
            keep_copies=keep_copies,
        )


def forget_owner(session: Session, scope: Scope, purge: bool) -> Forgotten:
    """Remove all of one owner's facts; with `purge`, the files, index and local copies too."""
    project, files = session.project, scope.files()
    with locked_write.locked(project, session.dry_run):
        documents = [parse_past(project.read(name) or b"", name) for name in files]
        doomed = [Located(d.name, entry) for d in documents for entry in d.statements]
        commits = []
        if purge:
            commits = [version.commit for version, _ in scope.committed("--all") if version.blob]
        copies = [copy for copy in trash.copies(project) if scope.covers(copy.path)]
        if not doomed and not (purge and (copies or files or commits)):
            raise MemfileError(f"The store has nothing for the owner `{scope.owner}`.")
        if not purge:
            _remove(session, doomed)
            return Forgotten(doomed)
        if not session.dry_run:
            if files:
                shutil.rmtree(project.root / scope.folder)
            trash.replace_all(
                project, [c for c in trash.copies(project) if not scope.covers(c.path)]
            )
        clear_copies(session, scope, lambda entry: True)
    # What was archived to the owner was in the project's own files before.
    ids = {one.id for one in doomed}
    ids.update(entry.id for copy in copies for entry in copy.entries())
    commits += commits_holding(scope._replace(owner=None), lambda entry: entry.id in ids)
    return Forgotten(doomed, len(copies), tuple(dict.fromkeys(commits)))
