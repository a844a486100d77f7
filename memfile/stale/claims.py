"""Claims about the repository as it is, and the passages of a file that make them."""

import difflib
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from memfile.document import Document, Entry, Kind, Section, Spot
from memfile.project.due_dates import IMPORTED
from memfile.stale.snapshots import Snapshot

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = (
    r"(?:20\d\d[-/.]\d\d?[-/.]\d\d?|20\d\d-\d\d\b|\d\d?[/.]\d\d?[/.]20\d\d|20\d\d ?[年년]"
    rf"|\b{_MONTH} (?:\d\d?,? )?20\d\d)"
)
_LOG_FILE = (
    r"(?i)(?:^|[/_.-])"
    r"(?:change-?log|release.notes|history|journal|archived?|\d{4}[_-]\d\d[_-]\d\d)[/_.-]"
)
_LOG_HEADING = (
    r"(?i)change ?log|release notes|what'?s new"
    r"|\b(?:work|session|decision|progress|project|update) log\b"
    r"|^\W*history\W*$|\b(?:version|change|project|revision|update|release|session) history"
    r"|\b(?:recent|latest|past|breaking) (?:\w+ )?(?:changes|updates|work|fixes|improvements)"
    r"|^\W*(?:recently )?(?:completed|done|removed)\b|(?:^\W*|release )v?\d+\.\d+\.\d+\W*$"
    r"|\b(?:migration|upgrade|refactor\w*|rewrite|clean-?up)\W+(?:completed?|done|finished)\W*$"
    r"|[变変]更[记履日点]|更新(?:日志|履歴|记录)|最近の|최근 변경|변경 이력"
    r"|änderungen|historique|historial|histórico|история изменений"
    rf"|{DATE}"
)
_RECORD = (
    r"(?i)^[\W\d]{0,8}?"
    rf"(?:{DATE}|\[(?:x|done|completed|完了|完成)\]|(?:on|in) {DATE}"
    r"|(?:added|updated|fixed|migrated|refactored|implemented|upgraded|bumped|switched|extracted"
    r"|enhanced|improved|resolved|consolidated|simplified|integrated"
    r"|introduced|released|created|changed) (?!(?:by|on|at|in|when|with|via|files?)\b))"
)
_ARCHIVE = r"(?i)(?:^|/)[._]?archived?s?/"
_LINK_DEFINITION = r"\s*\[[^\]]+\]: "
_CODE_SPAN = re.compile(r"(?<!`)(`++)([^`]++)\1")
_LINE = re.compile(r"[^\r\n]+")
NEAR = 200  # characters


class StaleReason(NamedTuple):
    """How a claim that was true has stopped being so."""

    subject: str  # the same for all the claims that one cause made false
    message: str  # a sentence without its full stop
    evidence: str  # the file or folder that made the claim true
    is_in: Callable[[Snapshot], bool]  # whether a snapshot has that evidence
    is_weak: bool = False  # the line may mean something else, or the difference is slight
    traces: tuple[str, ...] = ()  # while the code has one of these words, the thing may live on
    replacement: str = ""  # the right value
    guess: str = ""  # the name that has probably taken its place


class Claim(ABC):
    """What a text says, in a form that can be tested at any commit."""

    rule = "dead-reference"  # or "stale-value"
    is_plain = False  # it is surely meant, so a lack of history to judge it by is worth naming
    search_words: tuple[str, ...] = ()  # what it will search the code for
    keyword: str = ""  # what any wording of it has, if that is less than the whole mention

    @property
    def is_value(self) -> bool:
        return self.rule == "stale-value"

    @abstractmethod
    def holds(self, now: Snapshot) -> bool:
        """Whether it is safe without a look at history."""

    @abstractmethod
    def why_stale(self, then: Snapshot, now: Snapshot) -> StaleReason | None:
        """For a claim that does not hold now. None unless it was true then."""

    def why_wrong(self, now: Snapshot) -> StaleReason | None:
        """For a claim that does not hold now. None unless it is a fault whenever it was written."""
        return None

    def is_placed(self, evidence: str, text: str) -> bool:
        """Whether a file's text shows that it means the thing in `evidence`, and no namesake."""
        return True

    def may_live_on(self, reason: StaleReason, now: Snapshot) -> bool:
        """Whether the thing that is gone has left a trace, or has a namesake."""
        return any(line.is_product for line in now.lines_with(*reason.traces))


def closest(word: str, others: Iterable[str], cutoff: float = 0.85) -> str:
    """The one that is spelled most like the word; empty if none is alike."""
    return "".join(difflib.get_close_matches(word, sorted(others), 1, cutoff))


