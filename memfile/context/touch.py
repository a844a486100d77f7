"""The facts that cite a file, for an agent that reads it or has just edited it."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memfile.context import citation_index
from memfile.context.items import Item, Selection, item_for
from memfile.context.withheld import ServedFile, ServingFilter
from memfile.detect.safety.sensitive import is_sensitive
from memfile.display import safe
from memfile.document import Document, Entry
from memfile.errors import MemfileError
from memfile.lint import unread
from memfile.lint.checked_file import LintRun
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
    candidates = sorted(citation_index.files_citing(project, names))
    stored = [name for name in candidates if project.is_store(name)]
    loaded = [name for name in candidates if not project.is_store(name)]
    if memory:
        below = [name for name in loaded if nesting.is_below(name, memory)]
        loaded = [*nesting.above(project, memory), memory, *below]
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
            yield from (_Citing(file, fact, paths[fact]) for fact in file.served(list(paths)))


def _cited_paths(run: LintRun, document: Document, names: Sequence[str]) -> dict[Entry, str]:
    """For each fact that cites one of `names`, which."""
    keys = set(map(key_of, names))
    found: dict[Entry, str] = {}
    for fact in document.facts:
        if keys.isdisjoint(citation_index.keys_of(run.project, document.name, fact)):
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
