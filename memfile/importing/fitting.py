"""Which entries have room in the memory file: within its budget, and within what a hook delivers.

Rules come first. A fact that finds no room goes to the store, and a rule stays where it was.
"""

from dataclasses import replace

from memfile import tokens
from memfile.document import Document, Section
from memfile.hosts import table
from memfile.importing import prose
from memfile.importing.items import Reason
from memfile.importing.placement import Placement
from memfile.lint.rules.size import served_line
from memfile.project import file_names, store_paths

_OVER_BUDGET = Reason("over-budget", "There is no room; raise the budget and import again.")
_OVER_HOOK = Reason("over-host-limit", "A hook could not deliver it with the rules before it.")
_STORED = Reason("stored", "The memory file has no room for it; `memfile search` finds it.")
_ORDER = (Section.RULES, Section.FACTS, Section.PROPOSED)
_GENERAL_TOPIC = "general"

# The least that any hook delivers, less room for `context`'s own lines and the store's topics.
_HOOK_CHARACTERS = min(hooks.max_characters for hooks in table.HOOKS.values()) - 1400
_HOOK_TOKENS = min(hooks.max_tokens or 10**9 for hooks in table.HOOKS.values()) - 350
_SLACK = 0.01  # the tokens of a text are not quite the sum of its lines'


def fit(memory: Document, placements: list[Placement]) -> list[Placement]:
    served = memory.entries_in(Section.RULES, Section.FACTS)
    groups = {(entry.section, entry.group) for entry in served}
    given = "".join(f"{served_line(e.section, e.text, e.values)}\n" for e in served)
    given += "".join(f"### {' '.join(group)}\n" for _, group in groups if group)
    budget = (memory.budget or 10**9) * (1 - _SLACK) - tokens.count(memory.text).tokens
    characters, hook_tokens = _HOOK_CHARACTERS - len(given), _HOOK_TOKENS - _cost(given)

    fitted = {}
    for placement in (p for section in _ORDER for p in placements if p.section is section):
        place = placement.section, (placement.group,)
        heading = f"### {placement.group}\n" if placement.group and place not in groups else ""
        in_file = _cost(f"{heading}{placement.line}\n")
        in_hook = heading + served_text(placement)
        fits_hook = not in_hook or (len(in_hook) <= characters and _cost(in_hook) <= hook_tokens)
        if in_file <= budget and fits_hook:
            budget -= in_file
            characters -= len(in_hook)
            hook_tokens -= _cost(in_hook)
            groups.add(place)
        elif placement.section is Section.FACTS:
            fitted[placement] = replace(
                placement, reason=_STORED, group="", topic=_topic(placement)
            )
        else:
            fitted[placement] = placement.left_out(_OVER_BUDGET if fits_hook else _OVER_HOOK)
    return [fitted.get(placement, placement) for placement in placements]


def served_text(placement: Placement) -> str:
    """What every model call pays for the entry."""
    if placement.section not in (Section.RULES, Section.FACTS) or placement.topic:
        return ""
    return served_line(placement.section, placement.text, placement.values) + "\n"


def _cost(text: str) -> int:
    return tokens.count(text).tokens if text else 0


def _topic(placement: Placement) -> str:
    """The outermost heading, which keeps the topics few."""
    headings = placement.item.headings
    topic = file_names.slug(prose.title(headings[0])) if headings else ""
    return topic if topic and not store_paths.is_unsafe(topic) else _GENERAL_TOPIC
