"""The files that a shell command may name. Codex has no other way to read one."""

# pathlib alone takes as long to import as the rest of the quick path.
# ruff: noqa: PTH100, PTH118, PTH207

import os
import re

_MOST_WORDS = 200
_SEPARATOR = r"[;&|()`\n]"
_TOKEN = rf"""{_SEPARATOR}|(?:"[^"]*"|'[^']*'|\\ |[^\s;&|()`<>"'])+"""
_SHELLS = ("sh", "bash", "zsh")


def paths_in(command: str, folder: str) -> list[str]:
    """Each argument as an absolute path, whether or not there is such a file."""
    paths: list[str] = []
    for program, *arguments in _simple_commands(command):
        if program == "cd":
            folder = os.path.join(folder, "".join(arguments[-1:]))
        elif program in _SHELLS and arguments[1:] and arguments[0] in ("-c", "-lc"):
            paths += paths_in(arguments[1], folder)
        elif program != "memfile":  # which has said all there is to say
            for argument in arguments:
                paths += _expanded(argument, folder)
    return list(dict.fromkeys(paths))[:_MOST_WORDS]


def _simple_commands(command: str) -> list[list[str]]:
    commands: list[list[str]] = [[]]
    for token in re.findall(_TOKEN, command)[:_MOST_WORDS]:
        if token in ";&|()`\n":
            commands.append([])
        else:
            commands[-1].append(_unquoted(token))
    return [words for words in commands if words]


def _unquoted(word: str) -> str:
    if word[0] in "\"'" and word[-1] == word[0]:
        return word[1:-1]
    return word.replace("\\ ", " ").replace('"', "").replace("'", "")


def _expanded(word: str, folder: str) -> list[str]:
    if word.startswith("-") or "\n" in word or "\0" in word:
        return []
    path = os.path.abspath(os.path.join(folder, word))
    # A wildcard in a folder's name could send this through the whole disk.
    if "*" not in word or "*" in word.rpartition("/")[0]:
        return [path]
    import glob

    return sorted(glob.glob(path))
