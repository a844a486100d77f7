"""Whether the file fits its budget, and the loaders that read it."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from datetime import date
from itertools import accumulate

from memfile import tokens
from memfile.display import plural, shorten
from memfile.document import Document, Entry, Kind, Section
from memfile.hosts.installed import hooked_hosts
from memfile.hosts.record import Hooks, Limit
from memfile.hosts.table import HOOKS, HOSTS
from memfile.lint.checked_file import CheckedFile
from memfile.lint.rule import Problem, rule
from memfile.project import due_dates

_SUGGESTIONS = 5
_ALWAYS_FITS = 2_000  # bytes; no token is shorter than one
_AROUND_RULES = "# MEMORY\n## RULES\nDropped 10 entries to fit; `memfile context` has all.\n"
_MEASURES: dict[str, Callable[[str], int]] = {
    "lines": lambda line: 1,
    "bytes": lambda line: len(line.encode()),
    "characters": len,
}


@rule(
    "error",
    bad="# MEMORY: shop · budget: 2000 tokens · owner: dana@example.com   (the file has 2,600)",
    good="# MEMORY: shop · budget: 2000 tokens · owner: dana@example.com   (the file has 1,400)",
)
def over_budget(file: CheckedFile) -> Iterator[Problem]:
    """The file costs more tokens than its header allows.

    It is sent with every model call. While counts are estimates, an overrun within the
    estimate's margin is a warning.
    """
    header, budget = file.document.header, file.document.budget
    if file.is_store or not header or not budget or file.count.tokens <= budget:
        return
    count = file.count
    over = count._replace(tokens=count.tokens - budget)
    yield Problem(
        header.spot_of("budget"),
        f"The file is {over} tokens over its budget ({count} of {budget}).",
        "`memfile forget ID` drops an entry; `memfile archive ID --topic T` moves it to the store.",
        unsure=not count.exact and over.tokens <= budget * tokens.MARGIN,
        details=tuple(_what_to_drop(file, over.tokens)),
    )


def _what_to_drop(file: CheckedFile, over: int) -> Iterator[str]:
    document = file.document
    if document.notes_header:
        cost = tokens.count(due_dates.notes_text(document))
        over -= cost.tokens
        yield f"drop first: the run notes from line {document.notes_lines.start} ({cost} tokens)"
    spare = [
        e
        for e in document.entries_in(Section.FACTS, Section.PROPOSED)
        if e not in (file.focus or ())
    ]
    ranked = sorted(((_dispensable(file, entry), entry) for entry in spare), key=lambda row: row[0])
    for (_, _, why), entry in ranked[:_SUGGESTIONS]:
        if over <= 0:
            return
        cost = tokens.count(f"- {entry.raw}\n")
        over -= cost.tokens
        about = f"line {entry.line}, {cost} tokens, {why}"
        yield f"drop first: {entry.id} ({about}) {shorten(entry.text, 50)}"


def _dispensable(file: CheckedFile, entry: Entry) -> tuple[int, date, str]:
    """A sort key, lowest first, that ends with the reason."""
    day = entry.day("confirmed") or entry.day("date") or date.min
    if (due_dates.days_left(entry, file.today) or 0) < 0:
        return 0, day, "overdue"
    if entry in file.related:
        return 1, day, "overlaps another entry"
    if entry.section is Section.PROPOSED:
        return 2, day, "only a proposal"
    return 3, day, "longest unconfirmed"


@rule(
    "warning",
    bad="(a MEMORY.md of 260 lines: the last 60 are never loaded)",
    good="(a MEMORY.md of 120 lines)",
    free_form="warning",
)
def over_host_limit(file: CheckedFile) -> Iterator[Problem]:
    """An agent's loader would cut the file short, without saying so.

    Claude Code's auto memory loads 200 lines or 25 KB of MEMORY.md, Codex 32 KiB of
    AGENTS.md, and Windsurf 12,000 characters of a rule file. memfile's own hook can pass on
    about 9,000 characters, so RULES that are longer do not all reach the agent.
    """
    document = file.document
    if file.is_store:
        return
    yield from _rules_cut_by_a_hook(file)
    cuts = []
    for loader, limit in _limits_on(document):
        if line := _first_line_cut(document, limit):
            cuts.append((line, loader, limit))
    if not cuts:
        return
    line, loader, limit = min(cuts, key=lambda cut: cut[0])
    lost = [entry for entry in document.statements if entry.end >= line]
    message = f"{loader} loads only {limit.size:,} {limit.unit}"
    if lost:
        number = plural(len(lost), "entry", "entries")
        message += f', which cuts {number}, from "{shorten(lost[0].text)}" on'
    hint = "Shorten the file, or move what matters above this line."
    yield Problem(lost[0].spot() if lost else document.whole_line(line), f"{message}.", hint)


def rule_line(entry: Entry) -> str:
    """A rule as an agent is given it."""
    why = f" (why: {entry.get('why')})" if entry.get("why") else ""
    return f"- {entry.text}{why}"


def _rules_cut_by_a_hook(file: CheckedFile) -> Iterator[Problem]:
    rules = list(file.document.entries_in(Section.RULES))
    lines = [f"{rule_line(entry)}\n" for entry in rules]
    if len("".join(lines).encode()) < _ALWAYS_FITS:
        return
    hosts = hooked_hosts(file.run.project.tree.read)
    if not hosts:
        return
    kept, host = min((_lines_that_fit(lines, HOOKS[host]), host) for host in hosts)
    if lost := rules[kept:]:
        yield Problem(
            lost[0].spot(),
            f"The hook for {HOSTS[host].title} has no room for {plural(len(lost), 'rule')}, "
            f'from "{shorten(lost[0].text)}" on.',
            "Shorten RULES, or move some to an instruction file, which the agent loads itself.",
        )


def _lines_that_fit(lines: list[str], hooks: Hooks) -> int:
    def is_too_long(count: int) -> bool:
        text = _AROUND_RULES + "".join(lines[: count + 1])
        if len(text) > hooks.max_characters:
            return True
        return hooks.max_tokens is not None and tokens.count(text).tokens > hooks.max_tokens

    return bisect_left(range(len(lines)), True, key=is_too_long)


def _limits_on(document: Document) -> Iterator[tuple[str, Limit]]:
    """Each limit that applies to the file, with the name of its loader."""
    for host in HOSTS.values():
        for limit in host.limits:
            if limit.covers(document.name):
                yield host.title, limit
        if memory := host.own_memory:
            for limit in memory.limits:
                if document.kind is Kind.MEMORY or limit.covers(document.name):
                    yield memory.title, limit


def _first_line_cut(document: Document, limit: Limit) -> int | None:
    sizes = accumulate(map(_MEASURES[limit.unit], document.lines))
    rows = enumerate(zip(sizes, document.lines, strict=True), start=1)
    return next((n for n, (size, line) in rows if size > limit.size and line.strip()), None)
