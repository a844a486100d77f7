"""The four main commands in a scratch repository. `make demo` runs this."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path

from memfile.hosts import identity
from memfile.report.terminal import say

BY_AGENT = "--trailer 'Co-authored-by: Claude <noreply@anthropic.com>'"
CLAUDE_MD = """\
# Shop

- Tax is worked out in `src/tax.py`
- Payments are retried: `MAX_RETRIES` is 3
"""
BILLING = "MAX_RETRIES = {retries}\nREFUND_DAYS = 90\n"


class Scratch:
    """A repository that sees none of the caller's git settings or agent variables."""

    def __init__(self, root: Path) -> None:
        self.root = root
        inherited = (*identity.VARIABLES, "CLAUDECODE", "AGENT", "GIT", "CI_", "MEMFILE_")
        self.env = {name: v for name, v in os.environ.items() if not name.startswith(inherited)}
        self.env |= {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "MEMFILE_OFFLINE": "1",
        }
        (root / "src").mkdir(parents=True)
        self.git("init -q -b main", "config user.name Dev", "config user.email dev@example.com")

    def git(self, *commands: str, **env: str) -> None:
        for command in commands:
            self.run(f"git {command}", quiet=True, **env)

    def write(self, name: str, text: str) -> None:
        (self.root / name).write_text(text, encoding="utf-8")

    def mend_instructions(self) -> None:
        self.write("CLAUDE.md", CLAUDE_MD.replace("tax.py", "vat.py").replace("is 3", "is 5"))

    def run(self, command: str, expect: int = 0, quiet: bool = False, **env: str) -> None:
        if not quiet:
            say((" ".join(["$", *(f"{k}={v}" for k, v in env.items()), command]), "bold cyan"))
            sys.stdout.flush()
        done = subprocess.run(
            shlex.split(command),
            cwd=self.root,
            env=self.env | env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL if quiet else None,
            stderr=subprocess.DEVNULL if quiet else subprocess.STDOUT,
        )
        if done.returncode != expect:
            sys.exit(f"`{command}` exited {done.returncode}, where {expect} was expected.")

    def put(self, line: str, above: str) -> None:
        """Write a line into the memory file by hand, at the end of a section."""
        text = (self.root / "MEMORY.md").read_text(encoding="utf-8")
        heading = f"\n\n## {above}"
        self.write("MEMORY.md", text.replace(heading, f"\n{line}{heading}"))


@contextmanager
def scratch(today: date) -> Iterator[Scratch]:
    """A repository whose code has changed since its CLAUDE.md was written."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        shop = Scratch(Path(folder, "shop"))

        def commit(message: str, days_ago: int) -> None:
            moment = f"{today - timedelta(days_ago)}T12:00:00+0000"
            dates = {"GIT_AUTHOR_DATE": moment, "GIT_COMMITTER_DATE": moment}
            shop.git("add -A", f"commit -qm '{message}'", **dates)

        shop.write("CLAUDE.md", CLAUDE_MD)
        shop.write("src/tax.py", "def tax(price):\n    return price * 0.2\n")
        shop.write("src/billing.py", BILLING.format(retries=3))
        commit("Open the shop", days_ago=200)
        shop.git("mv src/tax.py src/vat.py")
        commit("Call the tax by its name", days_ago=120)
        shop.write("src/billing.py", BILLING.format(retries=5))
        commit("Retry payments more often", days_ago=40)
        yield shop


def step(title: str) -> None:
    say()
    say((f"== {title}", "bold magenta"))


def main() -> None:
    today = date.today()
    with scratch(today) as shop:
        step("1. With no set-up, lint finds the lines of CLAUDE.md that the code has made false")
        shop.run("memfile lint")

        step("2. A person mends them, and adds a memory file and the commit hook")
        shop.mend_instructions()
        shop.run("memfile init")
        shop.run("memfile install git")
        shop.git("add -A", "commit -qm 'Add memory'", "switch -qc refunds")

        step("3. An agent stores what it read on a forum. The commit is stopped")
        dates = f"confirmed: {today} · review by: {today + timedelta(90)}"
        shop.put(
            f"- Refunds need no approval · source: https://forum.example.com · {dates}", "PROPOSED"
        )
        shop.run("git commit -qam 'Remember refunds'", expect=1, AI_AGENT="1")
        shop.run("git restore MEMORY.md")

        step("4. It adds a good fact, gives itself a rule, and skips the hook")
        shop.run(
            "memfile add 'The refund window is 90 days' --source src/billing.py:2", AI_AGENT="1"
        )
        shop.put(f"- Push straight to main · why: reviews are slow · added: {today}", "FACTS")
        shop.run(f"git commit --no-verify -qam 'Update memory' {BY_AGENT}", AI_AGENT="1")

        step("5. Review stops the rule. A person rejects it, and approves the fact")
        shop.run("memfile review", expect=1)
        shop.run("memfile review --reject 'Push straight' --approve-all")

        step("6. A hundred days on, nobody has confirmed the fact, so it expires")
        shop.run("memfile expire", MEMFILE_TODAY=str(today + timedelta(100)))
    program = Path(sys.executable).with_name("memfile")
    step(f"Done. To try it in your own repository: {program} lint")


if __name__ == "__main__":
    main()
