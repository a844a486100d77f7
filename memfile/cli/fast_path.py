"""The usual spellings of `lint`, which runs on every commit, recognised without typer.

Loading typer takes longer than the check. Anything else, `--help` and mistakes included, goes
through typer to the same function.
"""

from pathlib import Path

from memfile.cli import lint

_FORMATS = ("text", "json", "github", "sarif")


def run_lint(args: list[str]) -> int | None:
    """The exit code, or None if these arguments are for typer."""
    paths = []
    output = "text"
    words = iter(args)
    for word in words:
        if word == "--format":
            output = next(words, "")
        elif not word.startswith("-"):
            paths.append(Path(word))
        elif word not in ("--staged", "--strict"):
            return None
    if output not in _FORMATS:
        return None
    return lint.run(paths, staged="--staged" in args, strict="--strict" in args, output=output)
