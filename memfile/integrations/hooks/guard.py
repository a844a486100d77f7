"""Holding an agent to the change policy: before each edit, and again when its turn ends."""

import json
import os
from contextlib import suppress
from functools import partial
from itertools import chain, filterfalse
from pathlib import Path

from memfile.context.versions import AgentEdits, commits_since, head_of
from memfile.display import safe
from memfile.errors import MemfileError
from memfile.hosts import own_memory, table
from memfile.hosts.hook_record import Hooks
from memfile.integrations.hooks import apply_edit, prefilter
from memfile.integrations.hooks.state import AgentState, Snapshot, project_at
from memfile.lint import direct_edit
from memfile.project import (
    Project,
    agent_files,
    entry_points,
    globs,
    host_memory,
    host_settings,
    settings,
    settings_files,
)
from memfile.system import disk
from memfile.system.cited_files import stamps_of

TURN = "snapshots"  # the guarded files as the turn began
BETWEEN_TURNS = "stopped"  # so a change is a person's
_UNDO = "undo"  # the versions that the agent was asked to restore
_SENT_BACK = "sent-back"  # the last stop was answered with more work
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

Snapshots = dict[str, Snapshot]


def before_edit(state: AgentState) -> str:
    """Why the tool call is denied; empty if it is not."""
    outcomes: dict[str, bytes | None] = {}
    unmatched, guarded = set(), {}
    for edit in state.request.edits:
        owner, name = guarded[edit.path] = _guarded_as(state.project, Path(edit.path))
        if not name:
            continue
        origin = edit.moved_from or edit.path
        old = outcomes.get(origin, disk.read_bytes(Path(origin)))  # a patch may come back to a file
        try:
            outcomes[edit.path] = apply_edit.outcome(edit, old)
        except apply_edit.NoMatchError:
            outcomes[edit.path] = apply_edit.with_new_text_appended(edit, old)
            unmatched.add(edit.path)

    objections = []
    for path, new in outcomes.items():
        owner, name = guarded[path]
        if _restores(state, owner, name, new):
            continue
        old = disk.read_bytes(Path(path))
        if path in unmatched and direct_edit.objections(owner, name, old, None):
            # The tool may guess a place, and the file has parts that are not the agent's.
            objections.append(f"{name}: {_NO_MATCH}")
        else:
            objections += direct_edit.objections(owner, name, old, new)
    return _listed(_DENIED, objections)


def begin_turn(state: AgentState) -> None:
    """Note what the files hold, a person's edits included."""
    project = state.project
    if state.is_writable:
        state.take(BETWEEN_TURNS)
        edits = AgentEdits.load(project)
        edits.begin_turn(project)
        _watch(state, edits)
        _take_snapshots(state)
        state.delete_idle()


def _take_snapshots(state: AgentState) -> None:
    project = state.project
    snapshots = {}
    for name in _watched_names(project):
        # A rule must be served again if the agent removes it, and settings must be read again.
        keep_lines = project.is_loaded(name) or name in settings.FILES
        snapshots[name] = Snapshot.take(project, name, keep_lines)
    state.save(TURN, list(snapshots.values()))


def note_changes(state: AgentState) -> AgentEdits:
    """Record what the agent has done to rules and settings, so that it takes no effect."""
    project = state.project
    edits = AgentEdits.load(project)
    if state.is_writable:
        if edits.began:
            edits.note_changes(project, partial(_as_begun, project, state.snapshots(TURN)))
        _watch(state, edits)
    return edits


def at_stop(state: AgentState) -> str:
    """Why the agent is sent back; empty if it is not."""
    request = state.request
    snapshots = state.snapshots(TURN)
    if not snapshots:  # changes cannot be attributed
        return ""
    began = note_changes(state).began
    may_speak = not (state.take(_SENT_BACK) or request.was_sent_back or request.was_cut_short)
    faults = _faults(state, snapshots, began) if may_speak else {}
    if may_speak or request.was_sent_back:  # otherwise this may be the same stop, heard twice
        state.save(_UNDO, [snapshots.get(name, Snapshot(name, None, [])) for name in faults])
    _take_snapshots(state)
    state.save(BETWEEN_TURNS)
    if not (faults and state.save(_SENT_BACK)):  # unrecorded, it would be said again and again
        return ""
    return _listed(_CHANGED, list(chain.from_iterable(faults.values())))


