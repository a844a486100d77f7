"""What memfile answers at each moment, once the quick path has found that it may have to."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from memfile.context import citation_index
from memfile.display import safe
from memfile.errors import MemfileError
from memfile.hosts.record import AFTER_TOOL, BEFORE_TOOL, COMPACTION, START, STOP, SUBAGENT
from memfile.integrations.hooks import flags, guard, touch
from memfile.integrations.hooks.briefing import Briefing
from memfile.integrations.hooks.flags import MEMORY, REMINDER, UPDATE
from memfile.integrations.hooks.payload import Fields, Request
from memfile.integrations.hooks.state import AgentState
from memfile.lint import engine
from memfile.lint.checked_file import CheckedFile
from memfile.project import Project, settings

_INDEX_SECONDS = 10  # a host gives up on a hook after 30, and the memory would be lost
_LAST_START = "start"
_NOTES = "notes"  # the run notes that have had their reminder
_TOO_LONG = "too-long"  # the files that the agent knows to be longer than a host loads


def respond(request: Request, reminder: Callable[[], str]) -> Fields | None:
    state = AgentState(request)
    moment = request.moment
    if moment == AFTER_TOOL:
        return _after_tool(state, reminder)
    if request.subagent and moment not in (BEFORE_TOOL, SUBAGENT, COMPACTION):
        return None  # its prompts and its stop are the middle of its parent's turn
    if moment == BEFORE_TOOL:
        return request.reply(_before_tool(state))
    briefing = Briefing(state)
    if not _has_work(briefing):
        return None
    with state.locked():
        if moment == STOP:
            state.take(_LAST_START)  # whatever start comes after this is a new one
            return request.reply(guard.at_stop(state))
        is_compacted = request.source == "compact" and state.load(guard.TURN)
        if moment not in (SUBAGENT, COMPACTION) and not is_compacted:
            _begin_turn(state)
        elif not flags.is_set(state.root, request, guard.BETWEEN_TURNS):
            guard.note_changes(state)
        return _memory_reply(Briefing(state))


def _is_wanted(state: AgentState) -> bool:
    """The user's own hook runs in every project, and keeps to those that use memfile."""
    project = state.project
    if not state.request.is_users or project.memory_files():
        return True
    return project.read(settings.OWN_FILE) is not None


def _has_work(briefing: Briefing) -> bool:
    state = briefing.state
    if state.load(guard.TURN):
        return True
    if _is_wanted(state):
        for name in guard.guarded_names(state.project):
            if name != settings.PYPROJECT and state.project.read(name) is not None:
                return True
    return state.request.moment in (START, SUBAGENT) and _can_load(briefing)


def _can_load(briefing: Briefing) -> bool:
    """With no memory file, there may still be the rules of one that an agent removed."""
    with suppress(MemfileError):
        return bool(briefing.memory.items)
    return False


def _has_memory(project: Project) -> bool:
    """Whether there is a memory file to load, and not only ordinary instruction files."""
    try:
        return any(map(project.is_memory, project.loaded_files()))
    except MemfileError:  # which the agent is to hear of
        return True


def _before_tool(state: AgentState) -> str:
    if not _is_wanted(state):
        return ""
    denial = guard.before_edit(state)
    if (
        not denial
        and state.project.memory_files()
        and flags.unseen_files(state.root, state.request)
    ):
        with state.locked():
            touch.before_edit(state)
    return denial


def _after_tool(state: AgentState, reminder: Callable[[], str]) -> Fields | None:
    request = state.request
    too_long = _too_long(state)
    has_memory = state.project.memory_files()
    is_owed = flags.is_set(state.root, request, MEMORY)
    is_changed = flags.is_memory_changed(state.root)
    if not (too_long or has_memory or is_owed or is_changed):
        return None
    with state.locked():
        if is_changed:
            guard.note_changes(state)
        if is_owed or flags.search_transcript(state.root, request)[0]:
            # It can fill a reply, so the rest waits for the next call.
            return _memory_reply(Briefing(state))
        told = state.load(_TOO_LONG) or []
        texts = [notice for name, notice in too_long.items() if name not in told]
        if texts:
            state.save(_TOO_LONG, [*told, *too_long])
        if has_memory:
            texts.append(touch.after_tool(state))
        return request.reply("\n\n".join(filter(None, [*texts, reminder()])))


def _too_long(state: AgentState) -> dict[str, str]:
    """A notice for each edited file that is now longer than a host loads."""
    project = state.project
    notices = {}
    for path in state.request.edits_of_long_files():
        name = project.name_of(Path(path))
        if document := project.document(name):
            file = CheckedFile.alone(project, document)
            for found in engine.check(file, [engine.RULES["over-host-limit"]]):
                notices[name] = safe(f"memfile: {name}:{found.line}: {found.message} {found.hint}")
    return notices


def _begin_turn(state: AgentState) -> None:
    project = state.project
    touch.forget_files(state)  # a person may have edited them since
    reminded, notes = state.load(_NOTES), project.notes()
    if (reminded is None or set(notes) - set(reminded)) and _has_memory(project):
        state.save(REMINDER)
    state.save(_NOTES, notes)
    guard.begin_turn(state)
    # Now, so that the calls after each tool find it ready. If this fails, they will try again.
    with suppress(MemfileError, OSError):
        citation_index.refresh(project, seconds=_INDEX_SECONDS)


def _memory_reply(briefing: Briefing) -> Fields | None:
    request = briefing.state.request
    try:
        text = _memory_text(briefing)
    except MemfileError as error:
        if not _has_memory(briefing.state.project):
            return None
        text = safe(f"`memfile context` could not load the project's memory: {error}")
        briefing.for_person = text
    reply = request.reply(text)
    if reply and briefing.for_person and request.hooks.message_key:
        reply[request.hooks.message_key] = briefing.for_person
    return reply


def _memory_text(briefing: Briefing) -> str:
    state = briefing.state
    request = state.request
    if request.moment == SUBAGENT:
        return briefing.for_subagent()
    if request.moment == COMPACTION or state.was_compacted() or request.source == "compact":
        briefing.forget_touched()
        touch.forget_files(state)
        if _has_memory(state.project):
            state.save(REMINDER)
        state.save(MEMORY)
    if request.moment == START:
        return _at_start(briefing)

    if request.hooks.events[request.moment].reply is None:  # what is owed waits for a later moment
        return ""
    is_update_owed = state.take(UPDATE)
    if state.take(MEMORY):
        return briefing.whole()
    return briefing.update() if is_update_owed else ""


def _at_start(briefing: Briefing) -> str:
    state = briefing.state
    request = state.request
    is_resumed = request.source in ("resume", "fork")
    was_compacted = request.hooks.loads_at == START and state.take(MEMORY)
    if state.load(_LAST_START) == [request.source, not request.is_users]:
        state.take(_LAST_START)  # the other install, the user's or the project's, has answered
        return ""
    state.save(_LAST_START, [request.source, request.is_users])
    if request.hooks.loads_at != START and state.save(UPDATE if is_resumed else MEMORY):
        return ""
    return briefing.update() if is_resumed and not was_compacted else briefing.whole()
