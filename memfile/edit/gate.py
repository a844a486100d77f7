"""What may stand in the way of a new line: the lint rules, and the entries close to it."""

import shlex
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any, Literal, NamedTuple

from memfile.detect import claims, similarity
from memfile.detect.claims import key_of
from memfile.display import shorten, versioned, visible
from memfile.document import Entry, Revision, Section, fields, sources
from memfile.document.inline import in_backticks
from memfile.edit import locked_write
from memfile.edit.targets import Located, Scope
from memfile.errors import MemfileError
from memfile.lint import change_policy, engine
from memfile.lint.checked_file import Baseline, CheckedFile, LintRun
from memfile.lint.finding import Finding
from memfile.project import Project

Outcome = Literal[
    "added", "refreshed", "replaced", "conflict", "claimed", "refused",
    "confirmed", "proposed", "promoted", "noted", "archived", "restored",
]  # fmt: skip

CLASHES = ("contradiction", "near-duplicate")
_NO_OBSTACLE = ("over-host-limit", "nonstandard-form", "far-review")
# The reason given when several rules object: the one that says most about where it belongs.
_PRECEDENCE = ("secret", "personal-data", "injection", "hidden-text", "rule-as-fact", "transient")
_ABOUT_WORDS = (*_PRECEDENCE, "amended", "file-import")
_LEAD_WORDS = 4


class Candidate(NamedTuple):
    """An entry that stands in the way, or that could make room."""

    id: str
    text: str
    path: str
    line: int


class Nearest(NamedTuple):
    """A fact near one that was added, and the command that lets the new one replace it."""

    id: str
    text: str
    path: str
    line: int
    command: str


class Answer(NamedTuple):
    outcome: Outcome
    id: str | None
    rule: str | None
    message: str
    candidates: Sequence[Candidate] = ()
    path: str | None = None
    details: Sequence[str] = ()
    words: str | None = None  # those that caused a refusal
    nearest: Sequence[Nearest] = ()

    @property
    def ok(self) -> bool:
        return self.outcome not in ("conflict", "refused")

    def as_json(self) -> dict[str, Any]:
        candidates = [candidate._asdict() for candidate in self.candidates]
        nearest = [fact._asdict() for fact in self.nearest]
        return versioned({**self._asdict(), "candidates": candidates, "nearest": nearest})


class Session(NamedTuple):
    """Who is writing, and where. `agent` is the result of `agents.caller()`."""

    project: Project
    agent: str | None
    dry_run: bool = False

    def write(
        self, name: str, edit: Callable[[Revision], Answer], blank: str | None = None
    ) -> Answer:
        """Make the edit, unless it is refused."""

        def checked(revision: Revision) -> Answer:
            answer = edit(revision)
            if objection := self.objection_to(revision):
                raise refuse(objection.rule, f"{objection.message} Ask the user.")
            return answer._replace(details=[*answer.details, *self._limits_passed(revision)])

        try:
            answer = locked_write.rewrite(
                self.project, name, checked, dry_run=self.dry_run, blank=blank
            )
        except Refused as refusal:
            answer = refusal.answer
        return answer._replace(path=answer.path or name)

    def _limits_passed(self, revision: Revision) -> list[str]:
        """What a host will no longer load, after an edit that adds to the file."""
        if not revision or len((draft := revision.result()).text) <= len(revision.document.text):
            return []
        file = CheckedFile.alone(self.project, draft)
        findings = engine.check(file, [engine.RULES["over-host-limit"]])
        return [f"{finding.rule}: {finding.message} {finding.hint}" for finding in findings]

    def objection_to(self, revision: Revision) -> Finding | None:
        """Why this writer may not make the edit, whatever the quality of what it writes."""
        if not self.agent or not revision:
            return None
        earlier = [revision.document] if revision.document.lines else []
        baseline = Baseline(earlier, agent=self.agent)
        draft = CheckedFile(LintRun(self.project), revision.result(), baseline, focus=[])
        rules = [engine.RULES[change_policy.FOR_PEOPLE], engine.RULES["rejected-before"]]
        judgement = change_policy.judge([], draft, rules)
        return next(iter(judgement.objections), None)


class Refused(Exception):  # noqa: N818 - an outcome, not an error
    """Abandons a draft."""

    def __init__(self, answer: Answer) -> None:
        self.answer = answer


