"""The targets, recipes, scripts and tasks that a project's task runners define."""

import posixpath
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import NamedTuple

from memfile.sources.files import readings
from memfile.stale.manifests import keys_at
from memfile.stale.snapshots import Snapshot

ANY = "*"  # stands for the targets of a file whose targets cannot be known
_RAKE_TASK = r"""(?:task|Task\.new)[ (]+[:"']?(\w+)"""
_VARIABLE = r"\$[({]([^(){}]*+)[)}]"

# From a file's text to glob patterns for its targets, and for the files that it includes.
_Reader = Callable[[str], tuple[list[str], list[str]]]


class Runner(NamedTuple):
    noun: str
    files: tuple[str, ...]
    read: _Reader


def files_of(snapshot: Snapshot, runner: Runner) -> list[str]:
    """The runner's files, the shallowest first."""
    paths = [path for name in runner.files for path in snapshot.files_ending(f"/{name}")]
    return sorted(paths, key=lambda path: path.count("/"))


def nearest(snapshot: Snapshot, runner: Runner, folder: str) -> str | None:
    """The file that governs a command run in `folder`."""
    while True:
        paths = (posixpath.join(folder, name) for name in runner.files)
        found = next(filter(snapshot.is_file, paths), None)
        if found or not folder.strip("/"):
            return found
        folder = posixpath.dirname(folder)


def targets(snapshot: Snapshot, runner: Runner, path: str) -> set[str]:
    """Glob patterns for the targets of a file, and of the files that it includes."""
    found: set[str] = set()
    waiting, seen = [path], set()
    while waiting:
        path = waiting.pop()
        if path in seen:
            continue
        seen.add(path)
        own, includes = runner.read(snapshot.text(path))
        found.update(own)
        for include in includes:
            included = _matching(snapshot, readings(include, path))
            waiting += included
            if not included and not posixpath.basename(include).startswith(".env"):
                found.add(ANY)
    return found


def _matching(snapshot: Snapshot, patterns: list[str]) -> list[str]:
    found = []
    for pattern in patterns:
        if pattern.startswith(ANY):  # it begins with a variable, so it may be anywhere
            continue
        folder = posixpath.dirname(pattern.partition(ANY)[0])
        found += [path for path in snapshot.files_in(folder) if fnmatchcase(path, pattern)]
    return found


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


def _table(name: str, *tables: str) -> _Reader:
    """A reader for a JSON or TOML file whose tasks are the keys of some tables."""

    def read(text: str) -> tuple[list[str], list[str]]:
        keys = keys_at(name, text, *tables)
        return [ANY] if keys is None else keys, []

    return read


def _pattern(pattern: str, unless: str = "") -> _Reader:
    """A reader that finds tasks by a pattern. `unless` shows that more come from elsewhere."""

    def read(text: str) -> tuple[list[str], list[str]]:
        if unless and re.search(unless, text):
            return [ANY], []
        return re.findall(pattern, text), []

    return read


MAKE = Runner("target", ("Makefile", "makefile", "GNUmakefile"), _make)
NPM = Runner("script", ("package.json",), _table(".json", "scripts"))
RUNNERS = {
    "make": MAKE,
    "just": Runner("recipe", ("justfile", "Justfile", ".justfile", "JUSTFILE"), _just),
    "npm": NPM,
    "pnpm": NPM,
    "yarn": NPM,
    "bun": NPM,
    "deno": Runner("task", ("deno.json", "deno.jsonc"), _pattern(r'"([\w:-]+)"\s*:')),
    "composer": Runner("script", ("composer.json",), _table(".json", "scripts")),
    "task": Runner(
        "task", ("Taskfile.yml", "Taskfile.yaml"), _pattern(r"(?m)^  ([\w:-]+):", "includes:")
    ),
    "mise": Runner("task", ("mise.toml", ".mise.toml"), _table(".toml", "tasks")),
    "poe": Runner("task", ("pyproject.toml",), _table(".toml", "tool.poe.tasks")),
    "rake": Runner("task", ("Rakefile",), _pattern(_RAKE_TASK, r"\b(?:load|import|require)")),
    "nox": Runner("session", ("noxfile.py",), _pattern(r"(?m)^def (\w+)")),
}
