"""`memfile init`"""

import posixpath
from pathlib import Path
from typing import Annotated

from typer import Option

from memfile import install, tokens
from memfile.cli import options, prompt
from memfile.cli.fast_path import project_for
from memfile.edit.create import DEFAULT_BUDGET, already_exists, create_file, new_memory
from memfile.errors import MemfileError
from memfile.hosts import identity
from memfile.project import DEFAULT_NAME, Project
from memfile.report.terminal import is_interactive, say, say_json, tell
from memfile.tokens import vocabulary


def init(
    budget: Annotated[
        int, Option(min=1, max=10**8, metavar="TOKENS", help="The most that the file may cost.")
    ] = DEFAULT_BUDGET,
    owner: Annotated[
        str | None, Option(help="Who answers for it (default: your git email).", show_default=False)
    ] = None,
    file: Annotated[
        Path | None, Option(help="Where (default: MEMORY.md at the root).", show_default=False)
    ] = None,
    dry_run: options.DryRun = False,
    output: options.Format = "text",
) -> None:
    """Create a memory file. An existing one is never overwritten.

    Example: memfile init --budget 1500
    """
    project = project_for([file] if file else [])
    here = project.root if project.repo else Path.cwd()
    name = project.name_of(file or here / DEFAULT_NAME)
    if (project.root / name).exists() or (file or here / DEFAULT_NAME).is_symlink():
        raise already_exists(name)
    text = new_memory(project, name, budget, owner)
    if not dry_run:
        _fetch_vocabulary()
    count = tokens.count(text)
    if count.tokens > budget:
        raise MemfileError(f"The empty file costs {count} tokens, more than a budget of {budget}.")
    if not dry_run:
        create_file(project, name, text)
    if output == "json":
        say_json(
            {"version": 1, "path": name, **count._asdict(), "budget": budget, "dry_run": dry_run}
        )
    elif dry_run:
        tell(f"Would create {name}:")
        print(text, end="")
    else:
        say((f"Created {name}", "bold green"), f" ({count} of {budget} tokens).")
        if is_interactive() and not identity.caller():
            _offer_installs(Project.find(project.root))
        _say_next(Project.find(project.root), name)


def _fetch_vocabulary() -> None:
    try:
        vocabulary.fetch()
    except MemfileError as error:
        tell((f"Token counts are estimates until `memfile tokenizer` works: {error}", "dim"))


def _offer_installs(project: Project) -> None:
    for target in install.suggested(project):
        answer = prompt.choose(f"Run `memfile install {target}`?", "yes", "no")
        if answer == prompt.QUIT:
            return
        try:
            for line in install.apply(project, target) if answer == "yes" else ():
                say(line)
        except MemfileError as error:
            tell((str(error), "yellow"))


def _say_next(project: Project, name: str) -> None:
    steps = []
    if not project.is_loaded(name):
        steps.append(("Let memfile find it: in .memfile.toml, set", f'files = ["{name}"]'))
    if not install.loaders(project, name):
        steps.append(("Make your agent load it: add to CLAUDE.md", f"@{name}"))
        steps.append(("  or to AGENTS.md", f"Read {name} before you start."))
    if project.repo and not {"git", "pre-commit"} & {*install.installed(project)}:
        steps.append(("Lint it on every commit", "memfile install git"))
    steps.append(("Add a fact", 'memfile add "FACT" --source FILE:LINE'))
    folder = posixpath.dirname(name)
    known = [n for n in ("CLAUDE.md", "AGENTS.md") if project.read(posixpath.join(folder, n))]
    if known:
        steps.append(
            ("Bring in what you have", f"memfile import {posixpath.join(folder, known[0])}")
        )
    steps += [("Before merging", "memfile review"), ("On a schedule", "memfile expire")]
    say()
    say(("Next:", "bold"))
    for what, how in steps:
        say(f"  {what:<44}", (how, "cyan"))
