"""One run of one task in one arm: set-up, agent, check."""

import hashlib
import json
import os
import posixpath
import re
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import NamedTuple

from memfile import install
from memfile.display import mask
from memfile.errors import MemfileError
from memfile.evaluation.results import Arm, Result
from memfile.evaluation.shell import Shell
from memfile.evaluation.snapshot import Snapshot, settings_files
from memfile.evaluation.tasks import Task
from memfile.git.repo import without_location
from memfile.hosts.table import HOOKS, HOSTS
from memfile.project import SESSIONS_FOLDER, Project
from memfile.system import disk

_MCP_SERVER = rb"""["']mcp["']|memfile mcp"""
_KNOWN_PROGRAM = (
    rf"""(?<![^\s/\\"'])({"|".join(HOOKS)})(?:-agent|-code|-cli)?(?:\.exe|\.cmd)?(?![^\s"'@])"""
)
_USAGE = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class FatalError(MemfileError):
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


class Bench:
    """All that the runs of one evaluation share."""

    def __init__(
        self, project: Project, snapshot: Snapshot, agent: str, timeout: float, logs: Path
    ) -> None:
        self.agent = agent
        self.stop = Event()
        self._snapshot = snapshot
        self._timeout = timeout
        self._logs = logs
        self._no_hook = _why_no_hook_ran(project, agent)
        names = [re.escape(posixpath.basename(name)) for name in project.loaded_files()]
        self._pointer = "|".join([r"\bmemfile (context|search|mcp)", *names])

    def run(self, trial: Trial) -> Result:
        task, started = trial.task, time.monotonic()
        log = self._logs / trial.log_name
        result = Result(task.id, task.slice, trial.arm, None, run=trial.run)
        with temporary_folder(self._logs) as folder:
            try:
                result = self._attempt(trial, Path(folder).resolve(), log, result)
            except FatalError:
                raise
            except MemfileError as error:
                result = result._replace(error=mask(str(error)).removesuffix("."))
        seconds = round(time.monotonic() - started, 1)
        return result._replace(seconds=seconds, log=f"{self._logs.name}/{log.name}")

    def _attempt(self, trial: Trial, folder: Path, log: Path, result: Result) -> Result:
        task, prompt = trial.task, folder / "prompt.txt"
        prompt.write_bytes(task.prompt.encode())
        disk.write(log, mask(f"== prompt\n{task.prompt}\n").encode(), disk.PRIVATE)
        copy = self._snapshot.copy_into(folder / "work")
        env = _environment(self._snapshot.checkout, copy)
        env.update(
            MEMFILE_TASK=task.id, MEMFILE_RUN=str(trial.run), MEMFILE_PROMPT_FILE=str(prompt)
        )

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
                disk.append(log, mask(entry).encode(errors="replace"))
            return code, text

        with closing(Shell(copy, env, self._timeout, self.stop)) as shell:
            if task.setup and (code := step("set-up", task.setup)[0]) != 0:
                raise MemfileError(f"the set-up {self._ending(code)}")
            self._snapshot.commit_to(trial.arm, copy)

            code, output = step("agent", self.agent, prompt)
            if shell.could_not_start(self.agent, code):
                raise FatalError(f"The shell could not find or run the agent; see {log}.")
            if trial.arm == "on" and not self._may_have_had_memory(task, copy):
                raise FatalError(f"The on arm got no memory: {self._no_hook} See {log}.")
            result = result._replace(tokens=tokens_in(output))
            if code != 0:
                result = result._replace(note=f"the agent {self._ending(code)}")
            if code is None or not copy.is_dir():
                return result._replace(passed=False)

            code, _ = step("check", task.check)
            if code is None or shell.could_not_start(task.check, code):
                result = result._replace(note=f"the check {self._ending(code)}")
            return result._replace(passed=code == 0)

    def _may_have_had_memory(self, task: Task, copy: Path) -> bool:
        """Without it, the two arms measure the same thing."""
        if any((copy / SESSIONS_FOLDER).glob("*.briefing")):
            self._no_hook = None  # for good, since a later agent may clean this record away
        return not self._no_hook or bool(re.search(self._pointer, f"{self.agent} {task.prompt}"))

    def _ending(self, code: int | None) -> str:
        return f"timed out after {self._timeout:g} s" if code is None else f"exited with {code}"


def temporary_folder(logs: Path) -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix=temporary_prefix(logs), ignore_cleanup_errors=True)


def temporary_prefix(logs: Path) -> str:
    """The start of the names of this evaluation's copies, and of no other's."""
    return f"memfile-{hashlib.sha256(bytes(logs.resolve())).hexdigest()[:12]}-"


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
        if Path(value).is_absolute() and Path(os.path.realpath(value)) == checkout:
            env[name] = str(copy)
    roots = [host.root_variable for host in HOSTS.values() if host.root_variable]
    return env | dict.fromkeys(("PWD", "OLDPWD", *roots), str(copy))


def tokens_in(output: str) -> int | None:
    """The count in the last JSON object that starts a line and has one. It may span lines."""
    decoder = json.JSONDecoder()
    for start in reversed(list(re.finditer(r"(?m)^[ \t]*(?=\{)", output))):
        with suppress(ValueError, RecursionError):
            record, end = decoder.raw_decode(output, start.end())
            counts = [n for n in _counts_in(record) if type(n) is int and 0 <= n < 10**15]
            is_nested = re.match(r"\s*[,\]}]", output[end : end + 100])
            if counts and not is_nested:
                return sum(counts)
    return None


def _counts_in(record: object) -> Iterator[object]:
    match record:
        case {"tokens": int(count) | {"total": count}}:
            yield count
        case {"usage": dict(usage)}:
            yield from map(usage.get, _USAGE)
        case {"stats": {"total_tokens": count}}:  # Gemini's stream of JSON
            yield count
        case {"stats": {"models": dict(models)}}:  # Gemini's single object
            for model in models.values():
                yield from _counts_in(model)
