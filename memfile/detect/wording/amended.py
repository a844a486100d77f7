"""Spot an entry that records a change instead of stating what is true now."""

import re

from memfile.detect import Hit
from memfile.detect.outline import END, GAP, HYPOTHETICAL, NUMBER, START, Cue, Cues, locate, outline
from memfile.detect.wording import cjk, transient
from memfile.detect.words import tokens, word_set

_MARKER = "an amendment marker"
_OLD_VALUE = "an old value beside the new one"
_CHANGE = "an account of a change"

_DATE = rf"(?:\( )?(?:on )?(?:[a-z]{{3,9}} )?(?:{NUMBER} ){{1,2}}(?:[a-z]{{3,9}} \d+ )?(?:\) )?"
_STATEMENT = r"(?:[^ .;)\]]\S*+ ){0,8}?(?:is|are|it's|was|moved|changed) "
_LABELS = "update updated edit edited correction corrected amended amendment revised"
_SHOUTED = word_set("UPDATE UPDATED EDIT CORRECTION CORRECTED AMENDED OUTDATED")
_QUALIFIERS = word_set("last on for before after an the error /")
_OPERATIONS = word_set("SELECT INSERT DELETE CREATE READ VIEW ADD")

_MARKERS = Cues(
    Cue("struck-through text", "~", r"~ ~ (?:[^ ~]++ ){1,60}~ ~ "),
    Cue("struck-through text", "del strike", r"< {} > " + GAP + r"< / {} > "),
    Cue(_MARKER, "correction", START + rf"correction (?:{_DATE})?: "),
    # "Update: `brew upgrade`" and "(updated: 2026-03-01)" are labels; an amendment goes on to
    # say something.
    Cue(
        _MARKER,
        _LABELS,
        rf"{START}{{}} (?:{_DATE})?: (?={GAP}(?:now|actually|no longer|instead|anymore) )"
        rf"|(?<=[.;(\[—–] ){{}} (?:{_DATE}: |: (?={_STATEMENT}))"
        rf"|^(?:update|edit) {_DATE}: ",
        company=":",
    ),
    Cue(
        _MARKER,
        "outdated obsolete superseded corrected",
        r"\[ {} \] (?![(\[] )",
        unless=r"(?:(?:mark|tag|label|prefix|flag)\w* |(?:as|with|the|an|or) $)",
    ),
    Cue(_MARKER, "outdated", r"^\( outdated \) |\( outdated (?:, (?:\w+ ){1,4})?\) (?:\. )?$"),
    Cue(_MARKER, "longer", r"[(\[] no longer (?:true|accurate|correct|the case) [)\]] "),
    Cue(
        _OLD_VALUE,
        "was previously formerly",
        rf"{NUMBER} (?:\S++ )?\( {{}} (?:: )?{NUMBER} (?:[a-z%]+ )?\) ",
    ),
)

# "Logs are moved to S3" describes a process; "logs were moved to S3" tells a story.
_ROUTINE = (
    rf"{HYPOTHETICAL}|(?:is|are|be|being|gets?|not|never|a|an|the|any|by|last) (?:\w+ly |then )?$"
)
_DONE = (
    "replaced renamed moved migrated switched changed upgraded downgraded bumped converted "
    "refactored reverted updated corrected increased decreased raised lowered reduced removed "
    "dropped deleted rewrote rewritten swapped merged consolidated extracted relocated ported "
    "modified restructured reworked"
)
_NOT_A_VERB = r"(?![:,/)] |(?:by|at|on|when|if|daily|weekly|monthly|nightly|automatically) )"
_PLAIN_VERBS = "is|are|must|should|can|go|stay|keep|need|remain|get|live|store|require|trigger"
_NOT_A_NOUN_PHRASE = rf"(?!(?:\w+ ){{1,3}}(?:{_PLAIN_VERBS})s? )"
_NOT_A_PARTICIPLE = (
    rf"(?!(?:in|to|with|via|as|using|through|after|before|\w+-side) |{GAP}(?:→|->) [a-z])"
)
_OPENING = r"(?:^|(?<=[:✅] )|(?<=[`\]] [-—–] ))(?:successfully )?"
# Verbs of a work log: those that are seldom adjectives, and those that often are.
_LOGGED = (
    "added implemented updated modified adopted introduced rewrote restored reworked redesigned "
    "restructured reorganized re-enabled corrected"
)
_LOGGED_OR_ADJECTIVE = (
    "fixed resolved enhanced improved created completed integrated defined optimized simplified "
    "standardized consolidated extended expanded extracted increased reduced cleaned configured "
    "established enabled disabled deleted merged unified"
)

