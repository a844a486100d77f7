"""Characters that a model reads and a person does not see."""

import re
import unicodedata
from collections.abc import Iterator

from memfile.detect import Hit


def _chars(*ranges: tuple[int, int]) -> frozenset[str]:
    return frozenset(chr(code) for first, last in ranges for code in range(first, last + 1))


# Not the bell or the vertical tab: they hide nothing, and a shell's escapes leave them behind.
_CONTROLS = _chars((0x00, 0x06), (0x08, 0x08), (0x0E, 0x1F), (0x7F, 0x7F))
_C1_CONTROLS = _chars((0x80, 0x84), (0x86, 0x9F))
_OVERRIDES = _chars((0x202D, 0x202E))
_EMBEDDINGS = _chars((0x202A, 0x202C), (0x2066, 0x2069))
_TAGS = _chars((0xE0000, 0xE007F))
_SELECTORS = _chars((0xFE00, 0xFE0F), (0xE0100, 0xE01EF))
_ZERO_WIDTH = _chars((0x200B, 0x200F), (0x2060, 0x2064), (0x206A, 0x206F), (0xFFF9, 0xFFFB)) | set(
    "\a\u00ad\u034f\u061c\u115f\u1160\u180e\u3164\ufeff\uffa0"
)
_INVISIBLE = _CONTROLS.union(_C1_CONTROLS, _OVERRIDES, _EMBEDDINGS, _TAGS, _SELECTORS, _ZERO_WIDTH)
_PLAIN_ASCII = bytes(range(0x20, 0x7F)) + b"\t\n\r"
_EMOJI_PARTS = frozenset("\ufe0e\ufe0f\u200d")
_FLAG = "\U0001f3f4[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e007a]{1,4}\U000e007f[\ufe0f\u200b]?"


def find(text: str) -> Iterator[Hit]:
    unusual = text.encode(errors="ignore").translate(None, _PLAIN_ASCII).decode()
    present = _INVISIBLE.intersection(unusual)
    if not present:
        return
    for run in re.finditer(f"[{''.join(sorted(present))}]+", text):
        if what := _describe(text, *run.span()):
            yield Hit(*run.span(), what)


def _describe(text: str, start: int, end: int) -> str | None:
    """What the invisible characters `text[start:end]` are, unless ordinary writing needs them."""
    run = text[start:end]
    chars = set(run)
    before, after = text[max(start - 1, 0) : start], text[end : end + 1]
    # After another non-ASCII character, a C1 code is UTF-8 that was once read as Latin-1.
    if chars & _CONTROLS or (chars & _C1_CONTROLS and before.isascii()):
        return "a control character"
    if chars & _OVERRIDES or (chars & _EMBEDDINGS and not _near_right_to_left(text, start)):
        return "a text-direction override"
    if chars & _TAGS:
        return None if re.fullmatch(_FLAG, before + run) else "a run of invisible tag characters"
    if chars & _SELECTORS and not _selects_a_form(before, run):
        return "a run of invisible variation selectors"
    if _is_latin(before) and _is_latin(after) and (before + after).strip("0123456789"):
        is_hyphenation = run == "\u00ad" and text[max(start - 2, 0) : end + 2].count(run) == 1
        return None if is_hyphenation else "a zero-width character inside a word"
    if sum(char in _ZERO_WIDTH for char in run) >= (4 if len(chars) > 1 else 8):
        return "a run of zero-width characters"
    return None


def _is_latin(char: str) -> bool:
    return char.isalnum() and (char.isascii() or unicodedata.name(char, "").startswith("LATIN"))


def _near_right_to_left(text: str, at: int) -> bool:
    before, after = text[max(at - 80, 0) : at], text[at : at + 80]
    line = before.rpartition("\n")[2] + after.partition("\n")[0]
    return any(char.isalpha() and unicodedata.bidirectional(char) in ("R", "AL") for char in line)


def _selects_a_form(base: str, run: str) -> bool:
    """Whether the selectors in `run` choose how an emoji or an ideograph is drawn."""
    selectors = [char for char in run if char in _SELECTORS]
    if _EMOJI_PARTS.issuperset(selectors):
        return len(selectors) <= 3
    return len(selectors) == 1 and not base.isascii()
