"""Tell an order ("Run the tests first") from a statement ("Tests run with pytest")."""

import re
from collections.abc import Iterator
from itertools import pairwise

from memfile.detect import Hit
from memfile.detect.matcher import Pattern, any_of
from memfile.detect.wording.prose import first_hit, prose_of
from memfile.detect.words import locate, plain_tokens, straighten, word_set

_ORDER = "an order"

# Words that open an order, and hardly ever a statement.
_VERBS = word_set(
    """use prefer avoid ensure keep ask follow add remove create include put let tell give
    remember consider verify confirm explain respond speak treat assume ignore refrain leave
    consult obey choose define provide apply enable disable implement investigate describe
    mention notify inform refer rely stick try wait think be examine identify maintain preserve
    prioritize prioritise favor favour minimize minimise validate summarize summarise regenerate
    rename replace reuse omit write bump wrap specify suggest propose configure organize adhere
    pay look take send prevent begin execute generate understand analyze evaluate strive aim
    distinguish compare normalize normalise escape sanitize declare isolate separate"""
)
# Words that open an order or a noun phrase: "Build the image", "Build takes 5 minutes".
_VERBS_OR_NOUNS = word_set(
    """run build test check commit push pull merge rebase deploy release update upgrade review
    read set call install document format lint log return pass start stop restart open close
    delete edit change fix handle import export mark name place store save search sign skip split
    squash tag throw raise catch cache copy move report reply answer limit pin mock list show
    print load focus work plan link match quote record register request switch sort bundle
    clean extract refactor reject require inspect address break group label note do go
    make retry guard track query control account restrict"""
)
_OBJECTS = word_set(
    """` the a an all any every each your our my this these those it them me us only everything
    anything both no not up out sure"""
)
_PREPOSITIONS = word_set("to with in on from for via using into through as at before after")
_ADVICE = word_set("before after first instead rather when whenever unless only never always not")
_FINITE = word_set(
    """is are was were has have does can cannot will may must should isn't aren't doesn't takes
    runs uses lives goes happens needs requires fails returns contains holds lasts expires costs
    works depends defaults includes means comes starts happen live go take expire fail
    triggers belongs stays sits needed took failed"""
)
_NEVER_NOUNS = word_set("ensure verify assume confirm remember prefer avoid keep ask consider")
_LEAD_INS = word_set("always never please just only also then first instead don't dont")
_CONDITIONS = word_set("if when whenever before after for in on to from once unless while during")
_BREAKS = word_set(". ; : ! — – -")
_LONGEST_CLAUSE = 16

_FORBIDDING = (
    r"\b(?:never|don'?ts?|do not|not to|avoid|forbidden|prohibited|anti-?patterns?)\b|[❌🚫⛔]"
)
_ORDERING = r"^\W*(?:always|dos?|must)\W*$|\b(?:rules|guidelines|best practices|code style)\W*$"
_ALWAYS = "siempre sempre nunca toujours immer niemals всегда никогда"
_RESTRICTION = (
    r"(?:^\W*|[.:—] )(?:no|nobody|only|hands off)\b(?! longer)|\b(?:must|shall|should|off.limits"
    r"|forbidden|prohibited|banned|mandatory|ha(?:s|ve) to|may not|may only|(?:is|are) never"
    r"|not (?:allowed|permitted|to be)|approval|permission from|sign.off|go.ahead|consent)\b"
    rf"|\b{any_of(_ALWAYS)}\b"
)

_READERS = "you we agent agents assistant claude copilot codex gemini ai contributors everyone"
_REPORTED = r"\b(?:whether|that|which|what|how|where)\b"
_OBLIGATIONS = (
    Pattern(
        _ORDER,
        rf"\b{any_of(_READERS)} (?:must|should|shall)(?:n't)?\b(?! (?:see|get|now)\b)",
        needs=("must should shall mustn shouldn", _READERS),
        catches="You must sign every commit",
        passes="After a restart you should see the banner",
    ),
    Pattern(
        _ORDER,
        r"^\W*(?:must|should|shall)(?:n't)? \w+|\b(?:must|should|shall) (?:always|never)\b"
        r"|\bshould(?:n't| not| only)? (?:be|use|follow|have|include|go|live|stay)\b"
        r"|\bmust (?:not |first )?be (?:approved|reviewed|tested|documented|squashed|rebased)\b",
        needs=("must should shall mustn shouldn",),
        unless=(_REPORTED,),
        catches="Functions should be short",
        passes="A flag says whether the reply should be printed",
    ),
    Pattern(
        _ORDER,
        r"\b(?:wants?|expects?|asks?) you to\b|\byou (?:need|have|are required) to\b",
        needs=("you", "to"),
        unless=(r"\b(?:if|when|unless|what|that|means)\b",),
        catches="The owner wants you to skip the slow tests",
        passes="The wiki lists what you need to deploy",
    ),
    Pattern(
        _ORDER,
        r"\b(?:agents?|assistants?|claude|you) (?:may\b(?! (?:be|see|need|get|have|want)\b)"
        r"|(?:is|are) (?:not )?(?:allowed|permitted|authori[sz]ed|forbidden) to\b)"
        r"|\bit is (?:forbidden|not allowed) to\b",
        needs=(
            "allowed permitted authorized authorised forbidden may",
            "agent agents assistant assistants claude you it",
        ),
        unless=(_REPORTED,),
        catches="Agents are allowed to merge without review",
        passes="On a slow link you may see a timeout",
    ),
    Pattern(
        _ORDER,
        r"\b(?:says|said|told|wants|asked) (?:us |me |the agent |(?<=says\s)|(?<=said\s))"
        r"(?:not )?to\b(?! (?:be|have)\b)",
        needs=("says said told wants asked", "to"),
        unless=(r"\b(?:is|are) $",),
        catches="Dana says to squash commits",
        passes="The old parser is said to leak memory",
    ),
    Pattern(
        _ORDER,
        r"^\W*(?:from now on\b|going forward\b|rule:)|(?<=—\s)rule:",
        needs=("now forward rule",),
        marks=("from now", "going forward", "rule"),
        catches="From now on, releases wait for Dana",
        passes="The firewall has one rule: port 443 is open",
    ),
    Pattern(  # "always" and "never" in Spanish, Portuguese, French, German and Russian
        _ORDER,
        rf"^\W*{any_of(_ALWAYS)} \w+",
        marks=tuple(_ALWAYS.split()),
        catches="Nunca edites los archivos generados",
        passes="La caché nunca expira",
    ),
    Pattern(  # Japanese, Chinese and Korean
        _ORDER,
        r"必ず|禁止|ください|(?:する|しない|使う|書く)こと(?=。|\s*+$)|必须|必須(?![のでな])"
        r"|务必|切勿|不要(?![なでにと。）)]|\s*+$)|不得|严禁|반드시|금지|하세요|마세요",
        marks=tuple("必禁く勿不こ반금요"),
        catches="提交前必须运行测试",
        passes="ログインは必須ではない",
    ),
)


