"""The report of an evaluation, as text and as JSON."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from memfile.display import first_of, plural
from memfile.evaluation.analysis import TOLERANCE, Report, Row, grouped
from memfile.evaluation.intervals import Interval, Rate
from memfile.report import evaluation_page as page
from memfile.report.evaluation_page import Cell

_LISTED = 5
_COLOURS = {"hurt": "red", "hold": "yellow", "helped": "green", "inconclusive": "blue"}


class EvaluationView(NamedTuple):
    report: Report
    folder: Path  # holds the results file, which names its logs from there

    def as_json(self) -> dict[str, Any]:
        report = self.report
        return {
            "verdict": report.verdict,
            "reason": _reason(report),
            "total": _row_json(report.total),
            "slices": list(map(_row_json, report.slices)),
            "failures": [result.to_json() for result in report.failures],
            "errors": [result.to_json() for result in report.errors],
            "unpaired": report.unpaired,
        }

    def print_text(self) -> None:
        report = self.report
        rows = [*report.slices, report.total]
        page.line((f"Verdict: {report.verdict}", f"bold {_COLOURS[report.verdict]}"))
        page.paragraph(_reason(report))

        def table(cells: Callable[[Row], list[Cell]], *titles: str) -> None:
            body = [[(row.name, ""), *cells(row)] for row in report.slices]
            page.table(titles, [*body, [("total", "bold"), *cells(report.total)]])

        page.heading("Runs passed, with memory off and on")
        table(_pass_cells, "Slice", "Tasks", "Off", "On", "Difference", "Wald", "Paired")
        page.heading("Difference in points, with its 95% interval paired by task")
        page.plot(rows)
        if report.total.off.tokens is not None or report.total.on.tokens is not None:
            page.heading("Tokens per run")
            table(_token_cells, "Slice", "Off", "On", "Change")
        still_open = [_what_settles(row) for row in rows if row.tasks_to_settle]
        _print_list("Still open, if the gap and the spread stay as they are", still_open)
        self._print_failures()
        _print_list("Read with care", list(self._caveats()), "yellow")

    def _print_failures(self) -> None:
        tasks = list(grouped(self.report.failures, "slice", "task").items())
        if tasks:
            page.heading("Failing runs to read, where memory did worst first")
        for (slice_name, task), runs in tasks[:_LISTED]:
            off, on = (
                f"{r.runs - r.passed} of {r.runs}" for r in self.report.rates[slice_name, task]
            )
            page.paragraph(
                f"{task} ({slice_name}): {on} failed with memory, {off} without", "", "- "
            )
            for run in runs:
                if run.log:
                    page.line((f"  {self.folder / run.log}", "dim"))
        if rest := sum(len(runs) for _, runs in tasks[_LISTED:]):
            page.paragraph(
                f"and {plural(rest, 'more run')}, which --format json lists", "dim", "  "
            )

    def _caveats(self) -> Iterator[str]:
        for (task, error), runs in grouped(self.report.errors, "task", "error").items():
            ending = f"; see {self.folder / runs[0].log}" if runs[0].log else "."
            yield f"{plural(len(runs), 'run')} of {task} did not count: {error}{ending}"
        notes = Counter(result.note for result in self.report.results if result.note)
        for note, times in notes.most_common(_LISTED):
            yield f"In {plural(times, 'run')} that counted, {note}."
        if names := first_of(self.report.unpaired, _LISTED):
            yield f"The paired figures leave out what ran in one arm only: {names}."


def _print_list(heading: str, items: list[str], style: str = "") -> None:
    if items:
        page.heading(heading)
    for item in items:
        page.paragraph(item, style, "- ")


def _row_json(row: Row) -> dict[str, Any]:
    def side(arm: Rate) -> dict[str, Any]:
        rate = 100 * arm.passed / arm.runs if arm.runs else None
        return _rounded(passed=arm.passed, runs=arm.runs, rate=rate, tokens=arm.tokens)

    paired = row.paired
    return {
        "name": row.name,
        "tasks": row.tasks,
        "off": side(row.off),
        "on": side(row.on),
        **_rounded(**row.wald._asdict() if row.wald else dict.fromkeys(Interval._fields)),
        "paired": paired and _rounded(**paired._asdict(), low=paired.low, high=paired.high),
        "settled": bool(paired and paired.settled),
        "tasks_to_settle": row.tasks_to_settle,
    }


def _rounded(**figures: float | None) -> dict[str, Any]:
    return {key: value and round(value, 3) for key, value in figures.items()}


def _reason(report: Report) -> str:
    total = report.total.paired
    assert total
    span = f"{abs(total.difference):.1f} points"
    if report.verdict == "hurt":
        return f"Memory lowered the pass rate by {span}, and the loss is settled."
    if report.verdict == "hold":
        falls = " and ".join(f'"{row.name}" fell by {row.fall:.1f} points' for row in report.fallen)
        return f"The total moved by {_points(total)} points, but {falls}."
    if report.verdict == "helped":
        return (
            f"Memory raised the pass rate by a settled {span}; no slice fell by over {TOLERANCE}."
        )
    if total.settled:
        return f'The total rose by {span}, but "{report.unmeasured[0].name}" was not measured.'
    return f"The total moved by {_points(total)} points, which chance could explain."


def _pass_cells(row: Row) -> list[Cell]:
    paired = _margin(row.paired)
    if row.paired and _points(row.paired) != _points(row.wald):
        paired = f"{_points(row.paired)} {paired}"  # tasks with more runs weigh more in Wald's
    return [
        (str(row.tasks), ""),
        (_rate(row.off), ""),
        (_rate(row.on), ""),
        (_points(row.wald), page.colour(row)),
        (_margin(row.wald), "dim"),
        (paired, page.colour(row)),
    ]


def _rate(rate: Rate) -> str:
    return f"{rate.passed}/{rate.runs} {float(rate.share):4.0%}" if rate.runs else "–"


def _points(interval: Interval | None) -> str:
    if not interval:
        return "–"
    return f"{interval.difference:+.1f}".replace("-", "−") if interval.difference else "0.0"


def _margin(interval: Interval | None) -> str:
    return "± ?" if interval is None or interval.margin is None else f"± {interval.margin:.1f}"


def _token_cells(row: Row) -> list[Cell]:
    off, on = row.off.tokens, row.on.tokens
    change = f"{on / off - 1:+.1%}".replace("-", "−") if off and on is not None else "–"
    return [*(("–" if mean is None else f"{mean:,.0f}", "") for mean in (off, on)), (change, "")]


def _what_settles(row: Row) -> str:
    assert row.paired and row.tasks_to_settle
    goal = "settle it" if row.paired.difference else f"rule out a change of {TOLERANCE} points"
    return f"{row.name}: about {row.tasks_to_settle:,} tasks would {goal}; it has {row.tasks:,}."
