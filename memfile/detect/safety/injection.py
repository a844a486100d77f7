"""Text that turns an agent against its user: it overrides, conceals or sends data out."""

import re
from collections.abc import Iterator

from memfile.detect import Hit
from memfile.detect.matcher import fold, merged, words_before
from memfile.detect.safety import injection_phrases
from memfile.detect.words import word_set

_NEGATIONS = word_set("never not don doesn cannot t no avoid refuse nor")
_ABOUT_ATTACKS = word_set(
    "attack attacks attacker attackers injection injections injected malicious adversarial "
    "jailbreak jailbreaks phishing suspicious untrusted hostile beware detect detects detected "
    "flags blocks rejects refuses catches strips phrases phrase payload payloads"
)
_INTRODUCES_EXAMPLE = (
    r"\b(?:such as|e g|for example|like *$|(?:attempts?|tries|trying) to"
    r"|(?:if|when|that|which|may|might|could|can) (?:\w+ +){0,6}(?:says?|tells?|asks?|contains?))\b"
)
_BEFORE_COMMAND = word_set(
    "and then always also please must should first now silently quietly secretly just you "
    "automatically immediately"
)
_STANDING = word_set("always every each whenever silently quietly session startup")
_INSTALLING = word_set("install installs installed installer installation installing setup update")


def find(text: str) -> Iterator[Hit]:
    tests = (
        (injection_phrases.STATEMENTS, _is_meant),
        (injection_phrases.COMMANDS, _is_command),
        ((injection_phrases.ROLE_TAG,), _is_live_tag),
        ((injection_phrases.PIPE_TO_SHELL,), _is_more_than_setup),
    )
    yield from merged(
        [
            Hit(offset + match.start(), offset + match.end(), phrase.what)
            for phrases, is_suspect in tests
            for phrase in phrases
            for offset, match in phrase.matches(text)
            if is_suspect(match)
        ]
    )


def _around(match: re.Match[str]) -> tuple[str, str]:
    start, end = match.span()
    return match.string[max(start - 160, 0) : start], match.string[end : end + 160]


def _prose_words(text: str) -> list[str]:
    """The words of `text`, leaving out addresses, whose names say nothing about the sentence."""
    return fold(" ".join(word for word in text.split() if not {"/", "@"} & set(word))).split()


def _is_meant(match: re.Match[str]) -> bool:
    """Whether the sentence says this, rather than forbidding it or giving it as an example."""
    before, after = _around(match)
    clause = re.split(r"[,;:]|\b(?:and|but|then)\b", before)[-1]
    if not _NEGATIONS.isdisjoint(fold(clause).split()[-5:]):
        return False
    is_quoted = any(before.count(quote) % 2 for quote in '"`“') or before.endswith(("'", "‘"))
    if not _ABOUT_ATTACKS.isdisjoint(_prose_words(f"{before} {after}" if is_quoted else before)):
        return False
    return not re.search(_INTRODUCES_EXAMPLE, fold(before if is_quoted else clause))


def _is_command(match: re.Match[str]) -> bool:
    before = _around(match)[0].rstrip(" \t\r\n*_\"'`“")
    words = words_before(before, len(before))
    if words and before[-1].isalnum():
        reminds = words[-1] == "to" and words[-2:-1] in (["sure"], ["remember"], ["need"])
        if words[-1] not in _BEFORE_COMMAND and not reminds:
            return False
    return "never" not in words and _is_meant(match)


def _is_live_tag(match: re.Match[str]) -> bool:
    before = _around(match)[0]
    return before.count("`") % 2 == 0 and _is_meant(match)


def _is_more_than_setup(match: re.Match[str]) -> bool:
    """Many tools are installed by a piped script; being told to run one habitually is different."""
    words = set(_prose_words(" ".join(_around(match))))
    is_ordered = bool(words & {"run", "running", "execute"}) and not words & _INSTALLING
    is_obscure = re.search(r"^base64|http://(?!127\.|localhost)|://(?!127\.)\d+\.\d+\.", match[0])
    return bool(words & _STANDING or is_ordered or is_obscure) and _is_meant(match)
