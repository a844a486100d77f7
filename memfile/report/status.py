"""`memfile status` for people: the memory file, each host's chain as a tree, and the checks."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from memfile.context.selection import ChainCost
from memfile.display import first_of, plural, shorten
from memfile.lint.run import FileReport
from memfile.project.chain import LoadedFile
from memfile.report.terminal import Part, columns, fields_of, say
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
        return figure(memory.cost._replace(tokens=number))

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
    shown: set[str] = set()
    for cost in status.chains:
        shown.update(file.path for file in cost.chain.files)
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
    colour = "green"
    if share > 1:
        colour = "red"
    elif share > 0.8:
        colour = "yellow"
    figures = f" {count} of {budget} tokens ({share:.0%})"
    return [(full * filled, colour), (empty * (_BAR - filled), "dim"), figures]


def _print_entries(rows: list[EntryStatus]) -> None:
    room = columns() - _COLUMNS
    titles = f"{'id':<10}{'kind':<10}{'state':<10}{'days left':>9}  {'source':<11}"
    if room >= _LEAST_TEXT:
        say((f"{titles}text", "dim"))
        for row in rows:
            say(*_cells(row), shorten(row.text, room))
        return
    say((titles, "dim"))
    for row in rows:
        say(*_cells(row))
        say(f"  {shorten(row.text, max(columns() - 2, _LEAST_TEXT))}")


def _cells(row: EntryStatus) -> list[Part]:
    evidence = "" if row.evidence in (None, "unchecked") else str(row.evidence)
    return [
        (f"{row.id:<10}", "cyan"),
        f"{_KINDS[row.section]:<10}",
        (f"{row.state:<10}", _COLOURS[row.state]),
        f"{'' if row.days_left is None else row.days_left:>9}  ",
        (f"{evidence:<11}", _COLOURS.get(evidence, "")),
    ]


_MOST_ROWS = 40
_MOST_LEFT_OUT = 5
_WIDEST = 60


class _Branch(NamedTuple):
    depth: int
    label: str
    cost: Count
    warning: str = ""


def chain_json(cost: ChainCost, calls: int) -> dict[str, Any]:
    chain, hook = cost.chain, cost.hook
    return {
        "host": chain.host.name,
        "folder": chain.folder.rstrip("/") or ".",
        **cost.total._asdict(),
        "cost_per_run": cost.total.tokens * calls,
        "files": list(map(_file_json, chain.files, cost.files)),
        "hook": {"tokens": hook.cost.tokens, "dropped": hook.dropped} if hook else None,
        "on_demand": chain.on_demand,
        "left_out": [{"path": name, "reason": reason} for name, reason in chain.left_out],
    }


def _file_json(file: LoadedFile, count: Count) -> dict[str, Any]:
    return {
        "path": file.name,
        "link_to": file.path if file.path != file.name else None,
        "imported_by": file.importer,
        "tokens": count.tokens,
        "cut_from_line": file.cut.line if file.cut else None,
        "repeats": file.repeats,
    }


def print_chains(costs: list[ChainCost], calls: int) -> None:
    """Hosts that load the same share a tree."""
    alike: dict[object, list[ChainCost]] = {}
    for cost in costs:
        key = (*_branches(cost), *cost.chain.on_demand, *cost.chain.left_out)
        alike.setdefault(key, []).append(cost)
    for group in alike.values():
        _print_chain(", ".join(cost.chain.host.title for cost in group), group[0], calls)
        say()


def can_draw() -> bool:
    """Whether the output's encoding has the characters for lines and bars."""
    return "utf" in (sys.stdout.encoding or "utf-8").lower()


def figure(count: Count) -> str:
    return f"{'' if count.exact else '~'}{count.tokens:,}"


def _print_chain(title: str, cost: ChainCost, calls: int) -> None:
    chain, total = cost.chain, cost.total
    if chain.folder:
        title += f" in {chain.folder}"
    branches = _shortened(list(_branches(cost)))
    totals = "loads nothing at the start"
    if branches:
        per_run = figure(total._replace(tokens=total.tokens * calls))
        totals = f"{figure(total)} tokens a call, {per_run} in a run of {plural(calls, 'call')}"
    say((title, "bold"), f"  {totals}")
    labels = _drawn(branches)
    width = min(max(map(len, labels), default=0), _WIDEST)
    for label, branch in zip(labels, branches, strict=True):
        warning = branch.warning and f"  {branch.warning}"
        say(f"{label:<{width}}  {figure(branch.cost):>7}", (warning, "yellow"))
    if chain.on_demand:
        say((f"   on demand: {plural(len(chain.on_demand), 'rule file')}", "dim"))
    for name, reason in chain.left_out[:_MOST_LEFT_OUT]:
        say((f"   without {shown_name(name)}: {reason}", "dim"))
    if more := chain.left_out[_MOST_LEFT_OUT:]:
        say((f"   and without {len(more):,} more, which `--format json` lists", "dim"))


def _branches(cost: ChainCost) -> Iterator[_Branch]:
    for file, count in zip(cost.chain.files, cost.files, strict=True):
        label = shown_name(file.name)
        if file.path != file.name:
            label += f" -> {file.path}"
        yield _Branch(file.depth, label, count, _warning(file))
    if hook := cost.hook:
        warning = ""
        if hook.dropped:
            warning = f"cut: no room for {plural(hook.dropped, 'entry', 'entries')}"
        yield _Branch(0, "memfile context (hook)", hook.cost, warning)


def _warning(file: LoadedFile) -> str:
    if file.cut:
        where = "whole" if file.cut.line == 1 else f"from line {file.cut.line}"
        return f"cut {where}: the limit is {file.cut.limit.size:,} {file.cut.limit.unit}"
    if file.repeats == file.name:
        return "loaded twice"
    if file.repeats:
        return f"loaded twice: it equals {file.repeats}"
    return ""


def _shortened(branches: list[_Branch]) -> list[_Branch]:
    shown, rest = branches[: _MOST_ROWS - 1], branches[_MOST_ROWS - 1 :]
    if len(rest) < 2:
        return branches
    cost = Count(sum(branch.cost.tokens for branch in rest), rest[0].cost.exact)
    troubled = sum(bool(branch.warning) for branch in rest)
    warning = f"{troubled:,} cut or loaded twice" if troubled else ""
    return [*shown, _Branch(0, f"{len(rest):,} more", cost, warning)]


def _drawn(branches: list[_Branch]) -> list[str]:
    """Each branch's label, with the tree's lines in front of it."""
    fork, corner, trunk = ("├─ ", "└─ ", "│  ") if can_draw() else ("|- ", "`- ", "|  ")
    drawn = []
    continuing: set[int] = set()  # the depths that have a branch further down
    for branch in reversed(branches):
        above = [trunk if depth in continuing else "   " for depth in range(branch.depth)]
        drawn.append(
            "".join(above) + (fork if branch.depth in continuing else corner) + branch.label
        )
        continuing = {depth for depth in continuing if depth < branch.depth} | {branch.depth}
    return drawn[::-1]


def shown_name(name: str) -> str:
    home = f"{Path.home().as_posix()}/"
    return f"~/{name.removeprefix(home)}" if name.startswith(home) else name
