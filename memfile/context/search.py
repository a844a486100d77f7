"""Searching one owner's store, with the same lines withheld as in `context`."""

from collections import Counter
from functools import cache
from typing import NamedTuple

from memfile.context.withheld import ServingFilter
from memfile.display import mask
from memfile.document import Entry
from memfile.lint.checked_file import CheckedFile
from memfile.project import Project, store_paths
from memfile.project.store_index import Index, consult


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
            for fact in file.served(fact for fact in file.checked.facts if fact.id == hit.id):
                matches.setdefault(fact.id, _match(file.checked, fact, hit.score))
            if len(matches) >= limit:
                break
        withheld = Counter(each.reason for each in serving.withheld)
        return Results(list(matches.values())[:limit], dict(withheld), serving.warnings())

    return consult(project, store_paths.folder_of(project, owner), collect)


def _match(file: CheckedFile, fact: Entry, score: float) -> Match:
    lines = [*fact.group, *(lead.text for lead in fact.leads)]
    return Match(
        fact.id,
        mask("".join(f"{line.rstrip(':')}: " for line in lines) + fact.text),
        mask(fact.get("source")),
        store_paths.topic_of(file.document.name),
        float(f"{score:.6g}"),
        fact.values.get("confirmed"),
        fact.values.get("review by"),
        file.run.drift.check(file.document, fact).state,
    )
