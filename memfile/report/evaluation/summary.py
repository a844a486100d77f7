"""The report of an evaluation, as text and as JSON."""

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from memfile.display import plural
from memfile.evaluation.analysis import TOLERANCE, Failure, Report, Row, Side
from memfile.evaluation.intervals import Interval, Rate
from memfile.evaluation.results import Result
from memfile.report.evaluation import plot
from memfile.report.evaluation.page import Cell, Page

_LISTED = 5
_COLOURS = {"hurt": "red", "hold": "yellow", "helped": "green", "inconclusive": "blue"}


class EvaluationView(NamedTuple):
    report: Report
    folder: Path  # holds the results file, which names its logs from there

    def as_json(self) -> dict[str, Any]:
        return _report_json(self.report)

    def print_text(self) -> None:
        _show(self.report, self.folder)


def _report_json(report: Report) -> dict[str, Any]:
    return {
        "verdict": report.verdict,
        "reason": _reason(report),
        "total": _row_json(report.total),
        "slices": list(map(_row_json, report.slices)),
        "failures": [failure.result.to_json() for failure in report.failures],
        "errors": [result.to_json() for result in report.errors],
        "unpaired": report.unpaired,
    }


def _row_json(row: Row) -> dict[str, Any]:
    def side(arm: Side) -> dict[str, Any]:
        rate = float(100 * arm.rate.share) if arm.rate.runs else None
        return arm.rate._asdict() | _rounded(rate=rate, tokens=arm.tokens)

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
    return {key: None if value is None else round(value, 3) for key, value in figures.items()}


def _show(report: Report, folder: Path) -> None:
    page, rows = Page(), [*report.slices, report.total]
    page.line((f"Verdict: {report.verdict}", f"bold {_COLOURS[report.verdict]}"))
    page.paragraph(_reason(report))

    def name(row: Row) -> Cell:
        return row.name, "bold" if row is report.total else ""

    page.heading("Runs passed, with memory off and on")
    titles = ["Slice", "Tasks", "Off", "On", "Difference", "Wald", "Paired"]
    page.table(titles, [[name(row), *_pass_cells(row)] for row in rows])

    page.heading("Difference in points, with its 95% interval paired by task")
    plot.draw(page, rows)

    if report.total.off.tokens is not None or report.total.on.tokens is not None:
        page.heading("Tokens per run")
        page.table(["Slice", "Off", "On", "Change"], [[name(r), *_token_cells(r)] for r in rows])
    if still_open := [row for row in rows if row.tasks_to_settle]:
        page.heading("Still open, if the gap and the spread stay as they are")
        for row in still_open:
            page.paragraph(_what_settles(row), indent="- ")
    if report.failures:
        _show_failures(page, report.failures, folder)
    if caveats := _caveats(report, folder):
        page.heading("Read with care")
        for caveat in caveats:
            page.paragraph(caveat, "yellow", indent="- ")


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
    if row.paired and row.wald and _points(row.paired) != _points(row.wald):
        paired = f"{_points(row.paired)} {paired}"  # tasks with more runs weigh more in Wald's
    return [
        (str(row.tasks), ""),
        (_rate(row.off.rate), ""),
        (_rate(row.on.rate), ""),
        (_points(row.wald) if row.wald else "–", plot.colour(row)),
        (_margin(row.wald), "dim"),
        (paired, plot.colour(row)),
    ]


def _rate(rate: Rate) -> str:
    return f"{rate.passed}/{rate.runs} {float(rate.share):4.0%}" if rate.runs else "–"


def _points(interval: Interval) -> str:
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


def _show_failures(page: Page, failures: list[Failure], folder: Path) -> None:
    tasks: dict[tuple[str, str], list[Failure]] = {}
    for failure in failures:
        tasks.setdefault((failure.result.slice, failure.result.task), []).append(failure)
    shown = list(tasks.values())[:_LISTED]

    page.heading("Failing runs to read, where memory did worst first")
    for group in shown:
        result, off, on = group[0]
        on_text, off_text = (f"{rate.runs - rate.passed} of {rate.runs}" for rate in (on, off))
        summary = (
            f"{result.task} ({result.slice}): {on_text} failed with memory, {off_text} without"
        )
        page.paragraph(summary, indent="- ")
        for failure in group:
            if failure.result.log:
                page.line((f"  {folder / failure.result.log}", "dim"))
    if rest := len(failures) - sum(map(len, shown)):
        page.paragraph(
            f"and {plural(rest, 'more run')}, which --format json lists", "dim", indent="  "
        )


def _caveats(report: Report, folder: Path) -> list[str]:
    errors: dict[tuple[str, str | None], list[Result]] = {}
    for result in report.errors:
        errors.setdefault((result.task, result.error), []).append(result)
    caveats = [
        f"{plural(len(group), 'run')} of {task} did not count: {error}"
        + (f"; see {folder / group[0].log}" if group[0].log else ".")
        for (task, error), group in errors.items()
    ]
    for note, times in Counter(report.notes).most_common(_LISTED):
        caveats.append(f"In {plural(times, 'run')} that counted, {note}.")
    if names := report.unpaired:
        listed = ", ".join(names[:_LISTED]) + (", …" if names[_LISTED:] else "")
        caveats.append(f"The paired figures leave out what ran in one arm only: {listed}.")
    return caveats
