"""`install github`: a workflow that checks pull requests, and a weekly one that expires facts."""

import re
from functools import partial
from typing import Any

from memfile.errors import MemfileError
from memfile.hosts import table
from memfile.install import source
from memfile.install.plan import Plan, anchored
from memfile.project import Project, agent_files, settings
from memfile.system import template

WORKFLOWS = ("memfile.yml", "memfile-expire.yml")

_FOLDER = ".github/workflows"
_SOURCE = re.compile(r'(?<=MEMFILE_SOURCE: ").*(?=")')
_SETTING = "upstream_reviewed"
_SETTING_LINE = f"{_SETTING} = true  # set by `memfile install github`\n"
# GitHub uses the first of these that exists, so a new one could replace the present one.
_CODE_OWNERS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")


def install(plan: Plan) -> None:
    plan.require_repo()
    requirement = _requirement(plan)
    for name in WORKFLOWS:
        plan.edit(f"{_FOLDER}/{name}", partial(_updated, plan, name, requirement))
    settings_file, present = _settings(plan.project)
    if not {_SETTING, _SETTING.replace("_", "-")} & present.keys():
        plan.edit(settings_file, partial(_with_setting, settings_file))
    owner = _owner(plan.project)
    plan.notes += [
        "To make a person approve memory changes, require code-owner review, "
        "and end CODEOWNERS with:",
        *(f"  {pattern} {owner}" for pattern in _owned(plan.project)),
        "For the weekly pull request, let Actions create pull requests in the repository settings.",
    ]


def remove(plan: Plan) -> None:
    for name in WORKFLOWS:
        file = f"{_FOLDER}/{name}"
        text = plan.read(file)
        if _SOURCE.sub("", text) == template.render(f"install/{name}", source=""):
            plan.edit(file, lambda _: "")
        elif _SOURCE.search(text):
            plan.notes.append(f"{file} has been edited, so it is left for you to delete.")
    settings_file, present = _settings(plan.project)
    plan.edit(settings_file, lambda text: text.replace(_SETTING_LINE, ""))
    if present.get(_SETTING) and _SETTING_LINE not in plan.read(settings_file):
        plan.notes.append(f"{settings_file} still sets {_SETTING}; delete that if nothing reviews.")


def is_installed(plan: Plan) -> re.Match[str] | None:
    return _SOURCE.search(plan.read(f"{_FOLDER}/{WORKFLOWS[0]}"))


def _requirement(plan: Plan) -> str:
    """Where the workflows get memfile from: as given, as they do now, or where this copy did."""
    if not plan.source and (present := is_installed(plan)):
        return present[0]
    origin = source.of(plan.source)
    if not origin:
        raise MemfileError(
            "This copy of memfile has no git URL that a CI runner could reach; "
            "give one with --from."
        )
    if not origin.is_remote:
        plan.notes.append(f"GitHub's own runners cannot reach {origin.url}.")
    return origin.requirement


def _updated(plan: Plan, name: str, requirement: str, text: str) -> str:
    """The workflow. In one that exists, only memfile's source changes: a team may edit the rest."""
    new = template.render(f"install/{name}", source=requirement)
    if text and not _SOURCE.search(text):
        raise MemfileError(f"{_FOLDER}/{name} exists and is not memfile's; rename it first.")
    updated = _SOURCE.sub(requirement, text) or new
    if updated != new:
        plan.notes.append(
            f"{_FOLDER}/{name} differs from the one that this release writes. "
            "To get that, delete it and run `memfile install github --from URL`."
        )
    return updated


def _settings(project: Project) -> tuple[str, dict[str, Any]]:
    """The settings file that is in force, or the one to create, and its table."""
    name = project.settings_file
    return name, settings.table_in(name, project.tree.read(name)) or {}


def _with_setting(name: str, text: str) -> str:
    import tomlkit

    document: Any = tomlkit.parse(text)
    if "tool" not in document:
        return _SETTING_LINE + text
    if header := re.search(r"(?m)^[ \t]*\[tool\.memfile\].*\n", text):
        return text[: header.end()] + _SETTING_LINE + text[header.end() :]
    if "memfile" not in document["tool"]:
        raise MemfileError(f"{name} has a `tool` table with no `memfile` in it.")
    document["tool"]["memfile"][_SETTING] = True  # it has no header line to put ours under
    return tomlkit.dumps(document)


def _owned(project: Project) -> list[str]:
    """CODEOWNERS patterns for all that agents read and all that guards it, present or not."""
    found = list(project.settings.files)
    for name in table.INSTRUCTION_FILES:
        if name.partition("/")[2] not in table.INSTRUCTION_FILES:  # as `.claude/CLAUDE.md` is
            found.append(f"**/{name}")
    found += [f"**/{folder.path}/" for folder in table.INSTRUCTION_FOLDERS]
    for name in agent_files.reviewed(project):
        is_covered = project.is_loaded(name) or project.is_store(name)
        if not (is_covered or table.is_instruction_name(name)):
            found.append(project.tree.submodule_of(name) or name)
    if not project.is_outside(project.store_folder):
        found.append(f"{project.store_folder}/")
    found += [pattern.partition("#")[0].strip("/") for pattern in project.settings.protected]
    # A new .memfile.toml would take over from pyproject.toml.
    found += [project.settings.allowed_signers, settings.OWN_FILE, project.settings_file]
    found += [f"{_FOLDER}/memfile*.yml", *_CODE_OWNERS]
    return list(dict.fromkeys(map(_as_pattern, filter(None, found))))


def _as_pattern(glob: str) -> str:
    """A glob from the root, as CODEOWNERS spells it. That has no way to escape a bracket."""
    return re.sub(r"[\[\]#\n]", "?", anchored(glob)).replace(" ", "\\ ")


def _owner(project: Project) -> str:
    for name in project.loaded_files():
        header = project.load(name).header
        if header and (address := re.search(r"[\w.+-]*@[\w./-]+", header.get("owner"))):
            return address[0]
    return "@OWNER"
