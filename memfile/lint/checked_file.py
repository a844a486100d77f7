"""What rules look at. Anything slow is worked out when a rule first asks for it."""

import posixpath
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from memfile import tokens
from memfile.detect import Hit
from memfile.detect.overlap import similarity
from memfile.detect.safety import personal_data, secrets
from memfile.document import Document, Entry, Kind, Section, Spot
from memfile.document.outline import Layout, without_topic
from memfile.lint.finding import Skipped
from memfile.project import Project
from memfile.system.clock import today

if TYPE_CHECKING:
    from memfile.detect.overlap.documented import Docs
    from memfile.drift import Drift

_DOCS_BYTES = 2 * 2**20


class LintRun:
    """What all the files of one run share."""

    def __init__(self, project: Project, dry_run: bool = False) -> None:
        self.project = project
        self.dry_run = dry_run  # fixes must leave no trace, in git either
        self.today = today()
        self.skipped: dict[Skipped, None] = {}
        self.touched: set[tuple[str, int]] = set()  # facts whose evidence was, by file and line

    def skip(self, rule: str, reason: str) -> None:
        self.skipped[Skipped(rule, reason)] = None

    @cached_property
    def drift(self) -> "Drift":
        from memfile.drift import Drift

        return Drift(self.project)

    @cached_property
    def docs(self) -> "Docs[str] | None":
        """The project's README and docs."""
        pages, size = [], 0
        for name in sorted(filter(self._is_doc, self._listing()), key=len):
            data = self.project.tree.read(name) or b""
            size += len(data)
            if size > _DOCS_BYTES:
                self.skip("already-documented", "only the first 2 MiB of the docs were searched")
                break
            pages.append((name, data.decode(errors="replace")))
        if not pages:
            return None
        from memfile.detect.overlap.documented import Docs

        return Docs(pages)

    def _listing(self) -> list[str]:
        root = self.project.root
        if self.project.repo:
            return self.project.tree.paths
        # Outside git the root may be a home folder, which is too much to walk.
        found = (*root.glob("*"), *root.glob("docs/**/*"), *root.glob("doc/**/*"))
        return sorted(path.relative_to(root).as_posix() for path in found)

    def _is_doc(self, name: str) -> bool:
        folded = name.lower()
        if "/" not in folded:
            return folded.partition(".")[0] in ("readme", "contributing")
        return (
            folded.startswith(("docs/", "doc/"))
            and folded.endswith((".md", ".mdx", ".rst", ".txt"))
            and not posixpath.basename(folded).startswith(("change", "history", "release"))
            and not (self.project.is_loaded(name) or self.project.is_store(name))
        )


class Related(NamedTuple):
    """An entry that another repeats or contradicts. `relation` is None for an exact repeat."""

    path: str
    entry: Entry
    relation: similarity.Relation | None


class Baseline(NamedTuple):
    """What a file is compared with: its earlier versions, and who changed it when."""

    documents: Sequence[Document] = ()
    commit: str = "HEAD"
    agent: str | None = None
    changed_on: Callable[[Entry], date | None] = lambda entry: None


