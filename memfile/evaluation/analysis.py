"""From results to a verdict, by 95% intervals for the difference of pass rates, in points."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from math import sqrt
from operator import attrgetter
from statistics import fmean, mean, variance
from typing import Any, NamedTuple

from memfile.errors import MemfileError
from memfile.evaluation.results import Result

TOLERANCE = 5  # the points that a slice may fall by

_Z = 1.959964  # the normal distribution's 97.5th percentile
_T_FOR_FEW = {1: 12.7062, 2: 4.3027, 3: 3.1824, 4: 2.7764}
_MOST_TASKS = 1_000_000


class Rate(NamedTuple):
    passed: int
    runs: int
    tokens: float | None = None  # the mean of the runs that reported any

    @property
    def share(self) -> Fraction:
        return Fraction(self.passed, self.runs)


class Interval:
    def __init__(self, difference: float, margin: float | None) -> None:
        self.difference = difference
        self.margin = margin  # None where a single task leaves the spread unknown
        reach = 200 if margin is None else margin
        self.low = max(-100, difference - reach)
        self.high = min(100, difference + reach)
        self.settled = self.low > 0 or self.high < 0


def wald(off: Rate, on: Rate) -> Interval:
    """The plain interval, which takes every run to be independent of the others."""
    spread = sum(rate.share * (1 - rate.share) / rate.runs for rate in (off, on))
    return Interval(float(100 * (on.share - off.share)), 100 * _Z * sqrt(spread))


class Paired(Interval):
    """Student's t interval over the tasks' own differences, from their `(off, on)` rates."""

    def __init__(self, tasks: Sequence[tuple[Rate, Rate]]) -> None:
        differences = [on.share - off.share for off, on in tasks]
        self.tasks = len(tasks)
        # A few tasks often agree exactly by chance, which would claim a margin of zero. So the
        # sum of their squared deviations counts as at least 1 / runs.
        self._least_squares = fmean(1 / off.runs + 1 / on.runs for off, on in tasks) / 2
        self._variance, margin = 0.0, None
        if self.tasks > 1:
            self._variance = float(variance(differences))
            margin = self._margin_for(self.tasks)
        super().__init__(float(100 * mean(differences)), margin)

    def tasks_to_settle(self) -> int | None:
        """How many such tasks, in all, would settle it. None if there are enough."""
        # No number of tasks gives a difference of zero a sign, but enough rule out one that matters
        goal = abs(self.difference) or TOLERANCE
        if (self.margin or 100) < goal:
            return None
        counts, least = range(_MOST_TASKS), self.tasks + 1
        return bisect_left(counts, True, least, key=lambda n: self._margin_for(n) < goal)

    def _margin_for(self, tasks: int) -> float:
        spread = max(self._variance, self._least_squares / (tasks - 1))
        return 100 * student(tasks - 1) * sqrt(spread / tasks)


def student(freedom: int) -> float:
    """The 97.5th percentile of Student's t, to three decimals (Cornish-Fisher expansion)."""
    expansion = _Z + 2.372271 / freedom + 2.822499 / freedom**2
    expansion += 2.555850 / freedom**3 + 1.589534 / freedom**4
    return _T_FOR_FEW.get(freedom, expansion)


class Row:
    """The two arms of a slice, or of all tasks. An interval is None without runs in both."""

    def __init__(self, name: str, results: Sequence[Result]) -> None:
        self.name = name
        self.off, self.on = _rates(results)
        self.wald = wald(self.off, self.on) if self.off.runs and self.on.runs else None
        self.pairs = {}  # off and on, by slice and task
        self.unpaired = []  # the tasks with runs in one arm only
        for task, runs in grouped(results, "slice", "task").items():
            off, on = _rates(runs)
            if off.runs and on.runs:
                self.pairs[task] = off, on
            elif off.runs or on.runs:
                self.unpaired.append(task[1])
        self.paired = Paired([*self.pairs.values()]) if self.pairs else None
        self.fall = 0.0
        if interval := self.paired or self.wald:
            self.fall = -interval.difference


class Report:
    def __init__(self, results: Sequence[Result]) -> None:
        self.results = results
        self.total = Row("total", results)
        self.slices = [Row(name, group) for name, group in grouped(results, "slice").items()]
        self._fallen = {row.name: row.fall for row in self.slices if row.fall > TOLERANCE}
        self.verdict, self.reason = self._judge()
        outcomes = grouped(results, "passed")
        self.errors = outcomes[None]
        self.failures = sorted(outcomes[False], key=self._most_telling_first)

    def _judge(self) -> tuple[str, str]:
        total = self.total.paired
        if not total:
            raise MemfileError(
                "There is nothing to compare: no task has a finished run in both arms."
            )
        moved = f"The total moved by {total.difference:+.1f} points"
        if total.high < 0:
            return "hurt", f"{moved}, and the loss is settled."
        if falls := [f'"{name}" fell by {fall:.1f} points' for name, fall in self._fallen.items()]:
            return "hold", f"{moved}, but {' and '.join(falls)}."
        if not total.settled:
            return "inconclusive", f"{moved}, which chance could explain."
        for row in self.slices:
            if not row.paired:
                return "inconclusive", f'{moved}, but "{row.name}" was not measured.'
        return "helped", f"{moved}. The gain is settled, and no slice fell by over {TOLERANCE}."

    def _most_telling_first(self, run: Result) -> tuple[object, ...]:
        gain = Fraction()
        if pair := self.total.pairs.get((run.slice, run.task)):
            gain = pair[1].share - pair[0].share
        explains_a_fall = run.slice in self._fallen and gain < 0
        return run.arm == "off", not explains_a_fall, gain, run.task, run.run or 0


def _rates(results: Sequence[Result]) -> list[Rate]:
    """Off, then on."""
    rates = []
    for arm in ("off", "on"):
        finished = [run for run in results if run.arm == arm and run.passed is not None]
        tokens = [run.tokens for run in finished if run.tokens is not None]
        passed = len(grouped(finished, "passed")[True])
        rates.append(Rate(passed, len(finished), fmean(tokens) if tokens else None))
    return rates


def grouped(results: Sequence[Result], *fields: str) -> dict[Any, list[Result]]:
    """The results by the values of these fields, in the order in which those first come."""
    groups = defaultdict(list)
    for result in results:
        groups[attrgetter(*fields)(result)].append(result)
    return groups
