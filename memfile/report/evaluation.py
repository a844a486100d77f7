"""An evaluation's progress and its report."""

from collections import Counter
from collections.abc import Iterator
from math import ceil, copysign
from pathlib import Path
from typing import Any, NamedTuple

from rich.cells import cell_len, set_cell_size

from memfile.display import first_of, plural, safe
from memfile.evaluation.analysis import TOLERANCE, Interval, Rate, Report, Row, grouped
from memfile.evaluation.results import Result
from memfile.report.terminal import fields_of, say, tell

_LISTED = 5
_COLOURS = {"hurt": "red", "hold": "yellow", "helped": "green", "inconclusive": "blue"}
_OUTCOMES = {True: ("passed", "green"), False: ("failed", "red"), None: ("error ", "yellow")}
_ZERO = 24  # the plot's column for no difference
_AXIS = (
    "┴───────────┴───────────┴───────────┴───────────┴",
    "-100       -50          0          +50       +100",
    "◀ memory hurts                     memory helps ▶",
)


class RunPlanView(NamedTuple):
    remaining: int
    done: int
    out: Path

    def as_json(self) -> dict[str, Any]:
        return self._asdict()

    def __str__(self) -> str:
        left = plural(self.remaining, "run")
        return f"{left} to make, {self.done:,} made before. Results go to {self.out}."

    def print_text(self) -> None:
        say(str(self))


def tell_progress(plan: RunPlanView, results: Iterator[Result]) -> None:
    """A line for each run, as it ends."""
    tell(str(plan))
    try:
        for number, result in enumerate(results, plan.done + 1):
            run = f" {result.task}, memory {result.arm}, run {result.run}"
            if remark := result.error or result.note:
                run += f": {remark}"
            tell(f"[{number}/{plan.done + plan.remaining}] ", _OUTCOMES[result.passed], run)
    except KeyboardInterrupt:
        tell("Stopped. The finished runs are saved; the same command makes the rest.")
        raise
    tell()


class EvaluationView(NamedTuple):
    report: Report
    folder: Path  # holds the results file, which names its logs from there

    def as_json(self) -> dict[str, Any]:
        report = self.report
        return {
            "verdict": report.verdict,
            "reason": report.reason,
            "total": _row_json(report.total),
            "slices": list(map(_row_json, report.slices)),
            "failures": list(map(Result.to_json, report.failures)),
            "errors": list(map(Result.to_json, report.errors)),
            "unpaired": report.total.unpaired,
        }

    def print_text(self) -> None:
        report = self.report
        rows = [*report.slices, report.total]
        say((f"Verdict: {report.verdict}", f"bold {_COLOURS[report.verdict]}"))
        say(report.reason)
        titles = ["Slice", "Tasks", "Off", "On", "Difference", "Wald", "Paired"]
        _section("Runs passed, with memory off and on", _table(titles, *map(_pass_cells, rows)))
        _section("Difference in points, with its 95% interval paired by task", _plot(rows))
        if report.total.off.tokens or report.total.on.tokens:
            titles = ["Slice", "Off", "On", "Change"]
            _section("Tokens per run", _table(titles, *map(_token_cells, rows)))
        _section("Still open, if the gap and the spread stay as they are", _still_open(rows))
        _section("Failing runs to read, where memory did worst first", self._failures())
        _section("Read with care", self._caveats())

    def _failures(self) -> Iterator[str]:
        tasks = grouped(self.report.failures, "slice", "task")
        for (slice_name, task), runs in list(tasks.items())[:_LISTED]:
            arms = grouped(runs, "arm")
            on, off = len(arms["on"]), len(arms["off"])
            yield f"- {task} ({slice_name}): {on} failed with memory, {off} without"
            for run in runs:
                if run.log:
                    yield f"  {self.folder / run.log}"
        if len(tasks) > _LISTED:
            yield f"  and {plural(len(tasks) - _LISTED, 'more task')}, which --format json lists"

    def _caveats(self) -> Iterator[str]:
        for (task, error), runs in grouped(self.report.errors, "task", "error").items():
            yield f"- {plural(len(runs), 'run')} of {task} did not count: {error}."
            if log := runs[0].log:
                yield f"  {self.folder / log}"
        notes = Counter(result.note for result in self.report.results if result.note)
        for note, times in notes.most_common(_LISTED):
            yield f"- In {plural(times, 'run')} that counted, {note}."
        if names := first_of(self.report.total.unpaired, _LISTED):
            yield f"- The paired figures leave out what ran in one arm only: {names}."


