"""Holding an agent to the change policy: before each edit, and again when its turn ends."""

from pathlib import Path

from memfile.chain import personal
from memfile.display import safe
from memfile.hosts import own_memory
from memfile.hosts.record import Hooks
from memfile.hosts.table import HOSTS
from memfile.integrations.hooks import apply_edit, prefilter
from memfile.integrations.hooks.flags import REMINDER
from memfile.integrations.hooks.payload import Request
from memfile.integrations.hooks.state import AgentState, has_memory, project_at
from memfile.integrations.hooks.turn import Turn, guarded_names
from memfile.lint import direct_edit
from memfile.project import Project, protection, settings
from memfile.system import disk

_TURN = "turn"
_MOST_OBJECTIONS = 10

_DENIED = "memfile stopped this edit."
_CHANGED = (
    "These changes to memory appeared during your turn, and memfile does not accept them from an "
    "agent. Undo the ones that you made. Leave any that you did not make, and tell the user."
)
_NO_MATCH = (
    "the text to replace is not in the file as you wrote it, so the edit cannot be checked. "
    "Read the file again and copy the text exactly."
)


def before_edit(state: AgentState) -> str:
    """Why the tool call is denied; empty if it is not."""
    turn = state.load(Turn, _TURN) or Turn()
    outcomes, unmatched = _outcomes(state.request)
    objections = []
    for path, new in outcomes.items():
        owner, name = _guarded_as(state.project, Path(path))
        if not name or turn.restores(owner, name, new):
            continue
        old = disk.read_bytes(Path(path))
        if path in unmatched and direct_edit.objections(owner, name, old, None):
            # The tool may guess a place, and the file has parts that are not the agent's.
            objections.append(f"{name}: {_NO_MATCH}")
        else:
            objections += direct_edit.objections(owner, name, old, new)
    return _listed(_DENIED, objections)


def _outcomes(request: Request) -> tuple[dict[str, bytes | None], set[str]]:
    """Each file after the call, and the files for which that is only a stand-in."""
    outcomes: dict[str, bytes | None] = {}
    unmatched = set()
    for edit in request.edits:
        if not prefilter.may_be_guarded(edit.path, request.cwd):
            continue
        origin = edit.moved_from or edit.path
        # A patch may come back to a file.
        old = outcomes[origin] if origin in outcomes else disk.read_bytes(Path(origin))
        try:
            outcomes[edit.path] = apply_edit.outcome(edit, old)
        except apply_edit.NoMatchError:
            outcomes[edit.path] = apply_edit.with_new_text_appended(edit, old)
            unmatched.add(edit.path)
    return outcomes, unmatched


def _guarded_as(project: Project, path: Path) -> tuple[Project, str | None]:
    """The file's project, which may be another worktree, and its name there if it is guarded."""
    if protection.is_markdown(path.name) and _is_hosts_own(project, path):
        return project, project.name_of(path)
    own = project_at(path)
    if own.repo and not project.is_store(project.name_of(path)):
        project = own
    return project, _guarded_name(project, path)


def _is_hosts_own(project: Project, path: Path) -> bool:
    if own_memory.host_of(str(path)):
        return True
    return any(path.resolve().is_relative_to(folder.resolve()) for folder in _host_folders(project))


def _host_folders(project: Project) -> list[Path]:
    """Where the hosts keep their own memory of the project. Their settings may have moved it."""
    folders = (personal.memory_folder(project, host) for host in HOSTS.values())
    return [folder for folder in folders if folder]


def _guarded_name(project: Project, path: Path) -> str | None:
    """The name that the settings know the file by: its own, or that of a link to it."""
    name = project.name_of(path)
    if direct_edit.is_guarded(project, name):
        # Outside the project, a MEMORY.md is some other tool's.
        return name if project.is_store(name) or not project.is_outside(name) else None
    if not path.exists():
        return None
    for name in guarded_names(project):
        if (project.root / name).exists() and path.samefile(project.root / name):
            return name
    return None


def has_files_to_watch(state: AgentState) -> bool:
    """For a project with no memory file: whether it has instruction files, or had them."""
    if state.load(Turn, _TURN):
        return True
    project = state.project
    return any(name != settings.PYPROJECT and project.read(name) for name in guarded_names(project))


def begin_turn(state: AgentState) -> None:
    """Note what the files hold, a person's edits included."""
    project = state.project
    turn = state.load(Turn, _TURN)
    if turn and state.request.source == "compact":  # which happens in the middle of a turn
        return
    notes = project.notes()
    if (not turn or set(notes) - set(turn.notes)) and has_memory(project):
        state.put(REMINDER)
    turn = turn or Turn()
    turn.notes = notes
    turn.begin(project)
    state.save(turn, _TURN)
    indirect = [*turn.indirect_names(project), *map(str, _host_folders(project))]
    state.write(project.root / prefilter.LINKS, "\n".join(indirect))
    state.delete_idle()


def at_stop(state: AgentState) -> str:
    """Why the agent is sent back; empty if it is not."""
    request = state.request
    turn = state.load(Turn, _TURN)
    if not turn:  # with no snapshot, changes cannot be attributed
        return ""
    may_speak = not (request.was_sent_back or turn.sent_back or request.was_cut_short)
    faults = turn.faults(state.project) if may_speak else {}
    if may_speak or request.was_sent_back:  # otherwise this may be the same stop, heard twice
        turn.undo = {name: turn.snapshot.get(name, "") for name in faults}
    turn.sent_back = bool(faults)
    turn.begin(state.project)
    if not state.save(turn, _TURN):  # unrecorded, it would be said again and again
        return ""
    return _listed(_CHANGED, [line for lines in faults.values() for line in lines])


def _listed(lead: str, objections: list[str]) -> str:
    if not objections:
        return ""
    lines = [f"- {safe(objection)}" for objection in objections[:_MOST_OBJECTIONS]]
    if more := objections[_MOST_OBJECTIONS:]:
        lines.append(f"- and {len(more)} more")
    return "\n".join([lead, *lines])[: Hooks.max_characters]
