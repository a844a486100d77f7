"""When each line of a file was last written."""

import os
from datetime import date, datetime

from memfile.git.repo import Repo


def line_dates(repo: Repo, path: str) -> dict[int, date]:
    """The day of the commit that wrote each line of the working file, by line number.

    Uncommitted lines are absent, and so are those that a shallow clone cannot trace.
    """
    if not repo.head or not (repo.file_id(repo.head, path) or path in repo.staged_renames):
        return {}
    options = ("--incremental", "-w", "-M", "--no-textconv", "--no-ignore-revs-file")
    spans, days = [], {}
    commit = seconds = ""
    for row in os.fsdecode(repo.run("blame", *options, "--", path)).split("\n"):
        key, _, value = row.partition(" ")
        if len(key) >= 40:
            commit = key
            _, first, count = map(int, value.split())
            spans.append((commit, range(first, first + count)))
        elif key == "author-time":
            seconds = value
        elif key == "author-tz" and commit.strip("0") and commit not in repo.shallow:
            zone = datetime.strptime(value, "%z").tzinfo
            days[commit] = datetime.fromtimestamp(int(seconds), zone).date()
    return {line: days[commit] for commit, lines in spans if commit in days for line in lines}
