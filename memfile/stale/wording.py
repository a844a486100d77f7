"""Words that show that a line does not claim a thing to be there today."""

import re
from functools import lru_cache

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    r"(?:20\d\d[-/.]\d\d?[-/.]\d\d?|20\d\d-\d\d\b|\d\d?[/.]\d\d?[/.]20\d\d|20\d\d ?[年년]"
    rf"|\b{_MONTH} (?:\d\d?,? )?20\d\d)"
)
_LOG_FILE = r"(?i)(?:^|[/_.-])(?:change-?log|history|journal|archived?|\d{4}-\d\d-\d\d)[/_.-]"
_LOG_HEADING = (
    r"(?i)change ?log|release notes|what'?s new"
    r"|\b(?:work|session|decision|progress|project|update) log\b"
    r"|^\W*history\W*$|\b(?:version|change|project|revision|update|release|session) history"
    r"|\b(?:recent|latest|past|breaking) (?:\w+ )?(?:changes|updates|work|fixes|improvements)"
    r"|^\W*(?:recently )?(?:completed|done|removed)\b|^\W*v?\d+\.\d+\.\d+\W*$"
    r"|\b(?:migration|upgrade|refactor\w*|rewrite|clean-?up)\W+(?:completed?|done|finished)\W*$"
    r"|[变変]更[记履日点]|更新(?:日志|履歴|记录)|最近の|최근 변경|변경 이력"
    r"|änderungen|historique|historial|histórico|история изменений"
    rf"|{_DATE}"
)
_RECORD = (
    r"(?i)^[\W\d]{0,8}?"
    rf"(?:{_DATE}|\[(?:x|done|completed|完了|完成)\]|(?:on|in) {_DATE}"
    r"|(?:added|updated|fixed|migrated|refactored|implemented|upgraded|bumped|switched|extracted"
    r"|enhanced|improved|resolved|consolidated|simplified|integrated"
    r"|introduced|released|created|changed) (?!(?:by|on|at|in|when|with|via|files?)\b))"
)
_GONE = (
    r"(?i)\b(?:removed|deleted|dropped|renamed|replaced|moved|migrated|retired|superseded|merged"
    r" into|folded into|gone|obsolete|defunct|former(?:ly)?|previously|used to (?:be|live|have)"
    r"|no longer|no more|any ?more|(?:does|do|did)(?: not|n['’]t) exist|there(?: is|['’]s| are) no"
    r"|the old|got rid of|went away|\(was"
    r"|entfernt|gelöscht|umbenannt|ersetzt|verschoben|nicht mehr|früher"
    r"|supprimée?s?|retirée?s?|renommée?s?|remplacée?s?|déplacée?s?|n['’]existe(?:nt)? plus"
    r"|(?:elimin|borr|renombr|reemplaz|renome|apag|exclu)(?:ad[oa]s?|ó|ído|at[oaie])"
    r"|removid[oa]s?|movid[oa]s?|substituíd[oa]s?|ya no|não existe|rimoss[oaie]|non esiste"
    r"|verwijderd|hernoemd|usunięt[oyae]|borttagen|silindi|kaldırıldı|đã (?:bị )?xóa|dihapus"
    r"|удал[её]н\w*|переименован\w*|замен[её]н\w*|больше не|видален\w*)\b"
    r"|\(was\b|~~|削除|廃止|移行|改名|存在しない|删除|刪除|移除|废弃|弃用|重命名|不再|不存在"
    r"|삭제|제거|폐기"
)
_EXAMPLE = (
    r"(?i)\be\.g\b|\bfor (?:example|instance)|\bsuch as|\blike\b|\bexample[\w ]{0,30}:"
    r"|\bnaming\b|例如|例えば|[例예][:：]|예시|예를 들"
    r"|\bz\. ?B\.|\bpar exemple|\bpor e[jx]emplo|например"
)
_NEGATIVE = r"(?i)\b(?:never|not|don['’]t|no|avoid|instead of|rather than|without|over)\b|❌"
_MAY_BE_LOG = (
    r"(?i)^progress\.md$|\b(?:previous|achievements?|accomplish\w+|learnings|lessons|milestones?"
    r"|(?:phase|session) \d|sprint|active technologies)\b"
)
_PAST_TENSE = r"(?i)\b(?:was|were|had|(?:has|have) been|originally)\b"
_CASE = r"(?:kebab|snake|camel|pascal).?case"
_NAMING = rf"(?i)\b(?:nam(?:e|ed|es|ing)|called|suffix\w*|prefix\w*)\b|命名|{_CASE}"
_OPTIONAL = (
    r"(?i)\bif (?:it |one |they )?(?:exists?|(?:is |are )?present)|\bif there is\b"
    r"|\b(?:create|generates?|writes?|saves?) (?:an? |the )?(?:new )?(?:file |to )?\W*$"
)
_SENTENCE_END = r"[.!?](?:\s|$)(?<!e\.g\.\s)(?<!i\.e\.\s)|。"
_CODE = r"`[^`]*`|\S+/\S+"


def is_log_file(path: str) -> bool:
    name = path.rpartition("/")[2]
    return bool(re.search(_LOG_FILE, name) or re.search(r"(?i)(?:^|/)[._]?archived?s?/", path))


@lru_cache(maxsize=256)
def is_log_heading(heading: str) -> bool:
    return bool(re.search(_LOG_HEADING, heading))


def is_record(line: str) -> bool:
    """Whether a line starts with a date, a ticked box or something that was done."""
    return bool(re.match(_RECORD, line))


def says_gone(before: str, after: str) -> bool:
    """Whether the sentence around a mention says that it is gone, or that it may not be there."""
    words = _words_around(before, after)
    if re.search(_GONE, words) or re.search(_OPTIONAL, words):
        return True
    return bool(re.search(_OPTIONAL, before))


def is_example(before: str) -> bool:
    return bool(re.search(_EXAMPLE, _sentence_before(before)))


def is_choice(before: str, after: str) -> bool:
    """`a.go` or `b.go` gives the names that a file may have, and stays true when one goes."""
    return bool(re.search(r"\.\w+`?,? or `?$", before) or re.match(r"`?,? or `?[\w.-]*\.\w", after))


def may_be_log(*titles: str) -> bool:
    """Whether a file's name or a heading often stands over work that was done."""
    return any(re.search(_MAY_BE_LOG, title) for title in titles)


def is_stamp(text: str) -> bool:
    """Whether a line says when the file was written, and so for which version."""
    return bool(re.search(rf"(?i)(?:updated|modified|generated)\W+{_DATE}", text))


def is_in_past_tense(before: str, after: str) -> bool:
    return bool(re.search(_PAST_TENSE, _words_around(before, after)))


def is_about_naming(heading: str, before: str) -> bool:
    return bool(re.search(_NAMING, f"{heading} {_words_around(before, '')}"))


def is_about_case(before: str) -> bool:
    return bool(re.search(_CASE, _sentence_before(before), re.IGNORECASE))


def is_warned_against(before: str) -> bool:
    """`Never use X` stays true when X goes."""
    clause = re.split(r"[;:—]", _sentence_before(before))[-1]
    return bool(re.search(_NEGATIVE, clause[-50:]))


def _words_around(before: str, after: str) -> str:
    """The sentence that a mention is in, without its code and paths."""
    sentence = _sentence_before(before) + "…" + re.split(_SENTENCE_END, after)[0]
    return re.sub(_CODE, "…", sentence)


def _sentence_before(before: str) -> str:
    return re.split(_SENTENCE_END, before)[-1]
