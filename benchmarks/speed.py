"""Times whole processes side by side, and prints the table in docs/performance.md.

    python benchmarks/speed.py [--vocabulary FILE] [--peers FOLDER] [--clone FOLDER] [SCENE...]

Run it with the Python that memfile is installed in, on Linux. The peers are installed into
environments of their own. The scenes are commit, one-file, many-files, real, review, scaling,
store and hook. `real` needs `--clone`, a repository with instruction files.
"""

import argparse
import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import scenes

MEMFILE = str(Path(sys.executable).with_name("memfile"))
LINT = [MEMFILE, "lint"]
UNCACHED = [*LINT, "--no-cache"]
BARE_PYTHON = [sys.executable, "-c", "pass"]
PEERS = {"agentlore": "0.9.1", "agents-md-lint": "0.1.0", "agnix": "0.59.3", "skillsaw": "0.22.0"}


class Job(NamedTuple):
    folder: Path
    command: list[str] | Callable[[], list[str]]  # a function is called before the clock starts
    stdin: str = ""
    codes: tuple[int, ...] = (0,)


class Cost(NamedTuple):
    seconds: float
    mib: float


# A child's peak memory starts at its parent's, so a small process does the starting.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ,
                     file_actions=[(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)])
_, status, usage = os.wait4(pid, 0)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - start, usage.ru_maxrss)
"""


def once(job: Job) -> Cost:
    command = job.command() if callable(job.command) else job.command
    launch = [sys.executable, "-S", "-c", LAUNCHER, *command]
    done = subprocess.run(launch, cwd=job.folder, input=job.stdin, capture_output=True, text=True)
    code, seconds, kib = done.stdout.split()
    if int(code) not in job.codes:
        sys.exit(f"{command} exited {code}: {done.stderr}")
    return Cost(float(seconds), int(kib) / 1024)


def race(*jobs: Job, rounds: int = 15) -> list[Cost]:
    """Each job's median cost. They take turns, after one round that is not counted."""
    costs = [[once(job) for job in jobs] for _ in range(rounds + 1)][1:]
    return [
        Cost(*map(statistics.median, zip(*column, strict=True)))
        for column in zip(*costs, strict=True)
    ]


def row(work: str, ours: Cost, against: str, theirs: Cost) -> None:
    print(
        f"| {work} | {ours.seconds:.3f} s, {ours.mib:.0f} MiB "
        f"| {against}: {theirs.seconds:.3f} s, {theirs.mib:.0f} MiB "
        f"| {ours.seconds / theirs.seconds:.2f} |",
        flush=True,
    )


def peer(folder: Path, name: str) -> str:
    home = folder / name
    if not (home / "bin" / name).exists():
        venv.create(home, with_pip=True)
        subprocess.run([home / "bin/pip", "install", "-q", f"{name}=={PEERS[name]}"], check=True)
    return str(home / "bin" / name)


def lint_job(folder: Path, count: int = 40) -> Job:
    scenes.one_file(folder, count)
    return Job(folder, UNCACHED)


def after_a_commit(folder: Path, path: str) -> Job:
    """`lint --staged`, with HEAD one commit further each time and `path` changed and staged."""
    numbers = itertools.count()

    def stage() -> list[str]:
        scenes.git(folder, "commit", "-qam", "Change", "--allow-empty")
        scenes.write(folder, {path: f"VALUE = {next(numbers)}\n"})
        scenes.git(folder, "add", path)
        return [*LINT, "--staged"]

    return Job(folder, stage)


def commit(work: Path, options: argparse.Namespace) -> None:
    scenes.one_file(work, 40)
    ours, python = race(after_a_commit(work, "src/other.py"), Job(work, BARE_PYTHON), rounds=31)
    row("`lint --staged`, nothing covered or cited in the commit", ours, "`python -c pass`", python)


