"""95% intervals for a difference of pass rates, in percentage points."""

from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction
from math import sqrt
from statistics import fmean, mean, variance
from typing import NamedTuple

_Z = 1.959964  # the normal distribution's 97.5th percentile
_T_FOR_FEW = {1: 12.7062, 2: 4.3027, 3: 3.1824, 4: 2.7764}
_MOST_TASKS = 10**6


class Rate(NamedTuple):
    passed: int
    runs: int
    tokens: float | None = None  # the mean of the runs that reported any

    @property
    def share(self) -> Fraction:
        return Fraction(self.passed, self.runs)


class Interval(NamedTuple):
    difference: float
    margin: float | None  # None where a single task leaves the spread unknown

    @property
    def low(self) -> float:
        return -100 if self.margin is None else max(-100, self.difference - self.margin)

    @property
    def high(self) -> float:
        return 100 if self.margin is None else min(100, self.difference + self.margin)

    @property
    def settled(self) -> bool:
        return self.low > 0 or self.high < 0


def wald(off: Rate, on: Rate) -> Interval:
    """The plain interval, which takes every run to be independent of the others."""
    spread = sum(rate.share * (1 - rate.share) / rate.runs for rate in (off, on))
    return Interval(float(100 * (on.share - off.share)), 100 * _Z * sqrt(spread))


class Paired:
    """Student's t interval over the tasks' own differences, from their `(off, on)` rates."""

    def __init__(self, tasks: Sequence[tuple[Rate, Rate]]) -> None:
        differences = [on.share - off.share for off, on in tasks]
        self.tasks = len(tasks)
        self._variance = float(variance(differences)) if self.tasks > 1 else 0.0
        # A few tasks often agree exactly by chance, which would claim a margin of zero. So the
        # sum of their squared deviations counts as at least 1 / runs.
        self._least_squares = fmean(1 / rate.runs for pair in tasks for rate in pair)
        margin = self._margin(self.tasks) if self.tasks > 1 else None
        self.interval = Interval(float(100 * mean(differences)), margin)

    def tasks_for(self, margin: float) -> int:
        """How many such tasks, in all, would bring the margin under `margin`."""
        least = self.tasks + 1
        return bisect_left(range(_MOST_TASKS), True, least, key=lambda n: self._margin(n) < margin)

    def _margin(self, tasks: int) -> float:
        spread = max(self._variance, self._least_squares / (tasks - 1))
        return 100 * student(tasks - 1) * sqrt(spread / tasks)


def student(freedom: int) -> float:
    """The 97.5th percentile of Student's t, to three decimals (Cornish-Fisher expansion)."""
    expansion = _Z + 2.372271 / freedom + 2.822499 / freedom**2
    expansion += 2.555850 / freedom**3 + 1.589534 / freedom**4
    return _T_FOR_FEW.get(freedom, expansion)
