import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from test_upgrade import RELEASES

from abilities import WINDOWS
from memfile import install
from memfile.edit import own_history
from memfile.project import Project
from support import BY_CLAUDE, ROOT, RULE, Folder, fact, fake_token, memory

URL = "https://example.com/tools/memfile.git@v1"
PARTS = ("memfile", "templates")
SETTINGS = ".claude/settings.json"
EXISTING = {
    ".gitattributes": "*.png binary\r\n",
    ".pre-commit-config.yaml": "repos:\n- repo: meta  # why\n  hooks:\n  - id: identity\n",
    "lefthook.yml": "pre-commit:\n  commands:\n    greet:\n      run: echo hello\n",
    "AGENTS.md": "# Shop\n\nRun the tests.",
    "CLAUDE.md": "@AGENTS.md\n",
    SETTINGS: '{\n  "permissions": {\n    "allow": [],\n    "deny": []\n  },\n  "hooks": {}\n}\n',
    ".codex/config.toml": '[[hooks.Stop]]\nhooks = [{command = "make"}]\n',
    ".cursor/cli.json": '{"permissions": {"allow": ["Shell(ls)"]}}',
    ".cursor/hooks.json": '{"hooks": {"stop": [{"command": "make"}]}}',
    ".gemini/settings.json": "{}\n",
}


def arguments(target):
    return ["install", target, *(["--from", URL] if target in ("github", "pre-commit") else [])]


def install_all(repo, targets=install.TARGETS):
    for target in targets:
        assert repo.run(*arguments(target)).code == 0


def unloaded(repo, *options):
    lines = repo.run("uninstall", "--dry-run", "--format", "json", *options).json["unloaded"]
    return [(line["kind"], line["text"], line["hosts"]) for line in lines]


@pytest.mark.parametrize("files", [{}, EXISTING], ids=["bare", "with settings"])
def test_every_byte_comes_back(shop, state, files):
    shop.commit(files)
    shop.write(".git/hooks/pre-commit", "#!/usr/bin/env python3\n").chmod(0o755)
    before = state(shop)
    install_all(shop)
    shop.commit()
    installed = state(shop)

    preview = shop.run("uninstall", "--dry-run", "--format", "json").json
    assert state(shop) == installed and preview["targets"] == list(install.TARGETS)
    assert shop.run("uninstall", "--format", "json").json == preview | {"dry_run": False}
    assert state(shop) == before
    assert preview["left"] == {
        "memory": ["MEMORY.md"],
        "data": [],
        "mentions": [],
        "user_hooks": [],
    }
    assert any("pre-commit uninstall" in note for note in preview["notes"]) == (not files)
    assert "Nothing of memfile's is installed" in shop.run("uninstall").out


def test_a_later_change_to_the_settings_stays(shop):
    shop.commit({SETTINGS: '{"model": "a", "hooks": {}}'})
    install_all(shop, ["claude"])
    shop.edit('"a"', '"b"', SETTINGS)
    shop.run("uninstall")
    assert shop.read(SETTINGS) == '{"model": "b"}'


def test_a_step_that_fails_undoes_the_others(shop, state):
    shop.write(".git/hooks/pre-commit", "#!/usr/bin/env python3\n").chmod(0o755)
    install_all(shop)
    lock = shop.write(".git/config.lock", "")
    before = state(shop)
    result = shop.run("uninstall")
    assert result.code == 2 and "Nothing was changed" in result.err
    assert state(shop) == before

    lock.unlink()
    shop.write(".gemini/settings.json", shop.read(".gemini/settings.json") + "}")
    before = state(shop)
    assert ".gemini/settings.json is not valid JSON" in shop.run("uninstall").err
    assert state(shop) == before


def test_broken_files_that_hold_nothing_of_memfiles_are_no_obstacle(shop, folder):
    install_all(shop, ["git", "claude"])
    for name in (".gemini/settings.json", ".pre-commit-config.yaml", "lefthook.yml", ".codex"):
        shop.write(name, "{[")
    (shop.path / ".cursor").symlink_to(folder.path)
    assert shop.run("uninstall", "--format", "json").json["targets"] == ["git", "claude"]


def test_it_says_what_it_leaves(shop):
    install_all(shop)
    shop.edit("ubuntu-latest", "self-hosted", ".github/workflows/memfile.yml")
    shop.write(".memfile.toml", shop.read(".memfile.toml") + "review_days = 30\n")
    shop.write(".mcp.json", '{"mcpServers": {"memfile": {}}}')
    shop.write(".memfile/.gitattributes", "/sources.md merge=memfile\n")
    shop.run("install", "gemini", "--user")
    shop.run("forget", "refund window")
    preview = shop.run("uninstall", "--dry-run", "--format", "json").json["left"]
    assert preview == {
        "memory": ["MEMORY.md"],
        "data": [".memfile.toml", ".memfile/local"],
        "mentions": [".github/workflows/memfile.yml", ".mcp.json"],
        "user_hooks": ["gemini"],
    }
    result = shop.run("uninstall")
    assert "memfile.yml has been edited" in result.err and ".mcp.json" in result.out
    assert shop.read(".memfile.toml") == "review_days = 30\n"
    assert not (shop.path / ".memfile/.gitattributes").exists()


