"""What a project's manifests declare: its name and version, dependencies, runtimes and programs."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from memfile.stale.code_search import is_product
from memfile.stale.snapshots import Snapshot

_NEAREST = 30  # manifests read for each commit, in a repository of many packages
_REQUIREMENT = r"\s*([A-Za-z][\w.-]*)(?:\[[^\]]*\])?\s*([^;#\s][^;#]*)?"
_RUNTIME_FILES = {
    ".nvmrc": "node",
    ".node-version": "node",
    ".python-version": "python",
    ".ruby-version": "ruby",
    ".bun-version": "bun",
    ".java-version": "java",
    "rust-toolchain": "rust",
}


class Manifest(NamedTuple):
    """Names are keys as `normal` gives them, and values are versions or ranges as written."""

    name: str = ""
    version: str = ""
    dependencies: dict[str, str] = {}  # noqa: RUF012
    runtimes: dict[str, str] = {}  # noqa: RUF012
    programs: tuple[str, ...] = ()


def normal(name: str) -> str:
    return name.lower().replace("_", "-")


def paths(snapshot: Snapshot) -> list[str]:
    """Every manifest."""
    return snapshot.files_ending_any(*_READERS)


def near(snapshot: Snapshot, folder: str) -> dict[str, Manifest]:
    """The manifests that the instructions in `folder` may speak of, the nearest first."""

    def distance(path: str) -> tuple[int, int]:
        home = posixpath.dirname(path)
        if f"{folder}/".startswith(f"{home}/") or not home:
            return 0, -len(home)
        return (1 if home.startswith(folder) else 2), home.count("/")

    chosen = [path for path in snapshot.derived(paths) if is_product(posixpath.dirname(path) + "/")]
    return {path: read(snapshot, path) for path in sorted(chosen, key=distance)[:_NEAREST]}


def programs(snapshot: Snapshot, folder: str) -> set[str]:
    """What the project's own programs are called: its entry points, and its packages."""
    found = {posixpath.basename(posixpath.dirname(p)) for p in snapshot.files_ending("/main.go")}
    for manifest in snapshot.derived(near, folder).values():
        found.update(manifest.programs, [manifest.name])
    return found


def read(snapshot: Snapshot, path: str) -> Manifest:
    return _parse(posixpath.basename(path), snapshot.text(path))


@lru_cache(maxsize=256)
def _parse(name: str, text: str) -> Manifest:
    reader = next(reader for end, reader in _READERS.items() if f"/{name}".endswith(end))
    manifest = reader(text)
    dependencies = {normal(key): value for key, value in manifest.dependencies.items()}
    return manifest._replace(dependencies=dependencies)


def keys_at(name: str, text: str, *tables: str) -> list[str] | None:
    """The keys of some tables of a JSON or TOML file; None if it cannot be parsed."""
    data = _load(name, text)
    if data is None:
        return None
    return [key for table in tables for key in _table(data, table)]


def _load(name: str, text: str) -> Any:
    import tomllib

    try:
        return tomllib.loads(text) if name.endswith(".toml") else json.loads(text or "{}")
    except (ValueError, RecursionError):
        return None


def _at(data: Any, path: str) -> Any:
    for key in path.split("."):
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _table(data: Any, path: str) -> dict[str, Any]:
    found = _at(data, path)
    return found if isinstance(found, dict) else {}


def _string(data: Any, *paths: str) -> str:
    values = (_at(data, path) for path in paths)
    return next((value for value in values if isinstance(value, str)), "")


def _versions(data: Any, *paths: str) -> dict[str, str]:
    """Tables that map a name to a version, or to a table with a version."""
    return {
        name: value if isinstance(value, str) else _string(value, "version")
        for path in paths
        for name, value in _table(data, path).items()
    }


def _requirements(lines: Any) -> Iterator[tuple[str, str]]:
    if not isinstance(lines, list):
        return
    for line in lines:
        if isinstance(line, str) and (found := re.match(_REQUIREMENT, line)):
            yield found[1], found[2] or ""


def _package_json(text: str) -> Manifest:
    data = _load(".json", text)
    tables = ("peerDependencies", "optionalDependencies", "devDependencies", "dependencies")
    runtimes = _versions(data, "volta", "engines")
    manager, _, pinned = _string(data, "packageManager").partition("@")
    if pinned:
        runtimes[manager] = pinned
    name = _string(data, "name").rpartition("/")[2]
    programs = [name] if _string(data, "bin") else list(_table(data, "bin"))
    dependencies = _versions(data, *tables, "require", "require-dev")
    return Manifest(name, _string(data, "version"), dependencies, runtimes, tuple(programs))


