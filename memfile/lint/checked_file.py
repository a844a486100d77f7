"""What rules look at. Anything slow is worked out when a rule first asks for it."""

import io
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from memfile import tokens
from memfile.detect import Hit
from memfile.detect.safety import secrets
from memfile.display import starred
from memfile.document import Document, Entry, Kind, Section, Spot, parse
from memfile.document.fields import read_budget
from memfile.document.inline import fenced_lines
from memfile.document.outline import Layout
from memfile.errors import ContentError
from memfile.hosts import own_memory, table
from memfile.lint.comparison import Comparison, Related
from memfile.lint.finding import Skipped
from memfile.lint.remarks import Remark, on_each_line
from memfile.project import RECORDS, Project, agent_files, due_dates, line_sources
from memfile.project.line_sources import Records
from memfile.system.clock import today

if TYPE_CHECKING:
    from memfile.detect.similarity import Docs
    from memfile.sources import Drift, Evidence
    from memfile.stale.checker import StaleLines

_DOCS_BYTES = 2 * 2**20
# Folders of docs that say what was, or what was meant to be.
_NOT_CURRENT = frozenset(
    "archive archived archives _archive old legacy deprecated drafts plans proposals rfcs".split()
)
# A record repeats its line, and what the line says is checked where it stands.
_FOR_RECORDS = frozenset(
    "Structure Provenance Drift secret hidden-text edited-in-place agent-edited-rules".split()
)


class LintRun:
    """What all the files of one run share."""

    def __init__(self, project: Project, dry_run: bool = False, everything: bool = False) -> None:
        self.project = project
        self.everything = everything  # whether minor problems are findings too
        self.minor: set[tuple[str, str, Spot]] = set()  # those that are not: rule, file and place
        self.dry_run = dry_run  # fixes must leave no trace, in git either
        self.today = today()
        self.skipped: dict[Skipped, None] = {}
        self.unreadable: list[str] = []  # why, for each file that could not be read at all
        self.due_soon: dict[tuple[str, int], date] = {}  # facts' review dates, by file and line
        self.touched: set[tuple[str, int]] = set()  # facts whose evidence was, by file and line
        # The files that are checked together. They are compared with one another.
        self.names: frozenset[str] = frozenset()
        self.batch: list[CheckedFile] = []  # those being checked now, which share their searches

    def skip(self, rule: str, reason: str) -> None:
        self.skipped[Skipped(rule, reason)] = None

    @cached_property
    def drift(self) -> "Drift":
        from memfile.sources import Drift

        return Drift(self.project)

    @cached_property
    def records(self) -> Records:
        """The sources of instruction lines. `source-changed` tells if they cannot be read."""
        try:
            return Records(self.project)
        except ContentError:
            return Records(self.project, parse("", RECORDS))

    @cached_property
    def stale_lines(self) -> "StaleLines":
        from memfile.stale.checker import StaleLines

        return StaleLines(self.drift.files)

    @cached_property
    def docs(self) -> "Docs | None":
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
        from memfile.detect.similarity import Docs

        return Docs(pages, fenced_lines)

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
            and _NOT_CURRENT.isdisjoint(folded.split("/")[:-1])
            and not (self.project.is_loaded(name) or self.project.is_store(name))
        )


