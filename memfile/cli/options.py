"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from memfile.system.disk import from_home

File = Annotated[
    Path | None,
    Option("--file", callback=from_home, help="The memory file (default: the nearest one upward)."),
]
DryRun = Annotated[bool, Option("--dry-run", help="Show what would change, and change nothing.")]
Format = Annotated[Literal["text", "json"], Option("--format", help="How to print the result.")]
OnlyFile = Annotated[
    Path | None,
    Option("--file", callback=from_home, help="This file or folder alone (default: all)."),
]
Owner = Annotated[str | None, Option("--owner", help="Whose store (default: the project's own).")]
Task = Annotated[str | None, Option("--task", help="Which run notes, if several are open.")]
Force = Annotated[bool, Option("--force", help="Override warnings; errors still refuse.")]
EntryIds = Annotated[
    list[str] | None, Argument(metavar="[ID]...", help="Ids, or unique pieces of the texts.")
]
OptionalEntryId = Annotated[
    str | None, Argument(metavar="[ID]", help="An id, or a piece of the text.")
]
EntryId = Annotated[str, Argument(metavar="ID", help="An id, or a unique piece of the text.")]


def _record_own_memory(is_wanted: bool) -> bool:
    if is_wanted:
        from memfile.edit import own_history
        from memfile.project import Project

        own_history.record(Project.find())
    return is_wanted


def _personal(text: str) -> object:
    return Option("--personal", help=text, callback=_record_own_memory)


Personal = Annotated[bool, _personal("Add the memory that your agents keep of this project.")]
OnlyPersonal = Annotated[
    bool, _personal("Work on the memory that your agents keep of this project instead.")
]
