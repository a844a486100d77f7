"""What memfile answers to each event, and how each host wants to hear it."""

from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from memfile.display import safe
from memfile.errors import MemfileError
from memfile.hosts.record import BEFORE_TOOL, START, STOP, Hooks
from memfile.hosts.table import HOOKS
from memfile.integrations.hooks import session as sessions
from memfile.integrations.hooks.apply_edit import NoMatchError, outcome
from memfile.integrations.hooks.payload import Request
from memfile.integrations.hooks.session import Session
from memfile.lint import direct_edit
from memfile.project import Project
from memfile.project.settings import Settings
from memfile.report.terminal import tell
from memfile.system import disk

_MOST_OBJECTIONS = 10

_DENIED = "memfile stopped this edit."
_CHANGED = (
    "These changes to memory appeared during your turn, and memfile does not accept them from an "
    "agent. Undo the ones that you made. Leave any that you did not make, and tell the user."
)
_WRAP_UP = (
    "Before you finish: if run notes are open, bring them up to date (`memfile notes --help`). "
    "If you learned something that will still be true next month and that the code does not "
    "already say, store at most three such facts with `memfile add TEXT --source SOURCE`. "
    "Most tasks need none; then just finish."
)


def respond(host: str, request: Request) -> dict[str, Any] | None:
    project = _session_project(request)
    if request.is_from_cursor and host != "cursor":  # Cursor runs Claude's hooks as well
        if b"hook cursor" in (project.tree.read(".cursor/hooks.json") or b""):
            return None
        host = "cursor"
    key = f"{host} {request.session}"
    if request.event == BEFORE_TOOL:
        text = _before_edit(project, key, request)
    elif request.event == STOP:
        text = _at_stop(project, key, request)
    else:
        has_memory = _begin_turn(project, key, request)
        text = _context(project, host, request) if has_memory and request.event == START else ""
    reply = HOOKS[host].events[request.event].reply
    return reply(text) if text and reply else None


def _session_project(request: Request) -> Project:
    """The agent may have gone into another repository, inside or beside the one with memory."""
    here = _project_at(Path(request.cwd))
    others = (_project_at(Path(root)) for root in request.roots if Path(root) != here.root)
    return next((project for project in chain([here], others) if project.memory_files()), here)


def _project_at(path: Path) -> Project:
    project = Project.find(path)
    try:
        return project.at(project.tree, project.settings)
    except MemfileError as error:  # broken settings must not switch the guard off
        tell(f"memfile hook: {error} The default settings apply.")
        return project.at(project.tree, Settings())


def _begin_turn(project: Project, key: str, request: Request) -> bool:
    """Note what the files hold, a person's edits included. False if there is no memory."""
    if not project.memory_files():
        return False
    session = sessions.load(project, key)
    if not (session and request.after_compaction):  # which happens in the middle of a turn
        session = session or Session(work=sessions.work_digest(project))
        session.look(project)
        try:
            sessions.save(project, key, session)
        except (MemfileError, OSError) as error:  # the memory can still be loaded
            tell(f"memfile hook: shell writes will not be checked: {error}")
    return True


def _context(project: Project, host: str, request: Request) -> str:
    from memfile.recall.context import render

    try:
        name = project.choose(start=Path(request.cwd))
        return render(project, name, HOOKS[host].max_characters, HOOKS[host].max_tokens).text
    except MemfileError as error:
        return safe(f"`memfile context` could not load the project's memory: {error}")


def _before_edit(project: Project, key: str, request: Request) -> str:
    session = sessions.load(project, key) or Session()
    before: dict[str, bytes | None] = {}
    after: dict[str, bytes | None] = {}
    for edit in request.edits:  # a patch may come back to a file
        origin = edit.moved_from or edit.path
        with suppress(NoMatchError):
            old = after[origin] if origin in after else disk.read_bytes(Path(origin))
            after[edit.path] = outcome(edit, old)
            before[edit.path] = disk.read_bytes(Path(edit.path))

    objections = []
    for path, new in after.items():
        owner = _owner(project, Path(path))
        name = _guarded_name(owner, Path(path))
        if name and not session.restores(owner, name, new):
            objections += direct_edit.objections(owner, name, before[path], new)
    return _listed(_DENIED, objections)


def _owner(project: Project, path: Path) -> Project:
    """The file's own repository, which may be another worktree, or else the session's project."""
    own = _project_at(path)
    return own if own.repo and not project.is_store(project.name_of(path)) else project


def _guarded_name(project: Project, path: Path) -> str | None:
    """The name that the settings know the file by: its own, or that of a link to it."""
    if direct_edit.is_guarded(project, name := project.name_of(path)):
        # Outside the project, a MEMORY.md is some other tool's.
        return name if project.is_store(name) or not Path(name).is_absolute() else None
    for name in sessions.guarded_names(project) if path.exists() else ():
        if (project.root / name).exists() and path.samefile(project.root / name):
            return name
    return None


def _at_stop(project: Project, key: str, request: Request) -> str:
    session = sessions.load(project, key)
    if not session:  # with no snapshot, nothing can be laid at the agent's door
        return ""
    may_speak = not (request.was_sent_back or session.sent_back or request.was_cut_short)
    faults = session.faults(project) if may_speak else {}
    message = [_listed(_CHANGED, [line for lines in faults.values() for line in lines])]

    tasks = [task for task in project.notes() or [""] if task not in session.asked]
    if tasks and may_speak and sessions.work_digest(project) != session.work:
        message.append(_WRAP_UP)
        session.asked += ["", *tasks]
    elif session.sent_back and session.asked:  # notes that were begun in reply need no reminder
        session.asked += tasks

    if may_speak or request.was_sent_back:  # otherwise this may be the same stop, heard twice
        session.undo = {name: session.snapshot.get(name, "") for name in faults}
    session.sent_back = any(message)
    session.look(project)
    sessions.save(project, key, session)  # before speaking: unrecorded, it could be said again
    return "\n\n".join(filter(None, message))


def _listed(lead: str, objections: list[str]) -> str:
    lines = [f"- {safe(objection)}" for objection in objections[:_MOST_OBJECTIONS]]
    if more := objections[_MOST_OBJECTIONS:]:
        lines.append(f"- and {len(more)} more")
    return "\n".join([lead, *lines])[: Hooks.max_characters] if lines else ""