def _row_json(row: Row) -> dict[str, Any]:
    paired = row.paired
    return {
        "name": row.name,
        "tasks": len(row.pairs),
        "off": _rate_json(row.off),
        "on": _rate_json(row.on),
        **_rounded(row.wald, "difference", "margin"),
        "paired": paired and _rounded(paired, "difference", "margin", "low", "high"),
        "settled": bool(paired and paired.settled),
        "tasks_to_settle": paired and paired.tasks_to_settle(),
    }


def _rate_json(arm: Rate) -> dict[str, Any]:
    rate = round(100 * arm.passed / arm.runs, 3) if arm.runs else None
    return {"rate": rate} | _rounded(arm, "passed", "runs", "tokens")


def _rounded(record: object, *names: str) -> dict[str, Any]:
    if not record:
        return dict.fromkeys(names)
    return {name: value and round(value, 3) for name, value in fields_of(record, *names).items()}


def _section(heading: str, lines: Iterator[str]) -> None:
    for number, line in enumerate(lines):
        if not number:
            say()
            say((heading, "bold"))
        say(line)


def _table(*rows: list[str]) -> Iterator[str]:
    """Names on the left, figures on the right."""
    first, *widths = (max(map(cell_len, map(safe, column))) for column in zip(*rows, strict=True))
    for name, *figures in rows:
        yield "  ".join([set_cell_size(safe(name), first), *map(str.rjust, figures, widths)])


def _pass_cells(row: Row) -> list[str]:
    cells = [row.name, str(len(row.pairs))]
    for arm in (row.off, row.on):
        cells.append(f"{arm.passed}/{arm.runs} {arm.passed / (arm.runs or 1):4.0%}")
    difference, wald = _figures(row.wald)
    paired_difference, paired = _figures(row.paired)
    if paired_difference != difference:  # tasks with more runs weigh more in Wald's
        paired = f"{paired_difference} {paired}"
    return [*cells, difference, wald, paired]


def _figures(interval: Interval | None) -> tuple[str, str]:
    if not interval:
        return "-", ""
    margin = "?" if interval.margin is None else f"{interval.margin:.1f}"
    return f"{interval.difference:+.1f}", f"± {margin}"


def _token_cells(row: Row) -> list[str]:
    off, on = row.off.tokens, row.on.tokens
    cells = [row.name, "-", "-", "-"]
    if off:
        cells[1] = f"{off:,.0f}"
    if on:
        cells[2] = f"{on:,.0f}"
    if off and on:
        cells[3] = f"{on / off - 1:+.1%}"
    return cells


def _plot(rows: list[Row]) -> Iterator[str]:
    lines = []
    for row in rows:
        if row.paired:
            low, high = _column(row.paired.low), _column(row.paired.high)
            bar = list(("━" * (high - low)).rjust(high).ljust(len(_AXIS[0])))
            bar[_ZERO], bar[low], bar[high] = "│", "┣", "┫"
            bar[_column(row.paired.difference)] = "●"
            lines.append([row.name, "".join(bar)])
    return map(str.rstrip, _table(*lines, *(["", line] for line in _AXIS)))


def _column(points: float) -> int:
    """Only zero itself lands on the zero line, so a bar clears it just when it is settled."""
    return _ZERO + int(copysign(ceil(abs(points) * _ZERO / 100), points))


def _still_open(rows: list[Row]) -> Iterator[str]:
    for row in rows:
        if row.paired and (needed := row.paired.tasks_to_settle()):
            goal = "settle it"
            if not row.paired.difference:
                goal = f"rule out a change of {TOLERANCE} points"
            yield f"- {row.name}: about {needed:,} tasks would {goal}; it has {len(row.pairs):,}."
