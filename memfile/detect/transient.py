"""Spot an entry that will not be true next week."""

import re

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
# What makes an opening "-ing" word the subject of a lasting statement.
_OWN_VERB = (
    r"(?:is|are|can|will|must|should|may|never|always|only|[:?—]|(?:require|need|take|mean|cause"
    r"|break|happen|work|waste|help|make|cost|involve|give|bump|create|run|save|avoid)s) "
)
_HEADING = (
    r"(?:(?:immediate|suggested|recommended|possible) )?next (?:steps?|tasks?|actions?|session)"
    r"|(?:current|active|ongoing|pending|remaining|upcoming) (?:work )?"
    r"(?:focus|tasks?|work|sprint|priorities|blockers|session)"
    r"|recent(?:ly)? (?:changes|work|updates|activity|progress|completed(?: work)?)"
    r"|(?:work )?in progress|to ?dos?|to do list|up next|what s (?:next|left to build)"
    r"|next up|backlog|open questions|sprint goals|last completed task"
    r"|session (?:log|notes|summary)|próximos pas+os|prochaines étapes|nächste schritte"
    r"|следующие (?:шаги|действия)|текущие задачи|当前任务|下一步(?:计划)?|最近变更|다음 단계"
    r"|次のステップ|現在の(?:タスク|作業|フォーカス)|最近の変更点?"
)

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
    Cue(
        _RESULT,
        "changed modified completed",
        r"\d+ (?:files?|phases|tasks|steps) {} ",
        unless=rf"{_GENERAL}|(?:than|over|max|most) ",
    ),
    Cue(
        _RESULT,
        "errors warnings failures",
        rf"{START}(?:0|\d+ remaining) (?:\w+ ){{0,2}}{{}} {END}|^\w+ {{}} : \d+ {END}",
        unless=rf"{_GENERAL}|(?:target|goal|expected|max|maximum) ",
    ),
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
        rf"(?:just now|for now|for the time being) |right now (?!\( )"
        rf"|at the moment (?:{END}|the |we )",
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
        r"(?:^|(?<=[.;] ))(?:[^\w ] )?{} "
        r"(?:(?:steps?|up|work|tasks?|items?|actions?|phase|session) )?: "
        r"|^(?:todo|wip) (?!comments? |markers? |items? |lists? |commits? )|^(?:the )?next step is "
        r"|^remaining (?!\w+ (?:is|are) )",
    ),
    Cue(_TASK, "later future", r"^{} (?:work )?: (?!\w+s )"),
    Cue(_TASK, "need", r"^need for (?!\w+ (?:is|are) )"),
    Cue(
        _TASK,
        "decided determined confirmed tuned implemented",
        rf"(?:{START}|(?<=still )|(?<=yet )|(?<=remains ))to be {{}} ",
        unless=_GENERAL,
        company="be",
    ),
    Cue(
        _PROGRESS,
        "considering evaluating exploring implementing improving developing refining preparing "
        "finalizing finalising finishing",
        rf"^(?:(?:[\w-]+ ){{1,4}}: )?(?:currently )?{{}} (?!{GAP}{_OWN_VERB}|\S++ (?:\S++ )?$)",
        unless=_GENERAL,
    ),
    Cue(
        _PROGRESS,
        "status",
        r"^(?:[\w-]+ ){0,2}status : (?:[^\w `] )*(?:\w+ )?"
        rf"(?:completed?|done|implemented|blocked|ready|archived) (?:{END}|& |for |[^\x00-\x7f])",
        company=":",
    ),
    Cue(_PROGRESS, "partially", r"partially (?:complete|done|implemented) ", unless=_GENERAL),
    Cue(
        _PROGRESS,
        "open unresolved untested",
        rf"(?:remains?|still) {{}} {END}",
        unless=rf"{_GENERAL}|(?:connection|\w*socket|file|stream|window|dialog|modal|port)s? ",
        company="remain remains still",
    ),
    Cue(
        _TASK,
        "fix",
        rf"^fix (?!:|{GAP}(?:{HYPOTHETICAL}|(?:not|with|by|using) ))"
        rf"{GAP}(?:in \S+\.[a-z]+|\( [a-z]+-\d+|# \d+) ",
    ),
    Cue(_TASK, "[", r"^\[ (?:x )?\] "),
    Cue(
        _TASK,
        "need needs",
        r"^need to (?!(?:balance|use|run|call|be|know) )"
        r"|still needs? (?:to|\w+ing) |^needs (?:review|testing) ",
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
        rf"(?:not|cannot|\w+n't) (?:been )?yet \S++ |(?:not|\w+n't) (?:been )?\w+ed yet {END}",
        unless=rf"{_GENERAL}|(?:that|which|may|might|for|means) ",
    ),
    Cue(
        _PROGRESS,
        "progress underway ongoing pending tbd blocked",
        r"(?:(?:is|are|still|currently|work) |status : |(?<=[(—–-] ))"
        rf"(?:in progress|underway|ongoing|pending|tbd) {END}|^in progress "
        r"|(?:^|(?<=is )|(?<=are )|(?<=currently ))blocked on "
        rf"|(?:commit|push|merge|deploy|release|review|pr) pending {END}"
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
        r"(?:currently|still|we are|we're|i am|i'm) {} "
        r"|(?:^|(?<=is ))working on (?!(?:\S++ ){1,3}— )"
        r"|(?:^|(?<=is ))investigating ",
        unless=_GENERAL,
    ),
    Cue(
        _PROGRESS,
        "prioritizing prioritising focusing considering evaluating preparing finishing",
        r"(?:we are|we're|i am|i'm) (?:currently |still |now )?{} ",
        unless=_GENERAL,
    ),
    Cue(_PROGRESS, "started", r"^started (?:implement\w+|work|working|on|\w+ing the) "),
    Cue(_PROGRESS, "being", r"(?:currently|still) being \w+ ", unless=_GENERAL),
    Cue(
        _PROGRESS,
        "focus task status priority blocker",
        rf"{START}(?:the |our |my )?current {{}} (?::|is) ",
        company="current",
        unless=_GENERAL,
    ),
    Cue(_PROGRESS, "uncommitted unpushed", r"(?:has|have|are|is|still) {} ", unless=_GENERAL),
    # French, Spanish, Portuguese, German and Russian.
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
    Cue(
        _PROGRESS, "завершено процессе шаг", rf"(?:завершено|в процессе|следующий шаг) (?:{END}|: )"
    ),
    Cue(_PROGRESS, "just", rf"{_SPEAKER}just (?:finished|merged|pushed|deployed|fixed|started) "),
)


def find(text: str) -> Hit | None:
    """A phrase that ties the entry to today: a test count, a next step, "right now"."""
    return _CUES.find(text) or cjk.find(text, cjk.TRANSIENT, _PROGRESS)


def is_heading(title: str) -> bool:
    """Whether a heading opens a section on the work of the moment, such as "Next steps"."""
    words = re.findall(r"[^\W\d_]+", re.split(r"[(\[:（]", title.casefold())[0])
    return re.fullmatch(_HEADING, " ".join(words)) is not None


def is_checklist(title: str) -> bool:
    """Whether the boxes under a heading are ticked anew each time, and so are no tasks."""
    lasting = r"check ?list|\b(?:before|after|when|pre-\w+|definition of done|criteria|review)\b"
    return re.search(lasting, title.casefold()) is not None
