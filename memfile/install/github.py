"""`install github`: a workflow that checks pull requests, and a weekly one that expires facts."""

import hashlib
import re
from functools import partial
from typing import Any

import tomlkit

from memfile.errors import MemfileError
from memfile.install import code_owners, source
from memfile.install.plan import Plan
from memfile.project import Project, settings
from memfile.system import template

WORKFLOWS = ("memfile.yml", "memfile-expire.yml")

_FOLDER = ".github/workflows"
_SOURCE_LINE = r'(?m)^(\s*MEMFILE_SOURCE: )"(.*)"'
# The SHA-256 of each workflow that a release wrote, with an empty MEMFILE_SOURCE.
_RELEASED = (
    "72aaf33e0743c748ddc12b57dde5fd80e50fb405abfeb1186981bf3a508de037",
    "db2523754994aa24613311a1b9b79562a7f7d94a61ab7e16dc6a4bc25e2cff41",
)
_SETTING = "upstream_reviewed"
_SETTING_LINE = f"{_SETTING} = true  # set by `memfile install github`\n"


def install(plan: Plan) -> None:
    plan.project.require_repo("`install github`")
    given = source.parse(plan.source) if plan.source else None
    requirement = given.requirement if given else _default_requirement(plan)
    for name in WORKFLOWS:
        _install_workflow(plan, name, requirement)
    settings_file, table = _settings(plan.project)
    if not {_SETTING, _SETTING.replace("_", "-")} & table.keys():
        plan.edit(settings_file, partial(_with_setting, settings_file))
    if given and not given.is_remote:
        plan.notes.append(f"GitHub's own runners cannot reach {given.url}.")
    plan.notes += [
        "To make a person approve memory changes, require code-owner review, "
        "and end CODEOWNERS with:",
        *(f"  {line}" for line in code_owners.lines(plan.project, settings_file)),
        "For the weekly pull request, let Actions create pull requests in the repository settings.",
    ]


def remove(plan: Plan) -> None:
    for name in WORKFLOWS:
        file = f"{_FOLDER}/{name}"
        text = plan.read(file)
        if _is_current(name, text) or _is_released(text):
            plan.edit(file, lambda _: "")
        elif re.search(_SOURCE_LINE, text):
            plan.notes.append(f"{file} has been edited, so it is left for you to delete.")
    settings_file, table = _settings(plan.project)
    plan.edit(settings_file, lambda text: text.replace(_SETTING_LINE, ""))
    if table.get(_SETTING) and _SETTING_LINE not in plan.read(settings_file):
        plan.notes.append(f"{settings_file} still sets {_SETTING}; delete that if nothing reviews.")


def is_installed(plan: Plan) -> bool:
    return bool(_present_requirement(plan))


def _present_requirement(plan: Plan) -> str | None:
    line = re.search(_SOURCE_LINE, plan.read(f"{_FOLDER}/{WORKFLOWS[0]}"))
    return line[2] if line else None


def _default_requirement(plan: Plan) -> str:
    if present := _present_requirement(plan):
        return present
    if origin := source.of_this_copy():
        return origin.requirement
    raise MemfileError(
        "This copy of memfile has no git URL that a CI runner could reach; give one with --from."
    )


def _install_workflow(plan: Plan, name: str, requirement: str) -> None:
    """Write the workflow. In one that the team has edited, only memfile's source changes."""
    file = f"{_FOLDER}/{name}"
    text = plan.read(file)
    if text and not re.search(_SOURCE_LINE, text):
        raise MemfileError(f"{file} exists and is not memfile's; rename it first.")
    # A newer workflow may need a newer memfile, so it comes only with a source to match.
    if not text or (plan.source and _is_released(text)):
        plan.edit(file, lambda _: template.render(f"install/{name}", source=requirement))
        return
    plan.edit(file, partial(_with_source, requirement))
    if _is_released(text):
        plan.notes.append(f"{file} is from an earlier release; --from URL brings it up to date.")
    elif "pull_request" in text and "merge_group" not in text:
        plan.notes.append(f"{file} does not run on `merge_group`, which a merge queue needs.")


def _with_source(requirement: str, text: str) -> str:
    return re.sub(_SOURCE_LINE, lambda line: f'{line[1]}"{requirement}"', text)


def _is_current(name: str, text: str) -> bool:
    return _with_source("", text) == template.render(f"install/{name}", source="")


def _is_released(text: str) -> bool:
    return hashlib.sha256(_with_source("", text).encode()).hexdigest() in _RELEASED


def _settings(project: Project) -> tuple[str, dict[str, Any]]:
    """The settings file that is in force, or the one to create, and its table."""
    name = project.settings_file
    return name, settings.table_in(name, project.tree.read(name)) or {}


def _with_setting(name: str, text: str) -> str:
    document = tomlkit.parse(text)
    if "tool" not in document:
        return _SETTING_LINE + text
    header = re.search(r"(?m)^[ \t]*\[tool\.memfile\].*\n", text)
    if header:
        return text[: header.end()] + _SETTING_LINE + text[header.end() :]
    tools: Any = document["tool"]  # no header line to put ours under
    if "memfile" not in tools:
        raise MemfileError(f"{name} has a `tool` table with no `memfile` in it.")
    tools["memfile"][_SETTING] = True
    return tomlkit.dumps(document)
