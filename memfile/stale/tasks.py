"""Tasks that a text tells the agent to run, and those that the project's task runners define."""

import posixpath
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase, translate
from functools import partial
from itertools import chain
from typing import NamedTuple

from memfile.git.repo import folders_above
from memfile.sources.files import readings
from memfile.stale import manifests
from memfile.stale.claims import Claim, Mention, Passage, StaleReason
from memfile.stale.snapshots import Snapshot

_TASK = (
    r"(?<![\w./-])(?P<tool>make|just|p?npm|yarn|bun|deno|composer|task|mise|poe|rake|nox)"
    r"(?: +(?:-j ?\d*|-[sBknr]|--silent|\w+=\S*|(?P<selector>--filter|-F|workspace)[ =]\S+))*+"
    r"(?P<run> +(?:run(?:-script)?|task)(?: +(?:-s|--silent))?(?= +\w))?+"
    r" +(?P<target>\w[\w:./-]*+)(?![=*<{$\[])(?=(?P<rest>[^`\n&|;]{0,200}))"
)
_OPENS_COMMAND = r"(?:^|[`,;|(]|&&|\$|\b(?:sudo|run|exec)|\w=\S*)\s*$"
_INTRODUCES_COMMAND = r"(?i)\b(?:run|runs|with|via) $"
_SENTENCE = r"(?: [a-z]+){3}"
_ELSEWHERE = r" (?:-[Cfw]\b|--(?:prefix|workspace|filter|if-present|directory|file|justfile))"
_ENGLISH = """
    a an the it its this that these those them sure certain any all some no one your our their my
    use sense changes in to for as like be do is and or so because what how when target recipe
"""
# What a package manager does itself, whether or not a script has the name.
_BUILT_IN = "add audit ci create dlx env exec i init install link pack publish remove update x"
_ANY = "*"  # stands for the targets of a file whose targets cannot be known
_RAKE_TASK = r"""(?:task|Task\.new)[ (]+[:"']?(\w+)"""
_VARIABLE = r"\$[({]([^(){}]*+)[)}]"

# From a file's text to glob patterns for its targets, and for the files that it includes.
_Reader = Callable[[str], tuple[list[str], list[str]]]


class Runner(NamedTuple):
    noun: str
    files: tuple[str, ...]
    read: _Reader


class TaskClaim(Claim):
    """A target counts if any of the runner's files has it: a text seldom says where to run it."""

    def __init__(self, runner: Runner, target: str, folders: list[str], is_plain: bool) -> None:
        self._runner = runner
        self._target = target
        self._folders = folders
        self.is_plain = is_plain

    def _defines(self, path: str, snapshot: Snapshot) -> bool:
        patterns = snapshot.derived(_targets, self._runner, path)
        return self._target in patterns or any(map(partial(fnmatchcase, self._target), patterns))

    def _definer(self, snapshot: Snapshot) -> str | None:
        for path in snapshot.derived(_files_of, self._runner):
            if self._defines(path, snapshot):
                return path
        return None

    def holds(self, now: Snapshot) -> bool:
        if self._definer(now):
            return True
        if self._runner is _MAKE:  # make builds files too
            return "." in self._target and any(now.ending_in(self._target))
        if self._runner is RUNNERS["mise"]:  # a task may be a script in a folder of tasks
            name = self._target.rpartition(":")[2]
            return any(f"/{name}" in path for path in now.index.matching("tasks/"))
        if self._runner is _NPM and not self.is_plain:  # `pnpm vitest` runs a dependency's program
            declared = now.derived(manifests.near, "").values()
            return any(self._target in manifest.dependencies for manifest in declared)
        return False

    def why_stale(self, then: Snapshot, now: Snapshot) -> StaleReason | None:
        path = self._definer(then)
        if not path or _ANY in then.derived(_targets, self._runner, path):
            return None
        reason = self._reason(
            path, f"The {self._runner.noun} `{self._target}` was removed from {path}"
        )
        if now.exists(path):
            return reason
        message = f"{path}, which defined `{self._target}`, was deleted"
        return reason._replace(subject=path, message=message)

    def undefined(self, now: Snapshot) -> StaleReason | None:
        """What is wrong with it today, for a line that has no date."""
        folders = [name for name in self._folders if not name or now.exists(name)]
        if not (folders and self.is_plain):
            return None
        for folder in (folders[0], *folders_above(folders[0]), ""):
            for name in self._runner.files:
                path = posixpath.join(folder, name)
                if now.exists(path):
                    return self._reason(
                        path, f"{path} defines no {self._runner.noun} `{self._target}`"
                    )
        return None

    def _reason(self, path: str, message: str) -> StaleReason:
        return StaleReason(f"{path}#{self._target}", message, path, partial(self._defines, path))


def _files_of(snapshot: Snapshot, runner: Runner) -> list[str]:
    """The runner's files, the shallowest first. Some may be absent from this snapshot."""
    paths = []
    for name in runner.files:
        paths += snapshot.index.endings[name]
    return sorted(paths, key=lambda path: path.count("/"))


