"""Names that a text places in a file, by naming the file beside them or in their heading."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from memfile.sources.files import is_file_name, readings
from memfile.stale import code_search
from memfile.stale.claim import Claim, Lapse, Mention
from memfile.stale.names import FlagClaim, NameClaim, SubcommandClaim
from memfile.stale.passages import Passage
from memfile.stale.paths import PathClaim
from memfile.stale.snapshots import Snapshot

_FILE = r"(?a)(?<![\w./-])[\w/-]*+\.[\w./-]++"


class HomeClaim(Claim):
    """One of some files defines a name. It is stale once another does, and they do not use it."""

    def __init__(self, name: NameClaim, files: Sequence[PathClaim]) -> None:
        self._name = name
        self._files = files
        self.variant = " ".join(file.written for file in files)

    def _paths(self, snapshot: Snapshot) -> list[str]:
        return [path for file in self._files if (path := file.locate(snapshot))]

    def holds(self, now: Snapshot) -> bool:
        paths = self._paths(now)
        if len(paths) < len(self._files):  # a lost file has its own claim
            return True
        words = self._name.search_words
        return any(any(code_search.lines_of(path, now.text(path), words)) for path in paths)

    def _home(self, then: Snapshot) -> str | None:
        homes = (path for path in self._paths(then) if self._name.is_defined_in(path, then))
        return next(homes, None)

    def was_true(self, then: Snapshot) -> bool:
        return bool(self._home(then))

    def lapse(self, then: Snapshot, now: Snapshot) -> Lapse | None:
        path = self._home(then)
        if not path:
            return None
        homes = set(self._name.definers(now)) - set(self._name.definers(then))
        if len(homes) != 1:  # a lost name has its own claim, and a common one tells nothing
            return None
        message = f"{self._name.shown}, which is now in {homes.pop()}, left {path}"
        held = partial(self._name.is_defined_in, path)
        return Lapse(f"{path}#{self._name.name}", message, path, held)


def mentions(passage: Passage, names: Sequence[Mention]) -> Iterator[Mention]:
    """`names` are the names that the passage mentions."""
    if passage.is_code or not names:
        return
    files = _files_in(passage.text, passage)
    files = files or _files_in(" ".join(passage.entry.heading[-1:]), passage)
    if not files:
        return
    for start, end, claim in names:
        if isinstance(claim, FlagClaim):
            # In a command, the file is the program to run, wherever its flags are defined.
            if (start, passage.text[start:end]) in passage.code:
                yield Mention(start, end, HomeClaim(claim, files))
        elif isinstance(claim, NameClaim) and not isinstance(claim, SubcommandClaim):
            yield Mention(start, end, HomeClaim(NameClaim(claim.name, by_keyword_only=True), files))


def _files_in(text: str, passage: Passage) -> list[PathClaim]:
    words = (word.rstrip(".").removeprefix("./") for word in re.findall(_FILE, text))
    files = [word for word in words if is_file_name(word) and code_search.is_searched(word)]
    return [PathClaim(file, readings(file, passage.document)) for file in dict.fromkeys(files)]
