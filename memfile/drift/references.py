"""Paths and commands, named in a text, that no longer lead anywhere."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from memfile.detect.code_spans import blank_code
from memfile.drift.files import Endings, Files, is_file_name, readings

if TYPE_CHECKING:
    from memfile.drift.build_targets import Targets

# Patterns stay strings until they are needed: most texts name no path and no command.
_HINT = r"[/\\]|\.[a-z]|file\b"
_WORD = r"[\w.@~$%*{}<>:/\\+-]++"
_SPACED = r"(?<=`)[\w./-]++(?: [\w./-]++){1,5}+(?=`)"
_COMMAND = (
    r"(?<![\w./-])(?:(?P<tool>make|just)(?: +(?:-j ?\d*|-[sBkn]|\w+=\S*))*+"
    r"|p?npm(?: +run(?:-script)?(?: +(?:-s|--silent))?|(?= test\b)))"
    r" +(?P<target>\w[\w:./-]*+)(?![=*<{$\[])(?=(?P<rest>[^`\n&|;]{0,200}))"
)
_OPENS_COMMAND = r"(?:^|[`,;|(]|&&|\$|\bsudo|\w=\S*)\s*$"
_SENTENCE = r"(?: [a-z]+){3}"
_INTRODUCES_COMMAND = r"(?i)\b(?:run|runs|with|via) $"
_ELSEWHERE = r" (?:-[Cfw]\b|--(?:prefix|workspace|filter|if-present|directory|file|justfile))"
_ENGLISH = """
    a an the it its this that these those them sure certain any all some no one your our their my
    use sense changes in to for as like be do is and or so because what how when target recipe
"""
_SAID_BEFORE = r"(?i)\b(?:removed|deleted|dropped|renamed|formerly|replaced)(?: the)?(?: old)? \W*$"
_SAID_AFTER = (
    r"(?i)\W* (?:(?:was|were|is|ha(?:s|ve) been) (?:removed|deleted|renamed|replaced|moved|gone)"
    r"|no longer exists?)\b"
)


class Dead(NamedTuple):
    """The reference `text[start:end]`. With no message, there is no history to judge it by."""

    start: int
    end: int
    message: str
    path: str | None = None  # from the root


class References:
    def __init__(self, files: Files) -> None:
        self._files = files

    def dead(self, text: str, document: str, is_code: bool = False) -> Iterator[Dead]:
        """The dead references in `text`, which is markdown from the file `document`."""
        if not re.search(f"{_HINT}|make |just |npm ", text):
            return
        prose = "_" * len(text) if is_code else blank_code(text)
        for found in (*self._paths(text, prose, document), *self._commands(text, prose, document)):
            before, after = _around(text, found.start, found.end)
            if not (re.search(_SAID_BEFORE, before) or re.match(_SAID_AFTER, after)):
                yield found

    def _paths(self, text: str, prose: str, document: str) -> Iterator[Dead]:
        done = 0
        for start, written, is_marked in _path_words(text, prose):
            if start >= done and (path := _as_path(written, is_marked)):
                end = start + len(written)
                if self._exists(path, document):
                    done = end
                elif found := self._gone(path, document, is_marked):
                    done = end
                    yield found._replace(start=start, end=end)

    def _exists(self, path: str, document: str) -> bool:
        files = self._files
        return any(name in files.present for name in readings(path, document)) or bool(
            files.endings[path]
        )

    def _gone(self, path: str, document: str, is_marked: bool) -> Dead | None:
        files, names = self._files, readings(path, document)
        tracked = [name for name in names if name in files.once_tracked]
        if not tracked and ("/" in path or (is_marked and is_file_name(path))):
            tracked = self._once_tracked[path]
            tracked = tracked if "/" in path or len(tracked) == 1 else []
        if not tracked and files.repo and not files.repo.shallow:
            return None
        if not names or any(
            files.read(name) is not None or files.is_folder(name) or files.out_of_reach(name)
            for name in (*names, *tracked[:1])
        ):
            return None
        if not tracked:
            return Dead(0, 0, "") if " " not in path else None
        successor = files.successor(tracked[0])
        fate = f"was renamed to {successor}" if successor else "was deleted"
        return Dead(0, 0, f"{path} {fate}.", tracked[0])

    @cached_property
    def _once_tracked(self) -> Endings:
        return Endings(self._files.once_tracked)

    def _commands(self, text: str, prose: str, document: str) -> Iterator[Dead]:
        if not ("make " in text or "just " in text or "npm " in text):
            return
        for found in re.finditer(_COMMAND, text):
            tool, target = found["tool"] or "npm", found["target"].rstrip(".:")
            before = _around(text, found.start(), found.end())[0]
            if re.search(_ELSEWHERE, found["rest"]) or not _is_command(found, before, prose):
                continue
            folder = posixpath.dirname(document)
            if moved := re.search(r"\bcd +(\S+) *(?:&&|;) *$", before):
                folders = [
                    name for name in readings(moved[1], document) if name in self._files.present
                ]
                if not folders:
                    continue
                folder = folders[0]
            if manifest := self._targets.lacking(tool, target, folder):
                kind = {"make": "target", "just": "recipe", "npm": "script"}[tool]
                end = found.start("target") + len(target)
                yield Dead(found.start(), end, f"{manifest} defines no {kind} `{target}`.")

    @cached_property
    def _targets(self) -> "Targets":
        from memfile.drift.build_targets import Targets

        return Targets(self._files)


def _around(text: str, start: int, end: int) -> tuple[str, str]:
    """What comes shortly before and after a stretch, on its line."""
    return text[max(start - 100, 0) : start].rpartition("\n")[2], text[end : end + 60].split("\n")[
        0
    ]


def _path_words(text: str, prose: str) -> list[tuple[int, str, bool]]:
    """Each word that may be a path: its offset, and whether code or a link marks it as one."""
    spaced = re.finditer(_SPACED, text) if "`" in text else ()
    words = [
        (found.start(), found[0].rstrip(".:"))
        for found in (*spaced, *re.finditer(_WORD, text))
        if re.search(_HINT, found[0]) and (" " not in found[0] or is_file_name(found[0]))
    ]
    words.sort(key=lambda word: word[0])
    return [(at, word, prose[at] == "_" or text.endswith("](", 0, at)) for at, word in words]


def _as_path(word: str, is_marked: bool) -> str | None:
    path = word.removeprefix("**").removesuffix("**").removeprefix("@").replace("\\", "/")
    if "://" in path or path.startswith("~") or len(path) > 255:
        return None
    path = path.partition(":")[0].replace("%20", " ").removeprefix("./")
    if any(mark in path for mark in "$%*{}<>") or not path.strip("./"):
        return None
    is_path = is_file_name(path) or (is_marked and "/" in path) or path.endswith("/")
    return path.strip("/") if is_path else None


def _is_command(found: re.Match[str], before: str, prose: str) -> bool:
    """`make` and `just` are also English words."""
    if not found["tool"]:
        return True
    if found["target"] in _ENGLISH.split():
        return False
    if prose[found.start()] == "_":
        is_remark = "#" in before.rpartition("`")[2] or re.match(_SENTENCE, found["rest"])
        return bool(re.search(_OPENS_COMMAND, before)) and not is_remark
    return found["tool"] == "make" and bool(re.search(_INTRODUCES_COMMAND, before))
