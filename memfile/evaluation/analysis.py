"""From results to a verdict."""

from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter
from statistics import fmean
from typing import Any, Literal, NamedTuple

from memfile.errors import MemfileError
from memfile.evaluation.intervals import Interval, Paired, Rate, wald
from memfile.evaluation.results import Arm, Result

Verdict = Literal["hurt", "hold", "helped", "inconclusive"]

TOLERANCE = 5
"""The points that a slice may fall by."""


class Row(NamedTuple):
    name: str
    off: Rate
    on: Rate
    wald: Interval | None  # None unless both arms have runs
    paired: Interval | None  # None unless some task has runs in both
    tasks: int  # those with runs in both arms
    tasks_to_settle: int | None

    @property
    def fall(self) -> float:
        interval = self.paired or self.wald
        return -interval.difference if interval else 0


class Report(NamedTuple):
    total: Row
    slices: list[Row]
    results: Sequence[Result]
    rates: dict[tuple[str, str], tuple[Rate, Rate]]  # off and on, by slice and task

    @property
    def errors(self) -> list[Result]:
        return [result for result in self.results if result.passed is None]

    @property
    def unpaired(self) -> list[str]:
        """The tasks with runs in one arm only."""
        rates = self.rates.items()
        return [task for (_, task), (off, on) in rates if bool(off.runs) != bool(on.runs)]

    @property
    def failures(self) -> list[Result]:
        """The most telling first."""
        fallen = {row.name for row in self.fallen}

        def order(run: Result) -> tuple[object, ...]:
            off, on = self.rates[run.slice, run.task]
            gain = on.share - off.share if on.runs and off.runs else 0
            explains_a_fall = run.slice in fallen and gain < 0
            return run.arm == "off", not explains_a_fall, gain, run.task, run.run or 0

        return sorted((run for run in self.results if run.passed is False), key=order)

    @property
    def fallen(self) -> list[Row]:
        return [row for row in self.slices if row.fall > TOLERANCE]

    @property
    def unmeasured(self) -> list[Row]:
        return [row for row in self.slices if not row.paired]

    @property
    def verdict(self) -> Verdict:
        total = self.total.paired
        if total and total.high < 0:
            return "hurt"
        if self.fallen:
            return "hold"
        if total and total.low > 0 and not self.unmeasured:
            return "helped"
        return "inconclusive"


def analyse(results: Sequence[Result]) -> Report:
    total = _row("total", results)
    if not total.paired:
        raise MemfileError("There is nothing to compare: no task has a finished run in both arms.")
    slices = [_row(name, group) for name, group in grouped(results, "slice").items()]
    return Report(total, slices, results, _task_rates(results))


def _row(name: str, results: Sequence[Result]) -> Row:
    off = _rate(results, "off")
    on = _rate(results, "on")
    plain = wald(off, on) if off.runs and on.runs else None
    pairs = [(off, on) for off, on in _task_rates(results).values() if off.runs and on.runs]
    if not pairs:
        return Row(name, off, on, plain, None, 0, None)
    paired = Paired(pairs)
    # No number of tasks gives a difference of zero a sign, but enough rule out one that matters.
    target = abs(paired.interval.difference) or TOLERANCE
    is_open = not paired.interval.settled and (paired.interval.margin or 100) >= target
    needed = paired.tasks_for(target) if is_open else None
    return Row(name, off, on, plain, paired.interval, paired.tasks, needed)


def _rate(results: Sequence[Result], arm: Arm) -> Rate:
    finished = [result for result in results if result.arm == arm and result.passed is not None]
    tokens = [result.tokens for result in finished if result.tokens is not None]
    passed = sum(bool(result.passed) for result in finished)
    return Rate(passed, len(finished), fmean(tokens) if tokens else None)


def _task_rates(results: Sequence[Result]) -> dict[tuple[str, str], tuple[Rate, Rate]]:
    tasks = grouped(results, "slice", "task")
    return {task: (_rate(runs, "off"), _rate(runs, "on")) for task, runs in tasks.items()}


def grouped(results: Sequence[Result], *fields: str) -> dict[Any, list[Result]]:
    """The results by the values of these fields, in the order in which those first come."""
    groups = defaultdict(list)
    for result in results:
        groups[attrgetter(*fields)(result)].append(result)
    return groups
