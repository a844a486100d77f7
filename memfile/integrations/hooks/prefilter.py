"""A quick test of whether a file could be memory or settings. It errs only towards yes."""

# pathlib alone takes as long to import as the rest of the quick path.
# ruff: noqa: PTH110, PTH111, PTH113, PTH116, PTH118, PTH120, PTH123

import os
import re
from collections.abc import Iterator

# Where the memory files that are links lead, one path a line, as last seen by a session.
LINKS = ".memfile/local/sessions/links"

_NAMES = ("MEMORY.md", ".memfile.toml", "pyproject.toml")
_STRING = r""""[^"\n]*"|'[^'\n]*'"""
_PATH_SETTING = (
    r"""\b(?:files|store|allowed.signers)["']?\s*=\s*"""
    rf"""(\[(?:{_STRING}|#.*|[^\]"'#])*+|(?:{_STRING})+)"""
)


def may_matter(path: str, cwd: str) -> bool:
    real = os.path.realpath(path)
    spellings = {_fold(path), _fold(real)}
    endings = tuple(f"/{_fold(name)}" for name in _NAMES)
    if any(spelling.endswith(endings) or "/.memfile/" in spelling for spelling in spellings):
        return True
    if os.path.isfile(real) and os.stat(real).st_nlink > 1:
        return True
    folders = {*_upward(os.path.dirname(path)), *_upward(os.path.dirname(real)), *_upward(cwd)}
    return any(_is_named_in(folder, real, spellings) for folder in folders)


def _is_named_in(folder: str, real: str, spellings: set[str]) -> bool:
    """Whether a link or a setting in `folder` could mean the file."""
    patterns = list(_path_settings(folder))
    for name in (*_NAMES, *patterns, *_read(folder, LINKS).splitlines()):
        named = os.path.join(folder, os.path.expanduser(name))
        if os.path.exists(named) and f"{real}{os.sep}".startswith(os.path.realpath(named) + os.sep):
            return True
    return any(
        "\\" in pattern or all(piece in spelling for piece in re.split(r"[*?/]", _fold(pattern)))
        for pattern in patterns
        for spelling in spellings
    )


def _path_settings(folder: str) -> Iterator[str]:
    """The paths and globs in a folder's settings. Importing tomllib would double the time."""
    project = _read(folder, "pyproject.toml")
    tables = re.split(r"\n[ \t]*\[", project) if "memfile" in project else []
    for text in (_read(folder, ".memfile.toml"), *(t for t in tables if "memfile" in t)):
        for value in re.findall(_PATH_SETTING, text) if text else ():
            yield from filter(None, (s[1:-1] for s in re.findall(rf"#.*|({_STRING})", value)))


def _read(folder: str, name: str) -> str:
    path = os.path.join(folder, name)
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return ""
    with open(path, "rb") as file:
        data = file.read()
    return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8", "replace")


def _upward(folder: str) -> Iterator[str]:
    yield folder
    while folder != (folder := os.path.dirname(folder)):
        yield folder


def _fold(path: str) -> str:
    return path.replace(os.sep, "/").casefold()