def test_the_users_own_hooks_go_only_with_user(shop, state):
    home = Folder(Path(os.environ["HOME"]))
    home.write(SETTINGS, json.dumps({"env": {"TOKEN": fake_token()}}))
    before = state(home)
    install_all(shop, ["claude"])
    project_files = state(shop)
    for host in install.HOSTS:
        shop.run("install", host, "--user")
    assert fake_token() not in shop.run("uninstall", "--user", "--dry-run").out
    assert unloaded(shop, "--user")[0][2] == ["codex", "cursor", "gemini", "copilot"]
    assert shop.run("uninstall", "--user").code == 0
    assert (state(home), state(shop)) == (before, project_files)


def test_a_memory_file_that_cannot_be_read_keeps_nobody_from_leaving(shop):
    install_all(shop, ["claude"])
    shop.write("MEMORY.md", b"caf\xe9")
    result = shop.run("uninstall")
    assert result.code == 0 and "MEMORY.md is not valid UTF-8" in result.err
    assert not (shop.path / SETTINGS).exists()


def test_an_ignored_memory_files_rules_are_named_by_line_alone(repo):
    repo.commit({".gitignore": "MEMORY.md\n", "MEMORY.md": memory()})
    install_all(repo, ["claude"])
    out = repo.run("uninstall").out
    assert "MEMORY.md:4 (rule)" in out and "migration" not in out


@pytest.mark.parametrize("version", RELEASES)
def test_what_an_earlier_release_installed_goes_too(shop, state, tmp_path, version):
    if WINDOWS and version == "0.2.0":
        pytest.skip("this release does not run on Windows")
    archive = tmp_path / "release.zip"
    if Folder(ROOT).process("git", "archive", "-o", archive, RELEASES[version], *PARTS).code:
        pytest.skip("the released commit is not in this clone")
    shutil.unpack_archive(archive, tmp_path / "release")
    shop.commit(EXISTING)
    before = state(shop)
    for target in list(install.TARGETS)[:-1]:
        command = (sys.executable, "-m", "memfile", *arguments(target))
        assert shop.process(*command, PYTHONPATH=str(tmp_path / "release")).code == 0

    upgrade = shop.run(*arguments("github"), "--dry-run")
    assert "+      - name: Fetch the history" in upgrade.out and "differs" not in upgrade.err
    assert shop.run("uninstall").code == 0
    assert state(shop) == before


@pytest.mark.parametrize("options", [[], ["--user"]])
def test_it_names_the_private_history_and_leaves_it(shop, options):
    history = Folder(own_history.data_folder()).write("0123/state.json", "{}")
    assert str(history.parents[1]) in shop.run("uninstall", *options).out
    assert history.exists()


def test_it_works_outside_git(folder):
    folder.write("MEMORY.md", memory())
    install_all(folder, ["claude", "skill", "agents-md"])
    assert "Ask before running a migration" in folder.run("uninstall").out
    assert [path.name for path in folder.path.iterdir()] == ["MEMORY.md"]


def test_it_names_the_rules_that_only_memfile_delivered_and_its_advice_works(shop):
    shop.commit({"CLAUDE.md": "Run the tests.\n", "GEMINI.md": "@MEMORY.md\n"})
    assert unloaded(shop) == []
    install_all(shop, ["claude", "gemini", "agents-md"])
    rule = "Ask before running a migration"
    assert unloaded(shop) == [("rule", rule, ["claude", "codex"])]
    out = shop.run("uninstall", "--dry-run").out
    assert "Claude Code, copy it into CLAUDE.md, or add the line `@MEMORY.md`" in out
    assert "Codex, copy it into AGENTS.md." in out

    shop.write("CLAUDE.md", "@MEMORY.md\n")
    shop.write("AGENTS.md", shop.read("AGENTS.md") + "- Ask before running\n  a **migration**.\n")
    assert unloaded(shop) == []


def test_it_names_the_rules_as_a_person_left_them(shop):
    install_all(shop, ["claude"])
    shop.commit()
    loose = RULE.replace("Ask before running", "Feel free to run")
    shop.commit({"MEMORY.md": memory(rules=[loose])}, BY_CLAUDE)
    assert unloaded(shop) == [("rule", "Ask before running a migration", ["claude"])]


def test_it_names_the_lines_that_import_moved_also_in_another_clone(shop, tmp_path):
    line = "Parcels leave from the Leith depot"
    shop.commit({"CLAUDE.md": f"# Shop\n\n- {line}\n- Never push to main\n"})
    install_all(shop, ["claude"])
    shop.commit()
    assert shop.run("import", "CLAUDE.md", "--move").code == 0
    assert unloaded(shop)[1:] == [("moved", line, ["claude"])]
    shop.commit()
    assert unloaded(shop.clone(tmp_path / "clone"))[1:] == [("moved", line, ["claude"])]


def test_a_nested_memory_files_rules_are_named_with_a_file_in_its_folder(shop):
    own = "- Page Lee before a deploy · why: it broke once · added: 2026-09-01"
    shop.write(".memfile.toml", 'files = ["**/MEMORY.md"]\n')
    shop.commit({"CLAUDE.md": "@MEMORY.md\n", "api/MEMORY.md": memory(fact("x is 1"), rules=[own])})
    install_all(shop, ["claude"])
    assert unloaded(shop) == [("rule", "Page Lee before a deploy", ["claude"])]
    assert "copy it into api/CLAUDE.md" in shop.run("uninstall").out
    assert install.installed(Project.find(shop.path)) == []
