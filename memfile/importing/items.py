"""Cut a file into items that each make sense alone, with every condition that they stood under."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import NamedTuple

from memfile.detect.wording import headings, orders
from memfile.detect.words import word_set
from memfile.document import Entry, Section, inline
from memfile.document.revision import entry_line
from memfile.importing.origins import COLONS, Node, Origin, series

UNSAFE = ("secret", "personal-data", "injection", "hidden-text")

_LONGEST = 1000  # characters in an entry
_LONGEST_LIST = 500  # characters in a list that is kept as one entry
_LONGEST_LEAD = 300  # characters of lead-ins that each entry under them repeats
_SHORT_LEAD = 160  # after a longer one, a list is kept as one entry if it can be

# A heading made of these alone says nothing about what is under it.
_GENERIC = word_set(
    """a about additional agent agents ai an and architecture background basics best claude code
    codebase coding common concepts context conventions copilot core critical details facts for
    gemini general gotchas guidance guide guidelines how important index information insights
    instructions key know learned learnings lessons md memory misc miscellaneous notes of other
    overview patterns practices preferences principles project purpose quick reference reminders
    repository rules standards structure summary the things this tips to what workflow"""
)
_LINK = re.compile(r"\[[^\]]+\]\(([^)#]+)\)")
_PROCEDURE = re.compile(r"^\w+ing \w|flow|\b(?:steps|process|how|setup|release|start)\b", re.I)
_LABEL = re.compile(r"[^:.`]{1,30}: ")
# A sentence that limits all that comes after it: "The rules below apply only to staging."
_LIMITS_THE_REST = re.compile(
    r"(?i)^only (?:when|if|for|on|in)\b[^,]*$"
    r"|(?:^|\. )(?=[^.]*\b(?:only|appl(?:y|ies)|if|when|unless)\b)(?![^.]*\bsee\b)"
    r"[^.]*\b(?:the following|below(?! \w*\d| the| an? )"
    r"|as follows|this (?:section|procedure)|these steps)\b"
)


class Reason(NamedTuple):
    """Why an item went where it did: a lint rule's name or one like it, and a sentence."""

    name: str
    message: str


_FRONT_MATTER = Reason("front-matter", "This describes the file, and is not a memory.")
_UNFIT = {
    "code": Reason("code-block", "An entry is one line; code belongs in the docs."),
    "comment": Reason("comment", "A comment is not meant to be read."),
    "heading": Reason("empty", "This heading has nothing under it."),
    "preamble": _FRONT_MATTER._replace(name="preamble"),
}
_EMPTY = Reason("empty", "This says nothing by itself.")
_LEAD_IN = Reason("lead-in", "This only introduces what is below it.")
_INDEX = Reason("index", "This points to a file that is imported too.")
_INCLUDE = Reason("file-import", "This loads another file; import that file too.")
_TOO_LONG = Reason("too-long", "With what introduces it, this is too long for one entry.")
_ONE_STEP = Reason("step", "It is one step of a procedure that does not fit in one entry.")
_FINISHED = Reason("finished", "It is listed as resolved or done, so it no longer holds.")
_ORDER = Reason("order", "It tells the agent what to do.")
_STATEMENT = Reason("statement", "It says how things are.")


@dataclass(eq=False)
class Item:
    """A piece of an original, and what becomes of it. With no `section`, it is left out."""

    origin: Origin
    lines: range
    text: str
    reason: Reason
    above: tuple[Node, ...] = ()  # its headings and lead-ins, outermost first
    section: Section | None = None
    values: dict[str, str] = field(default_factory=dict)  # the entry's fields
    group: str = ""  # the heading over it in the memory file, if its own headings move with it
    file: str | None = None  # the memory or store file that it goes to
    written: date | None = None
    dated_by: str | None = None
    is_known: bool = False  # whether an earlier import has put it in the memory file for good

    @property
    def place(self) -> str:
        return f"{self.origin.name}:{self.lines.start}"

    @property
    def headings(self) -> list[Node]:
        return [node for node in self.above if node.kind == "heading"]

    @property
    def table(self) -> Entry | None:
        """The head of the table that it is a row of."""
        entry = self.origin.document.entry_at(self.lines.start)
        return entry.lead if entry and entry.kind == "row" else None

    @property
    def line(self) -> str:
        assert self.section
        return entry_line(self.section, self.text, self.values)

    @property
    def is_served(self) -> bool:
        """Whether agents will be given it. A proposal binds nobody, and is not loaded."""
        return self.section in (Section.RULES, Section.FACTS) or self.is_known

    def leave_out(self, reason: Reason) -> None:
        self.reason, self.is_known = reason, False
        self.section = self.file = None


