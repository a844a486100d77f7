"""Spot an item of a backlog by its words. A task in plain words is known by its heading."""

from memfile.detect import Hit
from memfile.detect.matcher import Pattern
from memfile.detect.wording.prose import CODE, CONDITION, END, GAP, GENERAL, START, Patterns

TASK = "a task still to do"

# Words that say when or how to do something, which only an order that recurs needs.
_NOT_STANDING = (
    rf"(?!.{{0,300}}?(?:{CONDITION}|\b(?:always|never|every|each|any|new|only|not|no|instead"
    r"|first|then|proper|appropriate|needed|by|using|interface|methods?|you|your)\b))"
)

PATTERNS = Patterns(
    Pattern(
        TASK,
        r"(?:^\W*+|(?<=;\s))(?:next|todo|to_do|remaining|pending|blocked|blockers?|wip|task \d+)"
        r"(?: (?:steps?|up|work|tasks?|items?|actions?|phase|session|priority))?:"
        r"|^todo (?:add|fix|handle|implement|remove|write|update|check)\b|^(?:the )?next step is\b"
        r"|^remaining (?!\w+ (?:is|are)\b)",
        needs=("next todo do remaining pending blocked blocker blockers wip task",),
        marks=(":", "todo", "next step", "remaining"),
        catches="Next: wire up the export button",
        passes="TODO comments carry a ticket number",
    ),
    Pattern(
        TASK,
        r"^\[[\sx]?\](?!\()",
        marks=("[ ]", "[x]"),
        catches="[ ] Port the importer",
        passes="A ticked box is written [x]",
    ),
    Pattern(
        TASK,
        r"^need to\b(?! (?:balance|use|run|call|be|know)\b)"
        rf"|{START}need to (?:implement|add|fix|investigate|test|verify|decide|finish)\b"
        r"|\bstill needs? (?:to|\w+ing)\b|\bneeds? (?:(?:more|further|some) )?"
        rf"(?:improvements?|refactoring|cleanup|fixing|updating|investigation|work){END}",
        needs=("need needs",),
        unless=(GENERAL, r"\b(?:you|may|might|that|which)\b"),
        catches="Need to rerun the backfill",
        passes="The worker needs 2 GB of memory",
    ),
    Pattern(
        TASK,
        rf"^{_NOT_STANDING}(?:(?:implement|investigate|finish|finalize) "
        rf"(?!{CODE}|(?:\w+ ){{1,2}}(?:is|are) \w+ed)\w+ \w+\b(?!:)"
        rf"|consider (?:adding|implementing|migrating)\b|fix {GAP}in {CODE})",
        needs=("implement investigate finish finalize consider fix",),
        whole=True,
        catches="Implement gift cards at checkout",
        passes="Investigate failures before retrying",
    ),
)


def find(text: str) -> Hit | None:
    """The words that make the text an item of a backlog."""
    return PATTERNS.find(text)