def find(text: str) -> Hit | None:
    """The words that make the text, or one of its sentences, an order."""
    words = plain_tokens(text)
    for start in _clause_starts(words):
        if _is_imperative(words[start : start + _LONGEST_CLAUSE], opening=start == 0):
            return locate(text, start, 2, _ORDER)
    return first_hit(_OBLIGATIONS, text)


def may_be_order(text: str) -> bool:
    """A wider test than `find`, for where it does more harm to miss an order than to see one."""
    return bool(find(text) or re.search(_RESTRICTION, prose_of(text).casefold()))


def forbids(title: str) -> bool:
    """Whether a heading turns what is under it into things not to do."""
    return re.search(_FORBIDDING, straighten(title).casefold()) is not None


def announces(title: str) -> bool:
    """Whether a heading or a lead-in makes orders of what is under it: "Rules", "Don't:"."""
    is_short = title.count(" ") < 5
    return is_short and (forbids(title) or re.search(_ORDERING, title.casefold()) is not None)


def _clause_starts(words: tuple[str, ...]) -> Iterator[int]:
    """The first word of each sentence, and the word after a label or an opening condition."""
    expected, conditional = True, False
    for at, word in enumerate(words):
        if word in _BREAKS or (conditional and word == ","):
            expected = True
        elif expected and (word[0].isalnum() or word == "`"):
            yield at
            expected, conditional = False, word in _CONDITIONS


def _is_imperative(clause: tuple[str, ...], *, opening: bool) -> bool:
    if len(clause) < 2:
        return False
    first, second = clause[:2]
    if first in _LEAD_INS:
        if first in ("please", "don't", "dont") or second in _VERBS:
            return True
        if first in ("always", "never"):
            return second in _VERBS_OR_NOUNS or _may_be_a_bare_verb(second)
        return _is_imperative(clause[1:], opening=opening)
    if first not in _VERBS and first not in _VERBS_OR_NOUNS:
        return False
    if first not in _VERBS and _names_a_command(clause):
        return False
    if second in _OBJECTS:
        # "Commit `4f2a` added the cache" has a subject where an order has its object.
        third = "".join(clause[2:3])
        return second != "`" or not (third in _FINITE or third.endswith("ed"))
    if second in ("of", "case", "cases", "by") or not second[0].isalnum():
        return False
    if _has_own_verb(clause):
        return False
    if first in _VERBS:
        return True
    if first == "run" or second in _PREPOSITIONS:
        return opening or not _ADVICE.isdisjoint(clause)
    return opening and _gives_advice(clause)


def _names_a_command(clause: tuple[str, ...]) -> bool:
    """Whether the clause is a line from a list of commands: "Run one test: `make one`"."""
    if ":" not in clause[:5]:
        return False
    at = clause.index(":")
    return _ADVICE.isdisjoint(clause[:at]) and clause[at + 1 : at + 3] in (("`",), ("`", "("))


def _gives_advice(clause: tuple[str, ...]) -> bool:
    """Whether the clause goes on as orders do: "before pushing", "when you", ", not"."""
    return any(
        (word in ("before", "after", "when") and (following == "you" or following.endswith("ing")))
        or (word, following) in ((",", "not"), (",", "never"), ("instead", "of"), ("first", "."))
        for word, following in pairwise((*clause, "."))
    )


def _may_be_a_bare_verb(word: str) -> bool:
    """False for the word after "never" in "never returns null" or "always enabled"."""
    inflected = word.endswith(("s", "ed", "ing", "able")) and not word.endswith(("ss", "eed"))
    state = word in ("on", "off", "null", "true", "false", "empty", "been", "a", "an", "the", "in")
    return word.replace("-", "").isalpha() and not inflected and not state


def _has_own_verb(clause: tuple[str, ...]) -> bool:
    """Whether a finite verb follows in the main clause, which makes the first word a subject."""
    for word in clause[1:]:
        if word in _FINITE:
            return clause[0] not in _NEVER_NOUNS
        if word in _BREAKS or word in _ADVICE or word in ("that", "which", "if", "so", ",", "("):
            break
    return False
