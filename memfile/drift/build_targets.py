"""The targets that a project's Makefiles, justfiles and package.json files define."""

import json
import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from memfile.drift.files import Files, readings
from memfile.drift.tokenized_file import decode

MANIFESTS = {
    "make": ("Makefile", "makefile", "GNUmakefile"),
    "just": ("justfile", "Justfile", ".justfile", "JUSTFILE"),
    "npm": ("package.json",),
}
ANY = "*"
_VARIABLE = r"\$[({]([^(){}]*+)[)}]"


class Targets:
    """A target counts if any of the tool's files has it: a text seldom says where to run it."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._patterns: dict[str, set[str]] = {}

    def lacking(self, tool: str, target: str, folder: str) -> str | None:
        """The file that governs `folder`, if neither it nor any other defines `target`."""
        manifest = self._nearest(tool, folder)
        if not manifest or (tool == "make" and self._files.endings[target] and "." in target):
            return None
        if tool not in self._patterns:
            paths = [path for name in MANIFESTS[tool] for path in self._files.endings[name]]
            self._patterns[tool] = set(self._defined(tool, [manifest, *paths]))
        return None if any(fnmatchcase(target, p) for p in self._patterns[tool]) else manifest

    def _nearest(self, tool: str, folder: str) -> str | None:
        while True:
            paths = (posixpath.join(folder, name) for name in MANIFESTS[tool])
            found = next((path for path in paths if path in self._files.listed), None)
            if found or not folder.strip("/"):
                return found
            folder = posixpath.dirname(folder)

    def _defined(self, tool: str, paths: list[str]) -> Iterator[str]:
        """Glob patterns for the targets; ANY where a file's targets cannot be known."""
        read = {"make": _make, "just": _just, "npm": _npm}[tool]
        waiting, seen = list(paths), set()
        while waiting:
            if (path := waiting.pop()) in seen:
                continue
            seen.add(path)
            targets, includes = read(decode(self._files.read(path) or b"") or "")
            yield from targets
            for include in includes:
                patterns = readings(include, path)
                found = [p for p in self._files.listed if any(fnmatchcase(p, n) for n in patterns)]
                waiting += found
                if not found and not posixpath.basename(include).startswith(".env"):
                    yield ANY


def _make(text: str) -> tuple[list[str], list[str]]:
    text = re.sub(r"#.*", "", text.replace("\\\n", " "))
    variables: dict[str, str] = {}
    for name, value in re.findall(r"(?m)^(?:export +)?([\w.-]++) *+[:?+]*+=(.*)", text):
        variables[name] = f"{variables.get(name, '')} {value}".strip()

    def words(written: str) -> list[str]:
        known = re.sub(_VARIABLE, lambda found: variables.get(found[1], ANY), written)
        return [ANY] if "$" in known else known.replace("%", ANY).split()

    rules = re.findall(r"(?m)^(?!\t)((?:\$\([^()\n]*+\)|[^:=\n])++)::?+(?!=)", text)
    targets = [target for rule in rules for target in words(rule)]
    if ".DEFAULT" in targets or re.search(r"(?m)^(?!\t).*\$\(eval ", text):
        targets.append(ANY)
    includes = [
        path for line in re.findall(r"(?m)^ *+[-s]?include (.*)", text) for path in words(line)
    ]
    return targets, includes


def _just(text: str) -> tuple[list[str], list[str]]:
    recipes = re.findall(r"(?m)^@?([\w-]++)[^:\n]*+:(?!=)", text)
    others = re.findall(r"(?m)^(?:alias|mod\??) +([\w-]+)", text)
    return recipes + others, re.findall(r"""(?m)^import\?? +["'](.+)["']""", text)


def _npm(text: str) -> tuple[list[str], list[str]]:
    try:
        return [*json.loads(text).get("scripts", {}), "env", "start", "restart"], []
    except (ValueError, AttributeError, TypeError, RecursionError):
        return [ANY], []
