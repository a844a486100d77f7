"""Tell a task that is done once ("Implement the export") from a standing order."""

from memfile.detect import Hit
from memfile.detect.outline import (
    END,
    GAP,
    GENERAL,
    HYPOTHETICAL,
    LABEL,
    START,
    Cue,
    Cues,
    locate,
    outline,
)
from memfile.detect.wording.orders import has_own_verb
from memfile.detect.words import word_set

_TASK = "a task still to do"

# Verbs that open a piece of work, and hardly ever a rule.
_PROJECT_VERBS = word_set("implement develop enhance improve expand integrate finish finalize")
# Verbs that open either, and the words that make them a piece of work.
_EVERYDAY_VERBS = word_set("add create update fix complete test verify review explore")
_UNFINISHED = word_set(
    """more additional remaining comprehensive initial failing broken flaky support
    functionality capability capabilities system bug correctly"""
)
# Words that say when or how to do something, which only an order that recurs needs.
_STANDING = word_set(
    """always never if when whenever unless before after until once while every each any new only
    not don't no instead rather first then must should proper appropriate necessary needed by
    where trait interface method methods changes you your"""
)
_LONGEST_LABEL = 5

_CUES = Cues(
    Cue(
        _TASK,
        "next todo to-do remaining pending blocked blocker blockers wip",
        r"(?:^|(?<=[.;] ))(?:[^\w ] )?{} "
        r"(?:(?:steps?|up|work|tasks?|items?|actions?|phase|session|priority) )?: "
        r"|^(?:todo|wip) (?!comments? |markers? |items? |lists? |commits? )|^(?:the )?next step is "
        r"|^remaining (?!\w+ (?:is|are) )",
    ),
    Cue(_TASK, "later future", r"^{} (?:work )?: (?!\w+s )"),
    Cue(_TASK, "[", r"^\[ (?:x )?\] "),
    Cue(_TASK, "task", r"^(?:[^\w ] )?task \d\S*+ : |\( task \d\S*+ \) "),
    Cue(
        _TASK,
        "decided determined confirmed tuned implemented",
        rf"(?:{START}|(?<=still )|(?<=yet )|(?<=remains ))to be {{}} ",
        unless=GENERAL,
        company="be",
    ),
    Cue(
        _TASK,
        "need needs",
        r"^need to (?!(?:balance|use|run|call|be|know) )|^need for (?!\w+ (?:is|are) )"
        rf"|{START}need to (?:implement|add|fix|investigate|test|verify|decide|finish) "
        r"|still needs? (?:to|\w+ing) |^needs (?:review|testing) "
        r"|{} (?:(?:more|further|some) )?(?:improvements?|refactoring|cleanup|fixing|attention"
        rf"|updating|investigation|work|\w+ization|to be (?:implemented|fixed)) {END}",
        unless=rf"{GENERAL}|(?:you|may|might|that|which) ",
    ),
    Cue(
        _TASK,
        "consider continue investigate",
        rf"{LABEL}(?:consider (?:adding|implementing|migrating|setting up|creating)"
        r"|investigate (?!\w+ (?:first|before) )\w+"
        rf"|continue (?:\w+ing|work|development|with the)) (?!{GAP}{HYPOTHETICAL})",
    ),
    Cue(
        _TASK,
        "fix",
        rf"^fix (?!:|{GAP}(?:{HYPOTHETICAL}|(?:not|with|by|using) ))"
        rf"{GAP}(?:in \S+\.[a-z]+|\( [a-z]+-\d+|# \d+) ",
    ),
    # French, Spanish, Portuguese and German.
    Cue(
        _TASK,
        "étape étapes paso pasos passo passos schritt schritte",
        r"^(?:prochaines?|próximos?|siguientes?|nächster?) {} : ",
    ),
)


def find(text: str) -> Hit | None:
    """The words that make the text an item of a backlog."""
    return _CUES.find(text) or _bare_task(text)


def _bare_task(text: str) -> Hit | None:
    """An imperative, at the start or after a label, with nothing to say that it recurs."""
    words = outline(text)
    label = words[: _LONGEST_LABEL + 1]
    start = label.index(":") + 1 if ":" in label and words[0] != "`" else 0
    verb, rest = "".join(words[start : start + 1]), words[start + 1 :]
    if verb not in _PROJECT_VERBS and (verb not in _EVERYDAY_VERBS or _UNFINISHED.isdisjoint(rest)):
        return None
    if len(rest) < 2 or rest[0] in ("`", "for", "on", "with") or has_own_verb(words[start:]):
        return None
    return locate(text, start, 2, _TASK) if _STANDING.isdisjoint(words) else None
