"""A throwaway repository, whose history holds nothing but what it is given."""

import os
from collections.abc import Iterable
from pathlib import Path

from memfile.git.repo import Repo

_IDENTITY = {"NAME": "memfile", "EMAIL": "memfile@example.invalid"}


class Scratch(Repo):
    """Ignores the user's git settings, whose hooks, filters and signing could fail or prompt."""

    def __init__(self, root: Path) -> None:
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "LC_ALL": "C"}
        for role in ("AUTHOR", "COMMITTER"):
            env |= {f"GIT_{role}_{key}": value for key, value in _IDENTITY.items()}
        super().__init__(root, root / ".git", root / ".git", env)

    def init(self) -> None:
        self.run("init", "--quiet", "--initial-branch=main")
        self.run("config", "gc.auto", "0")  # it would run on while the folder is being copied
        self.run("config", "maintenance.auto", "false")

    def commit(self, paths: Iterable[str], message: str) -> None:
        """Commit those `paths` that exist, and nothing else. During a merge, only stage them."""
        present = (path for path in sorted(paths) if os.path.lexists(self.root / path))
        listed = b"".join(os.fsencode(path) + b"\0" for path in present)
        self.run("update-index", "--add", "-z", "--stdin", stdin=listed)
        if self.operation:
            return
        options = ("-c", f"core.hooksPath={os.devnull}", "--literal-pathspecs")
        commit = ("commit", "--quiet", "--allow-empty", "--no-gpg-sign", "--message", message)
        only = ("--only", "--pathspec-from-file=-", "--pathspec-file-nul")
        is_first = not self.run("for-each-ref", "--count=1")
        selection = () if is_first else only
        self.run(*options, *commit, *selection, stdin=listed)

    def ignore(self, patterns: Iterable[str]) -> None:
        """Have git ignore `patterns`, in place of those given before."""
        exclude = self.git_dir / "info" / "exclude"
        exclude.parent.mkdir(exist_ok=True)
        exclude.write_bytes(b"".join(os.fsencode(pattern) + b"\n" for pattern in patterns))

    def has_recorded(self, paths: Iterable[str]) -> bool:
        """Whether the index or any commit holds one of `paths`."""
        specs = [f":(literal){path}" for path in paths]
        commits = self.run("rev-list", "--all", "--reflog", "--full-history", "-1", "--", *specs)
        return bool(commits or self.run("ls-files", "--", *specs))
