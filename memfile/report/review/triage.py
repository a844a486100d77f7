"""A review sorted by how much of a person's attention each part needs."""

from functools import cache, cached_property
from typing import NamedTuple

from memfile import tokens
from memfile.detect.safety.sensitive import is_sensitive
from memfile.document import Document, Entry, Section
from memfile.lint.finding import Finding
from memfile.project.rule_files import is_on_demand
from memfile.report.evidence import SourceCheck, check_source
from memfile.review.findings import tokens_loaded
from memfile.review.model import DATES_ONLY, Change, Review
from memfile.sources import Drift


class DoubtedEntry(NamedTuple):
    """An entry that nobody changed, and that the code has changed under."""

    finding: Finding
    text: str
    check: SourceCheck | None


class Triage:
    """Each change but a tidying is in one of five lists, riskiest first.

    violations  break the policy
    flagged     bind or unbind the agent, are sensitive, or lint or the source objects
    ordinary    await a decision, with nothing against them
    redated     await one too, but only their dates moved
    settled     are approved, or need no approval
    """

    def __init__(self, review: Review) -> None:
        self.review = review
        self._drift = Drift(review.view)
        self.check_of = cache(self._check_of)
        self.violations: list[Change] = []
        self.flagged: list[Change] = []
        self.ordinary: list[Change] = []
        self.redated: list[Change] = []
        self.settled: list[Change] = []
        for change in review.changes:
            if change.kind != "tidied" or change.is_outstanding:
                self._list_for(change).append(change)
        self.flagged.sort(key=lambda change: not (is_binding(change) or self.problem_of(change)))
        self.ordinary.sort(key=_reading_order)

    def _check_of(self, change: Change) -> SourceCheck | None:
        """The evidence for a fact as the change leaves it, or as it was if it is gone."""
        return self._check(change.pair.new or change.pair.old, change.after or change.before)

    def problem_of(self, change: Change) -> str | None:
        """What the source has against a fact that stays."""
        check = self.check_of(change)
        if check and change.after:
            return check.problem
        return None

    def remark_on(self, change: Change) -> str:
        """What there is to say about a fact's source, unless a finding says it already."""
        check = self.check_of(change)
        if not check or any(finding.message == check.remark for finding in change.findings):
            return ""
        return check.remark

    @cached_property
    def doubted(self) -> list[DoubtedEntry]:
        documents = {pair.new.name: pair.new for pair in self.review.pairs if pair.new}
        found = []
        for finding in self.review.doubts:
            document = documents.get(finding.path)
            if document and (entry := document.entry_at(finding.line)):
                found.append(DoubtedEntry(finding, entry.text, self._check(document, entry)))
            else:
                found.append(DoubtedEntry(finding, finding.excerpt, None))
        return found

    @cached_property
    def growth(self) -> tokens.Count:
        """How many more tokens the files that agents load whole have than at the base."""
        total, exact = sum(map(tokens_loaded, self.review.changes)), True
        for pair in self.review.pairs:
            if pair.old is not pair.new:
                old, new = tokens.count_each(list(map(self._loaded_text, (pair.old, pair.new))))
                total, exact = total + new.tokens - old.tokens, new.exact
        return tokens.Count(total, exact)

    def _list_for(self, change: Change) -> list[Change]:
        if not change.is_outstanding:
            return self.settled
        if change.status == "violation":
            return self.violations
        if change.findings or change.loads or change.is_only_in_head or self.problem_of(change):
            return self.flagged
        if change.kind in DATES_ONLY:
            return self.redated
        if is_binding(change) or is_sensitive(change.text) or change.weakens:
            return self.flagged
        return self.ordinary

    def _check(self, document: Document | None, side: Entry | str | None) -> SourceCheck | None:
        if document and isinstance(side, Entry) and side.section is Section.FACTS:
            return check_source(self._drift, document, side)
        return None

    def _loaded_text(self, document: Document | None) -> str:
        view = self.review.view
        if not document or view.is_store(document.name) or view.is_notes(document.name):
            return ""
        if is_on_demand(document.name, document.text):
            return ""
        return document.text


def is_binding(change: Change) -> bool:
    return change.kind == "policy" or change.is_binding


def is_instruction(change: Change) -> bool:
    return change.extent == "entry" and change.section is None


def _reading_order(change: Change) -> tuple[bool, str, int]:
    """Instructions read best as they stand in their file. Facts keep their order of risk."""
    if is_instruction(change):
        return (False, change.path, change.line)
    return (True, "", 0)
