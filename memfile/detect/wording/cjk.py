"""Cues in Japanese, Chinese and Korean, whose phrases do not fall on token boundaries."""

import re

from memfile.detect import Hit
from memfile.detect.words import TOKEN, is_quoted, straighten

_FIRST_CJK = "\u3000"
# A Japanese verbal noun that ends its clause, or is in the past tense, reports what was done.
_DONE = r"(?=した|しました|され(?:た|ました)|済|完了|し、|[。:：*]| ?[(（]|\s*+$)"

CHANGE = (
    rf"[にへ](?:変更|移行|改名|リネーム|置換|置き換え|切り替え){_DONE}|を廃止{_DONE}|以前は"
    r"|已(?:经|經)?(?:改为|改為|改用|迁移|遷移|替换|替換|重命名|更名|移除|废弃|棄用|弃用)"
    r"|[从從][^。，]{1,40}(?:改为|改為|改成|迁移到|遷移到|切换到|升级到)|不再(?:使用|支持)"
    r"|已(?:修复|修復|新增|添加|删除)|(?:修复|新增|添加|更新|删除|移除)了"
    r"|(?:변경|교체|이전|전환)(?:했|됨|되었|함)"
)
TRANSIENT = (
    r"(?:進行中|作業中|対応中|準備中|調査中|未着手|保留|要確認|进行中|待办|待辦|待完成|진행 중)"
    r"(?=[\])）】。:：*]|です|\s*+$)"
    r"|(?:現在の(?:タスク|作業|フォーカス)|次の(?:ステップ|タスク)|残タスク|進捗"
    r"|当前(?:任务|进度)|下一步|다음 단계|현재 작업)(?=\**+[:：])"
    r"|(?:尚未|暂未)(?:实现|完成)|已(?:全部)?完成(?=[！!✅*]|\s*+$)|测试.{0,12}(?:全部|%) ?通过"
)
ORDER = (
    r"必ず|禁止|ください|(?:する|しない|使う|書く)こと(?=[。*]|\s*+$)"
    r"|必须|必須(?![のでな])|务必|切勿|不要(?![なでにと。）)]|\s*+$)|不得|严禁|반드시|금지|하세요|마세요"
)


def find(text: str, pattern: str, what: str) -> Hit | None:
    """The first match of a pattern outside code spans and quotations."""
    if text.isascii() or max(text) < _FIRST_CJK:
        return None
    prose = TOKEN.sub(_blank_if_quoted, straighten(text))
    match = re.search(pattern, prose)
    return Hit(*match.span(), what) if match else None


def _blank_if_quoted(token: re.Match[str]) -> str:
    return "_" * len(token[0]) if is_quoted(token[0]) else token[0]
