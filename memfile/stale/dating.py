"""Which commit last wrote each line of a file."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING, NamedTuple

from memfile.document import Document
from memfile.git import blame
from memfile.git.repo import GitError
from memfile.git.threads import in_background, parallel_map
from memfile.git.trees import Tree
from memfile.stale.cache import Cache
from memfile.stale.history import History
from memfile.system import cache_file
from memfile.system.disk import encoding_of

if TYPE_CHECKING:
    from concurrent.futures import Future


class Writing(NamedTuple):
    """The commit that last wrote a line. Unless `is_exact`, the clone cannot see further back."""

    commit: str
    time: int
    is_exact: bool

    @property
    def day(self) -> date:
        return datetime.fromtimestamp(self.time, UTC).date()


class _Version(NamedTuple):
    """A document in one commit."""

    tip: str
    path: str
    places: dict[int, int]  # for each line that it has too, its number there
    cache: Cache


class Dating:
    def __init__(self, history: History, tree: Tree, uses_cache: bool) -> None:
        self._history = history
        self._repo = history.repo
        self._tree = tree
        self._git_dir = history.repo.git_dir if uses_cache else None
        self._caches: dict[str, Cache] = {}
        self._prefetched: dict[tuple[str, str], Future[dict[int, Writing]]] = {}  # by tip and path

    def cache(self, name: str) -> Cache:
        if name not in self._caches:
            self._caches[name] = Cache(self._git_dir, name)
        return self._caches[name]

    @contextmanager
    def prefetch_blame(self, names: Sequence[str]) -> Iterator[None]:
        """Meanwhile, spare cores blame these files, if no cache may make that needless."""
        tip = self._history.tips[0]
        has_cache = self._git_dir and (self._git_dir / cache_file.FOLDER).exists()
        if has_cache or self._history.is_partial or self._as_first_commit(tip):
            yield
            return
        with in_background() as pool:
            for path in filter(self._history.at(tip).exists, names):
                self._prefetched[tip, path] = pool.submit(self._run_blame, tip, path)
            yield

    def written(self, documents: Sequence[Document]) -> list[dict[int, Writing]]:
        """For each, when its lines were last written. Those that no commit has are left out."""
        found: list[dict[int, Writing]] = [{} for _ in documents]
        for tip in reversed(self._history.tips if documents else []):
            versions = [self._version(document, tip) for document in documents]
            for lines, more in zip(found, self._dated(versions, tip), strict=True):
                lines |= more
        return found

    def _dated(self, versions: list[_Version], tip: str) -> list[dict[int, Writing]]:
        if first := self._as_first_commit(tip):
            return [dict.fromkeys(version.places, first) for version in versions]
        return parallel_map(self._blamed, versions)

    def _version(self, document: Document, tip: str) -> _Version:
        path, lines = self._committed(document, tip)
        return _Version(tip, path, _same_lines(document, lines), self.cache(document.name))

    def _blamed(self, version: _Version) -> dict[int, Writing]:
        tip, path, places, cache = version
        if not places:
            return {}
        if blamed := self._cached_blame(tip, path, cache):
            return {number: blamed[old] for number, old in places.items() if old in blamed}
        return dict.fromkeys(places, self._last_change(tip, path))

    def _as_first_commit(self, tip: str) -> Writing | None:
        """A commit that nothing comes before, as in CI's usual clone, wrote every line in it."""
        commit = self._repo.object(tip)
        headers = commit.data.partition(b"\n\n")[0] if commit else b""
        is_cut_off = tip in self._repo.shallow
        if b"\nparent " in headers and not is_cut_off:
            return None
        time = re.search(rb"\ncommitter .*> (\d+)", headers)
        return Writing(tip, int(time[1]), is_exact=not is_cut_off) if time else None

    def _committed(self, document: Document, tip: str) -> tuple[str, list[str]]:
        """A document's path and lines in a commit."""
        path = self._tree.follow(document.name)
        if not path:
            return "", []
        data = self._repo.blob(f"{tip}:{path}")
        if data is None and path in self._repo.staged_renames:
            path = self._repo.staged_renames[path]
            data = self._repo.blob(f"{tip}:{path}")
        if not data:
            return "", []
        return path, data.decode(encoding_of(data).codec, "replace").lstrip("\ufeff").split("\n")

    def _cached_blame(self, tip: str, path: str, cache: Cache) -> dict[int, Writing]:
        if cache.blamed_path != path or not self._is_untouched(path, cache.blamed_at, tip):
            blamed = self._blame(tip, path)
            if not (blamed and all(writing.is_exact for writing in blamed.values())):
                return blamed  # the clone may be deepened
            cache.blame = {line: (commit, time) for line, (commit, time, _) in blamed.items()}
        cache.blamed_at, cache.blamed_path = tip, path
        return {line: Writing(*writing, is_exact=True) for line, writing in cache.blame.items()}

    def _is_untouched(self, path: str, one: str, other: str) -> bool:
        """Whether a file has the same history in two commits."""
        if one == other:
            return True
        request = ("rev-list", "-1", "--full-history", f"{one}...{other}")
        with suppress(GitError):
            return not self._repo.run(*request, "--", f":(literal){path}")
        return False

    def _blame(self, tip: str, path: str) -> dict[int, Writing]:
        """Empty if the clone lacks the file's old versions."""
        job = self._prefetched.pop((tip, path), None)
        return job.result() if job and not job.cancel() else self._run_blame(tip, path)

    def _run_blame(self, tip: str, path: str) -> dict[int, Writing]:
        # `-C` follows lines from CLAUDE.md to AGENTS.md, but needs the other files' blobs too.
        for moves in ("-C", "-M"):
            with suppress(GitError):
                commits = blame.commits_by_line(self._repo, path, moves, tip)
                return {line: self._writing(commit) for line, commit in commits.items()}
        return {}

    def _writing(self, commit: blame.Blamed) -> Writing:
        is_exact = commit["id"] not in self._repo.shallow
        return Writing(commit["id"], int(commit["committer-time"]), is_exact)

    def _last_change(self, tip: str, path: str) -> Writing:
        """The latest that a file's lines can have been written, found without its old versions."""
        request = ("rev-list", "-1", "--timestamp", tip)
        output = self._repo.run(*request)
        with suppress(GitError):  # a clone may lack old trees too
            output = self._repo.run(*request, "--", f":(literal){path}")
        time, commit = output.decode().split()
        return Writing(commit, int(time), is_exact=False)


def _same_lines(document: Document, committed: list[str]) -> dict[int, int]:
    """For each line of the document that a version has too, its number there."""
    places: dict[str, list[int]] = {}
    for number, line in reversed(list(enumerate(committed, start=1))):
        places.setdefault(line.strip(), []).append(number)
    found = {}
    for number, line in enumerate(document.lines, start=1):
        if unused := places.get(line.strip()):
            found[number] = unused.pop()
    return found
