"""The ids that git gives to files."""

import hashlib
from collections.abc import Iterator

from memfile.git.pipe import Pipe
from memfile.git.repo import Repo


def blob_id(data: bytes, algorithm: str = "sha1") -> str:
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data)).hexdigest()


def likely_ids(data: bytes) -> Iterator[str]:
    """The ids that a file can have in a repository with no filters, found without git."""
    for algorithm in ("sha1", "sha256"):
        yield blob_id(data, algorithm)
        if b"\r\n" in data:
            yield blob_id(data.replace(b"\r\n", b"\n"), algorithm)


class Hasher:
    """Files on disk as `git add` would store them, after line-end conversion and filters."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._reader = Pipe(repo, "hash-object", "--stdin-paths")
        self._writer: Pipe | None = Pipe(repo, "hash-object", "-w", "--stdin-paths")

    def id(self, path: str, data: bytes) -> str:
        """The id of the file `path`, which holds `data`; "" if git cannot tell."""
        # Git leaves the line ends of a tracked file as the index has them; hash-object does not.
        staged = self._repo.object(f":0:{path}")
        if staged and staged.id in likely_ids(data):
            return staged.id
        return (self._reader.ask(f"./{path}\n") or b"").decode().strip()

    def keep(self, path: str) -> None:
        """Store the file's content, unless the repository is read-only."""
        if self._writer and self._writer.ask(f"./{path}\n") is None:
            self._writer = None
