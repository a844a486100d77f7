"""`install github`: a workflow that checks pull requests, and a weekly one that expires facts."""

import re
from functools import partial
from typing import Any

import tomlkit

from memfile.errors import MemfileError
from memfile.install import source
from memfile.install.plan import Plan
from memfile.project import Project, settings
from memfile.system import template

WORKFLOWS = ("memfile.yml", "memfile-expire.yml")

_FOLDER = ".github/workflows"
_SOURCE_LINE = r'(?m)^(\s*MEMFILE_SOURCE: )"(.*)"'
_SETTING = "upstream_reviewed"
_SETTING_LINE = f"{_SETTING} = true  # set by `memfile install github`\n"


def install(plan: Plan) -> None:
    plan.project.require_repo("`install github`")
    given = source.parse(plan.source) if plan.source else None
    requirement = given.requirement if given else _present_requirement(plan) or _own_requirement()
    for name in WORKFLOWS:
        plan.edit(f"{_FOLDER}/{name}", partial(_workflow, name, requirement))
    settings_file, table = _settings(plan.project)
    if not {_SETTING, _SETTING.replace("_", "-")} & table.keys():
        plan.edit(settings_file, partial(_with_setting, settings_file))
    if given and not given.is_remote:
        plan.notes.append(f"GitHub's own runners cannot reach {given.url}.")
    plan.notes += [
        "To make a person approve memory changes, require code-owner review and put in CODEOWNERS:",
        *(f"  {line}" for line in _code_owners(plan.project, settings_file)),
        "For the weekly pull request, let Actions create pull requests in the repository settings.",
    ]


def remove(plan: Plan) -> None:
    for name in WORKFLOWS:
        file = f"{_FOLDER}/{name}"
        text = plan.read(file)
        if line := re.search(_SOURCE_LINE, text):
            if text == template.render(f"install/{name}", source=line[2]):
                plan.edit(file, lambda _: "")
            else:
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


def _own_requirement() -> str:
    if origin := source.of_this_copy():
        return origin.requirement
    raise MemfileError(
        "This copy of memfile has no git URL that a CI runner could reach; give one with --from."
    )


def _workflow(name: str, requirement: str, text: str) -> str:
    """A new workflow, or the team's present one with nothing changed but memfile's source."""
    if not text:
        return template.render(f"install/{name}", source=requirement)
    if not re.search(_SOURCE_LINE, text):
        raise MemfileError(f"{_FOLDER}/{name} exists and is not memfile's; rename it first.")
    return re.sub(_SOURCE_LINE, lambda line: f'{line[1]}"{requirement}"', text)


def _settings(project: Project) -> tuple[str, dict[str, Any]]:
    """The settings file that is in force, or the one to create, and its table."""
    for name in settings.FILES:
        if (table := settings.table_in(name, project.tree.read(name))) is not None:
            return name, table
    return settings.OWN_FILE, {}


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


def _code_owners(project: Project, settings_file: str) -> list[str]:
    names = [name for name in project.shared_files() if not project.is_store(name)]
    header = project.load(names[0]).header if names else None
    named = re.search(r"[\w.+-]*@[\w./-]+", header.get("owner")) if header else None
    paths = [*names, settings_file, f"{_FOLDER}/memfile*.yml"]
    if any(map(project.is_store, project.shared_files())):
        paths.append(f"{project.store_folder}/")
    escaped = (path.replace(" ", "\\ ") for path in paths)
    return [f"/{path} {named[0] if named else '@OWNER'}" for path in escaped]