def _targets(snapshot: Snapshot, runner: Runner, path: str) -> set[str]:
    """Glob patterns for the targets of a file, and of the files that it includes."""
    found: set[str] = set()
    paths = [path]
    for file in paths:  # it grows
        own, includes = runner.read(snapshot.text(file))
        found.update(own)
        for include in includes:
            included = _included(snapshot, include, file)
            paths += included.difference(paths)
            if not included and not posixpath.basename(include).startswith(".env"):
                found.add(_ANY)
    return found


def _included(snapshot: Snapshot, include: str, file: str) -> set[str]:
    found: set[str] = set()
    for glob in readings(include, file):
        if not glob.startswith(_ANY):  # else it begins with a variable, and may be anywhere
            found.update(filter(snapshot.exists, snapshot.index.matching(f"^{translate(glob)}")))
    return found


def _make(text: str) -> tuple[list[str], list[str]]:
    text = re.sub(r"#.*", "", text.replace("\\\n", " "))
    variables: dict[str, str] = {}
    for name, value in re.findall(r"(?m)^(?:export +)?([\w.-]++) *+[:?+]*+=(.*)", text):
        variables[name] = f"{variables.get(name, '')} {value}".strip()

    def words(written: str) -> list[str]:
        known = re.sub(_VARIABLE, lambda found: variables.get(found[1], _ANY), written)
        return [_ANY] if "$" in known else known.replace("%", _ANY).split()

    rules = re.findall(r"(?m)^(?!\t)((?:\$\([^()\n]*+\)|[^:=\n])++)::?+(?!=)", text)
    targets = list(chain.from_iterable(map(words, rules)))
    if ".DEFAULT" in targets or re.search(r"(?m)^(?!\t).*\$\(eval ", text):
        targets.append(_ANY)
    includes = re.findall(r"(?m)^ *+[-s]?include (.*)", text)
    return targets, list(chain.from_iterable(map(words, includes)))


def _just(text: str) -> tuple[list[str], list[str]]:
    recipes = re.findall(r"(?m)^@?([\w-]++)[^:\n]*+:(?!=)", text)
    others = re.findall(r"(?m)^(?:alias|mod\??) +([\w-]+)", text)
    return recipes + others, re.findall(r"""(?m)^import\?? +["'](.+)["']""", text)


def _table(name: str, table: str) -> _Reader:
    """A reader for a JSON or TOML file whose tasks are the keys of a table."""

    def read(text: str) -> tuple[list[str], list[str]]:
        data = manifests.load(name, text)
        if data is None:
            return [_ANY], []
        return list(manifests.table_at(data, table)), []

    return read


def _pattern(pattern: str, unless: str = "") -> _Reader:
    """A reader that finds tasks by a pattern. `unless` shows that more come from elsewhere."""

    def read(text: str) -> tuple[list[str], list[str]]:
        if unless and re.search(unless, text):
            return [_ANY], []
        return re.findall(pattern, text), []

    return read


_MAKE = Runner("target", ("Makefile", "makefile", "GNUmakefile"), _make)
_NPM = Runner("script", ("package.json",), _table(".json", "scripts"))
RUNNERS = {
    "make": _MAKE,
    "just": Runner("recipe", ("justfile", "Justfile", ".justfile", "JUSTFILE"), _just),
    "npm": _NPM,
    "pnpm": _NPM,
    "yarn": _NPM,
    "bun": _NPM,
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


def mentions(passage: Passage) -> Iterator[Mention]:
    if not any(f"{tool} " in passage.text for tool in RUNNERS):
        return
    for found in re.finditer(_TASK, passage.text):
        if _is_task(found, passage):
            target = found["target"].rstrip(".:")
            runner = RUNNERS[found["tool"]]
            claim = TaskClaim(runner, target, _folders(found, passage), _is_plain(found))
            yield Mention(found.start(), found.start("target") + len(target), claim)


def _is_task(found: re.Match[str], passage: Passage) -> bool:
    """`make`, `just` and `task` are also English words."""
    tool, target = found["tool"], found["target"]
    if RUNNERS[tool] is _NPM:
        if found["run"]:
            return target not in ("env", "start", "restart") or tool != "npm"
        if tool == "bun" and target in ("test", "build"):
            return False
        return target not in _BUILT_IN.split() and passage.is_in_code(found.start())
    if target in _ENGLISH.split() or (tool in ("deno", "mise") and not found["run"]):
        return False
    before = passage.before(found.start())
    if passage.is_in_code(found.start()):
        is_remark = "#" in before.rpartition("`")[2] or re.match(_SENTENCE, found["rest"])
        return bool(re.search(_OPENS_COMMAND, before)) and not is_remark
    return tool == "make" and bool(re.search(_INTRODUCES_COMMAND, before))


def _is_plain(found: re.Match[str]) -> bool:
    """Whether it can be nothing but a task, and one whose runner's files show all that it has."""
    if found["selector"] or re.search(_ELSEWHERE, found["rest"]):
        return False
    if found["tool"] in ("npm", "pnpm"):
        return bool(found["run"]) or found["target"] == "test"
    return found["tool"] in ("make", "just")


def _folders(found: re.Match[str], passage: Passage) -> list[str]:
    """Where the command may be run."""
    moved = re.search(r"\bcd +(\S+) *(?:&&|;) *$", passage.before(found.start()))
    if moved:
        return readings(moved[1], passage.document.name)
    return [passage.folder, ""]
