"""What `import --rules --move` and 400 days of the weekly job do to real instruction files.

    python benchmarks/import_move.py FILE...

Each file becomes the CLAUDE.md of a scratch repository that has a subfolder and Claude Code's hook.
A line is lost if, at the end, neither the file nor the hook's text has it word for word.
`restore` must give the file back.
"""

import contextlib
import io
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from memfile.__main__ import main as memfile
from memfile.hosts import identity, table

NAME = Path("CLAUDE.md")


def run(*args: str) -> dict[str, Any]:
    printed, messages = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(messages):
        code = memfile([*args, "--format", "json"])
    if code > 1:
        raise RuntimeError(messages.getvalue())
    return json.loads(printed.getvalue())


def commit() -> None:
    for command in (["add", "-A"], ["commit", "--allow-empty", "-m", "Change"]):
        subprocess.run(["git", *command], check=True, capture_output=True)


def words_of(line: str) -> str:
    return " ".join(re.sub(r"^\s*(?:[-*+]|#+)\s", "", line).split())


def measure(original: str) -> Counter[str]:
    os.environ["MEMFILE_TODAY"] = str(date.today())
    subprocess.run(["git", "init"], check=True, capture_output=True)
    NAME.write_text(original, encoding="utf-8", newline="")
    Path("src").mkdir()
    Path("src/main.py").touch()
    run("init")
    run("install", "claude")
    commit()
    items = run("import", str(NAME), "--rules", "--move")["items"]
    commit()

    remainder = NAME.read_text(encoding="utf-8")
    lines = [line for line in original.splitlines() if line.strip()]
    gone = Counter(lines) - Counter(remainder.splitlines())
    for day in range(1, 401, 7) if gone else ():
        os.environ["MEMFILE_TODAY"] = str(date.today() + timedelta(day))
        run("expire", "--renew-unchanged", "--within", "21")
    served = run("context", "--max-chars", str(table.HOOKS["claude"].max_characters))["text"]
    if gone:
        run("restore", str(NAME))

    counts = Counter(files=1, lines=len(lines), items=len(items))
    counts["files with a move"] = int(bool(gone))
    counts["lines moved"] = gone.total()
    counts["lines lost"] = sum(words_of(line) not in " ".join(served.split()) for line in gone)
    counts["files not restored"] = int(NAME.read_text(encoding="utf-8").split() != original.split())
    counts.update("items moved" if item["moved"] else f"({item['reason']})" for item in items)
    return counts


def main(files: list[str]) -> int:
    os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "MEMFILE_OFFLINE": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.com"}
    while variable := identity.caller():  # only a person may import rules
        del os.environ[variable]

    total = Counter[str]()
    for file in files:
        original = Path(file).read_text(encoding="utf-8")
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            counts = measure(original)
        print(Path(file).name, counts["lines moved"], "moved", counts["lines lost"], "lost")
        total.update(counts)
    for name, count in total.most_common():
        print(f"{count:6,} {name}")
    return int(total["lines lost"] + total["files not restored"] > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