def one_file(work: Path, options: argparse.Namespace) -> None:
    agentlore, theirs = peer(options.peers, "agentlore"), work / "agentlore"
    cited = scenes.one_file(theirs, 40)
    subprocess.run([agentlore, "init"], cwd=theirs, check=True, capture_output=True)
    for text, path in cited:
        add = [agentlore, "add", "--type", "decision", "--title", text, "--anchor", path]
        subprocess.run(add, cwd=theirs, check=True, capture_output=True)
    ours = lint_job(work / "one").folder
    text, fresh = (ours / "MEMORY.md").read_text(encoding="utf-8"), scenes.claims(5)

    def edit() -> list[str]:
        scenes.write(ours, {"MEMORY.md": text.replace(cited[-1][0], next(fresh)[0])})
        return LINT

    lint, check, context = race(
        Job(ours, edit),
        Job(theirs, [agentlore, "check"], codes=(0, 1)),
        Job(ours, [MEMFILE, "context"]),
        rounds=31,
    )
    row("`lint`, one just-edited 40-fact file", lint, "`agentlore check`", check)
    row("`context` on that file", context, "that lint", lint)


def many_files(work: Path, options: argparse.Namespace) -> None:
    ours = scenes.many_files(work / "ours", 1000, "MEMORY.md")
    few = scenes.many_files(work / "few", 100, "MEMORY.md")
    theirs = scenes.many_files(work / "theirs", 1000, "AGENTS.md")
    again, agnix, uncached, other, hundred, counted = race(
        Job(ours, LINT),
        Job(theirs, [peer(options.peers, "agnix"), "."], codes=(0, 1)),
        Job(ours, UNCACHED),
        Job(theirs, [peer(options.peers, "agents-md-lint"), "check"], codes=(0, 1)),
        Job(few, UNCACHED),
        Job(ours, [*UNCACHED, "--format", "json"]),
        rounds=5,
    )
    row("`lint` again, 1,000 unchanged files of 40 facts", again, "`agnix`", agnix)
    row("`lint --no-cache`, those files", uncached, "`agents-md-lint check`", other)
    row("the same", uncached, "100 files", hundred)
    row("the same as JSON, which counts each file's tokens", counted, "as text", uncached)


def real(work: Path, options: argparse.Namespace) -> None:
    if not options.clone:
        print("Left out: the scene `real`, which needs --clone.", file=sys.stderr)
        return
    subprocess.run(["git", "clone", "-q", "--shared", options.clone, work], check=True)
    time.sleep(1)  # git reads again any file that is as new as the index
    scenes.git(work, "status")

    def forget() -> list[str]:
        shutil.rmtree(work / ".git/memfile-cache", ignore_errors=True)
        return LINT

    def edit() -> list[str]:
        with (work / options.instructions).open("a", encoding="utf-8") as file:
            file.write("\n")
        return LINT

    first, second, edited, other = race(
        *(Job(work, command, codes=(0, 1)) for command in (forget, LINT, edit)),
        Job(work, [peer(options.peers, "skillsaw"), "lint"], codes=(0, 1)),
        rounds=11,
    )
    row("`lint` in a real repository, first run", first, "`skillsaw lint`", other)
    row("its second run", second, "the same", other)
    row("after an edit of an instruction file", edited, "the same", other)
    staged = after_a_commit(work, "scripts/other.py")._replace(codes=(0, 1))
    ours, python = race(staged, Job(work, BARE_PYTHON))
    row("`lint --staged` there, nothing covered or cited", ours, "`python -c pass`", python)


def review(work: Path, options: argparse.Namespace) -> None:
    def job(trunk: int, branch: int) -> Job:
        folder = scenes.long_history(work / f"history{trunk}", trunk, branch)
        return Job(folder, [MEMFILE, "review"], codes=(1,))

    usual, tenfold = race(job(9800, 200), job(98000, 2000), rounds=5)
    row("`review`, 2,000 commits of 100,000", tenfold, "200 of 10,000", usual)
    linted = [Job(work / f"history{trunk}", UNCACHED) for trunk in (9800, 98000)]
    usual, tenfold = race(*linted, rounds=5)
    row("`lint --no-cache`, 100,000 commits", tenfold, "10,000", usual)
    voided = [scenes.void_marks(work / f"void{marks}", marks) for marks in (100, 1000)]
    usual, tenfold = race(*(Job(one, [MEMFILE, "review"], codes=(1,)) for one in voided), rounds=3)
    row("`review`, 1,000 void marks in 10,000 commits", tenfold, "100 in 1,000", usual)