class Cutter:
    """Walks one file. Lines that are `flagged` are never joined with their neighbours."""

    def __init__(self, origin: Origin, flagged: set[int], others: Sequence[Origin]) -> None:
        self.origin = origin
        self.flagged = flagged
        self.imported = {other.path for other in others}

    def items(self) -> Iterator[Item]:
        """Each order is a proposal, and each statement a fact."""
        origin = self.origin
        if origin.front_matter:
            lines = range(1, origin.front_matter.count("\n") + 2)
            yield Item(origin, lines, origin.meta("description|name"), _FRONT_MATTER)
        yield from self._cut(origin.tree, ())

    def _cut(self, nodes: list[Node], above: tuple[Node, ...]) -> Iterator[Item]:
        for node in nodes:
            parts = list(node.walk())
            is_lone_prose = node.kind in ("paragraph", "item") and not node.children
            if node.kind == "heading" and self._is_one_thought(node):
                yield self._item(parts[1:], _listed(node.children), (*above, node))
            elif self._is_one_thought(node):
                yield self._item(parts, _joined(node), above)
            elif is_lone_prose and node is not nodes[-1] and _LIMITS_THE_REST.search(node.text):
                yield Item(self.origin, node.lines, node.text, _LEAD_IN, above)
                above = (*above, node)
            else:
                # A parent lives on at the start of its children's entries, if they make any.
                is_repeated = node.kind == "heading" or not all(map(self._unfit, node.children))
                if not (node.children and is_repeated):
                    yield self._item([node], node.text, above)
                yield from self._cut(node.children, (*above, node))

    def _is_one_thought(self, node: Node) -> bool:
        """Whether a list reads better whole: steps, a record, or a short one of a single kind."""
        if not node.children or headings.is_finished(node.text):
            return False
        for part in list(node.walk())[1:]:
            if part.kind == "heading" or self._unfit(part) or self.flagged.intersection(part.lines):
                return False
        if _is_procedure(node) or _is_record(node) or len(node.text) > _SHORT_LEAD:
            return len(_joined(node)) <= _LONGEST - _SHORT_LEAD
        if node.kind == "heading" or len(_joined(node)) > _LONGEST_LIST:
            return False
        kinds = {not orders.find(series([node.text, child.text], ":")) for child in node.children}
        return orders.forbids(node.text) or len(kinds) == 1

    def _unfit(self, node: Node) -> Reason | None:
        text = node.text
        if node.kind in _UNFIT:
            return _UNFIT[node.kind]
        if not node.children and (text.endswith(COLONS) or not re.search(r"\w", text)):
            return _EMPTY
        if " " not in text and inline.imports(text):
            return _INCLUDE
        link = _LINK.match(text)
        return _INDEX if link and self.origin.path.parent / link[1] in self.imported else None

    def _item(self, parts: list[Node], text: str, above: tuple[Node, ...]) -> Item:
        origin = self.origin
        lines = range(parts[0].lines.start, parts[-1].lines.stop)
        item = Item(origin, lines, text, _STATEMENT, above)
        leads = [node.text for node in above if node.kind != "heading"]
        whole = series([*leads, text], ":")
        whole = portable(" — ".join([*origin.scope, *topics(item, whole), whole]))

        if reason := self._unfit(parts[0]):
            item.reason = reason
        elif text.endswith(COLONS):
            item.reason = _LEAD_IN
        elif any(map(headings.is_finished, [origin.path.stem, *(node.text for node in above)])):
            item.reason = _FINISHED
        elif any(_is_cut_from(node, parts) for node in above):
            item.reason = _ONE_STEP
        elif len(whole) > _LONGEST or len("".join(leads)) > _LONGEST_LEAD:
            item.reason = _TOO_LONG
        elif origin.is_feedback or orders.find(whole) or _gives_orders(item, parts):
            item.text, item.reason, item.section = whole, _ORDER, Section.PROPOSED
        else:
            item.text, item.section = whole, Section.FACTS
        return item


def topics(item: Item, text: str) -> list[str]:
    """The headings over an item that say something which `text` does not."""
    titles = []
    for node in item.headings:
        said = f"{text} {item.origin.project_title}" if node is item.origin.title else text
        if orders.forbids(node.text) or _words(node.text) - _words(said) - _GENERIC:
            titles.append(node.text)
    return titles


def portable(text: str) -> str:
    """`text` with `~` for the home folder, and each `@path` quoted so that no agent loads it."""
    for hit in reversed(inline.imports(text)):
        text = f"{text[: hit.start]}`{text[hit.start : hit.end]}`{text[hit.end :]}"
    home = Path.home()
    return re.sub(rf"(?<![\w.]){re.escape(str(home))}(?![\w-])", "~", text) if home.name else text


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))


def _joined(node: Node) -> str:
    return series([node.text, _listed(node.children)], ":")


def _listed(nodes: list[Node]) -> str:
    """Siblings in a row. Brackets show where the children of one end."""
    if len(nodes) == 1:
        return _joined(nodes[0])
    texts, steps = [], 0
    for node in nodes:
        text = _joined(node)
        if len(node.children) > 1:
            text = f"{node.text.rstrip(':：')} ({_listed(node.children)})"
        if node.kind == "step":
            steps += 1
            text = f"({steps}) {text}"
        texts.append(text)
    return series(texts)


def _gives_orders(item: Item, parts: list[Node]) -> bool:
    """Whether a part or a lead-in is an order, or announces orders as the nearest heading may."""
    for node in (*item.above, *parts):
        if node.kind != "heading" and orders.find(node.text):
            return True
        if node.children and node not in item.headings[:-1] and orders.announces(node.text):
            return True
    return False


def _is_procedure(node: Node) -> bool:
    """Numbered steps. Numbers may also just count rules, or a heading's unrelated points."""
    steps = [child.text for child in node.children if child.kind == "step"]
    if not steps or orders.announces(node.text):
        return False
    return (
        node.kind != "heading" or bool(_PROCEDURE.search(node.text)) or any(map(orders.find, steps))
    )


def _is_record(node: Node) -> bool:
    """A numbered or dated heading over `Field: value` lines, as in a log of decisions."""
    is_entry = node.kind == "heading" and re.search(r"\d\d", node.text)
    return bool(is_entry) and all(_LABEL.match(child.text) for child in node.children)


def _is_cut_from(node: Node, parts: list[Node]) -> bool:
    """Whether `parts` lie in one step of the procedure under `node`, without the other steps."""
    steps = [child for child in node.children if child.kind == "step"]
    is_inside = any(parts[0] in step.walk() for step in steps)
    return is_inside and not set(steps) <= set(parts) and _is_procedure(node)
