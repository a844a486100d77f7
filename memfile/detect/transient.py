"""Spot an entry that will not be true next week."""

from memfile.detect import Hit, cjk
from memfile.detect.outline import END, GAP, HYPOTHETICAL, NUMBER, START, Cue, Cues

_MOMENT = "a reference to the present moment"
_RESULT = "the result of one run"
_PROGRESS = "the state of work in progress"
_TASK = "a task still to do"

# Words that make what follows a general rule or a definition, not a report.
_GENERAL = (
    rf"{HYPOTHETICAL}|(?:never|always|don't|do not|sure|verify|check|keep|only|e\.g"
    r"|needs?|requires?) |^` [-:—–] "
)
_SPEAKER = r"(?:^|(?<=we )|(?<=i )|(?<=we're )|(?<=i'm )|(?<=we are )|(?<=i am )|(?<=[.:;] ))"
_ACTIVITY = "working investigating debugging implementing migrating refactoring fixing planning"

_CUES = Cues(
    Cue(
        _RESULT,
        "pass passes passing passed fail fails failing failed green",
        rf"\d+/\d+ (?:[\w-]+ ){{0,3}}{{}} |{{}} [(:] \d+/\d+ "
        rf"|\d+ (?:[\w-]+ ){{0,2}}(?:tests?|specs?|checks) (?:\w+ |[,(] )?{{}} "
        rf"|\d+ (?:passing|passed|failing|failed) (?:{END}|tests )",
        unless=_GENERAL,
    ),
    Cue(
        _RESULT,
        "passing failing passed green red broken down",
        r"(?:tests?|ci|build|pipeline|suite|checks) (?:(?:are|is|all|now|still|currently) ){0,3}"
        rf"(?:passing|failing|passed|green|red|broken) (?:{END}|(?:on|with|again|after|since) )"
        rf"|tests? {GAP}are (?:all |now |still )?(?:passing|failing) "
        rf"|(?:is|are) (?:currently|still|temporarily) {{}} |(?:is|are) down {END}",
        unless=_GENERAL,
    ),
    Cue(
        _RESULT,
        "coverage",
        rf"(?<=\( ){NUMBER} % coverage |coverage (?::|is|at|is at|is now) \d+\.\d+ % ",
        unless=rf"{_GENERAL}|(?:minimum|target|required?) ",
    ),
    Cue(_RESULT, "changed", r"\d+ files? changed "),
    Cue(
        _MOMENT,
        "today tonight tomorrow yesterday",
        rf"{{}} (?:{END}|(?:at|morning|afternoon|evening|and|because|but|so|until) )"
        r"|^{} (?:we|i|is|the) ",
        unless=rf"{_GENERAL}|(?:to|as|of|for|from|than|like|default is|means|or|[(+,=:/{{]) $",
    ),
    Cue(
        _MOMENT,
        "morning afternoon evening week weekend sprint session",
        r"(?:this (?:morning|afternoon|evening|week|weekend|sprint)|(?<!the )next (?:week|sprint)"
        r"|(?:in|from|during) this session) ",
        company="this next",
        unless=_GENERAL,
    ),
    Cue(
        _MOMENT,
        "now moment being",
        rf"(?:right now|just now|for now|for the time being) |at the moment (?:{END}|the |we )",
        unless=_GENERAL,
    ),
    Cue(_MOMENT, "late", r"running late ", unless=_GENERAL),
    Cue(_MOMENT, "ago", r"(?:minutes?|hours?) ago ", unless=rf"{_GENERAL}|than "),
    Cue(
        _MOMENT,
        "sick vacation holiday office",
        r"(?:is|am|i'm) (?:(?:off |out )?sick|on vacation|on holiday|out of (?:the )?office) ",
        unless=_GENERAL,
    ),
    Cue(_MOMENT, "temporarily", r"temporarily (?:\w+ed|unavailable|off) ", unless=_GENERAL),
    Cue(
        _TASK,
        "next todo to-do remaining pending blocked blocker blockers wip",
        r"(?:^|(?<=[.;] ))(?:[^\w ] )?{} (?:(?:steps?|up|work|tasks?|items?|actions?) )?: "
        r"|^(?:todo|wip) (?!comments? |markers? |items? |lists? |commits? )|^(?:the )?next step is "
        r"|^remaining (?!\w+ (?:is|are) )",
    ),
    Cue(_TASK, "[", r"^\[ (?:x )?\] "),
    Cue(
        _TASK,
        "need needs",
        r"^need to |still needs? (?:to|\w+ing) |^needs (?:review|testing) ",
        unless=rf"{_GENERAL}|(?:you|may|might) ",
        company="to still review testing",
    ),
    Cue(
        _TASK,
        "investigate finish continue fix implement complete",
        rf"^(?:investigate|finish|continue) (?:why|the|and|\w+ing) (?!{GAP}{HYPOTHETICAL})"
        rf"|^{{}} {GAP}remaining (?!{GAP}{HYPOTHETICAL})"
        rf"|^fix (?:the )?(?:failing|broken|flaky) (?!{GAP}{HYPOTHETICAL})",
    ),
    Cue(
        _PROGRESS,
        "yet",
        rf"(?:not|\w+n't) (?:been )?yet \S++ |(?:not|\w+n't) (?:been )?\w+ed yet {END}",
        unless=rf"{_GENERAL}|(?:that|which|may|might|for|means) ",
    ),
    Cue(
        _PROGRESS,
        "progress underway ongoing pending tbd blocked",
        r"(?:(?:is|are|still|currently|work) |status : |(?<=[(—–-] ))"
        rf"(?:in progress|underway|ongoing|pending|tbd) {END}|^in progress "
        r"|(?:^|(?<=is )|(?<=are )|(?<=currently ))blocked on "
        r"|pending (?:review|approval|merge) (?:$|(?:from|by|\.) )",
        unless=_GENERAL,
    ),
    Cue(
        _PROGRESS,
        "waiting awaiting",
        rf"(?:{_SPEAKER}|(?<=still )|(?<=currently )|(?<=is ))(?:waiting (?:for|on)|awaiting) "
        rf"(?!{GAP}(?:is|are|causes|blocks) )",
        unless=_GENERAL,
    ),
    Cue(
        _PROGRESS,
        "ready",
        rf"(?:{START}|(?<=is )|(?<=are )|(?<=now )|(?<=and )|(?<=, ))"
        r"ready (?:for|to) (?:\w+ ){0,2}"
        r"(?:review|merge|commit|release|testing|qa|deploy|deployment|ship|push|implementation) ",
        unless=_GENERAL,
    ),
    Cue(
        _PROGRESS,
        _ACTIVITY,
        r"(?:currently|still|we are|we're|i am|i'm) {} |(?:^|(?<=is ))working on "
        r"|(?:^|(?<=is ))investigating ",
        unless=_GENERAL,
    ),
    Cue(_PROGRESS, "being", r"(?:currently|still) being \w+ ", unless=_GENERAL),
    Cue(
        _PROGRESS,
        "focus task status priority blocker",
        rf"{START}(?:the |our |my )?current {{}} (?::|is) ",
        company="current",
        unless=_GENERAL,
    ),
    Cue(_PROGRESS, "uncommitted unpushed", r"(?:has|have|are|is|still) {} ", unless=_GENERAL),
    # French, Spanish, Portuguese and German.
    Cue(
        _PROGRESS,
        "cours progreso andamento arbeit",
        rf"(?:en cours|en progreso|em andamento|in arbeit) {END}",
    ),
    Cue(
        _TASK,
        "étape étapes paso pasos passo passos schritt schritte",
        r"^(?:prochaines?|próximos?|siguientes?|nächster?) {} : ",
    ),
    Cue(_PROGRESS, "just", rf"{_SPEAKER}just (?:finished|merged|pushed|deployed|fixed|started) "),
)


def find(text: str) -> Hit | None:
    """A phrase that ties the entry to today: a test count, a next step, "right now"."""
    return _CUES.find(text) or cjk.find(text, cjk.TRANSIENT, _PROGRESS)
