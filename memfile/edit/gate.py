"""The gate's answer, and the judgement of a draft by the lint rules."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from memfile.display import versioned, visible
from memfile.document import Entry, Revision, Section, fields
from memfile.document.code_words import in_backticks
from memfile.edit import locked_write
from memfile.edit.targets import Located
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
        """Make the edit, unless it is turned away."""

        def checked(revision: Revision) -> Answer:
            answer = edit(revision)
            if objection := self.objection_to(revision):
                raise refuse(objection.rule, f"{objection.message} Ask the user.")
            return answer._replace(details=[*answer.details, *self._limits_passed(revision)])

        try:
            answer = locked_write.rewrite(
                self.project, name, checked, dry_run=self.dry_run, blank=blank
            )
        except TurnedAway as refusal:
            answer = refusal.answer
        return answer._replace(path=answer.path or name)

    def _limits_passed(self, revision: Revision) -> list[str]:
        """What a host will no longer load, after an edit that adds to the file."""
        if not revision or len((draft := revision.result()).text) <= len(revision.document.text):
            return []
        file = CheckedFile(LintRun(self.project), draft)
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


class TurnedAway(Exception):  # noqa: N818 - an outcome, not an error
    """Abandons a draft."""

    def __init__(self, answer: Answer) -> None:
        self.answer = answer


def refuse(rule: str | None, message: str, details: Sequence[str] = ()) -> TurnedAway:
    return TurnedAway(Answer("refused", None, rule, message, details=details))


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
    written = [e for e in draft.statements if e.section is section and draft.lines_of(e) == [line]]
    if not written or written[-1].text != text or written[-1].repeated:
        message = "This would not read back as one entry; leave out field names and markup."
        raise refuse("bad-structure", message)
    if written[-1].is_placeholder:
        raise refuse("placeholder", "A value in [brackets] is an unfilled template.")
    entry = written[-1]
    return CheckedFile(LintRun(project), draft, focus=[entry], neighbours=neighbours), entry


def check_draft(
    revision: Revision,
    file: CheckedFile,
    *,
    waived: Callable[[Finding], bool],
    overlap: TurnedAway | None = None,
    can_force: bool = False,
) -> None:
    """Turn the draft away if it brings an error, or a warning that is not `waived`.

    `overlap` is a conflict that the caller has found, for when the rules have no better reason.
    """
    before = CheckedFile(file.run, revision.document, focus=[])
    obstacles = [
        finding
        for finding in change_policy.judge([before], file).brought
        if finding.severity == "error" or not (finding.rule in _NO_OBSTACLE or waived(finding))
    ]
    first = min(obstacles, key=_rank, default=None)
    if overlap and (first is None or first.rule == "over-budget"):
        raise overlap
    if first is None:
        return
    if first.rule in CLASHES:
        others = [other for related in file.related.values() for other in related]
        raise conflict(first.rule, first.message, [Located(o.path, o.entry) for o in others])
    only_warnings = all(finding.severity == "warning" for finding in obstacles)
    raise TurnedAway(_refusal(first, before, file, can_force and only_warnings))


def _refusal(finding: Finding, before: CheckedFile, file: CheckedFile, can_force: bool) -> Answer:
    words = _words(finding)
    sentences = [finding.message]
    if words:
        sentences.append(f'The words are "{words}".')
    # The id of an entry that was never written is of no use to anyone.
    new_id = finding.entry if not before.document.has(finding.entry or "") else None
    if not (new_id and new_id in finding.hint):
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


def conflict(rule: str | None, message: str, others: Sequence[Located]) -> TurnedAway:
    fact = next((one for one in others if one.entry.section is Section.FACTS), None)
    if fact:
        settle = f"`--replace {fact.id}` or `--keep-both` settles it."
    else:
        settle = "Leave it out, or give `--keep-both` if it adds something."
    candidates = [candidate(*one) for one in others]
    return TurnedAway(Answer("conflict", None, rule, f"{message} {settle}", candidates))


def _rank(finding: Finding) -> tuple[int, bool]:
    order = (*_PRECEDENCE, None, *CLASHES, "over-budget")
    return order.index(finding.rule if finding.rule in order else None), finding.severity != "error"


def any_warning(finding: Finding) -> bool:
    return True
