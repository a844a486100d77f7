import shutil
import sys
from pathlib import Path

import pytest

from support import ROOT, Repo, fact, memory

HOOK = ".git/hooks/pre-commit"
GOOD = memory(fact("Jobs run on the default queue", "Lee"))
BAD = memory("- A fact with no source")
PYTHON = f"#!{sys.executable}\nimport os, sys\n"
SCRIPTS = {
    "exit 0": "#!/bin/sh\necho ran >ran\nexit 0\n",
    "exec": "#!/usr/bin/env bash\nset -euo pipefail\nexec touch ran",
    "no shebang": "touch ran # caf\xe9\n",
    "own name": '#!/bin/sh\n[ "$(basename "$0")" = pre-commit ] && touch ran\n',
    "python": PYTHON + "import sibling\nopen('ran', 'w')\n",
    "python, own name": PYTHON
    + "assert os.path.basename(sys.argv[0]) == 'pre-commit'\nopen('ran', 'w')\n",
}


def commit(repo, text, **env):
    """Commit with hooks, from a shell that does not have the virtualenv on its PATH."""
    repo.write("MEMORY.md", text)
    path = str(Path(shutil.which("git")).parent)
    return repo.process("git", "commit", "-am", "Change", **{"PATH": path} | env)


def script(repo, name, text, mode=0o755):
    repo.write(name, text.encode("latin-1")).chmod(mode)


def check_that_both_run(repo, state):
    before = state(repo)
    assert repo.run("install", "git").code == 0
    assert "already installed" in repo.run("install", "git").out
    assert "missing-source" in commit(repo, BAD).err
    assert commit(repo, GOOD, PYTHONDONTWRITEBYTECODE="1").code == 0
    (repo.path / "ran").unlink()
    assert repo.run("install", "git", "--remove").code == 0
    assert state(repo) | {"MEMORY.md": None} == before | {"MEMORY.md": None}


@pytest.mark.parametrize("kind", SCRIPTS)
def test_an_existing_hook_keeps_working(shop, state, kind):
    shop.write(".git/hooks/sibling.py", "")
    script(shop, HOOK, SCRIPTS[kind])
    check_that_both_run(shop, state)


@pytest.mark.parametrize("kind", ["own name", "python, own name"])
def test_a_linked_hook_keeps_working(shop, state, kind):
    script(shop, "scripts/dispatch", SCRIPTS[kind])
    (shop.path / HOOK).symlink_to("../../scripts/dispatch")
    check_that_both_run(shop, state)


def test_husky_keeps_its_generated_folder(shop, state):
    shop.write(".husky/_/h", "")
    script(shop, ".husky/_/pre-commit", "#!/bin/sh\nsh -e .husky/pre-commit\n")
    shop.write(".husky/pre-commit", "touch ran\n")
    shop.git("config", "core.hooksPath", ".husky/_")
    check_that_both_run(shop, state)


@pytest.mark.parametrize(
    ("text", "mode", "code"),
    [("#!/bin/sh\nexit 1\n", 0o755, 1), (PYTHON + "1/0", 0o755, 1), ("exit 1\n", 0o644, 0)],
    ids=["shell", "python", "disabled"],
)
def test_an_existing_hook_keeps_its_say(shop, text, mode, code):
    script(shop, HOOK, text, mode)
    shop.run("install", "git")
    assert commit(shop, GOOD).code == code
    assert "missing-source" in commit(shop, BAD).err


def test_a_committed_hooks_folder_serves_a_teammate_without_memfile(shop, tmp_path):
    shop.git("config", "core.hooksPath", "githooks")
    shop.run("install", "git")
    shop.commit()
    assert str(ROOT) not in shop.read("githooks/pre-commit")
    assert commit(shop, BAD).code == 1

    clone = shop.clone(tmp_path / "clone", "-c", "core.hooksPath=githooks")
    result = commit(clone, BAD)
    assert result.code == 0 and "were not checked" in result.err


def test_a_global_hooks_folder_leaves_other_repositories_alone(shop, tmp_path):
    shop.git("config", "--global", "core.hooksPath", tmp_path / "hooks")
    shop.run("install", "git")
    assert commit(shop, BAD).code == 1
    Repo.create(tmp_path / "other").git("commit", "--allow-empty", "-m", "Start")


def test_an_install_from_a_linked_worktree_covers_the_main_one(shop, tmp_path):
    shop.git("worktree", "add", "-q", tmp_path / "linked")
    assert Repo(tmp_path / "linked").run("install", "git").code == 0
    assert commit(shop, BAD).code == 1


def test_attributes_cover_custom_files_the_store_and_link_targets(shop):
    shop.write(".memfile.toml", 'files = ["team notes/*.md", "MEMORY.md"]\nstore = "kb"\n')
    shop.write("docs/brain.md", GOOD)
    (shop.path / "MEMORY.md").unlink()
    (shop.path / "MEMORY.md").symlink_to("docs/brain.md")
    shop.run("install", "git")
    names = ["team notes/a.md", "kb/dana/b.md", "docs/brain.md", "sub/MEMORY.md"]
    answers = shop.git("check-attr", "merge", *names).splitlines()
    assert [line.split()[-1] for line in answers] == ["memfile"] * 3 + ["unspecified"]
