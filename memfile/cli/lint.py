"""`memfile lint` and `memfile rules`"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from memfile.cli import fast_path, options
from memfile.edit.fix import fix_file
from memfile.errors import ContentError, MemfileError
from memfile.lint.engine import RULES
from memfile.lint.run import select_files
from memfile.report.diff import print_diff
from memfile.report.lint import tell_fixed
from memfile.report.output import emit
from memfile.report.rules import RulesView


def lint(
    paths: Annotated[
        list[Path] | None,
        Argument(
            help="Files or folders (default: all memory and instruction files).", show_default=False
        ),
    ] = None,
    staged: Annotated[
        bool, Option("--staged", help="Check what is being committed; older faults do not fail.")
    ] = False,
    fix: Annotated[
        bool, Option("--fix", help="Write the standard form, and follow moved source lines.")
    ] = False,
    strict: Annotated[bool, Option("--strict", help="Fail on warnings too.")] = False,
    everything: Annotated[
        bool, Option("--all", help="List the minor findings on instruction files too.")
    ] = False,
    personal: options.Personal = False,
    no_cache: Annotated[
        bool, Option("--no-cache", help="No effect: lint keeps nothing between runs.")
    ] = False,
    output: Annotated[
        Literal["text", "json", "github", "sarif"],
        Option("--format", help="How to print findings."),
    ] = "text",
    file: Annotated[Path | None, Option("--file", help="One more file to check.")] = None,
    dry_run: options.DryRun = False,
) -> None:
    """Check memory files, or an ordinary CLAUDE.md or AGENTS.md.

    Example: memfile lint --staged
    """
    chosen = [*(paths or []), *filter(None, [file])]
    if fix and staged:
        raise MemfileError("--fix edits the working tree and --staged reads the index; use one.")
    if personal and staged:
        raise MemfileError("--personal reads outside git and --staged reads the index; use one.")
    if fix:
        project = fast_path.project_for(chosen)
        for name in select_files(project, chosen, personal):
            try:
                before, after = fix_file(project, name, dry_run)
            except ContentError:  # the report names the file
                continue
            if after.text != before.text:
                tell_fixed(name, dry_run)
                if dry_run and output == "text":
                    print_diff(name, before.text, after.text)
    raise Exit(
        fast_path.lint(
            chosen,
            staged=staged,
            strict=strict,
            output=output,
            everything=everything,
            personal=personal,
        )
    )


def rules(
    name: Annotated[str | None, Argument(help="A rule's name.", show_default=False)] = None,
    output: options.Format = "text",
) -> None:
    """List the lint rules, or explain one with a bad and a good example.

    Example: memfile rules edited-in-place
    """
    if name and name not in RULES:
        raise MemfileError(f"There is no rule `{name}`; `memfile rules` lists them.")
    chosen = [RULES[name]] if name else list(RULES.values())
    emit(RulesView(chosen, explained=bool(name)), output)
