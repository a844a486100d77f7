"""The task file, and the order of the runs."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from memfile.errors import MemfileError
from memfile.system.disk import read_text


class Task(NamedTuple):
    id: str
    slice: str
    prompt: str
    check: str
    setup: str = ""


class Trial(NamedTuple):
    task: Task
    arm: str
    run: int


def schedule(tasks: Iterable[Task], runs: int) -> list[Trial]:
    """A task's arms run back to back and take turns to go first, so that drift hits both alike."""
    trials = []
    for run in range(1, runs + 1):
        for turn, task in enumerate(tasks, run):
            for arm in ("off", "on") if turn % 2 else ("on", "off"):
                trials.append(Trial(task, arm, run))
    return trials


def load(path: Path) -> list[Task]:
    try:
        content = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise MemfileError(f"{path} is not valid TOML: {error}.") from None
    tasks: dict[str, Task] = {}
    for key, tables in content.items():
        if key.lower() not in ("task", "tasks"):
            raise MemfileError(f"{path} has the unknown key `{key}`; it takes [[task]] tables.")
        for table in tables if isinstance(tables, list) else [None]:
            task = _task(table, f"Task {len(tasks) + 1} in {path}")
            if task.id in tasks:
                raise MemfileError(f"Two tasks in {path} have the id `{task.id}`.")
            tasks[task.id] = task
    if not tasks:
        raise MemfileError(f"{path} has no tasks; `memfile eval init` writes an example.")
    return list(tasks.values())


def _task(table: Any, subject: str) -> Task:
    if not isinstance(table, dict):
        raise MemfileError(f"{subject} must start with a line [[task]].")
    fields = {}
    for spelling, value in table.items():
        key = re.sub("[-_ ]", "", spelling.lower())
        if key not in Task._fields:
            known = ", ".join(Task._fields)
            raise MemfileError(f"{subject} has the unknown key `{spelling}`; known: {known}.")
        if key in fields:
            raise MemfileError(f"{subject} has `{key}` twice.")
        if key == "id" and type(value) is int:
            value = str(value)
        if not isinstance(value, str) or "\0" in value:
            raise MemfileError(f"{subject} needs text in quotes for `{spelling}`.")
        if key != "prompt":
            value = value.strip()
        fields[key] = value
    for key in ("id", "slice", "prompt", "check"):
        if not fields.get(key, "").strip():
            raise MemfileError(f"{subject} has no `{key}`.")
    return Task(**fields)
