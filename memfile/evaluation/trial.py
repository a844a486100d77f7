"""One run of one task in one arm: set-up, agent, check."""

import hashlib
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import NamedTuple

from memfile.display import mask
from memfile.errors import MemfileError
from memfile.evaluation.loading import Loading
from memfile.evaluation.results import Arm, Result
from memfile.evaluation.shell import Shell
from memfile.evaluation.snapshot import Snapshot
from memfile.evaluation.tasks import Task
from memfile.evaluation.usage import tokens_in
from memfile.git.repo import LOCATION_VARIABLES
from memfile.hosts.table import HOSTS


class HopelessError(MemfileError):
    """No run can work, so the evaluation ends."""


class Trial(NamedTuple):
    task: Task
    arm: Arm
    run: int

    @property
    def log_name(self) -> str:
        name = re.sub("[^a-z0-9_-]+", "-", self.task.id.lower()).strip("-")[:60]
        if name != self.task.id:
            name += "_" + hashlib.sha256(self.task.id.encode()).hexdigest()[:6]
        return f"{name}-{self.arm}-{self.run}.log"


class Bench(NamedTuple):
    """All that the runs of one evaluation share."""

    snapshot: Snapshot
    agent: str
    timeout: float
    logs: Path
    stop: Event
    loading: Loading

    def run(self, trial: Trial) -> Result:
        task, started = trial.task, time.monotonic()
        log = self.logs / trial.log_name
        result = Result(task.id, task.slice, trial.arm, None, run=trial.run)
        with temporary_folder() as folder:
            try:
                result = self._attempt(trial, folder, log, result)
            except HopelessError:
                raise
            except MemfileError as error:
                result = result._replace(error=str(error).removesuffix("."))
        seconds = round(time.monotonic() - started, 1)
        return result._replace(seconds=seconds, log=f"{self.logs.name}/{log.name}")

    def _attempt(self, trial: Trial, folder: Path, log: Path, result: Result) -> Result:
        task, prompt = trial.task, folder / "prompt.txt"
        prompt.write_bytes(task.prompt.encode())
        log.write_text(mask(f"== prompt\n{task.prompt}\n"), encoding="utf-8")
        copy = self.snapshot.copy_into(folder / "work")
        env = _environment(self.snapshot.checkout, copy) | {
            "MEMFILE_TASK": task.id,
            "MEMFILE_RUN": str(trial.run),
            "MEMFILE_PROMPT_FILE": str(prompt),
        }

        def step(name: str, script: str, stdin: Path = Path(os.devnull)) -> tuple[int | None, str]:
            output, ending = folder / f"{name}.out", "was interrupted"
            output.touch()
            try:
                code = shell.run(script, output, stdin)
                ending = self._ending(code)
            finally:
                text = output.read_text(encoding="utf-8", errors="replace")
                output.unlink()  # the set-up saw the memory, and may have printed it
                entry = f"\n== {name}: {script}\n{text.rstrip()}\n== the {name} {ending}\n"
                with log.open("a", encoding="utf-8", errors="replace") as file:
                    file.write(mask(entry))
            return code, text

        with Shell(copy, env, self.timeout, self.stop) as shell:
            if task.setup and (code := step("set-up", task.setup)[0]) != 0:
                raise MemfileError(f"the set-up {self._ending(code)}")
            self.snapshot.commit_to(trial.arm, copy)

            code, output = step("agent", self.agent, prompt)
            if shell.could_not_start(self.agent, code):
                raise HopelessError(f"The shell could not find or run the agent; see {log}.")
            if trial.arm == "on" and (cause := self.loading.failure(task.prompt, copy)):
                raise HopelessError(f"The on arm got no memory: {cause} See {log}.")
            result = result._replace(tokens=tokens_in(output))
            if code != 0:
                result = result._replace(note=f"the agent {self._ending(code)}")
            if code is None or not copy.is_dir():
                return result._replace(passed=False)

            code, _ = step("check", task.check)
            if code is None or shell.could_not_start(task.check, code):
                result = result._replace(note=f"the check {self._ending(code)}")
            return result._replace(passed=code == 0)

    def _ending(self, code: int | None) -> str:
        return f"timed out after {self.timeout:g} s" if code is None else f"exited with {code}"


@contextmanager
def temporary_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="memfile-", ignore_cleanup_errors=True) as name:
        yield Path(name).resolve()


def _environment(checkout: Path, copy: Path) -> dict[str, str]:
    """The caller's variables, with those that name the checkout turned to the copy."""
    env = {name: value for name, value in os.environ.items() if name not in LOCATION_VARIABLES}
    for name, value in env.items():
        if Path(value).is_absolute() and Path(os.path.realpath(value)) == checkout:
            env[name] = str(copy)
    roots = [host.root_variable for host in HOSTS.values() if host.root_variable]
    return env | dict.fromkeys(("PWD", "OLDPWD", *roots), str(copy))
