"""Which parts of a source are files, and which files."""

import posixpath
import re
from typing import NamedTuple

from memfile.document import sources
from memfile.document.inline import in_backticks
from memfile.document.sources import Place
from memfile.project import LOCAL_FOLDER
from memfile.project.due_dates import IMPORTED
from memfile.sources.files import Files, is_file_name, readings

_PROGRAMS = """
    $ awk bash bun bundle cargo cat curl deno docker dotnet find git go gradle grep head java jq
    just kubectl ls make mvn mypy node npm npx php pip pnpm poetry psql pytest python python3 rake
    rg ruby ruff sed sh tail terraform tox tsc uv wc yarn
"""
_COMMAND = (
    rf"(?:ran |run )?`?(?:{'|'.join(map(re.escape, _PROGRAMS.split()))}) |.* (?:--?[a-zA-Z]|\| )"
)


class Citation(NamedTuple):
    """A file that a source names, whether or not it is there."""

    written: str  # its part of the source
    place: Place
    path: str  # from the root
    data: bytes | None
    excuse: str | None = None  # why it has no data, and yet is not known to be gone

    def spelling_of(self, path: str, document: str) -> str:
        """`path` as this citation would give it: from the memory file's folder, or the root."""
        if path == self.path:
            return self.place.path
        is_local = self.path != posixpath.normpath(self.place.path)
        return path.removeprefix(f"{posixpath.dirname(document)}/") if is_local else path


def rewrite(source: str, moves: list[tuple[Citation, Place]]) -> str:
    """`source` with each of its citations made to name another place."""
    done = ""
    for citation, place in moves:
        before, _, source = source.partition(citation.written)
        written = sources.respell(citation.written, citation.place, place)
        if place.path != citation.place.path:
            written = in_backticks(written)
        done += before + written
    return done + source


def possible_paths(source: str, document: str) -> set[str]:
    """Every path that `source` could cite in the file `document`, whichever files there are."""
    spellings = {source}
    for part in sources.split_sources(source):
        spellings.update([part, *sources.words_of(part)])
    paths = set()
    for written in spellings:
        for place in _places(written):
            paths.update(readings(place.path, document))
    return paths


def resolve(files: Files, document: str, source: str, pinned: bool = False) -> list[Citation]:
    """The files that `source` cites. People, commands, addresses and folders are left out."""
    if source.lower().startswith(IMPORTED):
        return []
    resolver, parts = _Resolver(files, document), sources.split_sources(source)
    if len(parts) > 1 and (whole := resolver.whole(source)):
        return [whole]
    found = []
    for part in parts:
        found += resolver.in_part(part, pinned and len(parts) == 1)
    return [citation for citation in found if citation.path != document]


class _Resolver:
    """Reads the sources of the memory file `document`."""

    def __init__(self, files: Files, document: str) -> None:
        self._files = files
        self._document = document

    def whole(self, source: str) -> Citation | None:
        """A source that only looks like a list: `Terms and fees.md`, `README.md#Build and test`."""
        found = self._present(source)
        if not found:
            return None
        symbol = (found.place.symbol or "").casefold().encode(errors="replace")
        return found if symbol in (found.data or b"").lower() else None

    def in_part(self, part: str, pinned: bool) -> list[Citation]:
        if found := self._present(part):
            return [found]
        if re.match(_COMMAND, part) or sources.is_outside(part):
            return []
        in_prose = list(filter(None, map(self._in_prose, sources.words_of(part))))
        if any(found.data is not None for found in in_prose):
            return in_prose
        absent = self._absent(part, pinned)
        return [absent] if absent else in_prose

    def _in_prose(self, word: str) -> Citation | None:
        """A word among others. If it never was a file, it may not be meant as one."""
        place = sources.place_of(word)
        if "://" in word or not place:
            return self._unreadable(word)
        looks_like_a_path = "/" in place.path or "." in place.path or is_file_name(place.path)
        if looks_like_a_path and (found := self._present(word)):
            return found
        absent = self._absent(word, pinned=False)
        if not absent:
            return self._unreadable(word)
        if absent.excuse or absent.path in self._files.once_tracked:
            return absent
        return absent._replace(excuse="cannot be found")

    def _unreadable(self, word: str) -> Citation | None:
        """A file's name in a spelling that is not understood."""
        name = re.search(r"(?<![\w./-])[\w./-]*\w\.\w+", word)
        if "://" in word or not name or not is_file_name(name[0]):
            return None
        return Citation(word, Place(word), name[0], None, "is not a path that memfile can read")

    def _present(self, written: str) -> Citation | None:
        for place in _places(written):
            for name in readings(place.path, self._document):
                data = self._files.read(name)
                if data is None:
                    continue
                path = self._files.tree.follow(name) or name
                if self._files.project.is_store(path) or path.startswith(f"{LOCAL_FOLDER}/"):
                    # Evidence is shown to whoever cites it, and these hold other owners' facts.
                    return Citation(written, place, path, None, "is memfile's own, and is not read")
                return Citation(written, place, path, data)
        return None

    def _absent(self, written: str, pinned: bool) -> Citation | None:
        """The file that `written` must mean, though it cannot be read."""
        places = _places(written)
        if not places or "://" in written or not _could_be_file(places[-1], pinned):
            return None
        files, place = self._files, places[-1]
        names = readings(place.path, self._document)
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


def _places(written: str) -> list[Place]:
    """The readings of a source, without a remark in brackets after it."""
    unremarked = re.sub(r" \((?!lines? ?\d|L\d)[^()]*\)\.?$", "", written)
    places = [*sources.readings_of(written), *sources.readings_of(unremarked)]
    if places and written.startswith("[[") and "." not in places[-1].path:  # a wiki's page
        places.append(places[-1]._replace(path=f"{places[-1].path}.md"))
    return places


def _could_be_file(place: Place, pinned: bool) -> bool:
    path = place.path
    if re.search(r'[*?<>|{}$=`"]|^[^/]*@', path):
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
