"""`install claude|codex|cursor|gemini|copilot`: hooks that run `memfile hook HOST`."""

import re
import shutil
import tomllib
from collections.abc import Iterator
from typing import Any

from memfile.errors import MemfileError
from memfile.hosts.table import HOOKS
from memfile.install import jsonc, marked
from memfile.install.plan import Plan


def install(plan: Plan) -> None:
    hooks = HOOKS[plan.target]
    if "hooks" in _toml_settings(plan) and not plan.read(hooks.file):
        # Codex warns when a folder has both forms.
        plan.edit(hooks.toml_file, lambda text: _with_toml_hooks(text, plan.target))
    else:
        plan.edit(hooks.file, lambda text: _with_hooks(text, plan.target))

    if is_switched_off(plan):
        plan.notes.append(f"These settings turn hooks off, so {plan.target} will not run memfile.")
    if not shutil.which("memfile"):
        plan.notes.append("The hooks do nothing until `memfile` is on the agent's PATH.")
    if hooks.note and plan.changes:
        plan.notes.append(hooks.note)


def is_switched_off(plan: Plan) -> bool:
    file = HOOKS[plan.target].file
    features = _toml_settings(plan).get("features")
    is_off = isinstance(features, dict) and features.get("hooks") is False
    return is_off or jsonc.load(plan.read(file), file).get("disableAllHooks") is True


def remove(plan: Plan) -> None:
    hooks = HOOKS[plan.target]
    plan.edit(hooks.file, lambda text: _without_hooks(text, plan.target))
    if hooks.toml_file:
        plan.edit(hooks.toml_file, lambda text: marked.drop(text, hooks.toml_file))


def is_installed(plan: Plan) -> bool:
    hooks = HOOKS[plan.target]
    if hooks.toml_file and marked.has_block(plan.read(hooks.toml_file)):
        return True
    return any(_ours(plan.read(hooks.file), plan.target))


def _entries(target: str) -> dict[str, dict[str, Any]]:
    """The settings for each event, by the host's name for it."""
    hooks = HOOKS[target]
    entries = {}
    for event in hooks.events.values():
        arguments = target if hooks.names_event else f"{target} {event.name}"
        matcher = {"matcher": event.tools} if event.tools else {}
        # `; exit 0` means the same in sh and PowerShell: a missing memfile blocks nobody's work.
        entries[event.name] = {**matcher, **hooks.entry(f"memfile hook {arguments}; exit 0")}
    return entries


def _hooks_in(text: str, target: str) -> dict[str, Any]:
    host = HOOKS[target]
    hooks = jsonc.load(text, host.file).get("hooks", {})
    if isinstance(hooks, dict) and all(
        isinstance(hooks.get(e, []), list) for e in _entries(target)
    ):
        return hooks
    raise MemfileError(f"In {host.file}, `hooks` must hold a list for each event.")


def _ours(text: str, target: str) -> Iterator[jsonc.Address]:
    """Where memfile's hooks are, also those that a team has adapted or regrouped."""

    def is_ours(hook: Any) -> bool:
        command = hook.get("command") or hook.get("bash") if isinstance(hook, dict) else ""
        return bool(re.search(rf"\bmemfile\S* hook {target}\b", str(command)))

    hooks = _hooks_in(text, target)
    for event in _entries(target):
        for index, entry in enumerate(hooks.get(event, [])):
            group = entry.get("hooks") if isinstance(entry, dict) else None
            group = group if isinstance(group, list) else [entry]
            places = [place for place, hook in enumerate(group) if is_ours(hook)]
            if places and len(places) == len(group):
                yield "hooks", event, index
            elif places:
                yield "hooks", event, index, "hooks", places[0]


def _with_hooks(text: str, target: str) -> str:
    host = HOOKS[target]
    present = {address[1] for address in _ours(text, target)}
    text = text if text.strip() else "{}\n"
    if host.is_versioned and "version" not in jsonc.load(text, host.file):
        text = jsonc.append(text, (), 1, "version")
    for event, entry in _entries(target).items():
        if event in present:
            continue
        if "hooks" not in jsonc.load(text, host.file):
            text = jsonc.append(text, (), {event: [entry]}, "hooks")
        elif event not in _hooks_in(text, target):
            text = jsonc.append(text, ("hooks",), [entry], event)
        else:
            text = jsonc.append(text, ("hooks", event), entry)
    return text


def _without_hooks(text: str, target: str) -> str:
    rest = text
    while address := next(_ours(rest, target), None):
        rest = jsonc.delete(rest, address)
    is_bare = rest != text and "".join(rest.split()) in ("{}", '{"version":1}')
    return "" if is_bare else rest


def _toml_settings(plan: Plan) -> dict[str, Any]:
    file = HOOKS[plan.target].toml_file
    try:
        return tomllib.loads(plan.read(file)) if file else {}
    except tomllib.TOMLDecodeError as error:
        raise MemfileError(f"{file} is not valid TOML: {error}.") from None


def _with_toml_hooks(text: str, target: str) -> str:
    import tomlkit

    file = HOOKS[target].toml_file
    hooks = {event: [entry] for event, entry in _entries(target).items()}
    edited = marked.put(text, file, tomlkit.dumps({"hooks": hooks}))
    try:
        tomllib.loads(edited)
    except tomllib.TOMLDecodeError:
        raise MemfileError(
            f"{file} lists its hooks inline; write them as [[hooks.EVENT]] tables first."
        ) from None
    return edited
