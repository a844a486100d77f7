"""A whole evaluation: which runs are left, and making them."""

import hashlib
import json
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from memfile.errors import MemfileError
from memfile.evaluation import results
from memfile.evaluation.loading import Loading
from memfile.evaluation.results import ARMS, Result
from memfile.evaluation.snapshot import Snapshot
from memfile.evaluation.tasks import Task
from memfile.evaluation.trial import Bench, Trial, temporary_folder
from memfile.project import Project


def schedule(tasks: Sequence[Task], runs: int) -> list[Trial]:
    """A task's arms run back to back and take turns to go first, so that drift hits both alike."""
    return [
        Trial(task, arm, run)
        for run in range(1, runs + 1)
        for at, task in enumerate(tasks)
        for arm in (ARMS if (run + at) % 2 else ARMS[::-1])
    ]


class Evaluation(NamedTuple):
    bench: Bench
    out: Path
    memory: str  # its fingerprint

    def remaining(self, trials: Sequence[Trial]) -> list[Trial]:
        """Those `trials` that have no result yet, or only an error."""
        earlier = results.load(self.out) if self.out.exists() else []
        current = {self._inputs(trial.task) for trial in trials}
        finished = [result for result in earlier if result.passed is not None]
        if stale := [result for result in finished if result.inputs not in current]:
            raise MemfileError(
                f"{self.out} has runs of `{stale[0].task}` from before the task, the agent or the "
                "memory changed; delete those lines or the file, or name another with --out."
            )
        done = {(result.inputs, result.arm, result.run) for result in finished}
        return [t for t in trials if (self._inputs(t.task), t.arm, t.run) not in done]

    def run(self, trials: Sequence[Trial], jobs: int, report: Callable[[Result], None]) -> None:
        """Make the runs, saving each result at once: an interrupt loses only those under way."""
        saving = threading.Lock()

        def make(trial: Trial) -> Result:
            result = self.bench.run(trial)._replace(inputs=self._inputs(trial.task))
            with saving:
                results.append(self.out, result)
            return result

        pool = ThreadPoolExecutor(jobs)
        try:
            for future in as_completed([pool.submit(make, trial) for trial in trials]):
                report(future.result())
        finally:
            self.bench.stop.set()
            pool.shutdown(cancel_futures=True)

    def _inputs(self, task: Task) -> str:
        inputs = json.dumps([*task, self.bench.agent, self.memory])
        return hashlib.sha256(inputs.encode()).hexdigest()[:12]


@contextmanager
def prepare(
    project: Project, task_file: Path, agent: str, timeout: float, out: Path, dry_run: bool = False
) -> Iterator[Evaluation]:
    if not agent.strip():
        raise MemfileError("--agent needs a command.")
    if "{prompt}" in agent:
        raise MemfileError(
            "The prompt is never pasted into the command: it arrives on standard input, "
            "and in the file that MEMFILE_PROMPT_FILE names."
        )
    logs = out.with_name(f"{out.stem}-logs")
    with ExitStack() as stack:
        stack.enter_context(_ending_like_an_interrupt())
        folder = stack.enter_context(temporary_folder())
        # The task file holds the answers, and the logs may quote the memory.
        snapshot = Snapshot(project, folder, hidden=(task_file, out, logs))
        if not dry_run:
            _claim(out, logs, stack)
        bench = Bench(snapshot, agent, timeout, logs, threading.Event(), Loading(project, agent))
        yield Evaluation(bench, out, snapshot.fingerprint())


def _claim(out: Path, logs: Path, stack: ExitStack) -> None:
    logs.mkdir(parents=True, exist_ok=True)
    if not (logs / ".gitignore").exists():
        (logs / ".gitignore").write_text("*\n")
    try:
        stack.enter_context(FileLock(logs / ".lock", timeout=0))
    except Timeout:
        raise MemfileError(f"Another evaluation is writing to {out}.") from None
    if out.is_file():
        results.mend(out)


@contextmanager
def _ending_like_an_interrupt() -> Iterator[None]:
    """Agents run in groups of their own, which a signal to this process would leave running."""
    with ExitStack() as restore:
        for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) == signal.SIG_DFL:  # nohup's choice stands
                signal.signal(number, signal.default_int_handler)
                restore.callback(signal.signal, number, signal.SIG_DFL)
        yield
