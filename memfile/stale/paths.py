"""Files and folders that a text names: plainly, in links, in globs and in drawn trees."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial

from memfile.sources.files import is_file_name, readings
from memfile.stale import drawn_trees
from memfile.stale.claim import Claim, Lapse, Mention
from memfile.stale.passages import Passage
from memfile.stale.snapshots import Snapshot

_WORD = re.compile(r"(?a)(?:[\w.@~$%*<>:/\\+-]|\{[\w.,/ -]*+\}|(?<=/)\[[\w.]++\]|(?<=/)\(\w++\))++")
_FOREIGN_WORD = re.compile(r"[\w./-]++")
_SPACED = re.compile(r"[\w./-]++(?: [\w./-]++){1,5}+")
_HINT = re.compile(r"[/\\]|\.[a-z]|file$")
_MODULE = re.compile(r"[a-z_]\w*(?:\.[a-z_]\w*)+")
_ARGUMENT = r"""\w(?<!import)(?<!require)\([^()]*["']$"""  # a string in a code sample's call
_INTERPRETERS = ("python ", "python3 ", "node ", "bash ", "tsx ", "ruby ", "uv run ")
_SPECIFIER = r"(?:[@~]|@[\w-]+/(?P<package>[\w-]+))/(?P<stem>[\w-][\w./-]*?)(?:\.[jt]sx?)?"
_SCRIPTS = (".ts", ".tsx", ".js", ".jsx")
_UNREAD = (".md", ".lock", "lock.json", "lock.yaml")
_DATA = (*".md .json .jsonl .yml .yaml .toml .xml .csv .txt .log .db".split(), "keep")
_LONGEST = 255


class PathClaim(Claim):
    """`written` is at one of `places`, or, unless `is_exact`, is the end of some path."""

    def __init__(self, written: str, places: list[str], is_exact: bool = False) -> None:
        self.written = written
        self.places = places
        self.variant = written
        self.is_exact = is_exact
        self.is_plain = is_file_name(written) and " " not in written

    def holds(self, now: Snapshot) -> bool:
        if any(map(now.exists, self.places)):
            return True
        # A bare name is about any file so named, unless it stands in a folder's own instructions.
        is_bare = "/" not in self.written and len(self.places) == 1
        return is_bare and not self.is_exact and self.is_ending(now)

    def was_true(self, then: Snapshot) -> bool:
        return any(map(then.exists, self.places)) or (not self.is_exact and self.is_ending(then))

    def is_ending(self, snapshot: Snapshot) -> bool:
        return any(snapshot.ending_in(self.written))

    def locate(self, snapshot: Snapshot) -> str | None:
        """The file or folder that it names, if that is beyond doubt."""
        if place := next(filter(snapshot.exists, self.places), None):
            return place
        endings = set() if self.is_exact else set(snapshot.ending_in(self.written))
        return endings.pop() if len(endings) == 1 else None

    def lapse(self, then: Snapshot, now: Snapshot) -> Lapse | None:
        path = next(filter(then.exists, self.places), None)
        if path and "/" not in self.written and not self.is_exact:
            folder = posixpath.dirname(path)
            if any(other.startswith(folder) for other in now.ending_in(self.written)):
                return None
        if path:
            return self._lost(path, then)
        if self.is_exact or self.is_ending(now):
            return None
        paths = list(dict.fromkeys(then.ending_in(self.written)))
        if not paths:
            return None
        return self._lost(paths[0], then)._replace(is_weak=len(paths) > 1)

    def _lost(self, path: str, then: Snapshot) -> Lapse:
        """Notes and data that the code still names may be its output, of which git had a sample."""
        files = then.files_in(path) or [path]
        if all(file.endswith(_DATA) for file in files):
            return self.gone(path)._replace(traces=(self.written,))
        return self.gone(path)

    @staticmethod
    def gone(path: str) -> Lapse:
        return Lapse(path, f"{path} was deleted", path, partial(_exists, path))


class TopFolderClaim(PathClaim):
    """`plugins/` may be any folder so named. If it was the one at the top, it can move away."""

    def holds(self, now: Snapshot) -> bool:
        return now.exists(self.written) or not self.is_ending(now)  # a loss has its own claim

    def was_true(self, then: Snapshot) -> bool:
        return then.exists(self.written)

    def lapse(self, then: Snapshot, now: Snapshot) -> Lapse | None:
        if not then.is_folder(self.written):
            return None
        if any(map(then.exists, set(now.ending_in(self.written)))):
            return None  # the line may be about a namesake that was there all along
        return self._lost(self.written, then)


class ImportClaim(Claim):
    """A module of the project's, as JavaScript imports it: by an alias, or through its package."""

    def __init__(self, written: str, package: str, stem: str) -> None:
        self._written = written
        self._package = package
        self._stem = stem

    def _file(self, snapshot: Snapshot) -> str | None:
        for extension in _SCRIPTS:
            for path in snapshot.ending_in(self._stem + extension):
                if self._is_in_package(path):
                    return path
        return next(filter(self._is_in_package, snapshot.ending_in(self._stem)), None)

    def _is_in_package(self, path: str) -> bool:
        return not self._package or f"/{self._package}/" in f"/{path}"

    def holds(self, now: Snapshot) -> bool:
        return bool(self._file(now))

    def lapse(self, then: Snapshot, now: Snapshot) -> Lapse | None:
        path = self._file(then)
        if not path:
            return None
        message = f"The module `{self._written}` was removed"
        return Lapse(path, message, path, partial(_exists, path))


class ModuleClaim(Claim):
    """A Python module, written with dots."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._stem = name.replace(".", "/")

    def _file(self, snapshot: Snapshot) -> str | None:
        files = snapshot.files_ending(f"/{self._stem}.py")
        files += snapshot.files_ending(f"/{self._stem}/__init__.py")
        return files[0] if files else None

    def holds(self, now: Snapshot) -> bool:
        if not now.derived(_has_python):
            return True
        return bool(self._file(now)) or any(now.ending_in(self._stem))

    def lapse(self, then: Snapshot, now: Snapshot) -> Lapse | None:
        path = self._file(then)
        if not path:
            return None
        return Lapse(path, f"The module `{self.name}` was removed", path, partial(_exists, path))


class GlobClaim(Claim):
    """Some file below `folder` matches `pattern`."""

    def __init__(self, written: str, folder: PathClaim, pattern: str) -> None:
        self.written = written
        self._folder = folder
        self.variant = written
        self._pattern = "*" + pattern.replace("**/", "")

    def _matches(self, folder: str, snapshot: Snapshot) -> bool:
        paths = snapshot.files_in(folder)
        patterns = (self._pattern, f"{self._pattern}/*")
        return any(fnmatchcase(path, pattern) for path in paths for pattern in patterns)

    def holds(self, now: Snapshot) -> bool:
        folder = self._folder.locate(now)
        return not folder or self._matches(folder, now)  # a lost folder has its own claim

    def lapse(self, then: Snapshot, now: Snapshot) -> Lapse | None:
        folder = self._folder.locate(now)
        if not folder or not self._matches(folder, then):
            return None
        if all(path.endswith((".md", "keep")) for path in then.files_in(folder)):
            return None  # notes, plans and changesets come and go
        message = f"The last file that matched {self.written} was removed"
        return Lapse(self.written, message, folder, partial(self._matches, folder))


class DrawnClaim(PathClaim):
    """A row of a drawn tree. The tree's root may be a folder, or the project's own name."""

    def __init__(self, name: str, parents: list[str], document: str) -> None:
        whole = posixpath.normpath(posixpath.join(*parents, name)).lstrip("/")
        super().__init__(whole, readings(whole, document))
        self.name = name
        self._alone = PathClaim(name, readings(name, document))
        self._root = parents[0].strip("/") if parents else ""
        self._below_root = readings(posixpath.join(*parents[1:], name), document)

    def holds(self, now: Snapshot) -> bool:
        if any(map(now.exists, self.places)):
            return True
        return not now.exists(self._root) and any(map(now.exists, self._below_root))

    def was_true(self, then: Snapshot) -> bool:
        if super().was_true(then) or any(map(then.exists, self._below_root)):
            return True
        return self._alone.is_plain and self._alone.was_true(then)

    def lapse(self, then: Snapshot, now: Snapshot) -> Lapse | None:
        if lapse := super().lapse(then, now):
            return lapse
        if self.is_ending(now):
            return None
        path = next(filter(then.exists, self._below_root), None)
        if path and not then.exists(self._root) and not now.exists(path):
            return self._lost(path, then)
        # The rows above may be labels, or may have been rewritten since.
        if self._alone.is_plain and not self._alone.is_ending(now):
            return self._alone.lapse(then, now)
        return None


def _exists(path: str, snapshot: Snapshot) -> bool:
    return snapshot.exists(path)


def _has_python(snapshot: Snapshot) -> bool:
    return bool(snapshot.files_ending("/__init__.py"))


def plain_files(named: Sequence[Mention]) -> list[PathClaim]:
    """The code and configuration files among some mentions."""
    claims = [mention.claim for mention in named if isinstance(mention.claim, PathClaim)]
    return [claim for claim in claims if claim.is_plain and not claim.written.endswith(_UNREAD)]


def may_be_in(text: str) -> bool:
    if "/" in text or "\\" in text or "file" in text:
        return True
    return "." in text and bool(_HINT.search(text))


def mentions(passage: Passage) -> Iterator[Mention]:
    if not may_be_in(passage.text):
        return
    drawn = {row.start: row for row in drawn_trees.rows(passage.code)} if passage.is_code else {}
    for start, row in drawn.items():
        names = [_normal(name) for name in (*row.parents, row.name)]
        if all(names[1:]) and names[-1] and not re.search(r"[*{]", row.name):
            claim = DrawnClaim(names[-1], [name or "." for name in names[:-1]], passage.document)
            yield Mention(start, start + len(row.name), claim)
    done = 0
    for start, word in _words(passage):
        if start >= done and start not in drawn:
            done = start + len(word)
            for claim_ in _claims(passage, start, word):
                yield Mention(start, done, claim_)


def _words(passage: Passage) -> list[tuple[int, str]]:
    """Each word that may be a path, with its offset; the longer first where two start together."""
    words = []
    for start, code in passage.code:
        has_spaces = _SPACED.fullmatch(code) and "/" in code.split()[0] and code.count(".") == 1
        is_foreign = not code.isascii() and _FOREIGN_WORD.fullmatch(code)
        if (has_spaces or is_foreign) and is_file_name(code) and not passage.is_code:
            words.append((start, code))
    for found in _WORD.finditer(passage.text):
        start, word = found.start(), found[0].rstrip(".:")
        if not passage.is_in_code(start):  # outside code, stars are emphasis
            start += len(word) - len(word.lstrip("*"))
            word = word.strip("*").rstrip(".:")
        if _HINT.search(word.partition(":")[0]) or word.endswith("/"):
            words.append((start, word))
    return sorted(words, key=lambda word: word[0])


def _claims(passage: Passage, start: int, word: str) -> Iterator[Claim]:
    is_link = passage.text.endswith(("](", "](<"), 0, start)
    is_marked = is_link or passage.is_in_code(start)
    if passage.is_code and re.search(_ARGUMENT, passage.before(start)):
        return
    if is_marked and (module := _imported(passage, start, word)):
        yield module
        return
    for path in _expanded(_normal(word)):
        places = readings(path, passage.document)
        if not places:
            continue
        if "*" in path:
            yield from _glob_claims(path, passage.document)
        elif "{" in path:
            continue
        elif is_file_name(path) or "/" in word or is_link:
            is_run = is_marked and passage.before(start).endswith(_INTERPRETERS)
            yield PathClaim(path, places, is_exact=is_link or is_run or path.startswith("../"))
            if is_marked and word.endswith("/") and places == [path] and "/" not in path:
                yield TopFolderClaim(path, places)
        elif re.fullmatch(r"\.[a-z][\w.-]{3,}", path):
            yield PathClaim(path, places, is_exact=True)
        elif is_marked and _is_module(passage, start, path):
            yield ModuleClaim(path)


def _imported(passage: Passage, start: int, word: str) -> ImportClaim | None:
    if not passage.text.endswith(("from '", 'from "'), 0, start):
        return None
    found = re.fullmatch(_SPECIFIER, word)
    return ImportClaim(word, found["package"] or "", found["stem"]) if found else None


def _is_module(passage: Passage, start: int, word: str) -> bool:
    is_imported = passage.before(start).endswith(("from ", "import ", "-m ", "`"))
    return is_imported and bool(_MODULE.fullmatch(word))


def _glob_claims(glob: str, document: str) -> Iterator[Claim]:
    folder = posixpath.dirname(glob.partition("*")[0])
    if places := folder and readings(folder, document):
        claim = PathClaim(folder, places)
        yield claim
        yield GlobClaim(glob, claim, glob[len(folder) + 1 :])


def _normal(word: str) -> str:
    """A word as a relative path; empty if it is an address, a variable or a placeholder."""
    path = word.removeprefix("@").replace("\\", "/")
    if "://" in path or path.startswith("~") or len(path) > _LONGEST:
        return ""
    path = path.partition(":")[0].replace("%20", " ").removeprefix("./")
    if re.search(r"[$%<>]", path) or not path.strip("./*"):
        return ""
    if path.startswith("/") and not (is_file_name(path) or path.endswith("/")):
        return ""  # a route or a slash command
    return path.strip("/")


def _expanded(path: str) -> list[str]:
    """`a/{b,c}.py` as two paths."""
    braces = re.search(r"\{([^{}]*,[^{}]*)\}", path)
    if not braces:
        return [path] if path else []
    head, tail = path[: braces.start()], path[braces.end() :]
    return [head + choice.strip() + tail for choice in braces[1].split(",")]
