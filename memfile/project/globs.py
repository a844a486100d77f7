"""Paths and globs as the settings spell them, from the root."""

import re
from collections.abc import Iterable
from functools import cache

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def matches(patterns: tuple[str, ...], name: str) -> bool:
    return bool(patterns and _compiled(patterns).fullmatch(name))


def contains(patterns: tuple[str, ...], name: str) -> bool:
    """Whether a pattern matches `name`, or a folder that it is in."""
    return matches(_with_contents(patterns), name)


def fragments(patterns: Iterable[str]) -> list[str]:
    """For each pattern, a text that is in every path that it matches or contains."""
    found = []
    for pattern in patterns:
        literals = re.split(r"\*\*/?|[*?]", cleaned(pattern).strip("/"))
        found.append(max(literals, key=len))
    return found


def cleaned(pattern: str) -> str:
    return pattern.replace("\\", "/").removeprefix("./")


@cache
def _with_contents(patterns: tuple[str, ...]) -> tuple[str, ...]:
    found = []
    for pattern in patterns:
        path = cleaned(pattern).strip("/")
        found += [path, f"{path}/**"]
    return tuple(found)


@cache
def _compiled(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(_as_regex, patterns)), re.DOTALL)


def _as_regex(pattern: str) -> str:
    pieces = re.split(r"(\*\*/?|[*?])", cleaned(pattern))
    return "".join(_WILDCARDS.get(piece) or re.escape(piece) for piece in pieces)
