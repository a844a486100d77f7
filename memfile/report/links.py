"""Addresses of lines on the site that hosts the repository."""

import os
from functools import cached_property
from urllib.parse import quote, urlsplit

from memfile.errors import MemfileError
from memfile.git.trees import GitTree
from memfile.install import source
from memfile.project import Project

# By a word of the host's name: the path up to the commit, a line's anchor, and a range's.
_SITES = {
    "github": ("blob", "L{0}", "L{0}-L{1}"),
    "gitlab": ("-/blob", "L{0}", "L{0}-{1}"),
    "bitbucket.org": ("src", "lines-{0}", "lines-{0}:{1}"),
    "codeberg.org": ("src/commit", "L{0}", "L{0}-L{1}"),
}


class Links:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._repo = project.require_repo("A link")
        self._committed: dict[str, bool] = {}

    def to(self, path: str, lines: tuple[int, int] | None) -> str | None:
        """A permanent link. None if the site is unknown, or HEAD has other lines there."""
        if not self._site or not self._is_committed(path):
            return None
        home, kind = self._site
        route, one_line, line_range = _SITES[kind]
        address = f"{home}/{route}/{self._repo.head}/{quote(path, errors='replace')}"
        if not lines:
            return address
        if path.endswith(".md"):  # a rendered page has no line numbers
            address += "?plain=1"
        anchor = one_line if lines[0] == lines[1] else line_range
        return f"{address}#{anchor.format(*lines)}"

    @cached_property
    def _site(self) -> tuple[str, str] | None:
        """The repository's home page, and its key in `_SITES`."""
        env = os.environ
        try:
            remote = urlsplit(source.parse(self._repo.config("remote.origin.url")).url)
        except (MemfileError, ValueError):
            return None
        host = remote.hostname or ""
        server = f"{remote.scheme}://{remote.netloc}"
        if remote.scheme not in ("http", "https"):
            server = f"https://{host}"
        home = server + remote.path.rstrip("/").removesuffix(".git")
        # A company's own server may have any name, but its CI says what it is.
        for variable, kind in (("GITHUB_SERVER_URL", "github"), ("CI_SERVER_URL", "gitlab")):
            if env.get(variable) == server:
                return home, kind
        return next(((home, kind) for kind in _SITES if kind in host), None)

    def _is_committed(self, path: str) -> bool:
        if path not in self._committed:
            at_head = GitTree(self._repo, self._repo.head).read(path) if self._repo.head else None
            now = self._project.read(path) or b""
            self._committed[path] = at_head is not None and at_head.splitlines() == now.splitlines()
        return self._committed[path]
