"""Facts on touch: what the memory says about the files that a tool call read or changed."""

from memfile.context import citation_index, lookup
from memfile.context.items import Selection, is_within
from memfile.display import plural
from memfile.integrations.hooks import flags
from memfile.integrations.hooks.briefing import Briefing
from memfile.integrations.hooks.state import AgentState, Snapshot
from memfile.system.cited_files import stamp_of

_SNAPSHOTS = "cited"  # the cited files as the agent last saw them, or was about to edit them
_MOST_BYTES = 2**21

# Together, and with the reminder, these stay below the smallest limit of any host.
_FACT_TOKENS = 800
_FACT_CHARACTERS = 3_200
_CHANGE_TOKENS = 1_200
_CHANGE_CHARACTERS = 4_800


def before_edit(state: AgentState) -> None:
    _take_snapshots(state, _unseen(state))


def after_tool(state: AgentState) -> str:
    names = _unseen(state)
    if not (names and state.is_writable):  # unrecorded, the facts would come with every call
        return ""
    briefing = Briefing(state)
    texts = [_changes(briefing, names), _new_facts(briefing, names)]
    briefing.save()
    _take_snapshots(state, names)
    stamps = {name: stamp_of(state.root, name) for name in names}
    state.save(flags.SEEN, (state.load(flags.SEEN) or {}) | stamps)
    return "\n\n".join(filter(None, texts))


def forget_files(state: AgentState) -> None:
    """Forget how the agent last saw the cited files."""
    state.take(flags.SEEN)
    state.take(_SNAPSHOTS)


def _unseen(state: AgentState) -> list[str]:
    citation_index.refresh(state.project)
    return flags.unseen_files(state.root, state.request)


def _take_snapshots(state: AgentState, names: list[str]) -> None:
    if not names:
        return
    project = state.project
    snapshots = state.load(_SNAPSHOTS) or {}
    for name in lookup.cited_among(project, names):
        snapshots.pop(name, None)
        if len(project.read(name) or b"") <= _MOST_BYTES:
            snapshots[name] = Snapshot.take(project, name, keep_lines=True)
    state.save(_SNAPSHOTS, snapshots)


def _changes(briefing: Briefing, names: list[str]) -> str:
    """What the call did to the evidence of facts."""
    project = briefing.state.project
    affected = []
    for name, fields in (briefing.state.load(_SNAPSHOTS) or {}).items():
        if name in names:
            new = project.read(name)
            old = Snapshot(*fields).content(project, new, exact=True)
            if old not in (None, new):
                affected += lookup.after_edit(project, name, old or b"", new)

    told: list[str] = []
    for item, text in affected:
        if is_within("\n\n".join([*told, text]), _CHANGE_CHARACTERS, _CHANGE_TOKENS):
            told.append(text)
            briefing.on_touch |= briefing.records([item])
    if untold := len(affected) - len(told):
        told.append(f"The evidence for {plural(untold, 'more fact')} changed: run `memfile lint`.")
    return "\n\n".join(told)


def _new_facts(briefing: Briefing, names: list[str]) -> str:
    project = briefing.state.project
    names = [name for name in names if (project.root / name).is_file()]
    if not names:
        return ""
    is_first_touch = not set(names) <= set(briefing.paths)
    briefing.paths = list(dict.fromkeys([*briefing.paths, *names]))
    # The cap counts what earlier calls brought, or each edit would bring the next batch.
    items = briefing.not_in(lookup.facts_for(project, names).items, briefing.at_start)
    _, fitting = Selection(items).fit(_FACT_CHARACTERS, _FACT_TOKENS)
    new = briefing.not_in(fitting, briefing.on_touch)
    briefing.on_touch |= briefing.records(new)
    text = Selection(new).fit()[0].text.rstrip()
    left_out = briefing.not_in(items, briefing.on_touch)
    if new and left_out and is_first_touch:
        text += f"\n`memfile context --for PATH` has {plural(len(left_out), 'more fact')}."
    return text
