"""Spot an entry that records a change instead of stating what is true now."""

from memfile.detect import Hit
from memfile.detect.matcher import Pattern, any_of
from memfile.detect.wording import transient
from memfile.detect.wording.prose import (
    CODE,
    CONDITION,
    END,
    GAP,
    NUMBER,
    OPENING,
    START,
    first_hit,
)

_CHANGE = "an account of a change"

# "Logs are moved to S3" describes a process; "logs were moved to S3" tells a story.
_ROUTINE = (
    rf"{CONDITION}|\b(?:is|are|be|being|gets?|not|never|a|an|the|any|by|last) (?:\w+ly |then )?$"
)

_MARKER = "an amendment marker"
_OLD_VALUE = "an old value beside the new one"

_DATE = rf" \(?(?:on )?(?:[a-z]{{3,9}} )?{NUMBER}(?: {NUMBER})?(?: [a-z]{{3,9}} \d+)?\)?"
_LABELS = "update updated edit edited correction corrected amended amendment revised"
_LABEL = any_of(_LABELS)
_SHOUTED = "(?-i:UPDATED?|EDIT|CORRECTION|CORRECTED|AMENDED|OUTDATED)"
_OPERATION = r"\b(?-i:SELECT|INSERT|DELETE|CREATE|READ|VIEW|ADD)\b"

_MARKERS = (
    Pattern(
        "struck-through text",
        r"~~(?!strike)[^~]{1,400}+~~|<(del|strike)>[^<]{1,400}+</\1>",
        marks=("~~", "<del>", "<strike>"),
        whole=True,
        catches="The port is ~~80~~ 8080",
        passes="Comments support ~~strikethrough~~ and links",
    ),
    Pattern(
        _MARKER,
        # At the very start, a lone date or command after it makes it an ordinary label.
        rf"(?!^\w+: [\d`]\S*+$)\b{_SHOUTED}(?:{_DATE})?:(?!.{{0,160}}{_OPERATION})",
        needs=(f"{_LABELS} outdated",),
        marks=(":",),
        unless=(rf"(?:\b(?:last|on|for|before|after|an|the|error)|/)\s*+$|{_OPERATION}",),
        whole=True,
        catches="The database is on AWS UPDATE: GCP",
        passes="Triggers fire ON UPDATE: the row is copied",
    ),
    Pattern(
        _MARKER,
        # "Update: `brew upgrade`" is a label; an amendment goes on to say something.
        rf"(?:{START}|(?<=[.!]\s))(?:correction(?:{_DATE})?:"
        rf"|{_LABEL}(?:{_DATE})?:(?= {GAP}(?:now|actually|no longer|instead|anymore)\b))"
        rf"|(?:(?<=[(\[])|(?<=[.;—–]\s)){_LABEL}(?:{_DATE}:"
        r"|:(?= (?:[^\s.;)\]]++ ){0,8}?(?:is|are|it's|was|moved|changed)\b))"
        rf"|^(?:update|edit){_DATE}:",
        needs=(_LABELS,),
        marks=(":",),
        whole=True,
        catches="The port is 80. Update: it is 8080",
        passes="The price list (updated: 2026-03-01) is in the wiki",
    ),
    Pattern(
        _MARKER,
        r"\[(?:outdated|obsolete|superseded|corrected)\](?![(\[])"
        r"|^\(outdated\)|\(outdated(?:,(?: \w+){1,4})?\)\.?$"
        r"|[(\[]no longer (?:true|accurate|correct|the case)[)\]]",
        needs=("outdated obsolete superseded corrected longer",),
        marks=("(outdated", "(no longer", "["),
        unless=(r"\b(?:mark|tag|label|prefix|flag)\w* |\b(?:as|with|the|an|or) $",),
        catches="[outdated] Builds run on Jenkins",
        passes="Retired pages are tagged [obsolete]",
    ),
    Pattern(
        _OLD_VALUE,
        rf"\b{NUMBER}(?: [^\s(]{{1,20}})?\s*+"
        rf"\((?:was|previously|formerly):? {NUMBER}(?:\s*+[a-z%]+)?\)",
        needs=("was previously formerly",),
        marks=("(",),
        catches="The window is 30 days (was 90)",
        passes="The window is 30 days (was that agreed?)",
    ),
)

