"""`install claude|codex|cursor|gemini|copilot`: hooks that run `memfile hook HOST`."""

import re
import shutil
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memfile.errors import MemfileError
from memfile.hosts.installed import command_pattern
from memfile.hosts.record import Hooks
from memfile.hosts.table import HOOKS, HOSTS
from memfile.install import jsonc, marked, permissions
from memfile.install.plan import Plan
from memfile.install.raw_import import raw_importers


def install(plan: Plan) -> None:
    hooks = HOOKS[plan.target]
    file = _json_file(plan)
    toml_file = _toml_file(plan)
    if toml_file and _has_hooks_in_toml(plan) and not plan.read(file):
        # Codex warns when a folder has both forms.
        plan.edit(toml_file, lambda text: _with_toml_hooks(text, plan))
    else:
        plan.edit(file, lambda text: _with_hooks(_upgraded(text, plan), plan))
    permissions.allow(plan)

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
            "The hook can withhold those once that import or link is gone."
        )


def remove(plan: Plan) -> None:
    permissions.withdraw(plan)
    plan.edit(_json_file(plan), lambda text: _without_hooks(text, plan))
    if toml_file := _toml_file(plan):
        plan.edit(toml_file, lambda text: marked.drop(text, str(toml_file)))


def is_installed(plan: Plan) -> bool:
    toml_file = _toml_file(plan)
    if toml_file and marked.has_block(plan.read(toml_file)):
        return True
    return any(_ours(plan.read(_json_file(plan)), plan))


def is_switched_off(plan: Plan) -> bool:
    features = _toml_settings(plan).get("features")
    if isinstance(features, dict) and features.get("hooks") is False:
        return True
    file = _json_file(plan)
    return jsonc.load(plan.read(file), str(file)).get("disableAllHooks") is True


def raw_imports(plan: Plan) -> list[tuple[str, str]]:
    """Each file that makes the host load a memory file raw, with that memory file."""
    project = plan.project
    found = []
    for name in filter(project.is_loaded, project.memory_files()):
        folder = name.rpartition("/")[0]
        importers = raw_importers(project, plan.target, name, folder or ".")
        found += [(file, name) for file in importers if file != name]
    return found


def _json_file(plan: Plan) -> str | Path:
    hooks = HOOKS[plan.target]
    return Path(HOSTS[plan.target].user_path(hooks.user_file)) if plan.for_user else hooks.file


def _toml_file(plan: Plan) -> str | Path | None:
    name = HOOKS[plan.target].toml_file
    if name and plan.for_user:
        return Path(HOSTS[plan.target].user_path(Path(name).name))
    return name or None


def _entries(plan: Plan) -> dict[str, dict[str, Any]]:
    """The settings for each event, by the host's name for it."""
    hooks = HOOKS[plan.target]
    entries = {}
    for event in hooks.events.values():
        words = ["memfile", "hook", plan.target]
        if not hooks.names_event:
            words.append(event.name)
        if plan.for_user:
            words.append("--user")
        matcher = {"matcher": event.matcher} if event.matcher else {}
        entries[event.name] = matcher | hooks.entry(" ".join(words) + hooks.command_ending)
    return entries


def _hooks_in(text: str, plan: Plan) -> dict[str, Any]:
    file = _json_file(plan)
    hooks = jsonc.load(text, str(file)).get("hooks", {})
    if isinstance(hooks, dict) and all(isinstance(hooks.get(e, []), list) for e in _entries(plan)):
        return hooks
    raise MemfileError(f"In {file}, `hooks` must hold a list for each event.")


def _ours(text: str, plan: Plan) -> Iterator[jsonc.Address]:
    """Where memfile's hooks are, also those that a team has adapted or regrouped."""

    def is_ours(hook: Any) -> bool:
        command = hook.get("command") or hook.get("bash") if isinstance(hook, dict) else ""
        return bool(re.search(command_pattern(plan.target), str(command)))

    hooks = _hooks_in(text, plan)
    for event in _entries(plan):
        for index, entry in enumerate(hooks.get(event, [])):
            group = entry.get("hooks") if isinstance(entry, dict) else None
            group = group if isinstance(group, list) else [entry]
            places = [place for place, hook in enumerate(group) if is_ours(hook)]
            if places and len(places) == len(group):
                yield "hooks", event, index
            elif places:
                yield "hooks", event, index, "hooks", places[0]


def _upgraded(text: str, plan: Plan) -> str:
    """`text` with the entries of an earlier version brought up to date, in place."""
    present = _hooks_in(text, plan)
    for address in list(_ours(text, plan)):
        _, event, index, *in_shared_group = address
        if in_shared_group:  # whose matcher is the team's
            continue
        entry = present[str(event)][index]
        for key, value in _upgrades(entry, _entries(plan)[str(event)], HOOKS[plan.target]):
            text = jsonc.replace(text, (*address, key), value)
    return text


def _upgrades(
    entry: dict[str, Any], wanted: dict[str, Any], hooks: Hooks
) -> Iterator[tuple[str, str]]:
    matcher = entry.get("matcher")
    if isinstance(matcher, str) and matcher not in ("", "*", ".*") and "matcher" in wanted:
        tools = matcher.split("|")
        if missing := [tool for tool in wanted["matcher"].split("|") if tool not in tools]:
            yield "matcher", "|".join([*tools, *missing])
    command = str(entry.get("command"))
    if command.endswith(Hooks.command_ending) and not hooks.command_ending:
        yield "command", command.removesuffix(Hooks.command_ending)


def _with_hooks(text: str, plan: Plan) -> str:
    present = {address[1] for address in _ours(text, plan)}
    text = text if text.strip() else "{}\n"
    if HOOKS[plan.target].is_versioned and "version" not in jsonc.load(text, ""):
        text = jsonc.append(text, (), 1, "version")
    for event, entry in _entries(plan).items():
        if event not in present:
            text = jsonc.add_to_list(text, ("hooks", event), entry)
    return text


def _without_hooks(text: str, plan: Plan) -> str:
    rest = text
    while address := next(_ours(rest, plan), None):
        rest = jsonc.delete(rest, address)
    is_bare = rest != text and "".join(rest.split()) in ("{}", '{"version":1}')
    return "" if is_bare else rest


def _toml_settings(plan: Plan) -> dict[str, Any]:
    file = _toml_file(plan)
    try:
        return tomllib.loads(plan.read(file)) if file else {}
    except tomllib.TOMLDecodeError as error:
        raise MemfileError(f"{file} is not valid TOML: {error}.") from None


def _has_hooks_in_toml(plan: Plan) -> bool:
    """Codex also keeps its record of trusted hooks under `hooks`, as a table."""
    hooks = _toml_settings(plan).get("hooks")
    return isinstance(hooks, dict) and any(isinstance(value, list) for value in hooks.values())


def _with_toml_hooks(text: str, plan: Plan) -> str:
    import tomlkit

    file = str(_toml_file(plan))
    hooks = {event: [entry] for event, entry in _entries(plan).items()}
    edited = marked.put(text, file, tomlkit.dumps({"hooks": hooks}))
    try:
        tomllib.loads(edited)
    except tomllib.TOMLDecodeError:
        raise MemfileError(
            f"{file} lists its hooks inline; write them as [[hooks.EVENT]] tables first."
        ) from None
    return edited
