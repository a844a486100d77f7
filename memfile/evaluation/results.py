"""Results as JSON Lines: one run a line, written by memfile or by any other harness."""

import json
import re
import unicodedata
from pathlib import Path
from typing import Any, Literal, NamedTuple

from memfile.errors import MemfileError
from memfile.system.disk import read_text

Arm = Literal["off", "on"]
ARMS: tuple[Arm, Arm] = ("off", "on")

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
    results = []
    for number, line in enumerate(re.split("\r\n?|\n", read_text(path)), 1):
        if line := line.lstrip("\ufeff").strip():  # joined files keep their byte order marks
            try:
                results.append(_parse(line))
            except ValueError as error:
                raise MemfileError(f"Line {number} of {path} {error}.") from None

    return _without_superseded_errors(_with_one_spelling(results))


def _with_one_spelling(results: list[Result]) -> list[Result]:
    """Slices that differ only in letter case are one, under the name that comes first."""
    spellings: dict[str, str] = {}
    for result in results:
        spellings.setdefault(result.slice.casefold(), result.slice)
    return [result._replace(slice=spellings[result.slice.casefold()]) for result in results]


def _without_superseded_errors(results: list[Result]) -> list[Result]:
    def attempt(result: Result) -> tuple[str, str, Arm, int | None]:
        return result.slice, result.task, result.arm, result.run

    last = {attempt(result): result for result in results}
    return [
        result
        for result in results
        if result.passed is not None or result.run is None or last[attempt(result)] is result
    ]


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
    error = _text(row, "error")
    passed = _TRUTH.get(str(row.get("passed")).strip().lower())
    if passed is None and not (error and row.get("passed") is None):
        raise _unexpected(row, "passed", "true or false")
    return Result(
        task,
        slice_name,
        "on" if arm.lower() == "on" else "off",
        passed,
        _tokens(row),
        run=row["run"] if type(row.get("run")) is int else None,
        error=error,
        note=_text(row, "note"),
        log=_text(row, "log"),
        inputs=_text(row, "inputs"),
    )


def _name(row: dict[str, Any], key: str) -> str:
    value = row.get(key)
    if type(value) not in (str, int) or not str(value).strip():
        raise _unexpected(row, key, "a name")
    return unicodedata.normalize("NFKC", " ".join(str(value).split()))


def _text(row: dict[str, Any], key: str) -> str | None:
    value = row.get(key)
    return value if isinstance(value, str) and value else None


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
