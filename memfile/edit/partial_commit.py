"""Carrying chosen entries from the working tree into HEAD and the index, and nothing else."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memfile.display import mask, safe
from memfile.document import Document, Revision, keyed_units, parse_bytes
from memfile.document.keyed_units import Key
from memfile.document.model import SECTION_FIELDS
from memfile.document.pairing import pair_up
from memfile.git.repo import Repo
from memfile.git.trees import EmptyTree, GitTree, Tree

FILE: Key = ("", "file")  # that the file exists, and under which name


class Carry(NamedTuple):
    """The `keys` of one file, as they are in `after`; None if that file is gone.

    `before` is the working file before it was edited, and `names` are all that it has had.
    """

    names: tuple[str, ...]
    keys: frozenset[Key]
    before: Document | None
    after: Document | None


def head_tree(repo: Repo) -> Tree:
    return GitTree(repo, repo.head) if repo.head else EmptyTree()


def carried(tree: Tree, carries: Iterable[Carry]) -> dict[str, bytes | None]:
    """The files that change when the carries are applied to `tree`."""
    contents: dict[str, bytes | None] = {}
    for carry in carries:
        contents |= {name: data for name, data in _apply(tree, carry) if data != tree.read(name)}
    return contents


def _apply(tree: Tree, carry: Carry) -> Iterator[tuple[str, bytes | None]]:
    name = next((name for name in carry.names if tree.read(name) is not None), None)
    after = carry.after
    if name and FILE in carry.keys and (not after or after.name != name):
        yield name, None
    if not after and FILE in carry.keys:
        return
    source = after or parse_bytes(b"", carry.names[0])
    if name:
        target = parse_bytes(tree.read(name) or b"", name)
    elif after and carry.keys & {FILE, *keyed_units.state(after)}:
        target = keyed_units.skeleton(after)
    else:
        return
    revision = Revision(target)
    keyed_units.mirror(revision, source, carry.keys | _earlier_wordings(target, carry), "")
    yield source.name if FILE in carry.keys else target.name, revision.result().data


def _earlier_wordings(target: Document, carry: Carry) -> set[Key]:
    """A decided entry may be committed or staged in other words, which must give way to it."""
    pairs = (
        pair
        for section in SECTION_FIELDS
        if section and carry.before
        for pair in pair_up(target.entries_in(section), carry.before.entries_in(section))
    )
    return {
        keyed_units.key_of(old)
        for old, new in pairs
        if old and new and keyed_units.key_of(new) in carry.keys
    }


def quoted(text: str) -> str:
    """Stored text for a commit message, where it must not pass for a trailer."""
    return "\n".join(f"> {safe(line)}" for line in mask(text).split("\n"))
