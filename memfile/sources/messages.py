"""How a verdict is told: one sentence, and a few lines of before and after."""

import re
from collections.abc import Sequence

from memfile.detect.safety.secrets import MARKER
from memfile.display import plural, shorten
from memfile.document.sources import Place
from memfile.sources.cited_file import Excerpt, ParsedFile, TokenRow
from memfile.sources.diff import Diff, shared_start
from memfile.sources.evidence import Evidence, State
from memfile.sources.judge import Objection
from memfile.sources.values import Mismatch

_LINES = 3
_WIDTH = 100  # characters of a line in the diff
_QUOTED = 72  # and of one in the sentence
_LEAD = 30  # characters shown before a difference in a long line


def edited(place: Place, diff: Diff, objection: Objection | None) -> Evidence:
    """The verdict on evidence that differs. The rows that the objection is about come first."""
    old, new, says, lost, left, unlisted = objection or Objection()
    removed = _lines(diff.old.file, _led_by(old, diff.removed))
    added = _lines(diff.new.file, _led_by(new, diff.added))
    if removed and added:
        removed[0], added[0] = _from_difference(removed[0], added[0], _WIDTH)
    lines = _marked("-", removed) + _marked("+", added)
    if not objection:
        message = f"{place} was edited, and what the fact names is still there."
        return Evidence(State.TOUCHED, message, lines)
    if left:
        label = _unless_secret(left, diff.old.file)
        message = f"`{shorten(added[0])}` is no longer under `{label}` in {place.path}."
    elif unlisted:
        item = _unless_secret(unlisted, diff.new.file)
        message = f'{place} has gained "{item}", which the fact does not list.'
    elif old and new:
        message = f"{_became(diff, old)} in {place.path}."
        if says:
            message = f"The fact says {_quote(says)}, but {message}"
    elif says:
        message = f"The fact says {_quote(says)}, which is no longer in {place}."
    else:
        message = f"{place} was rewritten since the fact was confirmed."
    return Evidence(State.CHANGED, message, lines, lost)


def gone(place: Place, before: Excerpt, lost: tuple[str, ...]) -> Evidence:
    message = f"What stood at {place} was deleted."
    if place.symbol:
        message = f"{place.path} no longer defines `{place.symbol}`."
    return Evidence(State.MISSING, message, _marked("-", _lines(*before)), lost)


def unsupported(place: Place, now: Excerpt, phrases: dict[str, str]) -> Evidence:
    """The verdict if the evidence lacks some values. Each has its phrase, as "90 days" for 90."""
    message = f"The fact says {_quote(list(phrases.values()))}, which is not in {place}."
    lines = _lines(*now) if place.is_narrow else []
    return Evidence(State.CHANGED, message, _marked("+", lines), tuple(phrases))


def mismatched(place: Place, file: ParsedFile, mismatch: Mismatch) -> Evidence:
    stated, found, number = mismatch
    found = _unless_secret(found, file)
    message = f'The fact says {_quote([stated])}, but {place.path}:{number} says "{found}".'
    line = file.masked_lines[number - 1].strip()
    return Evidence(State.CHANGED, message, _marked("+", [line]), mismatch=True)


def _became(diff: Diff, old: TokenRow) -> str:
    """A row and what replaced it, which may be wrapped over several lines."""
    wrapped = "\n".join(_lines(*diff.successor([old])))
    joined = re.sub(r"(?<=[(\[])\n|,?\n(?=[)\]])", "", wrapped).replace("\n", " ")
    was, now = _from_difference(_lines(diff.old.file, [old])[0], joined, _QUOTED)
    return f"`{shorten(was, _QUOTED)}` became `{shorten(now, _QUOTED)}`"


def _unless_secret(part: str, file: ParsedFile) -> str:
    """A part of a file, which alone might not be known for a secret."""
    shown = "\n".join(file.masked_lines)
    for word in re.findall(r"\w+", part):
        if shown.count(word) < file.content.count(word):
            return MARKER
    return shorten(part)


def _quote(phrases: Sequence[str]) -> str:
    return " and ".join(f'"{shorten(phrase, 40)}"' for phrase in phrases[:_LINES])


def _led_by(first: TokenRow | None, rows: list[TokenRow]) -> list[TokenRow]:
    return list(dict.fromkeys([first, *rows])) if first else rows


def _lines(file: ParsedFile, rows: list[TokenRow]) -> list[str]:
    return [file.masked_lines[row.number - 1].strip() for row in rows]


def _from_difference(old: str, new: str, width: int) -> tuple[str, str]:
    """Two long lines, cut so that they start shortly before they differ."""
    start = shared_start(old, new) - _LEAD
    if max(len(old), len(new)) <= width or start <= 0 or old == new:
        return old, new
    return f"…{old[start:]}", f"…{new[start:]}"


def _marked(sign: str, lines: list[str]) -> tuple[str, ...]:
    marked = [f"{sign} {shorten(line[: 2 * _WIDTH], _WIDTH)}" for line in lines[:_LINES]]
    if len(lines) > _LINES:
        marked.append(f"{sign} … {plural(len(lines) - _LINES, 'more line')}")
    return tuple(marked)
