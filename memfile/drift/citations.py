"""Which parts of a source are files, and which files."""

import posixpath
import re
from typing import NamedTuple

from memfile.document.sources import Place, is_outside, place_of, split_sources
from memfile.drift.files import Files, is_file_name, readings
from memfile.project import LOCAL_FOLDER

IMPORTED = "imported from "


class Citation(NamedTuple):
    """A file that a source names, whether or not it is there."""

    written: str  # its part of the source
    place: Place
    path: str  # from the root
    data: bytes | None
    excuse: str | None = None  # why it has no data, and yet is not known to be gone

    def rewritten(self, place: Place) -> str:
        """`written` for another place, with its backticks, link or remark."""
        text = self.written
        if place.lines and place.lines != self.place.lines:
            numbers = r"(:|#L| lines? )\d+(?:[-–]L?\d+)?(?=(?::\d+)?(?:[`)\] ]|$))"
            first, last = place.lines
            text = re.sub(numbers, lambda found: _numbered(found[1], first, last), text)
        if place.path != self.place.path:
            old = r"[/\\]".join(map(re.escape, self.place.path.split("/")))
            text = re.sub(old, lambda _: place.path, text)
        return text

    def spelling_of(self, path: str, document: str) -> str:
        """`path` as this citation would give it: from the memory file's folder, or the root."""
        folder = posixpath.dirname(document)
        is_local = self.path != posixpath.normpath(self.place.path)
        return path.removeprefix(f"{folder}/") if is_local else path


def _numbered(mark: str, first: int, last: int) -> str:
    return f"{mark}{first}" + (f"-{'L' * (mark == '#L')}{last}" if last != first else "")


def resolve(files: Files, document: str, source: str, pinned: bool = False) -> list[Citation]:
    """The files that `source` cites. People, commands, addresses and folders are left out."""
    if source.lower().startswith(IMPORTED):
        return []
    parts = split_sources(source)
    if len(parts) > 1 and (whole := _whole(files, document, source)):
        return [whole]
    found = (_cite(files, document, part, pinned and len(parts) == 1) for part in parts)
    return [citation for citation in found if citation and citation.path != document]


def _whole(files: Files, document: str, source: str) -> Citation | None:
    """A source that only looks like a list: `Terms and fees.md`, `README.md#Build and test`."""
    place = place_of(source)
    found = place and _existing(files, document, source, place)
    if not found:
        return None
    symbol = (found.place.symbol or "").casefold().encode(errors="replace")
    return found if symbol in (found.data or b"").lower() else None


def _existing(files: Files, document: str, written: str, place: Place) -> Citation | None:
    for name in readings(place.path, document):
        if (data := files.read(name)) is not None:
            path = files.tree.follow(name) or name
            if files.project.is_store(path) or path.startswith(f"{LOCAL_FOLDER}/"):
                # Evidence is shown to whoever cites it, and these hold other owners' facts.
                return Citation(written, place, path, None, "is memfile's own, and is not read")
            return Citation(written, place, path, data)
    return None


def _cite(files: Files, document: str, written: str, pinned: bool) -> Citation | None:
    bare = written.rpartition(" (")[0] if written.endswith(")") and " (" in written else written
    places = [] if "://" in bare else list(filter(None, map(place_of, (written, bare))))
    for place in places:
        if found := _existing(files, document, written, place):
            return found
    if not places or not _could_be_file(places[-1], pinned) or is_outside(bare):
        return None
    place = places[-1]
    if any(_existing(files, document, written, Place(word)) for word in place.path.split()):
        return None  # a command, and its script or argument
    names = readings(place.path, document)
    if any(map(files.is_folder, names)):
        return None
    if not names or place.path.startswith("~"):
        outside = Citation(written, place, place.path, None, "is outside the project")
        return outside if _is_clearly_file(place) else None
    tracked = next((name for name in names if name in files.once_tracked), None)
    if not (tracked or _is_clearly_file(place) or (pinned and _is_one_name(place.path))):
        return None
    excuse = next(filter(None, map(files.out_of_reach, names)), None)
    return Citation(written, place, tracked or names[-1], None, excuse)


def _could_be_file(place: Place, pinned: bool) -> bool:
    path = place.path
    if " -" in path or any(mark in path for mark in '*?<>|{}$=`"') or "@" in path.split("/")[0]:
        return False
    return pinned or bool(place.lines) or "/" in path or path[:1] == "." or is_file_name(path)


def _is_one_name(path: str) -> bool:
    return " " not in path and ("/" in path or "." in path)


def _is_clearly_file(place: Place) -> bool:
    path = place.path
    if " " in path:  # more often a command
        return bool(place.lines) and "/" in path.split()[0] and is_file_name(path)
    extension = posixpath.splitext(path)[1][1:]
    if place.lines and ("/" in path or extension == "js") and not path[0].isdigit():
        return True
    is_named = "/" in path and extension.isalpha() and extension.islower()
    return is_named or is_file_name(path) or path.endswith("/")
