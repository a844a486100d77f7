"""Letting an agent run, without asking, the commands that are meant for it."""

import json
from pathlib import Path
from typing import Any

from memfile.errors import MemfileError
from memfile.hosts.record import Permissions
from memfile.hosts.table import HOOKS, HOSTS
from memfile.install import jsonc, marked
from memfile.install.plan import Plan

# These only read, or write through the gate, whose changes a person reviews.
COMMANDS = ("add", "propose", "notes", "search", "context")


def allow(plan: Plan) -> None:
    permissions = HOOKS[plan.target].permissions
    file = _file(plan, permissions)
    if not permissions or not file:
        return
    if plan.for_user and permissions.user_policy:
        commands = json.dumps([f"memfile {command}" for command in COMMANDS])
        policy = permissions.user_policy.format(commands)
        if policy not in plan.read(file):
            plan.edit(file, lambda text: marked.put(text, str(file), policy))
            _note_allowed(plan, str(file))
        return

    present = _list_in(plan.read(file), file, permissions) or []
    shell_tool = permissions.rule.partition("(")[0]
    has_commands = any(str(rule).startswith(f"{shell_tool}(") for rule in present)
    if permissions.only_extends and not has_commands:
        return
    missing = [rule for rule in _rules(permissions) if rule not in present]

    def with_rules(text: str) -> str:
        for rule in missing:
            text = jsonc.add_to_list(text, permissions.address, rule)
        return text

    if missing:
        plan.edit(file, with_rules)
        _note_allowed(plan, f"`{'.'.join(permissions.address)}` in {file}")


def _note_allowed(plan: Plan, place: str) -> None:
    commands = ", ".join(f"`memfile {command}`" for command in COMMANDS)
    plan.notes.append(f"{place} lets the agent run these unasked: {commands}.")


def withdraw(plan: Plan) -> None:
    permissions = HOOKS[plan.target].permissions
    file = _file(plan, permissions)
    if not permissions or not file:
        return
    if plan.for_user and permissions.user_policy:
        plan.edit(file, lambda text: marked.drop(text, str(file)))
        return

    def without_rules(text: str) -> str:
        present = _list_in(text, file, permissions) or []
        for index, rule in reversed(list(enumerate(present))):
            if rule in _rules(permissions):
                text = jsonc.delete(text, (*permissions.address, index))
        return text

    plan.edit(file, without_rules)


def _rules(permissions: Permissions) -> list[str]:
    return [permissions.rule.format(command) for command in COMMANDS]


def _file(plan: Plan, permissions: Permissions | None) -> str | Path | None:
    if not permissions:
        return None
    if plan.for_user:
        return Path(HOSTS[plan.target].user_path(permissions.user_file))
    return permissions.file


def _list_in(text: str, file: str | Path, permissions: Permissions) -> list[Any] | None:
    table_key, list_key = permissions.address
    table = jsonc.load(text, str(file)).get(table_key, {})
    if isinstance(table, dict) and isinstance(table.get(list_key, []), list):
        return table.get(list_key)
    raise MemfileError(f"In {file}, `{table_key}.{list_key}` must be a list.")
