"""The headings and lines that a text points to, inside a file."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import partial
from urllib.parse import unquote

from memfile.stale.claims import Claim, Mention, Passage, StaleReason, closest
from memfile.stale.code_search import DEFINING_KEYWORDS, has_word
from memfile.stale.paths import PathClaim
from memfile.stale.snapshots import Snapshot

_OWN_ANCHOR = r"""(?:\]\(<?|\]: +|href=["'])#([\w%-]+)"""
_ANCHOR = re.compile(r"#([\w%-]+)")
_LINES = re.compile(r"(?:(?<=\w):|#L|`?,? \(?(?:at |on )?lines? )(\d{1,5}(?:[-–]L?\d{1,5})?)\b")
# A reader also finds a title that is only bold.
_HEADING = r"(?m)^(?:[ >]*+#{1,6} +|(?=\*\*[^*\n]+\*\*\s*$))(.+)|^(.+)\n *(?:===|---)"
_NAMED_ANCHOR = r"""(?:\b(?:id|name)=["']?|\{:? ?#)([\w-]+)"""
_NOT_SHOWN = r"\]\([^)]*\)|</?\w+(?: [^>]*)?>(?![^`]*`)|\{:? ?#.*"
_SLACK = 3  # lines: a comment or a decorator may come before what is meant


class HeadingClaim(Claim):
    """A markdown file has a heading. With no `file`, it is the one that says so."""

    is_plain = True

    def __init__(self, anchor: str, file: PathClaim | None, passage: Passage) -> None:
        self._anchor = unquote(anchor)
        self._document = None if file else passage.document
        self._file = file or PathClaim("", [passage.document.name], is_exact=True)

    def _is_among(self, anchors: Sequence[str]) -> bool:
        """Sites differ in what they make of punctuation, and number a heading that repeats."""
        spellings = {_letters(self._anchor), _letters(re.sub(r"[-_]\d\d?$", "", self._anchor))}
        return not spellings.isdisjoint(map(_letters, anchors))

    def _is_in(self, path: str, snapshot: Snapshot) -> bool:
        return self._is_among(snapshot.derived(_anchors_of, path))

    def holds(self, now: Snapshot) -> bool:
        path = self._file.locate(now)
        if not path or self._anchor == "top" or self._is_in(path, now):
            return True
        return bool(self._document and self._is_among(_anchors(self._document.text)))

    def why_stale(self, then: Snapshot, now: Snapshot) -> StaleReason | None:
        path = self._file.locate(now)
        if not path or not self._is_in(path, then):
            return None
        old, new = then.derived(_anchors_of, path), now.derived(_anchors_of, path)
        added = [anchor for anchor in new if anchor not in old]
        heading = closest(self._anchor, added, cutoff=0.6)
        if not heading and len(old) == len(new) and len(added) == 1:
            heading = added[0]
        return self._reason(path, f"The heading #{self._anchor} was removed from {path}", heading)

    def why_wrong(self, now: Snapshot) -> StaleReason | None:
        path = self._file.locate(now) or ""
        heading = closest(self._anchor, now.derived(_anchors_of, path), cutoff=0.6)
        return self._reason(path, f"{path} has no heading #{self._anchor}", heading)

    def _reason(self, path: str, message: str, heading: str) -> StaleReason:
        is_in, anchor = partial(self._is_in, path), heading and f"#{heading}"
        return StaleReason(f"{path}#{self._anchor}", message, path, is_in, guess=anchor)


class LineClaim(Claim):
    """Some lines of a file hold one of `names`, or else what they held when this was written."""

    def __init__(self, written: str, file: PathClaim, names: list[str]) -> None:
        numbers = list(map(int, re.findall(r"\d+", written)))
        self._first, self._last = numbers[0], numbers[-1]
        self._written = written
        self._file = file
        self._names = names

    def _is_near(self, text: str, path: str, snapshot: Snapshot) -> bool:
        near = slice(max(self._first - 1 - _SLACK, 0), self._last + _SLACK)
        return any(has_word(line, text) for line in snapshot.derived(_lines_of, path)[near])

    def holds(self, now: Snapshot) -> bool:
        path = self._file.locate(now)
        return not path or any(self._is_near(name, path, now) for name in self._names)

    def why_stale(self, then: Snapshot, now: Snapshot) -> StaleReason | None:
        path = self._file.locate(now) or ""
        old, new = then.derived(_lines_of, path), now.derived(_lines_of, path)
        for name in self._names:
            # The lines may have held only a use of the name, which is not where it is defined.
            was_at, line = _definition(name, old), _definition(name, new)
            if was_at and line and self._first - _SLACK <= was_at <= self._last + _SLACK:
                return self._moved(f"`{name}`", name, path, line)
        text = "".join(old[self._first - 1 : self._first])
        if not text or self._is_near(text, path, now):
            return None
        subject = f"What was on line {self._first}"
        if old.count(text) == new.count(text) == 1:
            return self._moved(subject, text, path, new.index(text) + 1)
        if self._first <= len(new):  # it was edited, and may still be what is meant
            return None
        message = f"{path} has no line {self._first} since it was shortened"
        return StaleReason(f"{path}:", message, path, partial(self._is_near, text, path))

    def _moved(self, subject: str, text: str, path: str, line: int) -> StaleReason:
        shift = line - self._first
        return StaleReason(
            f"{path}:{self._first}",
            f"{subject} is now at {path}:{line}, not on line {self._first}; it moved",
            path,
            partial(self._is_near, text, path),
            is_weak=True,  # the file is right, and a search finds the place
            replacement=re.sub(r"\d+", lambda number: str(int(number[0]) + shift), self._written),
        )


def _lines_of(snapshot: Snapshot, path: str) -> list[str]:
    return [line.strip() for line in snapshot.text(path).split("\n")]


def _definition(name: str, lines: list[str]) -> int | None:
    """The number of the one line that defines a name, or else of the only one that has it."""
    numbers = [number for number, line in enumerate(lines, 1) if has_word(line, name)]
    defines = rf"\b(?:{DEFINING_KEYWORDS}|const) +(?:\([^()]*\) *)?{name}\b|^{name}\b.*[={{]"
    numbers = [number for number in numbers if re.search(defines, lines[number - 1])] or numbers
    return numbers[0] if len(numbers) == 1 else None


def _anchors_of(snapshot: Snapshot, path: str) -> list[str]:
    return _anchors(snapshot.text(path))


def _anchors(text: str) -> list[str]:
    """What a link can name in a markdown text, spelled as GitHub does."""
    found: list[str] = re.findall(_NAMED_ANCHOR, text)
    for marked, underlined in re.findall(_HEADING, text):
        title = html.unescape(re.sub(_NOT_SHOWN, "", marked or underlined)).strip("# \r")
        found.append(re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-"))
    return found


def _letters(anchor: str) -> str:
    return "".join(filter(str.isalnum, anchor.lower())).removeprefix("usercontent")


def mentions(passage: Passage, named: Sequence[Mention]) -> Iterator[Mention]:
    """`named` are the passage's other mentions."""
    if passage.is_code:
        return
    for own in re.finditer(_OWN_ANCHOR, passage.text):
        if not passage.is_in_code(own.start()):
            yield Mention(*own.span(1), HeadingClaim(own[1], None, passage))
    for start, end, file in named:
        if not isinstance(file, PathClaim):
            continue
        path_end = start + len(passage.text[start:end].partition(":")[0])
        if found := _LINES.match(passage.text, path_end):
            claim = LineClaim(found[1], file, _names_around(passage, start))
            # The number alone is in many lines. One that is edited in is dated anew.
            claim.keyword = re.split(r"[/\s]", passage.text[start : found.end()])[-1]
            yield Mention(*found.span(1), claim)
        elif file.written.endswith(".md") and (found := _ANCHOR.match(passage.text, end)):
            yield Mention(*found.span(1), HeadingClaim(found[1], file, passage))


def _names_around(passage: Passage, position: int) -> list[str]:
    """The names in code or in a link's text on the same line, the nearest first."""
    before = passage.before(position).rpartition("\n")[2]
    line = before + passage.after(position).partition("\n")[0]
    found = list(re.finditer(r"(?<=[`\[])(?:\w+(?:\.|::))*([A-Za-z_]\w{3,})(?=[`(\]])", line))
    found.sort(key=lambda name: abs(name.start() - len(before)))
    return [name[1] for name in found]