def _faults(state: AgentState, snapshots: Snapshots, began: int) -> dict[str, list[str]]:
    """By file, the objections to what has changed during this turn."""
    project = state.project
    repo = project.repo
    if repo and repo.operation:  # the files hold other people's commits
        return {}
    judge = project
    with suppress(MemfileError):
        earlier = settings.load(partial(_as_begun, project, snapshots))
        judge = project.at(project.tree, earlier)
    head = next(iter(snapshots.values())).head
    found = {}
    for name in dict.fromkeys([*snapshots, *_watched_names(judge)]):
        new = project.read(name)
        if name in snapshots and snapshots[name].matches(new):
            continue
        objections = direct_edit.objections(judge, name, _as_begun(project, snapshots, name), new)
        target = project.tree.follow(name)
        if objections and repo and target and _is_pulled(project, head, began, target):
            remaining = direct_edit.objections(judge, name, repo.file("HEAD", target), new)
            objections = [objection for objection in objections if objection in remaining]
        if objections and not _restores(state, judge, name, new):
            found[name] = objections
    return found


def _is_pulled(project: Project, head: str | None, began: int, name: str) -> bool:
    """Whether a pull, a merge or a switch of branches brought the version that HEAD has."""
    return head_of(project) not in (None, head) and not commits_since(project, head, began, [name])


def _as_begun(project: Project, snapshots: Snapshots, name: str) -> bytes | None:
    return snapshots[name].content(project, project.read(name)) if name in snapshots else None


def _restores(state: AgentState, project: Project, name: str, new: bytes | None) -> bool:
    """Whether `new` is acceptable as the version that the agent was asked to go back to."""
    wanted = state.snapshots(_UNDO).get(name)
    if wanted is None:
        return False
    return not direct_edit.objections(project, name, wanted.content(project, new), new)


def _watch(state: AgentState, edits: AgentEdits) -> None:
    """Tell the quick path which paths may be guarded, and which files would change that."""
    project = state.project
    names = [name for name in guarded_names(project) if not project.is_store(name)]
    paths = [project.store_folder, *map(project.name_of, _host_folders(project))]
    paths += filter(None, entry_points.links(project).values())
    for pattern in (*project.settings.files, *project.settings.protected):
        paths.append(pattern.partition("#")[0].strip())
    for host in table.HOSTS.values():
        for setting in (host.files_setting, host.fallback_setting, *host.list_settings):
            paths += host_settings.values_of(project.tree, setting)
    paths += filterfalse(prefilter.has_guarded_name, names)
    paths += [project.tree.follow(globs.cleaned(path)) or path for path in paths]
    pieces = list(map(str.casefold, globs.fragments(set(paths))))

    host_files = table.of_all_hosts(lambda host: host.file_lists)
    stamps = stamps_of(state.root, [*names, *edits.names, *table.INSTRUCTION_FILES, *host_files])
    data = json.dumps([stamps, pieces]).encode()
    disk.write(project.root / prefilter.GUARDED, data, locked=False)


def guarded_names(project: Project) -> list[str]:
    return list(dict.fromkeys([*settings_files.names_in(project), *agent_files.find(project)]))


def _watched_names(project: Project) -> list[str]:
    """The guarded files, with the hosts' own memory and the user's files for all projects."""
    names = [name for name in guarded_names(project) if direct_edit.is_guarded(project, name)]
    names += host_memory.files(project)
    for host in table.HOSTS.values():
        for name in host.user_files:
            names.append(project.name_of(Path(host.user_path(name))))
    return names


def _guarded_as(project: Project, path: Path) -> tuple[Project, str]:
    """The file's project, which may be another worktree, and its name there if it is guarded."""
    if table.is_markdown(path.name) and _is_hosts_own(project, path):
        return project, project.name_of(path)
    own = project_at(path)
    if own.repo and not project.is_store(project.name_of(path)):
        project = own
    name = project.name_of(path)
    if direct_edit.is_guarded(project, name):
        # Outside the project, a MEMORY.md is some other tool's.
        return project, name if project.is_store(name) or not project.is_outside(name) else ""
    for name in guarded_names(project):
        with suppress(OSError):
            if os.path.samefile(path, project.root / name):  # noqa: PTH121
                return project, name if direct_edit.is_guarded(project, name) else ""
    return project, ""


def _is_hosts_own(project: Project, path: Path) -> bool:
    if own_memory.host_of(str(path)):
        return True
    return any(path.resolve().is_relative_to(folder.resolve()) for folder in _host_folders(project))


def _host_folders(project: Project) -> list[Path]:
    """Where the hosts keep their own memory of the project. Their settings may have moved it."""
    folders = (host_memory.memory_folder(project, host) for host in table.HOSTS.values())
    return list(filter(None, folders))


def _listed(lead: str, objections: list[str]) -> str:
    if not objections:
        return ""
    lines = [f"- {safe(objection)}" for objection in objections[:_MOST_OBJECTIONS]]
    if more := objections[_MOST_OBJECTIONS:]:
        lines.append(f"- and {len(more)} more")
    return "\n".join([lead, *lines])[: Hooks.max_characters]
