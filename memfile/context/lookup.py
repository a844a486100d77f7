"""Facts on demand: those that cite a file, and those that a search of the store finds."""

import json
import os
import posixpath
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from memfile.context.items import Item, Selection, item_for
from memfile.context.withheld import ServedFile, ServingFilter
from memfile.detect.safety.sensitive import is_sensitive
from memfile.display import mask, safe
from memfile.document import Entry
from memfile.errors import MemfileError
from memfile.lint import unread
from memfile.lint.checked_file import CheckedFile
from memfile.project import Project, agent_files, nesting, settings, store_paths
from memfile.project.store_index import Index, consult
from memfile.sources import Evidence, State
from memfile.sources.citations import possible_paths
from memfile.system import cited_files, disk
from memfile.system.cited_files import key_of

_UNREADABLE = "?"  # in place of the keys that a file cites


class _Citing(NamedTuple):
    file: ServedFile
    fact: Entry
    path: str

    def item(self) -> Item:
        return item_for(self.file, self.fact, f"# MEMORY: facts that cite {self.path}")


def facts_for(
    project: Project, names: Sequence[str], owner: str | None = None, memory: str | None = None
) -> Selection:
    """The facts that cite any of `names`, in one owner's store and in the memory files.

    With `memory`, the only memory files are that one, and those above and below it.
    """
    serving = ServingFilter(project)
    found = sorted(_citing(serving, names, owner, memory), key=lambda one: names.index(one.path))
    items = {(one.fact.id, one.fact.group, one.fact.lead): one.item() for one in found}
    return Selection.of(serving, list(items.values()))


def facts_for_paths(
    project: Project, paths: Sequence[Path], owner: str | None, file: Path | None
) -> Selection:
    """The same for paths as a caller gives them: from the working directory, or from the root."""
    if not (project.root / project.store_folder).is_dir():
        agent_files.require_any(project)
    names = []
    for path in paths:
        is_from_root = not path.exists() and (project.root / path).exists()
        name = project.name_of(project.root / path if is_from_root else path)
        if (project.root / name).is_dir():
            raise MemfileError(f"{path} is a folder; name a file.")
        names.append(name)
    return facts_for(project, names, owner, project.name_of(file) if file else None)


def after_edit(
    project: Project, name: str, old: bytes, new: bytes | None
) -> list[tuple[Item, str]]:
    """The facts whose evidence an edit changed, and what to say of each. None is no file."""
    serving = ServingFilter(project)
    drift = serving.run.drift
    affected = {}
    for one in _citing(serving, [name]):
        document = one.file.document
        evidence: Evidence | None
        if new is None:
            evidence = drift.check(document, one.fact)
        else:
            evidence = drift.after_edit(document, one.fact, one.path, old, new)
        if evidence and evidence.state in (State.CHANGED, State.MISSING):
            lines = _account(one, evidence, drift.check(document, one.fact))
            affected[one.fact.id] = one.item(), "\n".join(map(safe, lines))
    return list(affected.values())


def cited_among(project: Project, names: Sequence[str]) -> set[str]:
    """Those of `names` that a fact does cite."""
    return {one.path for one in _citing(ServingFilter(project), names)}


def _citing(
    serving: ServingFilter,
    names: Sequence[str],
    owner: str | None = None,
    memory: str | None = None,
) -> Iterator[_Citing]:
    project = serving.project
    wanted = {_UNREADABLE, *map(key_of, names)}
    stored = []
    loaded = [*nesting.above(project, memory), memory] if memory else []
    for name, keys in citation_keys(project, names).items():
        if wanted.isdisjoint(keys.split()):
            continue
        if project.is_store(name):
            stored.append(name)
        elif not memory or nesting.is_below(name, memory):
            loaded.append(name)

    for name in loaded + (stored if owner is None else store_paths.files(project, owner)):
        try:
            document = project.load(name)
        except (MemfileError, OSError) as error:
            serving.unread.append(unread.whole_file(name, error))
            continue
        paths: dict[Entry, str] = {}
        for fact in document.facts:
            if wanted & _keys_of(project, name, fact):  # far quicker than reading what it cites
                for citation in serving.run.drift.citations(document, fact):
                    if citation.path in names:
                        paths.setdefault(fact, citation.path)
        if paths:
            file = serving.open(document, focus=list(paths))
            for fact in file.served(paths):
                yield _Citing(file, fact, paths[fact])


