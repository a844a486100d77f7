"""GitHub Actions: annotations, and the summary of a step."""

import os
from pathlib import Path

from memfile.display import safe
from memfile.lint.finding import Skipped
from memfile.report.terminal import write

# In bytes, each with room to spare.
MAX_BODY = 60_000  # a pull request's body or a comment holds 65,536 characters
MAX_SUMMARY = 1_000_000  # a step's summary holds 1 MiB


def annotate(level: str, message: list[str], file: str, line: int, **more: str | int) -> None:
    """Annotate a line. GitHub pins ten of a level, and logs only the text of the rest."""
    first, *rest = filter(None, message)
    _command(level, [f"{file}:{line}: {first}", *rest], {"file": file, "line": line, **more})


def annotate_skipped(skipped: list[Skipped]) -> None:
    for rule, reason in skipped:
        _command("notice", [f"Not checked: {reason}"], {"title": rule})


def add_to_summary(markdown: str) -> None:
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(summary).open("a", encoding="utf-8") as file:
            file.write(markdown + "\n")


def _command(level: str, message: list[str], properties: dict[str, str | int]) -> None:
    listed = ",".join(f"{name}={_property(value)}" for name, value in properties.items())
    write(f"::{level} {listed}::{'%0A'.join(map(_data, message))}\n")


def _data(text: str) -> str:
    return safe(text).replace("%", "%25")


def _property(value: str | int) -> str:
    return _data(str(value)).replace(":", "%3A").replace(",", "%2C")
