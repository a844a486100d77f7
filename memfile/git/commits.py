"""Making a commit of chosen file contents, without hooks and beside the user's staged work."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from memfile.errors import MemfileError
from memfile.git.log import git
from memfile.git.repo import GitError, Repo
from memfile.git.trees import GitTree

Contents = Mapping[str, bytes | None]  # None deletes the file

_NO_HOOKS = ("-c", "core.hooksPath=/dev/null")


def check_ready(repo: Repo) -> None:
    """Raise now if a commit could not be made, before anyone is asked anything."""
    if repo.operation:
        raise MemfileError(f"A {repo.operation} is in progress; finish or abort it first.")
    if (repo.git_dir / "index.lock").exists():
        raise MemfileError(f"{repo.git_dir / 'index.lock'} exists: another git process is at work.")
    try:
        git(repo, "var", "GIT_AUTHOR_IDENT")
        git(repo, "var", "GIT_COMMITTER_IDENT")
    except GitError:
        raise MemfileError("Git does not know who you are; set user.name and user.email.") from None


def write_tree(repo: Repo, contents: Contents) -> str:
    """The id of a tree that is HEAD's with `contents` in it, built in a temporary index."""
    with tempfile.TemporaryDirectory() as folder:
        index = str(Path(folder, "index"))
        git(repo, *_NO_HOOKS, "read-tree", repo.head or "--empty", GIT_INDEX_FILE=index)
        modes = GitTree(repo, repo.head).files if repo.head else {}
        _update_index(repo, contents, modes, GIT_INDEX_FILE=index)
        return git(repo, *_NO_HOOKS, "write-tree", GIT_INDEX_FILE=index)


def commit(repo: Repo, tree: str, message: str, staged: Contents) -> str:
    """Commit `tree` on HEAD, and put `staged` in the index so that it does not undo it."""
    parents = ["-p", repo.head] if repo.head else []
    signing = ["-S"] if repo.config("commit.gpgSign", "--type=bool") == "true" else []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "message")
        path.write_bytes(message.encode(errors="replace"))
        made = git(
            repo,
            "-c",
            "i18n.commitEncoding=UTF-8",
            "commit-tree",
            *parents,
            *signing,
            "-F",
            str(path),
            tree,
        )
    reason = f"memfile: {message.splitlines()[0]}"
    git(repo, *_NO_HOOKS, "update-ref", "-m", reason, "HEAD", made, repo.head or "")
    _update_index(repo, staged, GitTree(repo).files)
    return made


def _update_index(
    repo: Repo, contents: Contents, known: Mapping[str, tuple[str, str]], **env: str
) -> None:
    for name, data in contents.items():
        if data is None:
            git(repo, *_NO_HOOKS, "update-index", "--force-remove", "--", name, ok=(), **env)
            continue
        # What came out of git goes back as it is; a new file gets git's line-end filters.
        filters = "--no-filters" if name in known else f"--path={name}"
        blob = repo.run("hash-object", "-w", "--stdin", filters, stdin=data).decode().strip()
        mode = known[name][0] if name in known else "100644"
        git(
            repo,
            *_NO_HOOKS,
            "update-index",
            "--add",
            "--cacheinfo",
            f"{mode},{blob},{name}",
            ok=(),
            **env,
        )
