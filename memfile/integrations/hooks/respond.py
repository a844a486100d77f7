"""What memfile answers at each moment, once the quick path has found that it may have to."""

from contextlib import suppress

from memfile.context import citation_index
from memfile.display import safe
from memfile.errors import MemfileError
from memfile.hosts.record import BEFORE_TOOL, COMPACTION, START, STOP, SUBAGENT
from memfile.integrations.hooks import briefing, guard
from memfile.integrations.hooks.briefing import Message
from memfile.integrations.hooks.flags import MEMORY, REMINDER, UPDATE
from memfile.integrations.hooks.payload import Fields, Request
from memfile.integrations.hooks.state import AgentState, has_memory, session_project
from memfile.project import Project, settings

_INDEX_SECONDS = 10  # a host gives up on a hook after 30, and the memory would be lost


def respond(request: Request) -> Fields | None:
    project = session_project(request)
    has_own_files = bool(project.memory_files())
    if request.is_users and not has_own_files and project.read(settings.OWN_FILE) is None:
        return None
    state = AgentState(project, request)
    if request.moment == BEFORE_TOOL:
        return request.reply(guard.before_edit(state))
    if request.subagent and request.moment not in (SUBAGENT, COMPACTION):
        return None  # its prompts and its stop are the middle of its parent's turn
    if not has_own_files and not guard.has_files_to_watch(state):
        return None
    with state.locked():
        if request.moment == STOP:
            briefing.end_turn(state)
            return request.reply(guard.at_stop(state))
        if request.moment not in (SUBAGENT, COMPACTION):
            state.delete_copies()  # a person may have edited the files since
            guard.begin_turn(state)
            _refresh_index(project)
        return _memory_reply(state)


def _refresh_index(project: Project) -> None:
    """Now, so that the calls after each tool find it ready."""
    with suppress(MemfileError, OSError):  # they will try again, and the memory can still load
        citation_index.refresh(project, seconds=_INDEX_SECONDS)


def owed_memory(request: Request) -> Fields | None:
    state = AgentState(session_project(request), request)
    with state.locked():
        return _memory_reply(state)


def _memory_reply(state: AgentState) -> Fields | None:
    request = state.request
    if not has_memory(state.project):
        return None
    try:
        message = _memory_message(state)
    except MemfileError as error:
        problem = safe(f"`memfile context` could not load the project's memory: {error}")
        message = Message(problem, for_person=problem)
    reply = request.reply(message.for_agent)
    if reply and message.for_person and request.hooks.message_key:
        reply[request.hooks.message_key] = message.for_person
    return reply


def _memory_message(state: AgentState) -> Message:
    request = state.request
    hooks = request.hooks
    if request.moment == SUBAGENT:
        return briefing.for_subagent(state)
    if request.moment == COMPACTION or state.was_compacted():
        briefing.forget_touched(state)
        state.delete_copies()
        state.put(REMINDER)
        state.put(MEMORY)
    if request.moment == START:
        return _at_start(state)

    if hooks.events[request.moment].reply is None:  # what is owed waits for a later moment
        return Message()
    is_update_owed = state.take(UPDATE)
    if state.take(MEMORY):
        return briefing.whole(state)
    return briefing.update(state) if is_update_owed else Message()


def _at_start(state: AgentState) -> Message:
    request = state.request
    is_resumed = request.source in ("resume", "fork")
    if briefing.is_repeated_start(state):
        return Message()
    if request.source == "compact":
        state.put(REMINDER)
    if request.hooks.loads_at != START and state.put(UPDATE if is_resumed else MEMORY):
        return Message()
    was_compacted = state.take(MEMORY)
    return briefing.update(state) if is_resumed and not was_compacted else briefing.whole(state)
