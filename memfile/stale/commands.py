"""Commands that a text tells the agent to run: tasks, programs and package managers."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import partial

from memfile.sources.files import readings
from memfile.stale import build_targets, manifests
from memfile.stale.build_targets import MAKE, NPM, RUNNERS, Runner
from memfile.stale.claim import Claim, Lapse, Mention
from memfile.stale.passages import Passage
from memfile.stale.snapshots import Snapshot

_TOOLS = tuple(f"{tool} " for tool in (*RUNNERS, "poetry", "pipenv", "uv"))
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
_LOCK_FILES = (
    {
        "npm": ("package-lock.json",),
        "pnpm": ("pnpm-lock.yaml",),
        "yarn": ("yarn.lock",),
        "bun": ("bun.lock", "bun.lockb"),
    },
    {"poetry": ("poetry.lock",), "pipenv": ("Pipfile.lock",), "uv": ("uv.lock",)},
)
_MANAGER = (
    r"\b(p?npm|yarn|bun|poetry|pipenv|uv) (?:install|ci|add|sync|(?<!npm )run)\b(?! +-g|.*global)"
)


class TaskClaim(Claim):
    """A target counts if any of the runner's files has it: a text seldom says where to run it."""

    def __init__(self, runner: Runner, target: str, folders: list[str], is_plain: bool) -> None:
        self._runner = runner
        self._target = target
        self._folders = folders
        self.is_plain = is_plain

    def _defines(self, path: str, snapshot: Snapshot) -> bool:
        patterns = snapshot.derived(build_targets.targets, self._runner, path)
        return any(fnmatchcase(self._target, pattern) for pattern in patterns)

    def _definer(self, snapshot: Snapshot) -> str | None:
        paths = snapshot.derived(build_targets.files_of, self._runner)
        return next((path for path in paths if self._defines(path, snapshot)), None)

    def holds(self, now: Snapshot) -> bool:
        if self._definer(now):
            return True
        if self._runner is MAKE:  # make builds files too
            return "." in self._target and any(now.ending_in(self._target))
        if self._runner is RUNNERS["mise"]:  # a task may be a script in a folder of tasks
            name = self._target.rpartition(":")[2]
            paths = now.files_in("")
            return any("tasks/" in path and f"/{name}" in path for path in paths)
        if self._runner is NPM and not self.is_plain:  # `pnpm vitest` runs a dependency's program
            declared = now.derived(manifests.near, "").values()
            return any(self._target in manifest.dependencies for manifest in declared)
        return False

    def lapse(self, then: Snapshot, now: Snapshot) -> Lapse | None:
        path = self._definer(then)
        if not path or build_targets.ANY in then.derived(build_targets.targets, self._runner, path):
            return None
        held = partial(self._defines, path)
        if not now.exists(path):
            return Lapse(path, f"{path}, which defined `{self._target}`, was deleted", path, held)
        message = f"The {self._runner.noun} `{self._target}` was removed from {path}"
        return Lapse(f"{path}#{self._target}", message, path, held)

    def undefined(self, now: Snapshot) -> Lapse | None:
        """What is wrong with it today, for a line that has no date."""
        folder = next((name for name in self._folders if not name or now.is_folder(name)), None)
        if folder is None or not self.is_plain:
            return None
        path = build_targets.nearest(now, self._runner, folder)
        if not path:
            return None
        message = f"{path} defines no {self._runner.noun} `{self._target}`"
        return Lapse(f"{path}#{self._target}", message, path, partial(self._defines, path))


class ManagerClaim(Claim):
    """The project is installed with this package manager, and not with one of its rivals."""

    def __init__(self, manager: str) -> None:
        self._manager = manager
        self._rivals = next(group for group in _LOCK_FILES if manager in group)

    def _lock_file(self, manager: str, snapshot: Snapshot) -> str | None:
        return next(filter(snapshot.exists, self._rivals[manager]), None)

    def _successor(self, now: Snapshot) -> str | None:
        return next((rival for rival in self._rivals if self._lock_file(rival, now)), None)

    def holds(self, now: Snapshot) -> bool:
        in_use = any(now.files_ending(f"/{name}") for name in self._rivals[self._manager])
        return in_use or not self._successor(now)

    def was_true(self, then: Snapshot) -> bool:
        return bool(self._lock_file(self._manager, then))

    def lapse(self, then: Snapshot, now: Snapshot) -> Lapse | None:
        path = self._lock_file(self._manager, then)
        if not path:
            return None
        message = f"{self._successor(now)} took over from {self._manager}: {path} was deleted"
        return Lapse(path, message, path, lambda snapshot: snapshot.exists(path))


def may_be_in(text: str) -> bool:
    return any(map(text.__contains__, _TOOLS))


def mentions(passage: Passage) -> Iterator[Mention]:
    if not may_be_in(passage.text):
        return
    for found in re.finditer(_TASK, passage.text):
        if _is_task(found, passage):
            target = found["target"].rstrip(".:")
            claim = TaskClaim(
                RUNNERS[found["tool"]], target, _folders(found, passage), _is_plain(found)
            )
            yield Mention(found.start(), found.start("target") + len(target), claim)
    if passage.folder and not passage.folder.startswith("."):
        return  # a folder's own instructions may be about a package with its own manager
    for start, code in passage.code:
        for found in re.finditer(_MANAGER, code[:200]):
            yield Mention(start + found.start(), start + found.end(), ManagerClaim(found[1]))


def _is_task(found: re.Match[str], passage: Passage) -> bool:
    """`make`, `just` and `task` are also English words."""
    tool, target = found["tool"], found["target"]
    if RUNNERS[tool] is NPM:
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
        return readings(moved[1], passage.document)
    return [posixpath.dirname(passage.document), ""]
