"""Results as JSON Lines: one run a line, written by memfile or by any other harness."""

import json
import re
import unicodedata
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast

from memfile.errors import MemfileError
from memfile.system.disk import read_text

Arm = Literal["off", "on"]
ARMS: tuple[Arm, Arm] = ("off", "on")

_TEXTS = ("error", "note", "log", "inputs")
_MISSING = ("", "-", "n/a", "na", "nan", "none", "null")
_TRUTH = {"true": True, "false": False, "1": True, "0": False, "1.0": True, "0.0": False}


class Result(NamedTuple):
    task: str
    slice: str
    arm: Arm
    passed: bool | None  # None where the run could not be made; `error` says why
    tokens: float | None = None
    run: int | None = None
    error: str | None = None
    note: str | None = None  # what was unusual about a run that still counts
    seconds: float | None = None
    log: str | None = None  # relative to the results file
    inputs: str | None = None  # a hash of the task, the agent's command and the memory

    def to_json(self) -> dict[str, Any]:
        return {k: v for k, v in self._asdict().items() if v is not None or k == "passed"}


def append(path: Path, result: Result) -> None:
    with path.open("a", encoding="utf-8", newline="\n") as file:
        file.write(json.dumps(result.to_json()) + "\n")


def mend(path: Path) -> None:
    """Make the file end with a whole line, dropping one that a crash cut short."""
    whole, newline, tail = path.read_bytes().rpartition(b"\n")
    if not tail.startswith(b'{"task": '):
        return
    with path.open("ab") as file:
        try:
            json.loads(tail)
        except ValueError:
            file.truncate(len(whole + newline))
        else:
            file.write(b"\n")


def load(path: Path) -> list[Result]:
    """The file's results, without the errors that a later attempt made good."""
    results: dict[object, Result] = {}
    slices: dict[str, str] = {}  # names that differ only in letter case are one: the first
    for number, line in enumerate(re.split("\r\n?|\n", read_text(path)), 1):
        line = line.lstrip("\ufeff").strip()  # joined files keep their byte order marks
        if not line:
            continue
        try:
            result = _parse(line)
        except ValueError as error:
            raise MemfileError(f"Line {number} of {path} {error}.") from None
        result = result._replace(slice=slices.setdefault(result.slice.casefold(), result.slice))
        attempt = result.slice, result.task, result.arm, result.run
        results.pop(attempt, None)
        is_replaceable = result.passed is None and result.run is not None
        results[attempt if is_replaceable else number] = result
    return list(results.values())


def _parse(line: str) -> Result:
    try:
        pairs = json.loads(line, object_pairs_hook=tuple)
    except (ValueError, RecursionError):
        pairs = None
    if not isinstance(pairs, tuple):
        raise ValueError("is not a JSON object; results have one whole object on each line")
    row: dict[str, Any] = {}
    for spelling, value in pairs:
        key = spelling.strip().lower()
        if key in row and key in Result._fields:
            raise ValueError(f"has `{key}` twice")
        row[key] = value

    task, slice_name, arm = (_name(row, key) for key in ("task", "slice", "arm"))
    if arm.lower() not in ARMS:
        raise _unexpected(row, "arm", '"off" or "on"')
    texts: dict[str, Any] = {k: row[k] for k in _TEXTS if row.get(k) and isinstance(row[k], str)}
    passed = _TRUTH.get(str(row.get("passed")).strip().lower())
    if passed is None and not ("error" in texts and row.get("passed") is None):
        raise _unexpected(row, "passed", "true or false")
    return Result(
        task,
        slice_name,
        cast(Arm, arm.lower()),
        passed,
        _tokens(row),
        run=row["run"] if type(row.get("run")) is int else None,
        **texts,
    )


def _name(row: dict[str, Any], key: str) -> str:
    value = row.get(key)
    if type(value) not in (str, int) or not str(value).strip():
        raise _unexpected(row, key, "a name")
    return unicodedata.normalize("NFKC", " ".join(str(value).split()))


def _tokens(row: dict[str, Any]) -> float | None:
    value: Any = row.get("tokens")
    if isinstance(value, str) and value.strip().isdecimal():
        value = int(value)
    if str(value).strip().lower() in _MISSING:
        return None
    if type(value) not in (int, float) or not 0 <= value < 1e15:
        raise _unexpected(row, "tokens", "a plain number, such as 1200")
    return float(value)


def _unexpected(row: dict[str, Any], key: str, wanted: str) -> ValueError:
    if key not in row:
        return ValueError(f"has no `{key}`")
    value = row[key]
    shown = "a list or an object" if isinstance(value, list | tuple) else json.dumps(value)
    return ValueError(f"has {shown} for `{key}`, which must be {wanted}")