def _pyproject(text: str) -> Manifest:
    data = _load(".toml", text)
    lists = [
        *_table(data, "project.optional-dependencies").values(),
        *_table(data, "dependency-groups").values(),
        _at(data, "tool.uv.dev-dependencies"),
        _at(data, "build-system.requires"),
        _at(data, "project.dependencies"),
    ]
    dependencies = dict(pair for lines in lists for pair in _requirements(lines))
    for group in (_table(data, "tool.poetry"), *_table(data, "tool.poetry.group").values()):
        dependencies |= _versions(group, "dev-dependencies", "dependencies")
    python = _string(data, "project.requires-python") or dependencies.get("python", "")
    dependencies.pop("python", None)
    return Manifest(
        _string(data, "project.name", "tool.poetry.name"),
        _string(data, "project.version", "tool.poetry.version"),
        dependencies,
        {"python": python} if python else {},
        (*_table(data, "project.scripts"), *_table(data, "tool.poetry.scripts")),
    )


def _cargo(text: str) -> Manifest:
    data = _load(".toml", text)
    tables = ("dependencies", "dev-dependencies", "build-dependencies", "workspace.dependencies")
    package = _table(data, "workspace.package") or _table(data, "package")
    runtimes = {"rust": _string(package, "rust-version"), "edition": _string(package, "edition")}
    binaries = _at(data, "bin")
    programs = [_string(one, "name") for one in binaries] if isinstance(binaries, list) else []
    name, version = _string(data, "package.name"), _string(package, "version")
    return Manifest(name, version, _versions(data, *tables), runtimes, tuple(programs))


def _go_mod(text: str) -> Manifest:
    dependencies = {}
    for module, version in re.findall(r"(?m)^(?:require |\t)(\S+) v(\S+)\s*$", text):
        unversioned = re.sub(r"[/.]v\d+$", "", module)
        dependencies[unversioned] = version
        dependencies[posixpath.basename(unversioned)] = version
    return Manifest(dependencies=dependencies, runtimes=dict(re.findall(r"(?m)^(go) (\S+)", text)))


def _requirements_txt(text: str) -> Manifest:
    return Manifest(dependencies=dict(_requirements(text.splitlines())))


def _matching(dependency: str, **runtimes: str) -> Callable[[str], Manifest]:
    """A reader by patterns: one for a name and a version, and one for each runtime's version."""

    def reader(text: str) -> Manifest:
        found = {name: re.search(pattern, text) for name, pattern in runtimes.items()}
        return Manifest(
            dependencies=dict(re.findall(dependency, text)) if dependency else {},
            runtimes={name: match[1] for name, match in found.items() if match},
        )

    return reader


def _tools(text: str) -> Manifest:
    pins = re.findall(r"""(?m)^(\w+?)(?:js|lang)?[ =]+["']?(\d[\d.]*)""", text)
    return Manifest(runtimes=dict(pins))


_GEM = r"""(?m)^\s*+(?:gem|\w+\.add_\w*dependency)[ (]+["']([\w-]+)["'](?:, *["']([^"']+))?"""
_NUGET = r'<Package(?:Reference|Version) Include="([^"]+)"(?: Version="([^"]+)")?'
_GRADLE = r"""["'][\w.-]+:([\w.-]+)(?::([\w.-]+))?["']"""
_MAVEN = r"<artifactId>([^<]+)</artifactId>(?:\s*<version>([^<]+))?"
_READERS: dict[str, Callable[[str], Manifest]] = {
    "/package.json": _package_json,
    "/composer.json": _package_json,
    "/pyproject.toml": _pyproject,
    "/requirements.txt": _requirements_txt,
    "/requirements-dev.txt": _requirements_txt,
    "/Cargo.toml": _cargo,
    "/go.mod": _go_mod,
    "/Gemfile": _matching(_GEM, ruby=r"""(?m)^ruby ["']([^"']+)"""),
    ".gemspec": _matching(_GEM, ruby=r"""required_ruby_version = ["']([^"']+)"""),
    ".csproj": _matching(_NUGET, net=r"<TargetFramework>net([\d.]+)"),
    ".props": _matching(_NUGET, net=r"<TargetFramework>net([\d.]+)"),
    "/build.gradle": _matching(_GRADLE, java=r"JavaLanguageVersion.of\((\d+)"),
    "/build.gradle.kts": _matching(_GRADLE, java=r"JavaLanguageVersion.of\((\d+)"),
    "/pom.xml": _matching(_MAVEN, java=r"<java.version>(\d+)"),
    "/rust-toolchain.toml": _matching("", rust=r'channel *= *"(\d[\d.]*)'),
    "/.tool-versions": _tools,
    "mise.toml": _tools,
    **{
        f"/{name}": _matching("", **{runtime: r"(\d[\d.]*)"})
        for name, runtime in _RUNTIME_FILES.items()
    },
}
