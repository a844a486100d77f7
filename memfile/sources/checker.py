"""From a fact to the two versions of each file that it cites, and so to a verdict."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from memfile.document import Document, Entry
from memfile.document.sources import Place
from memfile.git.process import GitError
from memfile.project import Project
from memfile.sources.baselines import PIN_LENGTH, Baseline, Baselines, join_pins
from memfile.sources.citations import Citation, resolve, rewrite
from memfile.sources.evidence import Evidence, State, gravest
from memfile.sources.files import Files

if TYPE_CHECKING:
    from memfile.sources.compare import Comparer

MISMATCH = "source-mismatch"

_AGAINST = (State.CHANGED, State.MISSING)


class CitationState(NamedTuple):
    """The verdict on one citation, and the file and lines that have its evidence now."""

    citation: Citation
    baseline: Baseline
    evidence: Evidence
    path: str
    place: Place


class Drift:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.files = Files(project)
        self._baselines = Baselines(self.files)
        self._resolve = cache(resolve)
        self._states = cache(self._find_each)
        self._verdict = cache(self._judge)

    def check(self, document: Document, fact: Entry) -> Evidence:
        """Compare the evidence with what it was at confirmation, and with what the fact says."""
        return self._verdict(document.name, fact)

    def citations(self, document: Document, fact: Entry) -> list[Citation]:
        """The files that a fact cites, present or not."""
        return self._citations(document.name, fact)

    def cited(self, document: Document, fact: Entry) -> list[tuple[int, str]]:
        """The evidence as it is now, as numbered lines that are fit to show."""
        lines = []
        for _, _, evidence, path, place in self._readable(document.name, fact):
            if evidence.state is not State.MISSING and not self.files.is_private(path):
                lines += self._comparer.cited(fact.text, place, path, self.files.content(path))
        return lines

    def doubt(self, document: Document, fact: Entry) -> str | None:
        """A remark, if the fact states a value that its cited lines lack. It may be derived."""
        for _, _, _, path, place in self._readable(document.name, fact):
            if place.is_narrow:
                verdict = self._comparer.doubt(fact.text, place, path, self.files.content(path))
                return verdict.message if verdict else None
        return None

    def holds(self, document: Document, source: str, claim: str, value: str) -> bool:
        """Whether the lines that `source` cites hold this value of the claim."""
        for _, place, path, data, _ in self._resolve(self.files, document.name, source):
            if data and self._comparer.holds(claim, place, path, data, value):
                return True
        return False

    def after_edit(
        self, document: Document, fact: Entry, path: str, old: bytes, new: bytes
    ) -> Evidence | None:
        """What one edit of the file `path` did to a fact's evidence; None if it did nothing."""
        verdicts = []
        for citation in self.citations(document, fact):
            if citation.path != path or citation.excuse:
                continue
            place, baseline = citation.place, self._baseline(document.name, fact, citation)
            if baseline.data is not None:
                after, _ = self._compare(fact, place, baseline, path, new)
                before, place = self._compare(fact, place, baseline, path, old)
                if after.state is State.UNCHANGED or before.state is State.MISSING:
                    continue
            verdict, _ = self._comparer.compare(fact.text, place, path, old, new)
            verdicts.append(self._fit_to_show(verdict, place, path))
        verdict = gravest(verdicts)
        return verdict if verdict.state in (State.TOUCHED, *_AGAINST) else None

    def pin(self, document: Document, source: str, keep: bool = True) -> str:
        """The pin for a fact confirmed now, or "". With `keep`, git is asked to keep the blobs."""
        ids = {}
        for citation in self._resolve(self.files, document.name, source):
            if citation.data is not None:
                ids[citation.path] = self._baselines.id_of(citation.path)
                if keep:
                    self._baselines.keep(citation.path)
        return join_pins(list(ids.values()))

    def followed(self, document: Document, fact: Entry, keep: bool = True) -> dict[str, str]:
        """The source and pin for a fact whose evidence has moved.

        The pin moves on only if the evidence is unchanged; else it goes on naming the
        confirmed version, so that following a move never clears a doubt.
        """
        source, states = self.check(document, fact).source, self._states(document.name, fact)
        if _is_intact(states):
            return {"source": source, "pin": self.pin(document, source, keep)}
        ids = {state.path: state.baseline.pin for state in states}
        return {"source": source, "pin": join_pins(list(ids.values())) or fact.get("pin")}

    def same_evidence(self, document: Document, old: Entry, new: Entry) -> bool:
        """Whether two versions of a fact, whose source or pin differ, rest on the same evidence."""
        before, after = self._states(document.name, old), self._states(document.name, new)
        if not before or len(before) != len(after) or _remarks(old, before) != _remarks(new, after):
            return False
        for was, now in zip(before, after, strict=True):
            if not self._is_same(old, was, now, is_pinned=bool(new.get("pin"))):
                return False
        return True

    @cached_property
    def _comparer(self) -> "Comparer":
        from memfile.sources.compare import Comparer

        return Comparer()

    def _citations(self, document: str, fact: Entry) -> list[Citation]:
        return self._resolve(self.files, document, fact.get("source"), bool(fact.get("pin")))

    def _readable(self, document: str, fact: Entry) -> Iterator[CitationState]:
        for state in self._states(document, fact):
            if not state.citation.excuse and self.files.read(state.path) is not None:
                yield state

    def _judge(self, document: str, fact: Entry) -> Evidence:
        states = self._states(document, fact)
        verdicts, to_fix, to_confirm = [], [], []
        for citation, _, verdict, path, place in states:
            to_fix.append((citation, place._replace(lines=citation.place.lines)))
            to_confirm.append((citation, place))
            if path != citation.path and path == self._path_now(citation):
                message = f"{citation.place.path} was renamed to {place.path}."
                verdict = verdict._replace(state=State.MISSING, message=message)
            if verdict.state not in _AGAINST and not citation.excuse:
                verdict = self._mismatch(fact, place, path) or verdict
            verdicts.append(self._fit_to_show(verdict, place, path))
        written = fact.get("source")
        verdict, fixed = gravest(verdicts), rewrite(written, to_fix)
        confirmed = rewrite(written, to_confirm)
        if _is_intact(states):
            fixed = confirmed
        if fixed != written:
            verdict = verdict._replace(source=fixed)
        if confirmed != written:
            verdict = verdict._replace(source_to_confirm=confirmed)
        return verdict

    def _mismatch(self, fact: Entry, place: Place, path: str) -> Evidence | None:
        settings = self.project.settings
        is_excused = MISMATCH in settings.exceptions.get(fact.id, ())
        if is_excused or settings.severity.get(MISMATCH) == "off":
            return None
        return self._comparer.mismatch(fact.text, place, path, self.files.content(path))

    def _fit_to_show(self, verdict: Evidence, place: Place, path: str) -> Evidence:
        if verdict.diff and self.files.is_private(path):
            return verdict.without_content(place)
        return verdict

    def _find_each(self, document: str, fact: Entry) -> list[CitationState]:
        return [self._find(document, fact, one) for one in self._citations(document, fact)]

    def _find(self, document: str, fact: Entry, citation: Citation) -> CitationState:
        place, path = citation.place, self._path_now(citation)
        data, baseline = self.files.read(path), self._baseline(document, fact, citation)
        if citation.excuse:
            verdict = Evidence(State.UNKNOWN, f"{place.path} {citation.excuse}.")
        elif data is None:
            verdict = Evidence(State.MISSING, self._absence(citation))
        elif baseline.data is None:
            verdict = self._inspect(fact, place, path, baseline.reason)
        else:
            verdict, place = self._compare(fact, place, baseline, path, data)
        if verdict.state in _AGAINST:
            for other in self._destinations(document, fact, citation, baseline):
                moved = citation.place._replace(path=citation.spelling_of(other, document))
                there, moved = self._compare(
                    fact, moved, baseline, other, self.files.content(other)
                )
                if there.state is not State.MISSING:
                    return CitationState(citation, baseline, there, other, moved)
        place = place._replace(path=citation.spelling_of(path, document))
        return CitationState(citation, baseline, verdict, path, place)

    def _compare(
        self, fact: Entry, place: Place, baseline: Baseline, path: str, data: bytes
    ) -> tuple[Evidence, Place]:
        old = baseline.data or b""
        if baseline.stands_in:
            return self._comparer.compare_with_later(fact.text, place, path, old, data)
        if old is data and _is_plainly_in(place, data):
            return Evidence(State.UNCHANGED), place
        return self._comparer.compare(fact.text, place, path, old, data)

    def _inspect(self, fact: Entry, place: Place, path: str, reason: str) -> Evidence:
        is_pinned, data = bool(fact.get("pin")), self.files.content(path)
        verdict = self._comparer.inspect(fact.text, place, path, data, reason, by_values=is_pinned)
        has_past = is_pinned or (self.project.repo and self.project.repo.shallow)
        if verdict.state is State.MISSING and place.lines and has_past:  # they may have moved up
            return verdict._replace(state=State.CHANGED)
        return verdict

    def _destinations(
        self, document: str, fact: Entry, citation: Citation, baseline: Baseline
    ) -> Iterator[str]:
        """The files that have gained the definition around the evidence, likeliest first.

        A fact that names the cited file is about that file, and does not move.
        """
        if not baseline.data or posixpath.basename(citation.path) in fact.text:
            return
        comparer, files, path = self._comparer, self.files, self._path_now(citation)
        for dotted, before in comparer.definitions_around(
            fact.text, citation.place, citation.path, baseline.data
        ):
            if comparer.definition(dotted, path, files.read(path)):
                continue
            name = dotted.rpartition(".")[2]
            versions = {other: files.content(other) for other in files.mentioning(name, like=path)}
            for other in comparer.alike(name, before, versions):
                commit = self._baselines.commit_of(document, fact) or "HEAD"
                if not self._both_defined(name, commit, citation.path, other):
                    yield other

    def _both_defined(self, name: str, commit: str, *paths: str) -> bool:
        repo = self.files.repo
        if not repo:
            return False
        try:
            return all(self._comparer.definition(name, p, repo.file(commit, p)) for p in paths)
        except GitError:
            return True

    def _path_now(self, citation: Citation) -> str:
        if citation.data is not None or citation.excuse:
            return citation.path
        return self.files.successor(citation.path) or citation.path

    def _absence(self, citation: Citation) -> str:
        path = citation.place.path
        if citation.path in self.files.once_tracked:
            return f"{path} was deleted."
        alike = self.files.endings[path]
        if len(alike) == 1:
            return f"{path} does not exist, but {alike[0]} does."
        return f"{path} does not exist."

    def _baseline(self, document: str, fact: Entry, citation: Citation) -> Baseline:
        cited = list(dict.fromkeys(one.path for one in self._citations(document, fact)))
        return self._baselines.of(document, fact, cited, citation.path, self._path_now(citation))

    def _is_same(self, old: Entry, was: CitationState, now: CitationState, is_pinned: bool) -> bool:
        path, lines_and_symbol = self._path_now(now.citation), now.citation.place[1:]
        if was.citation.path != now.citation.path and was.path != path:
            return False
        if was.baseline.pin and was.baseline.pin[:PIN_LENGTH] == now.baseline.pin[:PIN_LENGTH]:
            return was.citation.place[1:] == lines_and_symbol
        after = now.baseline.data
        if after is None and not is_pinned:
            after = now.citation.data
        if was.baseline.data is None or after is None:
            return False
        verdict, place = self._compare(old, was.citation.place, was.baseline, path, after)
        return verdict.state is State.UNCHANGED and place[1:] == lines_and_symbol


def _is_intact(states: list[CitationState]) -> bool:
    return all(state.evidence.state is State.UNCHANGED for state in states)


def _remarks(fact: Entry, states: list[CitationState]) -> list[str]:
    """The words of a source apart from its files."""
    source = fact.get("source")
    for state in states:
        written = state.citation.written
        source = source.replace(re.split(r" \((?!lines? ?\d|L\d)", written)[0], "", 1)
    return re.findall(r"[^\W_]+", source)


def _is_plainly_in(place: Place, data: bytes) -> bool:
    """A quick look, which spares a file that has not changed from being parsed."""
    if place.lines:
        return min(place.lines) > 0 and max(place.lines) <= data.count(b"\n", 0, -1) + 1
    words = re.findall(r"\w+", place.symbol or "")
    return all(word.encode().lower() in data.lower() for word in words)