def scaling(work: Path, options: argparse.Namespace) -> None:
    small, large = race(lint_job(work / "small", 1000), lint_job(work / "large", 10_000), rounds=5)
    row("`lint --no-cache`, one file of 10,000 facts", large, "1,000 facts", small)


def store(work: Path, options: argparse.Namespace) -> None:
    folders = [scenes.store(work / f"store{topics}", topics) for topics in (1000, 10)]
    fresh = scenes.claims(4)
    name = next(scenes.claims(3))[1]

    def add() -> list[str]:
        return [
            MEMFILE,
            "add",
            next(fresh)[0],
            "--source",
            "Dev",
            "--topic",
            "topic1",
            "--keep-both",
        ]

    started = time.perf_counter()
    once(Job(folders[0], [MEMFILE, "search", name]))
    indexing = time.perf_counter() - started
    for label, command in (
        (
            "`search` for a rare word and common ones",
            [MEMFILE, "search", name, "worker", "retries"],
        ),
        ("`search` for common words alone", [MEMFILE, "search", "failed", "invoice"]),
        ("`add`", add),
    ):
        large, small = race(*(Job(folder, command) for folder in folders), rounds=9)
        row(f"{label}, 100,000 facts", large, "1,000 facts", small)
    print(f"\nBuilding the index of 100,000 facts, once, took {indexing:.0f} s.")


def hook(work: Path, options: argparse.Namespace) -> None:
    folder = scenes.cited_store(work, 1000)

    def job(event: str, **arguments: str) -> Job:
        call = {"hook_event_name": event, "session_id": "1", "tool_input": arguments}
        return Job(folder, [MEMFILE, "hook", "claude"], json.dumps(call))

    first_start = once(job("SessionStart"))
    calls = {
        "before an edit": job("PreToolUse", file_path="src/other.py", content=""),
        "after a read": job("PostToolUse", file_path="src/other.py"),
        "after a shell command": job("PostToolUse", command="sed -n 1,80p src/other.py"),
    }
    python, *costs = race(Job(folder, BARE_PYTHON), *calls.values(), rounds=31)
    for label, cost in zip(calls, costs, strict=True):
        row(f"`hook` {label}, no fact of 100,000 cites it", cost, "`python -c pass`", python)
    print(f"\nThe first session start, which builds the index, took {first_start.seconds:.0f} s.")


def main() -> None:
    known = {
        f.__name__.replace("_", "-"): f
        for f in (commit, one_file, many_files, real, review, scaling, store, hook)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=list(known))
    parser.add_argument("--vocabulary", type=Path, help="a copy, where it cannot be downloaded")
    parser.add_argument("--peers", type=Path, help="where to keep the peers between runs")
    parser.add_argument("--clone", type=Path, help="a real repository, for the scene `real`")
    parser.add_argument("--instructions", default="CLAUDE.md", help="a file of it, to edit")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        options.peers = options.peers or work / "peers"
        (work / "gitconfig").write_text(
            "[user]\nname = Dev\nemail = dev@example.com\n[gc]\nauto = 0\n"
        )
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.update(
            DO_NOT_TRACK="1",
            GIT_CONFIG_GLOBAL=str(work / "gitconfig"),
            MEMFILE_TODAY="2026-12-20",
            XDG_CACHE_HOME=str(work / "cache"),
        )
        source = ["--from", options.vocabulary] if options.vocabulary else []
        subprocess.run([MEMFILE, "tokenizer", *source], check=True, stdout=subprocess.DEVNULL)
        print("| Work | memfile | Against | Ratio |\n|---|---|---|---|")
        for name in options.scenes:
            known[name](work / name, options)


if __name__ == "__main__":
    main()
