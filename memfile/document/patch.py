"""Applying some of the differences between two versions of a file, and no others."""

from collections.abc import Container, Iterable, Iterator

from memfile.document import parts
from memfile.document.alignment import Alignment
from memfile.document.model import Document, Entry
from memfile.document.numbering import new_numbers
from memfile.document.parser import parse
from memfile.document.spacing import Writer
from memfile.errors import MemfileError

_DEEPEST = 7  # below any heading's level


def patch(
    alignment: Alignment, drop: Iterable[Entry], take: Iterable[Entry], renumber: bool = False
) -> Document:
    """The old version without its entries in `drop`, and with the new version's in `take`.

    An entry that is taken goes where the new version has it, and brings its headings and its
    lead along if the old version lacks them. It replaces its counterpart only if that one is
    dropped. With `renumber`, a numbered list that gains or loses an item goes on counting.
    """
    dropped = _with_both_tags(alignment.old, set(drop), alignment.forward)
    taken = _with_what_is_above(alignment, set(take), dropped)
    taken = _with_both_tags(alignment.new, taken, alignment.backward)
    if not dropped and not taken:
        return alignment.old
    chosen = list(_chosen(alignment, dropped, taken))
    numbers = new_numbers(chosen, alignment) if renumber else {}
    if numbers:
        result = _written(alignment, chosen, numbers)
        # Under a wider number, what was nested may no longer be.
        if result and _depths(result.entries) == _depths(chosen):
            return result
    if result := _written(alignment, chosen, {}):
        return result
    raise MemfileError(
        f"This would change how other lines of {alignment.old.name} read, so nothing was written; "
        "decide the changes next to it at the same time, or edit the file by hand."
    )


def _written(
    alignment: Alignment, chosen: list[Entry], numbers: dict[Entry, int]
) -> Document | None:
    """A file of the chosen entries; None if they would read otherwise in it."""
    for is_cautious in (False, True):
        text = Writer(alignment, is_cautious, numbers).text(chosen)
        result = parse(text, alignment.old.name, alignment.old.encoding)
        if list(_as_read(result.entries)) == list(_as_read(chosen)):
            return result
    return None


def _depths(entries: list[Entry]) -> list[int]:
    return [entry.depth for entry in entries if entry.depth]


def skeleton(document: Document) -> Document:
    """A memory file without its rules, facts, proposals and run notes."""
    filled = [e for e in document.entries if parts.part_of(document, e) in (None, "notes")]
    return patch(Alignment(document, parse("")), filled, [])


def _with_what_is_above(alignment: Alignment, taken: set[Entry], dropped: set[Entry]) -> set[Entry]:
    waiting = list(taken)
    while waiting:
        entry = waiting.pop()
        is_there = entry in alignment.in_place  # and stays under whatever lead it has now
        lead = None if is_there else entry.lead
        for above in filter(None, [entry.parent, lead]):
            counterpart = alignment.backward.get(above)
            if above not in taken and (not counterpart or counterpart in dropped):
                taken.add(above)
                waiting.append(above)
    return taken


def _with_both_tags(
    document: Document, entries: set[Entry], paired: Container[Entry]
) -> set[Entry]:
    """A block that only one version has comes or goes with both of its ends."""
    for closing in document.entries:
        opening = closing.parent
        is_closing = closing.kind == "tag" and not closing.title
        if is_closing and opening and entries & {opening, closing}:
            entries |= {tag for tag in (opening, closing) if tag not in paired}
    return entries


def _chosen(alignment: Alignment, dropped: set[Entry], taken: set[Entry]) -> Iterator[Entry]:
    """The result's entries, each from one of the versions."""
    own = set(alignment.old.entries) - dropped

    def run(old: Entry | None, new: Entry | None, is_top: bool = False) -> Iterator[Entry]:
        olds = alignment.old_runs[old] if old or is_top else []
        news = alignment.new_runs[new] if new or is_top else []
        return (e for e in _interleaved(alignment, olds, news) if e in own or e in taken)

    yield from run(None, None, is_top=True)
    headings = (list(filter(None, runs)) for runs in (alignment.old_runs, alignment.new_runs))
    for heading in _interleaved(alignment, *headings):
        if heading in own or heading in taken:
            yield heading
        # The entries under a pair of headings follow whichever of the two is kept.
        if heading in alignment.old_runs:
            counterpart = alignment.forward.get(heading)
            if counterpart not in taken:
                yield from run(heading, counterpart)
        elif heading in taken or heading not in alignment.backward:
            yield from run(alignment.backward.get(heading), heading)


def _interleaved(alignment: Alignment, olds: list[Entry], news: list[Entry]) -> Iterator[Entry]:
    """Both lists as one, in which an entry that is in its place is followed by its counterpart."""
    old_at = new_at = 0
    while old_at < len(olds) or new_at < len(news):
        old = olds[old_at] if old_at < len(olds) else None
        new = news[new_at] if new_at < len(news) else None
        if old and new and old in alignment.in_place and new in alignment.in_place:
            yield from (old, new)
            old_at, new_at = old_at + 1, new_at + 1
        elif old and _goes_first(alignment, old, new):
            yield old
            old_at += 1
        else:
            assert new
            yield new
            new_at += 1


def _goes_first(alignment: Alignment, old: Entry, new: Entry | None) -> bool:
    if not new or new in alignment.in_place:
        return True
    # Of two that only one version has here, the deeper one still belongs to what is above.
    return old not in alignment.in_place and _nesting(old) >= _nesting(new)


def _nesting(entry: Entry) -> int:
    return entry.level if entry.kind == "heading" else _DEEPEST + entry.depth


def _as_read(entries: list[Entry]) -> Iterator[object]:
    for entry in entries:
        if entry.kind in ("quote", "markup"):  # two become one when what parted them leaves
            yield from filter(None, entry.raw.split("\n"))
        else:
            yield entry.section, entry.raw
