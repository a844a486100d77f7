"""What `init` created, and what to do next."""

import posixpath
from typing import Any, NamedTuple

from memfile import install
from memfile.project import Project
from memfile.report.terminal import say, tell, write
from memfile.tokens import Count


class CreatedView(NamedTuple):
    name: str
    text: str
    cost: Count
    budget: int
    dry_run: bool

    def as_json(self) -> dict[str, Any]:
        return {
            "path": self.name,
            **self.cost._asdict(),
            "budget": self.budget,
            "dry_run": self.dry_run,
        }

    def print_text(self) -> None:
        if self.dry_run:
            tell(f"Would create {self.name}:")
            write(self.text)
        else:
            say((f"Created {self.name}", "bold green"), f" ({self.cost} of {self.budget} tokens).")


def tell_estimates(cause: str) -> None:
    tell((f"Token counts are estimates until `memfile tokenizer` works: {cause}", "dim"))


def print_installed(summary: list[str]) -> None:
    for line in summary:
        say(line)


def print_next_steps(project: Project, name: str) -> None:
    say()
    say(("Next:", "bold"))
    for what, how in _next_steps(project, name):
        say(f"  {what:<44}", (how, "cyan"))


def _next_steps(project: Project, name: str) -> list[tuple[str, str]]:
    steps = []
    if not project.is_loaded(name):
        steps.append(("Let memfile find it: in .memfile.toml, set", f'files = ["{name}"]'))
    if not install.loaders(project, name):
        host, *others = install.hosts_by_fit(project)
        steps.append(("Make your agent load it", f"memfile install {host}"))
        steps.append(("  or, for another agent", ", ".join([*others, "agents-md"])))
    if project.repo and not {"git", "pre-commit"} & {*install.installed(project)}:
        steps.append(("Lint it on every commit", "memfile install git"))
    steps.append(("Add a fact", 'memfile add "FACT" --source FILE:LINE'))
    for usual in ("CLAUDE.md", "AGENTS.md"):
        beside = posixpath.join(posixpath.dirname(name), usual)
        if project.read(beside):
            steps.append(("Bring in what you have", f"memfile import {beside}"))
            break
    steps.append(("Before merging", "memfile review"))
    steps.append(("On a schedule", "memfile expire"))
    return steps
