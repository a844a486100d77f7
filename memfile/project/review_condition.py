"""Whether history has ever held `load_unreviewed = false`, which an edit cannot take back.

A project that never set it must not pay for a review to learn that. So git is asked, about each
commit once, and the answer is kept in the user's cache.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from memfile.git.repo import PLAIN_LOG, GitError, Repo
from memfile.project import settings
from memfile.system import disk
from memfile.tokens.vocabulary import cache_dir

_SET_TO_FALSE = "load.unreviewed.*false"


def was_ever_set(repo: Repo) -> bool | None:
    """None if this clone cannot tell."""
    if not repo.head:
        return False
    path = _cache_path(repo)
    searched = ""  # a commit whose history is known not to have it
    with suppress(OSError, ValueError):
        searched = bytes.fromhex(path.read_text("ascii")).hex()
    if searched == repo.head:
        return False
    answer = was_set_since(repo, searched)
    if answer is False and not repo.shallow:
        with suppress(OSError):
            disk.write(path, repo.head.encode(), locked=False)
    return answer


def was_set_since(repo: Repo, commit: str | None) -> bool | None:
    """Whether a later commit wrote or removed the setting. Nothing is fetched to find out."""
    offline = repo.offline()
    search = ("-1", "--format=%H", "--no-patch", "--no-renames", f"-G{_SET_TO_FALSE}")
    span = ["--full-history", "--no-follow", "--ignore-missing", "HEAD"]
    if commit:
        span.append(f"^{commit}")
    try:
        return bool(offline.run("log", *PLAIN_LOG, *search, *span, "--", *settings.FILES))
    except GitError:
        return None


def _cache_path(repo: Repo) -> Path:
    name = hashlib.sha256(os.fsencode(repo.git_dir)).hexdigest()[:32]
    return cache_dir() / "load-unreviewed" / name