_NARRATIONS = Cues(
    Cue(
        _OLD_VALUE,
        "was were previously formerly originally",
        r"(?<=[(;,] )(?:previously|formerly|originally) (?!\w+ed (?:\w+ )?(?:is|are) )"
        rf"|(?<=\( )(?:was|were) (?!\w+ing )|{START}(?:{{}} : |previously , )"
        rf"|(?<=[,;] )was (?:`|{NUMBER}) |(?:was|were) (?:previously|formerly|originally) "
        rf"|{{}} {GAP}(?:[.;] )?(?:\w+ ){{0,2}}(?<!you )now ",
        unless=HYPOTHETICAL,
    ),
    Cue(_OLD_VALUE, "formerly"),
    Cue(
        _OLD_VALUE,
        "previous old earlier",
        r"{} (?:approach|implementation|design|behaviou?r) (?:\S++ ){0,4}(?:was|failed|used) ",
        unless=HYPOTHETICAL,
    ),
    Cue(
        _OLD_VALUE,
        "previously",
        r"previously (?:used|called|named|known as|ran|had|lived|the|it|we) ",
    ),
    Cue(
        _OLD_VALUE,
        "used",
        r"(?<!is )(?<!are )used to be |(?:we|it|they|i) used to ",
        company="be we it they i",
    ),
    Cue(_OLD_VALUE, "up down", rf"(?<=[(,] ){{}} from (?:[$€£] )?{NUMBER} ", company="from"),
    Cue(
        _OLD_VALUE,
        "old updated",
        r"(?<=\( )(?:old (?:\w+ )?: |updated : (?!(?:19|20)\d\d )\d+ \) )",
        company=":",
    ),
    Cue(
        _OLD_VALUE,
        "stated noted said thought",
        rf"not {GAP}as (?:(?:previously|first) {{}}|{{}} (?:earlier|above|before)) ",
        company="as",
    ),
    Cue(
        _OLD_VALUE,
        "→ -> =>",
        r"v?\d+\.\d+\.\S++ {} v?\d+\.\d\S*+ "
        r"|(?!(?:step|phase|stage|level|tier|layer|port) )([a-z]\S*+) v?\d\S*+ {} \1 v?\d\S*+ ",
        unless=HYPOTHETICAL,
    ),
    Cue(
        _CHANGE,
        "longer anymore",
        r"no longer (?!than )|anymore ",
        unless=rf"{HYPOTHETICAL}|(?:that|which|who|remove|delete) |(?:be|takes?) $",
    ),
    Cue(
        _CHANGE,
        "now",
        r"(?:is|are|we|it's|they|can|must|should) now |(?<!^)now (?:\w+ly )?"
        r"(?:(?!is |as |this |its |plus |minus )[a-z]+(?:s|ed)|use|live|run|go|have|return) "
        rf"|(?<=` )now (?!{END})|(?<=\( )now \w+ing |now {GAP}instead of "
        rf"|(?<=[(,;] )now (?:`|{NUMBER}) ",
        unless=rf"{HYPOTHETICAL}|(?:for|right|until|by|from|you) $",
    ),
    Cue(
        _CHANGE,
        _DONE,
        rf"{{}} (?:{GAP}from {GAP}(?:to|→|->) |{GAP}(?:→|->) (?![a-z]+ \w))",
        unless=_ROUTINE,
        company="from → ->",
    ),
    Cue(
        _CHANGE,
        "replaced superseded swapped",
        rf"{{}} {GAP}(?:with|by) |(?<=` )replaced ",
        unless=_ROUTINE,
    ),
    Cue(
        _CHANGE,
        "renamed moved migrated switched changed upgraded downgraded bumped reverted relocated "
        "increased raised lowered",
        rf"{{}} (?:(?:back |over )?to|away from|from) |(?:{START}|(?<=we )){{}} {GAP}(?:to|into) ",
        unless=_ROUTINE,
    ),
    Cue(
        _CHANGE,
        f"{_DONE} superseded retired discontinued",
        r"(?:was|were|ha(?:s|ve) been|we|we've) (?:\w+ly )?{} ",
        unless=rf"{HYPOTHETICAL}|(?:that|which|what|who) ",
        company="was were been we we've",
    ),
    Cue(
        _CHANGE,
        "removed renamed replaced refactored reverted rewrote dropped",
        rf"{START}{{}} {_NOT_A_VERB}{_NOT_A_NOUN_PHRASE}\S++ ",
    ),
    Cue(
        _CHANGE,
        "deprecated dropped removed retired abandoned",
        rf"{{}} {GAP}in favou?r of ",
        unless=HYPOTHETICAL,
    ),
    # French, Spanish, Portuguese, German and Russian.
    Cue(_CHANGE, "désormais auparavant anciennement anteriormente antigamente früher ehemals"),
    Cue(
        _CHANGE,
        "remplacé remplacée renommé renommée migré reemplazado renombrado migrado substituído "
        "renomeado",
        rf"(?:{START}|(?<=été )|(?<=fue )|(?<=foi )){{}} ",
    ),
    Cue(_CHANGE, "wurde wurden", rf"{{}} {GAP}(?:ersetzt|umbenannt|umgestellt|migriert) "),
    Cue(_CHANGE, "теперь раньше заменён заменен переименован исправлено добавлено"),
    Cue(_CHANGE, "supersedes", r"supersedes ", unless=HYPOTHETICAL),
    Cue(_CHANGE, "replaces", r"replaces (?:the )?(?:old|previous|former|earlier|legacy) "),
    Cue(
        _CHANGE,
        _LABELS,
        rf"(?:^|(?<=[.;(] )){{}} (?:{_DATE})?: (?=\w+ {GAP}(?:is|are|was) )",
        company=":",
    ),
    Cue(_CHANGE, "actually", rf"(?<=[.;(—–] )actually , |no , actually {END}"),
)

