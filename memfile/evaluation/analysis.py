"""From results to a verdict."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from statistics import fmean
from typing import Literal, NamedTuple, TypeVar

from memfile.errors import MemfileError
from memfile.evaluation.intervals import Interval, Paired, Rate, wald
from memfile.evaluation.results import Arm, Result

Verdict = Literal["hurt", "hold", "helped", "inconclusive"]
Key = TypeVar("Key", bound=Hashable)

TOLERANCE = 5
"""The points that a slice may fall by."""


class Side(NamedTuple):
    """One arm of a row."""

    rate: Rate
    tokens: float | None  # the mean of the runs that reported any


class Row(NamedTuple):
    name: str
    off: Side
    on: Side
    wald: Interval | None  # None unless both arms have runs
    paired: Interval | None  # None unless some task has runs in both
    tasks: int  # those with runs in both arms
    tasks_to_settle: int | None

    @property
    def fall(self) -> float:
        interval = self.paired or self.wald
        return -interval.difference if interval else 0


class Failure(NamedTuple):
    result: Result
    off: Rate  # how its task did
    on: Rate

    @property
    def gain(self) -> float:
        if not (self.on.runs and self.off.runs):
            return 0
        return float(self.on.share - self.off.share)


class Report(NamedTuple):
    total: Row
    slices: list[Row]
    failures: list[Failure]  # the most telling first
    errors: list[Result]
    unpaired: list[str]  # tasks with runs in one arm only
    notes: list[str]  # one for each run that has one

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
    rates = _task_rates(results)
    failures = [Failure(r, *rates[r.slice, r.task]) for r in results if r.passed is False]
    slices = [_row(name, group) for name, group in _grouped(results, lambda r: r.slice).items()]
    fallen = {row.name for row in slices if row.fall > TOLERANCE}

    def telling_first(failure: Failure) -> tuple[bool, bool, float, str, int]:
        run = failure.result
        explains_a_fall = run.slice in fallen and failure.gain < 0
        return run.arm == "off", not explains_a_fall, failure.gain, run.task, run.run or 0

    return Report(
        total,
        slices,
        sorted(failures, key=telling_first),
        errors=[result for result in results if result.passed is None],
        unpaired=[
            task for (_, task), (off, on) in rates.items() if bool(off.runs) != bool(on.runs)
        ],
        notes=[result.note for result in results if result.note],
    )


def _row(name: str, results: Sequence[Result]) -> Row:
    off = _side(results, "off")
    on = _side(results, "on")
    plain = wald(off.rate, on.rate) if off.rate.runs and on.rate.runs else None
    pairs = [pair for pair in _task_rates(results).values() if all(rate.runs for rate in pair)]
    if not pairs:
        return Row(name, off, on, plain, None, 0, None)
    paired = Paired(pairs)
    # No number of tasks gives a difference of zero a sign, but enough rule out one that matters.
    target = abs(paired.interval.difference) or TOLERANCE
    is_open = not paired.interval.settled and (paired.interval.margin or 100) >= target
    needed = paired.tasks_for(target) if is_open else None
    return Row(name, off, on, plain, paired.interval, paired.tasks, needed)


def _side(results: Sequence[Result], arm: Arm) -> Side:
    finished = [result for result in results if result.arm == arm and result.passed is not None]
    tokens = [result.tokens for result in finished if result.tokens is not None]
    rate = Rate(sum(bool(result.passed) for result in finished), len(finished))
    return Side(rate, fmean(tokens) if tokens else None)


def _task_rates(results: Sequence[Result]) -> dict[tuple[str, str], tuple[Rate, Rate]]:
    tasks = _grouped(results, lambda result: (result.slice, result.task))
    return {task: (_side(runs, "off").rate, _side(runs, "on").rate) for task, runs in tasks.items()}


def _grouped(results: Sequence[Result], key: Callable[[Result], Key]) -> dict[Key, list[Result]]:
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return groups
