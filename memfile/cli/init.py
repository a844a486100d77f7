"""`memfile init`: the new file, and the steps that are offered after it."""

import shlex
from pathlib import Path
from posixpath import dirname
from typing import Annotated

from typer import Option

from memfile import install, tokens
from memfile.cli import lint, options, project_for
from memfile.cli.install import offer_to_take_out_imports
from memfile.display import first_of
from memfile.document import Section
from memfile.document.parser import parse_past
from memfile.edit.create import DEFAULT_BUDGET, already_exists, create_file, new_memory
from memfile.errors import MemfileError
from memfile.hosts import identity, table
from memfile.install import source
from memfile.project import DEFAULT_NAME, Project, agent_files
from memfile.report.install import InstallView
from memfile.report.terminal import (
    QUIT,
    ask,
    choose,
    emit,
    is_interactive,
    say,
    say_result,
    tell,
    warn,
    write,
)
from memfile.system import disk
from memfile.tokens import vocabulary

_PURPOSES = {
    "git": "checks what agents read on each commit, and merges the memory entry by entry",
    "pre-commit": "adds the lint to .pre-commit-config.yaml, for everyone's commits",
    "github": "adds two workflows: a check on pull requests, and a weekly expiry",
    "agents-md": "adds a few lines to AGENTS.md that tell agents to load and keep the memory",
    "skill": "teaches agents to store facts, and to check the instructions against the code",
}


def init(
    budget: Annotated[
        int, Option(min=1, max=10**8, metavar="TOKENS", help="The most that the new file may cost.")
    ] = DEFAULT_BUDGET,
    owner: Annotated[
        str | None, Option(help="Who answers for it (default: your git email).")
    ] = None,
    file: Annotated[
        Path | None, Option(callback=disk.from_home, help="Where (default: MEMORY.md at the root).")
    ] = None,
    dry_run: options.DryRun = False,
    output: options.Format = "text",
) -> None:
    """Create a memory file. An existing one is never overwritten.

    Example: memfile init --budget 1500
    """
    project = project_for([file] if file else [])
    here = project.root if project.repo else Path.cwd()
    path = file or here / DEFAULT_NAME
    name = project.name_of(path)
    if (project.root / name).exists() or path.is_symlink():
        raise already_exists(name)
    text = new_memory(project, name, budget, owner)
    if not dry_run:
        try:
            vocabulary.fetch()
        except MemfileError as error:
            tell((f"Token counts are estimates until `memfile tokenizer` works: {error}", "dim"))
    cost = tokens.count(text)
    if cost.tokens > budget:
        raise MemfileError(f"The empty file costs {cost} tokens, more than a budget of {budget}.")
    found = _instruction_files(project)
    if not dry_run:
        create_file(project, name, text)
    if output == "json":
        say_result(
            path=name,
            **cost._asdict(),
            budget=budget,
            dry_run=dry_run,
            settings_file=None,
            instructions=[{"path": other, **count._asdict()} for other, count in found.items()],
        )
    elif dry_run:
        tell(f"Would create {name}:")
        write(text)
    else:
        say((f"Created {name}", "bold green"), f" ({cost} of {budget} tokens).")
        _guide(project, name, budget, found)


def _instruction_files(project: Project) -> dict[str, tokens.Count]:
    """Their costs, the largest first."""
    costs = {}
    for name in agent_files.instructions(project):
        costs[name] = tokens.count(parse_past(project.read(name) or b"", name).text)
    return dict(sorted(costs.items(), key=lambda pair: -pair[1].tokens))


def _guide(project: Project, memory: str, budget: int, found: dict[str, tokens.Count]) -> None:
    """Offer the next steps at a terminal, and list those that are left."""
    original = ""
    if found:
        named = [f"{name} ({cost} tokens)" for name, cost in found.items()]
        say(f"Found {first_of(named, 3)}.")
        say(f"memfile checks instruction files where they are; nothing has to move to {memory}.")
        # The largest beside the memory file, if any: one in another folder may not always load.
        original = min(found, key=lambda name: dirname(name) != dirname(memory))
        if budget != DEFAULT_BUDGET:
            setting = f'`budgets."{original}" = {budget}` to {project.settings_file}'
            say(f"That budget is for {memory} alone. To give {original} one too, add {setting}.")
    if is_interactive() and not identity.caller():
        _offer_installs(Project.find(project.root))
        if original:
            _offer_import(Project.find(project.root), original, memory)
    _print_next_steps(Project.find(project.root), memory, original)


def _offer_installs(project: Project) -> None:
    for target in install.suggested(project):
        purpose = _PURPOSES.get(target)
        if hooks := table.HOOKS.get(target):
            host = table.HOSTS[target].title
            purpose = f"loads the memory into {host} and guards its edits ({hooks.file})"
        say()
        say((target, "bold cyan"), f": {purpose}.", indent=2)
        answer = choose(f"Run `memfile install {target}`?", "yes", "no")
        if answer == QUIT:
            return
        if answer == "yes":
            _install(project, target)


def _install(project: Project, target: str) -> None:
    """If it fails, say why; a URL is asked for again."""
    url = None
    if target == "github" and not source.of_this_copy():
        say(f"The workflows install memfile from a git URL, such as {source.EXAMPLE}")
        url = ask("Git URL (empty to skip):")
        if not url:
            return
    try:
        plan = install.prepare(project, target, source=url)
        plan.apply()
        emit(InstallView(plan, target), "text")
        offer_to_take_out_imports(project, target)
    except MemfileError as error:
        warn(str(error))
        if url:
            _install(project, target)


def _offer_import(project: Project, original: str, memory: str) -> None:
    from memfile.cli.importing import run_import
    from memfile.importing import Options

    while (answer := choose(f"And {original}?", "lint", "import", "skip")) == "lint":
        lint.run([])
    if answer == "import":
        how = Options(Section.RULES)
        paths, target = [project.root / original], project.root / memory
        run_import(paths, target, how._replace(dry_run=True))
        if choose("Do this?", "yes", "no") == "yes":
            run_import(paths, target, how)


def _print_next_steps(project: Project, name: str, original: str) -> None:
    def step(what: str, how: str) -> None:
        say(f"  {what:<25} ", (how, "cyan"), indent=28)

    say()
    say(("Next:", "bold"))
    if original:
        step("Find lines that are false", "memfile lint")
        step("Check the rest", "memfile audit")
    if not project.is_loaded(name):
        step("Have it found", f'set `files = ["{name}"]` in {project.settings_file}')
    if install.needs_hook(project, name):
        host, *others = install.hosts_by_fit(project)
        step("Make your agent load it", f"memfile install {host}")
        step("  or, for another agent", ", ".join([*others, "agents-md"]))
    if project.repo and {"git", "pre-commit"}.isdisjoint(install.installed(project)):
        step("Lint it on every commit", "memfile install git")
    if "skill" not in install.installed(project):
        step("Teach your agent to help", "memfile install skill")
    step("Add a fact", 'memfile add "FACT" --source FILE:LINE')
    if original:
        step("Copy lines in (optional)", f"memfile import {shlex.quote(original)} --dry-run")
    step("Before merging", "memfile review")
    step("On a schedule", "memfile expire")
