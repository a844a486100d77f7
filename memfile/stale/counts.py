"""Counts that a text gives for a folder's files or subfolders, or for a file's lines or tests."""

import posixpath
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from operator import attrgetter

from memfile.stale.claim import Claim, Lapse, Mention
from memfile.stale.passages import Passage
from memfile.stale.paths import PathClaim
from memfile.stale.snapshots import Snapshot

_NUMBER_WORDS = "three four five six seven eight nine ten eleven twelve".split()
_SMALLEST = 3  # smaller counts agree with some folder by chance
_COUNT = re.compile(
    rf"(?i)(?<![\w.~≈<>#/-])(?P<number>\d[\d,]{{0,6}}|{'|'.join(_NUMBER_WORDS)})[ *]+"
    r"(?:[\w.`+#-]+ ){0,2}?(?P<noun>[a-z]{3,}s)\b"
)
_VAGUE = r"(?i)\b(?:about|around|over|under|least|most|than|to|max|approx\w*|roughly|top|last)\W*$"
_UNITS = "seconds minutes hours days weeks months years bytes chars characters spaces times tokens"
_TEST = r"(?m)^\s*+(?:(?:async )?def test|(?:it|test)\(|func Test|#\[(?:tokio::)?test|@Test)"
_NOT_A_MEMBER = r"^(?:_|index\.|mod\.rs|README)"
_LINES = "lines"
_TOLERANCE = 0.5  # a file's length only tells the reader what size to expect
_SLIGHT = 0.1


class CountClaim(Claim):
    """The count is taken in whichever way gave the stated number when the line was written."""

    is_value = True

    def __init__(self, count: int, noun: str, place: PathClaim) -> None:
        self._count = count
        self._noun = noun
        self._place = place
        self.variant = place.written

    def _measures(self, path: str, snapshot: Snapshot) -> dict[str, int]:
        if not snapshot.is_file(path):
            return {} if self._noun == _LINES else snapshot.derived(_folder_measures, path)
        if self._noun == _LINES:
            return {_LINES: snapshot.text(path).count("\n")}
        if self._noun in ("tests", "cases"):
            return {"tests": len(re.findall(_TEST, snapshot.text(path)))}
        # "8 tools" may be the calls of `AddTool`, and "5 tables" the times of `CREATE TABLE`.
        stem = self._noun.removesuffix("s")
        declaration = rf"(?i)\bcreate {stem}\b|\b\w{{0,20}}{stem}(?=\()|(?<=[@.]){stem}$"
        uses = Counter(re.findall(declaration, snapshot.text(path), re.MULTILINE))
        return {f"uses of `{word}`": count for word, count in uses.items()}

    def _agrees(self, measure: str, path: str, snapshot: Snapshot) -> bool:
        count = self._measures(path, snapshot).get(measure, 0)
        slack = self._count * _TOLERANCE if measure == _LINES else 0
        return abs(count - self._count) <= slack

    def holds(self, now: Snapshot) -> bool:
        path = self._place.locate(now)
        if not path:
            return True
        measures = self._measures(path, now)
        return not measures or any(self._agrees(measure, path, now) for measure in measures)

    def was_true(self, then: Snapshot) -> bool:
        return bool(self._place.locate(then)) and self.holds(then)

    def lapse(self, then: Snapshot, now: Snapshot) -> Lapse | None:
        path = self._place.locate(now)
        assert path
        current = self._measures(path, now)
        for measure, count in self._measures(path, then).items():
            slack = 1 if measure == _LINES else 0  # editors count the line after the last
            if abs(count - self._count) <= slack and measure in current:
                message = (
                    f"The line says {self._count}, but {path} has {current[measure]} {measure}; "
                    "it changed"
                )
                held = partial(self._agrees, measure, path)
                is_near = abs(current[measure] - self._count) < self._count * _SLIGHT
                is_size = measure in (_LINES, "tests")
                return Lapse(f"{path}#{measure}", message, path, held, is_near or is_size)
        return None


def _folder_measures(snapshot: Snapshot, folder: str) -> dict[str, int]:
    inside = [path[len(folder) + 1 :] for path in snapshot.files_in(folder)]
    if not inside:
        return {}
    direct = [name for name in inside if "/" not in name]
    measures = {"files": len(inside), "files at its top": len(direct)}
    measures["folders"] = len({name.partition("/")[0] for name in inside if "/" in name})
    members = [name for name in direct if not re.search(_NOT_A_MEMBER, name)]
    for names, where in ((inside, ""), (direct, " at its top"), (members, " besides its index")):
        kinds = Counter(posixpath.splitext(name)[1] for name in names)
        measures |= {f"{kind} files{where}": count for kind, count in kinds.items() if kind}
    return measures


def mentions(passage: Passage, named: Sequence[Mention]) -> Iterator[Mention]:
    """`named` are the paths that the passage mentions. A count is about the nearest on its line."""
    places = [mention for mention in named if isinstance(mention.claim, PathClaim)]
    if not places:
        return
    places.sort(key=attrgetter("start"))
    for found in _COUNT.finditer(passage.text):
        count, noun = _number(found["number"].lower()), found["noun"].lower()
        before, after = passage.before(found.start()), passage.after(found.start())
        if count < _SMALLEST or noun in _UNITS.split() or re.search(_VAGUE, before):
            continue
        reach = range(found.start() - len(before), found.start() + len(after))
        after_it = bisect_left(places, found.start(), key=attrgetter("start"))
        neighbours = places[max(after_it - 1, 0) : after_it + 1]
        near = [place for place in neighbours if place.start in reach]
        if near:
            place = min(near, key=lambda place: abs(place.start - found.start())).claim
            assert isinstance(place, PathClaim)
            yield Mention(*found.span("number"), CountClaim(count, noun, place))


def _number(written: str) -> int:
    if written in _NUMBER_WORDS:
        return _NUMBER_WORDS.index(written) + _SMALLEST
    return int(written.replace(",", ""))