class CheckedFile:
    """One file under examination.

    With a `focus`, rules about single entries look at those alone. `neighbours` are entries
    of other files that it must not repeat or contradict.
    """

    def __init__(
        self,
        run: LintRun,
        document: Document,
        baseline: Baseline | None = None,
        *,
        focus: Sequence[Entry] | None = None,
        neighbours: Sequence[tuple[str, Entry]] = (),
        count: tokens.Count | None = None,
    ) -> None:
        self.run = run
        self.project = run.project
        self.settings = run.project.settings
        self.today = run.today
        self.document = document
        self.baseline = baseline or Baseline()
        self.focus = focus
        self.neighbours = neighbours
        self._count = count
        self.is_store = self.project.is_store(document.name)
        self.is_free_form = document.kind is Kind.FREE_FORM and not self.is_store
        watched = document.statements if focus is None else focus
        self.entries = [e for e in watched if self.is_free_form or not e.is_placeholder]
        self.facts = self.entries_in(Section.FACTS)
        # What an agent takes as true: the facts, or anything in an ordinary file.
        self.statements = self.entries if self.is_free_form else self.facts

    def entries_in(self, *sections: Section) -> list[Entry]:
        return [entry for entry in self.entries if entry.section in sections]

    @property
    def count(self) -> tokens.Count:
        self._count = self._count or tokens.count(self.document.text)
        return self._count

    @property
    def overrun(self) -> int:
        """How many tokens the file is over its budget; negative if it is under."""
        return self.count.tokens - self.document.budget if self.document.budget else 0

    def scan(self, find: Callable[[str], Iterator[Hit]]) -> dict[Spot, str]:
        """What a detector finds anywhere in the file, also across an entry's line breaks."""
        document, found = self.document, {}
        for hit in find(document.text):
            found[document.spot(hit.start, hit.end)] = hit.what
        for entry in document.statements:
            if entry.end > entry.line:
                for hit in find(entry.raw):
                    found.setdefault(entry.spot(hit.start, hit.end), hit.what)
        return found

    @cached_property
    def secrets(self) -> dict[Spot, str]:
        return self.scan(secrets.find)

    def excerpt(self, number: int) -> str:
        """A line with its secrets and private numbers starred out, column for column."""
        line = self.document.line(number)
        spans = [(s.column - 1, s.end - 1) for s in self._secrets_by_line.get(number, ())]
        numbers = (
            h for h in personal_data.find(line) if any(map(str.isdigit, line[h.start : h.end]))
        )
        spans += [(hit.start, hit.end) for hit in (*secrets.find(line), *numbers)]
        for start, end in spans:
            line = line[:start] + "*" * len(line[start:end]) + line[end:]
        return secrets.mask(line)

    @cached_property
    def _secrets_by_line(self) -> dict[int, list[Spot]]:
        by_line: dict[int, list[Spot]] = {}
        for spot in self.secrets:
            by_line.setdefault(spot.line, []).append(spot)
        return by_line

    @cached_property
    def related(self) -> dict[Entry, list[Related]]:
        """For each watched entry, the entries before it that it repeats or contradicts."""
        name, watched = self.document.name, set(self.entries)
        own = [entry for entry in self.document.statements if self._is_comparable(entry)]
        own.sort(key=lambda entry: (entry in watched, entry.section is not Section.RULES))
        index, by_id, found = similarity.Index(), dict[object, Related](), {}
        filed: list[tuple[str, Entry]] = []
        for path, entry in (*self.neighbours, *((name, entry) for entry in own)):
            key = entry.id, self.layout.reach(entry) if self._is_laid_out(path) else None
            if key in by_id:
                found[entry] = [by_id[key]]
                continue
            for text in dict.fromkeys([entry.text, without_topic(entry.text)]):
                matches = index.matches(text) if entry in watched else ()
                others = (Related(*filed[at], relation) for at, relation in matches)
                if bearing := [other for other in others if self._bears_on(entry, other)]:
                    found[entry] = list(dict.fromkeys([*found.get(entry, ()), *bearing]))
                index.add(text)
                filed.append((path, entry))
            by_id[key] = Related(path, entry, None)
        return {entry: others for entry, others in found.items() if entry in watched}

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.document)

    def _is_laid_out(self, path: str) -> bool:
        return self.is_free_form and path == self.document.name

    def _bears_on(self, entry: Entry, other: Related) -> bool:
        # `Staging — X` and `Production — X` are about two things; a bare `X` may be about either.
        topics = {e.text.removesuffix(without_topic(e.text)) for e in (entry, other.entry)}
        if other.entry is entry or (len(topics) == 2 and all(topics)):
            return False
        return not self._is_laid_out(other.path) or self.layout.share_a_subject(entry, other.entry)

    def _is_comparable(self, entry: Entry) -> bool:
        if self.is_free_form:
            return self.layout.is_comparable(entry)
        return entry.section is not Section.NOTES and bool(entry.text) and not entry.is_placeholder
