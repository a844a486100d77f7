"""`install git`: the pre-commit hook and the merge driver.

Where this machine keeps memfile goes into the clone's own git config, so every file that is
written here can be committed.
"""

import os
import re
import shutil
import sys
import sysconfig
from pathlib import Path

from memfile.errors import MemfileError
from memfile.install import marked
from memfile.install.plan import Move, Plan, Write
from memfile.project import Project
from memfile.system import disk, template

ATTRIBUTES = ".gitattributes"
# A driver that fails to start would leave our side alone in the file, with no conflict markers.
DRIVER = (
    'for memfile in "$(git config memfile.executable)" memfile; do '
    '"$memfile" merge-driver --help >/dev/null 2>&1 && '
    'exec "$memfile" merge-driver -- %O %A %B %L %P; done; '
    "exec git merge-file -L ours -L base -L theirs --marker-size=%L %A %O %B"
)

_SHEBANG = "#!/bin/sh\n"
_SHELL = rb"#![^\n]*[/ ](?:ba|da|k|z|a)?sh(?: [^\n]*)?\r?\n"
# A hook that cannot take the block is moved aside, keeping its folder or else its name.
_SAME_FOLDER = "pre-commit.before-memfile"
_SAME_NAME = "before-memfile/pre-commit"
_READS_OWN_NAME = rb"(?i)basename|##\*/|(?:argv\[0\]|__file__)\)\.(?:name|stem)"


def install(plan: Plan) -> None:
    project = plan.project
    _install_hook(plan)
    if b"\0" in (project.tree.read(ATTRIBUTES) or b""):  # as Windows PowerShell's `>` writes it
        raise MemfileError(f"{ATTRIBUTES} is UTF-16, which git cannot read; save it as UTF-8.")
    lines = "".join(f"{pattern} merge=memfile\n" for pattern in _patterns(project))
    plan.edit(ATTRIBUTES, lambda text: marked.put(text, ATTRIBUTES, lines))
    plan.configure("memfile.executable", _executable())
    plan.configure("merge.memfile.name", "memory files, entry by entry")
    plan.configure("merge.memfile.driver", DRIVER)
    if any(plan.describe(change)[1] == ATTRIBUTES for change in plan.changes):
        plan.notes.append(f"Commit {ATTRIBUTES}. Each clone runs `memfile install git` once.")
    if not project.memory_files():
        plan.notes.append("Commits fail until there is a memory file; `memfile init` creates one.")


def remove(plan: Plan) -> None:
    hook = _hook(plan)
    if _has_block(hook):
        aside = next(filter(os.path.lexists, _places_aside(hook)), None)
        rest = marked.drop(_text(hook), plan.name(hook))
        if aside and rest == _SHEBANG + _chain(aside.relative_to(hook.parent).as_posix()):
            plan.changes += [Write(hook, disk.read_bytes(hook), None), Move(aside, hook)]
        else:
            _rewrite(plan, hook, "" if rest == _SHEBANG else rest)
    plan.edit(ATTRIBUTES, lambda text: marked.drop(text, ATTRIBUTES))
    for key in ("memfile.executable", "merge.memfile.name", "merge.memfile.driver"):
        plan.configure(key, "")


def is_installed(plan: Plan) -> bool:
    repo = plan.project.require_repo("`install git`")
    return _has_block(_hook(plan)) and bool(repo.config("merge.memfile.driver"))


def _hook(plan: Plan) -> Path:
    repo = plan.project.require_repo("`install git`")
    folder = repo.root / os.fsdecode(repo.run("rev-parse", "--git-path", "hooks")).rstrip("\r\n")
    # husky regenerates the folder that git looks in, and runs the scripts one level up.
    is_husky = folder.name == "_" and (folder / "h").is_file()
    return plan.path((folder.parent if is_husky else folder).resolve() / "pre-commit")


def _install_hook(plan: Plan) -> None:
    hook = _hook(plan)
    name, body = plan.name(hook), template.render("install/pre-commit.sh")
    if not os.path.lexists(hook):
        script = marked.put(_SHEBANG, name, body)
        plan.changes.append(Write(hook, None, script.encode(), executable=True))
    elif _has_block(hook) or _takes_block(plan, hook):
        # The block goes first, where no `exit` or `exec` can cut it off.
        text = _text(hook)
        start = text.find("\n") + 1 if text.startswith("#!") else 0
        _rewrite(plan, hook, marked.put(text, name, body, at=start))
        if "pre-commit.com" in text:
            plan.notes.append(
                "`pre-commit install` rewrites this hook; `memfile install pre-commit` outlasts it."
            )
    else:
        aside = _SAME_NAME if re.search(_READS_OWN_NAME, _bytes(hook)) else _SAME_FOLDER
        if taken := next(filter(os.path.lexists, _places_aside(hook)), None):
            raise MemfileError(f"{plan.name(taken)} is left from an earlier install; move it away.")
        script = marked.put(_SHEBANG + _chain(aside), name, body, at=len(_SHEBANG))
        plan.changes.append(Move(hook, hook.parent / aside))
        plan.changes.append(Write(hook, None, script.encode(), executable=True))


def _takes_block(plan: Plan, hook: Path) -> bool:
    """Whether `hook` is a shell script that runs now, and that is this project's to edit."""
    if (hook.parent / "_" / "h").is_file():  # husky hands its scripts to `sh`
        return True
    real = hook.resolve()
    is_ours = real.is_relative_to(plan.project.root) or real.is_relative_to(hook.parent)
    data = _bytes(hook)
    is_shell = re.match(_SHELL, data) or not (data.startswith(b"#!") or b"\0" in data)
    return bool(is_ours and is_shell and os.access(hook, os.X_OK | os.W_OK))


def _chain(aside: str) -> str:
    return f'earlier="$(dirname "$0")/{aside}"\n[ ! -x "$earlier" ] || exec "$earlier" "$@"\n'


def _places_aside(hook: Path) -> list[Path]:
    return [hook.parent / _SAME_FOLDER, hook.parent / _SAME_NAME]


def _bytes(hook: Path) -> bytes:
    return hook.read_bytes() if hook.is_file() else b""


def _text(hook: Path) -> str:
    """A script is bytes to the shell, in whatever encoding."""
    return _bytes(hook).decode(errors="surrogateescape")


def _has_block(hook: Path) -> bool:
    return marked.has_block(_text(hook))


def _rewrite(plan: Plan, hook: Path, text: str) -> None:
    if text != _text(hook):
        new = text.encode(errors="surrogateescape")
        plan.changes.append(Write(hook, _bytes(hook), new if new or hook.is_symlink() else None))


def _patterns(project: Project) -> list[str]:
    """The memory files, as .gitattributes spells them."""
    globs = [glob.replace("\\", "/").removeprefix("./") for glob in project.settings.files]
    # git merges the file that a link leads to, under that file's own name.
    globs += [
        name
        for name in project.shared_files()
        if not (project.is_loaded(name) or project.is_store(name) or project.is_notes(name))
    ]
    if not Path(project.store_folder).is_absolute():
        globs.append(f"{project.store_folder}/**/*.md")
    anchored = (glob if glob.startswith("**/") else f"/{glob}" for glob in globs)
    return [re.sub(r"\s", "[[:space:]]", glob.replace("[", r"\[")) for glob in anchored]


def _executable() -> str:
    """The command of this very copy, whose folder need not be on PATH."""
    folders = (sysconfig.get_path("scripts"), str(Path(sys.argv[0]).absolute().parent))
    found = shutil.which("memfile", path=os.pathsep.join(folders))
    return Path(found).as_posix() if found else ""
