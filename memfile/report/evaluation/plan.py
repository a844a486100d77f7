"""What `eval` is about to do."""

from pathlib import Path
from typing import Any, NamedTuple

from memfile.display import plural
from memfile.report.terminal import say, tell


class RunPlanView(NamedTuple):
    remaining: int
    done: int
    out: Path

    def as_json(self) -> dict[str, Any]:
        return {"remaining": self.remaining, "done": self.done, "out": str(self.out)}

    def print_text(self) -> None:
        say(self._sentence())

    def announce(self) -> None:
        tell(self._sentence())

    def _sentence(self) -> str:
        earlier = f", {self.done:,} made before" if self.done else ""
        return f"{plural(self.remaining, 'run')} to make{earlier}. Results go to {self.out}."


def print_example_written(path: Path, dry_run: bool) -> None:
    say(f"{'Would write' if dry_run else 'Wrote'} {path}. Put your own tasks in it, then run:")
    say((f"  memfile eval run {path} --agent 'COMMAND' --runs 3", "bold"))