def refuse(rule: str | None, message: str, details: Sequence[str] = ()) -> Refused:
    return Refused(Answer("refused", None, rule, message, details=details))


def candidate(path: str, entry: Entry) -> Candidate:
    return Candidate(entry.id, entry.text, path, entry.line)


def as_written(text: str, what: str = "text") -> str:
    """`text` as it goes into an entry: on one line, and safe from markdown formatters."""
    return in_backticks(one_line(text, what))


def one_line(text: str, what: str = "text") -> str:
    if text.encode(errors="ignore").decode() != text:
        raise refuse("bad-structure", f"The {what} is not valid UTF-8.")
    if len(text.strip().splitlines()) > 1:
        raise refuse("bad-structure", f"The {what} has several lines; an entry is one line.")
    return fields.squeeze(text)


def read_back(
    project: Project,
    revision: Revision,
    section: Section,
    line: str,
    text: str,
    neighbours: Sequence[tuple[str, Entry]] = (),
) -> tuple[CheckedFile, Entry]:
    """The draft and its new entry, provided that `line` reads back as that one entry."""
    if not text:
        raise refuse("bad-structure", "The text is empty.")
    try:
        draft = revision.result()
    except MemfileError as error:
        raise refuse("bad-structure", str(error)) from None
    entry = None
    for one in draft.entries_in(section):
        if draft.lines_of(one) == [line]:
            entry = one
    if not entry or entry.text != text or entry.repeated:
        message = "This would not read back as one entry; leave out field names and markup."
        raise refuse("bad-structure", message)
    if entry.is_placeholder:
        raise refuse("placeholder", "A value in [brackets] is an unfilled template.")
    return CheckedFile(LintRun(project), draft, focus=[entry], neighbours=neighbours), entry


def check_draft(
    revision: Revision,
    file: CheckedFile,
    *,
    waived: Callable[[Finding], bool],
    overlap: Refused | None = None,
    can_force: bool = False,
) -> None:
    """Refuse the draft if it brings an error, or a warning that is not `waived`.

    `overlap` is a conflict that the caller has found, for when the rules have no better reason.
    """
    before = CheckedFile(file.run, revision.document, focus=[])
    obstacles = []
    for finding in change_policy.judge([before], file).brought:
        if finding.severity == "error" or not (finding.rule in _NO_OBSTACLE or waived(finding)):
            obstacles.append(finding)
    first = min(obstacles, key=_rank, default=None)
    if overlap and (first is None or first.rule == "over-budget"):
        raise overlap
    if first is None:
        return
    if first.rule in CLASHES:
        others = chain.from_iterable(file.related.values())
        raise conflict(first.rule, first.message, [Located(one.path, one.entry) for one in others])
    only_warnings = all(finding.severity == "warning" for finding in obstacles)
    raise Refused(_refusal(first, before, file, can_force and only_warnings))


def _refusal(finding: Finding, before: CheckedFile, file: CheckedFile, can_force: bool) -> Answer:
    words = _words(finding)
    sentences = [finding.message]
    if words:
        sentences.append(f'The words are "{words}".')
    # The id of an entry that was never written is of no use to anyone.
    is_new = finding.entry and not before.document.has(finding.entry)
    if not (is_new and str(finding.entry) in finding.hint):
        sentences.append(finding.hint)
    if can_force:
        sentences.append("If this is a false alarm, `--force` writes it as it is.")
    details = "\n".join(finding.details)
    name = file.document.name
    spare = [candidate(name, entry) for entry in file.document.statements if entry.id in details]
    message = " ".join(sentences)
    return Answer("refused", None, finding.rule, message, spare, None, finding.details, words)


def _words(finding: Finding) -> str | None:
    """The words that a rule about wording points at. An excerpt has its secrets starred out."""
    if finding.rule not in _ABOUT_WORDS:
        return None
    start, end = finding.column - 1, finding.end_column - 1
    words = finding.excerpt[start:end]
    if not words.strip("*") or not words.isprintable():  # the words before it say which is meant
        lead = finding.excerpt[len("- ") : start].rsplit(" ", _LEAD_WORDS)[-_LEAD_WORDS:]
        words = " ".join(lead) + ("****" if words.isprintable() else words)
    return visible(words)


