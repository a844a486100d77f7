"""What a fact's `source` field names."""

import re
from functools import lru_cache
from typing import NamedTuple

_LINE_PREFIX = r"(?::\s?L?|#L|,? \(?(?:(?:at )?lines? ?|L))"
_LINE_NUMBERS = r"\d{1,9}(?:C\d+)?(?:(?: ?[-–] ?|\.\.| to |, ?)L?\d{1,9}(?:C\d+)?)*"
_PLAIN_PLACE = re.compile(r"(?a)([a-z0-9][\w/.-]*[a-z0-9]):(\d{1,9})")
_PLACE = (
    r"(?P<path>[^:#]+?)"
    rf"(?:{_LINE_PREFIX}(?P<lines>{_LINE_NUMBERS})(?::\d+)?\)?"
    r"|(?:#|::|:(?=[^\W\d][\w.]*(?:\(\))?$))(?P<symbol>.+))?"
)
_LINK = r"\[[^\]]*\]\(<?([^<>]+?)>?\)"
_WORD = rf"(?:{_LINK}|\S+?)(?:{_LINE_PREFIX}{_LINE_NUMBERS}\S*)?(?!\S)"
# How people and formatters dress a path, in the order in which it comes off.
_MARKUP = [
    (r"^(?:(?:see(?: also)?|cf\.?|in|at|from|per|file):? |@(?=\S+\.\w))", ""),
    (r"(?<=[^.])[.,;:]$", ""),
    (rf"^{_LINK}$", r"\1"),
    (r"^\[\[([^|\]]+)(?:\|.*)?\]\]$", r"\1"),
    (r"^(\*{1,3}|_{1,2})(.+)\1(?=$|[:#])", r"\2"),
    (r"^[(<\[](.+)[)>\]]$", r"\1"),
    (r"[`\"“”«»]|^['‘]|['’](?=$|[:#])", ""),
    (r"\*\*(\w+)\*\*", r"__\1__"),  # prettier's spelling of `__init__`
    (r"\\([_*\[\]#])", r"\1"),
    (r"%20", " "),
    (rf"^lines? ({_LINE_NUMBERS}) (?:of|in) (.+)", r"\2:\1"),
]
_PLACEHOLDERS = frozenset(
    """file filename filepath path line lines number symbol source sources person name url
    or and a the of to here s n x unknown none na tbd todo""".split()
)
_ADDRESS = r"(?i)(?:https?://|www\.)[^\s<>()`\"',]+"
_OUTSIDE = re.compile(
    r"(?:(?:an?|the|from|customer|vendor|user|external|inbound|forwarded|support|pdf)(?:'s)? ){0,3}"
    r"(?:web(?: ?(?:page|site|search|fetch))?|internet|e-?mail(?:ed)?|upload(?:ed)?|attachment"
    r"|blog|forum|stack ?overflow|reddit|wikipedia|tweet)s?(?:$|[\s:(])"
    r"|(?:[\w-]+\.)+(?:com|org|net|io|dev|ai)(?:/|$)",
    re.IGNORECASE,
)
_LONGEST = 500


class Place(NamedTuple):
    """A source that may be a file: `path`, `path:12`, `path:12-20` or `path#symbol`."""

    path: str
    lines: tuple[int, int] | None = None
    symbol: str | None = None

    @property
    def is_narrow(self) -> bool:
        """Whether it names a part of its file."""
        return bool(self.lines or self.symbol)

    def __str__(self) -> str:
        if self.lines:
            first, last = self.lines
            return f"{self.path}:{first}" + (f"-{last}" if last != first else "")
        if self.symbol:
            return f"{self.path}#{self.symbol}"
        return self.path


def split_sources(source: str) -> list[str]:
    """The several sources in `a.py:3, Dana`."""
    parts = re.split(r"[,;] (?!L?\d+(?:[-–]\d+)?(?:[,;.]|$)|lines? \d+(?! of))| and | \+ ", source)
    return [part for part in parts if part.strip()] or [source]


def words_of(source: str) -> list[str]:
    """The words of a source in prose. A link is one word, and so is a path with its lines."""
    return [found[0] for found in re.finditer(_WORD, source[:_LONGEST])]


