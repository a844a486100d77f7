"""Files that git stores in another form than the one on disk: through LFS or a clean filter."""

import re
from pathlib import Path

from memfile.git.pipe import Pipe
from memfile.git.repo import GitError, GitObject, Repo, UnreadableError, names
from memfile.system.disk import MAX_BYTES, read_bytes

_NO_DRIVER = ("unspecified", "unset", "set")
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\r?\n(?:.*\n)*?size (\d+)\r?\n")


class Filters:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._attributes = Pipe(repo, "check-attr", "--stdin", "-z", "filter")
        self._applies: dict[tuple[str, str | None], bool] = {}
        self._smudged: dict[tuple[str, str], bytes] = {}

    def apply_to(self, path: str, commit: str | None = None) -> bool:
        """Whether `path` has a filter now and, if a commit is given, had it there too."""
        if (path, commit) not in self._applies:
            if commit:
                applies = self.apply_to(path) and self._driver_in(commit, path) not in _NO_DRIVER
            else:
                applies = self._driver(path) not in _NO_DRIVER
            self._applies[path, commit] = applies
        return self._applies[path, commit]

    def content(self, blob: GitObject, path: str, commit: str | None) -> bytes:
        """What a checkout makes of `blob`, the file `path` in `commit` or else in the index."""
        pointer = _LFS_POINTER.match(blob.data)
        if pointer and int(pointer[1]) > MAX_BYTES:  # too large to read, so not worth fetching
            return blob.data
        data = blob.data
        if not self._is_on_disk(path, data) and self.apply_to(path, commit):
            data = self._smudge(blob.id, path)
        if _LFS_POINTER.match(data):
            raise UnreadableError(path, commit, "it is in Git LFS, and its content is not here")
        return data

    def _is_on_disk(self, path: str, data: bytes) -> bool:
        """Then nothing converts it, and git need not be started to say so."""
        try:
            return read_bytes(self._repo.root / path) == data
        except OSError:
            return False

    def _driver(self, path: str) -> str:
        answer = self._attributes.ask(f"./{path}\0", end=b"\0", times=3)
        if answer is None:  # asked alone, git says why it gave up
            answer = self._repo.run("check-attr", "-z", "filter", "--", f"./{path}")
        return names(answer)[2]

    def _driver_in(self, commit: str, path: str) -> str:
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            repo = self._repo.with_index(Path(folder, "index"))
            repo.write_index("read-tree", commit)
            return names(repo.run("check-attr", "--cached", "-z", "filter", "--", f"./{path}"))[2]

    def _smudge(self, blob: str, path: str) -> bytes:
        if (blob, path) not in self._smudged:
            done = self._repo.attempt("cat-file", "--filters", f"--path={path}", blob)
            # Unless a filter is `required`, git reports its failure and goes on without it.
            if done.returncode or b"error: external filter" in done.stderr:
                cause = GitError("cat-file", done.stderr).cause
                raise UnreadableError(path, None, f"its filter failed ({cause})")
            self._smudged[blob, path] = done.stdout[: MAX_BYTES + 1]
        return self._smudged[blob, path]
