"""How a change of evidence is told: one sentence, and a few lines of before and after."""

import re
from collections.abc import Sequence

from memfile.detect.safety.secrets import MARKER
from memfile.display import mask, plural, shorten
from memfile.document.sources import Place
from memfile.sources.cited_file import Excerpt, ParsedFile, TokenRow
from memfile.sources.diff import Diff, shared_start
from memfile.sources.evidence import Evidence, State
from memfile.sources.judge import Objection
from memfile.sources.terms import Terms
from memfile.sources.values import Mismatch, has_amount

_LINES = 3
_WIDTH = 100  # characters of a line in the diff
_QUOTED = 72  # and of one in the sentence
_MARGIN = 500  # kept around a difference in a long line, so that a secret is masked whole
_LEAD = 30  # characters shown before a difference in a long line


def edited(place: Place, diff: Diff, objection: Objection | None) -> Evidence:
    """The verdict on evidence that differs. The rows that the objection is about come first."""
    old = objection.old if objection else None
    new = objection.new if objection else None
    removed = _shown(diff.old.file, _led_by(old, diff.removed))
    added = _shown(diff.new.file, _led_by(new, diff.added))
    if removed and added:
        removed[0], added[0] = _from_difference(removed[0], added[0])
    lines = (*_marked("-", removed, len(diff.removed)), *_marked("+", added, len(diff.added)))
    if not objection:
        message = f"{place} was edited, and what the fact names is still there."
        return Evidence(State.TOUCHED, message, lines)
    if objection.left:
        label = _unless_secret(objection.left, diff.old.file)
        message = f"`{shorten(added[0])}` is no longer under `{label}` in {place.path}."
    elif objection.unlisted:
        item = _unless_secret(objection.unlisted, diff.new.file)
        message = f'{place} has gained "{item}", which the fact does not list.'
    elif old and new:
        message = f"{_became(diff, old)} in {place.path}."
        if objection.says:
            message = f"The fact says {_quote(objection.says)}, but {message}"
    elif objection.says:
        message = f"The fact says {_quote(objection.says)}, which is no longer in {place}."
    else:
        message = f"{place} was rewritten since the fact was confirmed."
    return Evidence(State.CHANGED, message, lines, tuple(value.text for value in objection.lost))


def _became(diff: Diff, old: TokenRow) -> str:
    """A row and what replaced it, which may be wrapped over several lines."""
    lines = [_line(diff.new.file, row).strip() for row in diff.successor([old]).rows]
    joined = re.sub(r"(?<=[(\[])\n|,?\n(?=[)\]])", "", "\n".join(lines)).replace("\n", " ")
    was, now = _from_difference(_line(diff.old.file, old).strip(), joined, _QUOTED)
    return f"`{shorten(was, _QUOTED)}` became `{shorten(now, _QUOTED)}`"


def gone(claim: Terms, place: Place, before: Excerpt) -> Evidence:
    if place.symbol:
        message = f"{place.path} no longer defines `{place.symbol}`."
    else:
        message = f"What stood at {place} was deleted."
    diff = _marked("-", _shown(before.file, before.rows), len(before.rows))
    lost = tuple(value.text for value in claim.values if value.is_in(before.code))
    return Evidence(State.MISSING, message, tuple(diff), lost)


def past_the_end(place: Place, length: int) -> Evidence:
    return Evidence(State.MISSING, f"There is no {place}; the file has {plural(length, 'line')}.")


def unsupported(claim: Terms, place: Place, now: Excerpt) -> Evidence | None:
    """The verdict if the evidence lacks a number that the fact states, or all that it quotes."""
    code = now.code if place.is_narrow else now.file.content
    absent = [value for value in claim.numbers if not value.is_in(code)]
    absent = [value for value in absent if not has_amount(value.phrase, code)]
    quoted = [value for value in claim.values if value.kind == "quoted"]
    if not any(value.is_in(code) for value in quoted):
        absent += quoted
    if not absent:
        return None
    rows = now.rows if place.is_narrow else []
    return Evidence(
        State.CHANGED,
        f"The fact says {_quote([value.phrase for value in absent])}, which is not in {place}.",
        tuple(_marked("+", _shown(now.file, rows), len(rows))),
        tuple(value.text for value in absent),
    )


def mismatched(place: Place, file: ParsedFile, mismatch: Mismatch) -> Evidence:
    found = _unless_secret(mismatch.found, file)
    message = (
        f"The fact says {_quote([mismatch.stated])}, "
        f'but {place.path}:{mismatch.line} says "{found}".'
    )
    line = _marked("+", [file.masked_lines[mismatch.line - 1].strip()], 1)
    return Evidence(State.CHANGED, message, tuple(line), mismatch=True)


def _unless_secret(part: str, file: ParsedFile) -> str:
    """A part of a file, which alone might not be known for a secret."""
    shown = "\n".join(file.masked_lines)
    if all(shown.count(word) == file.content.count(word) for word in re.findall(r"\w+", part)):
        return shorten(part)
    return MARKER


def numbered(excerpt: Excerpt) -> list[tuple[int, str]]:
    return [(row.number, _line(excerpt.file, row)) for row in excerpt.rows]


def _quote(phrases: Sequence[str]) -> str:
    return " and ".join(f'"{shorten(phrase, 40)}"' for phrase in phrases[:_LINES])


def _led_by(first: TokenRow | None, rows: list[TokenRow]) -> list[TokenRow]:
    return [first, *(row for row in rows if row is not first)] if first else rows


def _line(file: ParsedFile, row: TokenRow) -> str:
    return file.masked_lines[row.number - 1]


def _shown(file: ParsedFile, rows: list[TokenRow]) -> list[str]:
    return [_line(file, row).strip() for row in rows[:_LINES]]


def _from_difference(old: str, new: str, width: int = _WIDTH) -> tuple[str, str]:
    """Two long lines, cut so that they start shortly before they differ."""
    start = max(shared_start(old, new) - _MARGIN, 0)
    old, new = (mask(line[start : start + 2 * _MARGIN]) for line in (old, new))
    same = shared_start(old, new)
    fits = max(len(old), len(new)) <= width
    if fits or same <= _LEAD or old == new:
        return old, new
    return f"…{old[same - _LEAD :]}", f"…{new[same - _LEAD :]}"


def _marked(sign: str, lines: list[str], total: int) -> list[str]:
    marked = [f"{sign} {shorten(line[: 2 * _MARGIN], _WIDTH)}" for line in lines]
    if total > len(lines):
        marked.append(f"{sign} … {plural(total - len(lines), 'more line')}")
    return marked
