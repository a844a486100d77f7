"""Wiring memfile into git, CI and agents.

A target works out a `Plan` and changes nothing itself, so a dry run and a real one cannot differ.
"""

import re
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from memfile.errors import MemfileError
from memfile.hosts import table
from memfile.project import Project

if TYPE_CHECKING:
    from memfile.install.plan import Plan


class Target(NamedTuple):
    module: str  # has `install(plan)`, `remove(plan)` and `is_installed(plan)`
    signs: tuple[str, ...]  # any of these in a project shows that the target would be of use


TARGETS = {
    "git": Target("git", (".git",)),
    "pre-commit": Target("pre_commit", (".pre-commit-config.yaml",)),
    "github": Target("github", (".github",)),
    **{name: Target("hosts", table.HOSTS[name].signs) for name in table.HOOKS},
    "agents-md": Target("agents_md", ("AGENTS.md",)),
}
HOSTS = tuple(table.HOOKS)

_INSTRUCTIONS = (
    *table.INSTRUCTION_FILES,
    *(name for host in table.HOSTS.values() for name in host.file_lists),
)


def prepare(
    project: Project,
    target: str,
    remove: bool = False,
    source: str | None = None,
    for_user: bool = False,
) -> "Plan":
    """What installing or removing `target` would change. `source` is memfile's git URL."""
    from memfile.install.plan import Plan

    if target not in TARGETS:
        raise MemfileError(f"There is no target `{target}`; known: {', '.join(TARGETS)}.")
    if for_user and target not in HOSTS:
        raise MemfileError(f"--user is only for an agent's hooks: {', '.join(HOSTS)}.")
    module = _module_of(target)
    planned = Plan(project, target, source, for_user)
    if remove:
        module.remove(planned)
    else:
        module.install(planned)
    return planned


def _module_of(target: str) -> ModuleType:
    return import_module(f"memfile.install.{TARGETS[target].module}")


def installed(project: Project) -> list[str]:
    return [target for target in TARGETS if _is_installed(project, target)]


def _is_installed(project: Project, target: str, for_user: bool = False) -> bool:
    from memfile.install.plan import Plan

    try:
        return bool(_module_of(target).is_installed(Plan(project, target, for_user=for_user)))
    except (MemfileError, OSError):  # nothing runs from a file that cannot be read
        return False


def suggested(project: Project) -> list[str]:
    """The targets that fit what is in the project, and are not installed yet."""
    present = installed(project)
    fitting = [target for target in TARGETS if _fits(project, target)]
    if not {*HOSTS, "agents-md"} & {*fitting, *present}:  # something has to load the memory
        fitting.append("agents-md")
    return [name for name in fitting if name not in present]


def hosts_by_fit(project: Project) -> list[str]:
    """The hosts that have hooks, with those first that the project shows signs of."""
    return sorted(HOSTS, key=lambda host: not _fits(project, host))


def _fits(project: Project, target: str) -> bool:
    return any((project.root / sign).exists() for sign in TARGETS[target].signs)


def loaders(project: Project, name: str) -> list[str]:
    """What makes an agent load the memory file `name`, each in a few words."""
    hooks = []
    if project.is_loaded(name):
        hooks = [f"the {host} hook" for host in HOSTS if runs_hooks(project, host)]
    return hooks + instructed_loaders(project, name)


def instructed_loaders(project: Project, name: str) -> list[str]:
    """The loaders that are instruction files, and not hooks."""
    folder, _, base = name.rpartition("/")
    found = []
    nearby = [f"{folder}/{file}" for file in _INSTRUCTIONS] if folder else []
    rules = [
        path.relative_to(project.root).as_posix()
        for rules_folder in table.RULE_FOLDERS
        for path in sorted((project.root / rules_folder.path).rglob("*"))
    ]
    for file in (*_INSTRUCTIONS, *rules, *nearby):
        if project.tree.follow(file) == name:
            found.append(f"{file}, which agents read by themselves")
        elif how := _reference(project, file, base if file in nearby else name):
            found.append(f"{how} in {file}")
    return found


def runs_hooks(project: Project, host: str) -> bool:
    """Whether the project's settings, or the user's, make `host` run memfile."""
    from memfile.install.hosts import is_switched_off
    from memfile.install.plan import Plan

    for for_user in (False, True):
        if _is_installed(project, host, for_user):
            return not is_switched_off(Plan(project, host, for_user=for_user))
    return False


def _reference(project: Project, file: str, name: str) -> str | None:
    from memfile.document.inline import blank_code

    text = (project.tree.read(file) or b"").replace(b"\0", b"").decode(errors="replace")
    path = rf"(?:\.\.?/)*{re.escape(name)}(?![\w/-])"
    if re.search(rf"(?<![\w/])@{path}", blank_code(text)):
        return f"an @{name} import"
    if "<!-- memfile: begin" in text:
        return "the memfile block"
    return "a mention" if re.search(rf"(?<![\w/.-]){path}|memfile context", text) else None
