"""What `eval` is about to do, and how far it has come."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from memfile.display import plural
from memfile.evaluation.results import Result
from memfile.report.terminal import console, say, tell

_OUTCOMES = {True: ("passed", "green"), False: ("failed", "red"), None: ("error ", "yellow")}


def print_example_written(path: Path, dry_run: bool) -> None:
    say(f"{'Would write' if dry_run else 'Wrote'} {path}. Put your own tasks in it, then run:")
    say((f"  memfile eval run {path} --agent 'COMMAND' --runs 3", "bold"))


class RunPlanView(NamedTuple):
    remaining: int
    done: int
    out: Path

    def as_json(self) -> dict[str, Any]:
        return self._asdict()

    def print_text(self, show: Callable[[str], None] = say) -> None:
        earlier = f", {self.done:,} made before" if self.done else ""
        show(f"{plural(self.remaining, 'run')} to make{earlier}. Results go to {self.out}.")


@contextmanager
def progress(plan: RunPlanView) -> Iterator[Callable[[Result], None]]:
    """A bar at a terminal, and a line for each run elsewhere. Gives the function to tell."""
    from rich import progress

    plan.print_text(tell)
    bar = progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(compact=True),
        "{task.description}",
        console=console(sys.stderr),
        speed_estimate_period=3600,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
        disable=not sys.stderr.isatty(),
    )
    total = plan.done + plan.remaining
    task = bar.add_task("", total=total, completed=plan.done)
    passed: Counter[str] = Counter()

    def advance(result: Result) -> None:
        passed[result.arm] += bool(result.passed)
        bar.update(task, advance=1, description=f"passed: {passed['off']} off, {passed['on']} on")
        remark = result.error or result.note
        if remark or bar.disable:
            place = f"[{bar.tasks[0].completed:>{len(str(total))}}/{total}] "
            run = f" {result.task}, memory {result.arm}, run {result.run}"
            tell((place, "dim"), _OUTCOMES[result.passed], run, f": {remark}" if remark else "")

    try:
        with bar:
            yield advance
    except KeyboardInterrupt:
        tell("Stopped. The finished runs are saved; the same command makes the rest.")
        raise
    tell()
