"""Each host's chain as a tree, with what every file costs."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from memfile.chain.model import LoadedFile
from memfile.context.chain_cost import ChainCost
from memfile.display import plural
from memfile.report.terminal import say
from memfile.tokens import Count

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
    place = f" in {chain.folder}" if chain.folder else ""
    per_run = figure(total._replace(tokens=total.tokens * calls))
    totals = f"{figure(total)} tokens a call, {per_run} in a run of {plural(calls, 'call')}"
    branches = _shortened(list(_branches(cost)))
    say((title + place, "bold"), f"  {totals if branches else 'loads nothing at the start'}")
    labels = [
        lines + branch.label for lines, branch in zip(_lines(branches), branches, strict=True)
    ]
    width = min(max(map(len, labels), default=0), _WIDEST)
    for label, branch in zip(labels, branches, strict=True):
        warning = f"  {branch.warning}" if branch.warning else ""
        say(f"{label:<{width}}  {figure(branch.cost):>7}", (warning, "yellow"))
    if chain.on_demand:
        say((f"   on demand: {plural(len(chain.on_demand), 'rule file')}", "dim"))
    for name, reason in chain.left_out[:_MOST_LEFT_OUT]:
        say((f"   without {shown_name(name)}: {reason}", "dim"))
    if more := chain.left_out[_MOST_LEFT_OUT:]:
        say((f"   and without {len(more):,} more, which `--format json` lists", "dim"))


def _branches(cost: ChainCost) -> Iterator[_Branch]:
    for file, count in zip(cost.chain.files, cost.files, strict=True):
        link = f" -> {file.path}" if file.path != file.name else ""
        yield _Branch(file.depth, shown_name(file.name) + link, count, _warning(file))
    if hook := cost.hook:
        dropped = plural(hook.dropped, "entry", "entries")
        warning = f"cut: no room for {dropped}" if hook.dropped else ""
        yield _Branch(0, "memfile context (hook)", hook.cost, warning)


def _warning(file: LoadedFile) -> str:
    if file.cut:
        where = "whole" if file.cut.line == 1 else f"from line {file.cut.line}"
        return f"cut {where}: the limit is {file.cut.limit.size:,} {file.cut.limit.unit}"
    if file.repeats:
        return "loaded twice" + ("" if file.repeats == file.name else f": it equals {file.repeats}")
    return ""


def _shortened(branches: list[_Branch]) -> list[_Branch]:
    shown, rest = branches[: _MOST_ROWS - 1], branches[_MOST_ROWS - 1 :]
    if len(rest) < 2:
        return branches
    cost = Count(sum(branch.cost.tokens for branch in rest), rest[0].cost.exact)
    troubled = sum(bool(branch.warning) for branch in rest)
    warning = f"{troubled:,} cut or loaded twice" if troubled else ""
    return [*shown, _Branch(0, f"{len(rest):,} more", cost, warning)]


def _lines(branches: list[_Branch]) -> list[str]:
    """The tree's lines in front of each branch."""
    fork, corner, trunk = ("├─ ", "└─ ", "│  ") if can_draw() else ("|- ", "`- ", "|  ")
    drawn = []
    continuing: set[int] = set()  # the depths that have a branch further down
    for branch in reversed(branches):
        above = [trunk if depth in continuing else "   " for depth in range(branch.depth)]
        drawn.append("".join(above) + (fork if branch.depth in continuing else corner))
        continuing = {depth for depth in continuing if depth < branch.depth} | {branch.depth}
    return drawn[::-1]


def shown_name(name: str) -> str:
    home = f"{Path.home().as_posix()}/"
    return f"~/{name.removeprefix(home)}" if name.startswith(home) else name
