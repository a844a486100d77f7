"""What a shell command reads and writes, as far as its words tell. It is never run."""

# pathlib alone takes as long to import as the rest of the quick path.
# ruff: noqa: PTH100, PTH118, PTH120, PTH207

import os
import re

from memfile.system.real_paths import short_form

_MOST_WORDS = 200
_SEPARATOR = r"[;&|()`\n]"
_TOKEN = rf"""{_SEPARATOR}|(?:"[^"]*"|'[^']*'|\\ |[^\s;&|()`<>"'])+"""
_SHELLS = ("sh", "bash", "zsh")
# These bring in what was written earlier, or by somebody else.
_GIT_BRINGS = (
    r"\bgit(?: +-[cC] +\S+| +--\S+)* +"
    r"(?:checkout(?! +-\w*b)|switch(?! +-\w*c)|restore|stash|merge|pull|rebase|reset|cherry-pick)"
    r"\b[^;&|\n]*"
)
_HARMLESS_REDIRECT = r"\d?>&\d|[\d&]?> *(?:/dev/null|\$null)"
_READERS = frozenset("cat cd echo grep head ls memfile nl pwd rg tail true wc".split())
_GIT_READERS = frozenset("add blame branch diff fetch grep log ls-files push show status".split())


def own_part(command: str) -> str:
    """The command without git's checkouts, pulls and the like; empty if the rest only reads."""
    if "git" in command:
        command = re.sub(_GIT_BRINGS, "", command)
    for part in re.split(_SEPARATOR, re.sub(_HARMLESS_REDIRECT, "", command)):
        match part.split():
            case _ if ">" in part:
                return command
            case ["git", verb, *_] if verb in _GIT_READERS:
                continue
            case [program, *_] if program not in _READERS:
                return command
    return ""


def paths_in(command: str, folder: str) -> list[str]:
    """Each argument of a shell command, as an absolute path. Codex has no other way to read."""
    paths: list[str] = []
    program = ""
    for token in re.findall(_TOKEN, command)[:_MOST_WORDS]:
        word = _unquoted(token)
        if token in ";&|()`\n":
            program = ""
        elif not program:
            program = word
        elif program in ("cd", "Set-Location"):
            folder = absolute(word, folder)
        elif program in _SHELLS and " " in word:  # a script
            paths += paths_in(word, folder)
        elif program != "memfile":  # which has said all there is to say
            paths += _expanded(word, folder)
    return list(dict.fromkeys(paths))[:_MOST_WORDS]


def absolute(path: str, folder: str) -> str:
    if os.name == "nt":  # for C:/work, Cursor writes /C:/work and Git Bash /c/work
        path = re.sub(r"^/([A-Za-z]):?(?:/|$)", r"\1:/", path)
    return os.path.abspath(os.path.join(folder, short_form(path)))


def _unquoted(word: str) -> str:
    if word[0] in "\"'" and word[-1] == word[0]:
        return word[1:-1]
    return word.replace("\\ ", " ").replace('"', "").replace("'", "")


def _expanded(word: str, folder: str) -> list[str]:
    if word.startswith("-") or "\n" in word or "\0" in word:
        return []
    path = absolute(word, folder)
    # A wildcard in a folder's name could send this through the whole disk.
    if "*" not in word or "*" in os.path.dirname(word):
        return [path]
    import glob

    return sorted(glob.glob(path))