def place_of(source: str) -> Place | None:
    """`source` read as a place in a file. Whether that file exists is for the caller to see."""
    return next(reversed(readings_of(source)), None)


@lru_cache(maxsize=4096)
def readings_of(source: str) -> tuple[Place, ...]:
    """The places that `source` can mean: as it stands, then without its markup."""
    bare = literal = source.strip()[:_LONGEST]
    if plain := _PLAIN_PLACE.fullmatch(literal):  # as memfile writes it, and with no markup
        return (Place(plain[1], lines=(int(plain[2]), int(plain[2]))),)
    for _ in range(2):  # once more for markup within markup
        for pattern, replacement in _MARKUP:
            bare = re.sub(pattern, replacement, bare, flags=re.IGNORECASE)
    places = map(_place, (literal.strip("`"), bare.strip()))
    return tuple(dict.fromkeys(filter(None, places)))


def _place(text: str) -> Place | None:
    found = re.fullmatch(_PLACE, text)
    if not found:
        return None
    path = found["path"].replace("\\", "/").removeprefix("./")
    if not found["lines"]:
        return Place(path, symbol=found["symbol"])
    numbers = [int(number) for number in re.findall(r"(?<![C\d])\d+", found["lines"])]
    return Place(path, lines=(numbers[0], numbers[-1]))


def respell(written: str, old: Place, new: Place) -> str:
    """`written`, which names `old`, made to name `new` with the same markup and remarks."""

    if old == new:
        return written

    def renumber(found: re.Match[str]) -> str:
        assert new.lines
        (first, last), prefix = new.lines, found[1]
        if first == last:
            return f"{prefix}{first}"
        if prefix.endswith("L"):
            return f"{prefix}{first}-L{last}"
        return f"{prefix}{first}-{last}"

    text = written
    if new.lines and new.lines != old.lines:
        text = re.sub(rf"(^lines? |(?<!\d){_LINE_PREFIX}){_LINE_NUMBERS}", renumber, text)
    if new.path != old.path:
        path = r"[/\\]".join(map(re.escape, old.path.split("/")))
        text = re.sub(path, lambda _: new.path, text)
    is_right = any(new in readings_of(part) for part in (text, *words_of(text)))
    return text if is_right else str(new)


@lru_cache(maxsize=1024)  # facts share their sources
def is_placeholder(source: str) -> bool:
    """Whether `source` names nothing: `unknown`, or a slot from a prompt such as `FILE:LINE`."""
    text = source.strip("`\"'* ")
    if re.fullmatch(r"<[\w :#|-]+>(:<?\w+>?)?|\$?\{[^{}]*\}+|\$[A-Z_]+|n/a|COMMAND", text):
        return True
    if "path/to/" in text.lower():
        return True
    words = re.findall(r"[^\W\d_]+", text.lower())
    if not words:
        return not re.search(r"\d", text)
    return _PLACEHOLDERS.issuperset(words) and ("." not in text.rstrip("."))


@lru_cache(maxsize=1024)
def is_outside(source: str, trusted: tuple[str, ...] = ()) -> bool:
    """Whether `source` names only outside content: web pages, emails or uploads."""
    return all(_is_outside(part.strip("`<> "), trusted) for part in split_sources(source))


def _is_outside(source: str, trusted: tuple[str, ...]) -> bool:
    if "://" in source or "www." in source.lower():
        addresses = re.findall(_ADDRESS, source)
        if addresses:
            return not all(any(_is_under(a, prefix) for prefix in trusted) for a in addresses)
    return bool(_OUTSIDE.match(source[:200])) and not any(_is_under(source, p) for p in trusted)


def _is_under(address: str, prefix: str) -> bool:
    """A prefix ends at a path boundary: `https://a.com` does not cover `https://a.com.b.net`."""
    rest = address[len(prefix) :]
    at_boundary = prefix.endswith("/") or rest[:1] in ("", "/", "?", "#")
    climbs = ".." in rest.lower().replace("%2e", ".").split("/")
    return address.lower().startswith(prefix.lower()) and at_boundary and not climbs
