"""Versions that a text gives for the project, a dependency or a runtime."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from memfile.stale import dependencies, manifests
from memfile.stale.claim import Claim, Lapse, Mention
from memfile.stale.manifests import Manifest
from memfile.stale.passages import Passage
from memfile.stale.paths import PathClaim, plain_files
from memfile.stale.snapshots import Snapshot

_VERSION = re.compile(
    r"(?a)(?<![\w./#-])(?<!\d:)(?P<v>v)?(?P<number>\d{1,4}(?:\.\d{1,4}){0,3})(?:\.x)?(?P<plus>\+)?"
    r"(?![\w%/]|[.-]\d)"
)
_NUMBER = r"\d+(?:\.\d+)*"
_SUBJECT = (
    r"(?a)(@?[A-Za-z][\w./-]*)(?:[*`)]* [-–—] )?[\s*`:|(@=^~>≥]*"
    r"(?:(?i:version|is|at)[\s*`:|(=^~>≥]+){0,2}$"
)
_ABOUT_THE_PAST = (
    r"(?i)\b(?:since|from|as of|(?<!written )in|before|after|until|than|prior to)"
    r"[\s`(]+(?:\S+ +){0,2}$"
)
_OWN_VERSION = r"(?i)(?:\b(?:version|release)|版本|バージョン|버전)(?: is| number)?\W*$"
_OR_LATER = r"(?i)\W*or (?:later|newer|higher|above)"
_ALIASES = {"node.js": "node", "nodejs": "node", "golang": "go", "msrv": "rust", "jdk": "java"}
_PROJECT = ""  # the key of a manifest's own version


class VersionClaim(Claim):
    """`subject` is the word before the version, and `words` are the last few."""

    is_value = True

    def __init__(self, version: str, before: str, passage: Passage, is_minimum: bool) -> None:
        self._version = version
        self._folder = passage.folder
        self._is_minimum = is_minimum
        self._may_be_own = "." in version and not is_minimum
        subject = re.search(_SUBJECT, before)
        name = manifests.normal(subject[1]) if subject else ""
        self._subject = _ALIASES.get(name, name)
        self._words = re.findall(r"[a-z][\w-]*", before.lower())[-3:]
        self._says_version = bool(re.search(_OWN_VERSION, before))

    def _declared(self, snapshot: Snapshot) -> list[tuple[str, str, str]]:
        """Each manifest that gives the subject a version: its path, the key and the version."""
        found = []
        near = snapshot.derived(manifests.near, self._folder)
        for path, manifest in near.items():
            for key in self._keys(manifest):
                found.append((path, key, _value(manifest, key)))
        if not found and self._may_be_own:
            for path, manifest in near.items():
                if self._says_version or (manifest.name and manifest.name.lower() in self._words):
                    found.append((path, _PROJECT, manifest.version))
        return [(path, key, value) for path, key, value in found if re.search(_NUMBER, value)]

    def _keys(self, manifest: Manifest) -> Iterator[str]:
        if self._subject in manifest.runtimes:
            yield self._subject
        elif self._subject and not self._is_minimum:  # "React 18+" is still true of 19
            stem = self._subject.removesuffix(".js")
            for name in manifest.dependencies:
                if stem in name and self._subject in dependencies.aliases(name):
                    yield name

    def _agrees(self, declared: str) -> bool:
        """`3.11` agrees with `>=3.11` and with `3.11.4`, and `3.11.0` with `3.11`."""
        number = re.search(_NUMBER, declared)
        if not number:
            return False
        stated = self._version.split(".")
        parts = [*number[0].split("."), "0", "0", "0"]
        return parts[: len(stated)] == stated

    def holds(self, now: Snapshot) -> bool:
        declared = self._declared(now)
        return not declared or any(self._agrees(value) for _, _, value in declared)

    def was_true(self, then: Snapshot) -> bool:
        return any(self._agrees(value) for _, _, value in self._declared(then))

    def lapse(self, then: Snapshot, now: Snapshot) -> Lapse | None:
        current = {(path, key): value for path, key, value in self._declared(now)}
        for path, key, value in self._declared(then):
            if self._agrees(value) and (path, key) in current:
                name = key or "the version"
                message = (
                    f"The line says {self._version}, but {path} has {name} {current[path, key]}; "
                    "it changed"
                )
                is_runtime = key in manifests.read(now, path).runtimes
                is_exact = self._version.count(".") > 1
                by_minor = is_runtime or is_exact
                is_slight = _is_same_series(self._version, current[path, key], by_minor=by_minor)
                held = partial(self._held, path, key)
                return Lapse(f"{path}#{key}", message, path, held, is_slight and key != _PROJECT)
        return None

    def _held(self, path: str, key: str, snapshot: Snapshot) -> bool:
        return self._agrees(_value(manifests.read(snapshot, path), key))


class FileVersionClaim(Claim):
    """A file that the line names has this version in it: an image's tag, a tool's pin."""

    is_value = True

    def __init__(self, version: str, file: PathClaim) -> None:
        self._version = version
        self._file = file
        self.variant = file.written

    def _has_it(self, path: str, snapshot: Snapshot) -> bool:
        return self._version in re.findall(_NUMBER, snapshot.text(path))

    def holds(self, now: Snapshot) -> bool:
        path = self._file.locate(now)
        return not path or self._has_it(path, now)

    def lapse(self, then: Snapshot, now: Snapshot) -> Lapse | None:
        path = self._file.locate(now)
        assert path
        label = re.search(
            rf"[A-Za-z][^\d\n]{{2,30}}(?={re.escape(self._version)})", then.text(path)
        )
        if not label:
            return None
        current = set(re.findall(f"{re.escape(label[0])}({_NUMBER})", now.text(path)))
        if len(current) != 1:
            return None
        version = current.pop()
        message = f"The line says {self._version}, but {path} has {version}; it changed"
        held = partial(self._has_it, path)
        is_slight = _is_same_series(self._version, version, by_minor=False)
        return Lapse(f"{path}#{self._version}", message, path, held, is_slight)


def _is_same_series(stated: str, declared: str, *, by_minor: bool) -> bool:
    """Code is written alike for zod 4.2 and 4.3, but not for Python 3.11 and 3.12."""
    length = 2 if by_minor or stated.startswith("0.") else 1
    return stated.split(".")[:length] == re.findall(r"\d+", declared)[:length]


def _value(manifest: Manifest, key: str) -> str:
    if key == _PROJECT:
        return manifest.version
    return manifest.runtimes.get(key) or manifest.dependencies.get(key, "")


def mentions(passage: Passage, named: Sequence[Mention]) -> Iterator[Mention]:
    """`named` are the paths that the passage mentions."""
    for found in _VERSION.finditer(passage.text):
        before = passage.before(found.start())[-60:]
        if not re.search(r"[^\W\d]", before) or re.search(_ABOUT_THE_PAST, before):
            continue
        is_minimum = bool(
            found["plus"]
            or re.search(r"(?:>=?|≥) ?$", before)
            or re.match(_OR_LATER, passage.after(found.end()))
        )
        claim = VersionClaim(found["number"], before, passage, is_minimum)
        yield Mention(*found.span("number"), claim)
        if found["number"].count(".") >= 2 and not is_minimum and not passage.is_code:
            for file in plain_files(named):
                yield Mention(*found.span("number"), FileVersionClaim(found["number"], file))
