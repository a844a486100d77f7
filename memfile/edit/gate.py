"""The gate's answer, and the judgement of a draft by the lint rules."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from memfile.display import versioned
from memfile.document import Entry, Revision, Section, fields
from memfile.edit import locked_write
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


class Candidate(NamedTuple):
    """An entry that stands in the way, or that could make room."""

    id: str
    text: str
    path: str
    line: int


class Answer(NamedTuple):
    outcome: Outcome
    id: str | None
    rule: str | None
    message: str
    candidates: Sequence[Candidate] = ()
    path: str | None = None
    details: Sequence[str] = ()

    @property
    def ok(self) -> bool:
        return self.outcome not in ("conflict", "refused")

    def as_json(self) -> dict[str, Any]:
        candidates = [candidate._asdict() for candidate in self.candidates]
        return versioned({**self._asdict(), "candidates": candidates})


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
            return answer

        try:
            answer = locked_write.rewrite(
                self.project, name, checked, dry_run=self.dry_run, blank=blank
            )
        except TurnedAway as refusal:
            answer = refusal.answer
        return answer._replace(path=answer.path or name)

    def objection_to(self, revision: Revision) -> Finding | None:
        """Why this writer may not make the edit, whatever the quality of what it writes."""
        if not self.agent or not revision:
            return None
        earlier = [revision.document] if revision.document.lines else []
        baseline = Baseline(earlier, agent=self.agent)
        draft = CheckedFile(LintRun(self.project), revision.result(), baseline, focus=[])
        judgement = change_policy.judge([], draft, [engine.RULES[change_policy.FOR_PEOPLE]])
        return next(iter(judgement.objections), None)


class TurnedAway(Exception):  # noqa: N818 - an outcome, not an error
    """Abandons a draft."""

    def __init__(self, answer: Answer) -> None:
        self.answer = answer


def refuse(rule: str | None, message: str, details: Sequence[str] = ()) -> TurnedAway:
    return TurnedAway(Answer("refused", None, rule, message, details=details))


def candidate(path: str, entry: Entry) -> Candidate:
    return Candidate(entry.id, entry.text, path, entry.line)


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
    return CheckedFile(LintRun(project), draft, focus=written[-1:], neighbours=neighbours), written[
        -1
    ]


def check_draft(
    revision: Revision, file: CheckedFile, *, waived: Callable[[Finding], bool]
) -> None:
    """Turn the draft away if it brings an error, or a warning that is not `waived`."""
    before = CheckedFile(file.run, revision.document, focus=[])
    obstacles = [
        finding
        for finding in change_policy.judge([before], file).brought
        if finding.severity == "error" or not (finding.rule in _NO_OBSTACLE or waived(finding))
    ]
    if not obstacles:
        return
    first = min(obstacles, key=_rank)
    is_about_new_id = (
        first.entry and first.entry in first.hint and not before.document.has(first.entry)
    )
    message = first.message if is_about_new_id else f"{first.message} {first.hint}"
    if first.rule in CLASHES:
        raise conflict(first.rule, first.message, list(_related(file)))
    named = [e for e in file.document.statements if any(e.id in line for line in first.details)]
    spare = [candidate(file.document.name, entry) for entry in named]
    raise TurnedAway(Answer("refused", None, first.rule, message, spare, details=first.details))


def conflict(rule: str | None, message: str, candidates: list[Candidate]) -> TurnedAway:
    settle = f"`--replace {candidates[0].id}` or `--keep-both` settles it."
    return TurnedAway(Answer("conflict", None, rule, f"{message} {settle}", candidates))


def _rank(finding: Finding) -> tuple[int, bool]:
    order = (*_PRECEDENCE, None, *CLASHES, "over-budget")
    return order.index(finding.rule if finding.rule in order else None), finding.severity != "error"


def _related(file: CheckedFile) -> Iterator[Candidate]:
    for others in file.related.values():
        yield from (candidate(other.path, other.entry) for other in others)


def any_warning(finding: Finding) -> bool:
    return True
