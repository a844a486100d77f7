"""Spot an entry that will not be true next week."""

import re

from memfile.detect import Hit
from memfile.detect.outline import END, GAP, GENERAL, LABEL, NUMBER, START, Cue, Cues
from memfile.detect.wording import cjk, tasks

_MOMENT = "a reference to the present moment"
_RESULT = "the result of one run"
_PROGRESS = "the state of work in progress"

_SPEAKER = r"(?:^|(?<=we )|(?<=i )|(?<=we're )|(?<=i'm )|(?<=we are )|(?<=i am )|(?<=[.:;] ))"
_ACTIVITY = "working investigating debugging implementing migrating refactoring fixing planning"
# What makes an opening "-ing" word the subject of a lasting statement.
_OWN_VERB = (
    r"(?:is|are|can|will|must|should|may|never|always|only|[:?—]|(?:require|need|take|mean|cause"
    r"|break|happen|work|waste|help|make|cost|involve|give|bump|create|run|save|avoid|reduce|improve"
    r"|keep|use|let|allow|prevent|ensure|provide|fail|speed|live|goe|start)s) "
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
        unless=GENERAL,
    ),
    Cue(
        _RESULT,
        "passing failing passed green red broken down",
        r"(?:tests?|ci|build|pipeline|suite|checks) (?:(?:are|is|all|now|still|currently) ){0,3}"
        rf"(?:passing|failing|passed|green|red|broken) (?:{END}|(?:on|with|again|after|since) )"
        rf"|tests? {GAP}are (?:all |now |still )?(?:passing|failing) "
        rf"|(?:is|are) (?:currently|still|temporarily) {{}} |(?:is|are) down {END}",
        unless=GENERAL,
    ),
    Cue(
        _RESULT,
        "failed succeeded passed clean",
        r"(?:last|latest) (?:\w+ )?(?:build|deploy|deployment|run|release) {} "
        rf"|(?:build|lint|typecheck|tsc) (?:is )?clean {END}",
        unless=GENERAL,
        company="last latest build lint typecheck tsc",
    ),
    Cue(
        _RESULT,
        "works working functions functioning",
        r"{} (?:correctly|properly|as expected) (?:\. )?$|(?:all|is|are|confirmed) working "
        rf"(?:{END}|(?:locally|correctly|again|now|end-to-end) )",
        unless=rf"{GENERAL}|(?:so|to|that|how) ",
        company="correctly properly expected working",
    ),
    Cue(
        _RESULT,
        "verified tested",
        rf"{LABEL}(?:successfully {{}} |verified (?:that |the |all |{GAP}works? ))",
    ),
    Cue(
        _RESULT,
        "coverage",
        rf"(?<=\( ){NUMBER} % coverage |coverage (?::|is|at|is at|is now) \d+\.\d+ % ",
        unless=rf"{GENERAL}|(?:minimum|target|required?) ",
    ),
    Cue(
        _RESULT,
        "changed modified completed",
        r"\d+ (?:files?|phases|tasks|steps) {} ",
        unless=rf"{GENERAL}|(?:than|over|max|most) ",
    ),
    Cue(
        _RESULT,
        "errors warnings failures",
        rf"{START}(?:0|\d+ remaining) (?:\w+ ){{0,2}}{{}} {END}|^\w+ {{}} : \d+ {END}",
        unless=rf"{GENERAL}|(?:target|goal|expected|max|maximum) ",
    ),
    Cue(
        _MOMENT,
        "today tonight tomorrow yesterday",
        rf"{{}} (?:{END}|(?:at|morning|afternoon|evening|and|because|but|so|until) )"
        r"|^{} (?:we|i|is|the) ",
        unless=rf"{GENERAL}|(?:to|as|of|for|from|than|like|default is|means|or|[(+,=:/{{]) $",
    ),
    Cue(
        _MOMENT,
        "morning afternoon evening week weekend sprint session",
        r"(?:this (?:morning|afternoon|evening|week|weekend|sprint)|(?<!the )next (?:week|sprint)"
        r"|(?:in|from|during) this session) ",
        company="this next",
        unless=GENERAL,
    ),
    Cue(
        _MOMENT,
        "now moment being",
        rf"(?:just now|for now|for the time being) |right now (?!\( )"
        rf"|at the moment (?:{END}|the |we )",
        unless=GENERAL,
    ),
    Cue(_MOMENT, "time", r"at this time ", unless=GENERAL, company="this"),
    Cue(
        _MOMENT,
        "monday tuesday wednesday thursday friday",
        r"(?:this|next|(?<!the )last) {} (?!of )"
        r"|(?:wants|due|back|away) (?:\S++ ){0,4}(?:by|until) {} ",
        unless=rf"{GENERAL}|(?:the|every|each|weekly|are) $",
        company="this next last by until",
    ),
    Cue(_MOMENT, "late", r"running late ", unless=GENERAL),
    Cue(_MOMENT, "ago", r"(?:minutes?|hours?) ago ", unless=rf"{GENERAL}|than "),
    Cue(
        _MOMENT,
        "sick vacation holiday office",
        r"(?:is|am|i'm) (?:(?:off |out )?sick|on vacation|on holiday|out of (?:the )?office) ",
        unless=GENERAL,
    ),
    Cue(_MOMENT, "temporarily", r"temporarily (?:\w+ed|unavailable|off) ", unless=GENERAL),
    Cue(
        _PROGRESS,
        "considering evaluating exploring implementing improving developing refining preparing "
        "finalizing finalising finishing debugging fixing refactoring migrating enhancing "
        "expanding optimizing",
        rf"{LABEL}(?:currently )?{{}} (?=[\w`])(?!{GAP}{_OWN_VERB}|\S++ (?:\S++ )?$)",
        unless=GENERAL,
    ),
    Cue(
        _PROGRESS,
        "status",
        r"^(?:[\w-]+ ){0,2}status : (?:[^\w `] )*(?:\w+ )?"
        rf"(?:completed?|done|implemented|blocked|ready|archived) (?:{END}|& |for |[^\x00-\x7f])",
        company=":",
    ),
    Cue(
        _PROGRESS,
        "complete completed done finished implemented",
        r"(?:partially|mostly|nearly|almost|\d+ %) {} "
        rf"|(?:phase|task|step|sprint|milestone|stage) {NUMBER} "
        rf"(?:(?!until |when |once |if |after |not )[^ .;]\S*+ ){{0,10}}?{{}} (?:{END}|✅)"
        rf"|(?:mvp|implementation|migration|refactor|refactoring|setup) (?:is )?"
        rf"(?:completed?|done|finished) (?:{END}|[:✅] )|[-—–✅] (?:completed?|done) (?:\( |$)",
        unless=rf"{GENERAL}|(?:mark|marks|marked) ",
    ),
    Cue(
        _PROGRESS,
        "halfway midway middle",
        r"(?:i am|i'm|we are|we're) (?:\w+way through|in the middle of) ",
        unless=GENERAL,
    ),
    Cue(
        _PROGRESS,
        "prs issues bugs tickets errors warnings",
        r"\d+ (?:open|unmerged|unresolved|outstanding) {} |\d+ (?:\S++ ){0,2}{} (?:remain|left) ",
        unless=rf"{GENERAL}|(?:than|most|max|maximum|to|of) ",
        company="open unmerged unresolved outstanding remain left",
    ),
    Cue(
        _PROGRESS,
        "open unresolved untested pending missing",
        rf"(?:remains?|still) {{}} {END}",
        unless=r"(?:if|when|while|unless|that|which"
        r"|connection|\w*socket|file|stream|window|dialog|modal|port)s? ",
        company="remain remains still",
    ),
    Cue(
        _PROGRESS,
        "yet",
        rf"(?:not|cannot|\w+n't) (?:been )?yet \S++ |(?:not|\w+n't) (?:been )?\w+ed yet {END}",
        unless=rf"{GENERAL}|(?:that|which|may|might|for|means) ",
    ),
    Cue(
        _PROGRESS,
        "progress underway ongoing pending tbd blocked",
        r"(?:(?:is|are|still|currently|work) |status : |(?<=[(—–-] ))"
        rf"(?:in progress|underway|ongoing|pending|tbd) {END}|^in progress "
        r"|(?:^|(?<=is )|(?<=are )|(?<=currently ))blocked on "
        rf"|(?:commit|push|merge|deploy|release|review|pr) pending {END}"
        r"|pending (?:review|approval|merge) (?:$|(?:from|by|\.) )",
        unless=GENERAL,
    ),
    Cue(
        _PROGRESS,
        "waiting awaiting",
        rf"(?:{_SPEAKER}|(?<=still )|(?<=currently )|(?<=is ))(?:waiting (?:for|on)|awaiting) "
        rf"(?!{GAP}(?:is|are|causes|blocks) )",
        unless=GENERAL,
    ),
    Cue(
        _PROGRESS,
        "ready",
        rf"(?:{START}|(?<=is )|(?<=are )|(?<=now )|(?<=and )|(?<=, ))"
        r"ready (?:for|to) (?:\w+ ){0,2}"
        r"(?:review|merge|commit|release|testing|qa|deploy|deployment|ship|push|implementation) ",
        unless=GENERAL,
    ),
    Cue(
        _PROGRESS,
        _ACTIVITY,
        r"(?:currently|still|we are|we're|i am|i'm) {} "
        r"|(?:^|(?<=is ))working on (?!(?:\S++ ){1,3}— )"
        r"|(?:^|(?<=is ))investigating ",
        unless=GENERAL,
    ),
    Cue(
        _PROGRESS,
        "prioritizing prioritising focusing considering evaluating preparing finishing",
        r"(?:we are|we're|i am|i'm) (?:currently |still |now )?{} ",
        unless=GENERAL,
    ),
    Cue(_PROGRESS, "started", r"^started (?:implement\w+|work|working|on|\w+ing the) "),
    Cue(_PROGRESS, "being", r"(?:currently|still) being \w+ ", unless=GENERAL),
    Cue(
        _PROGRESS,
        "focus task status priority blocker",
        rf"{START}(?:the |our |my )?current {{}} (?::|is) ",
        company="current",
        unless=GENERAL,
    ),
    Cue(_PROGRESS, "uncommitted unpushed", r"(?:has|have|are|is|still) {} ", unless=GENERAL),
    # French, Spanish, Portuguese, German and Russian.
    Cue(
        _PROGRESS,
        "cours progreso andamento arbeit",
        rf"(?:en cours|en progreso|em andamento|in arbeit) {END}",
    ),
    Cue(
        _PROGRESS, "завершено процессе шаг", rf"(?:завершено|в процессе|следующий шаг) (?:{END}|: )"
    ),
    Cue(_PROGRESS, "just", rf"{_SPEAKER}just (?:finished|merged|pushed|deployed|fixed|started) "),
)


def find(text: str) -> Hit | None:
    """A phrase that ties the entry to today: a test count, a next step, "right now"."""
    return _CUES.find(text) or tasks.find(text) or cjk.find(text, cjk.TRANSIENT, _PROGRESS)


def is_heading(title: str) -> bool:
    """Whether a heading opens a section on the work of the moment, such as "Next steps"."""
    words = re.findall(r"[^\W\d_]+", re.split(r"[(\[:（]", title.casefold())[0])
    return re.fullmatch(_HEADING, " ".join(words)) is not None


def is_checklist(title: str) -> bool:
    """Whether the boxes under a heading are ticked anew each time, and so are no tasks."""
    lasting = r"check ?list|\b(?:before|after|when|pre-\w+|definition of done|criteria|review)\b"
    return re.search(lasting, title.casefold()) is not None
