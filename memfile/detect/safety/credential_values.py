"""Whether a value is a real password or key, and not a word, a placeholder or a reference."""

import re
from itertools import pairwise

from memfile.detect.matcher import fold
from memfile.detect.words import word_set

# A value with one of these in it asks to be replaced.
_STAND_INS = word_set(
    "your my some example sample dummy fake mock placeholder here change changeme changeit "
    "changethis replace insert todo tbd foo bar baz foobar xxx env"
)
# A value made of these alone is a description, or a default that guards nothing.
_GENERIC = word_set(
    "password passwd passphrase pass pwd pw secret token key api user username admin root test "
    "testing dev local demo guest default db database app new old the a postgres postgresql mysql "
    "mariadb redis mongo rabbitmq minio minioadmin none null nil true false undefined empty str "
    "string required optional hash hashed value plain text abc xyz secure strong access auth pat"
)
_FOR_TESTS = word_set("testpass testpassword dummypass dummypassword fakepass fakepassword")


def name_words(name: str) -> list[str]:
    """The last words of a name such as `DB_PASS`, `clientSecret` or "API key"."""
    spaced = "".join(f"{a} " if a.islower() and b.isupper() else a for a, b in pairwise(f"{name} "))
    return fold(spaced).split()[-3:]


def _is_reference(value: str) -> bool:
    """Whether `value` stands for a credential that is kept somewhere else."""
    lower = value.lower()
    if any(part in lower for part in ("redacted", "example", "xxxx", "***", "...", "…", "://")):
        return True
    return bool(
        re.match(
            r"[<\[{(%/~•\\-]|#\D*$|\.\.?/|\.[a-z]|[A-Z]:\\|arn:|!\w+$"  # a slot, a path, a tag
            r"|.*(?:\$[{(]|\{\{)"  # a template
            r"|\$(?:[A-Z_][A-Z_0-9]*|[a-z_][A-Za-z_:.]*|\d)(?![\w$!@#])|\$2[aby]\$|\$argon"
            r"|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$"  # a variable's name
            r"|[&*]?[A-Za-z_][\w.:]*[(\[<](?![A-Za-z]*\d+[A-Za-z][^)\]>]*$)"  # a call or a type
            r"|[A-Za-z_]+(?:(?:\??\.|::|->)[A-Za-z_]+)+!?$"  # an attribute
            r"|[\w.-]+(?:/[a-z_.-]+\d?)+/?$|[\w./-]+\.[a-z]{2,4}(?::[\d-]+|#\w+)?$",  # file
            value,
        )
    )


def is_password(value: str, *, certain: bool) -> bool:
    """Whether `value` is a real password. Unless its place makes that `certain`, words are not."""
    if len(value) < 6 or not value.isascii():
        return False
    if " " in value and not (certain and _is_passphrase(value)):
        return False
    if (not certain and _is_wording(value)) or _is_reference(value):
        return False
    if re.fullmatch(r"[a-z_-]+[_-](?:password|pass|secret)|.+@[\w.-]+\.[a-z]{2,}", value):
        return False
    if value.lower() in _FOR_TESTS:
        return False
    words = name_words(value.rstrip("0123456789"))
    if value.lower().startswith(("your", "mypass", "mysecret")) or len(set(value)) < 3:
        return False
    if not _STAND_INS.isdisjoint(fold(value).split()):
        return False
    is_plain = value.replace("_", "").replace("-", "").isalnum()
    counts_up = "1234567890".startswith("".join(filter(str.isdigit, value)))
    return not (is_plain and counts_up and _GENERIC.issuperset(words))


def _is_passphrase(value: str) -> bool:
    """Whether a value with spaces in it is something other than a label, message or command."""
    words = value.split()
    is_plain = all(word.isalnum() for word in words)
    return (
        is_plain
        and len(words) >= 3
        and _GENERIC.isdisjoint(fold(value).split())
        and (words[-1].isdigit() or min(map(len, words)) >= 5)
    )


def _is_wording(value: str) -> bool:
    """Whether `value` reads as part of a sentence: words, a quantity, a date or an algorithm."""
    if not any(map(str.isdigit, value)) and not any(sign in value[1:-1] for sign in "!@#$%^&*"):
        return True
    return bool(
        re.match(
            r"(?i)(?:sha|md|aes|rsa|argon|pbkdf|base|utf|pkcs|rfc|oauth|scram|bcrypt|ed|x|v)-?\d"
            r"|scram-|1password|\d{1,3}(?:[-+]\d*)*-?[a-z]*(?:-[a-z]+)*$|\d{4}-\d\d-\d\d|\d+\.\d"
            r"|(?:e2e|i18n|l10n|a11y|k8s|min\d|max\d)"
            r"|[a-z_]+=|(?-i:[A-Z]{2,}-\d+$)",
            value,
        )
    )


def _is_identifier(value: str) -> bool:
    """Whether `value` is mostly pronounceable words, as `Auth0ClientV2Provider` is."""
    words = re.findall(r"(?:[A-Z]|(?<![A-Za-z\d]))[a-z]{2,}", value)
    letters = "".join(words).lower()
    vowels = sum(map(letters.count, "aeiou"))
    return len(words) > 1 and len(letters) >= len(value) / 2 and vowels >= len(letters) / 3


def is_key(value: str, shortest: int = 16) -> bool:
    """Whether `value` looks drawn at random rather than written."""
    if len(value) < shortest or " " in value or not value.isascii():
        return False
    sample = filter(str.isalnum, value[:64])
    kinds = ["0" if c.isdigit() else "A" if c.isupper() else "a" for c in sample]
    turns = sum(a != b and a + b != "Aa" for a, b in pairwise(kinds))
    is_hex = "0" in kinds and not value.lower().strip("0123456789abcdef")
    if not (is_hex and turns) and turns < max(len(kinds) / (8 if "0" in kinds else 5), 4):
        return False
    if _is_identifier(value):
        return False
    is_public = value.startswith(("pk_", "phc_", "sha256", "sha512", "SHA256", "ssh-", "AAAA"))
    is_address = value.startswith("0x") and len(value) == 42
    return not (is_public or is_address or "your" in value.lower() or _is_reference(value))
