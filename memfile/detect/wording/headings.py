"""What a heading says about the entries under it."""

import re
from functools import lru_cache

_WORK = (
    r"(?:(?:immediate|suggested|recommended|possible) )?next (?:steps?|tasks?|actions?|session)"
    r"|(?:current|active|ongoing|pending|remaining|upcoming) (?:work )?"
    r"(?:focus|tasks?|work|sprint|priorities|blockers|session)"
    r"|(?:work )?in progress|to ?dos?|to do list|up next|what s (?:next|left to build)"
    r"|next up|backlog|open questions|sprint goals|last completed task"
    r"|session (?:log|notes|summary)|próximos pas+os|prochaines étapes|nächste schritte"
    r"|следующие (?:шаги|действия)|текущие задачи|当前任务|下一步(?:计划)?|다음 단계"
    r"|次のステップ|現在の(?:タスク|作業|フォーカス)"
    r"|(?:recent(?:ly)?|latest) (?:\w+ )?"
    r"(?:changes|work|updates?|activity|progress|completed|fixes)"
    r"|最近变更|最近の変更点?"
)
_CAVEATS = r"open questions|known (?:issues|limitations|problems|bugs|gaps)|limitations|caveats"
_PROCEDURE = (
    r"check ?list|\b(?:before|after|when|pre-\w+|definition of done|criteria|review|workflows?"
    r"|process|how to|steps to|adding|creating|guidelines|practices|conventions|rules|standards"
    r"|requirements|principles|patterns?|examples?|templates?|polic(?:y|ies)|verif\w+|validat\w+)\b"
)


@lru_cache(maxsize=256)
def tracks_work(title: str) -> bool:
    """Whether a heading opens a section on the work of the moment, such as "Next steps"."""
    return re.fullmatch(_WORK, _name(title)) is not None


def is_kept_on_purpose(title: str) -> bool:
    """Whether a heading opens a list of what is unsettled, which is there to warn the reader."""
    return re.match(_CAVEATS, _name(title)) is not None


def _name(title: str) -> str:
    name = re.split(r"[(\[:（]", title.casefold())[0]
    return " ".join(re.findall(r"[^\W\d_]+", name))


@lru_cache(maxsize=256)
def is_procedure(title: str) -> bool:
    """Whether what is under a heading is done anew each time, and so is neither task nor news."""
    return re.search(_PROCEDURE, title.casefold()) is not None
