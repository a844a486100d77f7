"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

File = Annotated[
    Path | None,
    Option("--file", help="The memory file (default: the nearest one upward).", show_default=False),
]
DryRun = Annotated[bool, Option("--dry-run", help="Show what would change, and change nothing.")]
Format = Annotated[Literal["text", "json"], Option("--format", help="How to print the result.")]
