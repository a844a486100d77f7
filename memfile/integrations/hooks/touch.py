"""Facts on touch: what the memory says about the files that a tool call read or changed."""

from memfile.context import citation_index, touch
from memfile.context.items import Selection, is_within
from memfile.display import plural
from memfile.integrations.hooks import briefing, copies
from memfile.integrations.hooks.briefing import Briefing, key_of
from memfile.integrations.hooks.copies import BEFORE, SEEN, TouchedFile
from memfile.integrations.hooks.payload import Request
from memfile.integrations.hooks.state import AgentState, session_project
from memfile.project import Project

# Together, and with the reminder, these stay below the smallest limit of any host.
_FACT_TOKENS = 800
_FACT_CHARACTERS = 3_200
_CHANGE_TOKENS = 1_200
_CHANGE_CHARACTERS = 4_800


def facts_on_touch(request: Request) -> str:
    project = session_project(request)
    if not project.memory_files():
        return ""
    state = AgentState(project, request)
    with state.locked():
        citation_index.refresh(project)
        files = copies.cited_in(str(project.root), request)
        files = [file for file in files if not file.is_as_seen()]
        given = briefing.load(state) or Briefing()
        changes = _changes(project, files, given)
        facts = _new_facts(project, [file.name for file in files if file.exists()], given)
        if not briefing.save(state, given):
            return ""  # unrecorded, they would come with every call
        for file in files:
            file.keep(SEEN, file.content())
            file.keep(BEFORE, None)
    return "\n\n".join(filter(None, [changes, facts]))


def _changes(project: Project, files: list[TouchedFile], given: Briefing) -> str:
    """What the call did to the evidence of facts."""
    affected = []
    for file in files:
        old = file.copy(BEFORE) or file.copy(SEEN)  # a shell command gives no notice
        new = file.content()
        is_too_large = new is None and file.exists()
        if old is not None and old != new and not is_too_large:
            affected += touch.after_edit(project, file.name, old, new)

    told: list[str] = []
    for item, text in affected:
        if not is_within("\n\n".join([*told, text]), _CHANGE_CHARACTERS, _CHANGE_TOKENS):
            continue
        told.append(text)
        given.on_touch[key_of(item)] = item.line
    if untold := len(affected) - len(told):
        told.append(f"The evidence for {plural(untold, 'more fact')} changed: run `memfile lint`.")
    return "\n\n".join(told)


def _new_facts(project: Project, names: list[str], given: Briefing) -> str:
    if not names:
        return ""
    is_first_touch = not set(names) <= set(given.paths)
    given.paths = list(dict.fromkeys([*given.paths, *names]))
    items = touch.facts_for(project, names).items
    # The cap counts what earlier calls brought, or each edit would bring the next batch.
    items = [item for item in items if given.at_start.get(key_of(item)) != item.line]
    _, fitting = Selection(items).fit(_FACT_CHARACTERS, _FACT_TOKENS)
    new = [item for item in fitting if not given.has(item)]
    if not new:
        return ""
    given.on_touch |= {key_of(item): item.line for item in new}
    text = Selection(new).fit()[0].text.rstrip()
    left_out = [item for item in items if item not in fitting and not given.has(item)]
    if left_out and is_first_touch:
        text += f"\n`memfile context --for PATH` has {plural(len(left_out), 'more fact')}."
    return text
