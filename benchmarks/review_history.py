"""Replays the history of real instruction files through `memfile review`.

    python benchmarks/review_history.py CLONE:PATH...

Each commit that changed the file is made again in a scratch repository, as an agent's. Review
must show every changed line, call nothing a violation without a lint error, and give the old
text back when every change is rejected.
"""

import contextlib
import io
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memfile.__main__ import main as memfile
from memfile.hosts import identity

NAME = "AGENTS.md"
BY_AN_AGENT = "Edit\n\nCo-authored-by: Claude <noreply@anthropic.com>"


def git(*args: str) -> bytes:
    return subprocess.run(["git", *args], check=True, capture_output=True).stdout


def edits(clone: str, path: str) -> Iterator[tuple[str, bytes, bytes]]:
    """Each commit that edited the file, with the content before and after."""
    log = git("-C", clone, "log", "--raw", "--no-abbrev", "--format=%h", "--", path).decode()
    commit = ""
    for line in filter(None, log.splitlines()):
        if not line.startswith(":"):
            commit = line[:10]
        elif line.startswith(":100644 100644"):
            old, new = (git("-C", clone, "cat-file", "blob", blob) for blob in line.split()[2:4])
            yield commit, old, new


def review(*options: str) -> list[dict[str, Any]]:
    printed, messages = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(messages):
        code = memfile(["review", "--format", "json", *options])
    if code > 1:
        raise RuntimeError(messages.getvalue())
    return json.loads(printed.getvalue())["changes"]


def letters(text: str) -> str:
    return "".join(filter(str.isalpha, text))


def faults(old: bytes, new: bytes, counts: Counter[str]) -> Iterator[str]:
    git("init", "--quiet", "--initial-branch=main")
    for content, message in ((old, "Start"), (new, BY_AN_AGENT)):
        Path(NAME).write_bytes(content)
        git("add", NAME)
        git("commit", "--quiet", "--message", message)
        if content is old:
            git("switch", "--quiet", "--create", "work")
    changes = review()
    counts.update(f"{change['status']} {change['kind']}" for change in changes)

    before, after = (Counter(side.decode("utf-8-sig").splitlines()) for side in (old, new))
    for side, lines in (("old", before - after), ("new", after - before)):
        shown = letters(" ".join(change[side] or "" for change in changes))
        if missing := [line for line in lines if letters(line) not in shown]:
            yield f"not shown: {missing[0]}"
    for change in changes:
        has_error = any(finding["severity"] == "error" for finding in change["findings"])
        if change["status"] == "violation" and not has_error:
            yield f"a violation without an error, on line {change['line']}"
    if changes:
        review(*(word for change in changes for word in ("--reject", change["id"])))
    if Path(NAME).read_bytes() != old or git("diff", "main", "HEAD"):
        yield "rejecting everything left another text"


def main(files: list[str]) -> int:
    os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "MEMFILE_OFFLINE": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.com"}
    while variable := identity.caller():  # only a person may reject
        del os.environ[variable]

    counts, commits, failed = Counter[str](), 0, 0
    for clone, _, path in (file.rpartition(":") for file in files):
        for commit, old, new in list(edits(clone, path)):
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                found = list(faults(old, new, counts))
            commits, failed = commits + 1, failed + bool(found)
            for fault in found:
                print(f"{clone} {commit}: {fault}", flush=True)
    print(f"{commits - failed} of {commits} commits hold; changes: {dict(counts.most_common())}")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
