"""The CODEOWNERS lines that put a person's approval before every change to what agents load."""

import re

from memfile.hosts import table
from memfile.project import Project, settings

# GitHub reads the first of these that exists, so a new one could displace the present one.
_CODE_OWNERS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")
_WORKFLOWS = ".github/workflows/memfile*.yml"


def lines(project: Project, settings_file: str) -> list[str]:
    """A line for each kind of file, whether or not the project has one yet."""
    globs = [*project.settings.files, *_instruction_globs(), *_other_files(project)]
    if not project.is_outside(project.store_folder):
        globs.append(f"{project.store_folder}/")
    if project.settings.allowed_signers:
        globs.append(project.settings.allowed_signers)
    globs += [_as_glob(project, pattern) for pattern in project.settings.protected]
    # A new .memfile.toml would take over from pyproject.toml.
    globs += [settings.OWN_FILE, settings_file, _WORKFLOWS, *_CODE_OWNERS]
    owner = _owner(project)
    return [f"{pattern} {owner}" for pattern in dict.fromkeys(map(_pattern, globs))]


def _as_glob(project: Project, protected: str) -> str:
    path = protected.partition("#")[0].strip("/")
    return f"{path}/" if (project.root / path).is_dir() else path


def _instruction_globs() -> list[str]:
    names = table.INSTRUCTION_FILES
    # `**/CLAUDE.md` covers `.claude/CLAUDE.md` too.
    files = [name for name in names if name.partition("/")[2] not in names]
    folders = [f"{folder.path}/" for folder in table.INSTRUCTION_FOLDERS]
    return [f"**/{path}" for path in (*files, *folders)]


def _other_files(project: Project) -> list[str]:
    """The present files that no glob names, such as those that a link or an import leads to."""
    return [
        name
        for name in (*project.shared_files(), *project.instructions.shared)
        if not (project.is_loaded(name) or project.is_store(name) or project.is_notes(name))
        and not table.is_instruction_name(name)
    ]


def _pattern(glob: str) -> str:
    """A glob from the root, as CODEOWNERS spells it. That has no way to escape a bracket."""
    path = glob.replace("\\", "/").removeprefix("./")
    path = re.sub(r"[\[\]#]", "?", path).replace(" ", "\\ ")
    return path if path.startswith("**/") else f"/{path}"


def _owner(project: Project) -> str:
    for name in project.shared_files():
        header = None if project.is_store(name) else project.load(name).header
        if header and (address := re.search(r"[\w.+-]*@[\w./-]+", header.get("owner"))):
            return address[0]
    return "@OWNER"
