"""When each line of a file was last written."""

import os
from datetime import date, datetime

from memfile.git.repo import Repo

_OPTIONS = ("--incremental", "-w", "--no-textconv", "--no-ignore-revs-file")

# A commit's `id`, and what git says of it: `author-time`, `committer-time` and so on.
Blamed = dict[str, str]


def commits_by_line(repo: Repo, path: str, *options: str) -> dict[int, Blamed]:
    commits: dict[str, Blamed] = {}
    found: dict[int, Blamed] = {}
    commit: Blamed = {}
    for row in os.fsdecode(repo.run("blame", *_OPTIONS, *options, "--", path)).split("\n"):
        key, _, value = row.partition(" ")
        if len(key) >= 40:
            commit = commits.setdefault(key, {"id": key})
            _, first, count = map(int, value.split())
            found |= dict.fromkeys(range(first, first + count), commit)
        else:
            commit[key] = value
    return found


def line_dates(repo: Repo, path: str) -> dict[int, date]:
    """The day of the commit that wrote each line of the working file, by line number.

    Uncommitted lines are absent, and so are those that a shallow clone cannot trace.
    """
    if not repo.head or not (repo.file_id(repo.head, path) or path in repo.staged_renames):
        return {}
    return {
        line: _authored_on(commit)
        for line, commit in commits_by_line(repo, path, "-M").items()
        if commit["id"].strip("0") and commit["id"] not in repo.shallow
    }


def _authored_on(commit: Blamed) -> date:
    zone = datetime.strptime(commit["author-tz"], "%z").tzinfo
    return datetime.fromtimestamp(int(commit["author-time"]), zone).date()
