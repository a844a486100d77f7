"""Facts of the form `key: value`, where a new value may take the place of the old."""

from typing import Literal

from memfile.detect.words import FILLER, is_name, is_quoted, tokens, word_set

_LABELS = word_set(
    """note notes nb important warning caution tip hint info fyi todo fixme reminder remember
    example examples e.g see gotcha caveat update edit correction fact rule lesson learning
    decision problem issue bug fix solution reason why result context pattern preference
    observation insight summary critical next question answer q a http https file files"""
)
# Nouns that have one value at a time: "the default branch is main".
ATTRIBUTES = word_set(
    """branch name owner lead maintainer contact manager language framework database region zone
    timezone version port format license licence editor shell diet currency provider host address
    email url path directory folder prefix theme colour color runner linter formatter tool level
    mode engine backend plan tier default encoding locale channel bucket model limit timeout
    command"""
)
QUALITIES = word_set(
    """fast slow large small big old new stable flaky public private required optional important
    empty long short safe secure read-only available mandatory unique simple strict not"""
)
_SWITCHES = word_set("public private required optional enabled disabled")
_COPULAS = word_set("is are was were")
_LONGEST_KEY = 4  # words
_LONGEST_VALUE = 5
_LONGEST_PLAIN_VALUE = 3
_LONGEST_UNSPACED_VALUE = 6  # characters; in Chinese or Japanese, a whole clause is one token


def key_of(text: str) -> str | None:
    """The key of a `key: value` fact, in lower case. Each side is a few words; `Note:` is none."""
    key, _, value = text.replace("*", "").partition(": ")
    names = key.replace("`", "").replace("_", " ").casefold().split()
    if names[:1] == ["the"]:
        del names[0]
    words = value.split()
    if not names or not words or len(names) > _LONGEST_KEY or len(words) > _LONGEST_VALUE:
        return None
    is_label = names[0] in _LABELS and names[-1] in _LABELS
    is_clause = not _COPULAS.isdisjoint((*names, *words))
    is_inside_code = key.count("`") % 2 == 1
    if is_label or is_clause or is_inside_code or ":" in key or not any(map(str.isalpha, key)):
        return None
    return " ".join(names)


def plain_value(text: str) -> Literal["quantity", "name"] | None:
    """What kind of value a `key: value` fact has. None if it says something about its key."""
    key = key_of(text)
    if key is None:
        return None
    value = text.replace("*", "").partition(": ")[2]
    words = [token for token in tokens(value) if token[0].isalnum() or is_quoted(token)]
    if not words or len(words) > _LONGEST_PLAIN_VALUE or any(map(_is_unspaced_clause, words)):
        return None
    if words[0].removeprefix("v")[:1].isdigit():
        return "quantity"
    if len(words) == 1:
        describes = words[0].lower() in QUALITIES or words[0].endswith("ed")
        return None if describes and words[0].lower() not in _SWITCHES else "name"
    if not FILLER.isdisjoint(map(str.lower, words)):
        return None
    has_one_value = key.split()[-1] in ATTRIBUTES
    return "name" if has_one_value or all(map(is_name, words)) else None


def _is_unspaced_clause(word: str) -> bool:
    return len(word) > _LONGEST_UNSPACED_VALUE and max(word) >= "\u3040"
