"""A checked file's stale lines, worked out once for the rules and for `context`."""

from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from memfile.document import Entry
from memfile.git.trees import GitTree
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.project import agent_files
from memfile.stale.change import Change

if TYPE_CHECKING:
    from memfile.stale.checker import StaleLine, Verdict
    from memfile.stale.statements import Statement

_verdicts: "WeakKeyDictionary[CheckedFile, Verdict]" = WeakKeyDictionary()


def limit_to_change(run: LintRun, earlier: LintRun) -> None:
    """Have `run` report only the lines that went stale since `earlier`, and `earlier` none."""
    before = earlier.project.tree
    if isinstance(before, GitTree) and before.commit:
        for each in (run, earlier):
            each.stale_lines.change = Change(before.repo, before.commit, each.project.tree)


def verdict(file: CheckedFile) -> "Verdict":
    if file not in _verdicts:
        files = file.run.batch if file in file.run.batch else [file]
        verdicts = file.run.stale_lines.check(chain.from_iterable(map(_statements, files)))
        for each in files:
            _verdicts[each] = verdicts[each.document]
    return _verdicts[file]


def _statements(file: CheckedFile) -> "Iterator[Statement]":
    from memfile.stale.statements import statements

    document, run = file.document, file.run
    if agent_files.skips_rules(run.project, document.name, "Drift"):
        return iter(())
    is_whole = file.is_free_form and file.focus is None and not file.is_data
    cited = {fact: run.drift.citations(document, fact) for fact in file.facts}
    entries = document.entries if is_whole else file.entries
    kind = agent_files.kind_of(run.project, document.name)
    return statements(document, entries, cited, run.stale_lines.now, kind)


def reported(file: CheckedFile) -> "list[StaleLine]":
    """The stale lines that the settings do not excuse, and that `source-missing` leaves."""
    found = []
    for line in verdict(file).stale:
        rule, entry = line.statement.claim.rule, line.statement.entry
        is_excused = rule in file.settings.exceptions.get(entry.id, ())
        if not (is_excused or file.settings.severity.get(rule) == "off" or line.is_own_source):
            found.append(line)
    return found


def doubt(file: CheckedFile, entry: Entry) -> str:
    """What `context` puts after an entry that has gone stale; empty for any other."""
    claims = [line.statement.claim for line in reported(file) if line.statement.entry is entry]
    if not claims:
        return ""
    if all(claim.is_value for claim in claims):
        return " [stale, its value changed: check first]"
    return " [stale, names something that is gone: check first]"
