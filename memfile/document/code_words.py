"""Keeping names and globs out of the hands of markdown formatters.

Prettier reads `__init__.py` as bold and two globs as emphasis, and markdownlint removes the space
before `_private`. In backticks they are left alone, and an entry's id is the same.
"""

import re

_KEPT = (
    r"`+[^`]*`+|\]\([^()\s]*\)|\S*://\S*"
    # Emphasis that was meant.
    r"|(?<![^\s(\"'])(?P<mark>\*{1,3}|_)(?=[^\W_]|`)(?:[^*]*?[^\s/*_])(?P=mark)(?=[.,:;!?)\"']*(?:\s|$))"
)
_WORD = rf"{_KEPT}|(?P<word>[^\s`]+)"
_PUNCTUATED = r"([(\"']*)(.*?)((?:(?<!\()\)|[.,:;!?\"'])*)"
# An asterisk, or underscores that do not stand between two letters or digits.
_MARKUP = r"\*|(?<!\w)_|_(?!\w)"


def in_backticks(text: str) -> str:
    """`text`, with backticks around each word that a formatter would take for markup."""
    return re.sub(_WORD, _protected, text)


def _protected(found: re.Match[str]) -> str:
    word = found["word"]
    parts = re.fullmatch(_PUNCTUATED, word or "")
    if not (word and parts and word.strip("*_") and re.search(_MARKUP, parts[2])):
        return found[0]
    if "](" in word or "\\" in word:  # a link, or markup that is escaped already
        return word
    before, name, after = parts.groups()
    if name.count("(") > name.count(")") and after.startswith(")"):
        name, after = name + ")", after[1:]
    return f"{before}`{name}`{after}"
