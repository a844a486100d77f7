"""Letting an agent run, without asking, the commands that are meant for it."""

from pathlib import Path
from typing import Any

from memfile.errors import MemfileError
from memfile.hosts.record import Permissions
from memfile.hosts.table import HOOKS, HOSTS
from memfile.install import jsonc
from memfile.install.plan import Plan

# These only read, or write through the gate, whose changes a person reviews.
COMMANDS = ("add", "propose", "notes", "search", "context")


def allow(plan: Plan) -> None:
    permissions = HOOKS[plan.target].permissions
    file = _file(plan, permissions)
    if not permissions or not file:
        return
    present = _list_in(plan.read(file), file, permissions)
    if present is None and permissions.only_extends:
        return
    missing = [rule for rule in _rules(permissions) if rule not in (present or [])]
    if not missing:
        return

    def with_rules(text: str) -> str:
        for rule in missing:
            text = jsonc.add_to_list(text, permissions.address, rule)
        return text

    plan.edit(file, with_rules)
    commands = ", ".join(f"`memfile {command}`" for command in COMMANDS)
    setting = ".".join(permissions.address)
    plan.notes.append(f"`{setting}` in {file} lets the agent run these unasked: {commands}.")
    if permissions.hides_users and present is None and not plan.for_user:
        plan.notes.append(f"In this project, that list replaces a `{setting}` of the user's own.")


def withdraw(plan: Plan) -> None:
    permissions = HOOKS[plan.target].permissions
    file = _file(plan, permissions)
    if not permissions or not file:
        return

    def without_rules(text: str) -> str:
        present = _list_in(text, file, permissions) or []
        for index, rule in reversed(list(enumerate(present))):
            if rule in _rules(permissions):
                address = (*permissions.address, index)
                text = jsonc.delete(text, address, keep_empty=permissions.only_extends)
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