class Baseline(NamedTuple):
    """What a file is compared with: its earlier versions, and who changed it when."""

    documents: Sequence[Document] = ()
    commit: str = "HEAD"
    agent: str | None = None
    changed_on: Callable[[Entry], date | None] = lambda entry: None
    in_review: bool = False  # each change has an author of its own, who may be an agent
    by_agents: frozenset[Entry] = frozenset()  # in review, the entries that agents wrote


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
    ) -> None:
        self.run = run
        self.project = run.project
        self.settings = run.project.settings
        self.today = run.today
        self.document = document
        self.baseline = baseline or Baseline()
        self.focus = focus
        self.neighbours = neighbours
        self.is_store = self.project.is_store(document.name)
        self.is_records = document.name == RECORDS
        self.is_free_form = document.kind is Kind.FREE_FORM and not self.is_store
        self.is_data = agent_files.is_data(self.project, document.name)
        watched = document.statements if focus is None else focus
        if self.is_data:
            watched = []
        self.entries = [e for e in watched if self.is_free_form or not e.is_placeholder]
        self.facts = self.entries_in(Section.FACTS)
        # What an agent takes as true: the facts, or anything in an ordinary file.
        self.statements = self.entries if self.is_free_form else self.facts

    @classmethod
    def alone(
        cls, project: Project, document: Document, focus: Sequence[Entry] | None = None
    ) -> "CheckedFile":
        """A file that is checked in a run of its own."""
        return cls(LintRun(project), document, focus=focus)

    def entries_in(self, *sections: Section) -> list[Entry]:
        return [entry for entry in self.entries if entry.section in sections]

    def is_subject_to(self, rule: str, group: str) -> bool:
        return not self.is_records or not _FOR_RECORDS.isdisjoint((rule, group))

    @cached_property
    def sourced(self) -> dict[Entry, Entry]:
        """Each entry that has a source, with the fact in `sources` that gives it.

        For a fact that is itself, and for a line of an ordinary file it is the line's record.
        """
        found = {fact: fact for fact in self.facts}
        if self.is_free_form and not (self.is_data or self.project.is_outside(self.document.name)):
            for line in line_sources.lines_in(self.document):
                is_watched = self.focus is None or line.entry in self.focus
                if is_watched and (record := self.run.records.of(line)):
                    found[line.entry] = record
        return found

    @property
    def sources(self) -> Document:
        return self.run.records.document if self.is_free_form else self.document

    def evidence(self, entry: Entry) -> "Evidence":
        return self.run.drift.check(self.sources, self.sourced[entry])

    def stands(self, entry: Entry) -> bool:
        """Whether the entry has a source that is not due, and that does not speak against it."""
        if entry not in self.sourced:
            return False
        days_left = due_dates.days_left(self.sourced[entry], self.today)
        return days_left is not None and days_left >= 0 and not self.evidence(entry).is_against

    @cached_property
    def count(self) -> tokens.Count:
        return tokens.count(self.document.text)

    @property
    def budget(self) -> int | None:
        if not self.is_free_form:
            return self.document.budget
        # An agent does not get to raise the budget in the title, or to take it out.
        earlier = self.baseline.documents if self.baseline.agent else ()
        in_titles = filter(None, map(_budget_in_title, [*earlier, self.document]))
        return self.settings.budget_for(self.document.name) or next(in_titles, None)

    @property
    def overrun(self) -> int:
        """How many tokens the file is over its budget; negative if it is under."""
        return self.count.tokens - self.budget if self.budget else 0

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
        return self._starred_lines.get(number, "")

    @cached_property
    def _starred_lines(self) -> dict[int, str]:
        text = io.StringIO(starred(self.document.text), newline="")
        lines = {number: line.rstrip("\r\n") for number, line in enumerate(text, start=1)}
        for number, column, end in self.secrets:  # some show only once an entry's lines are joined
            line = lines[number]
            lines[number] = line[: column - 1].ljust(min(end - 1, len(line)), "*") + line[end - 1 :]
        return lines

    @cached_property
    def related(self) -> dict[Entry, list[Related]]:
        """For each watched entry, the entries before it that it repeats or contradicts."""
        name, watched = self.document.name, set(self.entries)
        own = [entry for entry in self.document.statements if self._is_comparable(entry)]
        own.sort(key=lambda entry: (entry in watched, entry.section is not Section.RULES))
        layout = self.layout if self.is_free_form else None
        comparison, found = Comparison(), {}
        for path, entry in self.neighbours:
            comparison.add(path, entry)
        for entry in own:
            if entry in watched and (others := comparison.related(name, entry, layout)):
                found[entry] = others
            comparison.add(name, entry, layout)
        return found

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.document)

    @cached_property
    def remarks(self) -> list[Remark]:
        """What is history or work in progress."""
        is_whole = self.is_free_form and self.focus is None
        return on_each_line(self.document, self.statements, is_whole)

    @cached_property
    def is_instructions(self) -> bool:
        """Whether this is prose that people look after, unlike the notes that a host keeps."""
        name = self.document.name
        is_hosts_own = own_memory.is_spelled_like(name) or posixpath.basename(name) == "MEMORY.md"
        return self.is_free_form and (self.is_shared_memory or not is_hosts_own)

    @property
    def is_shared_memory(self) -> bool:
        """Whether a subagent or a skill keeps its notes here, among the project's instructions."""
        name = self.document.name
        is_a_skills = name.endswith("/MEMORY.md") and bool(table.task_kind(name))
        return is_a_skills or name.startswith(".claude/agent-memory/")

    def lists_minor(self, entry: Entry | None) -> bool:
        """Whether a minor problem with an entry is a finding, as in what an agent just wrote."""
        if self.run.everything or not self.is_instructions or entry in self.baseline.by_agents:
            return True
        return bool(self.baseline.agent and entry and entry.id not in self._earlier_ids)

    @cached_property
    def _earlier_ids(self) -> set[str]:
        return {entry.id for earlier in self.baseline.documents for entry in earlier.entries}

    def _is_comparable(self, entry: Entry) -> bool:
        if self.is_free_form:
            return self.layout.is_comparable(entry)
        return entry.section is not Section.NOTES and bool(entry.text) and not entry.is_placeholder


def _budget_in_title(document: Document) -> int | None:
    title = next((entry.title for entry in document.entries if entry.level), "")
    stated = re.search(r"(?i)\bbudget: *([^·|;()]+tokens?)\b", title)
    return read_budget(stated[1]) if stated else None
