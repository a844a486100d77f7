"""`memfile status` for people."""

import sys
from typing import Any, NamedTuple

from memfile.display import plural, shorten
from memfile.report.terminal import Part, columns, say
from memfile.status import Row, Status
from memfile.tokens import Count

_BAR = 20
_COLUMNS = 53  # the width of a row before its text
_LEAST_TEXT = 24
_KINDS = {"RULES": "rule", "FACTS": "fact", "PROPOSED": "proposal"}
_COLOURS = {
    "ok": "green",
    "unchanged": "green",
    "due soon": "yellow",
    "changed": "yellow",
    "unknown": "dim",
    "overdue": "red",
    "error": "red",
    "missing": "red",
}


class StatusView(NamedTuple):
    status: Status

    def as_json(self) -> dict[str, Any]:
        entries = [row._asdict() for row in self.status.entries]
        return {**self.status._asdict(), "entries": entries}

    def print_text(self) -> None:
        _print_status(self.status)


def _print_status(status: Status) -> None:
    def cost(number: int) -> str:
        return f"{'' if status.exact else '~'}{number:,}"

    say((status.path, "bold"), "  ", *_bar(status))
    say(_label("Sections"), ", ".join(f"{name} {cost(n)}" for name, n in status.sections.items()))
    calls = plural(status.calls, "model call")
    say(_label("Per run"), f"{cost(status.cost_per_run)} tokens ({cost(status.tokens)} x {calls})")
    if status.entries:
        say()
        _print_entries(status.entries)
    say()
    findings = f"{plural(status.errors, 'error')}, {plural(status.warnings, 'warning')}"
    say(_label("Lint"), (findings, "red" if status.errors else ""))
    if status.awaiting_review is None:
        say(_label("Review"), (f"not checked. {status.review_skipped}", "dim"))
    else:
        waiting = plural(status.awaiting_review, "change awaits", "changes await")
        say(_label("Review"), (f"{waiting} review", "yellow" if status.awaiting_review else ""))
    if status.notes:
        say(_label("Run notes"), ", ".join(status.notes))
    if status.topics:
        say(_label("Store"), plural(len(status.topics), "topic"))
    say(_label("Installed"), ", ".join(status.installed) or "nothing; see `memfile install --help`")
    unloaded = ("nothing loads this memory; `memfile install agents-md` is one way", "yellow")
    say(_label("Loaded by"), ", ".join(status.loaded_by) or unloaded)


def _label(text: str) -> Part:
    return f"{text:<11}", "bold"


def _bar(status: Status) -> list[Part]:
    count = Count(status.tokens, status.exact)
    if not status.budget:
        return [f"{count} tokens, no budget"]
    share = status.tokens / status.budget
    full, empty = "█░" if "utf" in (sys.stdout.encoding or "utf-8").lower() else "#-"
    filled = min(round(share * _BAR), _BAR)
    colour = "red" if share > 1 else "yellow" if share > 0.8 else "green"
    figures = f" {count} of {status.budget} tokens ({share:.0%})"
    return [(full * filled, colour), (empty * (_BAR - filled), "dim"), figures]


def _print_entries(rows: list[Row]) -> None:
    room = columns() - _COLUMNS
    label = "text" if room >= _LEAST_TEXT else ""
    say((f"{'id':<10}{'kind':<10}{'state':<10}{'days left':>9}  {'source':<11}{label}", "dim"))
    for row in rows:
        if label:
            say(*_cells(row), shorten(row.text, room))
        else:
            say(*_cells(row))
            say(f"  {shorten(row.text, max(room + _COLUMNS - 2, _LEAST_TEXT))}")


def _cells(row: Row) -> list[Part]:
    evidence = "" if row.evidence in (None, "unchecked") else str(row.evidence)
    return [
        (f"{row.id:<10}", "cyan"),
        f"{_KINDS[row.section]:<10}",
        (f"{row.state:<10}", _COLOURS[row.state]),
        f"{'' if row.days_left is None else row.days_left:>9}  ",
        (f"{evidence:<11}", _COLOURS.get(evidence, "")),
    ]
