"""The one way for a command to put out its result."""

from typing import Any, Protocol

from memfile.display import versioned
from memfile.report.terminal import say_json


class View(Protocol):
    """A result, with what it looks like in each format.

    A view offers a further format, such as `markdown`, by having a method `print_markdown`.
    """

    def as_json(self) -> dict[str, Any]: ...

    def print_text(self) -> None: ...


def emit(view: View, output: str, one_line: bool = False) -> None:
    """Print `view` in the format `output`. With `one_line`, JSON comes as JSON Lines."""
    if output == "json":
        say_json(versioned(view.as_json()), one_line)
    else:
        getattr(view, f"print_{output}")()


def fields_of(record: object, *names: str) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names}
