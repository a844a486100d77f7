"""Front matter that does not do what it was meant to, so that a file loads always or never."""

import posixpath
import re
from collections.abc import Iterator
from difflib import get_close_matches

from memfile.document import Document
from memfile.hosts import table
from memfile.hosts.record import RuleFolder
from memfile.lint.missed_by_hosts import Fault
from memfile.project import rule_files

_GLOB_KEYS = {"files", "patterns"} | {folder.globs_key for folder in table.RULE_FOLDERS}
_MODES = [folder.always for folder in table.RULE_FOLDERS if folder.always]
_KEY = "(?:name|description|paths|globs|applyTo|alwaysApply|trigger|inclusion):"
# It comes after a title or a comment, or lacks one of its two lines of dashes.
_BROKEN = rf"(?:\s|<!--(?s:.*?)-->|#.*\n)*+(?:-{{3,}}\s*)?{_KEY}"
_GIVES_A_ROLE = r"(?i)\byou(?: are|['’]re|r (?:role|job|task))\b|\A.*\bagent\s*\n"
_SIMILAR = 0.8


def faults(document: Document) -> Iterator[Fault]:
    name, text = document.name, document.text
    folder, fields = table.folder_of(name), rule_files.fields(name, text)
    if not folder:
        if table.written_for(name):
            yield from _needless_globs(fields, text)
        return
    if folder in table.MEMORY_TOOL_FOLDERS or "readme" in posixpath.basename(name).lower():
        return
    if not fields and re.match(_BROKEN, text):
        hint = "Start the file with it, between two lines of `---`."
        yield Fault("The front matter is not read, since it is out of place or not closed.", hint)
    if folder.kind:
        yield from _undescribed(document, folder, fields)
    else:
        yield from _wrong_keys(folder, fields, text)
        yield from _wrong_mode(folder, fields)


def _needless_globs(fields: dict[str, str], text: str) -> Iterator[Fault]:
    for key in fields:
        if key in _GLOB_KEYS and _is_narrow(text, key):
            message = f"`{key}` means nothing in this file, which loads whatever is worked on."
            hint = "Move the text to a rule file, or to the folder it is for."
            yield Fault(message, hint, key, is_minor=True)  # `bun init` writes one


def _undescribed(document: Document, folder: RuleFolder, fields: dict[str, str]) -> Iterator[Fault]:
    name = document.name
    if folder.kind == "command" or name.endswith(".toml") or "disable-model-invocation" in fields:
        return
    is_claudes = folder in table.CLAUDE.task_folders
    above, base = posixpath.split(name)
    is_like_a_page = base[0].isupper() or not above.endswith(folder.path)
    if folder.kind == "subagent" and is_like_a_page and not fields:  # it is only kept there
        return
    if not fields.get("description"):
        may_be_notes = not fields and not re.search(_GIVES_A_ROLE, document.text)
        yield Fault(
            f"This {folder.kind} has no `description`, so no agent knows when to use it.",
            "Give it front matter with `name` and `description`.",
            # For a skill, Claude Code makes do with its first paragraph.
            is_minor=is_claudes if folder.kind == "skill" else may_be_notes,
        )
    if is_claudes and folder.kind == "subagent" and "name" not in fields:
        yield Fault(f"{table.CLAUDE.title} skips a subagent that has no `name`.", "Add one.")


def _wrong_keys(folder: RuleFolder, fields: dict[str, str], text: str) -> Iterator[Fault]:
    """Keys that are misspelt or another host's. Beside the right one, they do no harm."""
    trigger = rule_files.trigger_of(folder, text)
    says_always = not fields.items().isdisjoint(_MODES)
    if trigger.globs or (says_always and trigger.is_always):
        return
    mode_key, always = _always(folder)
    effect = "always loads" if trigger.is_always else "does not load when it should"
    for key in fields:
        if key in (folder.globs_key, mode_key):
            continue
        message = f"{table.owner_of(folder).title} does not know `{key}`, so this rule {effect}."
        is_for_globs = key in _GLOB_KEYS or _is_like(key, folder.globs_key)
        is_for_always = (key, fields[key]) in _MODES or _is_like(key, mode_key)
        if is_for_globs and folder.globs_key and _is_narrow(text, key):
            yield Fault(message, f"Write `{folder.globs_key}`.", key)
        elif _is_like(key, mode_key) and trigger.is_always:
            yield Fault(message, f"Write `{mode_key}`.", key)
        elif not trigger.is_always and fields[key] and (is_for_globs or is_for_always):
            yield Fault(message, f"Write `{mode_key}: {always}`.", key)


def _wrong_mode(folder: RuleFolder, fields: dict[str, str]) -> Iterator[Fault]:
    host = table.owner_of(folder).title
    key, always = _always(folder)
    mode, has_globs = fields.get(key), fields.get(folder.globs_key)
    if folder.modes and mode and mode not in (always, *folder.modes):
        choices = ", ".join(f"`{each}`" for each in (always, *folder.modes))
        yield Fault(f"{host} does not know this value of `{key}`.", f"Use one of {choices}.", key)
    if folder.globs_mode and has_globs and not mode:
        message = f"{host} ignores `{folder.globs_key}` without `{key}: {folder.globs_mode}`."
        yield Fault(message, "Add that line.", folder.globs_key)
    if mode == folder.globs_mode != "" and not has_globs:
        message = f"There is no `{folder.globs_key}`, so no file brings this rule in."
        yield Fault(message, "Add it.", key)
    if not (folder.is_always_by_default or mode or has_globs or fields.get("description")):
        message = f"Nothing says when this rule applies, so {host} loads it only if you name it."
        hint = f"Add front matter with `{key}: {always}`, or with a `description`."
        yield Fault(message, hint, is_minor=True)  # many are meant to be named


def _always(folder: RuleFolder) -> tuple[str, str]:
    return folder.always or (folder.globs_key, '"**"')


def _is_narrow(text: str, key: str) -> bool:
    patterns = rule_files.globs_in(text, key)
    return bool(patterns) and not rule_files.covers_everything(patterns)


def _is_like(written: str, key: str) -> bool:
    return bool(get_close_matches(written.lower(), [key.lower()], cutoff=_SIMILAR))
