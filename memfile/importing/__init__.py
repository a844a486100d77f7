"""Turn an ordinary CLAUDE.md, a memory bank or an auto-memory folder into entries.

`origins` finds and dates the files, and `tree` and `items` cut them up. `placing` makes an entry
of each item, lint judges those in `trial`, `fitting` finds them room, and `moving` says what
leaves the original.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from memfile.document import Document, Kind, Revision, parse
from memfile.document.revision import Removal
from memfile.edit import locked_write, trash
from memfile.edit.create import DEFAULT_BUDGET, cover_instructions, new_memory
from memfile.edit.gate import Session
from memfile.edit.targets import Scope
from memfile.errors import MemfileError, RefusedError
from memfile.importing import fitting, moving, provenance
from memfile.importing.moving import Move
from memfile.importing.options import Options
from memfile.importing.origins import Origin, find_origins
from memfile.importing.placement import Placement, write
from memfile.importing.placing import propose
from memfile.importing.trial import Trial
from memfile.lint.checked_file import LintRun
from memfile.project import DEFAULT_NAME, Project, store_paths

__all__ = ["Imported", "Options", "Placement", "import_into", "target_of"]


class Imported(NamedTuple):
    placements: list[Placement]  # one for every item, in their order
    savings: dict[str, int]  # the tokens that each original lost to `--move`
    settings_file: str | None = None  # where `instructions = true` was written


class _Write(NamedTuple):
    name: str
    edit: Callable[[Revision], None]
    blank: str | None = None


def target_of(project: Project, file: Path | None) -> str:
    """The memory file to write: `file`, else the nearest, else a new one at the root."""
    loaded = filter(project.is_loaded, project.listed_files())
    return project.choose(file) if file or any(map(project.is_memory, loaded)) else DEFAULT_NAME


def import_into(session: Session, target: str, paths: Sequence[Path], options: Options) -> Imported:
    project = session.project
    with locked_write.locked(project, options.dry_run):
        origins = find_origins(project, paths, target)
        memory = _memory_file(project, target, options)
        originals = {o: _original(project, o) for o in origins} if options.move else {}
        run = LintRun(project)
        names = Scope(project, None).files()
        stored = [(name, fact) for name in names for fact in project.load(name).facts]

        placements = propose(run, origins, memory, options)
        placements = Trial(run, memory, stored, options.force).settle(placements)
        placements = provenance.with_review_dates(run, _arranged(memory, placements, originals))
        moves = {origin: Move(origin, doc, placements) for origin, doc in originals.items()}

        # The originals come last, so that a crash can repeat a line but never lose one.
        writes = [*_additions(project, memory, placements)]
        writes += [
            _Write(o.project_name, partial(_take_out, originals[o], m)) for o, m in moves.items()
        ]
        _apply(session._replace(dry_run=True), writes)  # fails now, if any would fail
        settings_file = None
        if not options.dry_run:
            is_created = project.read(target) is None and any(p.section for p in placements)
            settings_file = cover_instructions(project) if is_created else None
            _apply(session, writes)
    savings = {origin.name: move.saving() for origin, move in moves.items() if move.entries()}
    return Imported(placements, savings, settings_file)


def _memory_file(project: Project, target: str, options: Options) -> Document:
    memory = project.document(target)
    if not memory:
        return parse(new_memory(project, target, options.budget or DEFAULT_BUDGET), target)
    if memory.kind is not Kind.MEMORY or project.is_store(target):
        raise MemfileError(
            f"{target} has no RULES and FACTS to import into; rename it, or use --file."
        )
    if options.budget not in (None, memory.budget):
        raise MemfileError(f"--budget is for a new file; {target} has its budget in its header.")
    return locked_write.unconflicted(memory)


def _original(project: Project, origin: Origin) -> Document:
    if project.is_outside(origin.project_name):
        raise MemfileError(f"--move edits only files in the project, and {origin.name} is not.")
    return locked_write.unconflicted(project.load(origin.project_name))


def _arranged(
    memory: Document, placements: list[Placement], originals: dict[Origin, Document]
) -> list[Placement]:
    """Give each entry its room. One that has to stay in its original makes room for another."""
    while True:
        fitted = fitting.fit(memory, placements)
        moves = [Move(origin, document, fitted) for origin, document in originals.items()]
        staying = {p: reason for move in moves for p, reason in move.staying.items()}
        if moves and not staying:
            staying = moving.too_costly(moves, fitted)
        if not staying:
            return fitted
        placements = [
            first.left_out(staying[last]) if last in staying else first
            for first, last in zip(placements, fitted, strict=True)
        ]


def _additions(project: Project, memory: Document, placements: list[Placement]) -> list[_Write]:
    by_topic: dict[str, list[Placement]] = {}
    for placement in placements:
        if placement.section:
            by_topic.setdefault(placement.topic, []).append(placement)
    writes = [_Write(memory.name, partial(write, placements=by_topic.pop("", [])), memory.text)]
    for topic, facts in by_topic.items():
        name = store_paths.file_of(project, None, topic)
        writes.append(_Write(name, partial(write, placements=facts), store_paths.blank(name, None)))
    return writes


def _take_out(original: Document, move: Move, revision: Revision) -> None:
    if revision.document.data != original.data:
        raise MemfileError(f"{original.name} changed just now, so nothing was taken out of it.")
    if not (entries := move.entries()):
        return
    whole = Removal(None, original.name, [line.rstrip("\r\n") for line in original.lines], "moved")
    each = [trash.removal_of(original, entry, "moved") for entry in entries]
    revision.become(move.remainder(), [*each, whole])


def _apply(session: Session, writes: list[_Write]) -> None:
    def allowed(edit: Callable[[Revision], None], revision: Revision) -> None:
        edit(revision)
        if objection := session.objection_to(revision):
            raise RefusedError(f"{objection.message} Ask the user.")

    for name, edit, blank in writes:
        checked = partial(allowed, edit)
        locked_write.rewrite(session.project, name, checked, dry_run=session.dry_run, blank=blank)
