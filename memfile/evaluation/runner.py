"""An evaluation: which runs are left, and making each of them: set-up, agent, check."""

import gc
import hashlib
import json
import os
import posixpath
import re
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from memfile import install
from memfile.display import mask
from memfile.errors import MemfileError
from memfile.evaluation import results
from memfile.evaluation.results import Result
from memfile.evaluation.shell import Shell
from memfile.evaluation.snapshot import Snapshot, settings_files
from memfile.evaluation.tasks import Task, Trial
from memfile.git.repo import without_location
from memfile.hosts.table import HOOKS, HOSTS
from memfile.project import SESSIONS_FOLDER, Project
from memfile.system import disk
from memfile.system.real_paths import real_path

_MCP_SERVER = rb"""["']mcp["']|memfile mcp"""
_KNOWN_PROGRAM = (
    rf"""(?<![^\s/\\"'])({"|".join(HOOKS)})(?:-agent|-code|-cli)?(?:\.exe|\.cmd)?(?![^\s"'@])"""
)


class FatalError(MemfileError):
    """No run can work, so the evaluation ends."""


class Evaluation(ExitStack):
    """Leaving it ends the runs that are under way, and deletes every copy of the project."""

    def __init__(self, project: Project, agent: str, timeout: float, out: Path) -> None:
        if not agent.strip():
            raise MemfileError("--agent needs a command.")
        if "{prompt}" in agent:
            raise MemfileError(
                "The prompt is never pasted into the command: it arrives on standard input, "
                "and in the file that MEMFILE_PROMPT_FILE names."
            )
        super().__init__()
        self._project = project
        self._agent = agent
        self._timeout = timeout
        self._out = out
        self._logs = out.with_name(f"{out.stem}-logs")
        # The start of the names of this evaluation's copies, and of no other's.
        self._prefix = f"memfile-{_digest(str(self._logs.resolve()))}-"
        self._stop = threading.Event()
        self._saving = threading.Lock()
        self._no_hook = _why_no_hook_ran(project, agent)
        names = map(re.escape, map(posixpath.basename, project.loaded_files()))
        self._pointer = "|".join([r"\bmemfile (context|search|mcp)", *names])

    def prepare(self, task_file: Path, dry_run: bool) -> None:
        # Agents run in groups of their own, which a signal to this process would leave running.
        for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) == signal.SIG_DFL:  # nohup's choice stands
                signal.signal(number, signal.default_int_handler)
                self.callback(signal.signal, number, signal.SIG_DFL)
        folder = Path(self.enter_context(self._temporary_folder())).resolve()
        # The task file holds the answers, and the logs may quote the memory.
        self._snapshot = Snapshot(self._project, folder, (task_file, self._out, self._logs))
        if dry_run:
            return
        disk.swap(self._logs / ".gitignore", None, b"*\n")
        try:
            self.enter_context(FileLock(self._logs / ".lock", timeout=0))
        except Timeout:
            raise MemfileError(f"Another evaluation is writing to {self._out}.") from None
        if self._out.is_file():
            results.mend(self._out)
        # A killed evaluation leaves its copies, with whatever private text they hold.
        for left in folder.parent.glob(f"{self._prefix}*"):
            if left != folder:
                with suppress(OSError):
                    disk.remove(left)

    def remaining(self, trials: Sequence[Trial]) -> list[Trial]:
        """Those `trials` that have no result yet, or only an error."""
        if not self._out.exists():
            return list(trials)
        tasks = {self._inputs(trial.task): trial.task for trial in trials}
        done = set()
        for result in results.load(self._out):
            if result.passed is None:
                continue
            if result.inputs not in tasks:
                raise MemfileError(
                    f"{self._out} has runs of `{result.task}` from before the task, the agent or "
                    "the memory changed; delete those lines or the file, or name another "
                    "with --out."
                )
            done.add((tasks[result.inputs], result.arm, result.run))
        return [trial for trial in trials if trial not in done]

    def run(self, trials: Sequence[Trial], jobs: int) -> Iterator[Result]:
        """Make the runs, saving each result at once: an interrupt loses only those under way."""
        pool = ThreadPoolExecutor(jobs)
        self.callback(pool.shutdown, cancel_futures=True)
        self.callback(self._stop.set)
        for future in as_completed([pool.submit(self._make, trial) for trial in trials]):
            yield future.result()

    def _inputs(self, task: Task) -> str:
        return _digest(json.dumps([*task, self._agent, self._snapshot.fingerprint]))

    @contextmanager
    def _temporary_folder(self) -> Iterator[str]:
        with TemporaryDirectory(prefix=self._prefix, ignore_cleanup_errors=True) as folder:
            try:
                yield folder
            finally:
                gc.collect()  # ends each git that waits there, or Windows would keep the folder

    def _make(self, trial: Trial) -> Result:
        task, arm, run = trial
        name = re.sub("[^a-z0-9_-]+", "-", task.id.lower()).strip("-")[:60]
        if name != task.id:
            name += "_" + _digest(task.id)[:6]
        log = f"{self._logs.name}/{name}-{arm}-{run}.log"
        result = Result(task.id, task.slice, arm, run=run, log=log, inputs=self._inputs(task))
        started = time.monotonic()
        with self._temporary_folder() as folder:
            try:
                self._attempt(task, Path(folder).resolve(), self._out.parent / log, result)
            except FatalError:
                raise
            except MemfileError as error:
                result.error = mask(str(error)).removesuffix(".")
        result.seconds = round(time.monotonic() - started, 1)
        with self._saving, self._out.open("a", encoding="utf-8", newline="\n") as file:
            file.write(json.dumps(result.to_json()) + "\n")
        return result

    def _attempt(self, task: Task, folder: Path, log: Path, result: Result) -> None:
        prompt = folder / "prompt.txt"
        prompt.write_bytes(task.prompt.encode())
        disk.write(log, mask(f"== prompt\n{task.prompt}\n").encode(), disk.PRIVATE)
        copy = self._snapshot.copy_into(folder / "work")
        env = _environment(self._project.root, copy)
        env.update(
            MEMFILE_TASK=task.id, MEMFILE_RUN=str(result.run), MEMFILE_PROMPT_FILE=str(prompt)
        )
        with closing(Shell(copy, env, log, self._timeout, self._stop)) as shell:
            if task.setup and (setup := shell.run("set-up", task.setup)).code != 0:
                raise MemfileError(setup.ending)
            self._snapshot.commit_to(result.arm, copy)

            agent = shell.run("agent", self._agent, prompt)
            if agent.could_not_start:
                raise FatalError(f"The shell could not find or run the agent; see {log}.")
            if result.arm == "on" and not self._may_have_had_memory(task, copy):
                raise FatalError(f"The on arm got no memory: {self._no_hook} See {log}.")
            result.tokens = results.tokens_in(agent.output)
            result.passed = False
            if agent.code != 0:
                result.note = agent.ending
            if agent.code is not None and copy.is_dir():
                check = shell.run("check", task.check)
                result.passed = check.code == 0
                if check.code is None or check.could_not_start:
                    result.note = check.ending

    def _may_have_had_memory(self, task: Task, copy: Path) -> bool:
        """Without it, the two arms measure the same thing."""
        if any((copy / SESSIONS_FOLDER).glob("*.briefing")):
            self._no_hook = None  # for good, since a later agent may clean this record away
        return not self._no_hook or bool(re.search(self._pointer, f"{self._agent} {task.prompt}"))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:12]


def _why_no_hook_ran(project: Project, agent: str) -> str | None:
    """The likely cause, should none run. None if the memory may come in another way.

    A program that memfile does not know may read the files itself.
    """
    program = re.search(_KNOWN_PROGRAM, agent)
    if not program or any(install.instructed_loaders(project, n) for n in project.loaded_files()):
        return None
    host = HOSTS[program[1]]
    if any(re.search(_MCP_SERVER, project.read(file) or b"") for file in settings_files(host)):
        return None
    if not install.runs_hooks(project, host.name):
        return f"nothing makes {host.title} load it. Run `memfile install {host.name}`."
    advice = HOOKS[host.name].trust_advice
    return f"{host.title} did not run memfile's hook. {advice} Is `memfile` on its PATH?"


def _environment(checkout: Path, copy: Path) -> dict[str, str]:
    """The caller's variables, with those that name the checkout turned to the copy."""
    env = without_location(dict(os.environ))
    for name, value in env.items():
        if Path(value).is_absolute() and Path(real_path(value)) == checkout:
            env[name] = str(copy)
    roots = [host.root_variable for host in HOSTS.values() if host.root_variable]
    return env | dict.fromkeys(("PWD", "OLDPWD", *roots), str(copy))