def citation_keys(project: Project, names: Sequence[str]) -> dict[str, str]:
    """What each memory file and each of the project's store files may cite; see `cited_files`.

    This brings that cache up to date. A memory file above one of `names` counts, ignored or not.
    """
    root = str(project.root)
    old = cited_files.load(root)
    if cited_files.is_current(old, root, names):
        return dict(old["keys"])

    # Each stamp is taken before its file is read, so that an edit in between is noticed later.
    listings = [*settings.FILES, store_paths.folder_of(project, None)]
    if project.repo:
        listings.append(project.name_of(project.repo.git_dir / "index"))
    memory_names = list(map(posixpath.basename, project.settings.files))
    nearby = cited_files.files_above(root, names, memory_names)
    stamps = cited_files.stamps_of(root, [*listings, *nearby])
    sources = {
        *project.loaded_files(),
        *store_paths.files(project),
        *filter(project.is_loaded, nearby),
    }
    stamps |= cited_files.stamps_of(root, sources)

    keys = {}
    for name in sorted(sources):
        if name in old.get("keys", ()) and old["stamps"][name] == stamps[name]:
            keys[name] = old["keys"][name]
        else:
            keys[name] = _keys_in(project, name)
    new = {
        "version": cited_files.VERSION,
        "stamps": stamps,
        "keys": keys,
        "memory_names": memory_names,
    }
    with suppress(MemfileError, OSError):  # the hook then takes its slow path each time
        project.private_folder()
        project.private_folder(posixpath.dirname(cited_files.CACHE))
        disk.write(project.root / cited_files.CACHE, json.dumps(new).encode(), locked=False)
    return keys


def _keys_in(project: Project, name: str) -> str:
    try:
        document = project.document(name)
    except (MemfileError, OSError):
        return _UNREADABLE
    keys: set[str] = set()
    for fact in document.facts if document else ():
        keys |= _keys_of(project, name, fact)
    return " ".join(keys)


def _keys_of(project: Project, name: str, fact: Entry) -> set[str]:
    """The key of each path that a fact in the file `name` may cite, and of a link's target."""
    paths = possible_paths(fact.get("source"), name)
    for path in list(paths):
        if os.access(f"{project.root}/{path}", os.F_OK):
            paths.add(project.tree.follow(path) or path)
    return set(map(key_of, paths))


def _account(one: _Citing, edit: Evidence, overall: Evidence) -> Iterator[str]:
    fact = one.fact
    yield f'Your edit of {one.path} changed the evidence for the fact "{fact.text}".'
    for lead in fact.leads:
        yield f'It stands under "{lead.text}".'
    yield edit.message
    yield from (f"  {line}" for line in edit.diff)

    source = shlex.quote(overall.source_to_confirm or fact.get("source"))
    is_gone = overall.state is State.MISSING and not overall.source
    if is_gone:
        source = "FILE:LINE"
    replace = f'`memfile add "WHAT IS TRUE NOW" --source {source} --replace {fact.id}`'
    if is_sensitive(fact.text):
        yield f"Only a person may replace this fact: ask the user to run {replace}."
    else:
        yield f"Update it now, so that it lands with the code: {replace}."
    if is_gone:
        yield f"If it no longer applies: `memfile forget {fact.id}`."
    elif not overall.lost:
        yield f"If it still holds: `memfile confirm {fact.id}`."


class Match(NamedTuple):
    id: str
    text: str
    source: str
    topic: str
    score: float
    confirmed: str | None
    review_by: str | None
    evidence: str  # whether the source still stands: a `drift.State`


class Results(NamedTuple):
    matches: list[Match]
    withheld: dict[str, int]
    warnings: list[str]


def search(project: Project, query: str, owner: str | None = None, limit: int = 10) -> Results:
    serving = ServingFilter(project)
    project = serving.project

    def collect(index: Index) -> Results:
        serving.withheld.clear()  # of an attempt with a corrupt index
        open_file = cache(lambda path: serving.open(project.load(path)))
        matches: dict[str, Match] = {}
        for hit in index.ranked(query):
            file = open_file(hit.path)  # the file is the truth; the index only points
            found = [fact for fact in file.checked.facts if fact.id == hit.id]
            for fact in file.served(found):
                matches.setdefault(fact.id, _match(file.checked, fact, hit.score))
            if len(matches) >= limit:
                break
        withheld = Counter(each.reason for each in serving.withheld)
        return Results(list(matches.values())[:limit], dict(withheld), serving.warnings())

    return consult(project, store_paths.folder_of(project, owner), collect)


def is_stored(project: Project, entry_id: str) -> bool:
    folder = store_paths.folder_of(project, None)
    return bool(consult(project, folder, lambda index: index.named(entry_id)))


def _match(file: CheckedFile, fact: Entry, score: float) -> Match:
    above = ""
    for line in (*fact.group, *(lead.text for lead in fact.leads)):
        above += f"{line.rstrip(':')}: "
    return Match(
        fact.id,
        mask(above + fact.text),
        mask(fact.get("source")),
        store_paths.topic_of(file.document.name),
        float(f"{score:.6g}"),
        fact.values.get("confirmed"),
        fact.values.get("review by"),
        file.run.drift.check(file.document, fact).state,
    )