_EARLIER = "(?:previously|formerly|originally)"
_MOVED = (
    "renamed moved migrated switched changed upgraded downgraded bumped reverted relocated "
    "increased raised lowered"
)
_ALTERED = (
    f"{_MOVED} replaced converted refactored updated corrected decreased reduced removed dropped "
    "deleted rewrote rewritten swapped merged consolidated extracted ported modified restructured"
)
_DONE = f"{_ALTERED} superseded retired discontinued implemented added fixed resolved"
_IN_EUROPE = (
    "désormais auparavant anteriormente früher теперь раньше заменён переименован "
    "remplacé renommé reemplazado renombrado migrado substituído renomeado ersetzt umbenannt"
)

_NARRATIONS = (
    Pattern(
        _OLD_VALUE,
        rf"\bformerly\b|(?:(?<=\()|(?<=[;,]\s)){_EARLIER}\b(?! \w+ed (?:\w+ )?(?:is|are)\b)"
        rf"|(?<=\()(?:was|were) (?!\w+ing\b)|{START}(?:(?:was|{_EARLIER}):|previously,)"
        rf"|(?<=[,;]\s)was [`\d]|\b(?:was|were) {_EARLIER}\b"
        r"|\bpreviously (?:used|called|named|known as|ran|lived|the|it|we)\b",
        needs=("was were previously formerly originally",),
        unless=(CONDITION,),
        catches="The host is Fly (was Heroku)",
        passes="Previously seen items are skipped",
    ),
    Pattern(
        _OLD_VALUE,
        rf"\b(?:was|were|{_EARLIER}) {GAP}(?:\S++ )?(?<!you\s)now\b"
        r"|(?<!is\s)(?<!are\s)\bused to be\b|\b(?:we|it|they|i) used to\b",
        needs=("was were previously originally used", "now be we it they i"),
        unless=(CONDITION,),
        whole=True,
        catches="The owner used to be the platform team",
        passes="The token is used to be sure of the sender",
    ),
    Pattern(
        _OLD_VALUE,
        rf"(?:(?<=\()|(?<=,\s))(?:up|down) from [$€£]?{NUMBER}|(?<=\()old(?: \w+)?:",
        needs=("up down old",),
        marks=("up from", "down from", "(old"),
        catches="The limit is 20, up from 10",
        passes="Ids count up from 1",
    ),
    Pattern(
        _OLD_VALUE,
        rf"\bv?\d+\.\d+\.{NUMBER}\s*+(?:→|->|=>)\s*+v?\d+\.{NUMBER}"
        r"|\b(?!(?:step|phase|stage|level|tier|layer|port)\b)([a-z]\w*+) "
        rf"v?{NUMBER} (?:→|->|=>) \1 v?{NUMBER}",
        needs=("0 00 v0 v00",),
        marks=("→", "->", "=>"),
        unless=(CONDITION,),
        catches="Node 18 -> Node 22",
        passes="Step 1 -> step 2 is the only allowed move",
    ),
    Pattern(
        _CHANGE,
        r"\bno longer\b(?! than\b)|\banymore\b",
        needs=("longer anymore",),
        unless=(CONDITION, r"\b(?:that|which|who|remove|delete)\b|\b(?:be|takes?) $"),
        catches="The cache is no longer shared",
        passes="By the time a job starts, its request no longer exists",
    ),
    Pattern(
        _CHANGE,
        r"\b(?:is|are|we|it's|they|can|must|should) now\b|(?<=\S\s)now (?:\w+ly )?"
        r"(?:(?!(?:is|as|this|its|plus|minus)\b)[a-z]+(?:s|ed)|use|live|run|go|have|return)\b"
        rf"|(?<=`\s)now\b(?!{END})|(?<=\()now \w+ing\b|\bnow {GAP}instead of\b"
        r"|(?:(?<=\()|(?<=[,;]\s))now [`\d]",
        needs=("now",),
        unless=(CONDITION, r"\b(?:verify|confirm|check)\b|\b(?:for|right|until|by|from|you) $"),
        catches="The API now returns JSON",
        passes="A token expires at now plus one hour",
    ),
    Pattern(
        _CHANGE,
        rf"\b{any_of(_ALTERED)}:? (?:{GAP}from {GAP}(?:to\b|→|->)|{GAP}(?:→|->) (?![a-z]+ \w))",
        needs=(_ALTERED,),
        marks=("from", "→", "->"),
        unless=(_ROUTINE,),
        catches="Pool size reduced from 20 to 10",
        passes="Prices are converted from cents to euros",
    ),
    Pattern(
        _CHANGE,
        rf"\b(?:replaced|superseded|swapped) {GAP}(?:with|by)\b|(?<=`\s)replaced\b"
        rf"|\b(?:deprecated|dropped|removed|retired) {GAP}in favou?r of\b"
        r"|\bsupersedes\b|\breplaces (?:the )?(?:old|previous|former|earlier|legacy)\b",
        needs=("replaced superseded swapped favor favour supersedes replaces",),
        unless=(_ROUTINE, r"\bwith (?:\S++ ){1,3}$"),
        catches="Jest replaced by Vitest",
        passes="A slug is the title, with spaces replaced by dashes",
    ),
    Pattern(
        _CHANGE,
        rf"\b{any_of(_MOVED)} (?:(?:back |over )?to|away from|from)\b"
        rf"|(?:{START}|(?<=\bwe\s)){any_of(_MOVED)} {GAP}(?:to|into)\b",
        needs=(_MOVED, "to into from"),
        unless=(_ROUTINE,),
        catches="Sessions moved to Redis",
        passes="Old logs are moved to cold storage",
    ),
    Pattern(
        _CHANGE,
        r"\b(?:(?:was|were)(?! (?:\w+ly )?(?:implemented|added|fixed|resolved))"
        rf"|ha(?:s|ve) been|we|we've|i|i've) (?:\w+ly )?{any_of(_DONE)}\b",
        needs=(_DONE, "was were been we i"),
        unless=(CONDITION, r"\b(?:that|which|what|who|check|verify|sure|may|might|could)\b"),
        catches="The export has been implemented",
        passes="If the schema was changed, the client is regenerated",
    ),
    Pattern(  # French, Spanish, Portuguese, German and Russian
        _CHANGE,
        rf"\b{any_of(_IN_EUROPE)}e?\b",
        marks=tuple(_IN_EUROPE.split()),
        unless=(r"\b(?:est|sont|être|es|son|ser|é|são|wird|werden)\b",),
        catches="Le cache a été remplacé par Redis",
        passes="Chaque espace est remplacé par un tiret",
    ),
    Pattern(  # Japanese: a verbal noun that ends its clause, or is in the past tense
        _CHANGE,
        r"(?:[にへ](?:変更|移行|改名|リネーム|置換|置き換え|切り替え)|を廃止)"
        r"(?=した|しました|され(?:た|ました)|済|完了|し、|[。:：]|\s?[(（]|\s*+$)|以前は",
        marks=("に", "へ", "廃止", "以前"),
        catches="キューを SQS に変更した",
        passes="言語は設定画面で英語に変更できる",
    ),
    Pattern(  # Chinese and Korean
        _CHANGE,
        r"已[经經]?(?:改[为為用]|迁移|遷移|替[换換]|重命名|更名|移除|废弃|棄用|弃用|修[复復]|新增)"
        r"|[从從][^。，]{1,40}(?:改[为為成]|迁移到|遷移到|切换到|升级到)|不再(?:使用|支持)"
        r"|(?:修复|新增|添加|更新|删除|移除)了|(?:변경|교체|이전|전환)(?:했|됨|되었|함)",
        marks=tuple("已从從再了했됨되함"),
        catches="队列已迁移到 SQS",
        passes="日志每天迁移到冷存储，已压缩",
    ),
)

