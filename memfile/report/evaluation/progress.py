"""How far an evaluation has come: a bar at a terminal, and a line for each run elsewhere."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from memfile.evaluation.results import Result
from memfile.report.terminal import Part, console, tell

_OUTCOMES = {True: ("passed", "green"), False: ("failed", "red"), None: ("error ", "yellow")}


@contextmanager
def progress(done: int, total: int) -> Iterator[Callable[[Result], None]]:
    """Gives the function to call with each result."""
    bar = Progress(
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(compact=True),
        TextColumn("{task.description}"),
        console=console(sys.stderr),
        speed_estimate_period=3600,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task = bar.add_task("", total=total, completed=done)
    passed: Counter[str] = Counter()
    at_terminal = sys.stderr.isatty()

    def advance(result: Result) -> None:
        passed[result.arm] += bool(result.passed)
        bar.update(task, advance=1, description=f"passed: {passed['off']} off, {passed['on']} on")
        remark = result.error or result.note
        if remark or not at_terminal:
            place = f"[{bar.tasks[0].completed:>{len(str(total))}}/{total}] "
            run = f" {result.task}, memory {result.arm}, run {result.run}"
            parts: list[Part] = [(place, "dim"), _OUTCOMES[result.passed], run]
            tell(*parts, f": {remark}" if remark else "")

    if at_terminal:
        bar.start()
    try:
        yield advance
    except KeyboardInterrupt:
        tell("Stopped. The finished runs are saved; the same command makes the rest.")
        raise
    finally:
        if at_terminal:
            bar.stop()
    tell()
