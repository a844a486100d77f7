"""A checked file's stale lines, worked out once for the rules and for `context`."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from memfile.document import Entry
from memfile.lint.checked_file import CheckedFile, LintRun

if TYPE_CHECKING:
    from memfile.stale.checker import StaleLine, Subject, Verdict

_verdicts: "WeakKeyDictionary[CheckedFile, Verdict]" = WeakKeyDictionary()


def prefetch_blame(run: LintRun, names: Sequence[str]) -> AbstractContextManager[None]:
    """Have git date the files' lines while they are parsed and the other rules run."""
    inside = [name for name in names if not run.project.is_outside(name)]
    severity = run.project.settings.severity
    is_off = severity.get("dead-reference") == severity.get("stale-value") == "off"
    if is_off or len(inside) < 2:  # one file is read sooner than a thread is started
        return nullcontext()
    return run.stale_lines.prefetch_blame(inside)


def verdict(file: CheckedFile) -> "Verdict":
    if file not in _verdicts:
        files = file.run.batch if file in file.run.batch else [file]
        verdicts = file.run.stale_lines.check(list(map(_subject, files)))
        _verdicts.update(zip(files, verdicts, strict=True))
    return _verdicts[file]


def _subject(file: CheckedFile) -> "Subject":
    from memfile.stale.checker import Subject

    document = file.document
    is_whole = file.is_free_form and file.focus is None
    cited = {fact: file.run.drift.citations(document, fact) for fact in file.facts}
    return Subject(document, document.entries if is_whole else file.entries, cited)


def reported(file: CheckedFile) -> "list[StaleLine]":
    """The stale lines that the settings do not excuse."""
    settings = file.settings
    return [
        line
        for line in verdict(file).stale
        if line.statement.claim.rule not in settings.exceptions.get(line.statement.entry.id, ())
        and settings.severity.get(line.statement.claim.rule) != "off"
    ]


def doubt(file: CheckedFile, entry: Entry) -> str:
    """What `context` puts after an entry that has gone stale; empty for any other."""
    claims = [line.statement.claim for line in reported(file) if line.statement.entry is entry]
    if not claims:
        return ""
    if all(claim.is_value for claim in claims):
        return " [stale, its value changed: check first]"
    return " [stale, names something that is gone: check first]"