# A line from a log of work done. Its verbs are adjectives too: "fixed width".
_LINKS = "for to in on of with from and or that which so as into via at by across under where"
_PLAIN_VERBS = "is are must should can go stay keep need remain get live store require trigger"
# What follows an adjective: "removed users lose access", "added columns must be nullable".
_NO_SUBJECT = (
    rf"(?!(?:\w+ ){{1,3}}{any_of(_PLAIN_VERBS)}s?\b"
    rf"|(?-i:[a-z]+[^su\W])s (?!{any_of(_LINKS)}\b|\w+(?:ing|s)\b)[a-z]+ \w)"
)
# What follows a participle: "implemented in the gateway", "removed when idle".
_NO_ADVERB = (
    r"(?!(?:by|at|on|in|to|for|from|with|via|as|using|through|after|before|when|if|and|once|per"
    r"|date|time|daily|weekly|monthly|nightly|automatically|\w+_side)\b)"
)
_REMOVED = "removed renamed replaced refactored reverted rewrote dropped"
_SELDOM_ADJECTIVES = (
    "added implemented updated modified adopted introduced restored reworked redesigned "
    "restructured reorganized corrected created established"
)
_OFTEN_ADJECTIVES = (
    "fixed resolved enhanced improved completed integrated defined optimized simplified "
    "standardized consolidated extended expanded extracted increased reduced cleaned configured "
    "enabled disabled deleted merged unified"
)
_HEADLINES = "removed rewritten updated refactored renamed restored added"

