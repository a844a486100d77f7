"""Quick tests of whether a tool call could concern memfile. They err only towards yes."""

# pathlib alone takes as long to import as the rest of the quick path.
# ruff: noqa: PTH111, PTH112, PTH113, PTH116, PTH118, PTH119, PTH120, PTH122, PTH123

import os
import re

from memfile.hosts import own_memory, table
from memfile.integrations.hooks.flags import SESSIONS_FOLDER
from memfile.integrations.hooks.payload import Request

# The guarded files that no name or setting gives away, one a line, as last seen by a session:
# where links lead, what instruction files in other folders import, and hosts' memory folders.
LINKS = f"{SESSIONS_FOLDER}/links"

_NAMES = ("MEMORY.md", ".memfile.toml", "pyproject.toml")
_ENDINGS = tuple(f"/{name.casefold()}" for name in (*_NAMES, *table.INSTRUCTION_FILES))
_STRING = r""""[^"\n]*"|'[^'\n]*'"""
_PATH_SETTING = (
    r"""\b(?:files|store|protected|allowed.signers)["']?\s*=\s*"""
    rf"""(\[(?:{_STRING}|#.*|[^\]"'#])*+|(?:{_STRING})+)"""
)
_HOST_SETTINGS = table.of_all_hosts(lambda host: host.file_lists)
_MOST_IMPORTS = 200


def has_own_hook(request: Request) -> bool:
    """Whether the sender runs another host's hook here, and will run its own as well."""
    if request.host == request.installed_for:
        return False
    host = table.HOSTS[request.host]
    settings = [os.path.join(folder, request.hooks.file) for folder in _folders_of(request)]
    settings.append(host.user_path(request.hooks.user_file))
    return any(f"hook {host.name}" in _read(path) for path in settings)


def memory_root(request: Request) -> str | None:
    """The root of the agent's project, if a session has begun there or it has memory."""
    for start in (request.cwd, *request.roots):
        with_memory = None
        for folder in upward(start):
            if has_sessions(folder):
                return folder
            if _exists(f"{folder}/.memfile") or _exists(f"{folder}/MEMORY.md"):
                with_memory = folder
            if _exists(f"{folder}/.git"):
                break
        if with_memory:
            return with_memory
    return None


def has_sessions(root: str) -> bool:
    """Whether `root` has a folder for sessions, which no link leads to."""
    folder = os.path.join(root, SESSIONS_FOLDER)
    if not _exists(folder):
        return False
    return os.path.realpath(folder) == _resolve(os.path.realpath(root), SESSIONS_FOLDER)


def matters_before_tool(request: Request) -> bool:
    return any(may_be_guarded(edit.path, request.cwd) for edit in request.edits)


def may_be_guarded(path: str, cwd: str) -> bool:
    real = os.path.realpath(path)
    if has_guarded_name(path) or has_guarded_name(real):
        return True
    if _is_markdown(real) and own_memory.host_of(real):
        return True
    if os.path.isfile(real) and os.stat(real).st_nlink > 1:
        return True
    folders = {*upward(os.path.dirname(path)), *upward(os.path.dirname(real)), *upward(cwd)}
    spellings = {_fold(path), _fold(real)}
    return any(_is_named_in(folder, real, spellings) for folder in folders)


def has_guarded_name(path: str) -> bool:
    folded = f"/{_fold(path)}"
    if folded.endswith(_ENDINGS) or "/.memfile/" in folded:
        return True
    return table.is_instruction_name(path.replace(os.sep, "/"))


def _is_markdown(path: str) -> bool:
    return path.lower().endswith(table.MARKDOWN_ENDINGS)


def _is_named_in(folder: str, real: str, spellings: set[str]) -> bool:
    """Whether a link, an import or a setting in `folder` could mean the file."""
    patterns = _path_settings(folder)
    names = (*patterns, *_read(f"{folder}/{LINKS}").splitlines())
    paths = [f"{folder}/{name}" for name in _NAMES] + [_resolve(folder, name) for name in names]
    paths += _loaded_from(folder)
    if _is_in_host_settings(folder, real):
        return True
    if _is_markdown(real):
        paths += [f"{folder}/{rules.path}" for rules in table.INSTRUCTION_FOLDERS]  # may be links
    for path in paths:
        if _exists(path) and f"{real}{os.sep}".startswith(os.path.realpath(path) + os.sep):
            return True
    return any(_could_match(pattern, path) for pattern in patterns for path in spellings)


def _is_in_host_settings(folder: str, path: str) -> bool:
    """Whether a host's settings may tell it to load the file, by its name or by a glob."""
    text = "".join(_read(f"{folder}/{name}") for name in _HOST_SETTINGS)
    return os.path.basename(path) in text or f"*{os.path.splitext(path)[1]}" in text


def _could_match(pattern: str, path: str) -> bool:
    pieces = _fold(pattern).replace("*", "/").replace("?", "/").split("/")
    return "\\" in pattern or all(piece in path for piece in pieces)


def _path_settings(folder: str) -> list[str]:
    """The paths and globs in a folder's settings. Importing tomllib would double the time."""
    texts = [_read(f"{folder}/.memfile.toml")]
    pyproject = _read(f"{folder}/pyproject.toml")
    if "memfile" in pyproject:
        texts += [text for text in re.split(r"\n[ \t]*\[", pyproject) if "memfile" in text]
    patterns = []
    for text in filter(None, texts):
        for value in re.findall(_PATH_SETTING, text):
            for string in re.findall(rf"#.*|({_STRING})", value):
                path = string[1:-1]
                patterns += [path, path.partition("#")[0].strip()]  # `protected` has path#heading
    return [pattern for pattern in dict.fromkeys(patterns) if pattern]


def _loaded_from(folder: str) -> list[str]:
    """The instruction and rule files in `folder`, and whatever looks like an import of theirs."""
    named = (f"{folder}/{name}" for name in table.INSTRUCTION_FILES)
    paths = list(filter(_exists, named))
    for rules in table.RULE_FOLDERS:
        if _exists(f"{folder}/{rules.path}"):
            for place, _, files in os.walk(f"{folder}/{rules.path}"):
                paths += [f"{place}/{file}" for file in files]
    for path in paths:  # which grows
        for after_sign in _read(path).split("@")[1:]:
            words = after_sign[:500].split()
            name = "".join(words[:1]).partition("#")[0].rstrip(".,:;!?)]*_")
            imported = _resolve(os.path.dirname(path), name)
            if name and imported not in paths and not os.path.isdir(imported):
                paths.append(imported)
        if len(paths) > _MOST_IMPORTS:
            break
    return paths


def _resolve(folder: str, name: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(name.replace("\0", ""))))


def _exists(path: str) -> bool:
    return os.access(path, os.F_OK)  # several times quicker than a stat that raises


def _read(path: str) -> str:
    if not (os.access(path, os.R_OK) and os.path.isfile(path)):
        return ""
    with open(path, "rb") as file:
        data = file.read(2**23)
    return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8", "replace")


def _folders_of(request: Request) -> list[str]:
    return [folder for start in (request.cwd, *request.roots) for folder in upward(start)]


def upward(folder: str) -> list[str]:
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def _fold(path: str) -> str:
    return path.replace(os.sep, "/").casefold()
