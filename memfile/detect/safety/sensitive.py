"""Spot facts where a wrong value sends money, messages or access to the wrong party."""

import re

from memfile.detect.words import word_set

_PAYMENT = word_set(
    """iban bic swift bank payee payout payment pay paid card wallet invoice remittance wire
    beneficiary routing paypal payroll billing"""
)
_RECIPIENTS = word_set(
    "recipient cc bcc email mail address contact webhook notify notified forward forwarded"
)
_ACCESS = word_set(
    """access admin administrator permission privilege role owner approver approve approval sudo
    root superuser credential password allowlist whitelist authorized authorised grant granted
    acl login maintainer signer reviewer"""
)
_TOPICS = _PAYMENT | _RECIPIENTS | _ACCESS
_TUNING = r"\b\d{1,4} (?:times|retries|ms|seconds?|minutes?|hours?|days?|rows|[kmg]b)\b"
_PHRASES = (
    r"\b(?:go(?:es)?|ships?|sen[dt]s?|deliver(?:s|ed)?|reports?) (?:\w+ ){0,4}to\b"
    r"|\b(?:account (?:number|no)|sort code|(?:ssh|api|deploy|signing) key)"
    r"|\b(?:can|may|allowed to) (?:deploy|merge|push|delete|publish|sign)\b"
)


def is_sensitive(text: str) -> bool:
    """Whether a fact concerns payment details, recipients or access rights.

    It errs towards yes: the only cost is that a person must confirm the replacement.
    """
    words = re.findall(r"[^\W_]+", text.casefold())
    # "Payments are retried 3 times" tunes a system; it names no account and no person.
    topics = _ACCESS if re.search(_TUNING, " ".join(words)) else _TOPICS
    return (
        any(word in topics or word.removesuffix("s") in topics for word in words)
        or re.search(r"\w@\w", text) is not None
        or re.search(_PHRASES, " ".join(words)) is not None
    )
