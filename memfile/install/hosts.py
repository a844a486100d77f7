"""`install claude|codex|cursor|gemini|copilot`: hooks that run `memfile hook HOST`."""

import json
import posixpath
import re
import shutil
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memfile.errors import MemfileError
from memfile.hosts.table import HOOKS, HOSTS
from memfile.install import jsonc
from memfile.install.plan import Plan, has_block, with_block
from memfile.project import Project, imports
from memfile.project.chain import chain_for
from memfile.project.host_settings import command_pattern

# An agent may run these unasked: they only read, or make changes that a person reviews.
COMMANDS = ("add", "propose", "notes", "search", "context")

_PLAIN_COMMAND = r'"memfile hook [\w -]+(?:; exit 0)?"'


def install(plan: Plan) -> None:
    hooks = HOOKS[plan.target]
    if _has_hooks_in_toml(plan) and not plan.read(_json_file(plan)):
        # Codex warns when a folder has both forms.
        plan.edit(_toml_file(plan), lambda text: _with_toml_hooks(text, plan))
    else:
        plan.edit(_json_file(plan), lambda text: _with_hooks(text, plan))
    _permit(plan, COMMANDS)

    if is_switched_off(plan):
        plan.notes.append(f"These settings turn hooks off, so {plan.target} will not run memfile.")
    if not shutil.which("memfile"):
        plan.notes.append("The hooks do nothing until `memfile` is on the agent's PATH.")
    if hooks.note and plan.changes:
        plan.notes.append(hooks.note)
    if plan.changes and not (hooks.runs_in_subfolders or plan.for_user):
        plan.notes.append(
            f"{HOSTS[plan.target].title} runs no project hooks when it starts in a subfolder; "
            f"`memfile install {plan.target} --user` covers that."
        )
    for importer, name in raw_imports(plan):
        plan.notes.append(
            f"{importer} loads {name} as it is, with its overdue, unsafe and proposed lines. "
            "Delete that import or link, so that the hook can withhold them."
        )


def remove(plan: Plan) -> None:
    _permit(plan, ())
    plan.edit(_json_file(plan), lambda text: _without_hooks(text, plan))
    if toml_file := _toml_file(plan):
        plan.set_block(toml_file, "")


def is_installed(plan: Plan) -> bool:
    return has_block(_toml_text(plan)) or any(_our_hooks(plan.read(_json_file(plan)), plan))


def is_switched_off(plan: Plan) -> bool:
    match _toml_settings(plan):
        case {"features": {"hooks": False}}:
            return True
    file = _json_file(plan)
    return jsonc.load(plan.read(file), str(file)).get("disableAllHooks") is True


def _file(plan: Plan, in_project: str, for_user: str) -> str | Path:
    if plan.for_user and in_project:
        return Path(HOSTS[plan.target].user_path(for_user))
    return in_project


def _json_file(plan: Plan) -> str | Path:
    hooks = HOOKS[plan.target]
    return _file(plan, hooks.file, hooks.user_file)


def _entries(plan: Plan) -> dict[str, dict[str, Any]]:
    """The settings for each event, by the host's name for it."""
    hooks = HOOKS[plan.target]
    entries = {}
    for event in hooks.events.values():
        command = f"memfile hook {plan.target}"
        if not hooks.names_event:
            command += f" {event.name}"
        if plan.for_user:
            command += " --user"
        matcher = {"matcher": event.matcher} if event.matcher else {}
        entries[event.name] = matcher | hooks.entry(command + hooks.command_ending)
    return entries


def _our_hooks(text: str, plan: Plan) -> Iterator[tuple[jsonc.Address, Any]]:
    """Memfile's hooks and where they are, also those that a team has wrapped or regrouped."""
    is_ours = re.compile(command_pattern(plan.target)).search
    for event in _entries(plan):
        entries = jsonc.list_at(text, ("hooks", event), str(_json_file(plan)))
        for index, entry in enumerate(entries):
            match entry:
                case {"hooks": [_, _, *_] as group}:
                    for place, hook in enumerate(group):
                        if is_ours(str(hook)):
                            yield ("hooks", event, index, "hooks", place), None
                case _ if is_ours(str(entry)):
                    yield ("hooks", event, index), entry


def _with_hooks(text: str, plan: Plan) -> str:
    """An entry that runs plain `memfile` by itself is replaced. Any other is the team's."""
    if not text.strip():
        text = "{}\n"
    if HOOKS[plan.target].is_versioned and "version" not in jsonc.load(text, str(_json_file(plan))):
        text = jsonc.append(text, (), 1, "version")
    present = {address[1]: (address, entry) for address, entry in _our_hooks(text, plan)}
    for event, wanted in _entries(plan).items():
        if event in present:
            address, entry = present[event]
            if entry == wanted or not re.search(_PLAIN_COMMAND, json.dumps(entry)):
                continue
            text = jsonc.delete(text, address)
        text = jsonc.add_to_list(text, ("hooks", event), wanted)
    return text


