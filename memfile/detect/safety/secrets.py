"""Credentials in text: finding them, and masking them for output."""

import re
from collections.abc import Iterator

from memfile.detect import Hit
from memfile.detect.matcher import merged
from memfile.detect.safety import passwords, vendor_tokens

MARKER = "REDACTED"

_WRAP = r"\r?\n(?= )|(?<=\w)\r?\n(?=[\w`])"
_PRIVATE_KEY = "a private key"
_GAP = r"(?:[\s>]|\\[rn]){0,40}+"
_KEY_BLOCK = (
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    rf"(?:{_GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{1,80}}){{0,4}}"
    rf"(?P<body>(?:{_GAP}[A-Za-z0-9+/=]{{16,}}+)*+)"
    rf"(?:(?:{_GAP}[A-Za-z0-9+/=]{{1,15}}){{0,2}}{_GAP}-----END [A-Z0-9 ]{{1,40}}-----)?"
)
# How OpenSSH, PKCS #1, PKCS #8, EC and Ed25519 private keys start in base64.
_KEY_OPENINGS = (
    "b3BlbnNzaC1rZXktdjE",
    "IBAAK",
    "IBADANBgkqhkiG9w0",
    "MHcCAQEEI",
    "MC4CAQAwBQYDK2V",
)
_KEY_BODY = rf"\b(?:MII\w{{3}})?(?:{'|'.join(_KEY_OPENINGS)})(?:{_GAP}[A-Za-z0-9+/=]{{16,}}+)++"
_KEY_LINE = r"(?<![^\s\"'`])[+-]?((?:[A-Za-z0-9+/]{6})?[A-Za-z0-9+/]{64})(?![^\s\"'`])"


def find(text: str) -> Iterator[Hit]:
    yield from merged([*_private_keys(text), *vendor_tokens.find(text), *passwords.find(text)])


def mask(text: str) -> str:
    """`text` with a marker for each secret, and for what may be one line out of a private key."""
    while hits := merged([*find(text), *_wrapped(text), *_key_lines(text)]):
        pieces, done = [], 0
        for start, end, _ in hits:
            pieces += [text[done:start], vendor_tokens.prefix_of(text[start:end]), MARKER]
            done = end
        text = "".join(pieces) + text[done:]
    return text


def _wrapped(text: str) -> Iterator[Hit]:
    """Secrets that show only when a line is read as going on from the one before."""
    joined = re.sub(_WRAP, lambda wrap: " " * len(wrap[0]), text)
    if joined != text:
        yield from find(joined)


def _private_keys(text: str) -> Iterator[Hit]:
    if "PRIVATE KEY" in text:
        for match in re.finditer(_KEY_BLOCK, text):
            if match["body"].strip("xX \r\n") or not _is_mention(text, match.end()):
                yield Hit(*match.span(), _PRIVATE_KEY)
    if any(opening in text for opening in _KEY_OPENINGS):
        yield from (Hit(*match.span(), _PRIVATE_KEY) for match in re.finditer(_KEY_BODY, text))


def _is_mention(text: str, end: int) -> bool:
    """Whether a key's first line, with no body after it, is quoted or followed by a stand-in."""
    after = text[end : end + 40].replace("\\n", " ").lstrip()
    return after.startswith((*"`'\"…<[({$*", "...", "your", "YOUR")) or "..." in after


def _key_lines(text: str) -> Iterator[Hit]:
    """Lines of a PEM body. Alone, they could as well be a certificate's, so they are no finding."""
    if len(text) >= 64 and max(map(len, text.split()), default=0) >= 64:
        for match in re.finditer(_KEY_LINE, text):
            line = match[1]
            is_mixed = sum(map(str.isupper, line)) >= 16 and sum(map(str.islower, line)) >= 8
            if is_mixed and MARKER not in line:
                yield Hit(*match.span(1), _PRIVATE_KEY)
