"""The `protected` setting: files, and parts of files, that only a person changes."""

from typing import TYPE_CHECKING

from memfile.document import Document, Entry, Kind
from memfile.document.fields import normalise
from memfile.hosts import table
from memfile.project import globs
from memfile.project.settings import DEFAULT_FILES

if TYPE_CHECKING:
    from memfile.project.project import Project


def is_markdown(name: str) -> bool:
    return name.lower().endswith(table.MARKDOWN_ENDINGS) or table.is_instruction_name(name)


def is_protected(project: "Project", name: str) -> bool:
    """Whether the setting names this file, or a heading in it."""
    return bool(_headings_named(project, name))


def protected_files(project: "Project") -> list[str]:
    """The files in the tree that the setting names."""
    if not project.settings.protected:
        return []
    paths = tuple(pattern.partition("#")[0] for pattern in project.settings.protected)
    named = (name for name in project.tree.paths if globs.contains(paths, name))
    return list(dict.fromkeys(filter(None, map(project.tree.follow, named))))


def is_protected_whole(project: "Project", document: Document) -> bool:
    if "" in _headings_named(project, document.name):
        return True
    if document.kind is not Kind.FREE_FORM or not project.is_loaded(document.name):
        return False
    if project.is_outside(document.name):  # such as a host's own MEMORY.md
        return False
    # To list an ordinary file in `files` protects it. The default also happens to match the
    # index in a memory tool's folder, which is there for agents to write.
    chosen = tuple(pattern for pattern in project.settings.files if pattern not in DEFAULT_FILES)
    return globs.matches(chosen, document.name) or not table.is_instruction_name(document.name)


def protected_entries(project: "Project", document: Document) -> set[Entry]:
    if is_protected_whole(project, document):
        return set(document.entries)
    wanted = set(map(heading_slug, _headings_named(project, document.name)))
    found: set[Entry] = set()
    if not wanted:
        return found
    for entry in document.entries:
        if entry.parent in found or (entry.title and heading_slug(entry.title) in wanted):
            found.add(entry)
    return found


def unmatched(project: "Project") -> list[str]:
    """A sentence for each heading that the setting names and its file lacks."""
    sentences = []
    for pattern in project.settings.protected:
        path, _, heading = pattern.partition("#")
        document = project.document(globs.cleaned(path)) if heading else None
        if document and heading_slug(heading) not in {
            heading_slug(entry.title) for entry in document.entries
        }:
            sentences.append(f"`protected` names {pattern}, and that file has no such heading")
    return sentences


def _headings_named(project: "Project", name: str) -> list[str]:
    """The headings of `name` that the setting lists, where "" stands for the whole file."""
    found = []
    for pattern in project.settings.protected:
        path, _, heading = pattern.partition("#")
        if globs.contains((path,), name) or project.tree.follow(globs.cleaned(path)) == name:
            found.append(heading)
    return found


def heading_slug(title: str) -> str:
    """Equal for `## 🔒 Release steps`, `Release steps` and the link's `release-steps`."""
    return "".join(filter(str.isalnum, normalise(title))).casefold()
