"""The git URL that other machines can install memfile from."""

import json
import os
import re
from importlib import metadata
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from memfile.errors import MemfileError
from memfile.git import log
from memfile.git.repo import Repo

EXAMPLE = "https://example.com/memfile.git@v1"

# These end up in YAML and in a workflow, where `$`, quotes and spaces have a meaning.
_URL = r"(?:https?|ssh|git|file)://[\w.~%+:@/-]+"
_REVISION = r"(?:\w[\w.+/-]*)?"


class Source(NamedTuple):
    url: str
    revision: str = ""

    @property
    def requirement(self) -> str:
        """As pip spells it."""
        return f"git+{self.url}@{self.revision}".removesuffix("@")

    @property
    def is_remote(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        is_loopback = host.startswith("127.") or host.endswith((".localhost", ".local"))
        return "." in host and not is_loopback and not self.url.startswith("file:")


def of(given: str | None) -> Source | None:
    """The source that was given, or else this copy's."""
    return parse(given) if given else of_this_copy()


def parse(given: str) -> Source:
    """`URL` or `URL@REVISION`, as git or pip spell it. Credentials are left out."""
    url = re.sub(r"^([\w.-]+@[\w.-]+):/?", r"ssh://\1/", given.removeprefix("git+"))
    if "://" not in url and os.path.isdir(url):  # noqa: PTH112
        url = Path(url).resolve().as_uri()
    scheme, _, rest = url.partition("://")
    authority, _, path = re.split(r"[?#]", rest)[0].partition("/")
    account, _, host = authority.rpartition("@")
    user = f"{account.partition(':')[0]}@" if scheme == "ssh" and account else ""
    path, _, revision = path.partition("@")
    source = Source(f"{scheme}://{user}{host}/{path}", revision)
    if not (path and re.fullmatch(_URL, source.url) and re.fullmatch(_REVISION, revision)):
        raise MemfileError(f"--from takes a git URL, such as {EXAMPLE}.")
    return source


def of_this_copy() -> Source | None:
    """Where the running memfile came from, if another machine could fetch it from there."""
    try:
        origin = json.loads(metadata.distribution("memfile-cli").read_text("direct_url.json") or "")
    except (metadata.PackageNotFoundError, ValueError):
        return None
    url, revision = origin["url"], origin.get("vcs_info", {}).get("commit_id", "")
    if url.startswith("file:"):
        url, revision = _remote_of(Path(url2pathname(urlsplit(url).path)))
    elif not revision:  # a wheel or an archive
        return None
    try:
        # A runner has nobody's SSH key.
        source = Source(re.sub(r"^ssh://(?:.*@)?([^:/]+)(?::\d+)?", r"https://\1", parse(url).url))
    except MemfileError:
        return None
    return source._replace(revision=revision) if source.is_remote else None


def _remote_of(checkout: Path) -> tuple[str, str]:
    """A checkout's remote, and the newest of its commits that the remote is known to have."""
    repo = Repo.discover(checkout) if checkout.is_dir() else None
    if not repo or repo.root != checkout.resolve():
        return "", ""
    remotes = repo.text("remote").split("\n")
    remote = "origin" if "origin" in remotes else remotes[0]
    tips = repo.text("rev-parse", f"--remotes={remote}").split()
    shared = tips and repo.head and log.fork_point(repo, "HEAD", tips)
    return repo.config(f"remote.{remote}.url"), shared or ""
