"""From a fact to the two versions of each file that it cites, and so to a verdict."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from memfile.document import Document, Entry, parse
from memfile.document.sources import Place
from memfile.drift import citations, pins, values
from memfile.drift.citations import Citation
from memfile.drift.evidence import Evidence, State, gravest
from memfile.drift.files import Files
from memfile.drift.references import References
from memfile.project import Project

if TYPE_CHECKING:
    from memfile.drift.compare import Comparer
    from memfile.drift.origins import Origins


class Baseline(NamedTuple):
    """The id of a cited file at confirmation, or else why there is none."""

    id: str = ""
    lacking: str = ""


class Drift:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._files = Files(project)
        self.references = References(self._files)
        self._pins = pins.Pins(self._files)
        self._citations: dict[tuple[str, str, bool], list[Citation]] = {}
        self._verdicts: dict[tuple[str, str], Evidence] = {}

    def check(self, document: Document, fact: Entry) -> Evidence:
        """Compare the evidence at confirmation with the evidence in the project's tree."""
        key = document.name, fact.raw
        if key not in self._verdicts:
            self._verdicts[key] = self._check(document, fact)
        return self._verdicts[key]

    def cited(self, document: Document, fact: Entry) -> list[tuple[int, str]]:
        """The evidence as it is now, as numbered lines."""
        lines = []
        for citation in self.citations(document, fact):
            path = self._path_now(citation)
            if path and (data := self._files.read(path)) is not None:
                old = self._version(self._baseline(document, fact, citation).id, path)
                lines += self._comparer.cited(fact.text, citation.place, path, old, data)
        return lines

    def doubt(self, document: Document, fact: Entry) -> str | None:
        """A remark, if the fact states a value that its cited lines lack. It may be derived."""
        for citation in self.citations(document, fact):
            place = citation.place
            if citation.data is not None and (place.lines or place.symbol):
                verdict = self._comparer.inspect(
                    fact.text, place, citation.path, citation.data, "", True
                )
                return verdict.message if verdict.lost else None
        return None

    def bears_out(self, document: Document, claim: str, source: str, lost: Sequence[str]) -> bool:
        """Whether the lines that `source` cites hold these values of the claim."""
        fact = parse(f"## FACTS\n- {claim} · source: {source}", document.name).statements[0]
        code = "\n".join(line for _, line in self.cited(document, fact))
        return all(v.is_in(code) for v in values.stated(claim, "") if v.text in lost)

    def pin(self, document: Document, source: str, keep: bool = True) -> str:
        """The pin for a fact confirmed now, or "". With `keep`, git is asked to keep the blob."""
        found = self._resolve(document, source)
        paths = list(dict.fromkeys(c.path for c in found if c.data is not None))
        for path in paths if keep else ():
            self._pins.keep(path)
        return pins.join([self._pins.of(path) for path in paths])

    def same_evidence(self, document: Document, old: Entry, new: Entry) -> bool:
        """Whether two versions of a fact, whose source or pin differ, rest on the same evidence."""
        before, after = self.citations(document, old), self.citations(document, new)
        if not before or len(before) != len(after):
            return False
        pairs = list(zip(before, after, strict=True))
        source = _rewrite(old.get("source"), [(was, now.written) for was, now in pairs])
        return source == new.get("source") and all(
            self._is_same(document, old, new, was, now) for was, now in pairs
        )

    def followed(self, document: Document, fact: Entry, keep: bool = True) -> dict[str, str]:
        """The source and pin for a fact whose evidence has moved.

        The pin moves on only if the evidence is unchanged; else it goes on naming the
        confirmed version, so that following a rename never clears a doubt.
        """
        source, found = self.check(document, fact).source, self.citations(document, fact)
        if all(self._judge(document, fact, c)[0].state is State.UNCHANGED for c in found):
            return {"source": source, "pin": self.pin(document, source, keep)}
        ids = {c.path: self._baseline(document, fact, c).id for c in found}
        return {"source": source, "pin": fact.get("pin") or pins.join(list(ids.values()))}

    def citations(self, document: Document, fact: Entry) -> list[Citation]:
        """The files that a fact cites, present or not."""
        return self._resolve(document, fact.get("source"), pinned=bool(fact.get("pin")))

    @cached_property
    def _comparer(self) -> "Comparer":
        from memfile.drift.compare import Comparer

        return Comparer()

    @cached_property
    def _origins(self) -> "Origins":
        from memfile.drift.origins import Origins

        assert self._files.git
        return Origins(self.project, self._files.git)

    def _resolve(self, document: Document, source: str, pinned: bool = False) -> list[Citation]:
        key = document.name, source, pinned
        if key not in self._citations:
            self._citations[key] = citations.resolve(self._files, *key)
        return self._citations[key]

    def _check(self, document: Document, fact: Entry) -> Evidence:
        found = self.citations(document, fact)
        if not found:
            return Evidence(State.UNCHECKED)
        judged = [self._judge(document, fact, citation) for citation in found]
        is_intact = all(verdict.state is State.UNCHANGED for verdict, _ in judged)
        verdicts, edits = [], []
        for citation, (verdict, place) in zip(found, judged, strict=True):
            place = place if is_intact else citation.place
            if citation.data is None and (path := self._path_now(citation)):
                place = place._replace(path=citation.spelling_of(path, document.name))
                message = f"{citation.place.path} was renamed to {place.path}."
                verdict = verdict._replace(state=State.MISSING, message=message)
            verdicts.append(verdict)
            edits.append((citation, citation.rewritten(place)))
        if is_intact and not fact.get("pin") and (doubt := self._unpinned_doubt(document, fact)):
            return Evidence(State.UNKNOWN, doubt)
        source = _rewrite(fact.get("source"), edits)
        return gravest(verdicts)._replace(source="" if source == fact.get("source") else source)

    def _unpinned_doubt(self, document: Document, fact: Entry) -> str | None:
        """After a squash or a rebase, the commit that has the fact may have newer code with it."""
        stated = [v for v in values.stated(fact.text, "") if v.kind == "number"]
        code = "\n".join(line for _, line in self.cited(document, fact)) if stated else ""
        absent = [value for value in stated if not value.is_in(code)]
        if not absent or not re.search(r"\b\d", code):
            return None
        return f'There is no pin, and the evidence has a number, but not "{absent[0].text}".'

    def _judge(self, document: Document, fact: Entry, citation: Citation) -> tuple[Evidence, Place]:
        """The verdict on one file under its present name, and where the evidence is in it."""
        place, path = citation.place, self._path_now(citation)
        if citation.excuse:
            return Evidence(State.UNKNOWN, f"{place.path} {citation.excuse}."), place
        if not path:
            return Evidence(State.MISSING, self._absence(citation)), place
        data = self._files.read(path) or b""
        baseline = self._baseline(document, fact, citation)
        old = self._version(baseline.id, path)
        if old is data and _is_plainly_in(place, data):
            return Evidence(State.UNCHANGED), place
        if old is not None:
            return self._comparer.compare(fact.text, place, path, old, data)
        lacking = baseline.lacking or f"Git no longer has the pinned version of {place.path}."
        is_pinned = bool(fact.get("pin"))
        verdict = self._comparer.inspect(fact.text, place, path, data, lacking, is_pinned)
        has_past = is_pinned or (self.project.repo and self.project.repo.shallow)
        if verdict.state is State.MISSING and place.lines and has_past:  # they may have moved up
            verdict = verdict._replace(state=State.CHANGED)
        return verdict, place

    def _path_now(self, citation: Citation) -> str | None:
        if citation.data is not None:
            return citation.path
        return None if citation.excuse else self._files.successor(citation.path)

    def _absence(self, citation: Citation) -> str:
        path = citation.place.path
        if citation.path in self._files.once_tracked:
            return f"{path} was deleted."
        alike = self._files.endings[path]
        return f"{path} does not exist" + (f", but {alike[0]} does." if len(alike) == 1 else ".")

    def _baseline(self, document: Document, fact: Entry, citation: Citation) -> Baseline:
        name, repo = citation.place.path, self.project.repo
        if written := pins.split(fact.get("pin")):
            paths = list(dict.fromkeys(c.path for c in self.citations(document, fact)))
            if len(paths) == len(written):
                return Baseline(written[paths.index(citation.path)])
            fitting = (pin for pin in written if self._pins.matches(pin, citation.path))
            pin = next(fitting, "") if citation.data is not None else ""
            return Baseline(pin) if pin else Baseline(lacking=f"No pin is known for {name}.")
        if not repo:
            return Baseline(lacking="There is no pin, and this is not a git repository.")
        commit = self._origins.commit_of(document.name, fact)
        if not commit:
            return Baseline(lacking="There is no pin, and the fact is not committed yet.")
        if commit in repo.shallow:
            return Baseline(lacking="There is no pin, and this clone's history is cut short.")
        if found := repo.file_id(commit, citation.path):
            return Baseline(found)
        return Baseline(lacking=f"There is no pin, and {name} was not committed with the fact.")

    def _version(self, pin: str, path: str) -> bytes | None:
        """The content that `pin` names: the very bytes of the present file, if it names that."""
        data = self._files.read(path)
        if pin and data is not None and self._pins.matches(pin, path):
            return data
        return self._pins.blob(pin)

    def _is_same(
        self, document: Document, old: Entry, new: Entry, was: Citation, now: Citation
    ) -> bool:
        if was.path != now.path and self._path_now(was) != self._path_now(now):
            return False
        first, second = self._baseline(document, old, was), self._baseline(document, new, now)
        if first.id and first.id == second.id:
            return was.place[1:] == now.place[1:]
        path = self._path_now(now) or now.path
        before = self._version(first.id, path)
        after = self._version(second.id, path) if second.id or new.get("pin") else now.data
        if before is None or after is None:
            return False
        verdict, place = self._comparer.compare(old.text, was.place, path, before, after)
        return verdict.state is State.UNCHANGED and place[1:] == now.place[1:]


def _is_plainly_in(place: Place, data: bytes) -> bool:
    """A quick look, which spares a file that has not changed from being parsed."""
    if place.lines:
        return 0 < min(place.lines) <= max(place.lines) <= data.count(b"\n", 0, -1) + 1
    words = re.findall(r"\w+", place.symbol or "")
    return all(word.encode().lower() in data.lower() for word in words)


def _rewrite(source: str, edits: list[tuple[Citation, str]]) -> str:
    done = ""
    for citation, text in edits:
        before, _, source = source.partition(citation.written)
        done += before + text
    return done + source
