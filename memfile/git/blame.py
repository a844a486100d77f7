"""When each line of a file was last written."""

from datetime import date, datetime

from memfile.git.repo import Repo

_OPTIONS = ("--incremental", "-w", "-M", "--no-textconv", "--no-ignore-revs-file")


def line_dates(repo: Repo, path: str) -> dict[int, date]:
    """The day of the commit that wrote each line of the working file, by line number.

    Uncommitted lines are absent, and so are those that a shallow clone cannot trace.
    """
    if not repo.head or not (repo.file_id(repo.head, path) or path in repo.staged_renames):
        return {}
    commits: dict[str, dict[str, str]] = {}  # git describes each only the first time
    lines: dict[int, dict[str, str]] = {}
    commit: dict[str, str] = {}
    for row in repo.text("blame", *_OPTIONS, "--", path).split("\n"):
        key, _, value = row.partition(" ")
        if len(key) < 40:
            commit[key] = value
            continue
        commit = commits.setdefault(key, {})
        _, first, count = map(int, value.split())
        if key.strip("0") and key not in repo.shallow:
            lines |= dict.fromkeys(range(first, first + count), commit)
    return {line: _authored_on(commit) for line, commit in lines.items()}


def _authored_on(commit: dict[str, str]) -> date:
    zone = datetime.strptime(commit["author-tz"], "%z").tzinfo
    return datetime.fromtimestamp(int(commit["author-time"]), zone).date()
