"""Writes docs/commands.md and docs/rules.md from the code. A test fails when they drift."""

import inspect
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import typer.main

from memfile.cli.app import COMMANDS, build
from memfile.lint.engine import RULES

GENERATED = "This page is generated from the code by `make docs`."
CONVENTIONS = """\
| Exit code | Meaning |
|---|---|
| 0 | Clean, or done |
| 1 | Errors found, a review outstanding, or a write refused |
| 2 | Could not run; one sentence names the cause |
| 3 | A bug in memfile |
| 130 | Interrupted |

Results go to stdout and messages to stderr. Nothing prompts without a terminal. An `ID` is an \
entry's id, as `status` shows it, or a unique piece of its text. Outside git, all work but \
`review`, `history`, and the options and installs that use git. \
`memfile --install-completion` sets up your shell's completion.
"""


def commands() -> Iterator[str]:
    root: Any = typer.main.get_command(build())
    yield from ("# Commands", "", GENERATED, "", CONVENTIONS)
    for panel, names in COMMANDS.items():
        yield from (f"## {panel}", "")
        for name in names:
            command = root.commands[name]
            for sub, each in getattr(command, "commands", {"": command}).items():
                yield from _command(f"{name} {sub}".strip(), each)


def _command(name: str, command: Any) -> Iterator[str]:
    text, _, example = inspect.cleandoc(command.help).rpartition("Example: ")
    yield from (f"### `memfile {name}`", "", text.strip(), "", "```sh", example, "```", "")
    if command.params:
        yield from ("| Argument or option | Meaning |", "|---|---|")
    for param in command.params:
        is_option = param.param_type_name == "option"
        label = ", ".join(param.opts) if is_option else param.name.upper()
        if is_option and not param.is_flag:
            choices = "\\|".join(map(str, getattr(param.type, "choices", ())))
            label += f" {choices or param.metavar or param.name.upper()}"
        default = "" if param.default in (None, False, "") else f" Default: `{param.default}`."
        required = " Required." if is_option and param.required else ""
        yield f"| `{label}` | {param.help or ''}{default}{required} |"
    yield ""


def rules() -> Iterator[str]:
    yield from ("# Rules", "", f"{GENERATED} `memfile rules NAME` prints the same.", "")
    yield (
        "An error fails `lint`; a warning fails it only with `--strict`. With `--staged`, only "
        "what the commit brings can fail: older faults, and what the calendar did, block nobody. "
        "[Settings](settings.md) change a severity or excuse one entry."
    )
    yield from ("", "| Rule | In a memory file | In a free-form file |", "|---|---|---|")
    for rule in RULES.values():
        yield f"| [`{rule.name}`](#{rule.name}) | {rule.severity} | {rule.free_form or ''} |"
    for group, members in groupby(RULES.values(), key=lambda rule: rule.group):
        yield from ("", f"## {group}")
        for rule in members:
            yield from ("", f"### {rule.name}", "", f"{rule.summary} {rule.why}", "")
            yield from ("```text", "Bad:", rule.bad, "", "Good:", rule.good, "```")


def pages() -> dict[str, str]:
    made = {"commands.md": commands(), "rules.md": rules()}
    return {name: "\n".join(lines).strip() + "\n" for name, lines in made.items()}


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8")
