"""What a person is shown before each question: an entry, with its evidence beside it."""

import sys
from collections.abc import Iterable

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.panel import Panel
from rich.table import Table

from memfile.document import Document, Entry
from memfile.report.evidence import SourceCheck, check_source, source_heading, source_lines
from memfile.report.terminal import Line, console, plain, styled, wrap
from memfile.sources import Drift

_SIDE_BY_SIDE = 110  # columns
_SOURCE_LINES = 12
_FRAME = 6  # the columns that the border takes from a title


class _Lines:
    """Lines that break as they do outside a card."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self._lines = list(lines)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for line in self._lines:
            yield wrap(styled(*line), options.max_width)


def show(title: Line, body: Iterable[Line], source: Iterable[Line] = (), colour: str = "") -> None:
    screen = console(sys.stdout)
    body, source = list(body), list(source)
    if len(plain(title)) > screen.width - _FRAME:  # the border would cut it
        title, body = [], [title, *body]
    content: RenderableType = _Lines(body)
    if source and screen.width >= _SIDE_BY_SIDE:
        content = Table.grid(expand=True, padding=(0, 3))
        content.add_column(ratio=1, overflow="fold")
        content.add_column(ratio=1, overflow="fold")
        content.add_row(_Lines(body), _Lines(source))
    elif source:
        content = _Lines([*body, [], *source])
    screen.print(
        Panel(content, title=styled(*title), title_align="left", border_style=colour or "dim")
    )


def evidence(drift: Drift, document: Document, fact: Entry) -> list[Line]:
    """The lines that a fact cites, and whether they still stand."""
    return describe_source(check_source(drift, document, fact))


def describe_source(check: SourceCheck | None) -> list[Line]:
    return [source_heading(check), *source_lines(check, _SOURCE_LINES)] if check else []
