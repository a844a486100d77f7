"""Whether a host, or memfile's hook in it, has room for the whole file."""

from bisect import bisect_left
from collections.abc import Iterator

from memfile import tokens
from memfile.display import plural, shorten
from memfile.document import Entry, Kind, Section
from memfile.hosts.hook_record import Hooks
from memfile.hosts.record import Host
from memfile.hosts.table import CODEX, HOOKS, HOSTS
from memfile.lint.checked_file import CheckedFile
from memfile.lint.rule import Problem, rule
from memfile.lint.rules.size import served_line, trim_command
from memfile.project import (
    Project,
    due_dates,
    host_memory,
    host_settings,
    imports,
    limits,
    nesting,
    rule_files,
)
from memfile.project.chain import Chain, chain_for, hosts_in_use, shows_signs
from memfile.project.limits import Cut
from memfile.project.project import per_project

_ALWAYS_FITS = 2_000  # bytes
_AROUND_RULES = "# MEMORY\n## RULES\nDropped 10 entries to fit; `memfile context` has all.\n"


@rule(
    "warning",
    bad="(AGENTS.md has 20 KiB and web/AGENTS.md 20 KiB: Codex drops the end of the second)",
    good="(the two have 30 KiB together)",
    free_form="warning",
    group="Size",
)
def over_host_limit(file: CheckedFile) -> Iterator[Problem]:
    """An agent's loader would cut the file short, without saying so.

    Codex loads 32 KiB of all the AGENTS.md from the root down, Claude Code 200 lines or 25,000
    characters of its auto memory's index, and Windsurf 12,000 characters of a rule file.
    memfile's own hook can pass on about 9,000 characters.
    """
    if file.is_store:
        return
    if file.document.kind is Kind.MEMORY:
        yield from _cut_by_a_hook(file)
    if cuts := list(_cuts(file)):
        yield _problem(file, *min(cuts, key=lambda each: each[0].line))


def _problem(file: CheckedFile, cut: Cut, loader: str, before: list[str]) -> Problem:
    document = file.document
    lost = [entry for entry in document.statements if entry.end >= cut.line]
    message = f"{loader} loads only {cut.limit.size:,} {cut.limit.unit}"
    hint = "Shorten the file, or move what matters above this line."
    if before:
        message += f" of this file and {', '.join(before)} together"
        hint = "Shorten one of the files."
    room = tokens.count(limits.kept(document.text, cut)).tokens * 9 // 10
    if room and not file.project.is_outside(document.name):
        hint += f" {trim_command(document, room)} shows what could move out."
    if lost:
        number = plural(len(lost), "entry", "entries")
        message += f', which cuts {number}, from "{shorten(lost[0].text)}" on'
    if cut.limit.setting:
        hint += f" `{cut.limit.setting.key}` in {cut.limit.setting.file} raises the limit."
    spot = lost[0].spot() if lost and lost[0].line >= cut.line else document.whole_line(cut.line)
    # Files share a limit only in Codex, and only if it starts in this folder.
    is_unlikely = bool(before) and not _may_use_codex(file.project)
    return Problem(spot, f"{message}.", hint, minor=is_unlikely)


def _may_use_codex(project: Project) -> bool:
    """Unless other hosts show signs, AGENTS.md is taken to be for Codex."""
    is_named = CODEX.name in imports.read(project, "AGENTS.md").lower()
    return is_named or shows_signs(project, CODEX) or hosts_in_use(project) == [CODEX]


def _cuts(file: CheckedFile) -> Iterator[tuple[Cut, str, list[str]]]:
    """For each loader that cuts the file: where, its title, and the files that share the limit."""
    project, document = file.project, file.document
    memory = host_memory.memory_indexed_by(project, document)
    if memory and (cut := limits.first_cut(memory.limits, document.name, document.text)):
        yield cut, memory.title, []
    for host in HOSTS.values():
        before = _loaded_before(file, host)
        if before is None:
            continue
        own = host_settings.limits(project.tree, host)
        loaded = [imports.read(project, name) for name in before]
        if cut := limits.first_cut(own, document.name, document.text, loaded):
            yield cut, host.title, before


def _loaded_before(file: CheckedFile, host: Host) -> list[str] | None:
    """The files that use up some of the limit first; None if it is not this file's concern."""
    project, name = file.project, file.document.name
    if project.is_outside(name) or not any(limit.is_for_chain for limit in host.limits):
        return [] if any(limit.covers(name) for limit in host.limits) else None
    before: list[str] = []
    for other in _chain(project, host.name, rule_files.scope_of(name)).files:
        if other.path == name:
            return before
        if other.cut and other.path in file.run.names:
            break  # the finding is on the file where the cut begins
        before.append(other.name)
    return None


@per_project
def _chain(project: Project, host: str, folder: str) -> Chain:
    return chain_for(project, HOSTS[host], folder)


def _cut_by_a_hook(file: CheckedFile) -> Iterator[Problem]:
    project, document = file.project, file.document
    hosts = host_settings.hooked_hosts(project.tree.read)
    if not hosts:
        return
    inherited = filter(None, map(project.document, nesting.above(project, document.name)))
    rules, facts, size = list[Entry](), list[Entry](), 0
    for each in (*inherited, document):
        rules += each.entries_in(Section.RULES)
        facts += [
            fact for fact in each.facts if not due_dates.has_expired(project, fact, file.today)
        ]
        size += len(each.data)
    if size < _ALWAYS_FITS:
        return
    facts.sort(key=lambda fact: str(fact.day("confirmed") or ""), reverse=True)  # as the hook does
    lines = [served_line(each.section, each.text, each.values) + "\n" for each in (*rules, *facts)]
    kept, host = min((_lines_that_fit(lines, HOOKS[host]), host) for host in hosts)
    lead = f"The hook for {HOSTS[host].title} has no room for"
    if lost := [entry for entry in rules[kept:] if document.entry_at(entry.line) is entry]:
        yield Problem(
            lost[0].spot(),
            f'{lead} {plural(len(lost), "rule")}, from "{shorten(lost[0].text)}" on.',
            "Shorten RULES, or move some to an instruction file, which the agent loads itself.",
        )
    elif kept < len(lines) and facts:
        yield Problem(
            document.whole_line(document.header.line if document.header else 1),
            f"{lead} {plural(min(len(lines) - kept, len(facts)), 'fact')}; "
            "it drops those longest unconfirmed.",
            "`memfile archive ID --topic T` moves a fact to the store, where it is still found.",
        )


def _lines_that_fit(lines: list[str], hooks: Hooks) -> int:
    def is_too_long(count: int) -> bool:
        return len(_AROUND_RULES + "".join(lines[: count + 1])) > hooks.max_characters

    if not is_too_long(len(lines)):
        return len(lines)
    return bisect_left(range(len(lines)), True, key=is_too_long)
