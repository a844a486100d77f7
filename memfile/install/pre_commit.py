"""`install pre-commit`: an entry in the pre-commit framework's config.

The YAML parser only says where things are. The text is spliced, so comments and layout stay.
"""

import json
import re
import textwrap
from typing import Any

import yaml

from memfile.errors import MemfileError
from memfile.install import source
from memfile.install.plan import Plan

CONFIG = ".pre-commit-config.yaml"
HOOK_ID = "memfile-lint"

_EMPTY = "repos:\n"
_LOCAL_HOOK = {
    "id": HOOK_ID,
    "name": "memfile lint",
    "entry": "memfile lint --staged",
    "language": "system",
    "always_run": True,  # pre-commit never passes a deleted file
    "pass_filenames": False,
    "stages": ["pre-commit"],
}


def install(plan: Plan) -> None:
    plan.project.require_repo("`install pre-commit`")
    if is_installed(plan) and not plan.source:
        return
    origin = source.parse(plan.source) if plan.source else source.of_this_copy()
    entry: dict[str, Any] = {"repo": "local", "hooks": [_LOCAL_HOOK]}
    if origin:
        entry = {"repo": origin.url, "rev": origin.revision or "HEAD", "hooks": [{"id": HOOK_ID}]}
    plan.edit(CONFIG, lambda text: _repin(text, entry) or _add(_drop(text), entry))
    if not origin:
        plan.notes.append(
            "This copy of memfile has no git URL that others could reach, so the hook runs the "
            "`memfile` on PATH. With --from URL, pre-commit installs it for everyone."
        )
    elif not origin.revision:
        plan.notes.append("`pre-commit autoupdate` pins the hook to a revision.")
    if plan.changes:
        plan.notes.append(f"Stage {CONFIG}, and run `pre-commit install` once in each clone.")


def remove(plan: Plan) -> None:
    plan.edit(CONFIG, _drop)


def is_installed(plan: Plan) -> bool:
    return any(HOOK_ID in _hook_ids(entry) for entry in _repos(plan.read(CONFIG)))


def _repos(text: str) -> list[Any]:
    try:
        config = yaml.safe_load(text) or {}
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f" on line {mark.line + 1}" if mark else ""
        raise MemfileError(f"{CONFIG} is not valid YAML{place}.") from None
    repos = (config.get("repos") or []) if isinstance(config, dict) else None
    if not isinstance(repos, list):
        raise MemfileError(f"{CONFIG} has no `repos` list.")
    return repos


def _hook_ids(entry: Any) -> list[Any]:
    hooks = entry.get("hooks") if isinstance(entry, dict) else None
    if not isinstance(hooks, list):
        return []
    return [hook.get("id") for hook in hooks if isinstance(hook, dict)]


def _locate(text: str) -> tuple[Any, Any]:
    """The nodes of the `repos` key and of its value."""
    root = yaml.compose(text, yaml.SafeLoader)
    pairs = root.value if isinstance(root, yaml.MappingNode) else []
    return next(((key, value) for key, value in pairs if key.value == "repos"), (None, None))


def _repin(text: str, entry: dict[str, Any]) -> str | None:
    """`text` with a new revision, if it has memfile's hook from the same repository."""
    for index, old in enumerate(_repos(text)):
        if HOOK_ID in _hook_ids(old) and old.get("repo") == entry["repo"]:
            if old.get("rev") == entry["rev"]:
                return text
            for key, value in _locate(text)[1].value[index].value:
                if key.value == "rev":
                    revision = yaml.safe_dump(entry["rev"]).partition("\n")[0]
                    return text[: value.start_mark.index] + revision + text[value.end_mark.index :]
    return None


def _add(text: str, entry: dict[str, Any]) -> str:
    expected = [entry, *_repos(text)]
    if not _locate(text)[0]:
        text += _EMPTY
    key, repos = _locate(text)
    is_list = isinstance(repos, yaml.SequenceNode)
    if is_list and repos.flow_style:
        at = text.index("[", repos.start_mark.index) + 1
        addition = json.dumps(entry) + (", " if repos.value else "")
    else:
        at = text.index("\n", key.end_mark.index) + 1
        dash = re.compile(r"(?m)^ *(?=-\s)").search(text, at) if is_list else None
        addition = textwrap.indent(
            yaml.safe_dump([entry], sort_keys=False), dash[0] if dash else "  "
        )
    return _checked(text[:at] + addition + text[at:], expected)


def _drop(text: str) -> str:
    entries = _repos(text)
    index = next((i for i, entry in enumerate(entries) if HOOK_ID in _hook_ids(entry)), None)
    if index is None:
        return text
    if len(_hook_ids(entries.pop(index))) > 1:
        raise MemfileError(f"{HOOK_ID} shares its entry in {CONFIG} with others; edit it by hand.")
    repos = _locate(text)[1]
    node = repos.value[index]
    start, end = node.start_mark.index, _end_of(node)
    if repos.flow_style:
        rest = text[:start] + re.sub(r"^\s*, ?", "", text[end:])
    else:
        dash = text.rindex("-", 0, start)
        rest = text[: text.rindex("\n", 0, dash) + 1] + text[text.index("\n", end - 1) + 1 :]
    return "" if rest == _EMPTY else _checked(rest, entries)


def _end_of(node: Any) -> int:
    """Where a node's own text ends. A block's end mark lies past the comments that follow it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return int(node.end_mark.index)


def _checked(text: str, expected: list[Any]) -> str:
    try:
        if _repos(text) == expected:
            return text
    except MemfileError:
        pass
    raise MemfileError(f"The `repos` list in {CONFIG} is laid out in a way memfile cannot edit.")
