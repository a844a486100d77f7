"""`memfile status` for people."""

from typing import Any, NamedTuple

from memfile.display import first_of, plural, shorten
from memfile.lint.run import FileReport
from memfile.report.chains import can_draw, chain_json, figure, print_chains, shown_name
from memfile.report.output import fields_of
from memfile.report.terminal import Part, columns, say
from memfile.status import EntryStatus, MemoryStatus, Status
from memfile.tokens import Count

_BAR = 20
_NAMED = 3
_COLUMNS = 53  # the width of a row before its text
_LEAST_TEXT = 24
_KINDS = {"RULES": "rule", "FACTS": "fact", "PROPOSED": "proposal"}
_COLOURS = {
    "ok": "green",
    "unchanged": "green",
    "due soon": "yellow",
    "touched": "cyan",
    "changed": "yellow",
    "unknown": "dim",
    "overdue": "red",
    "error": "red",
    "missing": "red",
}


class StatusView(NamedTuple):
    status: Status

    def as_json(self) -> dict[str, Any]:
        status = self.status
        return {
            **_memory_json(status.memory, status.calls),
            **fields_of(status, "calls", "errors", "warnings", "awaiting_review", "review_skipped"),
            **fields_of(status, "topics", "installed", "unchecked"),
            "instructions": [file._asdict() for file in status.instructions],
            "chains": [chain_json(cost, status.calls) for cost in status.chains],
        }

    def print_text(self) -> None:
        status = self.status
        if status.memory:
            is_hooked = any(cost.hook for cost in status.chains)
            _print_memory(status.memory, status.calls, is_hooked)
        print_chains(status.chains, status.calls)
        _print_checks(status)


def _memory_json(memory: MemoryStatus | None, calls: int) -> dict[str, Any]:
    """With no memory file, the same fields describe an empty one that has no path."""
    memory = memory or MemoryStatus("", Count(0, exact=True), None, {}, [], [], [])
    return {
        "path": memory.path or None,
        **memory.cost._asdict(),
        **fields_of(memory, "budget", "sections", "notes", "loaded_by"),
        "cost_per_run": memory.cost.tokens * calls,
        "entries": [row._asdict() for row in memory.entries],
    }


def _print_memory(memory: MemoryStatus, calls: int, is_hooked: bool) -> None:
    def cost(number: int) -> str:
        return figure(Count(number, memory.cost.exact))

    say((memory.path, "bold"), "  ", *_bar(memory.cost, memory.budget))
    say(_label("Sections"), ", ".join(f"{name} {cost(n)}" for name, n in memory.sections.items()))
    if not is_hooked:  # the chain has what a hook gives, which is less
        per_call = memory.cost.tokens
        product = f"{cost(per_call)} x {plural(calls, 'model call')}"
        say(_label("Per run"), f"{cost(per_call * calls)} tokens ({product})")
    if memory.entries:
        say()
        _print_entries(memory.entries)
    say()


def _print_checks(status: Status) -> None:
    memory = status.memory
    if elsewhere := _not_at_start(status):
        say(_label("Elsewhere"), _listed(elsewhere))
    findings = f"{plural(status.errors, 'error')}, {plural(status.warnings, 'warning')}"
    say(_label("Lint"), (findings, "red" if status.errors else ""))
    say(_label("Review"), _review_state(status))
    if memory and memory.notes:
        say(_label("Run notes"), ", ".join(memory.notes))
    if status.topics:
        say(_label("Store"), plural(len(status.topics), "topic"))
    say(_label("Installed"), ", ".join(status.installed) or "nothing; see `memfile install --help`")
    if memory:
        command = f"memfile install {status.likeliest_host}"
        unloaded = (f"nothing loads this memory; `{command}` is one way", "yellow")
        say(_label("Loaded by"), ", ".join(memory.loaded_by) or unloaded)
    for reason in status.unchecked:
        say((reason, "dim"))


def _review_state(status: Status) -> Part:
    if status.awaiting_review is None:
        return f"not checked. {status.review_skipped}", "dim"
    waiting = plural(status.awaiting_review, "change awaits", "changes await") + " review"
    if not status.awaiting_review:
        return waiting
    if status.is_first_review:
        waiting += "; none is recorded yet, so every file counts as new"
    return waiting, "yellow"


def _not_at_start(status: Status) -> list[FileReport]:
    """The checked files that no tree shows: for other folders, or read on demand."""
    shown = {file.path for cost in status.chains for file in cost.chain.files}
    return [file for file in status.instructions if file.path not in shown]


def _listed(files: list[FileReport]) -> str:
    largest = sorted(files, key=lambda file: -file.tokens)
    names = [f"{shown_name(f.path)} {figure(Count(f.tokens, f.exact))}" for f in largest]
    return f"{first_of(names, _NAMED)}; not loaded at the start here"


def _label(text: str) -> Part:
    return f"{text:<11}", "bold"


def _bar(count: Count, budget: int | None) -> list[Part]:
    if not budget:
        return [f"{count} tokens, no budget"]
    share = count.tokens / budget
    full, empty = "█░" if can_draw() else "#-"
    filled = min(round(share * _BAR), _BAR)
    colour = "red" if share > 1 else "yellow" if share > 0.8 else "green"
    figures = f" {count} of {budget} tokens ({share:.0%})"
    return [(full * filled, colour), (empty * (_BAR - filled), "dim"), figures]


def _print_entries(rows: list[EntryStatus]) -> None:
    room = columns() - _COLUMNS
    label = "text" if room >= _LEAST_TEXT else ""
    say((f"{'id':<10}{'kind':<10}{'state':<10}{'days left':>9}  {'source':<11}{label}", "dim"))
    for row in rows:
        if label:
            say(*_cells(row), shorten(row.text, room))
        else:
            say(*_cells(row))
            say(f"  {shorten(row.text, max(room + _COLUMNS - 2, _LEAST_TEXT))}")


def _cells(row: EntryStatus) -> list[Part]:
    evidence = "" if row.evidence in (None, "unchecked") else str(row.evidence)
    return [
        (f"{row.id:<10}", "cyan"),
        f"{_KINDS[row.section]:<10}",
        (f"{row.state:<10}", _COLOURS[row.state]),
        f"{'' if row.days_left is None else row.days_left:>9}  ",
        (f"{evidence:<11}", _COLOURS.get(evidence, "")),
    ]
