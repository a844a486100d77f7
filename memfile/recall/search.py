"""Searching one owner's store, with the same lines withheld as in `context`."""

from collections import Counter
from functools import cache
from typing import NamedTuple

from memfile.document import Entry
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.project import Project, store_paths
from memfile.project.store_index import Index, consult
from memfile.recall.withheld import reason_to_withhold, unsafe_lines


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


def search(project: Project, query: str, owner: str | None = None, limit: int = 10) -> Results:
    run = LintRun(project)

    @cache
    def examine(path: str) -> tuple[CheckedFile, set[int]]:
        file = CheckedFile(run, project.load(path))
        if store_paths.is_unsafe(store_paths.topic_of(path)):
            return file, set(range(len(file.document.lines) + 1))
        return file, unsafe_lines(file)

    def collect(index: Index) -> Results:
        matches: dict[str, Match] = {}
        withheld = Counter[str]()
        for hit in index.ranked(query):
            file, unsafe = examine(hit.path)  # the file is the truth; the index only points
            for fact in (fact for fact in file.facts if fact.id == hit.id):
                if reason := reason_to_withhold(file, fact, unsafe):
                    withheld[reason] += 1
                    continue
                matches.setdefault(fact.id, _match(file, fact, hit.score))
            if len(matches) >= limit:
                break
        return Results(list(matches.values())[:limit], dict(withheld))

    return consult(project, store_paths.folder_of(project, owner), collect)


def _match(file: CheckedFile, fact: Entry, score: float) -> Match:
    return Match(
        fact.id,
        fact.text,
        fact.get("source"),
        store_paths.topic_of(file.document.name),
        float(f"{score:.6g}"),
        fact.values.get("confirmed"),
        fact.values.get("review by"),
        file.run.drift.check(file.document, fact).state,
    )
