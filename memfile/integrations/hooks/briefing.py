"""Handing the memory to an agent, and keeping track of what it has been given."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from memfile import tokens
from memfile.context import selection as context
from memfile.context import touch
from memfile.context.items import Item, Priority, Selection
from memfile.display import plural, safe, shorten
from memfile.install.raw_import import raw_importers
from memfile.integrations.hooks.state import AgentState
from memfile.project import Project, store_paths

_BRIEFING = "briefing"
_START = "start"
_MOST_NAMED = 25
_QUOTED_WIDTH = 60
_UNSAFE_WIDTH = 20  # enough to find the line, and too little to pass its order on

_REPLACES = "This replaces any copy of the project's memory earlier in the conversation."
_NO_LONGER = "The project's memory has changed. These no longer hold:"
_NEW = "New or changed in the project's memory:"


class Message(NamedTuple):
    for_agent: str = ""
    for_person: str = ""


@dataclass
class Briefing:
    """What an agent has in its context. Lines are kept by `key_of`."""

    at_start: dict[str, str] = field(default_factory=dict)
    on_touch: dict[str, str] = field(default_factory=dict)
    paths: list[str] = field(default_factory=list)  # the files that `on_touch` came with
    raw_notice: str = ""

    def has(self, item: Item) -> bool:
        return item.line in (self.at_start.get(key_of(item)), self.on_touch.get(key_of(item)))


@dataclass
class _LastStart:
    source: str
    is_users: bool


def key_of(item: Item) -> str:
    return item.entry.id if item.entry else item.line


def load(state: AgentState) -> Briefing | None:
    return state.load(Briefing, _BRIEFING)


def save(state: AgentState, briefing: Briefing) -> bool:
    return state.save(briefing, _BRIEFING)


def is_repeated_start(state: AgentState) -> bool:
    """Whether the other install, the user's or the project's, has just answered this start."""
    request = state.request
    if state.load(_LastStart, _START) == _LastStart(request.source, not request.is_users):
        state.take(_START)
        return True
    state.save(_LastStart(request.source, request.is_users), _START)
    return False


def end_turn(state: AgentState) -> None:
    """Whatever start comes after this is a new one."""
    state.take(_START)


def forget_touched(state: AgentState) -> None:
    if briefing := load(state):
        save(state, Briefing(briefing.at_start, raw_notice=briefing.raw_notice))


def whole(state: AgentState) -> Message:
    """The memory, for an agent that has none of it."""
    return _whole(state, _Memory.read(state), Briefing(), lead=[])


def update(state: AgentState) -> Message:
    """For a resumed agent: nothing, unless the memory differs from what it was given."""
    memory = _Memory.read(state)
    briefing = load(state)
    hooks = state.request.hooks
    if not briefing:
        return _whole(state, memory, Briefing(), [] if hooks.resume_drops_start else [_REPLACES])
    if hooks.resume_drops_start:
        briefing.at_start = {}
    gone = _take_out_gone(state, memory, briefing)
    if len(gone) > _MOST_NAMED:
        return _whole(state, memory, Briefing(), [_REPLACES])
    lead = [_NO_LONGER, *(f"- {shorten(line[2:], 120)}" for line in gone)] if gone else []
    if hooks.resume_drops_start:
        return _whole(state, memory, briefing, lead)

    if memory.raw_notice != briefing.raw_notice:
        lead.append(memory.raw_notice)
    briefing.raw_notice = memory.raw_notice
    briefing.at_start |= {key_of(item): item.line for item in memory.loaded_raw}
    _, fitting = memory.selection.fit(hooks.max_characters, hooks.max_tokens)
    new = [item for item in fitting if not briefing.has(item)]
    if not new:
        save(state, briefing)
        return Message("\n".join(lead))
    return _deliver(state, Selection(new, []), briefing, [*lead, _NEW])


def for_subagent(state: AgentState) -> Message:
    """The rules. Its facts come as it touches their files."""
    request = state.request
    briefing = (load(state) if request.subagent else None) or Briefing()
    items = _select(state).items
    rules = [item for item in items if item.priority >= Priority.RULE]
    rules = [item for item in rules if not briefing.has(item)]
    if not rules:
        return Message()
    if request.subagent:
        return _deliver(state, Selection(rules, []), briefing, lead=[])
    text, _ = _fitted(state, Selection(rules, []), lead=[])
    if request.subagent_prompt is None:
        return Message(text)
    if text in request.subagent_prompt:  # the other install has put them in
        return Message()
    return Message(f"{request.subagent_prompt}\n\n{text}")


class _Memory(NamedTuple):
    selection: Selection  # without what the host loads by itself
    loaded_raw: list[Item]
    raw_notice: str

    @classmethod
    def read(cls, state: AgentState) -> "_Memory":
        project = state.project
        request = state.request
        selection = _select(state)
        files = {item.file for item in selection.items if item.file}
        files |= {each.file for each in selection.withheld}
        folder = project.name_of(Path(next(iter(request.roots), request.cwd)))  # where it started
        raw = {name for name in files if raw_importers(project, request.host, name, folder)}
        rest = selection.without_files(raw)
        loaded = [item for item in selection.items if item.file in raw]
        return cls(rest, loaded, "\n".join(_raw_notice(selection, name) for name in sorted(raw)))


def _select(state: AgentState) -> Selection:
    project = state.project
    return context.select_from(project, Path(state.request.cwd))


def _raw_notice(selection: Selection, name: str) -> str:
    """What `context` would have withheld or marked, in a file that the agent has whole."""
    lines = []
    withheld = [each for each in selection.withheld if each.file == name]
    for _, entry, reason in sorted(withheld, key=lambda each: each.reason != "unsafe"):
        if reason != "proposed":
            start = shorten(entry.text, _UNSAFE_WIDTH if reason == "unsafe" else _QUOTED_WIDTH)
            lines.append(f'- Disregard line {entry.line} ({reason}): "{start}"')
    for item in selection.items:
        if item.file == name and item.priority is Priority.DOUBTED_FACT and item.entry:
            start = shorten(item.entry.text, _QUOTED_WIDTH)
            lines.append(f'- Check line {item.entry.line} first (its source changed): "{start}"')
    if more := lines[_MOST_NAMED:]:
        lines[_MOST_NAMED:] = [f"- and {len(more)} more; `memfile context` has what holds"]
    if any(each.reason == "proposed" for each in withheld):
        lines.append("- Disregard everything under PROPOSED: nobody has approved it")
    lead = f"You have {safe(name)} through your instructions, so it is not repeated here."
    return "\n".join([lead, *lines])


def _take_out_gone(state: AgentState, memory: _Memory, briefing: Briefing) -> list[str]:
    """Take what no longer holds out of `briefing`, and return those lines."""
    holding = {key_of(item) for item in (*memory.selection.items, *memory.loaded_raw)}
    touched = touch.facts_for(state.project, briefing.paths) if briefing.paths else None
    holding.update(map(key_of, touched.items if touched else []))
    gone = []
    for given in (briefing.at_start, briefing.on_touch):
        for key in [key for key in given if key not in holding]:
            line = given.pop(key)
            is_advice = key == line
            is_moved = given is briefing.at_start and _is_archived(state.project, key, line)
            if not (is_advice or is_moved):
                gone.append(line)
    return list(dict.fromkeys(gone))


def _is_archived(project: Project, key: str, line: str) -> bool:
    longest_word = max(line.split()[:5], key=len).encode()
    for name in store_paths.files(project):
        # Parsing all of a large store would take seconds.
        may_hold = longest_word in (project.read(name) or b"")
        if may_hold and any(fact.id == key for fact in project.load(name).facts):
            return True
    return False


def _whole(state: AgentState, memory: _Memory, briefing: Briefing, lead: list[str]) -> Message:
    briefing.raw_notice = memory.raw_notice
    briefing.at_start = {key_of(item): item.line for item in memory.loaded_raw}
    return _deliver(state, memory.selection, briefing, [*lead, memory.raw_notice])


def _deliver(
    state: AgentState, selection: Selection, briefing: Briefing, lead: list[str]
) -> Message:
    can_tell_person = bool(state.request.hooks.message_key)
    if not can_tell_person:
        lead = [*lead, selection.for_person]
    text, kept = _fitted(state, selection, lead)
    warning = _lost_rules_warning(selection, kept)
    if warning and not can_tell_person:
        text, kept = _fitted(
            state, selection, [*lead, "Tell the user that some rules are missing."]
        )
    briefing.at_start |= {key_of(item): item.line for item in kept}
    save(state, briefing)
    return Message(text, "\n".join(filter(None, [warning, selection.for_person])))


def _fitted(state: AgentState, selection: Selection, lead: list[str]) -> tuple[str, list[Item]]:
    hooks = state.request.hooks
    before = "".join(f"{line}\n" for line in lead if line)
    max_tokens = hooks.max_tokens
    if max_tokens and before:
        max_tokens -= tokens.count(before).tokens
    rendered, kept = selection.fit(hooks.max_characters - len(before), max_tokens)
    return before + rendered.text, kept


def _lost_rules_warning(selection: Selection, kept: list[Item]) -> str:
    lost = [item for item in selection.items if item.priority is Priority.RULE and item not in kept]
    if not lost:
        return ""
    return (
        f"memfile: the agent did not get {plural(len(lost), 'rule')}, from "
        f'"{shorten(lost[0].line[2:])}" on, for lack of room. Shorten RULES.'
    )
