"""The words by which a fact is found."""

import re
import unicodedata

# Thai, Lao, Japanese and Chinese are written without spaces; Korean glues endings to its words.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_WORD = re.compile(rf"([{_UNSPACED}]+)|((?:(?![{_UNSPACED}])[^\W_])+)")
_CAMEL = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_STROKED = str.maketrans("łøđı", "lodi")  # SQLite removes only accents that Unicode can detach
_FILLER = frozenset(
    "a an and are as at be by do does for from how i in is it of on or the to was we what when "
    "where which who why with".split()
)


def indexed(text: str) -> list[str]:
    """Words, the parts of identifiers, and single characters and pairs of unspaced scripts."""
    found: list[str] = []
    for unspaced, word in _WORD.findall(unicodedata.normalize("NFKC", text)):
        found += [*unspaced, *_pairs(unspaced)] if unspaced else _with_parts(word)
    return found


def queried(text: str) -> list[str]:
    """The terms to look for. Filler words count only when there is nothing else."""
    found: list[str] = []
    for unspaced, word in _WORD.findall(unicodedata.normalize("NFKC", text)):
        if unspaced:
            found += _pairs(unspaced) or [unspaced]
        else:
            found += _with_parts(word)
    return list(dict.fromkeys([term for term in found if term not in _FILLER] or found))


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


def _with_parts(word: str) -> list[str]:
    is_camel = word.isascii() and not word[1:].islower() and not word.isupper()
    parts = _CAMEL.findall(word) if is_camel else []
    terms = [word, *parts] if len(parts) > 1 else [word]
    return [term.casefold().translate(_STROKED) for term in terms]
