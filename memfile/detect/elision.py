"""A note that stands in place of text which an edit removed: "the rest is unchanged"."""

import re

_FEW_NEW_LINES = 3
_MANY_LINES = 5
_MOST_WORDS = 25

_BULLET = r"\s*(?:[-*+>]\s+|\d+[.)]\s+|#+\s+)*"
_ELLIPSIS = r"(?:\.\s?\.\s?\.|[…⋮⋯✂])"
_ASIDE = (
    rf"(?:<!--|//|/\*|\{{#|{_ELLIPSIS}).*|.*(?:-->|{_ELLIPSIS})\W*"
    r"|[*_`]*[(\[{<（【«].*[)\]}>）】»][*_`.]*|([*_])[^*_].*\1|(?:[-=~]{2,}\s).*"
)
_KEPT = (
    r"\b(?:unchanged|unmodified|unaltered|untouched|intact|same|identical|omitted|elided|snip\w*"
    r"|truncated|preserved|retained|kept|keep|stays?|remains?|continues?|follows?|here|not shown"
    r"|no (?:\w+ )?changes?|not changed|as[ -](?:is|before|above|it was|they were)|verbatim)\b"
)
_TEXT = (
    r"\b(?:rest|remainder|(?:everything|all) (?:else|below|above|after|before)"
    r"|(?:remaining|existing|previous|prior|earlier|other|original|following|more|\d+) (?:\w+ )?"
    r"(?:content|text|lines|sections?|entries|items|bullets|rules|facts|instructions|notes))\b"
)
# Each of these says it alone.
_PHRASES = (
    r"for brevity|unverändert|wie (?:zuvor|bisher|gehabt)|inchangé|sin cambios|permanece igual"
    r"|inalterad|sem altera|invariat|ongewijzigd|oförändra|bez zmian|değişmedi"
    r"|không (?:thay )?đổi"
    r"|без (?:изменений|змін)|[不未][变變]|省略|以下(?:略|同)|変更(?:なし|はありません)"
    r"|생략|변경 없"
)
# A note that says where the text went, or that it was meant to go, hides no loss.
_DELIBERATE = (
    r"(?i)\w\.(?:md|mdc|mdx|txt|rst)\b|https?://|\w/\w|\b(?:moved|obsolete|deprecated|no longer)\b"
)


def find(old: list[str], new: list[str]) -> int | None:
    """The number of a line of `new` that stands in for lines of `old`, if there is one.

    The more of the file is lost, and the less takes its place, the less a note need say.
    """
    before = {line.strip() for line in old} - {""}
    after = {line.strip() for line in new} - {""}
    removed, added = before - after, after - before
    lost = len(removed) - len(added)
    if lost < 1:
        return None
    is_most = lost > _FEW_NEW_LINES and 2 * len(removed) > len(before)
    is_much = is_most or lost >= _MANY_LINES
    lost_words = _words(" ".join(removed))
    for number, line in enumerate(new, start=1):
        if line.strip() not in added:
            continue
        text = re.sub(_BULLET, "", line, count=1).strip()
        if _says_so(text):
            return number
        if not is_much or len(added) > _FEW_NEW_LINES or re.search(_DELIBERATE, text):
            continue
        if re.fullmatch(_ASIDE, text):
            return number
        # In any language: a bare sentence that sums up nothing of what it replaces.
        is_sentence = text == line.strip() and bool(_words(text))
        if is_most and is_sentence and 2 * len(_words(text) & lost_words) < len(_words(text)):
            return number
    return None


def _says_so(text: str) -> bool:
    if len(text.split()) > _MOST_WORDS:
        return False
    text = text.casefold()
    if re.search(_PHRASES, text) or re.fullmatch(rf"\W*{_ELLIPSIS}\W*", text):
        return True
    names_text, says_kept = re.search(_TEXT, text), re.search(_KEPT, text)
    if re.fullmatch(_ASIDE, text) and not re.search(_DELIBERATE, text):
        return bool(names_text or says_kept)
    return bool(names_text and says_kept)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.casefold()))
