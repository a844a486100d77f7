"""What `import --rules --move` does to real instruction files.

    python benchmarks/import_move.py FILE...

Each file becomes the AGENTS.md of a scratch repository, committed a year ago. No word of it may
be lost, nothing may be withheld or cut by a hook, what is loaded at start may grow by no more than
`context`'s fixed lines, and `restore` must give the file back.
"""

import contextlib
import io
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from datetime import date, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from memfile import tokens
from memfile.__main__ import main as memfile
from memfile.hosts import identity, table

NAME = "AGENTS.md"


class Outcome(NamedTuple):
    before: int  # tokens at start
    after: int
    items: Counter[str]
    faults: list[str]


def run(*args: str) -> dict[str, Any]:
    printed, messages = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(messages):
        code = memfile([*args, "--format", "json"])
    if code > 1:
        raise RuntimeError(messages.getvalue())
    return json.loads(printed.getvalue())


def words(text: str) -> set[str]:
    """The numbers of a numbered list are markup."""
    return set(re.findall(r"[^\W_]+", re.sub(r"(?m)^[\s>*+-]*\d+[.)]\s", "", text).casefold()))


def fixed_lines() -> int:
    """The tokens of `context` for a file with one rule and one fact, less those two."""
    run("init")
    text = run("context")["text"]
    return tokens.count(f"# MEMORY\n## RULES\n## FACTS\n{text}").tokens


def measure(original: str, fixed: int) -> Outcome:
    Path(NAME).write_text(original, encoding="utf-8", newline="")
    last_year = f"{date.today() - timedelta(365)}T12:00:00"
    for command in (["init"], ["add", NAME], ["commit", "-m", "Start", "--date", last_year]):
        subprocess.run(["git", *command], check=True, capture_output=True)
    items = run("import", NAME, "--rules", "--move")["items"]
    if not Path("MEMORY.md").exists():
        run("init")

    hooks = table.HOOKS["codex"]
    limits = ("--max-chars", str(hooks.max_characters), "--max-tokens", str(hooks.max_tokens))
    context, remainder = run("context", *limits), Path(NAME).read_text(encoding="utf-8")
    stored = [path.read_text(encoding="utf-8") for path in Path(".memfile").glob("store/*/*.md")]
    counts = tokens.count_each([original, remainder if remainder.strip() else "", context["text"]])
    before, after = counts[0].tokens, counts[1].tokens + counts[2].tokens
    errors = [f["rule"] for f in run("lint")["findings"] if f["severity"] == "error"]
    if remainder != original:
        run("restore", NAME)
    faults = {
        "lost words": words(original) - words(" ".join([remainder, context["text"], *stored])),
        "withheld": context["withheld"],
        "cut by a hook": context["dropped"],
        "more tokens": max(after - before - fixed, 0),
        "lint errors": errors,
        "not restored": Path(NAME).read_text(encoding="utf-8").split() != original.split(),
    }
    outcomes = Counter(
        "stored" if item["reason"] == "stored" else item["outcome"] for item in items
    )
    outcomes.update(f"({item['reason']})" for item in items if item["outcome"] == "left-out")
    return Outcome(before, after, outcomes, [f"{k}: {v}" for k, v in faults.items() if v])


def main(files: list[str]) -> int:
    os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "MEMFILE_OFFLINE": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.com"}
    while variable := identity.caller():  # only a person may import rules
        del os.environ[variable]

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        fixed = fixed_lines()
    outcomes = []
    for file in files:
        original = Path(file).read_text(encoding="utf-8")
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            outcomes.append(outcome := measure(original, fixed))
        print(Path(file).name, outcome.before, "->", outcome.after, *outcome.faults, flush=True)

    holding = sum(not outcome.faults for outcome in outcomes)
    changes = [outcome.after - outcome.before for outcome in outcomes]
    print(f"{holding} of {len(outcomes)} files hold; `context`'s fixed lines are {fixed} tokens")
    print(f"At start: {sum(o.before for o in outcomes):,} -> {sum(o.after for o in outcomes):,}")
    print(f"Change for a file: median {statistics.median(changes):+}, worst {max(changes):+}")
    print(
        "Items:", dict(sum((outcome.items for outcome in outcomes), Counter[str]()).most_common())
    )
    return int(holding < len(outcomes))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
