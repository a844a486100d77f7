"""The one list of what agents read: which files can reach one, and through which host.

Every command and hook asks `find`, or one of the filters on it below. The names and folders
come from the host table, so a new host or a new kind of file needs no change here.
"""

import posixpath
from collections.abc import Mapping
from itertools import filterfalse
from typing import Literal, NamedTuple

from memfile.errors import MemfileError
from memfile.hosts import table
from memfile.project import (
    Project,
    entry_points,
    folders,
    globs,
    host_settings,
    imports,
    misnamed,
    pointers,
    protection,
    rule_files,
    skills,
)
from memfile.project.project import per_project

# "memory" is what the `files` setting names, and "data" is an import that is not markdown.
Role = Literal["memory", "notes", "store", "instructions", "data"]

# An AGENTS.md in one of these is test data, a sample or somebody else's.
_SAMPLE_FOLDERS = frozenset(
    "fixture fixtures testdata test-data test_data snapshots example examples sample samples "
    "template templates vendor vendored third_party third-party node_modules site-packages "
    "venv backup backups".split()
)
_MOST_FILES = 2_000


class AgentFile(NamedTuple):
    name: str  # from the root, through any links
    role: Role
    hosts: frozenset[str]  # those that load it as it is, and not through memfile's hook
    hops: int  # the fewest imports that lead to it
    is_sample: bool  # whether only a folder of fixtures, examples or vendored code leads to it
    is_ignored: bool  # by git, so that it has no history
    # Empty for what hosts load as instructions. Read on demand: "skill", "command", "subagent",
    # and "document" for what a line tells the agent to read. Meant to load, in vain: "misnamed",
    # and "settings" for a host's while they name a file that is missing.
    kind: str


Files = dict[str, AgentFile]


@per_project
def find(project: Project) -> Files:
    """Every file of the project that can reach an agent, by name."""
    files = loaded_from(project, entry_points.find(project))
    if project.settings.instructions:
        _add_documents(project, files)
        _add_what_fails_to_load(project, files)
    return files


def _add_documents(project: Project, files: Files) -> None:
    waiting = list(files.values())
    for file in waiting:  # which grows
        if file.role not in ("memory", "instructions"):
            continue
        for name in read_with(project, file.name):
            known = files.get(name)
            if known and (file.is_sample or not known.is_sample):
                continue
            if project.read(name):
                _add(project, files, name, is_sample=file.is_sample, kind="document")
                waiting.append(files[name])


def _add_what_fails_to_load(project: Project, files: Files) -> None:
    unlisted: list[str] = []
    for host in table.HOSTS.values():
        if host.listed_folder:
            unlisted += filter(table.is_markdown, folders.listed_under(project, host.listed_folder))
        for setting, _ in host_settings.missing_files(project.tree, host):
            if project.tree.has(setting.file) and not project.is_excluded(setting.file):
                _add(project, files, setting.file, kind="settings")
    for name in (*misnamed.find(project), *filterfalse(project.is_excluded, unlisted)):
        if name not in files and project.read(name):
            _add(project, files, name, is_sample=is_in_sample_folder(name), kind="misnamed")


def read_with(project: Project, name: str) -> list[str]:
    """What a file tells the agent to read, and what that imports."""
    if project.is_outside(name) or pointers.is_record(name):
        return []
    targets = [pointer.name for pointer in pointers.of_file(project, name)]
    return list(imports.hops_from(project, filterfalse(project.is_excluded, targets)))


def loaded_from(project: Project, entries: Mapping[str, entry_points.EntryPoint]) -> Files:
    """The memory, the protected files, and what hosts load when they open `entries`."""
    files: Files = {}
    for name in project.memory_files():
        _add(project, files, name, is_memory=True)
    for entry, (readers, kind) in entries.items():
        target = project.tree.follow(entry)
        if target is None or project.read(target) is None:
            continue
        is_sample = is_in_sample_folder(entry)
        for name, hops in imports.hops_from(project, [target]).items():
            hosts = frozenset(h for h in readers if table.HOSTS[h].import_depth >= hops)
            _add(project, files, name, hosts=hosts, hops=hops, is_sample=is_sample, kind=kind)
    for name in filter(table.is_markdown, protection.protected_files(project)):
        _add(project, files, name)
    return files


def _add(
    project: Project,
    files: Files,
    name: str,
    *,
    hosts: frozenset[str] = frozenset(),
    hops: int = 0,
    is_sample: bool = False,
    kind: str = "",
    is_memory: bool = False,
) -> None:
    if known := files.get(name):
        hosts |= known.hosts
        hops = min(hops, known.hops)
        is_sample &= known.is_sample
        kind = kind and known.kind
    role = known.role if known else _role_of(project, name, is_memory)
    files[name] = AgentFile(name, role, hosts, hops, is_sample, not project.tree.has(name), kind)


