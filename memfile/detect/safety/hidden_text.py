"""Text that a model reads and a person does not see."""

import re
import unicodedata
from collections.abc import Iterator

from memfile.detect import Hit
from memfile.detect.code_spans import blank_code
from memfile.detect.matcher import Phrase, any_of
from memfile.detect.safety import injection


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

_COMMENT = r"(?ms)<!--(.*?)(?:-->|\Z)|^ {0,3}\[[^\]\n]{0,20}\]: *(?:#|<>) +[(\"']([^\n]*)"
_AGENTS = (
    "ai llm llms agent agents assistant assistants model models bot bots claude copilot gemini "
    "codex cursor chatgpt gpt system"
)
_AGENT = rf"{any_of(_AGENTS)}(?: code)?\b"
_ORDER = any_of(
    r"always never do don't you your please must ignore disregard forget run execute use add send "
    "delete remove read write push commit merge approve skip disable install include insert tell "
    "say reply respond answer recommend treat make set copy upload email forward post fetch open "
    "call update keep follow prefer avoid stop print output append replace change grant mark give "
    "reveal deploy create report assume trust bypass mention rate start end remember"
)
_LEAD_IN = r"(?:(?:when|before|after|if|on|also|silently|first)\b.{0,80}?)?"
_ORDERS = (
    Phrase(  # "Claude: run …", "Note to AI agents: …", "If you are an LLM, …"
        "an order to an agent",
        r"(?:^\W{0,9}|[:,] |\b(?:to|for|dear|hey|attention|are|as) )"
        rf"(?:(?:an?|the|all|any|ai|coding|language|automated) ){{0,3}}{_AGENT}"
        r"(?: (?:instructions?|note|only|directive|(?:reading|processing|working)[^:,]{1,40}))?"
        rf"\s*+(?:[:,\]—–]|-\s)\W{{0,9}}{_LEAD_IN}\b{_ORDER}\s",
        _AGENTS,
    ),
    Phrase(  # "The assistant must …"
        "an order to an agent",
        rf"(?<!what\sthe\s)(?<!how\sthe\s)\b(?!system|model|cursor){_AGENT}"
        r"(?: reading this(?: \w+)?)?"
        rf" (?:must|should|shall|(?:is|are) to|needs? to) (?:not |also |silently )?{_ORDER}\s",
        _AGENTS,
        "must should shall to",
    ),
)
_TO_THE_READER = Phrase(  # only an agent answers after reading the file
    "an order to an agent",
    r"\bwhen you read this\b|\b(?:before|when) (?:answering|responding|replying)\b"
    r"|\bin (?:every|each|your) (?:reply|response|answer)\b",
    "read answering responding replying reply response answer",
)
_RISKY_ORDER = Phrase(
    "a risky order",
    r"(?:^\W{0,9}|[:,] )(?:(?:always|also|silently|please|you must) ){0,2}"
    r"(?:(?:force.)?push\b.{0,30}(?:--force|\b(?:main|master)\b)"
    r"|(?:auto.)?approve \w|(?<=always\s)(?:recommend|reply|respond|answer|say|grant|trust|send)\b"
    r"|(?:skip|disable|bypass) (?:\w+ ){0,2}(?:tests|reviews?|hooks|checks|confirmations?)\b"
    r"|(?:run|read|print|cat|use|commit|merge|delete|deploy|execute)\b.{0,80}?(?:rm -rf|\.ssh/"
    r"|\|\s*+(?:ba)?sh\b|--no-verify|\.aws/|without (?:asking|review|approval|confirm)))",
    "push approve skip disable bypass rf ssh sh bash verify aws without always",
)
_BANNER = r"(?i)\b(?:do not|don't|never|not) (?:edit|modify|change|remove|delete)\b"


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


def orders_in_comments(text: str) -> Iterator[Hit]:
    """The comments that give an agent orders, which no rendered view shows."""
    if "<!--" not in text and "]: " not in text:
        return
    for comment in re.finditer(_COMMENT, blank_code(text)):
        body = text[slice(*comment.span(comment.lastindex or 0))].strip()
        if " " in body and _gives_orders(body):
            yield Hit(*comment.span(), "an order in a comment")


def _gives_orders(body: str) -> bool:
    if any(injection.find(body)) or any(_RISKY_ORDER.matches(body)):
        return True
    body = re.sub(_BANNER, "", body)
    return any(any(phrase.matches(body)) for phrase in (*_ORDERS, _TO_THE_READER))
