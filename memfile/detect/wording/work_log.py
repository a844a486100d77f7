"""Spot a line from a log of work done. Its verbs are adjectives too: "fixed width"."""

from memfile.detect import Hit
from memfile.detect.matcher import Pattern, any_of
from memfile.detect.wording.prose import CODE, CONDITION, GAP, OPENING, START, Patterns

CHANGE = "an account of a change"

# "Logs are moved to S3" describes a process; "logs were moved to S3" tells a story.
ROUTINE = (
    rf"{CONDITION}|\b(?:is|are|be|being|gets?|not|never|a|an|the|any|by|last) (?:\w+ly |then )?$"
)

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

PATTERNS = Patterns(
    Pattern(
        CHANGE,
        rf"{START}{any_of(_REMOVED)} (?!(?:by|at|on|when|if|\w+ly)\b){_NO_SUBJECT}[^\s/]++",
        needs=(_REMOVED,),
        catches="Removed the legacy exporter",
        passes="Removed members lose their seats at once",
    ),
    Pattern(
        CHANGE,
        rf"{OPENING}(?:successfully )?{any_of(_SELDOM_ADJECTIVES)}"
        rf"(?:(?<!created):(?= (?!for\b)\S++ \S++ \S)"
        rf"| {_NO_ADVERB}{_NO_SUBJECT}(?!{GAP}(?:→|->) [a-z])[^\s/]++)",
        needs=(_SELDOM_ADJECTIVES,),
        unless=(CONDITION, r"\bstatus:"),
        catches="Added a retry to the mailer",
        passes="Added columns must be nullable",
    ),
    Pattern(
        CHANGE,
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
        CHANGE,
        rf"{OPENING}(?:fixed|resolved)(?:: (?!for\b)[a-z`]\S*+| {_NO_SUBJECT}(?:\S++ ){{0,4}}"
        r"(?:bugs?|issues?|errors?|crash|leak|typos?|warnings?|regression)\b)"
        r"|(?<=\w\s[—–]\s)fixed\b(?=$|[.;]| (?:the|an?)\b)",
        needs=("fixed resolved",),
        unless=(CONDITION,),
        catches="Fixed rounding bug on invoices",
        passes="Fixed error codes live in one module",
    ),
    Pattern(  # a headline, with no verb of its own
        CHANGE,
        rf"(?<=[\w`]\s){any_of(_HEADLINES)}(?=$|[.;:])|(?<=[\w`]\s)updated to\b",
        needs=(_HEADLINES,),
        unless=(
            ROUTINE,
            rf"\b(?:is|are|be|gets?|keeps?|stays?|and|or|of|with|for|on|\w+ly)\b"
            rf"|\b(?:date|time|lines|files) $|^{CODE}\s*+[-:—–]",
        ),
        catches="Unused coupon helpers removed",
        passes="The slug is the title with accents removed",
    ),
)


def find(text: str) -> Hit | None:
    return PATTERNS.find(text)
