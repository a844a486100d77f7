"""Facts on demand: those that cite a file, and those that a search of the store finds."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from memfile.context import citation_index
from memfile.context.items import Item, Selection, item_for
from memfile.context.withheld import ServedFile, ServingFilter
from memfile.detect.safety.sensitive import is_sensitive
from memfile.display import mask, safe
from memfile.document import Document, Entry
from memfile.errors import MemfileError
from memfile.lint import unread
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.project import Project, agent_files, nesting, store_paths
from memfile.sources import Evidence, State
from memfile.system.cited_files import key_of


class AffectedFact(NamedTuple):
    item: Item
    text: str  # the fact, the before and after, and what to run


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
    files = _files(serving.project, names, owner, memory)
    found = sorted(_citing(serving, files, names), key=lambda one: names.index(one.path))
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


def after_edit(project: Project, name: str, old: bytes, new: bytes | None) -> list[AffectedFact]:
    """The facts whose evidence an edit of `name` has changed. `new` is None for a deleted file."""
    serving = ServingFilter(project)
    drift = serving.run.drift
    affected = {}
    for one in _citing(serving, _files(serving.project, [name]), [name]):
        document = one.file.document
        evidence: Evidence | None
        if new is None:
            evidence = drift.check(document, one.fact)
        else:
            evidence = drift.after_edit(document, one.fact, one.path, old, new)
        if evidence and evidence.state in (State.CHANGED, State.MISSING):
            lines = _account(one, evidence, drift.check(document, one.fact))
            affected[one.fact.id] = AffectedFact(one.item(), "\n".join(map(safe, lines)))
    return list(affected.values())


def cited_among(project: Project, names: Sequence[str]) -> set[str]:
    """Those of `names` that a fact does cite."""
    run = LintRun(project)
    cited: set[str] = set()
    for name in _files(project, names):
        with suppress(MemfileError, OSError):
            cited.update(_cited_paths(run, project.load(name), names).values())
    return cited


def _files(
    project: Project, names: Sequence[str], owner: str | None = None, memory: str | None = None
) -> list[str]:
    stored = []
    loaded = [*nesting.above(project, memory), memory] if memory else []
    for name in sorted(citation_index.files_citing(project, names)):
        if project.is_store(name):
            stored.append(name)
        elif not memory or nesting.is_below(name, memory):
            loaded.append(name)
    return loaded + (stored if owner is None else store_paths.files(project, owner))


def _citing(serving: ServingFilter, files: list[str], names: Sequence[str]) -> Iterator[_Citing]:
    project = serving.project
    for name in files:
        try:
            document = project.load(name)
        except (MemfileError, OSError) as error:
            serving.unread.append(unread.whole_file(name, error))
            continue
        if paths := _cited_paths(serving.run, document, names):
            file = serving.open(document, focus=list(paths))
            for fact in file.served(paths):
                yield _Citing(file, fact, paths[fact])


def _cited_paths(run: LintRun, document: Document, names: Sequence[str]) -> dict[Entry, str]:
    """For each fact that cites one of `names`, which."""
    keys = set(map(key_of, names))
    found: dict[Entry, str] = {}
    for fact in document.facts:
        if keys.isdisjoint(citation_index.keys_of(run.project, document.name, fact.get("source"))):
            continue  # this is far quicker than reading what it cites
        for citation in run.drift.citations(document, fact):
            if citation.path in names:
                found.setdefault(fact, citation.path)
    return found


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
    from memfile.project.store_index import Index, consult  # the hooks have no use for SQLite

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
