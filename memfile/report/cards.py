"""What a person is shown before each question: an entry, with its evidence beside it."""

import sys
from collections.abc import Iterable

from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table

from memfile.display import mask
from memfile.document import Document, Entry
from memfile.drift import Drift, State
from memfile.report.terminal import Line, console, styled

_SIDE_BY_SIDE = 110  # columns
_SOURCE_LINES = 12
_STATES = {
    State.UNCHANGED: ("unchanged since it was confirmed", "green"),
    State.CHANGED: ("", "yellow"),
    State.MISSING: ("", "red"),
    State.UNKNOWN: ("", "dim"),
}


def show(title: Line, body: Iterable[Line], source: Iterable[Line] = (), colour: str = "") -> None:
    screen = console(sys.stdout)
    left, right = ([styled(*line) for line in lines] for lines in (body, source))
    content: RenderableType = Group(*left, *([""] if right else []), *right)
    if right and screen.width >= _SIDE_BY_SIDE:
        content = Table.grid(expand=True, padding=(0, 3))
        content.add_column(ratio=1, overflow="fold")
        content.add_column(ratio=1, overflow="fold")
        content.add_row(Group(*left), Group(*right))
    screen.print(
        Panel(content, title=styled(*title), title_align="left", border_style=colour or "dim")
    )


def evidence(drift: Drift, document: Document, fact: Entry) -> list[Line]:
    """The lines that a fact cites, and whether they still stand."""
    found, cited = drift.check(document, fact), drift.cited(document, fact)
    if found.state is State.UNCHECKED and not cited:
        return []
    words, colour = _STATES.get(found.state, ("", ""))
    if found.state is State.UNCHANGED and (doubt := drift.doubt(document, fact)):
        words, colour = doubt, "yellow"
    lines: list[Line] = [[(fact.get("source"), "bold"), "  ", (words or found.message, colour)]]
    lines += [[(line, "red" if line.startswith("-") else "green")] for line in found.diff]
    for number, text in [] if found.diff else cited[:_SOURCE_LINES]:
        lines.append([(f"{number:>4} | ", "blue"), mask(text.expandtabs(4))[:200]])
    if not found.diff and len(cited) > _SOURCE_LINES:
        lines.append([(f"     | and {len(cited) - _SOURCE_LINES} more lines", "dim")])
    return lines
