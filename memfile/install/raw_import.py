"""Instruction files that make a host load the memory file as it is, with nothing withheld."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from memfile.detect import Hit
from memfile.document import inline
from memfile.hosts.record import Host
from memfile.hosts.table import HOSTS
from memfile.install.plan import Plan
from memfile.project import Project


def raw_importers(project: Project, host: str, name: str, folder: str = ".") -> list[str]:
    """The files that import `name`, or are links to it, when `host` starts in `folder`."""
    importers = []
    files = _loaded_at_start(project, HOSTS[host], folder)
    importers += [file for file in files if project.tree.follow(file) == name]
    for _ in range(HOSTS[host].import_depth):
        imported = []
        for file in files:
            targets = [target for _, target in _imports(project, file, _text(project, file))]
            if not HOSTS[host].imports_from_above:
                targets = [path for path in targets if PurePosixPath(path).is_relative_to(folder)]
            if name in targets:
                importers.append(file)
            imported += targets
        files = list(dict.fromkeys(imported))
    return list(dict.fromkeys(importers))


def take_out(plan: Plan, file: str, name: str) -> None:
    """Plan to remove the imports of `name` from `file`."""

    def without_imports(text: str) -> str:
        for hit, target in reversed(list(_imports(plan.project, file, text))):
            if target != name:
                continue
            start = text.rfind("\n", 0, hit.start) + 1
            end = text.index("\n", hit.end) + 1
            if (text[start : hit.start] + text[hit.end : end]).strip() in ("", "-", "*"):
                text = text[:start] + text[end:]
            else:  # in a sentence
                text = f"{text[: hit.start]}`memfile context`{text[hit.end :]}"
        return text

    plan.edit(file, without_imports)


def _loaded_at_start(project: Project, host: Host, folder: str) -> list[str]:
    start = PurePosixPath("." if project.is_outside(folder) else folder)

    def present(names: tuple[str, ...]) -> list[str]:
        paths = (str(place / name) for place in (*reversed(start.parents), start) for name in names)
        return [path for path in paths if project.tree.read(path) is not None]

    return present(host.files) or present(host.fallback_files)


def _imports(project: Project, file: str, text: str) -> Iterator[tuple[Hit, str]]:
    # Only what is surely an import: an agent that is thought to have the file is not given it.
    shown = re.sub(r"(?s)<!--.*?-->", lambda comment: " " * len(comment[0]), text)
    for hit in inline.imports(shown):
        if shown[max(hit.start - 1, 0) : hit.start].strip() or shown[hit.end : hit.end + 1].strip():
            continue
        path = posixpath.join(posixpath.dirname(file), shown[hit.start + 1 : hit.end])
        if target := project.tree.follow(posixpath.normpath(path)):
            yield hit, target


def _text(project: Project, file: str) -> str:
    return (project.tree.read(file) or b"").decode("utf-8-sig", errors="replace")