# A line from a work log. These verbs are adjectives too: "fixed width", "updated files go…".
_WORK_LOG = Cues(
    Cue(
        _CHANGE,
        _LOGGED,
        rf"{_OPENING}{{}} (?:: (?!for )(?=\S++ \S++ \S)"
        rf"|{_NOT_A_VERB}{_NOT_A_NOUN_PHRASE}{_NOT_A_PARTICIPLE}\S++ )",
        unless=rf"{HYPOTHETICAL}|status : ",
    ),
    Cue(
        _CHANGE,
        _LOGGED_OR_ADJECTIVE,
        rf"(?:^|(?<=[:✅] ))successfully {{}} |{_OPENING}(?:"
        r"{} (?:the|an?|all|new|initial|full|comprehensive|missing|unused|` (?:to|with|for|from)) "
        rf"|(?:created|established) {_NOT_A_VERB}{_NOT_A_NOUN_PHRASE}{_NOT_A_PARTICIPLE}"
        r"(?!for |from |date |time |and |once |per )\S++ \S++ "
        rf"|{{}} {_NOT_A_NOUN_PHRASE}(?:\S++ ){{1,5}}"
        r"(?:by \w+ing|to (?:include|support|handle|use)) "
        rf"|(?:improved|enhanced) {_NOT_A_NOUN_PHRASE}(?:\S++ ){{1,4}}(?:with|in) "
        rf"|(?:fixed|resolved) (?!: for )(?:: [a-z`]\S*+ "
        rf"|{_NOT_A_NOUN_PHRASE}(?:\S++ ){{0,4}}"
        r"(?:bugs?|issues?|errors?|crash|leak|typos?|warnings?|regression) ))",
        unless=HYPOTHETICAL,
    ),
    Cue(
        _CHANGE,
        "fixed removed added restored rewritten",
        r"(?<=\w [—–] ){} (?:$|[.;] |(?:the|an?) )",
        company="— –",
    ),
    # A headline, with no verb of its own: "Dead code removed".
    Cue(
        _CHANGE,
        "removed fixed rewritten updated refactored renamed restored re-enabled added resolved",
        r"(?<=[\w`] )(?:(?!fixed|resolved){} (?:$|[.;:] )|updated to |rewritten |fixed : )",
        unless=rf"{_ROUTINE}|(?:is|are|be|gets?|keeps?|stays?|and|or|of|with|for|on|\w+ly) "
        r"|(?:date|time|lines|files) $|^` [-:—–] ",
    ),
    Cue(
        _CHANGE,
        "was were",
        rf"{{}} (?:\w+ly |never |not )?(?:\w+ing|missing|broken|ignored) {GAP}"
        r"(?:but|instead of|[—–;] (?:fixed|added|now)) ",
        unless=HYPOTHETICAL,
        company="but instead fixed added now",
    ),
    Cue(
        _CHANGE,
        "implemented added fixed resolved",
        r"(?:ha(?:s|ve) been|we|we've) (?:\w+ly )?{} ",
        unless=rf"{HYPOTHETICAL}|(?:that|which|what|who|check|verify|sure|may|might|could) ",
        company="been we we've",
    ),
)


def marker(text: str) -> Hit | None:
    """A mark that can only mean that the entry was amended, such as `UPDATE:` or `~~old~~`."""
    return _shouted_label(text) or _MARKERS.find(text)


def narration(text: str) -> Hit | None:
    """A phrase that tells of a change or keeps the old claim beside the new one."""
    if hit := _NARRATIONS.find(text) or cjk.find(text, cjk.CHANGE, _CHANGE):
        return hit
    # "Added 5 tests, all passing" is a report on one run before it is history.
    return hit if (hit := _WORK_LOG.find(text)) and not transient.find(text) else None


def _shouted_label(text: str) -> Hit | None:
    """`UPDATE:` or `EDIT 2026-03-01:`, except as the name of an operation."""
    found = tokens(text)
    if _SHOUTED.isdisjoint(found) or not _OPERATIONS.isdisjoint(found):
        return None
    for at, token in enumerate(found):
        if token not in _SHOUTED:
            continue
        previous = found[at - 1] if at else ""
        if previous.lower() in _QUALIFIERS:
            continue
        # At the very start, a lone date or command after it makes it an ordinary label.
        label = re.match(rf"(?:{_DATE})?: ", following := _following(text, at))
        if label and (at or not re.fullmatch(r": [\d`]\S* ", following)):
            return locate(text, at, 1 + label[0].count(" "), _MARKER)
    return None


def _following(text: str, at: int) -> str:
    return " ".join(outline(text)[at + 1 : at + 10]) + " "