def _without_hooks(text: str, plan: Plan) -> str:
    rest = text
    while found := next(_our_hooks(rest, plan), None):
        rest = jsonc.delete(rest, found[0])
    is_bare = rest != text and "".join(rest.split()) in ("{}", '{"version":1}')
    return "" if is_bare else rest


def _toml_file(plan: Plan) -> str | Path:
    """Empty for a host that has none."""
    name = HOOKS[plan.target].toml_file
    return _file(plan, name, posixpath.basename(name))


def _toml_text(plan: Plan) -> str:
    file = _toml_file(plan)
    return plan.read(file) if file else ""


def _toml_settings(plan: Plan) -> dict[str, Any]:
    try:
        return tomllib.loads(_toml_text(plan))
    except tomllib.TOMLDecodeError as error:
        raise MemfileError(f"{_toml_file(plan)} is not valid TOML: {error}.") from None


def _has_hooks_in_toml(plan: Plan) -> bool:
    """Codex also keeps its record of trusted hooks under `hooks`, as a table."""
    hooks = _toml_settings(plan).get("hooks")
    return isinstance(hooks, dict) and list in map(type, hooks.values())


def _with_toml_hooks(text: str, plan: Plan) -> str:
    import tomlkit

    file = str(_toml_file(plan))
    hooks = {event: [entry] for event, entry in _entries(plan).items()}
    edited = with_block(text, file, tomlkit.dumps({"hooks": hooks}))
    try:
        tomllib.loads(edited)
    except tomllib.TOMLDecodeError:
        raise MemfileError(
            f"{file} lists its hooks inline; write them as [[hooks.EVENT]] tables first."
        ) from None
    return edited


def _permit(plan: Plan, commands: tuple[str, ...]) -> None:
    """Plan to let the agent run `commands` unasked, and none of the other `COMMANDS`."""
    permissions = HOOKS[plan.target].permissions
    if not permissions:
        return
    file = _file(plan, permissions.file, permissions.user_file)
    before = dict(plan.changes)

    def with_rules(text: str) -> str:
        present = jsonc.list_at(text, permissions.address, str(file))
        shell_tool = permissions.rule.partition("(")[0]
        if permissions.only_extends and f'"{shell_tool}(' not in json.dumps(present):
            return text
        for command in COMMANDS:
            rule = permissions.rule.format(command)
            if command in commands and rule not in present:
                text = jsonc.add_to_list(text, permissions.address, rule)
            while command not in commands and rule in present:
                text = jsonc.delete(text, (*permissions.address, present.index(rule)))
                present.remove(rule)
        return text

    spelled = [f"memfile {command}" for command in commands]
    if plan.for_user and permissions.user_policy:
        policy = permissions.user_policy.format(json.dumps(spelled))
        plan.set_block(file, policy if commands else "")
    else:
        plan.edit(file, with_rules)
    if commands and plan.changes != before:
        plan.notes.append(f"{file} lets the agent run these unasked: `{'`, `'.join(spelled)}`.")


def raw_importers(project: Project, host: str, name: str, folder: str = "") -> list[str]:
    """The files that surely import `name`, or are links to it, when `host` starts in `folder`."""
    chain = chain_for(project, HOSTS[host], "" if project.is_outside(folder) else folder)
    return list(dict.fromkeys(chain.loaders_of(name, only_sure=True)))


def raw_imports(plan: Plan) -> Iterator[tuple[str, str]]:
    """Each file that makes the host load a memory file as it is, with that memory file."""
    for name in plan.project.loaded_files():
        for file in raw_importers(plan.project, plan.target, name, posixpath.dirname(name)):
            if file != name:
                yield file, name


def take_out_import(plan: Plan, file: str, name: str) -> None:
    """Plan to remove the imports of `name` from `file`."""

    def without_imports(text: str) -> str:
        for found in reversed(imports.find(plan.project.tree, file, text)):
            if found.name != name or not found.is_sure:
                continue
            if found.is_alone:
                line_start = text.rfind("\n", 0, found.start) + 1
                text = text[:line_start] + text[found.end :].partition("\n")[2]
            else:  # in a sentence
                text = f"{text[: found.start]}`memfile context`{text[found.end :]}"
        return text

    plan.edit(file, without_imports)
