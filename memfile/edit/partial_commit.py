"""Carrying chosen entries from the working tree into HEAD and the index, and nothing else."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from memfile.display import mask, safe
from memfile.document import Document, Entry, Kind, parse, parse_bytes, parts, spacing
from memfile.document.alignment import Alignment, Step
from memfile.document.patch import patch
from memfile.edit.targets import LASTING
from memfile.errors import MemfileError
from memfile.git.repo import Repo
from memfile.git.trees import EmptyTree, GitTree, Tree


class Carry(NamedTuple):
    """What goes into the commit for one file, whose `names` are all that it has had.

    That is the edit of the working file from `before` to `after` (None for no file), and what
    was approved: the entries of `before` in `kept`, the absence of those in `gone`, and the
    `whole` of some parts. With "file" among those it comes or goes; with "name", it is renamed.
    """

    names: tuple[str, ...]
    before: Document | None
    after: Document | None
    kept: Sequence[Entry] = ()
    gone: Sequence[tuple[Document, Entry]] = ()
    whole: Collection[str] = ()
    is_exact: bool = False  # whether an edit leaves the same claim alone if its fields differ
    unapproved: Collection[str] = ()  # ids of entries that the edit wrote, and that stay out


def head_tree(repo: Repo) -> Tree:
    return GitTree(repo, repo.head) if repo.head else EmptyTree()


def carried(tree: Tree, carries: Iterable[Carry]) -> dict[str, bytes | None]:
    """The files that change when the carries are applied to `tree`."""
    contents: dict[str, bytes | None] = {}
    for carry in carries:
        contents |= {name: data for name, data in _apply(tree, carry) if data != tree.read(name)}
    for name in contents:
        if tree.follow(name) != name:
            raise MemfileError(f"{name} is a link in git; commit what has taken its place first.")
    return contents


def _apply(tree: Tree, carry: Carry) -> Iterator[tuple[str, bytes | None]]:
    name = next((name for name in carry.names if tree.read(name) is not None), None)
    after = carry.after
    moves = "file" in carry.whole or "name" in carry.whole
    if name and moves and (not after or after.name != name):
        yield name, None
    if moves and not after:
        return
    if name:
        target = parse_bytes(tree.read(name) or b"", name)
    elif after and (moves or carry.kept or carry.whole or not carry.before):
        target = after if after.kind is Kind.FREE_FORM and moves else _outline(after)
    else:
        return
    result = _patched(target, carry)
    if name or result.lines or moves:
        yield after.name if after and moves else target.name, result.data


def _outline(document: Document) -> Document:
    """The least that a new file needs: its header and its sections' headings."""
    needed = {heading.line for heading in document.headings if heading.section in LASTING}
    rest = [e for e in document.entries if e.line not in needed and e is not document.header]
    return patch(Alignment(document, parse("")), rest, [])


def _patched(target: Document, carry: Carry) -> Document:
    before, after = carry.before or parse(""), carry.after or parse("")
    takes_all = "file" in carry.whole and after.kind is Kind.FREE_FORM
    if takes_all or (carry.after and target.text == before.text):
        return _in_form_of(target, after)
    result, edit = Alignment(target, after), Alignment(before, after)
    drop, take = set[Entry](), set[Entry]()

    to_target = Alignment(target, before).reversed()
    for step in spacing.differences(edit):
        own = _same_claim(to_target, step.old, carry.is_exact)
        if own:
            drop.add(own)
        # A line that the target never had stays out of it when it is only revised.
        is_revision = step.old and step.new and step.old.id == step.new.id
        if step.new and (own or not is_revision) and step.new.id not in carry.unapproved:
            take.add(step.new)
    take.update(edit.forward[entry] for entry in carry.kept if entry in edit.forward)
    for base in {document for document, _ in carry.gone}:
        from_base = Alignment(base, target)
        owns = (_same_claim(from_base, entry) for document, entry in carry.gone if document is base)
        drop.update(filter(None, owns))

    # Of several copies of a line, the ones that the working file keeps are not the ones meant.
    drop = {e for e in drop if result.step_from(e).is_changed or result.forward[e] in take}
    for entry in take:
        if (own := result.backward.get(entry)) and own.id == entry.id:
            drop.add(own)
    wanted = {*carry.whole, *(("header", "frame") if "file" in carry.whole else ())}
    for step in parts.steps_in(result, spacing.differences(result), wanted):
        drop.update(filter(None, [step.old]))
        take.update(filter(None, [step.new]))
    return patch(result, drop, take, renumber=not carry.is_exact)


def _same_claim(alignment: Alignment, entry: Entry | None, exactly: bool = False) -> Entry | None:
    """The counterpart of `entry`, unless that is only a similar line."""
    counterpart = alignment.forward.get(entry) if entry else None
    if not (entry and counterpart) or counterpart.id != entry.id:
        return None
    return None if exactly and Step(entry, counterpart).is_reworded else counterpart


def _in_form_of(target: Document, source: Document) -> Document:
    """`source` with the line ends that git has for the file."""
    if not target.lines or target.newline == source.newline:
        return source
    text = source.text.replace(source.newline, target.newline)
    return parse(text, source.name, source.encoding)


def quoted(text: str) -> str:
    """Stored text for a commit message, where it must not pass for a trailer."""
    return "\n".join(f"> {safe(line)}" for line in mask(text).split("\n"))
