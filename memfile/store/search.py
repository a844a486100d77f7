"""Searching one owner's store, with the same lines withheld as in `context`."""

from collections import Counter
from functools import cache
from typing import NamedTuple

from memfile.document import Entry
from memfile.project import Project
from memfile.rules import Page, Survey
from memfile.store import layout
from memfile.store.index import Index, consult
from memfile.withheld import reason_to_withhold, unsafe_lines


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
    survey = Survey(project)

    @cache
    def examine(path: str) -> tuple[Page, set[int]]:
        page = Page(survey, project.load(path))
        if layout.is_unsafe(layout.topic_of(path)):
            return page, set(range(len(page.document.lines) + 1))
        return page, unsafe_lines(page)

    def collect(index: Index) -> Results:
        matches: dict[str, Match] = {}
        withheld = Counter[str]()
        for hit in index.ranked(query):
            page, unsafe = examine(hit.path)  # the file is the truth; the index only points
            for fact in (fact for fact in page.facts if fact.id == hit.id):
                if reason := reason_to_withhold(page, fact, unsafe):
                    withheld[reason] += 1
                    continue
                matches.setdefault(fact.id, _match(page, fact, hit.score))
            if len(matches) >= limit:
                break
        return Results(list(matches.values())[:limit], dict(withheld))

    return consult(project, layout.folder_of(project, owner), collect)


def _match(page: Page, fact: Entry, score: float) -> Match:
    return Match(
        fact.id,
        fact.text,
        fact.get("source"),
        layout.topic_of(page.document.name),
        float(f"{score:.6g}"),
        fact.values.get("confirmed"),
        fact.values.get("review by"),
        page.survey.drift.check(page.document, fact).state,
    )
