"""`memfile init`"""

from pathlib import Path
from posixpath import dirname
from typing import Annotated

from typer import Option

from memfile import install, tokens
from memfile.cli import lint, options, project_for, prompt
from memfile.cli.install import offer_to_take_out_imports
from memfile.document import Section
from memfile.document.parser import parse_past
from memfile.edit.create import (
    DEFAULT_BUDGET,
    already_exists,
    create_file,
    new_memory,
)
from memfile.errors import MemfileError
from memfile.hosts import identity
from memfile.install import source
from memfile.project import DEFAULT_NAME, Project, agent_files
from memfile.report import init as report
from memfile.report.install import InstallView
from memfile.report.terminal import emit, is_interactive, warn
from memfile.tokens import vocabulary


def init(
    budget: Annotated[
        int, Option(min=1, max=10**8, metavar="TOKENS", help="The most that the new file may cost.")
    ] = DEFAULT_BUDGET,
    owner: Annotated[
        str | None, Option(help="Who answers for it (default: your git email).")
    ] = None,
    file: Annotated[Path | None, Option(help="Where (default: MEMORY.md at the root).")] = None,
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
        _fetch_vocabulary()
    count = tokens.count(text)
    if count.tokens > budget:
        raise MemfileError(f"The empty file costs {count} tokens, more than a budget of {budget}.")
    found = _instruction_files(project)
    if not dry_run:
        create_file(project, name, text)
    emit(report.CreatedView(name, text, count, budget, dry_run, found), output)
    if output == "text" and not dry_run:
        if budget != DEFAULT_BUDGET and found:
            report.explain_budget(project, name, next(iter(found)), budget)
        _guide(project, name, list(found))


def _guide(project: Project, memory: str, found: list[str]) -> None:
    """Offer the next steps at a terminal, and list those that are left."""
    original = _file_to_import(memory, found)
    if is_interactive() and not identity.caller():
        _offer_installs(Project.find(project.root))
        if original and _offer_lint_or_import(project, original, found) == "import":
            _try_import(project, original, memory)
    report.print_next_steps(Project.find(project.root), memory, original)


def _file_to_import(memory: str, found: list[str]) -> str | None:
    """The dearest beside the memory file, if any: one in another folder may not always load."""
    beside = [name for name in found if dirname(name) == dirname(memory)]
    return next(iter(beside or found), None)


def _instruction_files(project: Project) -> dict[str, tokens.Count]:
    texts = {
        name: parse_past(project.read(name) or b"", name).text
        for name in agent_files.instructions(project)
    }
    costs = zip(texts, tokens.count_each(list(texts.values())), strict=True)
    return dict(sorted(costs, key=lambda pair: -pair[1].tokens))


def _offer_lint_or_import(project: Project, original: str, found: list[str]) -> str:
    choices = ["lint", "import", "skip"]
    while (answer := prompt.choose(f"And {original}?", *choices)) == "lint":
        lint.run([project.root / name for name in found])
        choices.remove("lint")
    return answer


def _try_import(project: Project, original: str, memory: str) -> None:
    from memfile.cli.importing import run_import
    from memfile.importing import Options

    # Lines leave the original only if a hook gives the memory in their place.
    how = Options(Section.RULES, move=not install.needs_hook(Project.find(project.root), memory))
    paths, target = [project.root / original], project.root / memory
    run_import(paths, target, how._replace(dry_run=True))
    if prompt.choose("Do this?", "yes", "no") == "yes":
        run_import(paths, target, how)


def _fetch_vocabulary() -> None:
    try:
        vocabulary.fetch()
    except MemfileError as error:
        report.tell_estimates(str(error))


def _offer_installs(project: Project) -> None:
    for target in install.suggested(project):
        report.explain_install(target)
        answer = prompt.choose(f"Run `memfile install {target}`?", "yes", "no")
        if answer == prompt.QUIT:
            return
        if answer == "yes":
            try:
                _install(project, target)
            except MemfileError as error:
                warn(str(error))


def _install(project: Project, target: str) -> None:
    url = None
    if target == "github" and not source.of_this_copy():
        url = _ask_for_url()
        if not url:
            return
    plan = install.prepare(project, target, source=url)
    plan.apply()
    emit(InstallView(plan, target, remove=False, dry_run=False), "text")
    offer_to_take_out_imports(project, target)


def _ask_for_url() -> str | None:
    report.explain_url()
    while url := prompt.ask("Git URL (empty to skip):"):
        try:
            source.parse(url)
        except MemfileError:
            warn(f"That is not a git URL, such as {source.EXAMPLE}.")
        else:
            return url
    return None
