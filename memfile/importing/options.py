"""How to import."""

from collections.abc import Sequence
from typing import NamedTuple

from memfile.document import Section


class Options(NamedTuple):
    orders_to: Section = Section.PROPOSED
    only: Sequence[str] = ()  # the headings to take
    budget: int | None = None  # for a memory file that is created
    move: bool = False  # whether what agents will be served leaves the original
    force: bool = False  # whether a line that only has warnings is kept
    dry_run: bool = False