def conflict(rule: str | None, message: str, others: Sequence[Located]) -> Refused:
    fact = next((one for one in others if one.entry.section is Section.FACTS), None)
    if fact:
        settle = f"`--replace {fact.id}` or `--keep-both` settles it."
    else:
        settle = "Leave it out, or give `--keep-both` if it adds something."
    candidates = [candidate(*one) for one in others]
    return Refused(Answer("conflict", None, rule, f"{message} {settle}", candidates))


def _rank(finding: Finding) -> tuple[int, bool]:
    order = (*_PRECEDENCE, None, *CLASHES, "over-budget")
    return order.index(finding.rule if finding.rule in order else None), finding.severity != "error"


def any_warning(finding: Finding) -> bool:
    return True


# Among more facts than this, some are close by chance, and a conflict would stop most writes.
LARGE_STORE = 200
_MOST_LISTED = 3


class Nearby:
    """The facts and rules among `entries` that are near `text`, the nearest first."""

    def __init__(self, scope: Scope, entries: Iterable[Located], text: str, source: str) -> None:
        self._scope = scope
        self._text = text
        self._source = source
        scores = {one: similarity.closeness(text, one.text) for one in entries}
        key = key_of(text)
        self._rules: list[Located] = []
        self._facts: list[Located] = []
        for one in sorted(scores, key=scores.__getitem__, reverse=True):
            is_near = scores[one] >= similarity.NEAR or (key and key_of(one.text) == key)
            if one.entry.section is Section.RULES:
                self._rules.append(one)
            elif one.entry.section is Section.FACTS and is_near:
                self._facts.append(one)

    def conflict(self) -> Refused | None:
        """Why the caller must say whether the text replaces an entry or stands beside it."""
        close = list(filter(self._is_close, self._facts))
        is_store = self._scope.project.is_store
        if any(is_store(one.path) for one in close) and self._scope.stored() > LARGE_STORE:
            close = [one for one in close if not is_store(one.path)]
        for rule in self._rules:
            if similarity.is_contained(self._text, rule.text) or self._is_close(rule):
                close.append(rule)
        if not close:
            return None
        ours, theirs = claims.read(self._text), claims.read(close[0].text)
        differs = ours.negated != theirs.negated or set(ours.numbers) != set(theirs.numbers)
        noun = "rule" if close[0] in self._rules else "fact"
        message = f'This is close to the {noun} "{shorten(close[0].text)}".'
        name = "contradiction" if differs else "near-duplicate"
        return conflict(name, message, close[:_MOST_LISTED])

    def nearest(self) -> list[Nearest]:
        """The facts that the text may supersede, each with the command that says so."""
        return [
            Nearest(*candidate(*fact), self._command(fact)) for fact in self._facts[:_MOST_LISTED]
        ]

    def _is_close(self, other: Located) -> bool:
        threshold = similarity.CLOSE
        if _cite_the_same_lines(self._source, other.entry.get("source")):
            threshold = similarity.CLOSE_FOR_ONE_SOURCE
        return similarity.is_close(self._text, other.text, threshold)

    def _command(self, old: Located) -> str:
        scope = self._scope
        words = ["memfile", "add", self._text, "--source", self._source, "--replace", old.id]
        if scope.owner is not None:
            words += ["--owner", scope.owner]
        elif scope.memory and scope.memory != "MEMORY.md":
            words += ["--file", str(scope.project.root / scope.memory)]
        return shlex.join(words)


def rule_that_says(text: str, rules: Iterable[Located]) -> Located | None:
    """A rule that holds all of a proposal. If only one of the two is negated, they disagree."""
    for rule in rules:
        agrees = claims.read(text).negated == claims.read(rule.text).negated
        if agrees and similarity.is_contained(text, rule.text):
            return rule
    return None


def _cite_the_same_lines(first: str, second: str) -> bool:
    """A person or a whole file is the source of many facts, and so does not count."""
    a, b = sources.place_of(first), sources.place_of(second)
    if not a or not b or a.path != b.path:
        return False
    if a.lines and b.lines:
        return a.lines[0] <= b.lines[1] and b.lines[0] <= a.lines[1]
    return a.symbol is not None and a.symbol == b.symbol
