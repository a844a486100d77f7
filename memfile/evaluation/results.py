"""Results as JSON Lines: one run a line, written by memfile or by any other harness."""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memfile.errors import MemfileError
from memfile.system.disk import read_text

_MISSING = ("", "-", "n/a", "na", "nan", "none", "null")
_TRUTH = {"true": True, "false": False, "1": True, "0": False, "1.0": True, "0.0": False}
_USAGE = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_MOST_TOKENS = 1e15


@dataclass
class Result:
    task: str
    slice: str
    arm: str  # off or on
    passed: bool | None = None  # None where the run could not be made; `error` says why
    tokens: float | None = None
    run: int | None = None
    error: str | None = None
    note: str | None = None  # what was unusual about a run that still counts
    seconds: float | None = None
    log: str | None = None  # relative to the results file
    inputs: str | None = None  # a hash of the task, the agent's command and the memory

    def to_json(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if v is not None or k == "passed"}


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
        result.slice = slices.setdefault(result.slice.casefold(), result.slice)
        attempt = result.slice, result.task, result.arm, result.run
        results.pop(attempt, None)
        is_replaceable = result.passed is None and result.run is not None
        results[attempt if is_replaceable else number] = result
    return list(results.values())


def _parse(line: str) -> Result:
    try:
        row = {key.strip().lower(): value for key, value in json.loads(line).items()}
    except (ValueError, RecursionError, AttributeError):
        raise ValueError("is not a JSON object; results have one on each line") from None
    result = Result(_name(row, "task"), _name(row, "slice"), _name(row, "arm").lower())
    if result.arm not in ("off", "on"):
        raise _unexpected(row, "arm", '"off" or "on"')
    for key in ("error", "note", "log", "inputs"):
        if isinstance(row.get(key), str):
            setattr(result, key, row[key] or None)
    if type(row.get("run")) is int:
        result.run = row["run"]
    result.passed = _TRUTH.get(str(row.get("passed")).strip().lower())
    if result.passed is None and not (result.error and row.get("passed") is None):
        raise _unexpected(row, "passed", "true or false")
    tokens = str(row.get("tokens")).strip().lower()
    if tokens not in _MISSING:
        is_number = tokens.isdecimal() or isinstance(row["tokens"], float)
        if not (is_number and 0 <= float(tokens) < _MOST_TOKENS):
            raise _unexpected(row, "tokens", "a plain number, such as 1200")
        result.tokens = float(tokens)
    return result


def _name(row: dict[str, Any], key: str) -> str:
    value = row.get(key)
    if type(value) not in (str, int) or not str(value).strip():
        raise _unexpected(row, key, "a name")
    return unicodedata.normalize("NFKC", " ".join(str(value).split()))


def _unexpected(row: dict[str, Any], key: str, wanted: str) -> ValueError:
    if key not in row:
        return ValueError(f"has no `{key}`")
    return ValueError(f"has {json.dumps(row[key])[:80]} for `{key}`, which must be {wanted}")


def tokens_in(output: str) -> int | None:
    """The count in an agent's last JSON object that starts a line and has one."""
    decoder = json.JSONDecoder()
    for start in reversed(list(re.finditer(r"(?m)^[ \t]*(?=\{)", output))):
        with suppress(ValueError, RecursionError):
            record, end = decoder.raw_decode(output, start.end())
            counts = [n for n in _counts_in(record) if type(n) is int and 0 <= n < _MOST_TOKENS]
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
