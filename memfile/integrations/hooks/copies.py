"""Copies of files as the agent last saw them, from which its edits are worked out."""

# pathlib alone takes as long to import as the rest of the quick path.
# ruff: noqa: PTH108, PTH113, PTH118, PTH123

import os

from memfile.integrations.hooks import flags
from memfile.integrations.hooks.payload import Request
from memfile.system import cited_files

BEFORE = "before"  # an edit tool is about to change it
SEEN = "seen"  # the agent has its facts, for this content

_MOST_BYTES = 2**21


class TouchedFile:
    def __init__(self, root: str, request: Request, name: str) -> None:
        self.name = name
        self._path = os.path.join(root, name)
        self._copies = flags.path(root, request, cited_files.key_of(name))

    def content(self) -> bytes | None:
        """None if there is no such file, or it is too large to keep."""
        return _read(self._path)

    def exists(self) -> bool:
        return os.path.isfile(self._path)

    def copy(self, kind: str) -> bytes | None:
        return _read(f"{self._copies}.{kind}")

    def keep(self, kind: str, content: bytes | None) -> None:
        """Save `content` as the copy of that kind; None deletes the copy."""
        path = f"{self._copies}.{kind}"
        if content is not None:
            with open(path, "wb") as file:
                file.write(content)
        elif os.path.isfile(path):
            os.unlink(path)

    def is_as_seen(self) -> bool:
        seen = self.copy(SEEN)
        if seen is None:
            return not self.exists() and self.copy(BEFORE) is None
        return seen == self.content() and self.copy(BEFORE) is None


def keep_before_edit(root: str, request: Request) -> None:
    """Copy the files whether or not they are cited: to find out takes longer."""
    for file in _touched(root, request):
        file.keep(BEFORE, file.content())


def cited_in(root: str, request: Request) -> list[TouchedFile]:
    """The files of this tool call that a fact may cite. The others' copies are deleted."""
    files = _touched(root, request)
    cited = cited_files.may_be_cited(root, [file.name for file in files]) if files else []
    for file in files:
        if file.name not in cited:
            file.keep(BEFORE, None)
    return [file for file in files if file.name in cited]


def _touched(root: str, request: Request) -> list[TouchedFile]:
    inside = os.path.join(os.path.realpath(root), "")
    names = []
    for path in request.paths():
        folder, base = os.path.split(path)
        # A fact may cite a link, or the file that it leads to.
        for real in (os.path.join(os.path.realpath(folder), base), os.path.realpath(path)):
            if real.startswith(inside):
                names.append(real.removeprefix(inside).replace(os.sep, "/"))
    return [TouchedFile(root, request, name) for name in dict.fromkeys(names)]


def _read(path: str) -> bytes | None:
    if not (os.access(path, os.R_OK) and os.path.isfile(path)):
        return None
    with open(path, "rb") as file:
        content = file.read(_MOST_BYTES + 1)
    return content if len(content) <= _MOST_BYTES else None
