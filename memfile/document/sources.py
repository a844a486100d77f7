"""What a fact's `source` field names."""

import re
from functools import lru_cache
from typing import NamedTuple

_PLACE = re.compile(
    r"(?P<path>[^:#]+?)"
    r"(?:(?::|#L| lines? )(?P<first>\d{1,9})(?:[-–]L?(?P<last>\d{1,9})|:\d+)?"
    r"|(?:#|::)(?P<symbol>.+))?"
)
_ADDRESS = re.compile(r"(?:https?://|www\.)[^\s<>()`\"',]+", re.IGNORECASE)
_OUTSIDE = re.compile(
    r"(?:(?:an?|the|from|customer|vendor|user|external|inbound|forwarded|support|pdf)(?:'s)? ){0,3}"
    r"(?:web(?: ?(?:page|site|search|fetch))?|internet|e-?mail(?:ed)?|upload(?:ed)?|attachment"
    r"|blog|forum|stack ?overflow|reddit|wikipedia|tweet)s?(?:$|[\s:(])"
    r"|(?:[\w-]+\.)+(?:com|org|net|io|dev|ai)(?:/|$)",
    re.IGNORECASE,
)


class Place(NamedTuple):
    """A source that may be a file: `path`, `path:12`, `path:12-20` or `path#symbol`."""

    path: str
    lines: tuple[int, int] | None = None
    symbol: str | None = None

    def __str__(self) -> str:
        if self.lines:
            first, last = self.lines
            return f"{self.path}:{first}" + (f"-{last}" if last != first else "")
        return f"{self.path}#{self.symbol}" if self.symbol else self.path


def split_sources(source: str) -> list[str]:
    """The several sources in `a.py:3, Dana`."""
    if "," not in source and ";" not in source and " and " not in source and " + " not in source:
        return [source]
    return [part for part in re.split(r"[,;] | and | \+ ", source) if part.strip()]


@lru_cache(maxsize=4096)
def place_of(source: str) -> Place | None:
    """`source` read as a place in a file. Whether that file exists is for the caller to see."""
    link = re.fullmatch(r"\[[^\]]*\]\(([^)]+)\)", source) if source.startswith("[") else None
    found = _PLACE.fullmatch((link[1] if link else source).strip("` ")[:500])
    if not found:
        return None
    path = found["path"].replace("\\", "/").removeprefix("./")
    if found["first"]:
        return Place(path, lines=(int(found["first"]), int(found["last"] or found["first"])))
    return Place(path, symbol=found["symbol"])


def is_outside(source: str, trusted: tuple[str, ...] = ()) -> bool:
    """Whether `source` names only outside content: web pages, emails or uploads."""
    return all(_is_outside(part.strip("`<> "), trusted) for part in split_sources(source))


def _is_outside(source: str, trusted: tuple[str, ...]) -> bool:
    if "://" in source or "www." in source.lower():
        addresses = _ADDRESS.findall(source)
        if addresses:
            return not all(any(_is_under(a, prefix) for prefix in trusted) for a in addresses)
    return bool(_OUTSIDE.match(source[:200])) and not any(_is_under(source, p) for p in trusted)


def _is_under(address: str, prefix: str) -> bool:
    """A prefix ends at a path boundary: `https://a.com` does not cover `https://a.com.b.net`."""
    rest = address[len(prefix) :]
    at_boundary = prefix.endswith("/") or rest[:1] in ("", "/", "?", "#")
    climbs = ".." in rest.lower().replace("%2e", ".").split("/")
    return address.lower().startswith(prefix.lower()) and at_boundary and not climbs
