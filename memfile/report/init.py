"""What `init` created, and what to do next."""

import shlex
from typing import Any, NamedTuple

from memfile import install
from memfile.display import first_of
from memfile.hosts import table
from memfile.install import source
from memfile.project import Project
from memfile.report.terminal import columns, say, tell, write
from memfile.tokens import Count

_NAMED = 3
_PURPOSES = {
    "git": "lints the memory on each commit, and merges it entry by entry",
    "pre-commit": "adds the lint to .pre-commit-config.yaml, for everyone's commits",
    "github": "adds two workflows: a check on pull requests, and a weekly expiry",
    "agents-md": "adds a few lines to AGENTS.md that tell agents to load and keep the memory",
}


class CreatedView(NamedTuple):
    name: str
    text: str
    cost: Count
    budget: int
    dry_run: bool
    found: dict[str, Count]  # the instruction files, dearest first

    def as_json(self) -> dict[str, Any]:
        return {
            "path": self.name,
            **self.cost._asdict(),
            "budget": self.budget,
            "dry_run": self.dry_run,
            "settings_file": None,
            "instructions": [{"path": name, **cost._asdict()} for name, cost in self.found.items()],
        }

    def print_text(self) -> None:
        if self.dry_run:
            tell(f"Would create {self.name}:")
            write(self.text)
        else:
            say((f"Created {self.name}", "bold green"), f" ({self.cost} of {self.budget} tokens).")
        if self.found:
            named = [f"{name} ({cost} tokens)" for name, cost in self.found.items()]
            (tell if self.dry_run else say)(f"Found {first_of(named, _NAMED)}.")


def explain_budget(project: Project, name: str, other: str, budget: int) -> None:
    setting = f'`budgets."{other}" = {budget}` to {project.settings_file}'
    say(f"That budget is for {name} alone. To give {other} one too, add {setting}.")


def say_instructions_set(settings_file: str | None) -> None:
    if settings_file:
        setting = f"Wrote `instructions = true` to {settings_file}"
        say(f"{setting}, so that your instruction files stay checked.")


def tell_estimates(cause: str) -> None:
    tell((f"Token counts are estimates until `memfile tokenizer` works: {cause}", "dim"))


def explain_install(target: str) -> None:
    if target in table.HOOKS:
        host = table.HOSTS[target].title
        purpose = f"loads the memory into {host} and guards its edits ({table.HOOKS[target].file})"
    else:
        purpose = _PURPOSES[target]
    say()
    say((target, "bold cyan"), f": {purpose}.", indent=2)


def explain_url() -> None:
    say(f"The workflows install memfile from a git URL, such as {source.EXAMPLE}")


def print_next_steps(project: Project, name: str, to_import: str | None) -> None:
    say()
    say(("Next:", "bold"))
    steps = _next_steps(project, name, to_import)
    column = max(len(what) for what, _ in steps) + 2
    for what, how in steps:
        if 2 + column + len(how) <= columns():
            say(f"  {what:<{column}}", (how, "cyan"))
        else:
            say(f"  {what}")
            say((f"    {how}", "cyan"))


def _next_steps(project: Project, name: str, to_import: str | None) -> list[tuple[str, str]]:
    steps = []
    if not project.is_loaded(name):
        steps.append((f"To have it found, set in {project.settings_file}", f'files = ["{name}"]'))
    if install.needs_hook(project, name):
        host, *others = install.hosts_by_fit(project)
        steps.append(("Make your agent load it", f"memfile install {host}"))
        steps.append(("  or, for another agent", ", ".join([*others, "agents-md"])))
    if project.repo and not {"git", "pre-commit"} & {*install.installed(project)}:
        steps.append(("Lint it on every commit", "memfile install git"))
    steps.append(("Add a fact", 'memfile add "FACT" --source FILE:LINE'))
    if to_import:
        command = f"memfile import {shlex.quote(to_import)} --dry-run"
        steps.append(("Bring in what you have", command))
    steps.append(("Before merging", "memfile review"))
    steps.append(("On a schedule", "memfile expire"))
    return steps