class Mention(NamedTuple):
    """A claim, and where in its passage it is made."""

    start: int
    end: int
    claim: Claim


class Passage:
    """`text` is the file's own text from the start of the line `line`, with all else blanked."""

    def __init__(
        self, document: Document, entry: Entry, line: int, text: str, is_code: bool
    ) -> None:
        self.document = document
        self.folder = document.name.rpartition("/")[0]
        self.entry = entry
        self.line = line
        self.text = text
        self.is_code = is_code
        self.code = list(_code_in(text, is_code))

    @property
    def language(self) -> str:
        """What a block of code says that it is written in."""
        fence = re.match(r"\s*+(?:`{3,}|~{3,}) *(\w*)", self.text)
        return fence[1].lower() if fence else ""

    def spot(self, start: int, end: int) -> Spot:
        """Where `text[start:end]` is in the file."""
        column = start - self.text.rfind("\n", 0, start)
        return Spot(self.line + self.text.count("\n", 0, start), column, column + end - start)

    @cached_property
    def _in_code(self) -> bytearray:
        flags = bytearray(len(self.text))
        for start, code in self.code:
            flags[start : start + len(code)] = b"\1" * len(code)
        return flags

    def is_in_code(self, position: int) -> bool:
        return bool(self.code and self._in_code[position])

    def before(self, position: int) -> str:
        """What comes shortly before a position: in code, on the same line."""
        text = self.text[max(position - NEAR, 0) : position]
        return text.rpartition("\n")[2] if self.is_code else text

    def after(self, position: int) -> str:
        text = self.text[position : position + NEAR]
        return text.partition("\n")[0] if self.is_code else text


def _code_in(text: str, is_code: bool) -> Iterator[tuple[int, str]]:
    """Each code span, or each line of a block of code, with where it starts."""
    spans = [(0, len(text))]
    if not is_code:
        spans = [span.span(2) for span in _CODE_SPAN.finditer(text)]
    for span in spans:
        for line in _LINE.finditer(text, *span):
            yield line.start(), line[0]


def passages(document: Document, entries: Sequence[Entry]) -> Iterator[Passage]:
    """The text of these entries, without their fields, leaving out records of the past."""
    past: set[Entry] = set()
    if document.kind is Kind.FREE_FORM:
        name = document.name
        if re.search(_LOG_FILE, name.rpartition("/")[2]) or re.search(_ARCHIVE, name):
            return
        past = _records_of_the_past(document)
    for entry in entries:
        is_comment = entry.kind == "html" and entry.text.lstrip().startswith("<!--")
        is_markup = entry.kind == "markup" and not re.match(_LINK_DEFINITION, entry.text)
        is_markup |= entry.line == 1 and entry.title.endswith(".md")  # a title like "# CLAUDE.md"
        if entry.section is Section.NOTES or is_markup or is_comment or entry in past:
            continue
        text = _before_fields(document, entry)
        yield Passage(document, entry, entry.line, text, entry.kind == "fence")


def source_passage(document: Document, entry: Entry, cited: Sequence[str]) -> Passage | None:
    """What a fact's source names besides the files that it cites: a command, say."""
    source = entry.get("source")
    if not source or source.lower().startswith(IMPORTED):
        return None
    spot = entry.spot_of("source")
    text = document.line(spot.line)[spot.column - 1 : spot.end - 1]
    for written in cited:
        text = text.replace(written, " " * len(written))
    if not text.strip():
        return None
    return Passage(document, entry, spot.line, " " * (spot.column - 1) + text, True)


def _before_fields(document: Document, entry: Entry) -> str:
    lines = document.lines_of(entry)
    if not entry.fields:
        return "\n".join(lines)
    first = entry.spot(min(field.start for field in entry.fields.values()))
    *whole, last = lines[: first.line - entry.line + 1]
    return "\n".join([*whole, last[: first.column - 1]])


def _records_of_the_past(document: Document) -> set[Entry]:
    """The entries of a changelog, and the dated items with all that is nested under them."""
    found = set()
    record = None
    for entry in document.entries:
        if record and entry.depth <= record.depth - (entry.kind != "item"):
            record = None
        if record is None and re.match(_RECORD, entry.text):
            found.add(entry)
            record = entry if entry.kind == "item" else None
        if record or any(map(_is_log_heading, (*entry.heading, entry.title))):
            found.add(entry)
    return found


@lru_cache(maxsize=256)
def _is_log_heading(heading: str) -> bool:
    return bool(re.search(_LOG_HEADING, heading))
