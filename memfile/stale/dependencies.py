"""Packages and programs that a text names, and that a manifest declared."""

import re
from collections.abc import Iterator
from functools import partial

from memfile.detect.words import FILLER, word_set
from memfile.stale import lock_files, manifests
from memfile.stale.claim import Claim, Lapse, Mention
from memfile.stale.code_search import CodeLine
from memfile.stale.manifests import Manifest
from memfile.stale.passages import Passage
from memfile.stale.snapshots import Snapshot

_NAME = r"@?[A-Za-z][A-Za-z0-9_-]*+(?:[./][A-Za-z][A-Za-z0-9_-]*+)*+"
_IN_CODE = (
    r"(?:^[^\w@]{0,2}|&& |\b(?:exec|pnpm|yarn|-m|--bin|(?:uv|poetry|pdm) run) "
    rf"(?:--\S+ )*|\bfrom ['\"]?|^import )({_NAME})(?=[\s'\"@=>]|$)"
)
# A name with a capital or a hyphen, or any word after one that introduces a name.
_IN_PROSE = re.compile(
    r"(?<![A-Za-z0-9_./@-])"
    r"(?:(?i:us(?:e|es|ing)|with|via|by)\s++|(?<=\*\*)|(?<=\*\* )"
    r"|(?=[a-z0-9_./@]*+[A-Z-]))"
    rf"(?P<name>{_NAME})"
)
_SHORTEST = 3
# Packages are named after these too, but a text seldom means the package.
_ORDINARY = """
    api app assert async auth benchmark buffer build cache canvas cli client code color colors
    commit common config configuration console cookie core coverage cron crypto css csv data
    database date debug diff docs download env error errors events file files format git github
    glob hooks html http https ignore image install json link lint log logger logging markdown
    marked mcp memory mock net next node npm open package parse parser path plugin process
    progress prompt prompts query queue random read regex release request retry run schema sdk
    semver server shared shell source sql stream string sync table temp template term test testing
    tests text time tmp token toml tool tools trash tree type types typescript url util utils uuid
    validator version watch web which xml yaml zip
"""
_ORDINARY_WORDS = FILLER | word_set(_ORDINARY)


class DependencyClaim(Claim):
    def __init__(self, written: str, passage: Passage, is_code: bool) -> None:
        self._name = manifests.normal(_without_major(written))
        self._written = written
        self._document = passage.document
        self._folder = passage.folder
        self._is_code = is_code

    def holds(self, now: Snapshot) -> bool:
        return self._name in now.derived(_declared, self._folder)

    def lapse(self, then: Snapshot, now: Snapshot) -> Lapse | None:
        found = then.derived(_declared, self._folder).get(self._name)
        if not found:
            return None
        path, name, is_program = found
        if is_program and not self._is_code:
            return None
        if self._is_still_named(name, now) or (not is_program and self._is_still_used(name, now)):
            return None
        if re.search(
            rf"\b(?:npx|bunx|uvx|dlx) (?:-y )?{re.escape(name)}\b", now.text(self._document)
        ):
            return None  # the file runs it in a way that needs no manifest
        if not is_program and _is_wrapped(name, path, then, now):
            return None
        noun = "program" if is_program else "dependency"
        message = f"The {noun} `{name}` was removed from {path}"
        held = partial(_declares, path, name)
        may_be_service = not self._is_code and name.isalpha()
        traces = (name, self._written) if may_be_service else ()
        return Lapse(f"{noun} {name}", message, path, held, traces=traces)

    def _is_still_named(self, name: str, now: Snapshot) -> bool:
        """In any manifest: as `@scope/name`, `name-plugin`, in a script, or in an unread table."""
        spelled = re.escape(name).replace(r"\-", "[-_]")
        pattern = re.compile(rf"(?i)(?<![a-z0-9-])(?<!@types/){spelled}(?![a-z0-9])")
        return any(pattern.search(now.text(path)) for path in now.derived(manifests.paths))

    def _is_still_used(self, name: str, now: Snapshot) -> bool:
        """It may be vendored, or installed some other way."""
        lines = now.lines_with(name, name.replace("-", "_"))
        return any(_uses(line, name) for line in lines)


def _without_major(written: str) -> str:
    """A Go module's path ends in its major version, which is no part of its name."""
    name, _, last = written.rpartition("/v")
    return name if last.isdigit() else written


def _is_wrapped(name: str, manifest: str, then: Snapshot, now: Snapshot) -> bool:
    """Whether a package that the manifest has gained since brings this one with it."""
    before = manifests.read(then, manifest).dependencies
    gained = manifests.read(now, manifest).dependencies.keys() - before.keys()
    return bool(gained and gained & lock_files.dependents(now, manifest, name))


def _uses(line: CodeLine, name: str) -> bool:
    if line.path.startswith((".github/", ".pre-commit")) or line.path.endswith("file"):
        return True
    spelled = re.escape(name).replace(r"\-", "[-_]")
    imported = rf"\b(?:import|from|require|use)[ ('\"]+(?:\w+:)?{spelled}\b"
    is_chosen_by_name = f'"{name}"' in line.text and not line.path.endswith(".json")  # a provider
    return line.is_product and (is_chosen_by_name or bool(re.search(imported, line.text)))


def _declared(snapshot: Snapshot, folder: str) -> dict[str, tuple[str, str, bool]]:
    """For each name that a text may use: the manifest, the name there, and if it is a program."""
    found: dict[str, tuple[str, str, bool]] = {}
    for path, manifest in snapshot.derived(manifests.near, folder).items():
        for name in manifest.dependencies:
            for alias in aliases(name):
                found.setdefault(alias, (path, name, False))
        for name in manifest.programs:
            found.setdefault(manifests.normal(name), (path, name, True))
    return found


def aliases(name: str) -> list[str]:
    """How prose may write a package's name: `next` as Next.js, `@biomejs/biome` as Biome."""
    found = [name, f"{name}.js", name.removesuffix("css")]
    scope, _, last = name.removeprefix("@").partition("/")
    if last and scope.startswith(last):
        found.append(last)
    return found


def _declares(path: str, name: str, snapshot: Snapshot) -> bool:
    manifest: Manifest = manifests.read(snapshot, path)
    return name in manifest.dependencies or name in manifest.programs


def mentions(passage: Passage) -> Iterator[Mention]:
    for start, code in passage.code:
        for found in re.finditer(_IN_CODE, code):
            if _may_be_package(found[1]):
                claim = DependencyClaim(found[1], passage, is_code=True)
                yield Mention(start + found.start(1), start + found.end(1), claim)
    if passage.is_code:
        return
    for found in _IN_PROSE.finditer(passage.text):
        word, start = found["name"], found.start("name")
        if _may_be_package(word) and not passage.is_in_code(start):
            yield Mention(start, found.end(), DependencyClaim(word, passage, is_code=False))


def _may_be_package(word: str) -> bool:
    return len(word) >= _SHORTEST and word.lower() not in _ORDINARY_WORDS
