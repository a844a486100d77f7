"""Every claim that a file makes, with the place where it makes it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from memfile.document import Document, Entry, Spot
from memfile.sources.citations import Citation
from memfile.stale import commands, dependencies, paths, wording
from memfile.stale.claim import Claim, Mention
from memfile.stale.commands import TaskClaim
from memfile.stale.passages import Passage, passages, source_passage
from memfile.stale.paths import PathClaim
from memfile.stale.snapshots import Snapshot

Cited = Mapping[Entry, Sequence[Citation]]


class Statement(NamedTuple):
    passage: Passage
    start: int
    end: int
    claim: Claim

    @property
    def entry(self) -> Entry:
        return self.passage.entry

    @property
    def spot(self) -> Spot:
        return self.passage.spot(self.start, self.end)

    @property
    def key(self) -> str:
        """What tells it from other statements, wherever in the file its entry is."""
        kind = type(self.claim).__name__
        return f"{self.passage.digest} {self.start} {self.end} {kind} {self.claim.variant}"

    @property
    def is_asserted(self) -> bool:
        """Not if the line says that the thing is gone, or gives it as an example or a warning."""
        before, after = self.passage.before(self.start), self.passage.after(self.end)
        if wording.says_gone(before, after):
            return False
        claim = self.claim
        if isinstance(claim, TaskClaim) or (isinstance(claim, PathClaim) and "/" in claim.written):
            return True
        if isinstance(claim, PathClaim) and wording.is_choice(before, after):
            return False
        if wording.is_example(before):
            return False
        return claim.is_value or not wording.is_warned_against(before)


def statements(
    document: Document, entries: Sequence[Entry], cited: Cited, now: Snapshot
) -> Iterator[Statement]:
    for passage in passages(document, entries):
        citations = cited.get(passage.entry, ())
        mentions = _references(passage)
        if not citations:  # otherwise its names and values are judged against its source
            mentions += _names_and_values(passage, mentions, now)
        for mention in mentions:
            yield Statement(passage, *mention)
        if not _may_refer(passage.entry.get("source")):
            continue
        written = [citation.written for citation in citations]
        if source := source_passage(document, passage.entry, written):
            yield from (Statement(source, *mention) for mention in _references(source))


@lru_cache(maxsize=256)
def _may_refer(source: str) -> bool:
    return paths.may_be_in(source) or commands.may_be_in(source)


def _references(passage: Passage) -> list[Mention]:
    return [*paths.mentions(passage), *commands.mentions(passage)]


def _names_and_values(passage: Passage, references: list[Mention], now: Snapshot) -> list[Mention]:
    if passage.code or passage.has_number or references:
        return _specifics()(passage, references, now)
    return list(dependencies.mentions(passage))


@cache
def _specifics() -> Callable[[Passage, list[Mention], Snapshot], list[Mention]]:
    """Plain prose does not load these."""
    from memfile.stale import specifics

    return specifics.mentions
