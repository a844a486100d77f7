"""The files that hold settings: what they say, and changing that part of them alone."""

import json
from collections.abc import Mapping, MutableMapping
from contextlib import suppress
from typing import Any

from memfile.errors import MemfileError
from memfile.hosts import table as hosts
from memfile.project import Project, globs, protection, settings
from memfile.system.disk import decode

_INIT_LINE = "instructions = true"


def names_in(project: Project) -> list[str]:
    """The files that are compared whole: the settings, the signers, and protected code."""
    signers = globs.cleaned(project.settings.allowed_signers)
    protected = [n for n in protection.protected_files(project) if holds_settings(project, n)]
    return list(dict.fromkeys([*settings.FILES, *filter(None, [signers]), *protected]))


def holds_settings(project: Project, name: str) -> bool:
    if name in (*settings.FILES, globs.cleaned(project.settings.allowed_signers)):
        return True
    is_prose = hosts.is_markdown(name) or project.is_loaded(name)
    return not is_prose and protection.is_protected(project, name)


def text_of(name: str, data: bytes | None) -> str | None:
    """What a settings file says to memfile, without comments, layout or other tools' tables."""
    if data is None:
        return None
    if name in settings.FILES:
        with suppress(MemfileError):  # one that cannot be read is compared line by line
            table = settings.table_in(name, data)
            return None if table is None else "\n".join(map(_line, sorted(table.items())))
    return "\n".join(data.decode(errors="replace").splitlines())


def _line(setting: tuple[str, Any]) -> str:
    key, value = setting
    return f"{key} = {json.dumps(value, sort_keys=True, default=str)}"


def is_what_init_adds(project: Project, name: str, old: str | None, new: str | None) -> bool:
    """Whether the change from one `text_of` to another only switches `instructions` on."""
    before, after = (set((text or "").splitlines()) for text in (old, new))
    if name not in settings.FILES or after != before | {_INIT_LINE}:
        return False
    # A new .memfile.toml would switch off what pyproject.toml says.
    is_new_file = name == settings.OWN_FILE and old is None
    return not (is_new_file and text_of(settings.PYPROJECT, project.read(settings.PYPROJECT)))


def with_values(name: str, data: bytes | None, values: Mapping[str, Any]) -> bytes:
    """The settings file with these keys set; None takes one out."""
    import tomlkit

    text, encoding = decode(data or b"", name)
    document = tomlkit.parse(text)
    table: MutableMapping[str, Any] = document
    if name == settings.PYPROJECT or list(document) == ["tool"]:
        tools = document.setdefault("tool", tomlkit.table(is_super_table=True))
        table = tools.setdefault("memfile", tomlkit.table())
    for key, value in values.items():
        if value is None:
            table.pop(key, None)
        else:
            table[key] = value
    return encoding.encode(tomlkit.dumps(document))


def with_settings_of(name: str, target: bytes | None, source: bytes | None) -> bytes | None:
    """`target` with the memfile settings of `source`. The rest of a pyproject.toml stays."""
    if name != settings.PYPROJECT:
        return source
    import tomlkit

    text, encoding = decode(target or b"", name)
    document = tomlkit.parse(text)
    table = tomlkit.parse(decode(source or b"", name)[0]).get("tool", {}).get("memfile")
    if table is not None:
        document.setdefault("tool", tomlkit.table(is_super_table=True))["memfile"] = table
    elif "memfile" in document.get("tool", {}):
        document.get("tool", {}).pop("memfile")
    return encoding.encode(tomlkit.dumps(document))
