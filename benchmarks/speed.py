"""Times whole processes side by side, and prints the table in docs/performance.md.

    python benchmarks/speed.py [--vocabulary o200k_base.tiktoken] [--peers FOLDER] [SCENE...]

Run it with the Python that memfile is installed in, on Linux. The peers are installed into
environments of their own. The scenes are one-file, many-files, review, scaling, store and hook.
"""

import argparse
import json
import os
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
PEERS = {"agentlore": "0.9.1", "agents-md-lint": "0.1.0"}


class Job(NamedTuple):
    folder: Path
    command: list[str] | Callable[[], list[str]]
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


def row(work: str, ours: Cost, against: str, theirs: Cost, target: float) -> None:
    ratio = ours.seconds / theirs.seconds
    print(
        f"| {work} | {ours.seconds:.3f} s, {ours.mib:.0f} MiB "
        f"| {against}: {theirs.seconds:.3f} s, {theirs.mib:.0f} MiB "
        f"| {ratio:.2f} | {target:g}{'' if ratio <= target else ' (missed)'} |",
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
    return Job(folder, [MEMFILE, "lint"])


def one_file(work: Path, peers: Path) -> None:
    agentlore, theirs = peer(peers, "agentlore"), work / "agentlore"
    cited = scenes.one_file(theirs, 40)
    subprocess.run([agentlore, "init"], cwd=theirs, check=True, capture_output=True)
    for text, path in cited:
        add = [agentlore, "add", "--type", "decision", "--title", text, "--anchor", path]
        subprocess.run(add, cwd=theirs, check=True, capture_output=True)
    ours = lint_job(work / "one")
    edit = {"hook_event_name": "PreToolUse", "tool_name": "Write", "cwd": str(ours.folder)}
    edit["tool_input"] = {"file_path": str(ours.folder / "src/module0.py"), "content": ""}
    lint, check, context, hook, python = race(
        ours,
        Job(theirs, [agentlore, "check"], codes=(0, 1)),
        Job(ours.folder, [MEMFILE, "context"]),
        Job(ours.folder, [MEMFILE, "hook", "claude"], json.dumps(edit)),
        Job(ours.folder, [sys.executable, "-c", "pass"]),
        rounds=31,
    )
    row("`lint`, one 40-fact file", lint, "`agentlore check`", check, 2)
    row("`context` on that file", context, "that lint", lint, 1)
    row("`hook`, an unrelated file", hook, "`python -c pass`", python, 3)


def many_files(work: Path, peers: Path) -> None:
    ours = Job(scenes.many_files(work / "ours", 1000, "MEMORY.md"), [MEMFILE, "lint"])
    few = Job(scenes.many_files(work / "few", 100, "MEMORY.md"), [MEMFILE, "lint"])
    check = [peer(peers, "agents-md-lint"), "check"]
    theirs = Job(scenes.many_files(work / "theirs", 1000, "AGENTS.md"), check, codes=(0, 1))
    lint, other, hundred = race(ours, theirs, few, rounds=3)
    row("`lint`, 1,000 files of 40 facts", lint, "`agents-md-lint check`", other, 1)
    row("the same", lint, "100 files", hundred, 12)


def review(work: Path, peers: Path) -> None:
    def job(trunk: int, branch: int) -> Job:
        folder = scenes.long_history(work / f"history{trunk}", trunk, branch)
        return Job(folder, [MEMFILE, "review"], codes=(1,))

    usual, lint, tenfold = race(job(9800, 200), lint_job(work / "one"), job(98000, 2000), rounds=7)
    row("`review`, 200 commits of 10,000", usual, "the one-file lint", lint, 4)
    row("`review`, 2,000 commits of 100,000", tenfold, "200 of 10,000", usual, 12)


def scaling(work: Path, peers: Path) -> None:
    small, large = race(lint_job(work / "small", 1000), lint_job(work / "large", 10_000), rounds=5)
    row("`lint`, one file of 10,000 facts", large, "1,000 facts", small, 12)


def store(work: Path, peers: Path) -> None:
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
        row(f"{label}, 100,000 facts", large, "1,000 facts", small, 2)
    print(f"\nBuilding the index of 100,000 facts, once, took {indexing:.0f} s.")


def hook(work: Path, peers: Path) -> None:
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
    python, *costs = race(Job(folder, [sys.executable, "-c", "pass"]), *calls.values(), rounds=31)
    for label, cost in zip(calls, costs, strict=True):
        row(f"`hook` {label}, no fact of 100,000 cites it", cost, "`python -c pass`", python, 3)
    print(f"\nThe first session start, which builds the index, took {first_start.seconds:.0f} s.")


def main() -> None:
    known = {
        f.__name__.replace("_", "-"): f
        for f in (one_file, many_files, review, scaling, store, hook)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=list(known))
    parser.add_argument("--vocabulary", type=Path, help="a copy, where it cannot be downloaded")
    parser.add_argument("--peers", type=Path, help="where to keep the peers between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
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
        print("| Work | memfile | Against | Ratio | Target |\n|---|---|---|---|---|")
        for name in options.scenes:
            known[name](work / name, options.peers or work / "peers")


if __name__ == "__main__":
    main()
