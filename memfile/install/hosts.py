"""`install claude|codex|cursor|gemini|copilot`: hooks that run `memfile hook HOST`."""

import re
import shutil
import tomllib
from collections.abc import Iterator
from typing import Any, NamedTuple

from memfile.errors import MemfileError
from memfile.install import jsonc, marked
from memfile.install.plan import Plan

_CODEX_CONFIG = ".codex/config.toml"
_SECONDS = 30


class Host(NamedTuple):
    file: str
    events: tuple[str, str, str, str]  # a session starts, a prompt, before a tool, a turn ends
    edit_tools: str
    note: str = ""


_CLAUDE_EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop")
HOSTS = {
    "claude": Host(".claude/settings.json", _CLAUDE_EVENTS, "Edit|Write|MultiEdit"),
    "codex": Host(
        ".codex/hooks.json",
        _CLAUDE_EVENTS,
        "apply_patch",
        "Codex skips new hooks until you trust them in /hooks.",
    ),
    "cursor": Host(
        ".cursor/hooks.json",
        ("sessionStart", "beforeSubmitPrompt", "preToolUse", "stop"),
        "Write|Delete",
    ),
    "gemini": Host(
        ".gemini/settings.json",
        ("SessionStart", "BeforeAgent", "BeforeTool", "AfterAgent"),
        "write_file|replace",
    ),
    "copilot": Host(
        ".github/hooks/memfile.json",
        ("sessionStart", "userPromptSubmitted", "preToolUse", "agentStop"),
        "create|edit|str_replace_editor|apply_patch",
        "Copilot's cloud agent needs memfile installed by copilot-setup-steps.yml.",
    ),
}
_VERSIONED = ("cursor", "copilot")


def install(plan: Plan) -> None:
    host = HOSTS[plan.target]
    codex = _toml(plan.read(_CODEX_CONFIG)) if plan.target == "codex" else {}
    if "hooks" in codex and not plan.read(host.file):  # Codex warns when a folder has both forms
        plan.edit(_CODEX_CONFIG, _with_toml_hooks)
    else:
        plan.edit(host.file, lambda text: _with_hooks(text, plan.target))

    if is_switched_off(plan):
        plan.notes.append(f"These settings turn hooks off, so {plan.target} will not run memfile.")
    if not shutil.which("memfile"):
        plan.notes.append("The hooks do nothing until `memfile` is on the agent's PATH.")
    if host.note and plan.changes:
        plan.notes.append(host.note)


def is_switched_off(plan: Plan) -> bool:
    file = HOSTS[plan.target].file
    features = _toml(plan.read(_CODEX_CONFIG)).get("features") if plan.target == "codex" else None
    is_off = isinstance(features, dict) and features.get("hooks") is False
    return is_off or jsonc.load(plan.read(file), file).get("disableAllHooks") is True


def remove(plan: Plan) -> None:
    plan.edit(HOSTS[plan.target].file, lambda text: _without_hooks(text, plan.target))
    if plan.target == "codex":
        plan.edit(_CODEX_CONFIG, lambda text: marked.drop(text, _CODEX_CONFIG))


def is_installed(plan: Plan) -> bool:
    if plan.target == "codex" and marked.has_block(plan.read(_CODEX_CONFIG)):
        return True
    return any(_ours(plan.read(HOSTS[plan.target].file), plan.target))


def _entry(target: str, event: str) -> dict[str, Any]:
    # `; exit 0` means the same in sh and PowerShell: a missing memfile blocks nobody's work.
    # Copilot alone does not name the event in what it sends.
    command = f"memfile hook {target}{f' {event}' if target == 'copilot' else ''}; exit 0"
    host = HOSTS[target]
    matcher = {"matcher": host.edit_tools} if event == host.events[2] else {}
    if target == "cursor":
        return {**matcher, "command": command, "timeout": _SECONDS}
    if target == "copilot":
        commands = {"bash": command, "powershell": command}
        return {**matcher, "type": "command", **commands, "timeoutSec": _SECONDS}
    timeout = _SECONDS * 1000 if target == "gemini" else _SECONDS
    return {**matcher, "hooks": [{"type": "command", "command": command, "timeout": timeout}]}


def _hooks_in(text: str, target: str) -> dict[str, Any]:
    host = HOSTS[target]
    hooks = jsonc.load(text, host.file).get("hooks", {})
    if isinstance(hooks, dict) and all(isinstance(hooks.get(e, []), list) for e in host.events):
        return hooks
    raise MemfileError(f"In {host.file}, `hooks` must hold a list for each event.")


def _ours(text: str, target: str) -> Iterator[jsonc.Address]:
    """Where memfile's hooks are, also those that a team has adapted or regrouped."""

    def is_ours(hook: Any) -> bool:
        command = hook.get("command") or hook.get("bash") if isinstance(hook, dict) else ""
        return bool(re.search(rf"\bmemfile\S* hook {target}\b", str(command)))

    hooks = _hooks_in(text, target)
    for event in HOSTS[target].events:
        for index, entry in enumerate(hooks.get(event, [])):
            group = entry.get("hooks") if isinstance(entry, dict) else None
            group = group if isinstance(group, list) else [entry]
            places = [place for place, hook in enumerate(group) if is_ours(hook)]
            if places and len(places) == len(group):
                yield "hooks", event, index
            elif places:
                yield "hooks", event, index, "hooks", places[0]


def _with_hooks(text: str, target: str) -> str:
    host = HOSTS[target]
    present = {address[1] for address in _ours(text, target)}
    text = text if text.strip() else "{}\n"
    if target in _VERSIONED and "version" not in jsonc.load(text, host.file):
        text = jsonc.append(text, (), 1, "version")
    for event in (event for event in host.events if event not in present):
        entry = _entry(target, event)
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


def _toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise MemfileError(f"{_CODEX_CONFIG} is not valid TOML: {error}.") from None


def _with_toml_hooks(text: str) -> str:
    import tomlkit

    hooks = {event: [_entry("codex", event)] for event in HOSTS["codex"].events}
    edited = marked.put(text, _CODEX_CONFIG, tomlkit.dumps({"hooks": hooks}))
    try:
        tomllib.loads(edited)
    except tomllib.TOMLDecodeError:
        raise MemfileError(
            f"{_CODEX_CONFIG} lists its hooks inline; write them as [[hooks.EVENT]] tables first."
        ) from None
    return edited
