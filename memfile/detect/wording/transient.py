"""Spot an entry that will not be true next week."""

from memfile.detect import Hit
from memfile.detect.matcher import Pattern, any_of
from memfile.detect.wording.prose import (
    CODE,
    CONDITION,
    END,
    GAP,
    GENERAL,
    NUMBER,
    START,
    first_hit,
)

TASK = "a task still to do"
COUNT = "a figure from one run"
_RESULT = "the result of one run"
_MOMENT = "a reference to the present moment"
_PROGRESS = "the state of work in progress"

_OUTCOMES = "pass passes passing passed fail fails failing failed green"
_RUNS = (
    "build builds test tests suite ci pipeline check checks lint linter typecheck deploy "
    "deployment release run job command script migration install installation compilation"
)
_ENDINGS = "succeeded failed passed finished completed worked ran compiled successful went"
_DONE = "reran pushed committed deployed"
_ACTIVITIES = (
    "working investigating debugging implementing migrating refactoring fixing planning "
    "prioritizing focusing considering evaluating preparing finishing waiting awaiting"
)
_WE_ARE = r"(?:we are|we're|i am|i'm)"
_WEEKDAYS = "monday tuesday wednesday thursday friday"
_IN_EUROPE = ("en cours", "en progreso", "em andamento", "in arbeit", "в процессе")
_NEXT_IN_EUROPE = ("prochaine étape", "próximo paso", "próximo passo", "nächster schritt")

# Words that say when or how to do something, which only an order that recurs needs.
_NOT_STANDING = (
    rf"(?!.{{0,300}}?(?:{CONDITION}|\b(?:always|never|every|each|any|new|only|not|no|instead"
    r"|first|then|proper|appropriate|needed|by|using|interface|methods?|you|your)\b))"
)

