"""A whole evaluation: which runs are left, and making them."""

import hashlib
import json
import shutil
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
from memfile.evaluation.results import ARMS, Result
from memfile.evaluation.snapshot import Snapshot
from memfile.evaluation.tasks import Task
from memfile.evaluation.trial import Bench, Trial, temporary_folder, temporary_prefix
from memfile.project import Project


def schedule(tasks: Sequence[Task], runs: int) -> list[Trial]:
    """A task's arms run back to back and take turns to go first, so that drift hits both alike."""
    trials = []
    for run in range(1, runs + 1):
        for at, task in enumerate(tasks):
            for arm in ARMS if (run + at) % 2 else ARMS[::-1]:
                trials.append(Trial(task, arm, run))
    return trials


class Evaluation(NamedTuple):
    bench: Bench
    out: Path
    memory: str  # its fingerprint

    def remaining(self, trials: Sequence[Trial]) -> list[Trial]:
        """Those `trials` that have no result yet, or only an error."""
        current = {self._inputs(trial.task) for trial in trials}
        done = set()
        for result in results.load(self.out) if self.out.exists() else []:
            if result.passed is None:
                continue
            if result.inputs not in current:
                raise MemfileError(
                    f"{self.out} has runs of `{result.task}` from before the task, the agent or "
                    "the memory changed; delete those lines or the file, or name another "
                    "with --out."
                )
            done.add((result.inputs, result.arm, result.run))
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
        # Agents run in groups of their own, which a signal to this process would leave running.
        for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) == signal.SIG_DFL:  # nohup's choice stands
                signal.signal(number, signal.default_int_handler)
                stack.callback(signal.signal, number, signal.SIG_DFL)
        folder = Path(stack.enter_context(temporary_folder(logs))).resolve()
        # The task file holds the answers, and the logs may quote the memory.
        snapshot = Snapshot(project, folder, hidden=(task_file, out, logs))
        if not dry_run:
            _claim(out, logs, stack)
            # A killed evaluation leaves its copies, with whatever private text they hold.
            for left in set(folder.parent.glob(f"{temporary_prefix(logs)}*")) - {folder}:
                shutil.rmtree(left, ignore_errors=True)
        bench = Bench(project, snapshot, agent, timeout, logs)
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
