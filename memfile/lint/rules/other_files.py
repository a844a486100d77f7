"""What `duplicate`, `near-duplicate` and `contradiction` find between a file and others."""

from collections import defaultdict
from collections.abc import Iterator

from memfile.detect.overlap.similarity import Relation
from memfile.display import plural, shorten
from memfile.document import Entry
from memfile.hosts import table
from memfile.lint.checked_file import CheckedFile
from memfile.lint.comparison import Related
from memfile.lint.rule import Problem
from memfile.project.rule_files import scope_of

_SHOWN = 3
_WORTH_AN_EDIT = 3  # entries; a repeat or a difference of fewer is often meant


def repeats(file: CheckedFile) -> Iterator[Problem]:
    """One problem for each file that is repeated, however much of it is."""
    by_path: dict[str, list[tuple[Entry, Related]]] = defaultdict(list)
    for entry, other in _related(file, None):
        by_path[other.path].append((entry, other))
    for path, pairs in by_path.items():
        first, other = pairs[0]
        message = f"This repeats {_name(other)}, which loads with it."
        if len(pairs) > 1:
            message = f"{len(pairs)} entries here repeat {path}, which loads with this file."
        details = [f"line {entry.line}: {shorten(entry.text)}" for entry, _ in pairs[1:]]
        hint = "Keep one of the two."
        is_slight = len(pairs) < min(_WORTH_AN_EDIT, len(file.statements) / 2)
        yield Problem(
            first.spot(), message, hint, unsure=True, details=_first_of(details), minor=is_slight
        )


def rewordings(file: CheckedFile) -> Iterator[Problem]:
    for entry, other in _related(file, Relation.REWORDING):
        message = f"This rewords {_name(other)}, which loads with it."
        yield Problem(entry.spot(), message, "Keep the clearer one.", minor=True)


def contradictions(file: CheckedFile) -> Iterator[Problem]:
    for entry, other in _related(file, Relation.CONTRADICTION):
        # A package has paths and commands of its own.
        is_nested = scope_of(file.document.name) != scope_of(other.path)
        is_its_own = is_nested and "`" in entry.text and table.is_instruction_name(other.path)
        hint = "Check which is true and correct the other; if both are, say how they differ."
        yield Problem(entry.spot(), f"This may contradict {_name(other)}.", hint, minor=is_its_own)


def drifted_copy(file: CheckedFile) -> Iterator[Problem]:
    drifted = file.run.across_files.drifted(file.document.name) if _has_company(file) else None
    if not drifted:
        return
    twin, here, there = drifted
    differing = plural(len(here) + len(there), "entry is", "entries are")
    yield Problem(
        here[0].spot() if here else file.document.whole_line(1),
        f"This copy of {twin} has drifted: {differing} in only one of the two.",
        "Bring the two into line. A link or an import keeps them so.",
        details=(
            *_first_of([f"only here, line {e.line}: {shorten(e.text)}" for e in here]),
            *_first_of([f"only in {twin}, line {e.line}: {shorten(e.text)}" for e in there]),
        ),
        minor=len(here) + len(there) < _WORTH_AN_EDIT,
    )


def _has_company(file: CheckedFile) -> bool:
    return len(file.run.names) > 1 and file.focus is None and not file.is_store


def _related(file: CheckedFile, relation: Relation | None) -> Iterator[tuple[Entry, Related]]:
    if not _has_company(file):
        return
    for line, others in file.run.across_files.related(file.document.name).items():
        entry = file.document.entry_at(line)
        closest = next((other for other in others if other.relation is relation), None)
        if entry and closest:
            yield entry, closest


def _name(other: Related) -> str:
    return f'{other.path}:{other.entry.line}, "{shorten(other.entry.text)}"'


def _first_of(lines: list[str]) -> tuple[str, ...]:
    if len(lines) <= _SHOWN + 1:
        return tuple(lines)
    return (*lines[:_SHOWN], f"and {len(lines) - _SHOWN} more")
