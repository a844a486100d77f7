"""The task file."""

import re
import tomllib
from collections import Counter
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


def load(path: Path) -> list[Task]:
    try:
        content = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise MemfileError(f"{path} is not valid TOML: {error}.") from None

    tables = []
    for key, value in content.items():
        if key.lower() not in ("task", "tasks"):
            raise MemfileError(f"{path} has the unknown key `{key}`; it takes [[task]] tables.")
        if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
            raise MemfileError(f"In {path}, each task must start with a line [[task]].")
        tables += value
    if not tables:
        raise MemfileError(f"{path} has no tasks; `memfile eval init` writes an example.")

    tasks = [_task(table, f"Task {at} in {path}") for at, table in enumerate(tables, 1)]
    [(name, times)] = Counter(task.id for task in tasks).most_common(1)
    if times > 1:
        raise MemfileError(f"{times} tasks in {path} have the id `{name}`; each needs its own.")
    return tasks


def _task(table: dict[str, Any], subject: str) -> Task:
    fields: dict[str, str] = {}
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
        fields[key] = value if key == "prompt" else value.strip()
    for key in Task._fields:
        if key not in Task._field_defaults and not fields.get(key, "").strip():
            raise MemfileError(f"{subject} has no `{key}`.")
    return Task(**fields)
