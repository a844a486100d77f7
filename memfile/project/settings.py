"""The optional settings: `.memfile.toml`, or `[tool.memfile]` in pyproject.toml."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from memfile.errors import MemfileError
from memfile.project import globs
from memfile.system.disk import decode

OWN_FILE = ".memfile.toml"
PYPROJECT = "pyproject.toml"
FILES = (OWN_FILE, PYPROJECT)
DEFAULT_FILES = ("**/MEMORY.md",)

Reader = Callable[[str], bytes | None]


class Settings(NamedTuple):
    files: tuple[str, ...] = DEFAULT_FILES
    instructions: bool = True
    exclude: tuple[str, ...] = ()
    protected: tuple[str, ...] = ()  # a path or glob, or `path#heading`
    review_days: int = 90
    grace_days: int = 0
    trusted_sources: tuple[str, ...] = ()
    upstream_reviewed: bool = False
    load_unreviewed: bool = True
    agents: tuple[str, ...] = ()
    allowed_signers: str = ""
    store: str = ".memfile/store"
    budgets: Mapping[str, int] = {}  # glob -> tokens, for files with no header
    severity: Mapping[str, str] = {}  # rule name -> error, warning or off
    exceptions: Mapping[str, list[str]] = {}  # entry id -> rule names

    def budget_for(self, name: str) -> int | None:
        """The budget under the file's own path, or else under the last glob that matches it."""
        budget = None
        for glob, size in self.budgets.items():
            if globs.cleaned(glob).lstrip("/") == name:
                return size
            if globs.contains((glob,), name):
                budget = size
        return budget


def _strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) and item for item in value)


def _days(least: int) -> tuple[str, Callable[[Any], bool]]:
    return f"a whole number from {least} to 3650", lambda v: type(v) is int and least <= v <= 3650


_FLAG = ("true or false", lambda value: isinstance(value, bool))
_PATH = ("a path", lambda value: isinstance(value, str) and bool(value) and "\0" not in value)
_VALID: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "files": ("a list of paths or globs", _strings),
    "instructions": _FLAG,
    "exclude": (
        "a list of paths or globs, none of which starts with `!`",
        lambda value: _strings(value) and not any(glob.startswith("!") for glob in value),
    ),
    "protected": ("a list of paths, each of which may end in #heading", _strings),
    "review_days": _days(1),
    "grace_days": _days(0),
    "trusted_sources": ("a list of URL prefixes", _strings),
    "upstream_reviewed": _FLAG,
    "load_unreviewed": _FLAG,
    "agents": ("a list of names or email addresses", _strings),
    "allowed_signers": (
        "a path inside the repository",
        lambda value: _PATH[1](value) and not re.match(r"[/~\\]|\.\.|.:", value),
    ),
    "store": _PATH,
    "budgets": (
        'a table of quoted paths or globs, each a number of tokens, as in "AGENTS.md" = 2000',
        lambda v: isinstance(v, dict) and all(type(x) is int and x > 0 for x in v.values()),
    ),
    "severity": (
        'a table of rule names, each "error", "warning" or "off"',
        lambda v: isinstance(v, dict) and all(x in ("error", "warning", "off") for x in v.values()),
    ),
    "exceptions": (
        "a table of entry ids, each a list of rule names",
        lambda value: isinstance(value, dict) and all(map(_strings, value.values())),
    ),
}


def table_in(name: str, data: bytes | None) -> dict[str, Any] | None:
    """memfile's table in the settings file `name`, unchecked; None where it has none."""
    if data is None or (name == PYPROJECT and b"memfile" not in data.replace(b"\0", b"")):
        return None
    import tomllib

    try:
        content = tomllib.loads(decode(data, name)[0])
    except tomllib.TOMLDecodeError as error:
        raise MemfileError(f"{name} is not valid TOML: {error}.") from None
    tools = content.get("tool")
    table = tools.get("memfile") if isinstance(tools, dict) else None
    if isinstance(table, dict) and (name == PYPROJECT or list(content) == ["tool"]):
        return table
    return None if name == PYPROJECT else content


def file_in_use(read: Reader) -> str:
    """The file that the settings are read from, or else the one to create."""
    for name in FILES:
        if table_in(name, read(name)) is not None:
            return name
    return OWN_FILE


def is_pyproject_overridden(read: Reader) -> bool:
    """Whether pyproject.toml has settings that do not apply, because .memfile.toml exists."""
    if read(OWN_FILE) is None:
        return False
    try:
        return bool(table_in(PYPROJECT, read(PYPROJECT)))
    except MemfileError:  # nothing is read from it, so its faults stop nothing
        return False


def load(read: Reader) -> Settings:
    name = file_in_use(read)
    table = table_in(name, read(name)) or {}
    values: dict[str, Any] = {}
    for spelling, value in table.items():
        key = _key(spelling)
        if key not in _VALID:
            known = ", ".join(_VALID)
            raise MemfileError(f"{name} has the unknown setting `{spelling}`; known: {known}.")
        expected, is_valid = _VALID[key]
        if not is_valid(value):
            _refuse_misplaced(value, spelling, name)
            raise MemfileError(f"In {name}, `{spelling}` must be {expected}.")
        values[key] = tuple(value) if isinstance(value, list) else value
    return Settings(**values)


def _refuse_misplaced(value: object, table: str, name: str) -> None:
    """A setting that is added at the end of the file becomes part of the last table."""
    if not isinstance(value, dict):
        return
    for spelling in value:
        if _key(spelling) in _VALID:
            raise MemfileError(
                f"In {name}, `{spelling}` is inside the table `{table}`; move it above that."
            )


def _key(spelling: str) -> str:
    return spelling.replace("-", "_")
