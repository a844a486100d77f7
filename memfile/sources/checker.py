"""From a fact to the two versions of each file that it cites, and so to a verdict."""

import posixpath
import re
from collections.abc import Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from memfile.document import Document, Entry, parse
from memfile.document.sources import Place
from memfile.project import Project
from memfile.sources import pins
from memfile.sources.baselines import Baselines, Confirmed, Lacking
from memfile.sources.citations import Citation, Resolver, rewrite
from memfile.sources.evidence import Evidence, State, gravest
from memfile.sources.files import Files
from memfile.sources.terms import Terms
from memfile.sources.values import states_a_value

if TYPE_CHECKING:
    from memfile.sources.compare import Comparer

MISMATCH = "source-mismatch"
_UNCHECKED = Evidence(State.UNCHECKED)


class Whereabouts(NamedTuple):
    """The verdict on one citation, and the file and lines that have its evidence now."""

    evidence: Evidence
    path: str
    lines: tuple[int, int] | None


class Drift:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.files = Files(project)
        self._baselines = Baselines(self.files)
        self._resolve = cache(self._resolve_anew)
        self._verdicts: dict[tuple[str, str], Evidence] = {}

    def check(self, document: Document, fact: Entry) -> Evidence:
        """Compare the evidence at confirmation with the evidence in the project's tree."""
        key = document.name, fact.raw
        if key not in self._verdicts:
            self._verdicts[key] = self._check(document, fact)
        return self._verdicts[key]

    def citations(self, document: Document, fact: Entry) -> list[Citation]:
        """The files that a fact cites, present or not."""
        return self._resolve(document.name, fact.get("source"), bool(fact.get("pin")))

    def cited(self, document: Document, fact: Entry) -> list[tuple[int, str]]:
        """The evidence as it is now, as numbered lines."""
        lines = []
        for citation in self.citations(document, fact):
            evidence, path, numbers = self._find(document, fact, citation)
            data = None if citation.excuse else self.files.read(path)
            if data is None or self.files.is_private(path):
                continue
            if evidence.state is not State.MISSING:
                place = citation.place._replace(lines=numbers)
                lines += self._comparer.cited(fact.text, place, path, data)
        return lines

    def after_edit(
        self, document: Document, fact: Entry, path: str, old: bytes, new: bytes
    ) -> Evidence | None:
        """What one edit of the file `path` did to a fact's evidence; None if it did nothing."""
        verdicts = []
        for citation in self.citations(document, fact):
            if citation.path != path or citation.excuse or old == new:
                continue
            place, baseline = citation.place, self._baseline(document, fact, citation)
            if isinstance(baseline, Confirmed):
                if self._compare(fact, place, baseline, path, new)[0].state is State.UNCHANGED:
                    continue
                earlier, place = self._compare(fact, place, baseline, path, old)
                if earlier.state is State.MISSING:
                    continue
            verdict = self._comparer.compare(fact.text, place, path, old, new)[0]
            verdicts.append(self._fit_to_show(verdict, place, path))
        verdict = gravest(verdicts)
        return verdict if verdict.state in (State.TOUCHED, State.CHANGED, State.MISSING) else None

    def doubt(self, document: Document, fact: Entry) -> str | None:
        """A remark, if the fact states a value that its cited lines lack. It may be derived."""
        for _, place, path, data, _ in self.citations(document, fact):
            if data is not None and place.is_narrow:
                verdict = self._comparer.doubt(fact.text, place, path, data)
                return verdict.message if verdict else None
        return None

    def bears_out(self, document: Document, claim: str, source: str, lost: Sequence[str]) -> bool:
        """Whether the lines that `source` cites hold these values of the claim."""
        fact = parse(f"## FACTS\n- {claim} · source: {source}", document.name).facts[0]
        code = ""
        for _, place, path, data, _ in self.citations(document, fact):
            found = self._comparer.locate(claim, place, path, data or b"")
            code += f"{found.code}\n" if found else ""
        return all(value.is_in(code) for value in Terms(claim).values if value.text in lost)

    def pin(self, document: Document, source: str, keep: bool = True) -> str:
        """The pin for a fact confirmed now, or "". With `keep`, git is asked to keep the blob."""
        found = self._resolve(document.name, source, False)
        paths = list(dict.fromkeys(c.path for c in found if c.data is not None))
        if keep:
            for path in paths:
                self._baselines.pins.keep(path)
        return pins.join([self._baselines.pins.of(path) for path in paths])

    def same_evidence(self, document: Document, old: Entry, new: Entry) -> bool:
        """Whether two versions of a fact, whose source or pin differ, rest on the same evidence."""
        before, after = self.citations(document, old), self.citations(document, new)
        if not before or len(before) != len(after):
            return False
        pairs = list(zip(before, after, strict=True))
        if _remarks(old, before) != _remarks(new, after):
            return False
        return all(self._is_same(document, old, new, was, now) for was, now in pairs)

    def followed(self, document: Document, fact: Entry, keep: bool = True) -> dict[str, str]:
        """The source and pin for a fact whose evidence has moved.

        The pin moves on only if the evidence is unchanged; else it goes on naming the
        confirmed version, so that following a move never clears a doubt.
        """
        source, cited = self.check(document, fact).source, self.citations(document, fact)
        found = [self._find(document, fact, citation) for citation in cited]
        if _is_intact(found):
            return {"source": source, "pin": self.pin(document, source, keep)}
        ids = {
            now.path: self._baseline(document, fact, citation).pin
            for citation, now in zip(cited, found, strict=True)
        }
        return {"source": source, "pin": pins.join(list(ids.values())) or fact.get("pin")}

    @cached_property
    def _comparer(self) -> "Comparer":
        from memfile.sources.compare import Comparer

        return Comparer()

    def _resolve_anew(self, document: str, source: str, pinned: bool) -> list[Citation]:
        return Resolver(self.files, document).resolve(source, pinned)

    def _check(self, document: Document, fact: Entry) -> Evidence:
        cited, written = self.citations(document, fact), fact.get("source")
        if not cited:
            return _UNCHECKED
        found = [self._find(document, fact, citation) for citation in cited]
        verdicts, to_fix, to_confirm = [], [], []
        for citation, (verdict, path, lines) in zip(cited, found, strict=True):
            place = citation.place._replace(path=citation.spelling_of(path, document.name))
            to_fix.append((citation, place))
            to_confirm.append((citation, place._replace(lines=lines)))
            if citation.data is None and path != citation.path and path == self._path_now(citation):
                message = f"{citation.place.path} was renamed to {place.path}."
                verdict = verdict._replace(state=State.MISSING, message=message)
            if verdict.state not in (State.CHANGED, State.MISSING) and not citation.excuse:
                verdict = self._mismatch(fact, place._replace(lines=lines), path) or verdict
            verdicts.append(self._fit_to_show(verdict, citation.place, path))
        source_to_confirm = rewrite(written, to_confirm)
        source = source_to_confirm if _is_intact(found) else rewrite(written, to_fix)
        return gravest(verdicts)._replace(
            source="" if source == written else source,
            source_to_confirm="" if source_to_confirm == written else source_to_confirm,
        )

    def _mismatch(self, fact: Entry, place: Place, path: str) -> Evidence | None:
        settings = self.project.settings
        is_excused = MISMATCH in settings.exceptions.get(fact.id, ())
        if is_excused or settings.severity.get(MISMATCH) == "off" or not states_a_value(fact.text):
            return None
        return self._comparer.mismatch(fact.text, place, path, self.files.read(path) or b"")

    def _fit_to_show(self, verdict: Evidence, place: Place, path: str) -> Evidence:
        if verdict.diff and self.files.is_private(path):
            from memfile.sources.messages import without_content

            return without_content(verdict, place)
        return verdict

    def _find(self, document: Document, fact: Entry, citation: Citation) -> Whereabouts:
        place, path = citation.place, self._path_now(citation)
        if citation.excuse:
            unknown = Evidence(State.UNKNOWN, f"{place.path} {citation.excuse}.")
            return Whereabouts(unknown, path, place.lines)
        data, baseline = self.files.read(path), self._baseline(document, fact, citation)
        if data is None:
            verdict = Evidence(State.MISSING, self._absence(citation))
        elif isinstance(baseline, Lacking):
            verdict = self._inspect(fact, place, path, data, baseline.reason)
        else:
            verdict, place = self._compare(fact, place, baseline, path, data)
        here = Whereabouts(verdict, path, place.lines)
        if verdict.state in (State.CHANGED, State.MISSING) and isinstance(baseline, Confirmed):
            return self._in_another_file(document, fact, citation, baseline) or here
        return here

    def _compare(
        self, fact: Entry, place: Place, baseline: Confirmed, path: str, data: bytes
    ) -> tuple[Evidence, Place]:
        is_exact = bool(fact.get("pin")) and not baseline.stands_in
        if is_exact and baseline.data is data and _is_plainly_in(place, data):
            return Evidence(State.UNCHANGED), place
        if baseline.stands_in:
            return self._comparer.compare_with_later(fact.text, place, path, baseline.data, data)
        if baseline.data is data and _is_plainly_in(place, data):
            verdict = Evidence(State.UNCHANGED)
        else:
            verdict, place = self._comparer.compare(fact.text, place, path, baseline.data, data)
        return verdict, place

    def _inspect(self, fact: Entry, place: Place, path: str, data: bytes, reason: str) -> Evidence:
        is_pinned = bool(fact.get("pin"))
        verdict = self._comparer.inspect(fact.text, place, path, data, reason, by_values=is_pinned)
        has_past = is_pinned or (self.project.repo and self.project.repo.shallow)
        if verdict.state is State.MISSING and place.lines and has_past:  # they may have moved up
            return verdict._replace(state=State.CHANGED)
        return verdict

    def _in_another_file(
        self, document: Document, fact: Entry, citation: Citation, baseline: Confirmed
    ) -> Whereabouts | None:
        """A fact that names the cited file is about that file, and does not move."""
        from memfile.sources import moves

        evidence = self._comparer.locate(fact.text, citation.place, citation.path, baseline.data)
        if not evidence or posixpath.basename(citation.path) in fact.text:
            return None
        commit = self._baselines.commit_of(document.name, fact)
        finder = moves.Finder(self.files, self._comparer, commit)
        for path in finder.destinations(evidence, citation.path, self._path_now(citation)):
            place = citation.place._replace(path=citation.spelling_of(path, document.name))
            verdict, place = self._compare(
                fact, place, baseline, path, self.files.read(path) or b""
            )
            if verdict.state is not State.MISSING:
                return Whereabouts(verdict, path, place.lines)
        return None

    def _path_now(self, citation: Citation) -> str:
        if citation.data is not None or citation.excuse:
            return citation.path
        return self.files.successor(citation.path) or citation.path

    def _absence(self, citation: Citation) -> str:
        path = citation.place.path
        if citation.path in self.files.once_tracked:
            return f"{path} was deleted."
        alike = self.files.endings[path]
        return f"{path} does not exist" + (f", but {alike[0]} does." if len(alike) == 1 else ".")

    def _baseline(self, document: Document, fact: Entry, citation: Citation) -> Confirmed | Lacking:
        cited = list(dict.fromkeys(c.path for c in self.citations(document, fact)))
        path_now = self._path_now(citation)
        return self._baselines.of(document.name, fact, cited, citation.path, path_now)

    def _is_same(
        self, document: Document, old: Entry, new: Entry, was: Citation, now: Citation
    ) -> bool:
        path = self._path_now(now)
        if was.path != now.path and self._find(document, old, was).path != path:
            return False
        first, second = self._baseline(document, old, was), self._baseline(document, new, now)
        if first.pin and first.pin[: pins.LENGTH] == second.pin[: pins.LENGTH]:
            return was.place[1:] == now.place[1:]
        after = second.data if isinstance(second, Confirmed) else None
        if after is None and not new.get("pin"):
            after = now.data
        if isinstance(first, Lacking) or after is None:
            return False
        verdict, place = self._compare(old, was.place, first, path, after)
        return verdict.state is State.UNCHANGED and place[1:] == now.place[1:]


def _is_intact(found: list[Whereabouts]) -> bool:
    return all(one.evidence.state is State.UNCHANGED for one in found)


def _remarks(fact: Entry, cited: list[Citation]) -> list[str]:
    """The words of a source apart from its files."""
    source = fact.get("source")
    for citation in cited:
        remark = re.search(r" \((?!lines? ?\d|L\d).*", citation.written)
        source = source.replace(citation.written, remark[0] if remark else "", 1)
    return re.findall(r"[^\W_]+", source)


def _is_plainly_in(place: Place, data: bytes) -> bool:
    """A quick look, which spares a file that has not changed from being parsed."""
    if place.lines:
        return min(place.lines) > 0 and max(place.lines) <= data.count(b"\n", 0, -1) + 1
    words = re.findall(r"\w+", place.symbol or "")
    return all(word.encode().lower() in data.lower() for word in words)