_WORK_LOG = (
    Pattern(
        _CHANGE,
        rf"{START}{any_of(_REMOVED)} (?!(?:by|at|on|when|if|\w+ly)\b){_NO_SUBJECT}[^\s/]++",
        needs=(_REMOVED,),
        catches="Removed the legacy exporter",
        passes="Removed members lose their seats at once",
    ),
    Pattern(
        _CHANGE,
        rf"{OPENING}(?:successfully )?{any_of(_SELDOM_ADJECTIVES)}"
        rf"(?:(?<!created):(?= (?!for\b)\S++ \S++ \S)"
        rf"| {_NO_ADVERB}{_NO_SUBJECT}(?!{GAP}(?:→|->) [a-z])[^\s/]++)",
        needs=(_SELDOM_ADJECTIVES,),
        unless=(CONDITION, r"\bstatus:"),
        catches="Added a retry to the mailer",
        passes="Added columns must be nullable",
    ),
    Pattern(
        _CHANGE,
        rf"{OPENING}(?:successfully {any_of(_OFTEN_ADJECTIVES)}\b|{any_of(_OFTEN_ADJECTIVES)} "
        rf"(?:(?:the|an?|all|new|initial|missing|unused|comprehensive)\b"
        rf"|{_NO_SUBJECT}(?:\S++ ){{1,5}}(?:by \w+ing|to (?:include|support|handle|use))\b)"
        rf"|(?:improved|enhanced) {_NO_SUBJECT}(?:\S++ ){{1,4}}with\b)",
        needs=(_OFTEN_ADJECTIVES,),
        unless=(CONDITION,),
        catches="Simplified the cart reducer",
        passes="Extended warranties are sold by a partner",
    ),
    Pattern(
        _CHANGE,
        rf"{OPENING}(?:fixed|resolved)(?:: (?!for\b)[a-z`]\S*+| {_NO_SUBJECT}(?:\S++ ){{0,4}}"
        r"(?:bugs?|issues?|errors?|crash|leak|typos?|warnings?|regression)\b)"
        r"|(?<=\w\s[—–]\s)fixed\b(?=$|[.;]| (?:the|an?)\b)",
        needs=("fixed resolved",),
        unless=(CONDITION,),
        catches="Fixed rounding bug on invoices",
        passes="Fixed error codes live in one module",
    ),
    Pattern(  # a headline, with no verb of its own
        _CHANGE,
        rf"(?<=[\w`]\s){any_of(_HEADLINES)}(?=$|[.;:])|(?<=[\w`]\s)updated to\b",
        needs=(_HEADLINES,),
        unless=(
            _ROUTINE,
            rf"\b(?:is|are|be|gets?|keeps?|stays?|and|or|of|with|for|on|\w+ly)\b"
            rf"|\b(?:date|time|lines|files) $|^{CODE}\s*+[-:—–]",
        ),
        catches="Unused coupon helpers removed",
        passes="The slug is the title with accents removed",
    ),
)


def marker(text: str) -> Hit | None:
    """A mark that can only mean that the entry was amended, such as `UPDATE:` or `~~old~~`."""
    return first_hit(_MARKERS, text)


def narration(text: str) -> Hit | None:
    """A phrase that tells of a change or keeps the old claim beside the new one."""
    if hit := first_hit(_NARRATIONS, text):
        return hit
    hit = first_hit(_WORK_LOG, text)
    # "Added 5 tests, all passing" is a report on one run before it is history.
    return hit if hit and not transient.find(text) else None
