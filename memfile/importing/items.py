"""Cut a file into items that each make sense alone."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from memfile.detect.wording import orders
from memfile.detect.words import terms
from memfile.document import inline
from memfile.importing import prose
from memfile.importing.origins import Origin
from memfile.importing.tree import Node

LONGEST = 1000  # characters in an entry
_LONGEST_LIST = 500  # characters in a list that is kept as one entry
_LONGEST_LEAD = 160  # characters of a parent that each of its children repeats
_FRAGMENT_WORDS = 3
_SHORT_HEADING = 3  # words

# A heading made of these alone says nothing about what is under it.
_GENERIC = frozenset(
    terms(
        """about additional agent agents agents.md ai architecture background basics best bite
        claude claude.md code coding common concepts context conventions core critical details
        development facts gemini.md general gotchas guidance guide guidelines how important index
        information insights instructions key know learned learnings lessons main memory misc
        miscellaneous notes other overview patterns practices preferences principles project
        purpose quick reference reminders repository rules standards structure summary things tips
        user what workflow codebase"""
    )
)
_PREAMBLE = re.compile(
    r"This (?:file|document) (?:provides|outlines|contains|describes|explains|gives)\b"
    r"(?:[^.]|\.\w|\. It )*\.?"
)
_POINTER = re.compile(r"\[[^\]]+\]\(([^)#]+)\)")
_POINTS_AHEAD = re.compile(r"\b(?:following|follows|these|this|below|like|example)\b", re.I)
_PROCEDURE = re.compile(r"^\w+ing \w|flow|\b(?:steps|process|how|setup|release|start)\b", re.I)
_LABEL = re.compile(r"[^:.`]{1,30}: ")


class Reason(NamedTuple):
    """Why an item went where it did: a lint rule's name or one like it, and a sentence."""

    name: str
    message: str


_UNFIT = {
    "code": Reason("code-block", "An entry is one line; code belongs in the docs."),
    "comment": Reason("comment", "A comment is not meant to be read."),
    "heading": Reason("empty", "This heading has nothing under it."),
}
_FRONT_MATTER = Reason("front-matter", "This describes the file, and is not a memory.")
_ABOUT_THE_FILE = _FRONT_MATTER._replace(name="preamble")
_EMPTY = Reason("empty", "This says nothing by itself.")
_LEAD_IN = Reason("lead-in", "This only introduces what is below it.")
_INDEX = Reason("index", "This points to a file that is imported too.")
_INCLUDE = Reason("file-import", "This loads another file; import that file too.")
_TOO_LONG = Reason("too-long", f"An entry has at most {LONGEST:,} characters; split it.")


class Item(NamedTuple):
    origin: Origin
    lines: range
    text: str
    context: tuple[range, ...] = ()  # the lines of the headings and bullets above it
    is_order: bool = False
    unfit: Reason | None = None  # why no entry can be made of it
    headings: tuple[str, ...] = ()  # those that it is under, as written, without the file's title
    under_heading: str = ""  # its text, for a place where its heading stands over it
    table: range = range(0)  # for a row, the lines of its table's header
    is_step: bool = False  # whether it is one step of a procedure, whose order matters

    @property
    def place(self) -> str:
        return f"{self.origin.name}:{self.lines.start}"