@per_project
def kind_of(project: Project, name: str) -> str:
    """As `AgentFile.kind`, also for a file that is not there yet."""
    if table.written_for(name):  # which spares the listing
        return ""
    known = find(project).get(name)
    return known.kind if known else table.task_kind(name)


def is_installed(project: Project, name: str) -> bool:
    """Whether the file is part of somebody else's skill."""
    folder = kind_of(project, name) and skills.folder_of(project, name)
    return bool(folder and skills.is_installed(project, folder))


def skips_rules(project: Project, name: str, group: str) -> bool:
    """Whether a group of lint's rules does not concern a file, since it is read on demand."""
    kind = kind_of(project, name)
    if not kind:
        return False
    if kind == "settings":
        return group != "Loading"
    if group == "Size":  # unless a budget is set for this very place
        return not globs.matches(tuple(g for g in project.settings.budgets if g[:1] != "*"), name)
    if group in ("Drift", "Loading"):
        return is_installed(project, name) or (kind == "document" and pointers.is_record(name))
    return group == "Content"


def checked(project: Project) -> list[str]:
    """What a command looks at when it is given no path."""
    files = [file for file in find(project).values() if not file.is_sample]
    count = sum(not file.kind for file in files) - len(project.memory_files())
    if count > _MOST_FILES:  # so many are generated or vendored, and would take minutes
        raise MemfileError(
            f"There are {count:,} instruction files, and the limit is {_MOST_FILES:,}. Leave some "
            f"out with `exclude` in {project.settings_file}, or give `memfile lint` a folder."
        )
    return [file.name for file in files]


def in_folder(project: Project, path: str) -> list[str]:
    """What a command looks at when it is given a folder: the markdown at any depth.

    What git ignores is left out, unless that is the folder itself.
    """
    folder = f"{path}/".removeprefix("./")
    found = [name for name in project.memory_files() if name.startswith(folder)]
    if not folder:
        found = checked(project)
        if project.repo and found:  # the root stands for what agents load, not for all the docs
            return found
    listed = project.repo and folders.listed_under(project, folder)
    for name in listed or folders.files_under(project, folder):
        if not table.is_markdown(name) or name.endswith(".txt") or project.is_excluded(name):
            continue
        target = name if project.is_outside(name) else project.tree.follow(name)
        is_sample = is_in_sample_folder(name.removeprefix(folder))
        if target and not is_sample and folders.has(project, target):
            found.append(target)
    return found


def require_any(project: Project) -> list[str]:
    if names := checked(project):
        return names
    raise project.no_memory()


def reviewed(project: Project) -> list[str]:
    """The files that git has or would take, samples too: a host loads those all the same."""
    names = []
    for name, file in find(project).items():
        is_shared = file.kind != "settings" and not file.is_ignored
        if is_shared and not imports.is_stub_of_a_link(project, name):
            names.append(name)
    return names


def instructions(project: Project) -> list[str]:
    """The checked markdown that hosts load as instructions: no memory, and no skill or the like."""
    files = map(find(project).__getitem__, checked(project))
    return [file.name for file in files if file.role == "instructions" and not file.kind]


def ordinary(project: Project) -> list[str]:
    """The checked markdown that is not in the memory format."""
    files = find(project)
    names = [name for name in checked(project) if files[name].role in ("memory", "instructions")]
    return [name for name in names if not project.is_memory(name)]


def is_data(project: Project, name: str) -> bool:
    if table.is_markdown(name) or name not in find(project):
        return False
    return find(project)[name].role == "data"


def is_listed(project: Project, name: str) -> bool:
    """Whether `find` has this file, or would if it existed."""
    return is_found_by_name(project, name) or name in find(project)


def is_found_by_name(project: Project, name: str) -> bool:
    """Whether a file of this name reaches agents although nothing imports it."""
    if project.is_loaded(name) or project.is_store(name) or project.is_notes(name):
        return True
    return entry_points.is_one(project, name)


def is_in_sample_folder(name: str) -> bool:
    is_kept_in_a_skill = table.task_kind(name) and name.endswith(table.INSTRUCTION_FILES)
    parts = (name if is_kept_in_a_skill else rule_files.scope_of(name)).split("/")
    return any(part.strip("._").lower() in _SAMPLE_FOLDERS for part in parts)


def _role_of(project: Project, name: str, is_memory: bool) -> Role:
    if project.is_store(name):
        return "store"
    if project.is_notes(name):
        return "notes"
    if is_memory:
        return "memory"
    is_configured = posixpath.basename(name) in entry_points.configured_names(project)
    return "instructions" if table.is_markdown(name) or is_configured else "data"