_PATTERNS = (
    Pattern(
        COUNT,
        rf"\b\d+/\d+ (?:\w+ ){{0,3}}{any_of(_OUTCOMES)}\b|\b{any_of(_OUTCOMES)}(?::| \()\s*+\d+/\d+"
        rf"|\b\d+ (?:\w+ ){{0,2}}(?:tests?|specs?|checks)\W{{1,5}}(?:\w+ )?{any_of(_OUTCOMES)}\b"
        rf"|\b\d+ (?:passing|passed|failing|failed)(?:{END}| tests\b)",
        needs=(_OUTCOMES, "0 00 000 0000 00000"),
        unless=(GENERAL,),
        catches="All 48 tests pass",
        passes="Split the change if 3 tests fail",
    ),
    Pattern(
        COUNT,
        rf"(?<=\(){NUMBER}% coverage\b|\bcoverage(?::| is(?: at| now)?| at) \d+\.\d+%",
        needs=("coverage",),
        marks=("%",),
        unless=(GENERAL, r"\b(?:minimum|target|required?)\b"),
        catches="Line coverage is 81.4%",
        passes="Minimum coverage is 92.5%",
    ),
    Pattern(
        COUNT,
        rf"\b\d+ files? (?:changed|modified)\b|{START}0 (?:\w+ ){{0,2}}(?:errors|warnings){END}"
        r"|\b\d+ (?:open|unmerged|unresolved|outstanding) (?:prs|issues|bugs|tickets)\b",
        needs=("changed modified errors warnings prs issues bugs tickets", "0 00 000"),
        unless=(GENERAL, r"\b(?:than|over|most|max|maximum|target|goal|expected)\b"),
        catches="There are 4 open PRs",
        passes="A developer may have at most 3 open PRs",
    ),
    Pattern(
        _RESULT,
        r"\b(?:tests?|ci|build|pipeline|suite|checks) (?:(?:are|is|all|now|still|currently) ){0,3}"
        rf"(?:passing|failing|green|red|broken|clean)(?:{END}| (?:on|with|again|after|since)\b)"
        rf"|\btests? {GAP}are (?:all |now |still )?(?:passing|failing)\b"
        rf"|\b(?:is|are) (?:(?:currently|still|temporarily) (?:failing|broken|down)\b|down{END})",
        needs=("passing failing green red broken clean down",),
        unless=(GENERAL,),
        catches="CI is red",
        passes="Merges are blocked when CI is red",
    ),
    Pattern(
        _RESULT,
        rf"^(?:(?:the|all|our|my|this) )?(?:\S++ ){{0,2}}{any_of(_RUNS)} (?:(?:has|have|was|all) )?"
        rf"{any_of(_ENDINGS)}(?:{END}| (?:successfully|fine|well|through|cleanly|again|without"
        r"|with|on|in|after|this|today)\b)"
        r"|^(?:i |we )?(?:just )?(?:ran|reran|re_ran|pushed|committed|deployed) (?:the|all|`)",
        needs=(f"{_ENDINGS} {_DONE}", f"{_RUNS} ran {_DONE}"),
        unless=(GENERAL,),
        catches="The build succeeded",
        passes="A failed build blocks the merge",
    ),
    Pattern(
        _RESULT,
        r"\b(?:works|working) (?:correctly|properly|as expected|fine|now|again)\.?$"
        rf"|^(?:everything|it|that|the fix) (?:works|worked|is working|looks good){END}"
        r"|^(?:successfully (?:verified|tested)|verified (?:that|the|all))\b",
        needs=("works working worked looks verified tested",),
        unless=(GENERAL, r"\b(?:so|to|that|how)\b"),
        catches="The coupon form works correctly",
        passes="The clock is frozen so that expiry works correctly",
    ),
    Pattern(
        _MOMENT,
        r"\b(?:today|tonight|tomorrow|yesterday)"
        rf"(?:{END}| (?:at|morning|afternoon|evening|and|because|but|so|until)\b)"
        r"|^(?:today|tomorrow|yesterday) (?:we|i|is|the)\b",
        needs=("today tonight tomorrow yesterday",),
        unless=(GENERAL, r"(?:\b(?:to|as|of|for|from|than|like|default is|means|or)|[(+,=:/])\s*$"),
        catches="The demo is tomorrow at 10",
        passes="The date picker defaults to today",
    ),
    Pattern(
        _MOMENT,
        r"\b(?:this (?:morning|afternoon|evening|week|weekend|sprint)"
        r"|(?:in|from|during) this session"
        rf"|(?<!the\s)(?:next (?:week|sprint)|(?:this|next|last) {any_of(_WEEKDAYS)}))\b(?! of\b)",
        needs=(
            f"morning afternoon evening week weekend sprint session {_WEEKDAYS}",
            "this next last",
        ),
        unless=(GENERAL,),
        catches="Dana is away this week",
        passes="Payroll runs on the last Friday of the month",
    ),
    Pattern(
        _MOMENT,
        r"\b(?:(?:just|for|right) now|for the time being|(?:minutes?|hours?) ago|running late"
        rf"|at the moment(?:{END}| the| we)|temporarily (?:\w+ed|unavailable|off)"
        r"|(?:is|am|i'm) (?:(?:off |out )?sick|on vacation|on holiday|out of (?:the )?office))\b",
        needs=("now being ago late moment temporarily sick vacation holiday office",),
        unless=(GENERAL, r"\bthan\b"),
        catches="Staging uses the old schema right now",
        passes="A job is stale if it started 2 hours ago",
    ),
    Pattern(
        _PROGRESS,
        r"^(?:\w+ ){0,2}status:\W*+(?:\w+ )?"
        rf"(?:completed?|done|implemented|blocked|ready)(?:{END}| for\b| [^\w`])"
        rf"|{START}(?:the |our |my )?current (?:work )?"
        r"(?:focus|task|status|priority|blocker)(?::| is\b)",
        needs=("status focus task priority blocker",),
        marks=(":", "current"),
        unless=(GENERAL,),
        catches="Status: done",
        passes="Status: done means merged",
    ),
    Pattern(
        _PROGRESS,
        r"(?:\b(?:partially|mostly|nearly|almost)|\d%) (?:completed?|done|finished|implemented)\b"
        rf"|\b(?:phase|task|step|sprint|milestone|stage) {NUMBER}:? "
        r"(?:(?!(?:until|when|once|if|after|not)\b)[^\s;]++ ){0,10}?"
        rf"(?:completed?|done|finished|implemented)(?:{END}| ✅)"
        r"|(?:\b(?:mvp|implementation|refactor|refactoring|task)(?: is)?|[-—–✅]|^) "
        rf"(?:completed?|done|finished)(?:{END}|:| ✅)|^(?:all )?done{END}",
        needs=("complete completed done finished implemented",),
        unless=(GENERAL, r"\bmark(?:s|ed)?\b"),
        catches="The index rebuild is 60% complete",
        passes="Step 2 is hidden until step 1 is done",
    ),
    Pattern(
        _PROGRESS,
        rf"(?:\bnot|\bcannot|n't) (?:been )?(?:yet \S++|\w+ed yet{END})"
        rf"|\b(?:to be (?:decided|determined|confirmed)){END}",
        needs=("yet decided determined confirmed",),
        unless=(GENERAL, r"\b(?:that|which|who|may|might|for|means)\b"),
        catches="Pagination is not yet implemented",
        passes="The queue holds orders that are not yet paid",
    ),
    Pattern(
        _PROGRESS,
        r"(?:\b(?:is|are|still|currently|work|status:) |(?<=\()|(?<=[—–-]\s))"
        rf"(?:in progress|underway|ongoing|pending|tbd){END}|^in progress\b"
        # "The port is blocked on the office network" says where, not what it waits for.
        rf"|(?:^|\b(?:currently|still|{_WE_ARE}) )blocked on\b"
        r"|\bblocked on .{0,60}?\b(?:review|approval|fix|decision|reply|pr)\b"
        r"|\bpending (?:review|approval|merge)(?:$|\.| from\b| by\b)",
        needs=("progress underway ongoing pending tbd blocked",),
        unless=(GENERAL,),
        catches="The migration is in progress",
        passes="An order is pending until it is paid",
    ),
    Pattern(
        _PROGRESS,
        rf"(?:{START}|\b(?:is|are|now|and) |(?<=,\s))ready (?:for|to) (?:\w+ ){{0,2}}"
        r"(?:review|merge|commit|release|testing|qa|deploy|deployment|ship|push|implementation)\b",
        needs=("ready",),
        unless=(GENERAL,),
        catches="The branch is ready for review",
        passes="A label shows when a branch is ready for review",
    ),
    Pattern(
        _PROGRESS,
        rf"\b(?:currently|still|{_WE_ARE}) (?:now )?{any_of(_ACTIVITIES)}\b"
        rf"|\b{_WE_ARE} (?:\w+way through|in the middle of)\b"
        r"|(?:^|\bis )(?:working on|investigating|debugging the|waiting (?:for|on)|awaiting)\b"
        rf"(?! {GAP}(?:is|are|can|[a-z]+s (?:the|an?)|requires|needs|takes|causes|blocks|—)\s)",
        needs=(f"{_ACTIVITIES} halfway midway middle",),
        unless=(GENERAL,),
        catches="Waiting for a reply from the vendor",
        passes="Waiting for a lock blocks the worker",
    ),
    Pattern(  # French, Spanish, Portuguese, German and Russian
        _PROGRESS,
        rf"\b(?:{'|'.join(_IN_EUROPE)}){END}|^(?:{'|'.join(_NEXT_IN_EUROPE)})\s*+:",
        marks=(*_IN_EUROPE, *_NEXT_IN_EUROPE),
        catches="La migration est en cours",
        passes="Les commandes en cours expirent vite",
    ),
    Pattern(  # Japanese, Chinese and Korean
        _PROGRESS,
        r"(?:進行中|作業中|対応中|準備中|調査中|未着手|要確認|进行中|待办|待辦|待完成|진행 중)"
        r"(?=[\])）】。:：]|です|\s*+$)|(?<=[\[(（【])保留(?=[\])）】])"
        r"|(?:現在の(?:タスク|作業|フォーカス)|次の(?:ステップ|タスク)|残タスク|進捗"
        r"|当前(?:任务|进度)|下一步|다음 단계|현재 작업)(?=[:：])"
        r"|(?:尚未|暂未)(?:实现|完成)|已(?:全部)?完成(?=[！!✅]|\s*+$)|测试.{0,12}(?:全部|%)\s?通过",
        marks=tuple("中未確待留現次残進当步已测중계업"),
        catches="検索画面の改修 (対応中)",
        passes="旧的接口继续保留。",
    ),
    # An item of a backlog. A task in plain words is known by its heading.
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
    """A phrase that ties the entry to today: a test count, a next step, "right now"."""
    return first_hit(_PATTERNS, text)