class Cutter:
    """Walks one file. Lines that are `flagged` are never joined with their neighbours."""

    def __init__(self, origin: Origin, flagged: Collection[int], others: Sequence[Origin]) -> None:
        self.origin = origin
        self.flagged = flagged
        self.imported = {other.path for other in others}
        self.root = origin.tree
        titles = [n for n in self.root.children if n.kind == "heading" and n.level == 1]
        self.title = titles[0] if len(titles) == 1 else None
        self.scope = origin.meta("globs|paths|applyTo")
        self.is_feedback = origin.meta("type") == "feedback"  # auto memory's word for an order

    def items(self) -> Iterator[Item]:
        if self.origin.front_matter:
            text = self.origin.meta("description|name")
            yield Item(self.origin, self.origin.front_matter, text, unfit=_FRONT_MATTER)
        for node in self.root.children:
            yield from self._cut(node, ())

    def _cut(self, node: Node, above: tuple[Node, ...]) -> Iterator[Item]:
        if not node.children:
            yield self._item([node], node.text, above, self._unfit(node))
        elif self._is_one_thought(node):
            if node.kind == "heading":
                parts = [part for child in node.children for part in child.walk()]
                yield self._item(parts, _listed(node.children), (*above, node))
            else:
                yield self._item(list(node.walk()), _joined(node), above)
        else:
            if node.kind != "heading" and not self._is_repeated(node):
                yield self._parent(node, above)
            for child in node.children:
                yield from self._cut(child, (*above, node))

    def _parent(self, node: Node, above: tuple[Node, ...]) -> Item:
        """A parent apart from its children, unless all it does is point to them."""
        text = node.text.rstrip(":：")
        points = text != node.text and (text.count(" ") < 4 or _POINTS_AHEAD.search(text))
        return self._item([node], text, above, _LEAD_IN if points and ". " not in text else None)

    def _is_repeated(self, node: Node) -> bool:
        """Whether a parent lives on in full, at the start of its children's entries."""
        return _lead(node) == node.text and not all(map(self._unfit, node.children))

    def _is_one_thought(self, node: Node) -> bool:
        """Whether a list reads better whole: steps, a record's fields, or mere fragments."""
        parts = list(node.walk())[1:]
        if any(
            part.kind == "heading" or self._unfit(part) or self._is_flagged(part) for part in parts
        ):
            return False
        size, children = len(_joined(node)), node.children
        if _is_procedure(node) or _is_record(node):
            return size <= LONGEST - _LONGEST_LEAD
        if node.kind == "heading":
            is_a_set = all(map(_is_fragment, children)) and not _is_generic(node.text)
        else:
            readings = (prose.introduce(node.text, child.text) for child in children)
            is_a_set = orders.forbids(node.text) or len(set(map(_is_order, readings))) == 1
        return is_a_set and size <= _LONGEST_LIST

    def _is_flagged(self, node: Node) -> bool:
        return any(line in self.flagged for line in node.lines)

    def _unfit(self, node: Node) -> Reason | None:
        text = node.text
        if node.kind in _UNFIT:
            return _UNFIT[node.kind]
        if not node.children and (text.endswith(prose.COLONS) or not re.search(r"\w", text)):
            return _EMPTY
        if _PREAMBLE.fullmatch(text):
            return _ABOUT_THE_FILE
        if " " not in text and any(inline.imports(text)):
            return _INCLUDE
        pointer = _POINTER.match(text)
        return _INDEX if pointer and self.origin.path.parent / pointer[1] in self.imported else None

    def _item(
        self, parts: list[Node], text: str, above: tuple[Node, ...], unfit: Reason | None = None
    ) -> Item:
        headings = [node for node in above if node.kind == "heading"]
        leads = [_lead(node) for node in above if node.kind != "heading"]
        is_order = self.is_feedback or _gives_orders(parts, above)
        under_heading = text
        if not unfit:
            for lead in filter(None, reversed(leads)):
                text = prose.introduce(lead, text)
            forbidding = [heading.text for heading in headings if orders.forbids(heading.text)]
            under_heading = prose.portable(" — ".join([*self._scope(), *forbidding, text]))
            text = prose.portable(" — ".join([*self._scope(), *self._topics(headings, text), text]))
            unfit = _TOO_LONG if len(text) > LONGEST else None
        return Item(
            self.origin,
            range(parts[0].lines.start, parts[-1].lines.stop),
            text,
            tuple(node.lines for node in above),
            is_order,
            unfit,
            tuple(heading.title for heading in headings if heading is not self.title),
            under_heading,
            parts[0].table,
            is_step=any(
                _is_procedure(node) and not set(node.children) <= {*parts} for node in above
            ),
        )

    def _scope(self) -> list[str]:
        return [f"In `{self.scope}`"] if self.scope.strip("*/[]") else []

    def _topics(self, headings: list[Node], text: str) -> list[str]:
        """What the text is about, where it does not say so itself."""
        said = _GENERIC.union(terms(text))
        is_short = bool(headings) and is_short_heading(headings[-1].text)
        nearest = [node for node in headings[-2 if is_short else -1 :] if node is not self.title]
        return [
            heading.text
            for heading in headings
            if orders.forbids(heading.text)
            or (heading in nearest and not said.issuperset(terms(heading.text)))
        ]


def is_short_heading(title: str) -> bool:
    """Whether it may need the heading above it to make sense."""
    return title.count(" ") < _SHORT_HEADING


def _lead(node: Node) -> str:
    """What a parent lends to each child: all of it, else its label or its last sentence."""
    if len(node.text) <= _LONGEST_LEAD:
        return node.text
    if node.text.endswith(prose.COLONS):
        return node.text.rpartition(". ")[2]
    label = _LABEL.match(node.text)
    return label[0].rstrip() if label else node.text.partition(". ")[0]


def _joined(node: Node) -> str:
    return prose.introduce(node.text, _listed(node.children)) if node.children else node.text


def _listed(nodes: list[Node]) -> str:
    """Siblings in a row. Brackets show where the children of one end."""
    texts = []
    for number, node in enumerate(nodes, start=1):
        text = _joined(node)
        if len(node.children) > 1 and len(nodes) > 1:
            text = f"{node.text.rstrip(':：')} ({_listed(node.children)})"
        texts.append(f"({number}) {text}" if node.kind == "step" and len(nodes) > 1 else text)
    return prose.series(texts)


def _is_fragment(node: Node) -> bool:
    is_short = node.text.count(" ") < _FRAGMENT_WORDS and not node.text.endswith((".", "。"))
    is_plain = node.kind == "item" and not node.children and not orders.find(node.text)
    return is_short and is_plain and {"is", "are"}.isdisjoint(node.text.split())


def _is_order(text: str) -> bool:
    return orders.find(text) is not None


def _gives_orders(parts: list[Node], above: tuple[Node, ...]) -> bool:
    """Whether the parts or their leads are orders, or stand under something that announces them."""
    headings = [node for node in above if node.kind == "heading"]
    parents = [*headings[-1:], *above[len(headings) :], *(part for part in parts if part.children)]
    if any(orders.announces(node.text) for node in parents):
        return True
    leads = [_lead(node) for node in above if node.kind != "heading"]
    return any(map(_is_order, [*leads, *(part.text for part in parts)]))


def _is_generic(heading: str) -> bool:
    return _GENERIC.issuperset(terms(heading))


def _is_procedure(node: Node) -> bool:
    """Numbered steps. Under a bare heading, numbers often just count unrelated points."""
    is_numbered = all(child.kind == "step" for child in node.children)
    return is_numbered and (node.kind != "heading" or bool(_PROCEDURE.search(node.text)))


def _is_record(node: Node) -> bool:
    """A numbered or dated heading over `Field: value` lines, as in a log of decisions."""
    is_entry = node.kind == "heading" and re.search(r"\d\d", node.text)
    return bool(is_entry) and all(_LABEL.match(child.text) for child in node.children)
