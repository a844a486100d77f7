"""Turn an ordinary CLAUDE.md, a memory bank or an auto-memory folder into entries.

`origins` finds and dates the files, and `tree` and `items` cut them up. `placement` makes an entry
of each item, `trial` checks those and finds them room, and `moving` says what leaves the original.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from memfile import tokens
from memfile.document import Document, Kind, Revision, parse
from memfile.edit import locked_write
from memfile.edit.create import DEFAULT_BUDGET, new_memory
from memfile.edit.gate import Session
from memfile.edit.targets import Scope
from memfile.edit.transaction import all_or_nothing
from memfile.errors import MemfileError, RefusedError
from memfile.importing import moving, placement, trial
from memfile.importing.items import Item
from memfile.importing.origins import Origin, find_origins
from memfile.importing.placement import Options
from memfile.lint.checked_file import LintRun
from memfile.project import DEFAULT_NAME, Project, nesting, store_paths

__all__ = ["Imported", "Item", "Options", "import_into", "target_of"]


class Imported(NamedTuple):
    items: list[Item]  # all of them, in their order
    moved: dict[str, int]  # the tokens that `--move` took out of each original


def target_of(project: Project, file: Path | None) -> str:
    """The memory file to write: `file`, else the nearest, else a new one at the root."""
    if file or nesting.memory_files(project):
        return nesting.choose(project, file)
    return DEFAULT_NAME


def import_into(session: Session, target: str, paths: Sequence[Path], options: Options) -> Imported:
    project = session.project
    with all_or_nothing(project, "`import`", options.dry_run):
        origins = find_origins(project, paths, target)
        memory = _memory_file(project, target, options)
        if not (options.force or options.dry_run):
            _refuse_private(project, origins, target)
        run = LintRun(project)
        items = placement.place(run, origins, memory, options)
        movers = origins if options.move else []
        for origin in movers:
            moving.prepare(project, origin, memory, items)

        stored = []
        for name in Scope(project, None).files():
            stored += [(name, fact) for fact in project.load(name).facts]
        trial.Trial(run, memory, stored, options.force).leave_out_faulty(items)
        trial.fit(memory, items, may_store=not options.move)  # no host loads the store
        leaving = {origin: moving.lines_leaving(origin, items) for origin in movers}
        placement.spread_review_dates(run, items)

        _add(session, memory, items)
        moved = {}
        for origin, lines in leaving.items():
            if lines:
                _write(
                    session, origin.project_name, partial(moving.take_out, project, origin, lines)
                )
                texts = [entry.raw for entry in origin.document.entries if entry.line in lines]
                moved[origin.name] = tokens.count("\n".join(texts)).tokens
    return Imported(items, moved)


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


def _refuse_private(project: Project, origins: list[Origin], target: str) -> None:
    repo = project.repo
    if not repo or project.is_outside(target) or repo.is_ignored(target):
        return
    for origin in origins:
        if not project.is_outside(origin.project_name) and repo.is_ignored(origin.project_name):
            raise RefusedError(
                f"git ignores {origin.name}, and its text would be shared in {target}. "
                "If you mean that, add --force."
            )


def _add(session: Session, memory: Document, items: list[Item]) -> None:
    by_topic = defaultdict(list)
    for item in items:
        by_topic[item.topic].append(item)

    def add_to_memory(revision: Revision) -> None:
        trial.write(revision, by_topic[""])
        if not revision:  # a new file is written even if it stays empty, for `install` to load
            revision.become(revision.document, [])

    _write(session, memory.name, add_to_memory, memory.text)
    for topic in filter(None, by_topic):
        name = store_paths.file_of(session.project, None, topic)
        _write(
            session,
            name,
            partial(trial.write, items=by_topic[topic]),
            store_paths.blank(name, None),
        )


def _write(
    session: Session, name: str, edit: Callable[[Revision], None], blank: str | None = None
) -> None:
    def checked(revision: Revision) -> None:
        edit(revision)
        if objection := session.objection_to(revision):
            raise RefusedError(f"{objection.message} Ask the user.")

    locked_write.rewrite(session.project, name, checked, dry_run=session.dry_run, blank=blank)
