"""Whether the repository still has what a line names."""

from collections.abc import Iterator

from memfile.document import Entry, Section, Spot
from memfile.drift.citations import IMPORTED
from memfile.drift.references import Dead
from memfile.lint.checked_file import CheckedFile
from memfile.lint.rule import EXAMPLE_FIELDS, Problem, rule


@rule(
    "warning",
    bad=f"- Releases are built by `scripts/ship.sh` · {EXAMPLE_FIELDS}   (it was deleted)",
    good=f"- Releases are built by `make release` · {EXAMPLE_FIELDS}",
    free_form="warning",
    group="Drift",
)
def dead_reference(file: CheckedFile) -> Iterator[Problem]:
    """The text names a path that git once tracked, or a make, just or npm target, that is gone.

    The agent will look for it, or run it. A path that was never tracked, or that is the end of
    a present one, is fine.
    """
    for spot, dead in _dead_references(file):
        if dead.message:
            hint = "Name what has taken its place, or delete the mention."
            yield Problem(spot, dead.message, hint)
        else:
            why = "this clone is shallow" if file.project.repo else "this is not a git repository"
            file.run.skip("dead-reference", f"{why}, so some deleted paths cannot be known")


def _dead_references(file: CheckedFile) -> Iterator[tuple[Spot, Dead]]:
    document, drift = file.document, file.run.drift
    if file.is_free_form and file.focus is None:
        found = drift.references.dead(document.text, document.name)
        by_line = {(document.spot(d.start, d.end).line, d.message): d for d in found}
        yield from ((document.spot(dead.start, dead.end), dead) for dead in by_line.values())
        return
    for entry in file.entries:
        if entry.section is not Section.NOTES:
            yield from _dead_in(file, entry)


def _dead_in(file: CheckedFile, entry: Entry) -> Iterator[tuple[Spot, Dead]]:
    """Each dead reference once, and none that `source-missing` reports."""
    drift, name = file.run.drift, file.document.name
    cited = drift.citations(file.document, entry) if entry.section is Section.FACTS else []
    told: set[str] = {citation.path for citation in cited}
    end = min((field.start for field in entry.fields.values()), default=len(entry.raw))
    stretches = [(0, entry.raw[:end], False)]
    source = entry.fields.get("source")
    if source and not source.value.lower().startswith(IMPORTED):
        rest = entry.raw[source.start : source.end]
        for citation in cited:
            rest = rest.replace(citation.written, " " * len(citation.written))
        stretches += [(source.start, rest, True)] if rest.strip() else []
    for offset, text, is_code in stretches:
        for dead in drift.references.dead(text, name, is_code):
            if (key := dead.path or dead.message) not in told:
                told.add(key)
                yield entry.spot(offset + dead.start, offset + dead.end), dead
